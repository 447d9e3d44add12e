//! How far one stream has followed one table, and the next message that it is owed.

use std::{ops::Range, sync::Arc, time::Duration};

use croupier_proto::{
    Refusal, TableId, stored,
    time::{self, Millis},
    v1::{Cursor, NotifyEventsResponse},
};

use super::continuity::{Continuity, Verdict};
use crate::auth::Caller;
use crate::cluster::{Access, Feed, Snapshot};
use crate::tables::{check_from_index, history_lost};

pub struct Follower {
    table_id: TableId,
    caller: Caller,
    access: Access,
    is_thin: bool,
    pub wants_patches: bool,
    /// The view against which the next patch is made.
    pub sent_view: Option<Arc<str>>,
    stays_for_chat: bool,
    /// How long the chat stays open, once the table has ended and the stream has stayed for it.
    chat_left: Option<Millis>,
    /// The next event to send.
    pub index: u64,
    /// The table's next index when the caller was admitted. The feed may lag, so nothing is sent
    /// until it has reached this index.
    admitted_at: u64,
    /// Events that have been read from the store, from `index` on.
    pub backlog: Vec<stored::Event>,
    /// The viewer and version of the last decision sent.
    sent_decision: Option<(Option<u32>, u64)>,
    sent_info: Option<u64>,
    /// The feed's count of rewinds when this stream first read it. A change means that history was lost.
    rewinds: Option<u64>,
    continuity: Continuity,
    /// The caller's slot, with the version of the table's info that it was found in.
    viewer: Option<(u64, Option<u32>)>,
}

pub enum Next {
    Nothing,
    Read(Range<u64>),
    /// More follows without any change at the table.
    Page(NotifyEventsResponse),
    CaughtUp(NotifyEventsResponse),
    Last(NotifyEventsResponse),
}

pub fn refused(table_id: TableId, refusal: Refusal) -> NotifyEventsResponse {
    NotifyEventsResponse {
        table_id: table_id.0,
        error: Some(refusal.into()),
        ..NotifyEventsResponse::default()
    }
}

impl Follower {
    pub fn new(cursor: &Cursor, caller: Caller, access: Access, admitted_at: u64) -> Self {
        Self {
            table_id: TableId(cursor.table_id),
            caller,
            access,
            is_thin: cursor.views,
            wants_patches: cursor.view_patches,
            sent_view: None,
            stays_for_chat: cursor.stay_for_chat,
            chat_left: None,
            index: cursor.from_index,
            admitted_at,
            backlog: Vec::new(),
            sent_decision: None,
            sent_info: None,
            rewinds: None,
            continuity: Continuity::new(),
            viewer: None,
        }
    }

    /// How long the chat that the stream stays for is still open.
    pub fn chat_left(&self) -> Option<Duration> {
        Some(Duration::from_millis(self.chat_left? as u64))
    }

    fn viewer(&mut self, snapshot: &Snapshot) -> Result<Option<u32>, Refusal> {
        let version = snapshot.info_version();
        if let Some((_, viewer)) = self.viewer.filter(|known| known.0 == version) {
            return Ok(viewer);
        }
        let viewer = snapshot.viewer(&self.access)?;
        self.viewer = Some((version, viewer));
        Ok(viewer)
    }

    pub fn advance(&mut self, feed: &Feed) -> Next {
        if let Some(refusal) = &feed.error {
            return Next::Last(refused(self.table_id, refusal.clone()));
        }
        if *self.rewinds.get_or_insert(feed.rewinds) != feed.rewinds {
            return Next::Last(refused(self.table_id, history_lost()));
        }
        let Some(snapshot) = feed
            .snapshot
            .as_ref()
            .filter(|snapshot| snapshot.next_index >= self.admitted_at)
        else {
            return Next::Nothing;
        };
        if self.is_thin && !snapshot.has_views() {
            return Next::Nothing;
        }
        if let Err(refusal) = check_from_index(self.index, snapshot) {
            return Next::Last(refused(self.table_id, refusal));
        }
        match (self.continuity).check(feed.server_started, self.index, &mut self.backlog) {
            Verdict::Whole => {}
            Verdict::Unknown => return Next::Read(self.index - 1..self.index),
            Verdict::Lost => return Next::Last(refused(self.table_id, history_lost())),
        }
        let backlog = std::mem::take(&mut self.backlog);
        let recent = feed.events_from(self.index + backlog.len() as u64);
        if recent.is_none() && backlog.is_empty() {
            return Next::Read(self.index..snapshot.next_index);
        }

        // A player who has left before the start gets the public events so far, and no more.
        let permission = self.viewer(snapshot);
        let viewer = permission.as_ref().ok().copied().flatten();
        let mut is_caught_up = recent.is_some();
        let events = (self.index..)
            .zip(&backlog)
            .chain(recent.into_iter().flatten())
            .inspect(|(_, event)| self.continuity.note_sent(event));
        let mut message = NotifyEventsResponse {
            table_id: self.table_id.0,
            game_events: events
                .map(|(index, event)| self.caller.sees(event, viewer, index))
                .collect(),
            ..NotifyEventsResponse::default()
        };
        // Clients that have not asked for the chat after the end expect the end to come last.
        if snapshot.is_over
            && !self.stays_for_chat
            && let Some(last) = message
                .game_events
                .iter()
                .position(|event| event.ends_table())
        {
            message.game_events.truncate(last + 1);
            is_caught_up = true;
        }
        self.index += message.game_events.len() as u64;
        if !is_caught_up {
            return Next::Page(message);
        }
        if let Err(refusal) = permission {
            message.error = Some(refusal.into());
            return Next::Last(message);
        }

        let decision = (viewer, snapshot.decision_version(viewer));
        let has_new_decision = self.sent_decision.replace(decision) != Some(decision);
        if self.is_thin
            && self.sent_info.replace(snapshot.info_version()) != Some(snapshot.info_version())
        {
            message.game_info = Some(snapshot.info(self.access.player_id).into());
        }
        if snapshot.is_over && self.stays_for_chat {
            let left = (snapshot.whole_info().chat_ends_at()).map(|end| end - time::now());
            self.chat_left = left.filter(|&left| left > 0);
        }
        let is_last = snapshot.is_over && self.chat_left.is_none();
        let has_news =
            !message.game_events.is_empty() || message.game_info.is_some() || has_new_decision;
        if !has_news && !is_last {
            return Next::Nothing;
        }
        message.game_decision =
            (self.is_thin || has_new_decision).then(|| snapshot.decision(viewer));
        message.slot_index = viewer.filter(|_| message.game_decision.is_some());
        message.ended = is_last;
        if self.is_thin {
            message.game_state = snapshot.state(viewer).map(Box::new);
        }
        if is_last {
            Next::Last(message)
        } else {
            Next::CaughtUp(message)
        }
    }
}
