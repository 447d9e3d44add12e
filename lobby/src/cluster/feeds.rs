//! Fan-out: the feeds of all followed tables, and the streams that follow all of a player's.

use std::{sync::Arc, time::Duration};

use croupier_proto::{
    Epoch, PlayerId, ShardSet, TableId,
    link::{SeatNotice, Update},
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{
    Engines, Snapshot,
    feed::{Feed, Inbox, Subscription},
};

const PLAYERS_PER_QUERY: usize = 1000;
/// Lets a run of hand-overs end before seats are looked up again.
const SETTLE_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Feeds {
    tables: Mutex<FxHashMap<TableId, Arc<Mutex<Feed>>>>,
    mine: Mutex<FxHashMap<PlayerId, Vec<Arc<Inbox>>>>,
}

impl Feeds {
    pub fn notify(&self, notices: impl IntoIterator<Item = SeatNotice>) {
        for notice in notices {
            for inbox in self
                .mine
                .lock()
                .get(&PlayerId(notice.player_id))
                .into_iter()
                .flatten()
            {
                inbox.notify(&notice);
            }
        }
    }
}

impl Engines {
    pub(crate) fn subscribe(
        &self,
        table_id: TableId,
        inbox: &Arc<Inbox>,
        player_id: PlayerId,
        is_thin: bool,
    ) -> Subscription {
        let mut tables = self.0.feeds.tables.lock();
        let shared = tables.entry(table_id).or_default().clone();
        let mut feed = shared.lock();
        let reader = feed.add_reader(inbox.clone(), player_id, is_thin);
        // A watch that was refused may be granted now.
        let was_refused = feed.error.take().is_some();
        if was_refused {
            feed.snapshot = None;
        }
        self.tell_engine(table_id, &mut feed, was_refused);
        drop(feed);
        inbox.push(table_id);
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
        self.tell_engine(subscription.table_id, &mut feed, false);
    }

    /// Looks at a table that somebody here follows already. The snapshot may lag a little.
    pub(crate) fn peek<T>(
        &self,
        table_id: TableId,
        look: impl FnOnce(&Snapshot) -> Option<T>,
    ) -> Option<T> {
        let feed = self.0.feeds.tables.lock().get(&table_id)?.clone();
        let feed = feed.lock();
        look(feed.snapshot.as_ref()?)
    }

    /// The public waiting tables that a seated player follows through this lobby, sorted.
    pub(crate) fn attended_tables(&self) -> Vec<TableId> {
        let tables = self.0.feeds.tables.lock();
        let attended = tables.iter().filter(|(_, feed)| feed.lock().is_attended());
        let mut ids: Vec<TableId> = attended.map(|(&table_id, _)| table_id).collect();
        ids.sort_unstable();
        ids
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
                self.tell_engine(table_id, &mut feed, false);
            }
        }
    }

    /// Re-attaches the feeds of these shards to their new owner.
    pub(super) fn watch_again(&self, shards: ShardSet) {
        for (&table_id, feed) in self.0.feeds.tables.lock().iter() {
            if shards.contains(table_id.shard()) {
                self.tell_engine(table_id, &mut feed.lock(), true);
            }
        }
    }

    fn tell_engine(&self, table_id: TableId, feed: &mut Feed, anew: bool) {
        if let Some(watch) = feed.watch(table_id, anew) {
            self.0.router.lock().watch(watch);
        }
    }

    /// Sends an inbox the notices for a player, until [`Self::stop_noticing`].
    pub(crate) fn start_noticing(&self, player_id: PlayerId, inbox: &Arc<Inbox>) {
        self.0
            .feeds
            .mine
            .lock()
            .entry(player_id)
            .or_default()
            .push(inbox.clone());
    }

    pub(crate) fn stop_noticing(&self, player_id: PlayerId, inbox: &Arc<Inbox>) {
        let mut mine = self.0.feeds.mine.lock();
        let mut inboxes = mine.remove(&player_id).unwrap_or_default();
        inboxes.retain(|other| !Arc::ptr_eq(other, inbox));
        if !inboxes.is_empty() {
            mine.insert(player_id, inboxes);
        }
    }

    /// Gives notice of each unfinished table at which these players sit.
    pub(crate) async fn notice_seats(&self, player_ids: &[PlayerId]) -> croupier_store::Result<()> {
        for chunk in player_ids.chunks(PLAYERS_PER_QUERY) {
            let seats = self.0.store.seats(chunk).await?.into_iter();
            self.0
                .feeds
                .notify(seats.map(|(player_id, table_id)| SeatNotice {
                    player_id: player_id.0,
                    table_id: table_id.0,
                    from_index: 0,
                }));
        }
        Ok(())
    }

    /// A notice is lost with its link or its engine, so a new route repeats them from the store.
    pub(super) async fn repeat_notices(self) {
        loop {
            self.0.rerouted.notified().await;
            tokio::time::sleep(SETTLE_TIME).await;
            let player_ids: Vec<PlayerId> = self.0.feeds.mine.lock().keys().copied().collect();
            if self.notice_seats(&player_ids).await.is_err() {
                self.0.rerouted.notify_one();
            }
        }
    }
}
