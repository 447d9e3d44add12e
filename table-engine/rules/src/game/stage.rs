//! A stage of a Rust game.

use std::time::Duration;

use super::any_moves::AnyMoves;
use crate::outline::StageOutline;
use crate::{AnySideMoves, Ask, Asked, Awaits, Context, Game, Halt, Next, Slot};

/// One state of a game's automaton.
pub trait Stage<G: Game> {
    /// What clients call the stage.
    const ID: &'static str;
    /// The ids of the stages that it may go to. Going anywhere else is a panic.
    const NEXT: &'static [&'static str];
    /// The first keys of its moves. Any other is refused as `ERROR_GAME_STATE`.
    const VERBS: &'static [&'static str] = &[];
    /// The time for each of its decisions, in place of the table's clock. A table that allows an
    /// hour or more for a move keeps its own time.
    const TIME: Option<Duration> = None;
    /// What any slot may do while the stage waits: see [`crate::SideMoves`].
    const SIDE_MOVES: Option<AnySideMoves<G>> = None;

    /// What the questions build. The strong bot weighs equal moves once.
    type Move: PartialEq;

    /// Runs on entering the stage, and may leave it at once.
    fn enter(_game: &mut G, _cx: &mut Context<G>) -> Next {
        Next::Stay
    }

    /// Whom the stage waits for now. Everybody is told.
    fn awaits(game: &G) -> Awaits;

    /// The legal moves, as questions, the verb first. Each option must lead to a legal move.
    fn build(_view: &G::View, _ask: &mut Ask) -> Asked<Self::Move> {
        Err(Halt::UNANSWERED)
    }

    /// Makes a move. Its first event, if it names `slot`, is the record of the move; otherwise a
    /// `moved` event shows the keys to that slot alone.
    fn apply(_game: &mut G, _slot: Slot, _chosen: Self::Move, _cx: &mut Context<G>) -> Next {
        panic!("stage {} takes moves, so it needs `apply`", Self::ID)
    }

    /// Runs when a pause is over, a chance to react has lapsed, or sealed moves have all been
    /// applied.
    fn proceed(_game: &mut G, _cx: &mut Context<G>) -> Next {
        Next::Stay
    }

    /// Shows a slot its own sealed move: amends its view, and gives the event that records the
    /// move in place of `moved`. Others see that event's type, and no data.
    fn seal(_view: &mut G::View, _chosen: Self::Move) -> Option<G::Event> {
        None
    }

    /// The keys of the move for a player who has run out of time, under
    /// [`OnTimeout::DefaultMove`](crate::OnTimeout::DefaultMove). With `None` the stand-in takes over.
    fn default_move(_view: &G::View, _slot: Slot) -> Option<Vec<String>> {
        None
    }

    /// The simple bot makes the move with the highest rating, and breaks ties at random. Letting a
    /// chance to react lapse is rated 0.
    fn rate(_view: &G::View, _slot: Slot, _chosen: &Self::Move) -> f32 {
        0.0
    }

    /// A better judgement of a move than `rate`, such as a [`Network`](crate::network::Network)'s. Given
    /// one, the strong bot makes the move that it values highest, and does not search this stage.
    ///
    /// The bot asks about each move, and then `closely` about the best
    /// [`candidates`](crate::Search::candidates), for which you can afford to look ahead. Give a
    /// value for all of a decision's moves or for none. Letting a chance to react lapse is worth 0.
    fn evaluate(_view: &G::View, _slot: Slot, _chosen: &Self::Move, _closely: bool) -> Option<f32> {
        None
    }
}

type Hook<G> = fn(&mut G, &mut Context<G>) -> Next;
type Seal<G> = fn(&mut <G as Game>::View, &mut Ask) -> Asked<Option<<G as Game>::Event>>;
type Evaluate<G> = fn(&<G as Game>::View, &mut Ask, bool) -> Option<f32>;
type DefaultMove<G> = fn(&<G as Game>::View, Slot) -> Option<Vec<String>>;

/// A stage as [`Game::STAGES`] lists it, with the type of its moves hidden. Made by [`stage`].
pub struct AnyStage<G: Game> {
    pub(crate) outline: StageOutline<'static>,
    pub(crate) enter: Hook<G>,
    pub(crate) proceed: Hook<G>,
    pub(crate) awaits: fn(&G) -> Awaits,
    pub(crate) moves: AnyMoves<G>,
    pub(crate) side: Option<AnySideMoves<G>>,
    pub(crate) default_move: DefaultMove<G>,
    pub(crate) seal: Seal<G>,
    pub(crate) evaluate: Evaluate<G>,
}

/// Lists a stage: `const STAGES: &[AnyStage<Self>] = &[stage(Bidding), stage(Playing)];`
pub const fn stage<G: Game, S: Stage<G>>(stage: S) -> AnyStage<G> {
    std::mem::forget(stage);
    AnyStage {
        outline: StageOutline {
            id: S::ID,
            next: S::NEXT,
            verbs: S::VERBS,
            side_verbs: match S::SIDE_MOVES {
                Some(side) => side.verbs,
                None => &[],
            },
            time: S::TIME,
        },
        enter: S::enter,
        proceed: S::proceed,
        awaits: S::awaits,
        moves: AnyMoves {
            build: |view, ask| S::build(view, ask).map(drop),
            apply: |game, view, ask, cx| Ok(S::apply(game, ask.slot(), S::build(view, ask)?, cx)),
            weigh: |view, weighing| {
                let slot = weighing.slot();
                weighing.run(|ask| S::build(view, ask), |made| S::rate(view, slot, made))
            },
        },
        side: S::SIDE_MOVES,
        default_move: S::default_move,
        seal: |view, ask| S::build(view, ask).map(|chosen| S::seal(view, chosen)),
        evaluate: |view, ask, closely| {
            let chosen = S::build(view, ask).ok()?;
            S::evaluate(view, ask.slot(), &chosen, closely)
        },
    }
}
