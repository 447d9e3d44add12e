//! Players who get up or go for good, and games that nobody plays any more.

use croupier_proto::{PlayerId, Refusal};
use croupier_rules::Slot;

use crate::Table;
use crate::change::Change;
use crate::drivers::Holder;
use crate::events::ServerEvent;

impl Table {
    /// Whether the game is in play, and only the AI is playing it. Runs game code.
    pub(crate) fn is_unattended(&self) -> bool {
        let (Some(game), None) = (&self.game, &self.state.end) else {
            return false;
        };
        let plays = |slot| self.state.holder(slot) == Some(Holder::Player) && !game.is_out(slot);
        !(0..self.slots()).any(plays)
    }
}

impl Change<'_> {
    pub fn leave(&mut self, player_id: PlayerId) -> Result<(), Refusal> {
        let slot = self.table.state.slot_of(player_id)?;
        self.table.require_not_over()?;
        if self.table.is_waiting() {
            self.free_seat(slot, player_id);
            self.give_up_hosting(player_id);
        } else {
            self.fall_asleep(slot, "left");
        }
        Ok(())
    }

    /// Takes the player off a waiting table. A game in play waits for them as usual, unless they are
    /// gone `for_good`. Then the AI takes over, and a game that nobody can return to is aborted.
    pub fn dismiss(&mut self, player_id: PlayerId, for_good: bool) {
        if self.table.state.end.is_some() {
            return;
        }
        let slot = self.table.state.slot_of(player_id).ok();
        if self.table.is_waiting() {
            if let Some(slot) = slot {
                self.free_seat(slot, player_id);
            }
            return self.give_up_hosting(player_id);
        }
        if !for_good {
            return;
        }
        if let Some(slot) = slot.filter(|&slot| !self.table.state.seats[slot].gone) {
            (self.table.state.seats[slot].gone, self.dirty) = (true, true);
            self.fall_asleep(slot, "left");
        }
        let seats = &self.table.state.seats;
        if seats.iter().all(|seat| seat.gone || seat.person.is_none()) {
            self.abort("everybody has left".to_owned());
        }
    }

    /// A game for chips or ratings is played out. To rank it now would let the creator lock in a lead,
    /// and to abort it would let them escape a loss.
    pub fn stop_unattended(&mut self) {
        let counts = self.table.settings.stake != 0 || self.table.is_rated();
        if !counts && self.table.is_unattended() {
            self.abort("its creator is over a quota".to_owned());
        }
    }

    fn free_seat(&mut self, slot: Slot, player_id: PlayerId) {
        self.stop_scripts(slot);
        self.table.state.vacate(slot);
        self.table.settings.set_setup(slot, String::new());
        self.move_stake(player_id, 1);
        self.announce(Some(slot), ServerEvent::PlayerLeft {});
    }
}
