//! Skips polling the things that a busy task waits for but seldom gets: a deadline, a sign-out, a
//! request.
//!
//! Polling those on every message took a twentieth of the lobby's time, in locks and cache misses.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    task::{Context, Poll, Wake, Waker},
};

/// Polls a future or a stream only if it has woken the task since its last poll.
#[derive(Default)]
pub struct WakeFilter(Option<Arc<Bell>>);

struct Bell {
    has_rung: AtomicBool,
    task: Waker,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.has_rung.store(true, SeqCst);
        self.task.wake_by_ref();
    }
}

impl WakeFilter {
    pub fn poll<T>(
        &mut self,
        context: &Context<'_>,
        poll: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T> {
        let bell = match self
            .0
            .as_ref()
            .filter(|bell| bell.task.will_wake(context.waker()))
        {
            Some(bell) if !bell.has_rung.load(SeqCst) => return Poll::Pending,
            Some(bell) => bell.clone(),
            None => self
                .0
                .insert(Arc::new(Bell {
                    has_rung: true.into(),
                    task: context.waker().clone(),
                }))
                .clone(),
        };
        bell.has_rung.store(false, SeqCst);
        let outcome = poll(&mut Context::from_waker(&bell.clone().into()));
        // What was ready has registered no waker.
        bell.has_rung.fetch_or(outcome.is_ready(), SeqCst);
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn it_polls_at_first_and_then_only_after_a_wake_up() {
        let (mut wake_filter, mut wakers) = (WakeFilter::default(), Vec::new());
        std::future::poll_fn(|context| {
            for round in 0..6 {
                let _ = wake_filter.poll::<()>(context, |inner| {
                    wakers.push((round, inner.waker().clone()));
                    Poll::Pending
                });
                if round == 2 {
                    wakers[0].1.wake_by_ref();
                }
            }
            Poll::Ready(())
        })
        .await;
        assert_eq!(wakers.iter().map(|poll| poll.0).collect::<Vec<_>>(), [0, 3]);
    }
}
