//! How long a strong bot seems to think. A forced move needs no search, so the true time would tell
//! the other players about the bot's hand wherever the table's pace is too short to hide it.

use std::{collections::VecDeque, sync::Arc};

use croupier_proto::time::Millis;
use rustc_hash::FxHashMap;

const REMEMBERED: usize = 64;
/// A search seems to take this many times as long as recent ones did. That hides nearly all, since
/// searches have the same budget of work.
const HEADROOM: f32 = 2.0;
/// A search that took longer was stalled by load, which must not slow bots once the load has gone.
const LONGEST_SEARCH: f32 = 1_000.0;

/// By game, the milliseconds that the latest searches would have taken at full effort.
#[derive(Default)]
pub struct SearchTimes(FxHashMap<Arc<str>, VecDeque<f32>>);

impl SearchTimes {
    /// The time from the start of a search to its move. It depends on earlier searches alone.
    pub fn apparent(&self, game: &str, effort: f32) -> Millis {
        let mut sorted = self.0.get(game).cloned().map_or(Vec::new(), Vec::from);
        sorted.sort_unstable_by(f32::total_cmp);
        // The longest sixteenth is left out, or one stall of the machine would slow every bot for a while.
        let long = sorted.iter().nth_back(sorted.len() / 16);
        long.map_or(0, |long| (long * HEADROOM * effort).ceil() as Millis)
    }

    pub fn record(&mut self, game: &Arc<str>, effort: f32, took: Millis) {
        let latest = self.0.entry(game.clone()).or_default();
        latest.truncate(REMEMBERED - 1);
        latest.push_front((took as f32 / effort).min(LONGEST_SEARCH));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_follows_the_game_and_the_effort_but_no_single_decision() {
        let mut times = SearchTimes::default();
        let mut millis = |game: &str, effort, took| {
            let time = times.apparent(game, effort);
            times.record(&game.into(), effort, took);
            time
        };
        for took in [0, 10, 0].repeat(30) {
            millis("cards", 1.0, took);
            millis("race", 1.0, took / 10);
        }
        for took in [0, 10, 500, 0] {
            assert_eq!(millis("cards", 1.0, took), 20);
        }
        assert_eq!(millis("cards", 0.5, 0), 10);
        assert_eq!(millis("race", 1.0, 0), 2);
        millis("stalled", 0.1, 9000);
        assert_eq!(millis("stalled", 1.0, 0), 2000);
    }
}
