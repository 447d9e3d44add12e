use serde::Serialize;
use tokio::time::Instant;

use super::tally::{Counts, Tally};

#[derive(Serialize)]
pub struct Report {
    seconds: f64,
    /// The moves that the server has acknowledged.
    moves: u64,
    moves_per_s: f64,
    /// From when a move was sent, or with a rate was due, until the next player sees it.
    p50_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    /// Failed attempts, retried ones included, and turns that ran out of time.
    errors: u64,
    games: u64,
    /// How many players received each event, on average. It is the number of slots if all goes well.
    told_per_event: f64,
    /// Tables without a move.
    stalled_tables: usize,
}

/// Reports on what has happened since it was last read.
pub struct Meter<'a> {
    tally: &'a Tally,
    since: Instant,
    before: Counts,
}

impl<'a> Meter<'a> {
    pub fn new(tally: &'a Tally) -> Self {
        Self {
            tally,
            since: Instant::now(),
            before: tally.counts(),
        }
    }

    pub fn read(&mut self) -> Report {
        let Self { since, before, .. } = std::mem::replace(self, Self::new(self.tally));
        let (seconds, now) = ((self.since - since).as_secs_f64(), &self.before);
        let latency = now.latency_micros.clone() - &before.latency_micros;
        let tables = now.moves_by_table.iter().zip(&before.moves_by_table);
        let moves_by_table = tables.map(|(now, before)| now - before);
        let moves = moves_by_table.clone().sum();
        let events = now.events - before.events;
        let told = now.events_received - before.events_received;
        Report {
            seconds: (seconds * 1e3).round() / 1e3,
            moves,
            moves_per_s: (moves as f64 / seconds * 10.0).round() / 10.0,
            p50_ms: latency.value_at_quantile(0.5) as f64 / 1e3,
            p99_ms: latency.value_at_quantile(0.99) as f64 / 1e3,
            max_ms: latency.value_at_quantile(1.0) as f64 / 1e3,
            errors: now.errors - before.errors,
            games: now.games - before.games,
            told_per_event: (told as f64 / events.max(1) as f64 * 100.0).round() / 100.0,
            stalled_tables: moves_by_table.filter(|&moves| moves == 0).count(),
        }
    }
}

impl Report {
    /// Takes the whole run's totals, which include moves that were answered after its end.
    pub fn count_late_moves(&mut self, totals: Counts) {
        self.moves = totals.moves_by_table.iter().sum();
        self.errors = totals.errors;
    }

    pub fn brief(&self) -> String {
        format!(
            "{:.0} moves/s, p50 {:.2} ms, p99 {:.2} ms, max {:.2} ms, {} errors",
            self.moves_per_s, self.p50_ms, self.p99_ms, self.max_ms, self.errors
        )
    }

    pub fn print(&self, as_json: bool) {
        if as_json {
            println!("{}", serde_json::json!(self));
        } else {
            let (moves, games, seconds) = (self.moves, self.games, self.seconds);
            println!(
                "{moves} moves and {games} games in {seconds:.1} s: {}",
                self.brief()
            );
        }
    }
}
