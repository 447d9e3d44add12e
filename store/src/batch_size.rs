//! How much a background job takes on in one transaction.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tokio::time::Instant;

use crate::{Error, Result, TIME_LIMIT};

/// The sizes of one process's jobs.
pub(crate) struct BatchSizes {
    pub results: BatchSize,
    pub searches: BatchSize,
    pub renewals: BatchSize,
    pub expired_sessions: BatchSize,
    pub deleted_tables: BatchSize,
    pub packed_tables: BatchSize,
    pub old_usage: BatchSize,
    pub departures: BatchSize,
    pub old_deliveries: BatchSize,
    pub traced_tables: BatchSize,
    pub erased_rows: BatchSize,
}

impl Default for BatchSizes {
    fn default() -> Self {
        Self {
            results: BatchSize::up_to(256),
            searches: BatchSize::up_to(500),
            renewals: BatchSize::up_to(500),
            expired_sessions: BatchSize::up_to(1000),
            deleted_tables: BatchSize::up_to(100),
            old_usage: BatchSize::up_to(1000),
            departures: BatchSize::up_to(250),
            packed_tables: BatchSize::up_to(256),
            old_deliveries: BatchSize::up_to(1000),
            traced_tables: BatchSize::up_to(64),
            erased_rows: BatchSize::up_to(1000),
        }
    }
}

/// Follows the database's speed, so that a batch which ran out of time is not tried again whole.
pub(crate) struct BatchSize {
    current: AtomicUsize,
    largest: usize,
}

impl BatchSize {
    fn up_to(largest: usize) -> Self {
        Self {
            current: largest.into(),
            largest,
        }
    }

    pub fn get(&self) -> usize {
        self.current.load(Relaxed)
    }

    /// Runs a batch of the present size, and chooses the next size by the time that it took.
    pub async fn run<T, F>(&self, batch: impl FnOnce(usize) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let (size, started) = (self.get(), Instant::now());
        let outcome = batch(size).await;
        let next = match &outcome {
            Err(Error::TimedOut) => size / 4,
            Ok(_) if started.elapsed() < TIME_LIMIT / 4 => size * 2,
            _ => size,
        };
        self.current.store(next.clamp(1, self.largest), Relaxed);
        outcome
    }
}
