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
        let (session, shutdown) = (caller.ended(), tables.shutdown.child_token());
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

    /// Gives what `produce` has, or an empty message after a quiet spell. An error ends the stream.
    pub fn poll<T: Default>(
        &mut self,
        context: &mut Context<'_>,
        produce: impl FnOnce(&mut Context<'_>) -> Poll<Option<Result<T, Refusal>>>,
    ) -> Poll<Option<Result<T, Refusal>>> {
        let Self {
            ended,
            heartbeat,
            sent_at,
            wake_filter,
            ..
        } = self;
        let alarm = wake_filter.poll(context, |context| {
            if let Poll::Ready(refusal) = ended.poll_unpin(context) {
                *ended = std::future::ready(refusal.clone()).boxed();
                return Poll::Ready(Err(refusal));
            }
            loop {
                ready!(heartbeat.as_mut().poll(context));
                // A stream that takes as long again to come for it has a reader that has stalled.
                if heartbeat.deadline().elapsed() > HEARTBEAT_AFTER {
                    return Poll::Ready(Err(slow_reader()));
                }
                if sent_at.elapsed() >= HEARTBEAT_AFTER {
                    heartbeat.as_mut().reset(Instant::now() + HEARTBEAT_AFTER);
                    return Poll::Ready(Ok(T::default()));
                }
                heartbeat.as_mut().reset(*sent_at + HEARTBEAT_AFTER);
            }
        });
        let message = match alarm {
            Poll::Ready(message) => Some(message),
            Poll::Pending => ready!(produce(context)),
        };
        *sent_at = Instant::now();
        Poll::Ready(message)
    }
}
