//! Choosing by a stage's ratings.

use rand::RngExt;

use crate::Rng;
use crate::logic::Logic;
use crate::moves::Moves;
use crate::weighing::{Choices, Weighing};

pub(crate) struct Weigher<'a> {
    pub rng: &'a mut Rng,
    /// How many moves have been built.
    pub work: u64,
}

impl Weigher<'_> {
    /// The `keep` best distinct choices. Past `breadth` moves, as many again are drawn at random.
    pub fn best<L: Logic>(
        &mut self,
        moves: &Moves<L>,
        may_ignore: bool,
        breadth: usize,
        keep: usize,
    ) -> Choices {
        let lot_of_ignoring = may_ignore.then(|| match moves.of.side {
            true => u32::MAX,
            false => self.rng.random(),
        });
        let weighing = Weighing {
            rng: self.rng,
            work: &mut self.work,
            slot: moves.slot,
            lot_of_ignoring,
            breadth,
            keep,
        };
        moves.logic.weigh(moves.of, &moves.view, weighing)
    }
}
