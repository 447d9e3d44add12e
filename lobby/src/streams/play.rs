//! Play: requests in, results and events out, many to a message. gRPC and the WebSocket both carry it.

use std::{
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use croupier_proto::{
    Reason, Refusal, TableId,
    link::{Empty, call},
    v1::{PlayRequest, PlayResponse, PlayResult, Prompt, play_request::Request},
};
use futures_util::{
    FutureExt, Stream, StreamExt, TryFutureExt, future::BoxFuture, stream::FuturesUnordered,
};
use prost::Message;
use tokio::time::{Sleep, sleep};

use super::{
    follower::{Follower, Progress},
    following::refused,
    guard::StreamGuard,
    notify::as_events,
    queries::Origin,
};
use crate::{
    auth::Caller,
    refusals::count_refusal,
    tables::{Tables, fresh_key},
};

/// Beyond it the stream reads no more requests, which pushes back on the client.
const MAX_IN_FLIGHT: usize = 2048;
/// After one refusal, a stream's other requests wait: refusing them all would leave no time for play.
const REST_WHEN_OVERLOADED: Duration = Duration::from_millis(100);
const MESSAGE_BYTES: usize = 64 << 10;

pub struct Play {
    guard: StreamGuard,
    work: Work,
}

impl Play {
    pub fn open(tables: Tables, caller: Caller) -> Result<Self, Refusal> {
        Ok(Self {
            guard: StreamGuard::new(&tables, &caller)?,
            work: Work {
                follower: Follower::new(tables.clone(), caller.player_id()),
                tables,
                caller,
                is_open: true,
                calls: FuturesUnordered::new(),
                rest: None,
            },
        })
    }

    /// The next message. It takes from `requests` only as many as it has room for.
    pub fn poll(
        &mut self,
        context: &mut Context<'_>,
        requests: &mut (impl Stream<Item = Result<PlayRequest, Refusal>> + Unpin),
    ) -> Poll<Option<Result<PlayResponse, Refusal>>> {
        let Self { guard, work } = self;
        guard.poll(context, |context| work.next_message(context, requests))
    }
}

struct Work {
    tables: Tables,
    caller: Caller,
    /// Until the client closes its side.
    is_open: bool,
    follower: Follower,
    calls: FuturesUnordered<BoxFuture<'static, PlayResult>>,
    /// While it runs, no request is read.
    rest: Option<Pin<Box<Sleep>>>,
}

fn result(tag: u64, outcome: Result<Option<Prompt>, Refusal>) -> PlayResult {
    let (prompt, error) = match outcome.inspect_err(count_refusal) {
        Ok(prompt) => (prompt, None),
        Err(refusal) => (None, Some(refusal.into())),
    };
    PlayResult { tag, error, prompt }
}

fn no_prompt<T>(_: T) -> Option<Prompt> {
    None
}

impl Work {
    fn next_message(
        &mut self,
        context: &mut Context<'_>,
        requests: &mut (impl Stream<Item = Result<PlayRequest, Refusal>> + Unpin),
    ) -> Poll<Option<Result<PlayResponse, Refusal>>> {
        let mut response = PlayResponse::default();
        self.rest
            .take_if(|rest| rest.poll_unpin(context).is_ready());
        while self.is_open
            && self.rest.is_none()
            && self.in_flight() + response.results.len() < MAX_IN_FLIGHT
            && let Poll::Ready(request) = requests.poll_next_unpin(context)
        {
            match request.transpose()? {
                Some(request) => response.results.extend(self.start(request)),
                None => self.is_open = false,
            }
        }
        let mut bytes = 0;
        while bytes < MESSAGE_BYTES
            && let Poll::Ready(progress) = self.follower.poll(context)
        {
            let mut message = match progress {
                Progress::Message(message) => message,
                Progress::Admitted {
                    table_id,
                    origin,
                    outcome,
                } => match (origin, outcome) {
                    (Origin::Asked(tag), outcome) => {
                        response.results.push(result(tag, outcome.map(no_prompt)));
                        continue;
                    }
                    (Origin::Noticed, Ok(())) => continue,
                    (Origin::Noticed, Err(refusal)) => refused(table_id, refusal),
                },
            };
            // A cursor past the table's last event is refused.
            if message.ended && message.game_events.is_empty() {
                message.error = Some(Refusal::new(Reason::GameState, "the game is over").into());
            }
            bytes += response.tables.push_mut(as_events(message)).encoded_len();
        }
        while !self.calls.is_empty()
            && let Poll::Ready(Some(result)) = self.calls.poll_next_unpin(context)
        {
            response.results.push(result);
        }

        if !response.tables.is_empty() || !response.results.is_empty() {
            Poll::Ready(Some(Ok(response)))
        } else if !self.is_open && self.in_flight() == 0 {
            Poll::Ready(None)
        } else {
            Poll::Pending
        }
    }

    fn in_flight(&self) -> usize {
        self.calls.len() + self.follower.queries()
    }

    /// Gives the result, if it is known at once.
    fn start(&mut self, message: PlayRequest) -> Option<PlayResult> {
        let is_immediate = matches!(message.request, None | Some(Request::UnfollowTableId(_)));
        let outcome = self.tables.limits.call(&self.caller);
        let outcome = outcome.and_then(|()| match message.request {
            Some(request) => self.try_start(request, message.tag),
            None if message.ticket.is_empty() => Err(Refusal::invalid("request", "is required")),
            None => Ok(()),
        });
        if matches!(&outcome, Err(refusal) if refusal.is_overloaded()) {
            // Streams that all woke together would leave the engine idle in between.
            let rest = REST_WHEN_OVERLOADED.mul_f32(rand::random_range(0.5..1.5));
            self.rest = Some(Box::pin(sleep(rest)));
        }
        (is_immediate || outcome.is_err()).then(|| result(message.tag, outcome.map(no_prompt)))
    }

    fn try_start(&mut self, request: Request, tag: u64) -> Result<(), Refusal> {
        let Self { tables, caller, .. } = &*self;
        let submit = |table_id, key, request| {
            let call = tables.submit(TableId(table_id), Some(caller.player_id()), key, request);
            call.map(|call| call.map_ok(no_prompt))
        };
        match request {
            Request::Turn(turn) => {
                let call = submit(
                    turn.table_id,
                    Tables::turn_key(caller, &turn)?,
                    Tables::turn_request(turn)?,
                )?;
                self.expect(tag, call);
            }
            Request::WakeUp(wake_up) => {
                tables.limits.seat_change(caller)?;
                let request = call::Request::WakeUp(Empty {});
                self.expect(tag, submit(wake_up.table_id, Some(fresh_key()), request)?);
            }
            Request::Resign(resign) => {
                let request = call::Request::Resign(Empty {});
                self.expect(tag, submit(resign.table_id, Some(fresh_key()), request)?);
            }
            Request::Say(say) => self.expect(tag, tables.chat(caller, say)?.map_ok(no_prompt)),
            Request::BuildMove(prefix) => {
                let built = tables.prompt(caller, prefix)?;
                self.expect(tag, built.map_ok(|built| built.prompt));
            }
            Request::Follow(cursor) => {
                (tables.limits).another_followed_table(self.follower.count())?;
                self.follower.follow(cursor, Origin::Asked(tag));
            }
            Request::FollowMine(how) => {
                let noticed = self.follower.follow_mine(how);
                self.expect(tag, noticed.map_ok(no_prompt));
            }
            Request::UnfollowTableId(table_id) => self.follower.unfollow(TableId(table_id)),
        }
        Ok(())
    }

    fn expect(
        &self,
        tag: u64,
        call: impl Future<Output = Result<Option<Prompt>, Refusal>> + Send + 'static,
    ) {
        self.calls
            .push(call.map(move |outcome| result(tag, outcome)).boxed());
    }
}
