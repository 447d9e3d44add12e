use std::{collections::BTreeMap, time::Duration};

use croupier_client::{Error, Reason};
use hdrhistogram::Histogram;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

const LATE_ANSWERS: Duration = Duration::from_secs(10);

/// Totals since the run began.
#[derive(Clone)]
pub struct Counts {
    pub moves_by_table: Vec<u64>,
    pub latency_micros: Histogram<u64>,
    pub events: u64,
    /// Counts an event once for each player who got it.
    pub events_received: u64,
    pub games: u64,
    pub errors: u64,
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            moves_by_table: Vec::new(),
            latency_micros: Histogram::new(3).expect("three digits are a valid precision"),
            events: 0,
            events_received: 0,
            games: 0,
            errors: 0,
        }
    }
}

#[derive(Default)]
struct State {
    counts: Counts,
    /// By reason: the first such message, and how many there were.
    causes: BTreeMap<&'static str, (String, u64)>,
    unanswered_moves: u64,
    is_stopped: bool,
}

/// What all the players have seen.
#[derive(Default)]
pub struct Tally(Mutex<State>);

impl Tally {
    pub fn counts(&self) -> Counts {
        self.0.lock().counts.clone()
    }

    pub fn add_table(&self) -> usize {
        let tables = &mut self.0.lock().counts.moves_by_table;
        tables.push(0);
        tables.len() - 1
    }

    pub fn start_move(&self) -> bool {
        let mut state = self.0.lock();
        state.unanswered_moves += u64::from(!state.is_stopped);
        !state.is_stopped
    }

    pub fn end_move(&self, counted_at_table: Option<usize>) {
        let mut state = self.0.lock();
        state.unanswered_moves -= 1;
        if let Some(table) = counted_at_table {
            state.counts.moves_by_table[table] += 1;
        }
    }

    pub fn latency(&self, latency: Duration) {
        self.0.lock().counts.latency_micros += latency.as_micros() as u64;
    }

    pub fn told(&self, received: u64, new: u64) {
        let counts = &mut self.0.lock().counts;
        counts.events_received += received;
        counts.events += new;
    }

    pub fn game_over(&self) {
        self.0.lock().counts.games += 1;
    }

    pub fn check<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.inspect_err(|error| self.error(error)).ok()
    }

    pub fn error(&self, error: &Error) {
        self.fault(error.reason().map_or("no answer", Reason::as_str), error);
    }

    pub fn slept(&self) {
        self.fault(
            "slept",
            &"a player ran out of time, and the AI took the slot",
        );
    }

    fn fault(&self, cause: &'static str, message: &dyn ToString) {
        let mut state = self.0.lock();
        state.counts.errors += 1;
        let first = || (message.to_string(), 0);
        state.causes.entry(cause).or_insert_with(first).1 += 1;
    }

    pub fn forget_errors(&self) {
        let mut state = self.0.lock();
        state.counts.errors = 0;
        state.causes.clear();
    }

    pub fn errors_by_cause(&self) -> Vec<(String, u64)> {
        self.0.lock().causes.values().cloned().collect()
    }

    pub fn was_rate_limited(&self) -> bool {
        self.0
            .lock()
            .causes
            .contains_key(Reason::RateLimited.as_str())
    }

    /// Lets no new move start and waits for those under way, so that the total is what the server
    /// has stored.
    pub async fn stop(&self) -> Counts {
        self.0.lock().is_stopped = true;
        let answered = async {
            while self.0.lock().unanswered_moves > 0 {
                sleep(Duration::from_millis(5)).await;
            }
        };
        if timeout(LATE_ANSWERS, answered).await.is_err() {
            self.fault("unanswered", &"moves were still unanswered after the run");
        }
        self.counts()
    }
}
