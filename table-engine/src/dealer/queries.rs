//! What the dealer asks of the store, and what it is answered.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use croupier_proto::{ShardSet, TableId, time::Millis};
use croupier_store::{
    Backend, Committer, Fence, PastOutage, Result, Staked, Store, StoredTable, TableSummary,
    Transfer, Writes,
};
use tokio::sync::{Mutex, Semaphore};

use super::{
    rewriting::{self, EraseOrder, Erased},
    tenure::Tenure,
};
use crate::worker::protocol::Bundle;

pub enum Query {
    /// The group commit. There is one at a time.
    Commit(Box<Fence>, Writes),
    CommitStaked(Tenure, Box<Fence>, Writes, Transfer),
    /// The tables that these shards' last owner had in memory.
    Active(ShardSet),
    /// The parked tables that are due by this time.
    Due(ShardSet, Millis),
    Load(Vec<TableId>),
    Summary(Tenure),
    Pack(ShardSet),
    NoteOutage(PastOutage),
    Erase(EraseOrder, Box<Fence>),
    /// The rules of a published game's version.
    Module(String),
}

pub type LoadedTables = Vec<(TableId, Result<StoredTable>)>;

/// The answer to a [`Query`]. A read that has failed gives `None`.
pub enum Outcome {
    /// The shards whose epochs held.
    Committed(Result<ShardSet>),
    Staked(Tenure, Result<Staked>),
    Active(ShardSet, Option<Vec<TableId>>),
    Due(Option<Vec<TableId>>),
    Loaded(Option<LoadedTables>),
    Summary(Tenure, Option<Option<Box<TableSummary>>>),
    Packed,
    OutageNoted,
    Erased(EraseOrder, Erased),
    Module(String, Option<Option<Bundle>>),
    /// Each published game with its current module. The dealer is told unasked.
    Published(Option<Vec<(String, String)>>),
}

/// Runs queries on a store.
pub struct Executor {
    store: Store,
    committer: Mutex<Committer>,
    /// Limits the staked commits under way. Each is a transaction, and together they must not crowd
    /// out the group commit.
    staked_commits: Semaphore,
    /// Erasures take turns here. They would do so in the store anyway, but each would hold a
    /// connection while it waited.
    erasing: Mutex<()>,
}

impl Executor {
    pub fn new(store: Store) -> Arc<Self> {
        let at_once = match store.backend() {
            Backend::Postgres => 4,
            Backend::Sqlite => 1,
        };
        Arc::new(Self {
            committer: Mutex::new(Committer::new(store.clone())),
            staked_commits: Semaphore::new(at_once),
            erasing: Mutex::default(),
            store,
        })
    }

    pub async fn run(self: Arc<Self>, query: Query) -> Outcome {
        let store = &self.store;
        match query {
            Query::Commit(fence, writes) => {
                let started = Instant::now();
                let held = self.committer.lock().await.commit(&fence, writes).await;
                metrics::histogram!("croupier_commit_seconds").record(started.elapsed());
                Outcome::Committed(held)
            }
            Query::CommitStaked(table, fence, writes, transfer) => {
                let _turn = self.staked_commits.acquire().await;
                Outcome::Staked(table, store.commit_staked(&fence, writes, transfer).await)
            }
            Query::Active(shards) => {
                Outcome::Active(shards, read(store.active_tables(shards).await))
            }
            Query::Due(shards, until) => Outcome::Due(read(store.due_tables(shards, until).await)),
            Query::Load(table_ids) => Outcome::Loaded(read(store.load_tables(&table_ids).await)),
            Query::Summary(table) => {
                let found = read(store.table_summary(table.table_id).await);
                Outcome::Summary(table, found.map(|summary| summary.map(Box::new)))
            }
            Query::Erase(order, fence) => {
                let _turn = self.erasing.lock().await;
                Outcome::Erased(order, rewriting::run(store, order, &fence).await)
            }
            Query::Pack(shards) => {
                pack(store, shards).await;
                Outcome::Packed
            }
            Query::NoteOutage(outage) => {
                if let Err(error) = store.note_outage(outage).await {
                    tracing::warn!(%error, "cannot store an outage for the tables that are parked");
                }
                Outcome::OutageNoted
            }
            Query::Module(module) => {
                let bundle = |(rules, source_map): (Vec<u8>, Vec<u8>)| Bundle {
                    module: module.clone(),
                    rules: rules.into(),
                    source_map: source_map.into(),
                };
                let found = read(store.module_rules(&module).await).map(|found| found.map(bundle));
                Outcome::Module(module, found)
            }
        }
    }

    /// A failure goes unlogged, since the lease keeper reports a database that is down.
    pub async fn read_published(self: Arc<Self>, after: Duration) -> Outcome {
        tokio::time::sleep(after).await;
        Outcome::Published(self.store.published_games().await.ok())
    }
}

fn read<T>(outcome: Result<T>) -> Option<T> {
    let outcome = outcome.inspect_err(|error| tracing::warn!(%error, "cannot read tables"));
    outcome.ok()
}

async fn pack(store: &Store, shards: ShardSet) {
    loop {
        match store.pack(shards).await {
            Ok(true) => {}
            Ok(false) => return,
            Err(error) => return tracing::warn!(%error, "cannot pack tables"),
        }
    }
}
