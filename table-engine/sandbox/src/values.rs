//! A game's state, as Rust keeps it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use croupier_rules::{Awaits, Slot};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// Names a state, a table or a module within this process. No id is used twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Id(u64);

impl Id {
    pub fn new() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Relaxed))
    }
}

/// One state, which never changes: a move makes another.
#[derive(Clone)]
pub struct State(pub(crate) Arc<Stored>);

pub struct Stored {
    pub id: Id,
    /// The same for all states that come from one start or one load.
    pub table: Id,
    /// It comes from `sample`, so no player will see it.
    pub is_imagined: bool,
    pub json: Box<RawValue>,
    /// The first answer of `awaits`, with the stage that gave it. The automaton asks often.
    pub awaits: OnceLock<(usize, Awaits)>,
}

impl State {
    pub(crate) fn new(table: Id, is_imagined: bool, json: Box<RawValue>) -> Self {
        Self(Arc::new(Stored {
            id: Id::new(),
            table,
            is_imagined,
            json,
            awaits: OnceLock::new(),
        }))
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.json.serialize(to)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self::new(Id::new(), false, Deserialize::deserialize(from)?))
    }
}

/// All that a view is made from.
pub struct Viewpoint {
    pub state: State,
    pub viewer: Option<Slot>,
    /// The whole view as JSON, once `seal` has amended it.
    pub sealed: Option<String>,
}
