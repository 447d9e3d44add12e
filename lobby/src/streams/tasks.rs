//! What a session waits for: admission to a table, and then the table's news.

use std::{future::poll_fn, mem, ops::Range, sync::Arc, task::Poll, time::Duration};

use croupier_proto::{
    Refusal, TableId, stored,
    v1::{Cursor, NotifyEventsResponse, Prompt},
};
use futures_util::{
    FutureExt,
    future::{AbortRegistration, Abortable, BoxFuture},
};
use parking_lot::Mutex;
use prost::Message;
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};

use super::following::{Follower, Next, refused};
use crate::{
    auth::Caller,
    cluster::{Access, Notices, Subscription},
    tables::{HISTORY_LOST, Tables, check_id, check_table_id},
};

/// How many admissions, and how many reads of the store, one session runs at once. Streams that
/// each follow many tables could otherwise overload the server.
pub const QUERIES_AT_ONCE: usize = 8;
const RETRY_AFTER: Duration = Duration::from_millis(250);
/// How long an admission waits for its watch before it makes a call instead. Unlike a watch, a call
/// can be shed and can time out.
const WATCH_PATIENCE: Duration = Duration::from_secs(1);
/// Once the unsent messages add up to this size, further tables wait for the next send.
const NEWS_BYTES: usize = 64 << 10;

pub type Task = BoxFuture<'static, Done>;
pub type Outcome = Result<Option<Prompt>, Refusal>;

pub enum Done {
    /// A call has its outcome. The number is the request's tag.
    Call(u64, Outcome),
    Follow(Step),
}

/// How far the following of tables has got.
pub enum Step {
    /// The player has sat down at these tables. Each has the index to follow it from.
    Noticed(Notices, Vec<(TableId, u64)>),
    /// An admission has been decided. If the caller may follow the table, this has the table's next index.
    Checked(Box<Admission>, Result<u64, Refusal>),
    /// A table is no longer followed. This has the next event's index, or `None` if the caller
    /// holds events that the server has lost.
    Stopped(TableId, Option<u64>),
    Cancelled,
}

/// A wish to follow a table.
pub struct Admission {
    pub cursor: Cursor,
    /// The request's tag. `None` if a notice of the player's seat began the follow.
    pub tag: Option<u64>,
    pub abort: AbortRegistration,
    pub feed: Option<Subscription>,
}

/// What the tasks of one session share.
pub struct Shared {
    pub tables: Arc<Tables>,
    pub caller: Caller,
    /// The messages for the next send, and their size.
    outbox: Mutex<(Vec<NotifyEventsResponse>, usize)>,
    admissions: Semaphore,
    /// Retries get half of the admissions, so that one engine's outage holds up no other's tables.
    retries: Semaphore,
    reads: Semaphore,
}

impl Shared {
    pub fn new(tables: Arc<Tables>, caller: Caller) -> Self {
        Self {
            tables,
            caller,
            outbox: Mutex::default(),
            admissions: Semaphore::new(QUERIES_AT_ONCE),
            retries: Semaphore::new(QUERIES_AT_ONCE / 2),
            reads: Semaphore::new(QUERIES_AT_ONCE),
        }
    }

    pub fn send(&self, message: NotifyEventsResponse) {
        let (messages, bytes) = &mut *self.outbox.lock();
        // Most sends have one message, and a vector would begin with room for four.
        messages.reserve_exact(usize::from(messages.is_empty()));
        *bytes += messages.push_mut(message).encoded_len();
    }

    pub fn take_messages(&self) -> Vec<NotifyEventsResponse> {
        mem::take(&mut *self.outbox.lock()).0
    }

    /// Waits until the outbox has room. Yielding is enough, since the session empties the outbox
    /// before it polls its tasks again.
    fn room(&self) -> impl Future<Output = ()> {
        poll_fn(|context| {
            if self.outbox.lock().1 < NEWS_BYTES {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
    }

    fn access(&self, cursor: &Cursor) -> Access {
        Access {
            player_id: self.caller.player_id(),
            spectate: cursor.spectate,
            invite_code: cursor.invite_code.clone(),
        }
    }

    /// Asks whether the caller may follow the table. Thousands of these can be waiting for their
    /// turn, so what takes room is boxed.
    pub fn admit(self: Arc<Self>, mut admission: Box<Admission>, is_retry: bool) -> Task {
        Box::pin(async move {
            let mut _retry = None;
            if is_retry {
                Box::pin(sleep(RETRY_AFTER)).await;
                _retry = self.retries.acquire().await.ok();
            }
            let _turn = self.admissions.acquire().await;
            let outcome = Box::pin(self.check(&mut admission)).await;
            Done::Follow(Step::Checked(admission, outcome))
        })
    }

    fn subscribe(&self, cursor: &Cursor) -> Subscription {
        let (table_id, player_id) = (TableId(cursor.table_id), self.caller.player_id());
        (self.tables.engines).subscribe(table_id, player_id, cursor.views)
    }

    /// Admits the caller by the feed's snapshot if it can, so that a crowd of spectators costs the
    /// engine one snapshot. The feed may lag, so the engine is asked by a call before anybody is
    /// refused.
    async fn check(&self, admission: &mut Admission) -> Result<u64, Refusal> {
        let (tables, Admission { cursor, feed, .. }) = (&self.tables, admission);
        let (table_id, from_index) = (TableId(cursor.table_id), cursor.from_index);
        let access = self.access(cursor);
        check_table_id(table_id)?;
        check_id("invite_code", &access.invite_code)?;
        let subscription = feed.get_or_insert_with(|| self.subscribe(cursor));
        let seen = timeout(WATCH_PATIENCE, admits(subscription, &access, from_index)).await;
        let next_index = match seen {
            Ok(Some(next_index)) => next_index,
            _ => {
                // A watch that is only late is kept. One that was refused must be made again.
                feed.take_if(|_| seen.is_ok());
                let asking = Box::pin(tables.snapshot(table_id, &access, from_index, false));
                asking.await?.0.next_index
            }
        };
        (tables.check_last_event(table_id, from_index, cursor.last_event_time)).await?;
        Ok(next_index)
    }

    /// Sends the table's messages, up to its last.
    pub fn follow(self: Arc<Self>, admission: Admission, admitted_at: u64) -> Task {
        let Admission {
            cursor,
            abort,
            feed,
            ..
        } = admission;
        let table_id = TableId(cursor.table_id);
        let feed = feed.unwrap_or_else(|| self.subscribe(&cursor));
        let mut follower = Follower::new(
            &cursor,
            self.caller.clone(),
            self.access(&cursor),
            admitted_at,
        );
        let following = async move {
            loop {
                self.room().await;
                match self.catch_up(&feed, &mut follower) {
                    Wait::Nothing => {}
                    Wait::Change => match follower.chat_left() {
                        Some(left) => _ = Box::pin(timeout(left, feed.changed())).await,
                        None => feed.changed().await,
                    },
                    Wait::Store(indexes) => match Box::pin(self.read(table_id, indexes)).await {
                        Ok(events) => follower.backlog = events,
                        Err(refusal) => {
                            self.send(refused(table_id, refusal));
                            return Step::Stopped(table_id, Some(follower.index));
                        }
                    },
                    Wait::Never(next_index) => return Step::Stopped(table_id, next_index),
                }
            }
        };
        let stopped = Abortable::new(following, abort);
        Box::pin(stopped.map(|step| Done::Follow(step.unwrap_or(Step::Cancelled))))
    }

    /// Sends the table's next message, if it has one. This is not async, so that a waiting task
    /// keeps no room for a message.
    fn catch_up(&self, feed: &Subscription, follower: &mut Follower) -> Wait {
        let next = feed.read(|feed| {
            let next = follower.advance(feed);
            let is_behind = matches!(next, Next::Read(_) | Next::Page(_));
            (next, is_behind)
        });
        let (mut message, wait) = match next {
            Next::Nothing => return Wait::Change,
            Next::Read(indexes) => return Wait::Store(indexes),
            Next::Page(message) => (message, Wait::Nothing),
            Next::CaughtUp(message) => (message, Wait::Change),
            Next::Last(message) => {
                let rule = (message.error.iter()).find_map(|error| error.metadata.get("rule"));
                let is_lost = rule.is_some_and(|rule| rule == HISTORY_LOST);
                (message, Wait::Never((!is_lost).then_some(follower.index)))
            }
        };
        if let Some(state) = message
            .game_state
            .as_mut()
            .filter(|_| follower.wants_patches)
        {
            feed.patch(&mut follower.sent_view, state);
        }
        self.send(message);
        wait
    }

    /// Reads one page of events, and retries through any outage. It keeps its permit until the page
    /// can be sent, so that a slow reader holds only a few pages.
    async fn read(
        &self,
        table_id: TableId,
        indexes: Range<u64>,
    ) -> Result<Vec<stored::Event>, Refusal> {
        let _turn = self.reads.acquire().await;
        // This is boxed, since a thousand reads can be waiting for their turn.
        let reading = Box::pin(async {
            loop {
                match self.tables.backlogs.page(table_id, indexes.clone()).await {
                    Err(refusal) if refusal.is_outage() => sleep(RETRY_AFTER).await,
                    page => return self.room().map(|()| page).await,
                }
            }
        });
        reading.await
    }
}

/// Waits for the feed's first news. Gives its next index, if it lets the caller in.
async fn admits(subscription: &Subscription, access: &Access, from_index: u64) -> Option<u64> {
    loop {
        let verdict = subscription.read(|feed| {
            let verdict = match (&feed.error, &feed.snapshot) {
                (Some(_), _) => Some(None),
                (None, Some(seen)) => {
                    let may_follow = seen.viewer(access).is_ok() && from_index <= seen.next_index;
                    Some(may_follow.then_some(seen.next_index))
                }
                (None, None) => None,
            };
            (verdict, verdict.is_some())
        });
        match verdict {
            Some(verdict) => return verdict,
            None => subscription.changed().await,
        }
    }
}

/// What a table's next message waits for.
enum Wait {
    Nothing,
    Change,
    Store(Range<u64>),
    /// No message follows. The index is as in [`Step::Stopped`].
    Never(Option<u64>),
}
