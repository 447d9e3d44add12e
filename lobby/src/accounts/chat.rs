//! Finding a player's lines in a table's history.

use croupier_proto::{PlayerId, TableId, time::timestamp, v1::ChatLine};
use croupier_store::{Result, Store};

const EVENTS_AT_ONCE: u64 = 500;

/// Whose view of the chat to read, since team chat reaches only some slots.
#[derive(Clone, Copy)]
pub enum Listener {
    Speaker,
    /// A slot, or `None` for a spectator.
    Viewer(Option<u32>),
}

/// Reads the table's first events, in which players sit down, and all from `resume_at` on.
pub async fn lines(
    store: &Store,
    table_id: TableId,
    player_id: PlayerId,
    listener: Listener,
    resume_at: u64,
) -> Result<Vec<ChatLine>> {
    let (mut lines, mut slot, mut from) = (Vec::new(), None, 0);
    loop {
        let events = store
            .events(table_id, from, EVENTS_AT_ONCE as usize)
            .await?;
        for (event_index, event) in (from..).zip(&events) {
            let is_at_slot = slot.is_some() && event.slot_index == slot;
            if event.joiner() == Some(player_id) {
                slot = event.slot_index;
            } else if is_at_slot && event.event_type == "player_left" {
                slot = None;
            } else if is_at_slot || event.speaker_id == player_id.0 {
                let viewer = match listener {
                    Listener::Speaker => event.slot_index,
                    Listener::Viewer(viewer) => viewer,
                };
                let time = Some(timestamp(event.time_ms));
                lines.extend(event.line_for(viewer).map(|text| ChatLine {
                    event_index,
                    text,
                    time,
                }));
            }
        }
        if events.len() < EVENTS_AT_ONCE as usize {
            return Ok(lines);
        }
        from = resume_at.max(from + EVENTS_AT_ONCE);
    }
}
