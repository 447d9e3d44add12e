//! The table that follows an ended one.

use croupier_proto::link::reply::Answer;
use croupier_proto::{PlayerId, Reason, Refusal, TableId, link};
use croupier_rules::Slot;

use crate::Table;
use crate::change::Change;
use crate::drivers::Holder;

impl Table {
    /// Everybody moves to [another slot](Self::next_slots), and the same slot begins. So the next
    /// player begins, in a game that draws its opener as well as in one where slot 0 always opens.
    fn next_table(&self) -> link::NewTable {
        let slots = self.slots();
        let was_played = self.state.seats.iter().any(|seat| seat.decisions > 0);
        let rotates = was_played && !self.settings.tutorial;
        let next_slots = self.next_slots();
        let next = |slot: Slot| if rotates { next_slots[slot] } else { slot } as u32;
        let mut new = link::NewTable {
            slot_count: self.slot_count(),
            rematch_of: Some(self.id.0),
            opener: self
                .state
                .opener
                .or(self.settings.opener)
                .map(|slot| slot as u32),
            ..self.settings.again()
        };
        for (slot, seat) in self.state.seats.iter().enumerate() {
            if let Some(player_id) = seat.player_id() {
                new.invited.push(player_id.0);
                if !self.settings.setups.is_empty() {
                    new.invited_setups
                        .push(self.settings.setup(slot).to_owned());
                }
                new.slots.push(next(slot));
            }
        }
        for slot in 0..slots {
            if let Some(Holder::Bot(level)) = self.state.holder(slot) {
                new.push_bots(level.into());
                new.slots.push(next(slot));
            }
        }
        new
    }
}

impl Change<'_> {
    pub fn rematch(
        &mut self,
        player_id: PlayerId,
        offered_id: TableId,
        replaces: Option<TableId>,
    ) -> Result<(), Refusal> {
        self.table.state.slot_of(player_id)?;
        if self.table.state.end.is_none() {
            return Err(Refusal::new(Reason::GameState, "the game is not over"));
        }
        if self.table.rules.is_none() {
            let message = "this game is no longer offered";
            return Err(Refusal::new(Reason::GameState, message));
        }
        if let Some(aborted) = replaces {
            self.withdraw_rematch(aborted);
        }
        if self.table.state.rematch.is_none() {
            self.effects.rematch = Some(self.table.next_table());
            self.touch_info();
        }
        let table_id = self.table.state.rematch.get_or_insert(offered_id);
        self.effects.answer = Answer::TableId(table_id.0);
        Ok(())
    }

    pub fn withdraw_rematch(&mut self, aborted: TableId) {
        if self
            .table
            .state
            .rematch
            .take_if(|id| *id == aborted)
            .is_some()
        {
            self.touch_info();
        }
    }
}
