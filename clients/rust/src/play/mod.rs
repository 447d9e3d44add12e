//! Any number of tables on one Play stream.

mod outbox;
mod websocket;

use std::collections::{HashMap, VecDeque};

use tokio::time::{Instant, timeout_at};

use self::outbox::{Outbox, Pending, is_repeatable};
use crate::{
    Client, Error, Protocol, Reason, Refusal, Result,
    cursors::{Cursors, ends_table},
    stream::{Watched, ended_early},
    v1::{self, play_request::Request},
};

/// What happened on a [`Play`] stream. The number is the table's id.
#[derive(Debug)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "bots match on the decision as it is"
)]
pub enum Notice {
    /// Each event comes once, in order.
    Events(i64, Vec<v1::Event>),
    /// A decision that has not been answered yet, after the events that led to it.
    Decision(i64, v1::GameDecision),
    /// The AI holds the slot until [`Play::wake_up`].
    Asleep(i64),
    /// The move is durable.
    Moved(v1::PlayerTurnRequest),
    /// The move was refused. If the move itself was at fault, its decision is still open.
    Refused(v1::PlayerTurnRequest, Refusal),
    /// The table is over, with this event, which [`Notice::Events`] has brought too.
    Ended(i64, v1::Event),
    /// The table cannot be followed.
    Lost(i64, Refusal),
}

/// A Play stream that survives its connection: it follows its tables again from where it was, and
/// sends unanswered moves again. It makes progress only while [`Self::next`] is awaited.
pub struct Play {
    stream: Watched<v1::PlayResponse>,
    outbox: Outbox,
    cursors: Cursors,
    /// By table, the id of the last decision that was handed out, so that a reconnection does not
    /// hand it out again.
    offered: HashMap<i64, u64>,
    /// By table, its final event, while the stream stays for the chat.
    ends: HashMap<i64, v1::Event>,
    notices: VecDeque<Notice>,
}

impl Client {
    /// A stream that follows no table yet. It opens at the first [`Play::next`].
    pub fn play(&self) -> Play {
        Play {
            stream: Watched::new(self.clone()),
            outbox: Outbox::default(),
            cursors: Cursors::default(),
            offered: HashMap::new(),
            ends: HashMap::new(),
            notices: VecDeque::new(),
        }
    }
}

impl Play {
    /// Follows a table from the cursor's event on: see [`from_start`](crate::from_start).
    pub fn follow(&mut self, cursor: v1::Cursor) {
        self.offered.remove(&cursor.table_id);
        self.cursors.insert(cursor.clone());
        self.outbox.send(Request::Follow(cursor));
    }

    /// Follows the table no longer. The player keeps their slot.
    pub fn unfollow(&mut self, table_id: i64) {
        self.forget(table_id);
        self.outbox.send(Request::UnfollowTableId(table_id));
    }

    /// Sends a move. Its outcome comes as [`Notice::Moved`] or [`Notice::Refused`].
    pub fn turn(&mut self, turn: v1::PlayerTurnRequest) {
        self.outbox.send(Request::Turn(turn));
    }

    /// Takes the slot back from the AI.
    pub fn wake_up(&mut self, table_id: i64) {
        self.outbox
            .send(Request::WakeUp(v1::WakeUpRequest { table_id }));
    }

    /// The next notice, or `None` while no table is followed and no request is unanswered.
    ///
    /// Cancelling it loses nothing. After an error it may be called again, to try afresh.
    pub async fn next(&mut self) -> Result<Option<Notice>> {
        loop {
            if let Some(notice) = self.notices.pop_front() {
                return Ok(Some(notice));
            }
            if self.cursors.0.is_empty() && self.outbox.is_empty() {
                return Ok(None);
            }
            if self.stream.is_closed() {
                let requests = self.outbox.restart(self.cursors.0.values().cloned());
                let client = self.stream.client.clone();
                match client.transport.server.protocol {
                    Protocol::WebSocket | Protocol::CompressedWebSocket => {
                        self.stream.open(websocket::open(client, requests))
                    }
                    _ => self
                        .stream
                        .open(async move { client.tables().play(requests).await }),
                }
            }
            if self.outbox.awaits_result() {
                self.stream.expect_answer();
            }
            let received = match self.outbox.next_due() {
                None => Ok(self.stream.next().await),
                Some(due) => timeout_at(due, self.stream.next()).await,
            };
            match received {
                Ok(Ok(Some(response))) => {
                    response.results.into_iter().for_each(|r| self.settle(r));
                    response.tables.into_iter().for_each(|t| self.update(t));
                }
                Ok(Ok(None)) => self.recover(ended_early())?,
                Ok(Err(error)) => self.recover(error)?,
                Err(_) => self.outbox.send_next_due(),
            }
        }
    }

    fn recover(&mut self, error: Error) -> Result<()> {
        for turn in self.outbox.take_unrepeatable() {
            let unknown = Refusal::unavailable("the stream broke before the move was answered");
            self.notices.push_back(Notice::Refused(turn, unknown));
        }
        self.stream.recover(error)
    }

    fn update(&mut self, message: v1::NotifyEventsResponse) {
        let table_id = message.table_id;
        // Until a follow is answered, the table's messages are those of the follow before it.
        if !self.cursors.0.contains_key(&table_id) || self.outbox.awaits_follow(table_id) {
            return;
        }
        let events = message.game_events;
        self.cursors.advance(table_id, &events);
        if let Some(end) = events.iter().rfind(|event| ends_table(event)) {
            self.ends.insert(table_id, end.clone());
        }
        if !events.is_empty() {
            self.notices.push_back(Notice::Events(table_id, events));
        }
        if message.ended
            && let Some(end) = self.ends.remove(&table_id)
        {
            self.forget(table_id);
            self.notices.push_back(Notice::Ended(table_id, end));
        } else if message.ended || message.error.is_some() {
            let over = || Refusal::new(Reason::GameState, "the game is over");
            self.lose(table_id, message.error.map_or_else(over, Refusal::from));
        } else if let Some(decision) = message.game_decision {
            let id = decision.decision_id;
            let is_new = self.offered.insert(table_id, id) != Some(id);
            if decision.sleep {
                self.notices.push_back(Notice::Asleep(table_id));
            } else if is_new && id != 0 {
                self.notices.push_back(Notice::Decision(table_id, decision));
            }
        }
    }

    fn settle(&mut self, result: v1::PlayResult) {
        let Some(pending) = self.outbox.settle(result.tag) else {
            return;
        };
        if let Some(error) = result.error {
            self.refused(pending, error.into());
        } else if let Request::Turn(turn) = pending.request {
            self.notices.push_back(Notice::Moved(turn));
        }
    }

    fn refused(&mut self, mut pending: Pending, refusal: Refusal) {
        let server = &self.stream.client.transport.server;
        let error = Error::from(refusal.clone());
        if error.may_pass()
            && is_repeatable(&pending.request)
            && let Some(delay) = pending.backoff.next_delay(&error, server.patience)
        {
            (server.on_retry)(&error);
            return self.outbox.send_at(Instant::now() + delay, pending);
        }
        match pending.request {
            Request::Turn(turn) => self.notices.push_back(Notice::Refused(turn, refusal)),
            Request::Follow(cursor) => self.lose(cursor.table_id, refusal),
            // The table's own messages say whether the player is awake.
            _ => {}
        }
    }

    fn lose(&mut self, table_id: i64, refusal: Refusal) {
        if self.cursors.0.contains_key(&table_id) {
            self.forget(table_id);
            self.notices.push_back(Notice::Lost(table_id, refusal));
        }
    }

    fn forget(&mut self, table_id: i64) {
        self.cursors.0.remove(&table_id);
        self.ends.remove(&table_id);
        self.offered.remove(&table_id);
    }
}
