use std::time::Duration;

use futures_util::{Stream, StreamExt, TryFutureExt, stream::BoxStream};
use tokio::time::{Instant, sleep, timeout_at};
use tonic::{Response, Status, Streaming};

use crate::{Client, Error, Result, backoff::Backoff};

/// A message that comes this long after a stream opened shows that it is stable, and resets the backoff.
const STABLE_AFTER: Duration = Duration::from_secs(1);

pub(crate) type Opened<M> = Result<Response<Streaming<M>>, Status>;

/// A stream that its owner opens again when it breaks. This notices silence, delays the next
/// attempt, and moves to another lobby.
pub(crate) struct Watched<M> {
    pub client: Client,
    messages: Option<BoxStream<'static, Result<M, Status>>>,
    route: usize,
    backoff: Backoff,
    delay: Duration,
    opened_at: Instant,
    dead_at: Instant,
}

impl<M: 'static> Watched<M> {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            messages: None,
            route: 0,
            backoff: Backoff::default(),
            delay: Duration::ZERO,
            opened_at: Instant::now(),
            dead_at: Instant::now(),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.messages.is_none()
    }

    pub fn close(&mut self) {
        self.messages = None;
    }

    /// The call becomes part of the stream, so a cancelled `next` does not abandon it.
    pub fn open<S>(
        &mut self,
        call: impl Future<Output = Result<Response<S>, Status>> + Send + 'static,
    ) where
        S: Stream<Item = Result<M, Status>> + Send + 'static,
    {
        let delay = std::mem::take(&mut self.delay);
        let opening = async move {
            if !delay.is_zero() {
                sleep(delay).await;
            }
            call.await.map(Response::into_inner)
        };
        let transport = &self.client.transport;
        self.messages = Some(opening.try_flatten_stream().boxed());
        self.route = transport.route_number();
        self.opened_at = Instant::now() + delay;
        self.dead_at = self.opened_at + transport.server.silence;
    }

    /// Shortens the limit on silence to the time-out of a call, since an answer is due.
    pub fn expect_answer(&mut self) {
        let server = &self.client.transport.server;
        let now = Instant::now().max(self.opened_at);
        // The owner may have been too busy to read the heartbeats, so the old limit says nothing.
        if self.dead_at < now || self.dead_at > now + server.call_timeout {
            self.dead_at = now + server.call_timeout.min(server.silence);
        }
    }

    /// `None` when the server has ended the stream in good order.
    pub async fn next(&mut self) -> Result<Option<M>> {
        let Some(messages) = &mut self.messages else {
            return Ok(None);
        };
        let message = timeout_at(self.dead_at, messages.next()).await;
        let message = message.map_err(|_| Status::unavailable("the stream has gone silent"))?;
        let message = message.transpose()?;
        let now = Instant::now();
        self.dead_at = now + self.client.transport.server.silence;
        if now > self.opened_at + STABLE_AFTER {
            self.backoff = Backoff::default();
        }
        Ok(message)
    }

    /// Closes the stream. Gives the error back if opening it again is no use.
    pub fn recover(&mut self, error: Error) -> Result<()> {
        self.close();
        let transport = &self.client.transport;
        transport.fail_over(self.route, &error);
        match self.backoff.next_delay(&error, transport.server.patience) {
            Some(delay) if error.may_pass() => {
                (transport.server.on_retry)(&error);
                self.delay = delay;
                Ok(())
            }
            _ => {
                self.backoff = Backoff::default();
                Err(error)
            }
        }
    }
}

pub(crate) fn ended_early() -> Error {
    Status::unavailable("the stream ended early").into()
}
