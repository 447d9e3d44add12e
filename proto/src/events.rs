//! The one place where a viewer's part of an event or a state is picked.

use crate::{stored, time, v1};

impl stored::Secret {
    /// The JSON for `viewer`, a slot or `None` for a spectator.
    pub fn pick<'a>(secrets: &'a [Self], public: &'a str, viewer: Option<u32>) -> &'a str {
        let own = secrets.iter().find(|s| Some(s.slot_index) == viewer);
        own.map_or(public, |secret| &secret.json)
    }
}

impl stored::Event {
    pub fn seen_by(&self, viewer: Option<u32>, event_index: u64) -> v1::Event {
        v1::Event {
            event_index,
            event_type: self.event_type.clone(),
            slot_index: self.slot_index,
            data_json: stored::Secret::pick(&self.secrets, &self.public_json, viewer).to_owned(),
            time: Some(time::timestamp(self.time_ms)),
            reread_view: self.event_type == "moves_undone",
        }
    }
}

impl stored::Step {
    pub fn next_index(&self) -> u64 {
        self.first_index + self.events.len() as u64
    }

    /// Gives its `state` or its `difference`, and whether it is the difference.
    pub fn take_state(&mut self) -> (Vec<u8>, bool) {
        match self.difference.is_empty() {
            true => (std::mem::take(&mut self.state), false),
            false => (std::mem::take(&mut self.difference), true),
        }
    }
}

impl v1::Event {
    pub fn ends_table(&self) -> bool {
        matches!(&*self.event_type, "table_finished" | "table_aborted")
    }
}

impl v1::TableStatus {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Finished | Self::Aborted)
    }
}

impl v1::TableInfo {
    /// Without the invite code, unless this player created the table or sits at it.
    pub fn seen_by(mut self, player_id: i64) -> Self {
        if self.creator_id != player_id && self.slot_of(player_id).is_none() {
            self.invite_code.clear();
        }
        self
    }

    /// Whether the player may watch or join it without the invite code.
    pub fn invites(&self, player_id: i64) -> bool {
        self.creator_id == player_id || self.invited_ids.contains(&player_id)
    }

    pub fn created_at(&self) -> time::Millis {
        time::instant(self.create_time.unwrap_or_default())
    }

    pub fn chat_ends_at(&self) -> Option<time::Millis> {
        self.chat_end_time.map(time::instant)
    }

    pub fn slot_of(&self, player_id: i64) -> Option<u32> {
        let slot = self.slots.iter().find(|s| s.player_id == Some(player_id));
        slot.map(|slot| slot.slot_index)
    }
}
