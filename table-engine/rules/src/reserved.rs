//! The types of the events that the server gives. Clients act on them, so no game may use one.

use serde_json::Value;

use crate::OnTimeout;
use crate::logic::Logic;

/// The events that the server gives at every table. In debug builds, the table checks its own
/// events against this list.
pub const SERVER_EVENTS: [&str; 10] = [
    "moved",
    "player_joined",
    "player_left",
    "player_resigned",
    "player_slept",
    "player_woke",
    "said",
    "stage_changed",
    "table_aborted",
    "table_finished",
];

/// The events that the server gives only in a game with undo.
pub const UNDO_EVENTS: [&str; 4] = [
    "moves_undone",
    "takeback_accepted",
    "takeback_asked",
    "takeback_declined",
];

/// The moves that the table itself takes, in a game with undo.
pub const UNDO_VERBS: [&str; 4] = [
    "undo",
    "ask_takeback",
    "accept_takeback",
    "decline_takeback",
];

/// The event that the server gives only in a game with default moves.
pub const TIMED_OUT_EVENT: &str = "player_timed_out";

/// The types of the events that the server gives at the tables of a game with these settings.
pub fn reserved_events(undo: bool, on_timeout: OnTimeout) -> impl Iterator<Item = &'static str> {
    let of_undo = UNDO_EVENTS.into_iter().filter(move |_| undo);
    let of_timeouts = (on_timeout == OnTimeout::DefaultMove).then_some(TIMED_OUT_EVENT);
    SERVER_EVENTS.into_iter().chain(of_undo).chain(of_timeouts)
}

/// Describes the fault, if one of the game's events has such a type.
pub(crate) fn clash(logic: &impl Logic) -> Option<String> {
    let schema: Value = serde_json::from_str(&logic.schemas().event).unwrap_or_default();
    let outline = logic.outline();
    let mut reserved = reserved_events(outline.undo, outline.on_timeout);
    let taken = reserved.find(|name| has_variant(&schema, name))?;
    Some(format!(
        "the server gives an event {taken:?} of its own, so rename the game's"
    ))
}

fn has_variant(schema: &Value, name: &str) -> bool {
    let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    schema["const"] == name
        || list("enum")
            .chain(list("required"))
            .any(|known| known == name)
        || list("oneOf").any(|branch| has_variant(branch, name))
}
