//! What happens to players who run out of time.

use croupier_proto::time::Millis;
use croupier_proto::{Reason, Refusal};
use croupier_rules::{OnTimeout, Slot, Slots};

use crate::Table;
use crate::change::Change;
use crate::drivers::Holder;
use crate::events::ServerEvent;

impl Table {
    /// Refuses a move that comes after its deadline, even if the timer has yet to ring.
    pub(crate) fn require_time_left(&self, mover: Slot, now: Millis) -> Result<(), Refusal> {
        let own = self.state.players_clock(mover);
        if own.is_some_and(|clock| clock.deadline <= now) {
            let refusal = Refusal::new(Reason::StaleDecision, "your time has run out");
            return Err(refusal.with("rule", "out_of_time"));
        }
        Ok(())
    }

    /// At a table where a timeout loses the game, the AI must not save a player who has left from that
    /// loss.
    pub(crate) fn ai_plays_for(&self, holder: Holder) -> bool {
        match holder {
            Holder::Player => false,
            Holder::StandIn => self.settings.timing.on_timeout != OnTimeout::Forfeit,
            Holder::Resigned | Holder::Bot(_) => true,
        }
    }
}

impl Change<'_> {
    /// These slots' clocks have run out together, and their decisions have passed to the AI.
    pub fn time_out(&mut self, slots: Slots) {
        match self.table.settings.timing.on_timeout {
            OnTimeout::StandIn => slots.iter().for_each(|s| self.fall_asleep(s, "timeout")),
            OnTimeout::DefaultMove => slots.iter().for_each(|s| self.make_default_move(s)),
            OnTimeout::Forfeit => self.forfeit(slots),
        }
    }

    fn make_default_move(&mut self, slot: Slot) {
        let game = self.table.game_in_play().ok();
        let game = game.filter(|_| self.table.state.holder(slot) == Some(Holder::Player));
        let checked = game.and_then(|game| Some(game.validate(slot, &game.default_move(slot)?)));
        let Some(Ok(keys)) = checked else {
            if checked.is_some() {
                self.effects.warning = Some(format!("the default move of slot {slot} is illegal"));
            }
            return self.fall_asleep(slot, "timeout");
        };
        self.tell(slot, ServerEvent::PlayerTimedOut {});
        self.touch_decision(slot);
        *self.table.state.seats[slot].stood_in.get_or_insert(0) += 1;
        self.play(slot, &keys).expect("the move is legal");
    }

    fn forfeit(&mut self, slots: Slots) {
        let contenders = self.table.contenders();
        let Ok(game) = self.table.game_in_play() else {
            return;
        };
        let is_late = |slot| self.table.side_of(slot).iter().any(|s| slots.has(s));
        let late: Vec<Slot> = slots.iter().filter(|&slot| contenders.has(slot)).collect();
        let all_are_late = self.table.has_rivals_left() && contenders.iter().all(is_late);
        if all_are_late || late.iter().any(|&slot| game.draws_on_timeout(slot)) {
            (late.iter()).for_each(|&slot| self.tell(slot, ServerEvent::PlayerTimedOut {}));
            return self.finish_drawn();
        }
        for slot in slots.iter() {
            match self.table.contenders().has(slot) {
                _ if self.table.state.end.is_some() => {}
                true => self.give_up(slot, Some("timeout")),
                // They are out of the game, and have nothing to forfeit.
                false => self.fall_asleep(slot, "timeout"),
            }
        }
    }
}
