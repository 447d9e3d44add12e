//! The steps that can be taken back, as they are stored with a game.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Slot;

/// A slot's move or side move; or with `None`, the end of a pause or of a chance to react.
pub(crate) type Step = Option<(Slot, Vec<String>)>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct History {
    /// The saved game before the first of `steps`.
    pub from: Box<RawValue>,
    pub steps: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Entry {
    Move(Slot, Vec<String>),
    Side { side: (Slot, Vec<String>) },
    Pause,
}

impl Entry {
    pub fn step(&self) -> Step {
        match self {
            Self::Move(slot, keys) | Self::Side { side: (slot, keys) } => {
                Some((*slot, keys.clone()))
            }
            Self::Pause => None,
        }
    }
}
