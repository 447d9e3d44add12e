//! Leases: heartbeats, judging engines dead, and taking and handing over shards.
//!
//! They decide who works, not who may write: the fence in each commit does that.

mod keeper;
mod peers;
mod plan;
pub mod queries;
pub mod thread;

use croupier_proto::{ByShard, Epoch, Shard, ShardSet, time::Millis};

pub use self::keeper::Keeper;
use self::queries::{Outcome, Query};

pub enum Input {
    Status(Status),
    /// The dealer will write no more under these epochs.
    Spent(Vec<(Shard, Epoch)>),
    /// A lobby has lost its way to a shard.
    Nudge,
    /// The engine is to hand over its shards and stop.
    Leave,
    Store(croupier_store::Result<Outcome>),
}

pub enum Effect {
    /// There is one at a time. Its outcome must come back as an input, even if it is a time-out.
    Query(Query),
    Dealer(Box<Held>),
    /// The engine has left the cluster.
    Left,
}

/// What the dealer says of itself.
#[derive(Clone, Copy, Default)]
pub struct Status {
    pub is_linked: bool,
    pub tables_in_memory: usize,
    /// The shards in which it has met a table that it cannot run.
    pub stranded: ShardSet,
    /// When players could last play at its tables.
    pub served_at: Option<Millis>,
}

/// What the engine holds, as of its last heartbeat.
#[derive(Clone)]
pub struct Held {
    pub shards: ByShard<Hold>,
    /// See [`croupier_store::Lease::served_at`].
    pub served_at: ByShard<Option<Millis>>,
    /// After this, others may have taken the shards.
    pub valid_until: Millis,
    pub standing: Standing,
    /// See [`croupier_store::LeaseVersion::server_started`].
    pub server_started: i64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Hold {
    #[default]
    No,
    /// Serve it under this epoch.
    Keep(Epoch),
    /// Commit the shard's last writes, and then report the epoch as spent.
    Release(Epoch),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Unready,
    Ready,
    /// A server that cannot share the database with this one was there first.
    Barred,
}

impl Hold {
    pub fn epoch(self) -> Option<Epoch> {
        match self {
            Self::No => None,
            Self::Keep(epoch) | Self::Release(epoch) => Some(epoch),
        }
    }
}

impl Held {
    pub fn nothing(standing: Standing) -> Box<Self> {
        Box::new(Self {
            shards: ByShard::default(),
            served_at: ByShard::default(),
            valid_until: Millis::MIN,
            standing,
            server_started: 0,
        })
    }
}
