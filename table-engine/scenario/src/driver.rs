//! What a driver drives, and how it takes over from another.

use serde::{Deserialize, Serialize};

use crate::Text;

/// Names one scenario or driver. A manager never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Id(pub(crate) u64);

/// What is driven: a slot, or the table as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context(i64);

impl Context {
    /// The table as a whole.
    pub const GLOBAL: Self = Self(-1);

    /// One slot.
    pub fn slot(index: u32) -> Self {
        Self(index.into())
    }

    /// `None` for the global context.
    pub fn as_slot(self) -> Option<u32> {
        self.0.try_into().ok()
    }
}

/// A context and one of its activities. It has at most one driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(pub Context, pub Text);

/// What a new driver does about the present one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Claim {
    /// Sends it a replace request.
    Replace,
    /// Leaves it alone, and gives up.
    IfFree,
}

/// A driver's answer to a replace request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is removed, and the newcomer begins.
    Agree,
    /// It stays, and the newcomer never begins.
    Deny,
}

impl Verdict {
    /// Denies if there is an objection, and otherwise agrees.
    pub fn deny_if(objection: bool) -> Self {
        if objection { Self::Deny } else { Self::Agree }
    }
}
