//! Bots' side moves, which all three levels choose by the game's ratings.

use rand::SeedableRng;

use super::simple::Weigher;
use crate::logic::Logic;
use crate::{Automaton, Rng, Slot};

/// A bot makes few side moves in one wait, so that two bots cannot keep a table waiting.
const MOST_FOR_A_BOT: usize = 8;
/// How many side moves a bot rates before it turns to sampling them.
const BREADTH: usize = 200;

impl<L: Logic> Automaton<L> {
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
