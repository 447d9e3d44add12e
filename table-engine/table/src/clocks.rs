//! How much time a decision gets, and what it has cost.
//!
//! A decision has time of its own, unless the table has a clock or the game has undo. Then a whole
//! turn runs on one clock: first on the turn's allowance, and then on the slot's bank.

use croupier_proto::time::{Millis, duration};
use croupier_proto::v1;
use croupier_rules::{Awaits, Match, Slot};

use crate::Table;
use crate::change::Change;
use crate::drivers::{Clock, DriverState, Holder, context};

/// The turn of a player whose bank is gone, but who has not forfeited.
const LEAST_TURN: Millis = 5_000;
/// At a table with this much time for a move, or with a day in the bank, people are not waiting
/// at their screens. A stage's own time does not apply there.
const SLOW_MOVE: Millis = 3_600_000;
const SLOW_BANK: Millis = 24 * SLOW_MOVE;
/// After an outage, a decision that does not run on the table's clock has at least this long, or its
/// whole time if that is less.
const OUTAGE_GRACE: Millis = 30_000;
/// After a shorter outage, players are still connected.
const NOTICED_OUTAGE: Millis = 1_000;
const TIME_TO_RECONNECT: Millis = 2_000;
/// Taking an increment back leaves this much of a bank, so that a takeback loses nobody the game.
const LEAST_AFTER_TAKEBACK: Millis = 1_000;

fn moves_of_turn(game: &dyn Match) -> u32 {
    game.turn_so_far().map_or(0, |(_, moves)| moves)
}

impl Table {
    fn times_whole_turns(&self) -> bool {
        self.settings.timing.has_clock() || self.has_undo()
    }

    fn bank(&self, slot: Slot) -> Millis {
        self.settings.timing.bank - self.state.seats[slot].time.spent
    }

    /// The most that a turn can take, when all banks are full.
    pub(crate) fn longest_turn(&self) -> Millis {
        let timing = &self.settings.timing;
        self.settings.turn_time.max(timing.bank + timing.per_turn)
    }

    fn stage_time(&self, slot: Slot) -> Option<Millis> {
        let (game, settings) = (self.game.as_deref()?, &self.settings);
        let time = Millis::try_from(game.stage_time()?.as_millis()).ok()?;
        let timing = &settings.timing;
        let a_move = settings
            .turn_time
            .max(timing.per_turn)
            .max(timing.increment);
        let is_slow = settings.tutorial || a_move >= SLOW_MOVE || timing.bank >= SLOW_BANK;
        let undone_from = self.state.seats[slot].time.undone_from;
        let was_given = undone_from.is_some_and(|from| moves_of_turn(game) <= from);
        (!is_slow && !was_given).then_some(time.min(SLOW_BANK))
    }

    /// The clock for a person's decision that opens now.
    pub(crate) fn new_clock(&self, slot: Slot, may_ignore: bool, now: Millis) -> Clock {
        let (settings, timing) = (&self.settings, &self.settings.timing);
        let own_time = self.stage_time(slot).or_else(|| match timing.per_turn {
            // A chance to react that lapses must not empty a bank.
            0 if may_ignore => Some(settings.turn_time),
            per_turn if may_ignore => Some(per_turn),
            _ => (!self.times_whole_turns()).then_some(settings.turn_time),
        });
        if let Some(time) = own_time {
            return Clock::new(now, time, None);
        }
        let (left, bank) = (self.state.seats[slot].time, self.bank(slot));
        let allowance = match left.in_turn {
            true => left.allowance,
            false => self.whole_allowance(),
        };
        let is_own_doing = left.in_turn && self.state.holder(slot) == Some(Holder::Player);
        match allowance + bank {
            ..=0 if !is_own_doing => Clock::new(now, LEAST_TURN, Some(0)),
            time => Clock::new(now, time, Some(bank)),
        }
    }

    fn whole_allowance(&self) -> Millis {
        match self.settings.timing.has_clock() {
            true => self.settings.timing.per_turn,
            false => self.settings.turn_time,
        }
    }

    /// Notes what a decision that is closing has left.
    pub(crate) fn charge(&mut self, slot: Slot, clock: Clock, now: Millis) {
        let (left, has_undo) = ((clock.deadline - now).max(0), self.has_undo());
        let time = &mut self.state.seats[slot].time;
        match clock.bank {
            Some(bank) => {
                time.spent += (bank - left).max(0);
                (time.allowance, time.in_turn) = ((left - bank).max(0), true);
            }
            // Should the move be taken back, this is what the slot has to make another.
            None if has_undo && !time.in_turn => time.allowance = left,
            None => {}
        }
    }

    /// After a wait has ended: each turn that is over earns its increment.
    pub(crate) fn end_turns(&mut self) {
        let going_on = self.game.as_ref().and_then(|game| game.turn_so_far());
        let increment = self.settings.timing.increment;
        for (slot, seat) in self.state.seats.iter_mut().enumerate() {
            if going_on.is_none_or(|(of, _)| of != slot) {
                seat.time.undone_from = None;
                if std::mem::take(&mut seat.time.in_turn) {
                    seat.time.spent -= increment;
                }
            }
        }
    }

    pub(crate) fn banks(&self, now: Millis) -> Vec<v1::Bank> {
        let bank = |slot: Slot| {
            let running = match self.state.clock(context(slot)) {
                Some(DriverState::Turn(clock)) => clock.bank.map(|_| clock.deadline - now),
                _ => None,
            };
            v1::Bank {
                slot_index: slot as u32,
                left: Some(duration(running.unwrap_or(self.bank(slot)).max(0))),
                running: running.is_some(),
            }
        };
        let slots = (0..self.slots()).filter(|_| self.settings.timing.bank > 0);
        slots.map(bank).collect()
    }
}

impl Change<'_> {
    /// Takes back the slot's latest move, and every second that it or the moves since have earned.
    /// Gives how many moves have gone.
    pub fn rewind(&mut self, slot: Slot) -> Option<usize> {
        let game = self.table.game.as_deref_mut()?;
        let is_own_turn = game.undo_reach(slot)? == croupier_rules::UndoReach::OwnTurn;
        let reached = if is_own_turn { moves_of_turn(game) } else { 0 };
        let undone = game.undo(slot)?;
        let (reached, going_on) = (reached.max(moves_of_turn(game)), game.turn_so_far());
        let turn_of = game.awaits().and_then(Awaits::turn);

        let at_latest_move = self.table.state.seats[slot].time.allowance;
        let open = self.table.state.players_clock(slot);
        self.close_decisions(Default::default());
        let Table {
            state, settings, ..
        } = &mut *self.table;
        let time = &mut state.seats[slot].time;
        time.undone_from = time.undone_from.max(Some(reached));
        time.allowance = match open {
            Some(clock) if is_own_turn => time.allowance.min(clock.deadline - self.now),
            _ => at_latest_move,
        };
        for (slot, seat) in state.seats.iter_mut().enumerate() {
            let is_theirs = turn_of.or(going_on.map(|(of, _)| of)) == Some(slot);
            seat.time.in_turn = is_theirs && seat.person.is_some();
            let turns = undone
                .turns
                .iter()
                .filter(|&&of| of == slot && seat.person.is_some());
            let earned = settings.timing.increment * turns.count() as Millis;
            let spare = settings.timing.bank - seat.time.spent - LEAST_AFTER_TAKEBACK;
            seat.time.spent += earned.min(spare.max(0));
        }
        Some(undone.moves)
    }

    /// Gives back the time in which players could not reach the table. If nobody knows when that
    /// began, the table's clock gives back the whole of each open decision.
    pub fn outage(&mut self, began: Option<Millis>, ended: Millis) {
        for slot in self.table.deciding().iter() {
            let (settings, state) = (&self.table.settings, &mut self.table.state);
            let Some(DriverState::Turn(mut clock)) = state.clock(context(slot)) else {
                continue;
            };
            let counted_from = clock.opened.max(clock.outage_ended.unwrap_or(Millis::MIN));
            if ended <= counted_from {
                continue;
            }
            let lost = began.map(|began| ended - began.clamp(counted_from, ended));
            if settings.timing.has_clock() && clock.bank.is_some() {
                let lost = lost.unwrap_or(ended - counted_from);
                clock.deadline += lost + TIME_TO_RECONNECT * Millis::from(lost >= NOTICED_OUTAGE);
            } else {
                let grace = (clock.deadline - clock.opened).min(settings.turn_time);
                // Seconds out of days are not worth a write to every such table.
                let noticed = NOTICED_OUTAGE.max(settings.turn_time / 100);
                let lost = lost.filter(|&lost| lost >= noticed).unwrap_or(0);
                clock.deadline = (clock.deadline + lost).max(ended + grace.min(OUTAGE_GRACE));
            }
            (clock.outage_ended, clock.outages) = (Some(ended), clock.outages.saturating_add(1));
            if state.request_clock(context(slot), DriverState::Turn(clock)) {
                self.dirty = true;
                self.touch_decision(slot);
            }
        }
    }
}
