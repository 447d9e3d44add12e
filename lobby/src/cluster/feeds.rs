//! Fan-out: the feeds of all followed tables.

use std::{collections::BTreeSet, sync::Arc};

use croupier_proto::{Epoch, PlayerId, ShardSet, TableId, link::Update};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{
    Engines,
    feed::{Feed, Subscription},
};

#[derive(Default)]
pub struct Feeds {
    tables: Mutex<FxHashMap<TableId, Arc<Mutex<Feed>>>>,
    /// Kept up as feeds change, since a lobby may follow far more tables than wait.
    attended: Mutex<BTreeSet<TableId>>,
}

impl Engines {
    pub(crate) fn subscribe(
        &self,
        table_id: TableId,
        player_id: PlayerId,
        is_thin: bool,
    ) -> Subscription {
        let mut tables = self.0.feeds.tables.lock();
        let shared = tables.entry(table_id).or_default().clone();
        let mut feed = shared.lock();
        let reader = feed.add_reader(player_id, is_thin);
        // A watch that was refused may be granted now.
        let was_refused = feed.error.take().is_some();
        if was_refused {
            feed.snapshot = None;
        }
        self.pass_on(table_id, &mut feed, was_refused);
        drop(feed);
        Subscription {
            engines: self.clone(),
            feed: shared,
            table_id,
            reader,
            player_id,
            is_thin,
        }
    }

    pub(super) fn unsubscribe(&self, subscription: &Subscription) {
        let mut tables = self.0.feeds.tables.lock();
        let mut feed = subscription.feed.lock();
        if feed.remove_reader(subscription) {
            tables.remove(&subscription.table_id);
        }
        self.pass_on(subscription.table_id, &mut feed, false);
    }

    /// The public waiting tables that a seated player follows through this lobby, sorted.
    pub(crate) fn attended_tables(&self) -> Vec<TableId> {
        self.0.feeds.attended.lock().iter().copied().collect()
    }

    pub(super) fn absorb(&self, updates: Vec<Update>) {
        let tables = self.0.feeds.tables.lock();
        let epochs = self.0.router.lock().epochs();
        for update in updates {
            let table_id = TableId(update.table_id);
            let is_current = Epoch::from_field(update.epoch) == epochs[table_id.shard()];
            let Some(feed) = tables.get(&table_id).filter(|_| is_current) else {
                continue;
            };
            let (mut feed, has_info) = (feed.lock(), update.info.is_some());
            feed.absorb(update);
            if has_info {
                self.pass_on(table_id, &mut feed, false);
            }
        }
    }

    /// Re-attaches the feeds of these shards to their new owner.
    pub(super) fn watch_again(&self, shards: ShardSet) {
        for (&table_id, feed) in self.0.feeds.tables.lock().iter() {
            if shards.contains(table_id.shard()) {
                self.pass_on(table_id, &mut feed.lock(), true);
            }
        }
    }

    /// Updates the engine's watch and `attended`, after a change to a feed's readers or info.
    fn pass_on(&self, table_id: TableId, feed: &mut Feed, anew: bool) {
        if let Some(watch) = feed.watch(table_id, anew) {
            self.0.router.lock().watch(watch);
        }
        let mut attended = self.0.feeds.attended.lock();
        match feed.is_attended() {
            true => attended.insert(table_id),
            false => attended.remove(&table_id),
        };
    }
}
