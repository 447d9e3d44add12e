//! Croupier's gRPC API, its internal link and its stored records.
//!
//! Only the messages and services of [`v1`], [`Reason`] and [`Refusal`] are stable, and
//! `croupier-client` gives you those. The rest is internal to Croupier.

#[doc(hidden)]
pub mod chat;
pub mod child;
#[doc(hidden)]
pub mod clock;
#[cfg(feature = "grpc")]
mod cluster;
#[cfg(feature = "grpc")]
mod codec;
#[doc(hidden)]
pub mod compression;
mod encoded;
mod events;
#[doc(hidden)]
pub mod games;
mod ids;
mod refusal;
mod shards;
pub mod time;
#[cfg(feature = "tls")]
#[doc(hidden)]
pub mod tls;

#[doc(hidden)]
pub use encoded::{EncodedStep, EncodedUpdate};
#[doc(hidden)]
pub use ids::{
    DeliveryId, EngineId, Epoch, IdempotencyKey, KeyId, PlayerId, ReceiverId, ReportId, TableId,
};
pub use refusal::{Reason, Refusal};
#[doc(hidden)]
pub use shards::{ByShard, SHARDS, Shard, ShardSet};

/// What stands in for the name of a player who has been erased.
#[doc(hidden)]
pub const ERASED_NAME: &str = "Deleted player";

/// The public API.
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/croupier.v1.rs"));

    /// An encoded `FileDescriptorSet`, for reflection.
    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/public.binpb"));
}

// Generated code finds its siblings by these paths.
#[doc(hidden)]
pub mod link {
    pub mod v1 {
        include!(concat!(env!("OUT_DIR"), "/croupier.link.v1.rs"));
    }
    pub use v1::*;

    #[cfg(feature = "grpc")]
    pub use crate::cluster::*;

    /// How long a lobby waits for a call's answer. Taking over a crashed engine's shards takes less.
    pub const CALL_DEADLINE: crate::time::Millis = 4_000;
    /// The `rule` of the one ERROR_UNAVAILABLE that waiting does not cure.
    pub const UNREADABLE: &str = "table_unreadable";
    /// The most keys in a move, and the most bytes in each.
    pub const MOVE_LIMITS: (usize, usize) = (64, 1024);
    /// The rule of the refusal that a [`NewTable`] with `check_only` gets if nothing is wrong.
    pub const CHECKED: &str = "checked";
    /// The rule of the refusal by which an engine says that an erasure must wait for the game's end.
    pub const WORDS_IN_PLAY: &str = "words_in_play";
}

#[doc(hidden)]
pub mod stored {
    pub mod v1 {
        include!(concat!(env!("OUT_DIR"), "/croupier.stored.v1.rs"));
    }
    pub use v1::*;
}
