//! What clients saw of a database. Every later release reads it: add fields with defaults.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::harness::*;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub accounts: Vec<Account>,
    /// Signed out, or banned.
    pub dead_tickets: Vec<String>,
    /// The lists and leaderboards that need no ticket.
    pub public: Value,
    pub tables: Vec<Table>,
    /// From format 2 on.
    #[serde(default)]
    pub studio: Option<Studio>,
}

#[derive(Serialize, Deserialize)]
pub struct Studio {
    pub service_key: String,
    /// Whose audit is in `records`.
    pub player_id: i64,
    pub records: Value,
}

#[derive(Serialize, Deserialize)]
pub struct Account {
    pub player_id: i64,
    pub name: String,
    pub password: Option<String>,
    /// Or API key.
    pub ticket: String,
    /// The profile, and the player's own lists.
    pub seen: Value,
}

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub table_id: i64,
    /// What it is an example of.
    pub name: String,
    pub invite_code: String,
    pub viewers: Vec<Viewer>,
}

#[derive(Serialize, Deserialize)]
pub struct Viewer {
    pub player_id: i64,
    /// The table as it stood.
    pub present: Value,
    /// Its events, and the replay of some.
    pub past: Value,
}

impl Account {
    pub fn at(&self, server: &Process) -> Player {
        Player {
            id: self.player_id,
            ticket: self.ticket.clone(),
            ..server.anonymous()
        }
    }
}

/// A later release may add keys to an object, and may change nothing else.
pub fn assert_holds(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, field) in fields {
                assert_holds(&actual[key], field, &format!("{path}/{key}"));
            }
        }
        (Value::Array(items), Value::Array(expected)) if items.len() == expected.len() => {
            for (index, (item, expected)) in items.iter().zip(expected).enumerate() {
                assert_holds(item, expected, &format!("{path}/{index}"));
            }
        }
        _ => assert!(
            actual == expected,
            "{path} is not as the manifest has it: {actual} in place of {expected}"
        ),
    }
}
