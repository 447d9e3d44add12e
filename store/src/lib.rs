//! Croupier's schema and queries. Each query is written once, for PostgreSQL and SQLite alike.
//!
//! This crate is internal to Croupier and has no stable API: depend on `croupier`.

pub mod accounts;
mod address;
mod audit;
pub mod background;
mod batch_size;
mod blocks;
pub mod chips;
pub mod claims;
mod clock;
mod commit;
mod connect;
mod connection_group;
mod counters;
pub mod deliveries;
pub mod departures;
pub mod erasures;
mod error;
pub mod games;
mod gather;
mod history_row;
mod insert;
mod keys;
mod leases;
mod lists;
mod migrate;
mod outages;
pub mod outbox;
pub mod oversight;
mod packing;
mod player_row;
pub mod players;
mod pool;
mod postgres;
pub mod profiles;
pub mod queue;
pub mod reports;
pub mod rewrite;
mod rows;
pub mod sessions;
pub mod settlement;
mod sqlite;
mod steps;
mod tables;
pub mod traces;
pub mod usage;
pub mod waiting;
mod writes;

use std::{sync::Arc, time::Duration};

use sqlx::{Any, AnyPool, Transaction};

pub use commit::{Committer, Fence, Staked, Transfer};
pub use error::{Error, Result};
pub use leases::{Beat, Engine, Lease, LeaseVersion};
pub use migrate::FORMAT_VERSION;
pub use outages::PastOutage;
pub use rows::{AchievementRow, Due, StepRow, TableRow};
pub use steps::Span;
pub use tables::{Listed, StoredTable, TableFilter, TableSummary};
pub use writes::Writes;

/// How long any one use of the database may take.
const TIME_LIMIT: Duration = Duration::from_secs(4);

/// A handle on the database; clones share its connections.
#[derive(Clone)]
pub struct Store {
    reader: pool::Pool,
    /// The same pool as `reader` on PostgreSQL; one connection on SQLite.
    writer: pool::Pool,
    backend: Backend,
    url: Arc<str>,
    batch_sizes: Arc<batch_size::BatchSizes>,
    claims: Arc<claims::Gathered>,
    usage_questions: Arc<gather::Gather<usage::Question, usage::Usage>>,
    unreadable: settlement::Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Postgres,
    Sqlite,
}

impl Store {
    pub fn backend(&self) -> Backend {
        self.backend
    }

    fn reader(&self) -> AnyPool {
        self.reader.get()
    }

    fn writer(&self) -> AnyPool {
        self.writer.get()
    }

    async fn begin(&self) -> sqlx::Result<Transaction<'static, Any>> {
        match self.backend {
            Backend::Postgres => self.writer().begin().await,
            Backend::Sqlite => self.writer().begin_with("BEGIN IMMEDIATE").await,
        }
    }
}

impl Backend {
    /// A locking clause such as `FOR UPDATE`. SQLite needs none: it has one writer.
    fn lock(self, clause: &'static str) -> &'static str {
        match self {
            Self::Postgres => clause,
            Self::Sqlite => "",
        }
    }

    /// The collation that orders text by its bytes.
    fn binary_collation(self) -> &'static str {
        match self {
            Self::Postgres => "\"C\"",
            Self::Sqlite => "BINARY",
        }
    }
}

/// A database that hangs must look like one that is down.
async fn bounded<T, E: Into<Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T> {
    let outcome = tokio::time::timeout(TIME_LIMIT, work).await;
    outcome.map_err(|_| Error::TimedOut)?.map_err(Into::into)
}
