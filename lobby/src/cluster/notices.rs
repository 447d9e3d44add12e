//! Telling the streams that follow all of a player's tables where the player sits.

use std::{mem, sync::Arc, time::Duration};

use croupier_proto::{PlayerId, TableId, link::SeatNotice};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::sync::Notify;

use super::Engines;

const PLAYERS_PER_QUERY: usize = 1000;
/// Seats are looked up this long after a route changes, so that several hand-overs share one lookup.
const SETTLE_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Inboxes(Mutex<FxHashMap<PlayerId, Vec<Arc<Inbox>>>>);

#[derive(Default)]
struct Inbox {
    /// The index to follow each table from.
    tables: Mutex<FxHashMap<TableId, u64>>,
    filled: Notify,
}

impl Inboxes {
    pub fn deliver(&self, notices: impl IntoIterator<Item = SeatNotice>) {
        for notice in notices {
            let inboxes = self.0.lock();
            for inbox in inboxes
                .get(&PlayerId(notice.player_id))
                .into_iter()
                .flatten()
            {
                (inbox.tables.lock()).insert(TableId(notice.table_id), notice.from_index);
                inbox.filled.notify_one();
            }
        }
    }
}

/// One stream's notices of a player's seats. They come until it is dropped.
pub struct Notices {
    engines: Engines,
    player_id: PlayerId,
    inbox: Arc<Inbox>,
}

impl Notices {
    /// Waits for notices. Returns each table with the index to follow it from.
    pub async fn next(&self) -> Vec<(TableId, u64)> {
        self.inbox.filled.notified().await;
        Vec::from_iter(mem::take(&mut *self.inbox.tables.lock()))
    }
}

impl Drop for Notices {
    fn drop(&mut self) {
        let mut all = self.engines.0.inboxes.0.lock();
        let mut inboxes = all.remove(&self.player_id).unwrap_or_default();
        inboxes.retain(|other| !Arc::ptr_eq(other, &self.inbox));
        if !inboxes.is_empty() {
            all.insert(self.player_id, inboxes);
        }
    }
}

impl Engines {
    pub(crate) fn notices(&self, player_id: PlayerId) -> Notices {
        let (mut all, inbox) = (self.0.inboxes.0.lock(), Arc::<Inbox>::default());
        all.entry(player_id).or_default().push(inbox.clone());
        Notices {
            engines: self.clone(),
            player_id,
            inbox,
        }
    }

    /// Gives notice of each unfinished table at which these players sit.
    pub(crate) async fn notice_seats(&self, player_ids: &[PlayerId]) -> croupier_store::Result<()> {
        for chunk in player_ids.chunks(PLAYERS_PER_QUERY) {
            let seats = self.0.store.seats(chunk).await?.into_iter();
            let notices = seats.map(|(player_id, table_id)| SeatNotice {
                player_id: player_id.0,
                table_id: table_id.0,
                from_index: 0,
            });
            self.0.inboxes.deliver(notices);
        }
        Ok(())
    }

    /// Notices are lost when a link or an engine fails. So after each change of route, this reads
    /// the players' seats from the store and gives notice of them again.
    pub(super) async fn repeat_notices(self) {
        loop {
            self.0.rerouted.notified().await;
            tokio::time::sleep(SETTLE_TIME).await;
            let player_ids: Vec<PlayerId> = self.0.inboxes.0.lock().keys().copied().collect();
            if self.notice_seats(&player_ids).await.is_err() {
                self.0.rerouted.notify_one();
            }
        }
    }
}
