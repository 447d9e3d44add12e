//! Side moves: optional moves that any slot may make while a stage waits for something else.

use super::any_moves::AnyMoves;
use crate::{Ask, Asked, Context, Game, Next, Slot, Slots};

/// Optional moves out of turn, such as offers. A stage takes them as
/// [`SIDE_MOVES`](crate::Stage::SIDE_MOVES), and several stages may share them.
pub trait SideMoves<G: Game> {
    /// The first keys of these moves. None may be a verb of the stage.
    const VERBS: &'static [&'static str];

    /// What the questions build.
    type Move: PartialEq;

    /// As [`Stage::build`](crate::Stage::build), but any slot may be asked at any time. Offer no
    /// verb to a slot that has no side move.
    fn build(view: &G::View, ask: &mut Ask) -> Asked<Self::Move>;

    /// Makes a side move. The stage's wait goes on, with its clocks and decisions, unless this
    /// leaves the stage, changes whom it awaits, or calls [`Context::end_turn`].
    fn apply(game: &mut G, slot: Slot, chosen: Self::Move, cx: &mut Context<G>) -> Next;

    /// Every bot makes the side move that is rated highest, if that is above 0.
    fn rate(_view: &G::View, _slot: Slot, _chosen: &Self::Move) -> f32 {
        0.0
    }

    /// The slots that are expected to make a side move now. Bots wait a few seconds for the people
    /// in them, as they do for everybody after a side move. Everybody can notice that wait, so this
    /// must not depend on a secret.
    fn invites(_game: &G) -> Slots {
        Slots::default()
    }
}

/// [`SideMoves`] with the type of the moves hidden. Made by [`side_moves`].
pub struct AnySideMoves<G: Game> {
    pub(crate) verbs: &'static [&'static str],
    pub(crate) moves: AnyMoves<G>,
    pub(crate) invites: fn(&G) -> Slots,
}

/// Gives a stage side moves: `const SIDE_MOVES: Option<AnySideMoves<Market>> = side_moves(Offers);`
pub const fn side_moves<G: Game, S: SideMoves<G>>(moves: S) -> Option<AnySideMoves<G>> {
    std::mem::forget(moves);
    Some(AnySideMoves {
        verbs: S::VERBS,
        moves: AnyMoves {
            build: |view, ask| S::build(view, ask).map(drop),
            apply: |game, view, ask, cx| Ok(S::apply(game, ask.slot(), S::build(view, ask)?, cx)),
            weigh: |view, weighing| {
                let slot = weighing.slot();
                weighing.run(|ask| S::build(view, ask), |made| S::rate(view, slot, made))
            },
        },
        invites: S::invites,
    })
}
