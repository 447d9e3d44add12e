//! One client's stream, on any transport.

use std::{
    future::pending,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use croupier_proto::{
    Refusal,
    v1::{NotifyEventsResponse, PlayRequest},
};
use futures_util::{FutureExt, Stream, StreamExt, stream::FuturesUnordered};
use tokio::time::{Sleep, sleep};

use super::{
    follows::Follows,
    guard::StreamGuard,
    tasks::{Done, Outcome, Shared, Task},
};
use crate::{auth::Caller, tables::Tables};

/// With this many requests unanswered, the session reads no more, which pushes back on the client.
const MAX_UNANSWERED: usize = 2048;
/// After a refusal for overload, the session reads no request for about this long. Refusing them
/// all would leave no time for play.
const REST_WHEN_OVERLOADED: Duration = Duration::from_millis(100);

/// Takes a caller's requests, and gives their results and the news of the tables that it follows.
///
/// Each call, and each followed table, is a task in one set. The set runs only inside
/// [`Self::poll`], which a transport calls only when it can send. So nothing piles up for a slow
/// reader, and dropping the session cancels all of its work.
///
/// A session counts against its player's streams, charges each request to their rate, sends
/// heartbeats, and ends with a refusal on sign-out, on shutdown, or if its reader stalls.
pub struct Session {
    guard: StreamGuard,
    pub(super) shared: Arc<Shared>,
    pub(super) tasks: FuturesUnordered<Task>,
    pub(super) follows: Follows,
    unanswered: usize,
    /// Whether the session goes on following its tables once the requests have ended. The Notify
    /// streams do, and Play ends with its last result.
    pub(super) outlasts_requests: bool,
    takes_requests: bool,
    /// A pause after a refusal for overload, in which no request is read.
    rest: Option<Pin<Box<Sleep>>>,
}

/// What there is to send. An empty one is a heartbeat.
#[derive(Default)]
pub struct News {
    /// The results, each with its request's tag. A follow's result is never sent later than its
    /// table's messages.
    pub(super) results: Vec<(u64, Outcome)>,
    pub(super) tables: Vec<NotifyEventsResponse>,
}

impl Session {
    pub fn open(tables: Arc<Tables>, caller: Caller) -> Result<Self, Refusal> {
        let guard = StreamGuard::new(&tables, &caller)?;
        let shared = Arc::new(Shared::new(tables, caller));
        Ok(Self {
            guard,
            follows: Follows::new(shared.clone()),
            shared,
            // `FuturesUnordered` wakes itself once it has polled all of its tasks. This task, which
            // is never woken, prevents that. Without it, a player at one table would be polled
            // twice for each message.
            tasks: FuturesUnordered::from_iter([pending().boxed()]),
            unanswered: 0,
            outlasts_requests: false,
            takes_requests: true,
            rest: None,
        })
    }

    /// The next news. It takes from `requests` only as many as it has room for.
    pub fn poll(
        &mut self,
        context: &mut Context<'_>,
        requests: &mut (impl Stream<Item = Result<PlayRequest, Refusal>> + Unpin),
    ) -> Poll<Option<Result<News, Refusal>>> {
        let mut news = News::default();
        if self.guard.poll_heartbeat(context)?.is_ready() {
            return Poll::Ready(Some(Ok(news)));
        }
        self.read_requests(context, requests, &mut news)?;
        while let Poll::Ready(Some(done)) = self.tasks.poll_next_unpin(context) {
            let result = match done {
                Done::Call(tag, outcome) => Some((tag, outcome)),
                Done::Follow(step) => self.follows.advance(step, &self.tasks),
            };
            self.unanswered -= usize::from(result.is_some());
            news.results.extend(result);
        }
        news.tables = self.shared.take_messages();

        if !news.tables.is_empty() || !news.results.is_empty() {
            self.guard.note_sent();
            Poll::Ready(Some(Ok(news)))
        } else if self.is_over() {
            Poll::Ready(None)
        } else {
            Poll::Pending
        }
    }

    fn is_over(&self) -> bool {
        let stays_for_tables = self.outlasts_requests && !self.follows.is_idle();
        !self.takes_requests && self.unanswered == 0 && !stays_for_tables
    }

    fn read_requests(
        &mut self,
        context: &mut Context<'_>,
        requests: &mut (impl Stream<Item = Result<PlayRequest, Refusal>> + Unpin),
        news: &mut News,
    ) -> Result<(), Refusal> {
        self.rest
            .take_if(|rest| rest.poll_unpin(context).is_ready());
        while self.takes_requests
            && self.rest.is_none()
            && self.unanswered + news.results.len() < MAX_UNANSWERED
            && let Poll::Ready(request) = requests.poll_next_unpin(context)
        {
            let Some(request) = request.transpose()? else {
                self.takes_requests = false;
                break;
            };
            let tag = request.tag;
            match self.start(request) {
                Ok(Some(task)) => self.expect(task),
                Ok(None) => news.results.push((tag, Ok(None))),
                Err(refusal) => {
                    if refusal.is_overloaded() {
                        // The pauses vary, since streams that all woke together would leave the
                        // engine idle in between.
                        let rest = REST_WHEN_OVERLOADED.mul_f32(rand::random_range(0.5..1.5));
                        self.rest = Some(Box::pin(sleep(rest)));
                    }
                    news.results.push((tag, Err(refusal)));
                }
            }
        }
        Ok(())
    }

    /// Runs a task that leads to one result.
    pub(super) fn expect(&mut self, task: Task) {
        self.unanswered += 1;
        self.tasks.push(task);
    }
}

#[cfg(test)]
mod scene;
#[cfg(test)]
mod tests;
