//! Decides when the calls that are queued for a link are sent as a batch.
//!
//! A batch costs a write, a commit and several wake-ups, whatever its size. So a busy link waits to
//! gather more calls, and the busier it is, the longer it waits. A quiet link never waits.

use std::{
    future::poll_fn,
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use croupier_proto::link::LinkRequest;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::{task::yield_now, time::sleep};

use super::{Engines, router::LinkId};

/// After a batch with this many calls, the next one gathers.
const BUSY_BATCH: usize = 5;
const PAUSE_FOR_EACH_CALL: Duration = Duration::from_micros(150);
const LONGEST_PAUSE: Duration = Duration::from_millis(3);
/// Gathering ends after this long, even if the lobby still has other work.
const LONGEST_GATHERING: Duration = Duration::from_millis(10);
/// A yield that returns faster than this means that no other task was ready.
const IDLE_ROUND: Duration = Duration::from_micros(50);
/// A batch with this many calls is sent at once, since more would gain little.
const AMPLE_BATCH: usize = 200;

pub type Requests = BoxStream<'static, LinkRequest>;

impl Engines {
    /// The batches to send on a link. The stream ends when the link closes.
    pub(super) fn batches(&self, link: LinkId) -> Requests {
        let next = move |(engines, last_calls): (Self, usize)| async move {
            if last_calls >= BUSY_BATCH {
                tokio::select! {
                    biased;
                    () = engines.queued(link, AMPLE_BATCH) => {}
                    () = gather(last_calls) => {}
                }
            }
            engines.queued(link, 1).await;
            let mut batch = engines.0.router.lock().take_batch(link)?;
            batch.no_webhooks = engines.0.no_webhooks.load(Relaxed);
            let calls = batch.calls.len();
            Some((batch, (engines, calls)))
        };
        stream::unfold((self.clone(), 0), next).boxed()
    }

    async fn queued(&self, link: LinkId, least: usize) {
        poll_fn(|context| self.0.router.lock().poll_queue(link, least, context)).await;
    }
}

async fn gather(last_calls: usize) {
    let started = Instant::now();
    sleep((PAUSE_FOR_EACH_CALL * last_calls as u32).min(LONGEST_PAUSE)).await;
    // While the lobby has other work, the answers would only wait behind it.
    while started.elapsed() < LONGEST_GATHERING {
        let yielded = Instant::now();
        yield_now().await;
        if yielded.elapsed() < IDLE_ROUND {
            break;
        }
    }
}
