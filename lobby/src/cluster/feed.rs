//! A followed table's latest snapshot and events.
//!
//! Nothing is queued for a stream. It is told that the table has changed, and takes what it lacks
//! when it can send; if that is no longer here, it reads the store. So a slow reader costs no memory.

use std::{
    collections::VecDeque,
    future::poll_fn,
    mem,
    sync::Arc,
    task::{Poll, Waker},
};

use croupier_proto::{
    PlayerId, Refusal, TableId,
    link::{Interest, Update, Watch},
    stored::Event,
    v1::{GameState, TableStatus},
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::{
    Engines, Snapshot,
    view_patch::{SHORTEST_VIEW, ViewPatch},
};

/// Events kept for readers that lag.
const MAX_RECENT: usize = 128;

#[derive(Default)]
pub struct Feed {
    /// `None` until the first snapshot.
    pub snapshot: Option<Snapshot>,
    pub error: Option<Refusal>,
    /// How often the table has come back shorter, as after a failover that lost commits.
    pub rewinds: u64,
    /// When the database's server started, as of the last snapshot.
    pub server_started: i64,
    /// The latest events. They end just before the snapshot's `next_index`.
    recent: VecDeque<Event>,
    readers: Slab<Reader>,
    thin_readers: usize,
    /// How many readers each player has.
    followers: FxHashMap<PlayerId, usize>,
    /// The interest, and the players who are present, as the engine was last told them.
    told: (Interest, Vec<PlayerId>),
    /// The latest patch is kept for reuse, since all spectators need the same one.
    last_patch: Option<Arc<ViewPatch>>,
}

struct Reader {
    waker: Option<Waker>,
    /// The feed has news that this reader has not taken yet.
    is_behind: bool,
}

impl Feed {
    /// The events from an index on, if none of them has to come from the store.
    pub fn events_from(&self, index: u64) -> Option<impl Iterator<Item = (u64, &Event)>> {
        let missing = self.snapshot.as_ref()?.next_index.checked_sub(index)?;
        let known = self
            .recent
            .len()
            .checked_sub(usize::try_from(missing).ok()?)?;
        Some((index..).zip(self.recent.range(known..)))
    }

    pub(super) fn absorb(&mut self, mut update: Update) {
        let events = mem::take(&mut update.events);
        let follows_on = self
            .snapshot
            .as_ref()
            .is_some_and(|old| old.next_index + events.len() as u64 == update.next_index);
        // The recent events are dropped after a gap, or if no reader needs them. They are also
        // dropped with a snapshot, which may follow an erasure that has changed them.
        if !follows_on
            || update.snapshot
            || !self.readers.iter().any(|(_, reader)| reader.is_behind)
        {
            self.recent.clear();
        }
        self.recent
            .drain(..self.recent.len().saturating_sub(MAX_RECENT));
        self.error = update.error.take().map(|error| (*error).into());
        if self.error.is_none() && (update.snapshot || self.snapshot.is_some()) {
            let known = self.snapshot.as_ref().map_or(0, |old| old.next_index);
            self.rewinds += u64::from(update.next_index < known);
            if update.snapshot {
                self.server_started = update.server_started;
            }
            match self.recent.is_empty() {
                // Replacing the buffer frees the memory that a deal's many events took.
                true => self.recent = events.into(),
                false => self.recent.extend(events),
            }
            self.snapshot.get_or_insert_default().absorb(update);
        }
        for (_, reader) in &mut self.readers {
            reader.is_behind = true;
            if let Some(waker) = reader.waker.take() {
                waker.wake();
            }
        }
    }

    /// The watch to send to the engine, if it differs from the last one or `anew` is set.
    pub(super) fn watch(&mut self, table_id: TableId, anew: bool) -> Option<Watch> {
        let interest = match (self.readers.len(), self.thin_readers) {
            (0, _) => Interest::Unspecified,
            (_, 0) => Interest::Events,
            _ => Interest::Views,
        };
        let seated = self
            .snapshot
            .iter()
            .flat_map(|snapshot| &snapshot.whole_info().slots);
        let present = seated
            .filter_map(|slot| slot.player_id.map(PlayerId))
            .filter(|id| self.followers.contains_key(id));
        let before = mem::replace(&mut self.told, (interest, present.collect()));
        (anew || before != self.told).then(|| Watch {
            table_id: table_id.0,
            interest: interest.into(),
            present: self.told.1.iter().map(|id| id.0).collect(),
            snapshot: anew || interest > before.0,
        })
    }

    /// Whether the table is a public one that waits, and a seated player follows it here.
    pub(super) fn is_attended(&self) -> bool {
        let info = self.snapshot.as_ref().map(Snapshot::whole_info);
        !self.told.1.is_empty()
            && info.is_some_and(|info| info.status() == TableStatus::Waiting && !info.private)
    }

    pub(super) fn add_reader(&mut self, player_id: PlayerId, is_thin: bool) -> usize {
        self.thin_readers += usize::from(is_thin);
        *self.followers.entry(player_id).or_default() += 1;
        self.readers.insert(Reader {
            waker: None,
            is_behind: true,
        })
    }

    /// Returns whether the feed now has no readers.
    pub(super) fn remove_reader(&mut self, subscription: &Subscription) -> bool {
        self.readers.remove(subscription.reader);
        self.thin_readers -= usize::from(subscription.is_thin);
        if let Some(count) = self
            .followers
            .remove(&subscription.player_id)
            .filter(|&count| count > 1)
        {
            self.followers.insert(subscription.player_id, count - 1);
        }
        self.readers.is_empty()
    }
}

/// One stream's hold on a feed. The lobby watches a table for as long as it has a subscription.
pub struct Subscription {
    pub(super) engines: Engines,
    pub(super) feed: Arc<Mutex<Feed>>,
    pub(super) table_id: TableId,
    pub(super) reader: usize,
    pub(super) player_id: PlayerId,
    pub(super) is_thin: bool,
}

impl Subscription {
    /// Runs `look` on the feed. `look` also returns whether the reader is still behind. If it is
    /// not, [`Self::changed`] waits for the feed's next change.
    pub fn read<T>(&self, look: impl FnOnce(&Feed) -> (T, bool)) -> T {
        let mut feed = self.feed.lock();
        let (seen, is_behind) = look(&feed);
        feed.readers[self.reader].is_behind = is_behind;
        seen
    }

    /// Puts a patch in place of the view, if that is shorter. `sent` is the view that the client holds.
    pub fn patch(&self, sent: &mut Option<Arc<str>>, state: &mut GameState) {
        let (old, view) = (sent.take(), &*state.view_json);
        if view.len() < SHORTEST_VIEW {
            return;
        }
        let Some(old) = old else {
            return *sent = Some(view.into());
        };
        let last = self.feed.lock().last_patch.clone();
        let last = last.filter(|last| last.old == old && *last.new == *view);
        let patch = last.unwrap_or_else(|| Arc::new(ViewPatch::new(old, view)));
        *sent = Some(patch.new.clone());
        if let Some(json) = &patch.json {
            (state.view_json, state.view_patch_json) = (String::new(), json.clone());
        }
        self.feed.lock().last_patch = Some(patch);
    }

    /// Ready while the reader is behind.
    pub fn changed(&self) -> impl Future<Output = ()> {
        poll_fn(|context| {
            let reader = &mut self.feed.lock().readers[self.reader];
            if reader.is_behind {
                return Poll::Ready(());
            }
            reader.waker = Some(context.waker().clone());
            Poll::Pending
        })
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.engines.unsubscribe(self);
    }
}
