//! Choosing by a stage's ratings.

use rand::RngExt;
use smallvec::SmallVec;

use crate::logic::Logic;
use crate::moves::Moves;
use crate::path::Path;
use crate::{Ask, Asked, Rng, Slot};

/// A move, or `None` to make no move where none is needed.
pub type Choice = Option<Path>;
/// The best choices, best first.
pub type Choices = SmallVec<[Choice; 1]>;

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

/// A request for the best rated of a slot's moves. The game runs it, since it alone knows their type.
pub struct Weighing<'a> {
    rng: &'a mut Rng,
    work: &'a mut u64,
    slot: Slot,
    /// Set if the slot may make no move. That choice is rated 0, and this random number breaks its ties.
    lot_of_ignoring: Option<u32>,
    breadth: usize,
    keep: usize,
}

impl Weighing<'_> {
    /// Whose moves they are.
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// Walks the moves with `build`, and keeps the best by `rate`.
    pub fn run<M: PartialEq>(
        self,
        mut build: impl FnMut(&mut Ask) -> Asked<M>,
        mut rate: impl FnMut(&M) -> f32,
    ) -> Choices {
        let (breadth, keep) = (self.breadth, self.keep);
        // A move's merit is its rating, and then a random number that breaks ties.
        let mut best = SmallVec::<[((f32, u32), Option<M>, Choice); 2]>::new();
        if let Some(lot) = self.lot_of_ignoring {
            best.push(((0.0, lot), None, None));
        }
        let mut path = Path::default();
        for tried in 0..2 * breadth {
            let sampling = tried >= breadth;
            if sampling {
                path = Path::default();
            }
            *self.work += 1;
            let rng = sampling.then_some(&mut *self.rng);
            if let Ok(chosen) = build(&mut Ask::along(self.slot, &mut path, rng)) {
                let merit = (rate(&chosen), self.rng.random());
                let (place, chosen) = (best.partition_point(|kept| kept.0 > merit), Some(chosen));
                if place < keep && best[..place].iter().all(|kept| kept.1 != chosen) {
                    best.retain(|kept| kept.1 != chosen);
                    best.truncate(keep - 1);
                    best.insert(place, (merit, chosen, Some(path.clone())));
                }
            }
            if !sampling && !path.advance() {
                break;
            }
        }
        best.into_iter().map(|(_, _, choice)| choice).collect()
    }
}
