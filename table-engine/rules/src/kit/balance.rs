//! Whether a seat is an advantage.

use rand::SeedableRng;

use super::{Check, Failure, KitOf, ensure};
use crate::arena::{Arena, Balance};
use crate::catalog::RulesOf;
use crate::logic::Logic;
use crate::{Awaits, Level, Rng, Rules, Slot};

/// How many games must begin with the same slot for the check to fail. A fair draw between two
/// slots does that once in eight million times.
const DRAWS: u64 = 24;

impl<L: Logic> KitOf<L> {
    /// Has simple bots play each of `deals` once for each slot, and tells which seats win.
    ///
    /// # Panics
    ///
    /// If the game does not take this many slots, or the kit's options.
    #[track_caller]
    pub fn balance(&self, slots: usize, deals: u32) -> Balance {
        let rules = RulesOf::new(self.logic.clone());
        let name = rules.name();
        assert!(
            rules.slots().contains(&slots),
            "{name} does not take {slots} slots"
        );
        let bots = vec![Level::Simple; slots];
        let mut arena = Arena::new(&rules, &self.options_json, &bots, 0);
        for _ in 0..deals {
            let played = arena.play_deal(|_, job, seed| job(seed, 1.0));
            played.expect("the game takes the kit's options");
        }
        arena.balance()
    }

    /// Checks that a game with `EQUAL_SLOTS` does not always begin with the same slot. The server
    /// trusts that flag, and lets players choose their slots at rated tables.
    pub(super) fn check_opener(&self) -> Result<(), Failure> {
        let rules = RulesOf::new(self.logic.clone());
        let slots = *rules.slots().end();
        let opener = |seed| -> Option<Slot> {
            let rng = &mut Rng::seed_from_u64(seed);
            let game = rules.start(&self.options_json, slots, rng, &mut Vec::new());
            game.ok()?.awaits().and_then(Awaits::turn)
        };
        let Some(first) = (rules.outline().equal_slots && slots > 1)
            .then(|| opener(0))
            .flatten()
        else {
            return Ok(());
        };
        let is_drawn = (1..DRAWS).any(|seed| opener(seed) != Some(first));
        ensure(is_drawn, Check::EqualSlots, || {
            format!("slot {first} always begins: draw who begins, or unset EQUAL_SLOTS")
        })
    }
}
