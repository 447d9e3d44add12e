//! A game's state and views, as Rust keeps them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use croupier_rules::{Awaits, Slot};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, value::RawValue};

use crate::Module;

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

/// What a viewer sees of a state. Questions and bots use it inside JavaScript, so it is written out
/// only if somebody reads it.
pub struct View {
    pub(crate) module: Module,
    pub(crate) state: State,
    pub(crate) viewer: Option<Slot>,
    /// The whole view as JSON, once `seal` has amended it.
    pub(crate) sealed: Option<String>,
    pub(crate) written: OnceLock<Written>,
}

pub struct Written {
    pub sent: Box<RawValue>,
    /// The properties whose names begin with `_`, which are not sent to players.
    pub kept: String,
}

impl View {
    fn written(&self) -> &Written {
        self.written.get_or_init(|| self.module.write_view(self))
    }
}

impl Serialize for View {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.written().sent.serialize(to)
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        let (one, other) = (self.written(), other.written());
        is_same(one.sent.get(), other.sent.get()) && is_same(&one.kept, &other.kept)
    }
}

/// Compares two JSON texts whatever the order of their properties, which `sample` seldom keeps. The
/// sum of their bytes is a quick first test.
fn is_same(one: &str, other: &str) -> bool {
    let sum = |json: &str| json.bytes().map(u64::from).sum::<u64>();
    let read = |json| serde_json::from_str::<Value>(json).ok();
    one == other || sum(one) == sum(other) && read(one).is_some_and(|one| Some(one) == read(other))
}
