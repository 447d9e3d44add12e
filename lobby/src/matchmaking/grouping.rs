//! Who plays with whom. The player who has waited longest chooses first, so nobody starves.

use std::collections::{BTreeMap, BTreeSet};

use croupier_proto::time::Millis;
use croupier_store::queue::Candidate;

use croupier_store::settlement::NEWCOMER;

/// How far from a player's rating their rivals may be, at first and for each second of waiting.
const FIRST_WINDOW: i64 = 100;
const WIDENING_PER_SECOND: i64 = 50;

/// Rating and index.
type Entry = (i64, usize);

/// Groups of indexes into `queue`, which is in order of arrival. A short group gets bots.
pub fn groups(queue: &[Candidate], now: Millis, max_groups: usize) -> Vec<Vec<usize>> {
    let entry = |index: usize| (queue[index].rating.unwrap_or(NEWCOMER), index);
    let kind = |index: usize| (&queue[index].search.game, queue[index].search.slot_count);
    let waited = |index: usize| (now - queue[index].search.since).max(0);
    let mut pools: BTreeMap<_, BTreeSet<Entry>> = BTreeMap::new();
    for index in 0..queue.len() {
        pools.entry(kind(index)).or_default().insert(entry(index));
    }

    let groups = queue.iter().enumerate().filter_map(|(first, candidate)| {
        let pool = pools
            .get_mut(&kind(first))
            .filter(|pool| pool.contains(&entry(first)))?;
        let window = FIRST_WINDOW + WIDENING_PER_SECOND * waited(first) / 1000;
        let size = candidate.search.slot_count as usize;
        let mut group: Vec<usize> = Vec::new();
        for index in nearest(pool, entry(first), window) {
            if group
                .iter()
                .all(|&other| queue[index].may_meet(&queue[other]))
            {
                group.push(index);
            }
            if group.len() == size {
                break;
            }
        }
        if group.len() < size {
            // Bots join only players who have each waited as long as they asked to.
            group.retain(|&index| {
                let fill_after = queue[index].search.fill_after;
                fill_after.is_some_and(|after| after <= waited(index))
            });
        }
        group.contains(&first).then(|| {
            for &index in &group {
                pool.remove(&entry(index));
            }
            group
        })
    });
    groups.take(max_groups).collect()
}

/// `centre`, then the others within `window` of it, by distance.
fn nearest(pool: &BTreeSet<Entry>, centre: Entry, window: i64) -> impl Iterator<Item = usize> {
    let mut below = pool.range((centre.0 - window, 0)..centre).rev().peekable();
    let mut above = pool.range(centre..(centre.0 + window + 1, 0)).peekable();
    std::iter::from_fn(move || {
        let distance = |entry: Option<&&Entry>| entry.map_or(u64::MAX, |e| e.0.abs_diff(centre.0));
        let closer = match distance(below.peek()) < distance(above.peek()) {
            true => below.next(),
            false => above.next(),
        };
        closer.map(|entry| entry.1)
    })
}

#[cfg(test)]
mod tests {
    use croupier_store::queue::Search;

    use super::*;

    fn wants(slot_count: u32, rating: i64, fill_after: Option<Millis>) -> Candidate {
        let game = "any".to_owned();
        Candidate {
            player: Default::default(),
            rating: Some(rating),
            blocked: Box::default(),
            search: Search {
                request: 0,
                game,
                slot_count,
                since: 0,
                fill_after,
            },
        }
    }

    #[test]
    fn the_first_in_line_gets_the_nearest_in_rating() {
        let queue = [1000, 1090, 960, 1100, 1500].map(|rating| wants(2, rating, None));
        assert_eq!(groups(&queue, 0, 10), [[0, 2], [1, 3]]);
        assert_eq!(groups(&queue, 0, 1), [[0, 2]]);
    }

    #[test]
    fn the_window_widens_with_the_wait() {
        let queue = [1000, 1600].map(|rating| wants(2, rating, None));
        assert!(groups(&queue, 9_999, 10).is_empty());
        assert_eq!(groups(&queue, 10_000, 10), [[0, 1]]);
    }

    #[test]
    fn games_and_sizes_are_not_mixed() {
        let mut queue = [2, 3, 2, 3, 2].map(|size| wants(size, 1000, None));
        queue[0].search.game = "other".to_owned();
        assert_eq!(groups(&queue, 60_000, 10), [[2, 4]]);
    }

    #[test]
    fn bots_come_when_asked_for_and_only_to_those_who_asked() {
        let queue = [Some(5000), None, Some(60_000), Some(5000)].map(|after| wants(6, 1000, after));
        assert!(groups(&queue, 4999, 10).is_empty());
        assert_eq!(groups(&queue, 5000, 10), [[0, 3]]);
    }

    #[test]
    fn a_late_arrival_gets_no_bots_before_their_own_wait_is_up() {
        let mut queue = [0, 1].map(|_| wants(4, 1000, Some(5000)));
        queue[1].search.since = 4000;
        assert_eq!(groups(&queue, 5000, 10), [[0]]);
        assert_eq!(groups(&queue, 9000, 10), [[0, 1]]);
    }
}
