use std::{sync::Arc, time::Duration};

use croupier_client::v1;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::tally::Tally;

/// A timer can ring this late on an idle machine, which is no delay of the server's.
const TIMER_SLACK: Duration = Duration::from_millis(2);

/// Schedules and times the moves of one host's games.
pub struct Table {
    request: Arc<v1::CreateTableRequest>,
    move_interval: Duration,
    tally: Arc<Tally>,
    /// This table's place in the tally.
    number: usize,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// How far the best informed player has got in this game.
    next_index: u64,
    last_due: Option<Instant>,
    /// The open decision's move is timed from this moment, if it is sent later.
    late_after: Option<Instant>,
    /// When the timing began of the move that the next player has yet to see.
    timed_from: Option<Instant>,
}

impl Table {
    pub fn new(
        request: Arc<v1::CreateTableRequest>,
        move_interval: Duration,
        tally: Arc<Tally>,
    ) -> Arc<Self> {
        Arc::new(Self {
            request,
            move_interval,
            number: tally.add_table(),
            tally,
            progress: Mutex::default(),
        })
    }

    pub fn game_over(&self) {
        *self.progress.lock() = Progress::default();
        self.tally.game_over();
    }

    /// Whether a move is measured. In Hearts only the cards played count, so they bear the cost of
    /// the passes too.
    fn counts(&self, keys: &[String]) -> bool {
        self.request.game != "hearts" || keys.first().is_some_and(|verb| verb == "play")
    }

    pub fn told(&self, events: &[v1::Event]) {
        let Some(last) = events.last() else { return };
        let next_index = &mut self.progress.lock().next_index;
        let new = (last.event_index + 1).saturating_sub(*next_index);
        *next_index += new;
        self.tally.told(events.len() as u64, new);
    }

    /// Notes that a player has seen a new decision. Says when to answer it, if not at once.
    pub fn offered(&self, decision: &v1::GameDecision) -> Option<Instant> {
        let (mut progress, now) = (self.progress.lock(), Instant::now());
        let timed_from = progress.timed_from.take();
        if !self.counts(&decision.prompt.as_ref()?.r#move) {
            return None;
        }
        if let Some(timed_from) = timed_from {
            self.tally.latency(now - timed_from);
        }
        if self.move_interval.is_zero() {
            return None;
        }
        // The schedule ignores the server, so that a stall counts against every move that it delays.
        let due = match progress.last_due {
            Some(last) => last + self.move_interval.mul_f64(rand::random_range(0.5..1.5)),
            None => now + self.move_interval.mul_f64(rand::random()),
        };
        progress.last_due = Some(due);
        progress.late_after = Some(if due > now { due + TIMER_SLACK } else { due });
        (due > now).then_some(due)
    }

    /// False once the run is over, when the move must not be sent.
    pub fn sending(&self, turn: &v1::PlayerTurnRequest) -> bool {
        if self.counts(&turn.r#move) {
            let (mut progress, now) = (self.progress.lock(), Instant::now());
            progress.timed_from = Some(progress.late_after.map_or(now, |late| late.min(now)));
        }
        self.tally.start_move()
    }

    pub fn answered(&self, keys: &[String], is_made: bool) {
        let is_counted = is_made && self.counts(keys);
        self.tally.end_move(is_counted.then_some(self.number));
    }
}
