//! The three bots. Each gets the slot's view and what everybody knows, and nothing else.

mod evaluation;
pub mod network;
mod search;
mod side;
mod simple;

use rand::SeedableRng;

pub(crate) use simple::Weigher;

use crate::logic::Logic;
use crate::moves::Moves;
use crate::path::Path;
use crate::weighing::Choices;
use crate::{Automaton, Awaits, Rng, Search};

/// How many moves the simple bot rates before it turns to sampling them.
const BREADTH: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Level {
    Random,
    /// The best move by [`crate::Stage::rate`].
    Simple,
    /// The best move by [`crate::Stage::evaluate`], or else by a search, for a game that has
    /// [`crate::Game::sample`]; otherwise the same as `Simple`.
    Strong,
}

/// A bot's decision, ready to run. It takes a seed, and the share of the search's budget to spend,
/// from 0 to 1. It returns a move's keys, or none to let a chance to react lapse. The same
/// arguments give the same move.
#[doc(hidden)]
pub type Job = Box<dyn FnOnce(u64, f32) -> Vec<String> + Send>;

/// One slot's decision.
struct Decision<L: Logic> {
    moves: Moves<L>,
    may_ignore: bool,
    slots: usize,
    moves_made: u32,
}

pub(crate) fn job<L: Logic>(position: &Automaton<L>, moves: Moves<L>, level: Level) -> Job {
    let decision = Decision {
        moves,
        may_ignore: matches!(position.awaited(), Some(Awaits::Reaction(_))),
        slots: position.slots,
        moves_made: position.progress.moves,
    };
    Box::new(move |seed, effort| decision.decide(level, effort, &mut Rng::seed_from_u64(seed)))
}

impl<L: Logic> Decision<L> {
    fn decide(&self, level: Level, effort: f32, rng: &mut Rng) -> Vec<String> {
        let effort = effort.clamp(0.0, 1.0);
        let chosen = match level {
            Level::Random => return self.at_random(rng).unwrap_or_default(),
            Level::Simple => self.best_rated(BREADTH, 1, rng).pop().flatten(),
            Level::Strong if evaluation::is_offered(self) => evaluation::choose(self, effort, rng),
            Level::Strong => {
                let candidates = self.best_rated(BREADTH, self.search().candidates.max(1), rng);
                search::choose(self, candidates, effort, rng)
            }
        };
        let keys = chosen.and_then(|mut path| self.moves.spell(&mut path, None));
        keys.unwrap_or_default()
    }

    fn search(&self) -> Search {
        self.moves.logic.outline().search
    }

    fn best_rated(&self, breadth: usize, keep: usize, rng: &mut Rng) -> Choices {
        Weigher { rng, work: 0 }.best(&self.moves, self.may_ignore, breadth, keep)
    }

    fn at_random(&self, rng: &mut Rng) -> Option<Vec<String>> {
        if self.may_ignore && rand::RngExt::random(rng) {
            return None;
        }
        self.moves.spell(&mut Path::default(), Some(rng))
    }
}
