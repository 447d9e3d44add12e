//! What stored events say of who sat at a table, and of what they said there.

use serde::Deserialize;

use crate::{
    PlayerId,
    stored::{Event, Secret},
};

const JOINED: &str = "player_joined";
const SAID: &str = "said";
/// The data of a chat event for a viewer who may not read the line.
pub const UNHEARD: &str = "{}";

#[derive(Deserialize)]
struct Joined {
    player_id: PlayerId,
}

#[derive(Deserialize)]
struct Said {
    text: String,
}

impl Event {
    /// The player who sits down with this event. `None` for a bot, and for any other event.
    pub fn joiner(&self) -> Option<PlayerId> {
        let json = (self.event_type == JOINED).then_some(&self.public_json)?;
        Some(serde_json::from_str::<Joined>(json).ok()?.player_id)
    }

    pub fn is_line(&self) -> bool {
        self.event_type == SAID
    }

    /// The text of a line, if this viewer gets it.
    pub fn line_for(&self, viewer: Option<u32>) -> Option<String> {
        let public = self.is_line().then_some(&self.public_json)?;
        let json = Secret::pick(&self.secrets, public, viewer);
        Some(serde_json::from_str::<Said>(json).ok()?.text)
    }

    /// Takes a line away from every viewer.
    pub fn silence(&mut self) {
        (self.public_json, self.secrets) = (UNHEARD.to_owned(), Vec::new());
    }
}
