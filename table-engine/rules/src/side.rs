//! Side moves: optional moves that any slot may make while a stage waits for something else.

use rand::SeedableRng;

use crate::bots::Weigher;
use crate::logic::Logic;
use crate::moves::Moves;
use crate::path::Path;
use crate::stage::AnyMoves;
use crate::{Ask, Asked, Automaton, Context, Game, MoveError, Next, Reason, Rng, Slot, Slots, key};

/// How many side moves a slot may make during one wait. They do not count towards the move bound.
const MOST_A_WAIT: usize = 50;
/// A bot stops sooner, so that two of them cannot keep a table waiting.
const MOST_FOR_A_BOT: usize = 8;
/// How many side moves a bot rates before it turns to sampling them.
const BREADTH: usize = 200;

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

impl<L: Logic> Automaton<L> {
    pub(crate) fn takes_side_moves(&self) -> bool {
        (self.outline()).is_some_and(|stage| !stage.side_verbs.is_empty())
    }

    pub(crate) fn is_side(&self, keys: &[String]) -> bool {
        (self.outline()).is_some_and(|stage| key::begins_with(keys, stage.side_verbs))
    }

    fn side_moves_made(&self, slot: Slot) -> usize {
        let own = self.side_movers.iter().filter(|&&mover| mover == slot);
        own.count()
    }

    pub(crate) fn open_side(&self, slot: Slot) -> Result<Moves<L>, MoveError> {
        if !self.takes_side_moves() || slot >= self.slots {
            return Err(MoveError::NotAwaited);
        }
        if self.side_moves_made(slot) >= MOST_A_WAIT {
            let message = format!("you have made {MOST_A_WAIT} side moves: wait for the next move");
            return Err(Reason::new("too_many_side_moves", message).into());
        }
        Ok(self.move_set(slot, true))
    }

    pub(crate) fn make_side(
        &mut self,
        moves: &Moves<L>,
        path: &mut Path,
        cx: &mut Context<L::State>,
    ) {
        let stage = moves.of.stage;
        let (awaits, drawn) = (self.logic.awaits(stage, &self.game), cx.rng.get_word_pos());
        let sealed = std::mem::take(&mut self.sealed);
        let next = self.apply(moves, path, cx);
        if next != Next::Stay || cx.ends_turn || self.logic.awaits(stage, &self.game) != awaits {
            return self.end_wait(awaits.turn(), next, cx);
        }
        self.side_movers.push(moves.slot);
        let used_chance = cx.rng.get_word_pos() != drawn;
        self.progress.chance = self.progress.chance.wrapping_add(used_chance.into());
        self.keep_sealed(sealed);
    }

    /// The side move that a bot in this slot wants to make. The same position gives the same one.
    pub(crate) fn wanted_side_move(&self, slot: Slot) -> Option<Vec<String>> {
        let moves = self.open_side(slot).ok();
        let moves = moves.filter(|_| self.side_moves_made(slot) < MOST_FOR_A_BOT)?;
        let seed = u64::from(self.progress.wait) << 32 | self.side_movers.len() as u64;
        let rng = &mut Rng::seed_from_u64(seed);
        let best = Weigher { rng, work: 0 }
            .best(&moves, true, BREADTH, 1)
            .pop();
        moves.spell(&mut best??, None)
    }
}
