//! When the pool can take another of the strong bots' searches.

use croupier_proto::time::Millis;

use super::{Entry, Kind, Pool, Role};

/// A worker rests for this long between searches. Each search ends in a move and a commit, which
/// run at normal priority. Without the rest, bots that think less would move more often and crowd
/// out people.
const REST: Millis = 3;
/// How many more workers are started while searches are stuck.
const SPARE_WORKERS: usize = 2;

fn stuck_at<T>(entry: &Entry<T>) -> Millis {
    match entry.assignment.kind {
        Kind::Search { stuck_after } => entry.sent_at + stuck_after,
        _ => Millis::MAX,
    }
}

impl<T> Pool<T> {
    /// For each searching worker that counts as busy now, the time at which it stops counting.
    fn taken_until(&self, now: Millis) -> impl Iterator<Item = Millis> {
        let workers = self.workers.values().filter(|w| w.role == Role::Search);
        let times = workers.map(|w| w.jobs.front().map_or(w.active_at + REST, stuck_at));
        times.filter(move |&time| time > now)
    }

    /// The tags of the searches that are under way.
    pub fn searches(&self) -> impl Iterator<Item = &T> {
        self.running(Role::Search)
            .map(|entry| &entry.assignment.tag)
    }

    pub fn can_search(&self, now: Millis) -> bool {
        self.taken_until(now).count() < self.budgets.searchers && !self.has_no_spare()
    }

    /// Whether no search can start until one of those that are stuck has ended.
    pub fn searches_are_stuck(&self, now: Millis) -> bool {
        self.has_no_spare() && self.taken_until(now).next().is_none()
    }

    /// When [`Self::can_search`] or [`Self::searches_are_stuck`] may next change without news from
    /// a worker.
    pub fn next_search_change(&self, now: Millis) -> Option<Millis> {
        self.taken_until(now).min()
    }

    fn has_no_spare(&self) -> bool {
        self.running(Role::Search).count() >= self.budgets.searchers + SPARE_WORKERS
    }
}
