//! When the history of ended tables is compressed. That is no small part of a game's cost, so it
//! waits for a lull in play, though not for ever.

use croupier_proto::{ShardSet, time::Millis};

use super::queries::Query;

/// With this many steps between two sweeps, the engine is busy.
const BUSY_STEPS: usize = 2_000;
/// Packing waits no longer than this, which bounds the room that unpacked tables take.
const LONGEST_WAIT: Millis = 10 * 60 * 1000;

#[derive(Default)]
pub struct Packer {
    is_packing: bool,
    /// How many steps have been committed since the last sweep.
    steps: usize,
    waiting_since: Option<Millis>,
}

impl Packer {
    pub fn count_steps(&mut self, steps: usize) {
        self.steps += steps;
    }

    /// Call it at each sweep.
    pub fn start(&mut self, shards: ShardSet, now: Millis) -> Option<Query> {
        let is_busy = std::mem::take(&mut self.steps) >= BUSY_STEPS;
        if self.is_packing || is_busy && now - *self.waiting_since.get_or_insert(now) < LONGEST_WAIT
        {
            return None;
        }
        (self.is_packing, self.waiting_since) = (true, None);
        Some(Query::Pack(shards))
    }

    pub fn on_packed(&mut self) {
        self.is_packing = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_waits_for_a_lull_but_not_for_ever() {
        let mut packer = Packer::default();
        let sweeps = [
            (0, 10),
            (1, BUSY_STEPS),
            (LONGEST_WAIT, BUSY_STEPS),
            (LONGEST_WAIT + 1, BUSY_STEPS),
            (LONGEST_WAIT + 2, BUSY_STEPS),
            (LONGEST_WAIT + 3, 0),
        ];
        let starts = sweeps.map(|(now, steps)| {
            packer.count_steps(steps);
            packer.on_packed();
            packer.start(ShardSet::ALL, now).is_some()
        });
        assert_eq!(starts, [true, false, false, true, false, true]);
    }
}
