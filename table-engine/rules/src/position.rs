use crate::native::Native;
use crate::{Automaton, Event, Game, LoadError, Rng, saved};

/// A Rust game in play. Play it through [`crate::Match`].
pub type Position<G> = Automaton<Native<G>>;

impl<G: Game> Position<G> {
    /// Enters the first stage with this state.
    pub fn start(game: G, slots: usize, rng: &mut Rng, events: &mut Vec<Event>) -> Self {
        Self::enter_first(Native::GAME, game, slots, rng, events)
    }

    /// This state in the middle of the stage `id`, as a test may want it.
    pub fn at(game: G, slots: usize, id: &str) -> Self {
        let stage = Self::stage_named(&Native::GAME, id);
        Self::new(Native::GAME, game, slots, stage)
    }

    /// Reads what [`Match::save`](crate::Match::save) wrote, as a server does: an older version
    /// goes through [`Game::upgrade`].
    pub fn load(json: &[u8]) -> Result<Self, LoadError> {
        saved::load(&Native::GAME, json)
    }
}
