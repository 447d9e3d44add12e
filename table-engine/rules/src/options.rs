//! What a table is created with.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::key;

/// Why options are refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BadOption {
    /// The option's name; empty if the fault is in the whole.
    pub option: String,
    /// The cause, which names the option.
    pub message: String,
}

impl BadOption {
    /// For [`crate::Game::check`]: `BadOption::new("lots", "there must be one for each player")`.
    pub fn new(option: &str, problem: impl std::fmt::Display) -> Self {
        let option: String = option.chars().take(64).collect();
        let problem: String = problem.to_string().chars().take(200).collect();
        let message = match option.as_str() {
            "" => format!("options: {problem}"),
            _ => format!("option {}: {problem}", key::quoted(&option)),
        };
        Self { option, message }
    }
}

/// The options of a game that has none.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct NoOptions {}

/// A whole number from `MIN` to `MAX`. Any other is refused, and the schema has the range.
///
/// Write one as `Within(3)`, and read it as `.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Within<const MIN: u32, const MAX: u32>(pub u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Within<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer) {
            Ok(number) if (MIN..=MAX).contains(&number) => Ok(Self(number)),
            _ => Err(D::Error::custom(format_args!(
                "must be a whole number from {MIN} to {MAX}"
            ))),
        }
    }
}

impl<const MIN: u32, const MAX: u32> JsonSchema for Within<MIN, MAX> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Within{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "integer", "minimum": MIN, "maximum": MAX})
    }
}
