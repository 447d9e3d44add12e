//! Reading and replacing the [drivers](crate::drivers) that a table's state holds.

use croupier_proto::time::Millis;
use croupier_rules::Slot;
use croupier_scenario::{Claim, Context, Key};

use super::{Seat, State};
use crate::drivers::{Alarms, Clock, DriverState, Holder, context};

const HOLDER: &str = "holder";
/// A slot has a clock exactly while it has a decision. The table's global clock ends a pause, or the
/// wait for players.
const CLOCK: &str = "clock";

/// Timers may go off only at a tick. Every other change to the drivers is made at this time, at which
/// none is due.
const UNTIMED: Millis = Millis::MIN;

impl State {
    pub fn holder(&self, slot: Slot) -> Option<Holder> {
        match self.drivers.driver(context(slot), HOLDER)?.1.as_act()? {
            DriverState::Hold(holder) => Some(*holder),
            _ => None,
        }
    }

    pub fn clock(&self, of: Context) -> Option<DriverState> {
        self.drivers.driver(of, CLOCK)?.1.as_act().copied()
    }

    /// The slots that have a decision.
    pub fn clocks(&self) -> impl Iterator<Item = (Slot, DriverState)> {
        let clocks = self.drivers.driving(CLOCK);
        clocks.filter_map(|(of, action)| Some((of.as_slot()? as Slot, *action.as_act()?)))
    }

    /// The clock of a decision that the slot's own player may make now.
    pub fn players_clock(&self, slot: Slot) -> Option<Clock> {
        match self.clock(context(slot))? {
            DriverState::Turn(clock) if self.holder(slot) == Some(Holder::Player) => Some(clock),
            _ => None,
        }
    }

    /// Each of those, with its slot.
    pub fn players_clocks(&self) -> impl Iterator<Item = (Slot, Clock)> {
        (self.clocks()).filter_map(|(slot, _)| Some((slot, self.players_clock(slot)?)))
    }

    /// Sends a replace request. False, with nothing changed, if the present holder denies it.
    pub fn request_holder(&mut self, slot: Slot, holder: Holder) -> bool {
        self.request(Key(context(slot), HOLDER.into()), DriverState::Hold(holder))
    }

    /// Likewise, for a clock.
    pub fn request_clock(&mut self, of: Context, driver: DriverState) -> bool {
        self.request(Key(of, CLOCK.into()), driver)
    }

    fn request(&mut self, key: Key, driver: DriverState) -> bool {
        let alarms = &mut Alarms::default();
        let mut drivers = self.drivers.at(UNTIMED, alarms);
        drivers.drive(key, Claim::Replace, driver.into()).is_some()
    }

    pub fn stop_clock(&mut self, of: Context) {
        let alarms = &mut Alarms::default();
        self.drivers.at(UNTIMED, alarms).remove_driver(of, CLOCK);
    }

    pub fn vacate(&mut self, slot: Slot) {
        let alarms = &mut Alarms::default();
        self.drivers.at(UNTIMED, alarms).remove_all(context(slot));
        self.seats[slot] = Seat::default();
    }
}
