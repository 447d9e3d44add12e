//! Serving calls that arrive together with one use of the database.
//!
//! A crowd would otherwise queue for the pool's few connections, each for several round trips.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{Error, Result};

const MOST_AT_ONCE: usize = 500;

type Waiters<In, Out> = Vec<(In, oneshot::Sender<Result<Out>>)>;

/// Holds the calls that wait while a batch is under way. `None` while there is no batch.
pub(crate) struct Gather<In, Out>(Arc<Mutex<Option<Waiters<In, Out>>>>);

impl<In, Out> Default for Gather<In, Out> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<In: Send + 'static, Out: Send + 'static> Gather<In, Out> {
    /// A call that comes alone is served at once. `serve` gives an output for each input, in order,
    /// and must be the same for every call.
    pub async fn call<F>(
        &self,
        input: In,
        serve: impl Fn(Vec<In>) -> F + Send + 'static,
    ) -> Result<Out>
    where
        F: Future<Output = Result<Vec<Out>>> + Send + 'static,
    {
        let (reply, output) = oneshot::channel();
        match &mut *self.0.lock() {
            Some(waiting) => waiting.push((input, reply)),
            idle => {
                *idle = Some(vec![(input, reply)]);
                // On a task of its own, so that a caller who hangs up cancels nobody else's call.
                tokio::spawn(Self(self.0.clone()).serve_all(serve));
            }
        }
        output.await.unwrap_or(Err(Error::TimedOut))
    }

    async fn serve_all<F: Future<Output = Result<Vec<Out>>>>(self, serve: impl Fn(Vec<In>) -> F) {
        while let Some(batch) = self.take(MOST_AT_ONCE) {
            let (inputs, mut replies): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
            match serve(inputs).await {
                Ok(outputs) => {
                    for (reply, output) in replies.into_iter().zip(outputs) {
                        let _ = reply.send(Ok(output));
                    }
                }
                Err(error) => {
                    // Fail the queued calls too, since each would only wait for the same time-out.
                    if let (Error::TimedOut, Some(waiting)) = (&error, &mut *self.0.lock()) {
                        replies.extend(waiting.drain(..).map(|(_, reply)| reply));
                    }
                    let error = Arc::new(error);
                    for reply in replies {
                        let _ = reply.send(Err(Error::Shared(error.clone())));
                    }
                }
            }
        }
    }

    /// `None` if nobody waits, and the next call then starts a task.
    fn take(&self, most: usize) -> Option<Waiters<In, Out>> {
        let mut state = self.0.lock();
        state.take_if(|waiting| waiting.is_empty());
        let waiting = state.as_mut()?;
        Some(waiting.drain(..most.min(waiting.len())).collect())
    }
}
