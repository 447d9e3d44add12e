//! Falling asleep, waking and resigning: each is a replace request to the slot's holder.

use croupier_proto::{PlayerId, Reason, Refusal};
use croupier_rules::{Slot, Slots};

use crate::Table;
use crate::change::Change;
use crate::drivers::Holder;
use crate::events::ServerEvent;

pub(crate) const RESIGNED: &str = "you have resigned";

impl Table {
    pub(crate) fn has_resigned(&self, slot: Slot) -> bool {
        self.state.resigned.iter().any(|&(other, _)| other == slot)
    }

    /// The slots that can still win: they have not resigned, and they or a partner are still in the
    /// game.
    pub(crate) fn contenders(&self) -> Slots {
        let is_in = |slot| self.game.as_ref().is_some_and(|game| !game.is_out(slot));
        let contends =
            |&slot: &Slot| !self.has_resigned(slot) && self.side_of(slot).iter().any(is_in);
        (0..self.slots()).filter(contends).collect()
    }

    pub(crate) fn has_rivals_left(&self) -> bool {
        let contenders = self.contenders();
        (contenders.iter().next()).is_some_and(|first| self.side_of(first) != contenders)
    }

    /// The game cannot see this for itself, since an AI plays on for those who resigned.
    pub(crate) fn is_won_by_resignation(&self) -> bool {
        !self.state.resigned.is_empty() && !self.has_rivals_left()
    }
}

impl Change<'_> {
    pub fn fall_asleep(&mut self, slot: Slot, reason: &str) {
        if self.table.state.request_holder(slot, Holder::StandIn) {
            self.announce(Some(slot), ServerEvent::PlayerSlept { reason });
            self.touch_decision(slot);
            self.holder_changed = true;
        }
    }

    pub fn wake_up(&mut self, player_id: PlayerId) -> Result<(), Refusal> {
        let slot = self.table.state.slot_of(player_id)?;
        self.table.game_in_play()?;
        let state = &mut self.table.state;
        if !state.request_holder(slot, Holder::Player) {
            return Err(match state.holder(slot) {
                Some(Holder::Resigned) => Refusal::new(Reason::GameState, RESIGNED),
                _ => Refusal::new(Reason::NotSleeping, "the AI does not hold your slot"),
            });
        }
        state.seats[slot].gone = false;
        self.announce(Some(slot), ServerEvent::PlayerWoke {});
        self.touch_decision(slot);
        self.holder_changed = true;
        Ok(())
    }

    pub fn resign(&mut self, player_id: PlayerId) -> Result<(), Refusal> {
        let slot = self.table.state.slot_of(player_id)?;
        if self.table.game_in_play()?.is_out(slot) {
            return Err(Refusal::new(
                Reason::GameState,
                "you are out of the game already",
            ));
        }
        if self.table.state.holder(slot) == Some(Holder::Resigned) {
            return Err(Refusal::new(Reason::GameState, RESIGNED));
        }
        // A pause only shows what has happened already. It is ended first, so that a decided game keeps
        // its result.
        self.cut_pauses_short();
        if !self
            .table
            .game_in_play()
            .is_ok_and(|game| !game.is_out(slot))
        {
            return Ok(());
        }
        self.give_up(slot, None);
        Ok(())
    }

    /// Gives the slot and its partners the lowest free place. The AI plays on, if the game does.
    pub fn give_up(&mut self, slot: Slot, reason: Option<&str>) {
        let side = self.table.side_of(slot);
        let ahead = self.table.contenders().iter().filter(|&s| !side.has(s));
        let (place, mut were_awake) = (ahead.count() as u32 + 1, Vec::new());
        for member in [slot].into_iter().chain(side.without(slot).iter()) {
            let state = &mut self.table.state;
            were_awake.extend((state.holder(member) == Some(Holder::Player)).then_some(member));
            // A bot denies this, and plays on as it is.
            state.request_holder(member, Holder::Resigned);
            state.resigned.push((member, place));
            self.stop_scripts(member);
            let reason = if member == slot { reason } else { Some("team") };
            self.announce(Some(member), ServerEvent::PlayerResigned { reason });
            self.touch_decision(member);
        }
        (self.holder_changed, self.table.state.takeback) = (true, None);
        if self.table.is_won_by_resignation() {
            return self.finish();
        }
        for member in were_awake {
            self.announce(
                Some(member),
                ServerEvent::PlayerSlept { reason: "resigned" },
            );
        }
    }
}
