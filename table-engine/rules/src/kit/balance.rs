//! Whether a seat is an advantage.

use std::fmt;

use rand::SeedableRng;

use super::{Check, Estimate, Failure, KitOf, ensure};
use crate::arena::Arena;
use crate::logic::{Logic, RulesOf};
use crate::{Awaits, Level, Rng, Rules, Slot};

/// So many fair draws between two slots agree once in eight million times.
const DRAWS: u64 = 24;

/// The share of the games that each seat wins. A tie for first place is split.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Balance {
    /// From slot 0.
    pub by_slot: Vec<Estimate>,
    /// Clockwise from the slot that began. Empty if the game does not begin with one slot's turn.
    pub by_turn: Vec<Estimate>,
}

impl fmt::Display for Balance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (title, shares) in [("slot", &self.by_slot), ("turn", &self.by_turn)] {
            let cell = |share: &Estimate| format!("{:.3} ± {:.3}", share.mean, share.error);
            let cells: Vec<String> = shares.iter().map(cell).collect();
            if !cells.is_empty() {
                writeln!(out, "wins by {title}:  {}", cells.join("   "))?;
            }
        }
        Ok(())
    }
}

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

    /// The server trusts `EQUAL_SLOTS`, and lets players choose their slots at rated tables.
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
