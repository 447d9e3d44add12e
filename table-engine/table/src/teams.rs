//! Teams that everybody knows. Secret ones matter only to the result, which the game gives.

use croupier_proto::{PlayerId, Refusal};
use croupier_rules::{Slot, Slots};
use croupier_scenario::reading_time;

use crate::Table;
use crate::change::Change;
use crate::events::{ServerEvent, secrets};
use crate::state::End;

impl Table {
    pub(crate) fn team(&self, slot: Slot) -> Option<usize> {
        self.rules.as_ref()?.team(slot, self.slots())
    }

    /// A secret team too, once the game has finished.
    pub(crate) fn shown_team(&self, slot: Slot) -> Option<u32> {
        let team = match (&self.state.end, &self.game) {
            (Some(End::Finished { .. }), Some(game)) => game.team(slot),
            _ => self.team(slot),
        };
        team.map(|team| team as u32)
    }

    /// The slot and its partners.
    pub(crate) fn side_of(&self, slot: Slot) -> Slots {
        match self.team(slot) {
            None => Slots::from_iter([slot]),
            team => (0..self.slots())
                .filter(|&s| self.team(s) == team)
                .collect(),
        }
    }

    /// By slot, the slot that its player has in a rematch. Everybody moves down by the fewest slots
    /// that keep partners together, or else to their next partner's slot.
    pub(crate) fn next_slots(&self) -> Vec<Slot> {
        let slots = self.slots();
        let sides: Vec<Slots> = (0..slots).map(|slot| self.side_of(slot)).collect();
        let down = |slot: Slot, by: usize| (slot + slots - by) % slots;
        let keeps_sides = |&by: &usize| {
            let moved = |slot: Slot| sides[slot].iter().map(|s| down(s, by)).collect::<Slots>();
            (0..slots).all(|slot| moved(slot) == sides[down(slot, by)])
        };
        let common = (1..slots).find(keeps_sides);
        let next = |slot: Slot| {
            let to_partner = || (1..slots).find(|&by| sides[slot].has(down(slot, by)));
            down(slot, common.or_else(to_partner).unwrap_or(0))
        };
        (0..slots).map(next).collect()
    }
}

impl Change<'_> {
    /// The line is stored for each partner, and nowhere else.
    pub fn say_to_team(&mut self, player_id: PlayerId, text: &str) -> Result<(), Refusal> {
        let slot = self.speaker(player_id)?;
        if self.table.team(slot).is_none() {
            return Err(Refusal::invalid(
                "audience",
                "must be everybody: you have no team",
            ));
        }
        if self.table.is_waiting() {
            // Team chat waits for the start, since a player who took a slot later could read what was
            // said to it.
            let problem = "must be everybody until the game has begun";
            return Err(Refusal::invalid("audience", problem));
        }
        let said = ServerEvent::Said {
            text,
            show_ms: reading_time(text),
            audience: Some("team"),
        };
        let mut event = said.stored(Some(slot), self.now);
        let line = std::mem::replace(&mut event.public_json, "{}".to_owned());
        let partners = self.table.side_of(slot).iter();
        event.secrets = secrets(partners.map(|partner| (partner, line.clone())).collect());
        self.events.push(event);
        Ok(())
    }
}
