//! Who plays with whom. The player who has waited longest chooses first, so nobody starves.

use std::collections::{BTreeMap, BTreeSet};

use croupier_proto::time::Millis;
use croupier_store::queue::{Candidate, Search};
use croupier_store::settlement::NEWCOMER;
use prost::Message;

use super::{
    search,
    seats::{self, Party},
};

/// How far from a player's rating their rivals may be, at first and for each second of waiting.
const FIRST_WINDOW: i64 = 100;
const WIDENING_PER_SECOND: i64 = 50;

/// How many of the nearest parties are tried for one table, since some may not fit its teams.
const MOST_TRIED: usize = 256;

/// A party's mean rating, and its index.
type Entry = (i64, usize);

/// What players must agree on to meet.
fn kind(search: &Search) -> (&str, u32, Vec<u8>) {
    (
        &search.game,
        search.slot_count,
        search::times(search).encode_to_vec(),
    )
}

/// In order of arrival. Friends beyond the size that they gave begin another party.
fn parties(queue: &[Candidate]) -> Vec<Party> {
    let (mut parties, mut gathering) = (Vec::new(), BTreeMap::<_, Party>::new());
    for (index, Candidate { search, .. }) in queue.iter().enumerate() {
        let (code, size) = (search.wishes.party, search.wishes.party_size.max(1));
        let party = gathering.entry((kind(search), code, size)).or_default();
        party.push(index);
        if party.len() == size as usize {
            parties.push(std::mem::take(party));
        }
    }
    parties
}

/// The parties of each table. `queue` is in order of arrival. A short table gets bots.
pub fn groups(queue: &[Candidate], now: Millis, max_groups: usize) -> Vec<Vec<Party>> {
    let parties = parties(queue);
    let members = |index: usize| parties[index].iter().map(|&member| &queue[member]);
    // A party waits from when its last member came.
    let search = |index: usize| &queue[parties[index][parties[index].len() - 1]].search;
    let waited = |index: usize| (now - search(index).since).max(0);
    let entry = |index: usize| {
        let ratings = members(index).map(|member| member.rating.unwrap_or(NEWCOMER));
        (ratings.sum::<i64>() / parties[index].len() as i64, index)
    };
    let sizes = |group: &[usize]| Vec::from_iter(group.iter().map(|&index| parties[index].len()));
    let mut pools: BTreeMap<_, BTreeSet<Entry>> = BTreeMap::new();
    for index in 0..parties.len() {
        pools
            .entry(kind(search(index)))
            .or_default()
            .insert(entry(index));
    }

    let groups = (0..parties.len()).filter_map(|first| {
        let pool = pools
            .get_mut(&kind(search(first)))
            .filter(|pool| pool.contains(&entry(first)))?;
        let window = FIRST_WINDOW + WIDENING_PER_SECOND * waited(first) / 1000;
        let is_full = |group: &[usize]| {
            sizes(group).iter().sum::<usize>() == search(first).slot_count as usize
        };
        let mut group = Vec::new();
        for index in nearest(pool, entry(first), window).take(MOST_TRIED) {
            let gets_on =
                |&other: &usize| members(index).all(|one| members(other).all(|o| one.may_meet(o)));
            let is_welcome = group.iter().all(gets_on);
            group.push(index);
            if !is_welcome || !seats::fit(search(first), &sizes(&group)) {
                group.pop();
            } else if is_full(&group) {
                break;
            }
        }
        if !is_full(&group) {
            // Bots join only players who have each waited as long as they asked to.
            group.retain(|&index| {
                let is_due = |after: Millis| after <= waited(index);
                members(index).all(|member| member.search.fill_after.is_some_and(is_due))
            });
        }
        (group.contains(&first) && seats::fit(search(first), &sizes(&group))).then(|| {
            for &index in &group {
                pool.remove(&entry(index));
            }
            group.iter().map(|&index| parties[index].clone()).collect()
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
    use super::*;

    fn groups(queue: &[Candidate], now: Millis, most: usize) -> Vec<Vec<usize>> {
        let groups = super::groups(queue, now, most);
        groups.iter().map(|parties| parties.concat()).collect()
    }

    /// For two against two.
    fn in_party(party: u64, party_size: u32) -> Candidate {
        let mut candidate = wants(4, 1000, None);
        let wishes = &mut candidate.search.wishes;
        (wishes.party, wishes.party_size, wishes.teams) = (party, party_size, vec![0, 1, 0, 1]);
        candidate
    }

    #[test]
    fn a_party_is_matched_whole_and_only_once_all_have_come() {
        let queue = [(7, 2), (0, 0), (0, 0), (0, 0), (7, 2)].map(|(code, n)| in_party(code, n));
        assert!(groups(&queue[..4], 0, 10).is_empty());
        let queue = [(7, 2), (8, 2), (0, 0), (7, 2), (0, 0)].map(|(code, n)| in_party(code, n));
        assert_eq!(groups(&queue, 0, 10), [[2, 0, 3, 4]]);
    }

    #[test]
    fn players_who_want_different_clocks_do_not_meet() {
        let mut queue = [0; 3].map(|_| wants(2, 1000, None));
        queue[1].search.wishes.table = Some(croupier_proto::link::NewTable {
            turn_time_ms: 5_000,
            ..Default::default()
        });
        assert_eq!(groups(&queue, 0, 10), [[0, 2]]);
    }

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
                ..Search::default()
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
