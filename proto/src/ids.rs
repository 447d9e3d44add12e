//! The types of ids. Messages and rows hold plain numbers, which are wrapped where they are read.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{SHARDS, Shard};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($number:ty),)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $number);

        impl $name {
            /// Reads a field of a message or a row in which 0 stands for none.
            pub fn from_field(number: $number) -> Option<Self> {
                (number != 0).then_some(Self(number))
            }

            /// Writes such a field.
            pub fn to_field(id: Option<Self>) -> $number {
                id.map_or(0, |id| id.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    )*};
}

ids! {
    /// Positive, and exact as a JavaScript number.
    TableId(i64),
    PlayerId(i64),
    /// Of a service key, or of a player's API key.
    KeyId(i64),
    ReportId(i64),
    DeliveryId(i64),
    /// Stands for the URL to which webhooks go.
    ReceiverId(i64),
    /// Never reused. An engine with a lower id started earlier.
    EngineId(i64),
    /// Counts a shard's owners. Only the holder of the latest epoch can write to the shard's tables.
    Epoch(i64),
    /// A table carries out a request once, however often it comes with the same key.
    IdempotencyKey(u64),
}

impl TableId {
    pub fn from_random(bits: u64) -> Self {
        Self(((bits >> 11) as i64).max(SHARDS as i64))
    }

    pub fn shard(self) -> Shard {
        Shard::of(self.0)
    }

    /// The nearest id in another shard.
    pub fn moved_to(self, shard: Shard) -> Self {
        Self(self.0 - self.shard().index() as i64 + shard.index() as i64)
    }
}
