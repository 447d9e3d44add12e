//! What a table tells the studio's backend, and no player.

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, stored};

use crate::chain::{first_line, plain_state};
use crate::{LoadError, Table, events};

/// A decision that waits for a player.
#[derive(Clone, Copy, Debug)]
pub struct OpenTurn {
    pub slot: u32,
    pub player_id: PlayerId,
    pub decision_id: u64,
    pub opened: Millis,
    pub deadline: Millis,
}

impl Table {
    /// Those of the slots that have a bit in `slots`.
    pub fn open_turns(&self, slots: u64) -> impl Iterator<Item = OpenTurn> {
        let clocks = self.state.players_clocks();
        let clocks = clocks.filter(move |(slot, _)| slots >> slot & 1 == 1);
        clocks.filter_map(|(slot, clock)| {
            let seat = &self.state.seats[slot];
            Some(OpenTurn {
                slot: slot as u32,
                player_id: seat.player_id()?,
                decision_id: seat.decisions,
                opened: clock.opened,
                deadline: clock.deadline,
            })
        })
    }

    /// The view of each slot that sees more than the public, bots' slots too. Runs game code.
    pub fn views_of_all_slots(&self) -> Vec<stored::Secret> {
        let own = self.game.as_deref().map(|game| game.views_json().1);
        events::secrets(own.unwrap_or_default())
    }
}

/// The game's own part of a stored state, which is empty if there is no game. The seed is not in it.
pub fn stored_game_state(settings: &[u8], state: &[u8]) -> Result<String, LoadError> {
    let plain = plain_state(settings, state)?;
    Ok(String::from_utf8_lossy(first_line(&plain).1.unwrap_or_default()).into_owned())
}
