//! The decisions that bots and stand-ins make. The engine runs their searches, and brings the chosen
//! moves back as inputs.

use croupier_proto::time::Millis;
use croupier_proto::v1::BotLevel;
use croupier_rules::{Job, Level, Slot};

use crate::change::Change;
use crate::drivers::{DriverState, context};
use crate::{BotDecision, Table};

impl Table {
    /// Each stays open until it is answered with [`Input::BotMove`](crate::Input::BotMove).
    pub fn bot_decisions(&self) -> impl Iterator<Item = BotDecision> {
        // An abort may leave the clocks of a corrupt table behind.
        let is_in_play =
            self.state.end.is_none() && !self.out_of_step && self.state.bot_side_move_at.is_none();
        // A side move leaves a person's decision standing, but a bot must think again.
        let side_moves = (self.game.as_ref()).map_or(0, |game| game.side_movers().len() as u64);
        let held_until = self.state.bots_held_until.unwrap_or(Millis::MIN);
        let clocks = self.state.clocks().filter(move |_| is_in_play);
        clocks.filter_map(move |(slot, driver)| {
            Some(BotDecision {
                move_at: self
                    .ai_may_move_at(slot, driver)?
                    .max(self.narrated_until())
                    .max(held_until),
                slot: slot as u32,
                decision_id: self.state.seats.get(slot)?.decisions + (side_moves << 32),
                level: self.state.holder(slot)?.level().into(),
            })
        })
    }

    /// `None` if the game does not await the slot.
    pub fn think(&self, slot: u32, level: BotLevel) -> Option<Job> {
        let level = match level {
            BotLevel::Random => Level::Random,
            BotLevel::Simple | BotLevel::Unspecified => Level::Simple,
            BotLevel::Strong => Level::Strong,
        };
        self.game.as_ref()?.think(slot as Slot, level)
    }

    /// `None` unless the decision is the AI's.
    fn ai_may_move_at(&self, slot: Slot, driver: DriverState) -> Option<Millis> {
        match driver {
            DriverState::Think(time) => Some(time),
            DriverState::Turn(clock) if self.ai_plays_for(self.state.holder(slot)?) => {
                Some(clock.opened + self.settings.pace)
            }
            _ => None,
        }
    }
}

impl Change<'_> {
    pub fn bot_move(&mut self, slot: Slot, decision_id: u64, keys: &[String]) {
        let table = &mut *self.table;
        let is_answered =
            |open: BotDecision| (open.slot as Slot, open.decision_id) == (slot, decision_id);
        if !table.bot_decisions().any(is_answered) {
            return;
        }
        self.dirty = true;
        let seat = &mut table.state.seats[slot];
        if seat.person.is_some() {
            *seat.stood_in.get_or_insert(0) += 1;
        }
        if keys.is_empty() && table.may_ignore() {
            table
                .state
                .request_clock(context(slot), DriverState::Declined);
        } else if self.play(slot, keys).is_err() {
            self.effects.warning = Some(format!("the AI of slot {slot} gave an illegal move"));
            self.play_first_legal(slot);
        }
        self.await_next();
    }

    fn play_first_legal(&mut self, slot: Slot) {
        let listed = self.table.game_and_rng().0.list_moves(slot, 1);
        match listed.unwrap_or_default().moves.first() {
            Some(keys) => self.play(slot, keys).expect("a listed move is legal"),
            None => {
                assert!(self.table.may_ignore(), "slot {slot} has no legal move");
                (self.table.state).request_clock(context(slot), DriverState::Declined);
            }
        }
    }
}
