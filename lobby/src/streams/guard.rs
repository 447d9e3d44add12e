//! What every stream has besides its tables: heartbeats, and the reasons to end it.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use croupier_proto::Refusal;
use futures_util::{FutureExt, future::BoxFuture};
use tokio::time::{Instant, Sleep};

use crate::tables::Tables;
use crate::{
    auth::{Caller, dead_ticket},
    limits::{HEARTBEAT_AFTER, StreamPermit},
    wake_filter::WakeFilter,
};

pub fn slow_reader() -> Refusal {
    let refusal = Refusal::unavailable("the stream was not read for too long: resume by index");
    refusal.with("rule", "slow_reader")
}

pub struct StreamGuard {
    _permit: StreamPermit,
    ended: BoxFuture<'static, Refusal>,
    heartbeat: Pin<Box<Sleep>>,
    wake_filter: WakeFilter,
    sent_at: Instant,
}

impl StreamGuard {
    pub fn new(tables: &Tables, caller: &Caller) -> Result<Self, Refusal> {
        let (session, shutdown) = (caller.ended(), tables.shutdown.clone());
        let ended = async move {
            tokio::select! {
                biased;
                () = session.cancelled() => dead_ticket(),
                () = shutdown.cancelled() => Refusal::unavailable("this lobby is stopping: connect again, and resume by index"),
            }
        };
        Ok(Self {
            _permit: tables.limits.open_stream(caller)?,
            ended: ended.boxed(),
            heartbeat: Box::pin(tokio::time::sleep(HEARTBEAT_AFTER)),
            wake_filter: WakeFilter::default(),
            sent_at: Instant::now(),
        })
    }

    /// Ready when a heartbeat is due. An error ends the stream.
    pub fn poll_heartbeat(&mut self, context: &Context<'_>) -> Poll<Result<(), Refusal>> {
        self.wake_filter.poll(context, |context| {
            if let Poll::Ready(refusal) = self.ended.poll_unpin(context) {
                self.ended = std::future::ready(refusal.clone()).boxed();
                return Poll::Ready(Err(refusal));
            }
            loop {
                ready!(self.heartbeat.as_mut().poll(context));
                // The transport polls only when it can send. So if a whole period has passed since
                // the heartbeat was due, the client has stopped reading.
                if self.heartbeat.deadline().elapsed() > HEARTBEAT_AFTER {
                    return Poll::Ready(Err(slow_reader()));
                }
                let is_due = self.sent_at.elapsed() >= HEARTBEAT_AFTER;
                if is_due {
                    self.sent_at = Instant::now();
                }
                (self.heartbeat.as_mut()).reset(self.sent_at + HEARTBEAT_AFTER);
                if is_due {
                    return Poll::Ready(Ok(()));
                }
            }
        })
    }

    pub fn note_sent(&mut self) {
        self.sent_at = Instant::now();
    }
}
