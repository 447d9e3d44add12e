//! Walking a slot's moves to find those that the game rates best.

use rand::RngExt;
use smallvec::SmallVec;

use crate::path::Path;
use crate::{Ask, Asked, Rng, Slot};

/// A move, or `None` to make no move where none is needed.
pub type Choice = Option<Path>;
/// The best choices, best first.
pub type Choices = SmallVec<[Choice; 1]>;

/// A request for the best rated of a slot's moves. The game runs it, since it alone knows their type.
pub struct Weighing<'a> {
    pub(crate) rng: &'a mut Rng,
    pub(crate) work: &'a mut u64,
    pub(crate) slot: Slot,
    /// Set if the slot may make no move. That choice is rated 0, and this random number breaks its ties.
    pub(crate) lot_of_ignoring: Option<u32>,
    pub(crate) breadth: usize,
    pub(crate) keep: usize,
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
