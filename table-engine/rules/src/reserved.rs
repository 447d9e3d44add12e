//! The types of the events that the server gives. Clients act on them, so no game may use one.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::Game;

/// The table checks each event of its own against this list, in debug builds.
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

/// Describes the fault, if one of the game's events has such a type.
pub(crate) fn clash<G: Game>() -> Option<String> {
    let generator = SchemaSettings::default().for_serialize().into_generator();
    let schema = generator.into_root_schema_for::<G::Event>();
    let taken = SERVER_EVENTS
        .iter()
        .find(|name| has_variant(schema.as_value(), name))?;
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
