//! Which tables a session follows: those that it was asked to, and with `mine` the player's own.

use std::{collections::VecDeque, mem, sync::Arc};

use croupier_proto::{
    Refusal, TableId,
    v1::{Cursor, FollowMine},
};
use futures_util::{future::AbortHandle, stream::FuturesUnordered};
use rustc_hash::FxHashMap;

use super::{
    following::refused,
    tasks::{Admission, Done, Outcome, Shared, Step, Task},
};
use crate::{cluster::Notices, tables::HISTORY_LOST};

const MAX_REMEMBERED: usize = 64;

type Tasks = FuturesUnordered<Task>;

pub struct Follows {
    shared: Arc<Shared>,
    entries: FxHashMap<TableId, Entry>,
    /// How to follow the player's own tables, if it does.
    mine: Option<FollowMine>,
    /// The index at which the session stopped following each of its last few tables, so that a
    /// later notice repeats no event.
    stops: VecDeque<(TableId, u64)>,
}

/// Dropping it stops the table's messages.
struct Entry {
    abort: AbortHandle,
    /// The player has sat down since the admission began, so a refusal may be out of date.
    is_noticed: bool,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

fn next_notices(notices: Notices) -> Task {
    Box::pin(async move {
        let tables = notices.next().await;
        Done::Follow(Step::Noticed(notices, tables))
    })
}

impl Follows {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self {
            shared,
            entries: FxHashMap::default(),
            mine: None,
            stops: VecDeque::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn is_idle(&self) -> bool {
        self.entries.is_empty() && self.mine.is_none()
    }

    /// Follows a table, in place of any earlier follow of it. Given a tag, the task leads to one result.
    pub fn follow(&mut self, cursor: Cursor, tag: Option<u64>) -> Task {
        let (handle, abort) = AbortHandle::new_pair();
        let entry = Entry {
            abort: handle,
            is_noticed: false,
        };
        self.entries.insert(TableId(cursor.table_id), entry);
        let admission = Box::new(Admission {
            cursor,
            tag,
            abort,
            feed: None,
        });
        self.shared.clone().admit(admission, false)
    }

    pub fn unfollow(&mut self, table_id: TableId) {
        self.entries.remove(&table_id);
    }

    /// Also follows each table at which the player sits, now or later.
    pub fn follow_mine(
        &mut self,
        how: FollowMine,
        tasks: &Tasks,
    ) -> impl Future<Output = Result<(), Refusal>> + use<> {
        let engines = self.shared.tables.engines.clone();
        let player_id = self.shared.caller.player_id();
        if self.mine.replace(how).is_none() {
            tasks.push(next_notices(engines.notices(player_id)));
        }
        async move { Ok(engines.notice_seats(&[player_id]).await?) }
    }

    /// Starts what comes after a step. Gives the result of a request, if the step settles one.
    pub fn advance(&mut self, step: Step, tasks: &Tasks) -> Option<(u64, Outcome)> {
        match step {
            Step::Checked(admission, outcome) => return self.admit(admission, outcome, tasks),
            Step::Noticed(notices, tables) => {
                tasks.push(next_notices(notices));
                for (table_id, from_index) in tables {
                    self.pick_up(table_id, from_index, tasks);
                }
            }
            Step::Stopped(table_id, None) => self.start_over(table_id, tasks),
            Step::Stopped(table_id, Some(next_index)) => {
                self.unfollow(table_id);
                if self.mine.is_some() {
                    self.stops.truncate(MAX_REMEMBERED - 1);
                    self.stops.push_front((table_id, next_index));
                }
            }
            Step::Cancelled => {}
        }
        None
    }

    fn admit(
        &mut self,
        admission: Box<Admission>,
        outcome: Result<u64, Refusal>,
        tasks: &Tasks,
    ) -> Option<(u64, Outcome)> {
        let (table_id, tag) = (TableId(admission.cursor.table_id), admission.tag);
        let shared = self.shared.clone();
        let is_wanted = !admission.abort.handle().is_aborted();
        let entry = self.entries.get_mut(&table_id).filter(|_| is_wanted);
        let is_noticed = entry.is_some_and(|entry| mem::take(&mut entry.is_noticed));
        // A follow that the client asked for is retried on overload, since the client would only
        // ask again for all of its tables. It is told of any other outage. A follow that a notice
        // began is retried through any outage.
        let is_worth_retrying = |refusal: &Refusal| match tag {
            Some(_) => refusal.is_overloaded(),
            None => refusal.is_outage() && is_wanted,
        };
        match &outcome {
            Err(refusal) if is_worth_retrying(refusal) || is_noticed => {
                tasks.push(shared.admit(admission, is_worth_retrying(refusal)));
                return None;
            }
            _ if !is_wanted => {}
            Ok(admitted_at) => tasks.push(shared.follow(*admission, *admitted_at)),
            Err(refusal) => {
                if tag.is_none() {
                    shared.send(refused(table_id, refusal.clone()));
                }
                match refusal.get("rule") {
                    Some(HISTORY_LOST) => self.start_over(table_id, tasks),
                    _ => self.unfollow(table_id),
                }
            }
        }
        Some((tag?, outcome.map(|_| None)))
    }

    /// After a lost history, one of the player's own tables is taken up again from its start.
    fn start_over(&mut self, table_id: TableId, tasks: &Tasks) {
        self.unfollow(table_id);
        self.stops.retain(|stop| stop.0 != table_id);
        self.pick_up(table_id, 0, tasks);
    }

    fn pick_up(&mut self, table_id: TableId, from_index: u64, tasks: &Tasks) {
        if let Some(entry) = self.entries.get_mut(&table_id) {
            entry.is_noticed = true;
        } else if let Some(mine) = self.mine {
            let stops = self.stops.iter().filter(|stop| stop.0 == table_id);
            let cursor = Cursor {
                table_id: table_id.0,
                from_index: stops.map(|stop| stop.1).fold(from_index, u64::max),
                views: mine.views,
                view_patches: mine.view_patches,
                stay_for_chat: mine.stay_for_chat,
                ..Cursor::default()
            };
            tasks.push(self.follow(cursor, None));
        }
    }
}
