//! The tables that one stream follows. NotifyEvents, NotifyUpdate and Play all run on this.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, ready},
};

use croupier_proto::{
    PlayerId, Refusal, TableId,
    v1::{Cursor, FollowMine, NotifyUpdateResponse},
};
use rustc_hash::FxHashMap;

use super::{
    following::{Following, Next, Place, refused},
    queries::{Key, Origin, Outcome, Queries, Query},
};
use crate::{
    cluster::{Access, Inbox},
    tables::{HISTORY_LOST, Tables},
};

const MAX_REMEMBERED: usize = 64;

#[expect(
    clippy::large_enum_variant,
    reason = "the large variant is the usual one"
)]
pub enum Progress {
    /// The caller may follow the table, or may not.
    Admitted {
        table_id: TableId,
        origin: Origin,
        outcome: Result<(), Refusal>,
    },
    Message(NotifyUpdateResponse),
}

impl Progress {
    /// The table, if this says that the caller holds events of it which the server does not.
    fn lost_history(&self) -> Option<TableId> {
        let (table_id, metadata) = match self {
            Self::Admitted {
                table_id, outcome, ..
            } => (*table_id, &outcome.as_ref().err()?.metadata),
            Self::Message(message) => {
                (TableId(message.table_id), &message.error.as_ref()?.metadata)
            }
        };
        (metadata.get("rule")? == HISTORY_LOST).then_some(table_id)
    }
}

enum Entry {
    Admitting {
        cursor: Cursor,
        /// The player has sat down since, so a refusal may be out of date.
        is_noticed: bool,
    },
    /// While its backlog is read, it ignores changes.
    Following {
        following: Box<Following>,
        is_reading: bool,
    },
}

pub struct Follower {
    tables: Tables,
    player_id: PlayerId,
    /// How to follow the player's own tables, if it does.
    mine: Option<FollowMine>,
    inbox: Arc<Inbox>,
    /// Each with a serial number, by which a query knows that its entry was replaced.
    entries: FxHashMap<TableId, (u64, Entry)>,
    last_serial: u64,
    queries: Queries,
    /// Where it stopped at the last few tables, so that a later notice repeats nothing.
    ended: VecDeque<(TableId, u64)>,
}

impl Follower {
    pub fn new(tables: Tables, player_id: PlayerId) -> Self {
        Self {
            tables,
            player_id,
            mine: None,
            inbox: Arc::default(),
            entries: FxHashMap::default(),
            last_serial: 0,
            queries: Queries::default(),
            ended: VecDeque::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn queries(&self) -> usize {
        self.queries.len()
    }

    pub fn is_done(&self) -> bool {
        self.entries.is_empty() && self.mine.is_none()
    }

    /// Also follows each table at which the player sits, now or later.
    pub fn follow_mine(
        &mut self,
        how: FollowMine,
    ) -> impl Future<Output = Result<(), Refusal>> + use<> {
        let (engines, player_id) = (self.tables.engines.clone(), self.player_id);
        if self.mine.replace(how).is_none() {
            engines.start_noticing(player_id, &self.inbox);
        }
        async move { Ok(engines.notice_seats(&[player_id]).await?) }
    }

    /// Starts over, if the table is followed already.
    pub fn follow(&mut self, cursor: Cursor, origin: Origin) {
        self.last_serial += 1;
        let (table_id, serial) = (TableId(cursor.table_id), self.last_serial);
        let admit = Query::Admit(
            origin,
            self.access(&cursor),
            cursor.from_index,
            cursor.last_event_time,
        );
        self.queries.push((table_id, serial), admit);
        let is_noticed = false;
        let entry = Entry::Admitting { cursor, is_noticed };
        self.entries.insert(table_id, (serial, entry));
    }

    pub fn unfollow(&mut self, table_id: TableId) {
        self.entries.remove(&table_id);
    }

    fn access(&self, cursor: &Cursor) -> Access {
        Access {
            player_id: self.player_id,
            spectate: cursor.spectate,
            invite_code: cursor.invite_code.clone(),
        }
    }

    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<Progress> {
        let progress = ready!(self.advance(context));
        // One of the player's own tables is taken up from its start, if the seat is left.
        if let Some(table_id) = progress.lost_history() {
            self.ended.retain(|ended| ended.0 != table_id);
            self.on_notice(table_id, 0);
        }
        Poll::Ready(progress)
    }

    fn advance(&mut self, context: &mut Context<'_>) -> Poll<Progress> {
        loop {
            if let Some((key, outcome)) = self.queries.take(&self.tables, context) {
                match self.on_outcome(key, outcome) {
                    Some(progress) => return Poll::Ready(progress),
                    None => continue,
                }
            }
            let (changed, noticed) = self.inbox.take(context.waker());
            if changed.is_none() && noticed.is_empty() {
                return Poll::Pending;
            }
            for (table_id, from_index) in noticed {
                self.on_notice(table_id, from_index);
            }
            if let Some(message) = changed.and_then(|table_id| self.on_change(table_id)) {
                return Poll::Ready(Progress::Message(message));
            }
        }
    }

    fn on_notice(&mut self, table_id: TableId, from_index: u64) {
        match (self.entries.get_mut(&table_id), self.mine) {
            (Some((_, Entry::Admitting { is_noticed, .. })), _) => *is_noticed = true,
            (Some(_), _) | (None, None) => {}
            (None, Some(mine)) => {
                let stops = self.ended.iter().filter(|ended| ended.0 == table_id);
                let cursor = Cursor {
                    table_id: table_id.0,
                    from_index: stops.map(|ended| ended.1).fold(from_index, u64::max),
                    views: mine.views,
                    stay_for_chat: mine.stay_for_chat,
                    ..Cursor::default()
                };
                self.follow(cursor, Origin::Noticed);
            }
        }
    }

    fn on_outcome(&mut self, (table_id, serial): Key, outcome: Outcome) -> Option<Progress> {
        let entry = self
            .entries
            .get_mut(&table_id)
            .filter(|entry| entry.0 == serial)
            .map(|entry| &mut entry.1);
        match (outcome, entry) {
            (Outcome::Admitted(origin, outcome), Some(Entry::Admitting { cursor, is_noticed })) => {
                let cursor = std::mem::take(cursor);
                if outcome.is_err() && *is_noticed {
                    self.follow(cursor, origin);
                    return None;
                }
                self.entries.remove(&table_id);
                let outcome =
                    outcome.map(|admitted_at| self.subscribe(&cursor, serial, admitted_at));
                Some(Progress::Admitted {
                    table_id,
                    origin,
                    outcome,
                })
            }
            // Replaced since, but on a Play stream each request has its result.
            (Outcome::Admitted(origin @ Origin::Asked(_), outcome), _) => {
                Some(Progress::Admitted {
                    table_id,
                    origin,
                    outcome: outcome.map(drop),
                })
            }
            (
                Outcome::Read(Ok(events)),
                Some(Entry::Following {
                    following,
                    is_reading,
                }),
            ) => {
                (following.place.backlog, *is_reading) = (events, false);
                self.on_change(table_id).map(Progress::Message)
            }
            (Outcome::Read(Err(refusal)), Some(_)) => {
                self.entries.remove(&table_id);
                Some(Progress::Message(refused(table_id, refusal)))
            }
            // On a Play stream each request has its result, even if its entry has been replaced.
            (Outcome::Failed(query @ Query::Admit(Origin::Asked(_), ..)), _)
            | (Outcome::Failed(query), Some(_)) => {
                self.queries.retry((table_id, serial), query);
                None
            }
            (Outcome::Admitted(..) | Outcome::Read(_) | Outcome::Failed(_), _) => None,
        }
    }

    fn subscribe(&mut self, cursor: &Cursor, serial: u64, admitted_at: u64) {
        let table_id = TableId(cursor.table_id);
        let following = Box::new(Following {
            subscription: self.tables.engines.subscribe(
                table_id,
                &self.inbox,
                self.player_id,
                cursor.views,
            ),
            place: Place::new(cursor, self.access(cursor), admitted_at),
            alarm: None,
        });
        self.entries.insert(
            table_id,
            (
                serial,
                Entry::Following {
                    following,
                    is_reading: false,
                },
            ),
        );
    }

    fn on_change(&mut self, table_id: TableId) -> Option<NotifyUpdateResponse> {
        let (
            serial,
            Entry::Following {
                following,
                is_reading: is_reading @ false,
            },
        ) = self.entries.get_mut(&table_id)?
        else {
            return None;
        };
        match following.next(&self.inbox) {
            Next::Nothing => None,
            Next::CaughtUp(message) => Some(message),
            Next::Page(message) => {
                self.inbox.push(table_id);
                Some(message)
            }
            Next::Read(indexes) => {
                *is_reading = true;
                self.queries.push((table_id, *serial), Query::Read(indexes));
                None
            }
            Next::Last(message) => {
                // An index that the table does not have is no place to go on from.
                let field = message
                    .error
                    .as_ref()
                    .and_then(|error| error.metadata.get("field"));
                if self.mine.is_some() && field.is_none_or(|field| field != "from_index") {
                    self.ended.truncate(MAX_REMEMBERED - 1);
                    self.ended.push_front((table_id, following.place.index));
                }
                self.entries.remove(&table_id);
                Some(message)
            }
        }
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        if self.mine.is_some() {
            self.tables
                .engines
                .stop_noticing(self.player_id, &self.inbox);
        }
    }
}
