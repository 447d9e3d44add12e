//! Places and chips.

use std::cmp::Ordering;

use crate::{Slot, Slots};

/// Each slot's place, given its score and team. A team ranks by its best score.
pub(crate) fn places(slots: &[(i64, Option<usize>)], resigned: &[(Slot, u32)]) -> Vec<u32> {
    let best = |&(score, team): &(i64, Option<usize>)| {
        let partners = slots.iter().filter(|o| team.is_some() && o.1 == team);
        partners.map(|partner| partner.0).max().unwrap_or(score)
    };
    let scores: Vec<i64> = slots.iter().map(best).collect();
    let fixed = |slot| resigned.iter().find(|(other, _)| *other == slot);
    // A team that resigned fills as many places as it has members.
    let is_taken = |place: &u32| {
        let members = |first: u32| resigned.iter().filter(|other| other.1 == first).count() as u32;
        (resigned.iter()).any(|&(_, first)| (first..first + members(first)).contains(place))
    };
    let by_score = |slot: Slot| {
        let better = |&other: &Slot| fixed(other).is_none() && scores[other] > scores[slot];
        let mut free = (1..).filter(|place| !is_taken(place));
        free.nth((0..scores.len()).filter(better).count())
            .expect("numbers do not run out")
    };
    let place = |slot| fixed(slot).map_or_else(|| by_score(slot), |&(_, place)| place);
    (0..scores.len()).map(place).collect()
}

/// The game's own payouts, checked, or else those by place.
///
/// A game's own payouts may be mild to a loser who is not yet far behind, which would make it pay
/// to resign early. So whoever resigned gets no more than their place is worth, and those in first
/// place divide the difference.
pub(crate) fn payouts(
    own: Option<Vec<i64>>,
    resigned: Slots,
    places: &[u32],
    teams: &[Option<usize>],
    stake: i64,
) -> Vec<i64> {
    let by_place = among_teams(places, teams, stake);
    let Some(mut payouts) = own else {
        return by_place;
    };
    let paid: i128 = payouts.iter().map(|&chips| i128::from(chips)).sum();
    assert!(
        payouts.len() == places.len()
            && payouts.iter().all(|&chips| chips >= 0)
            && paid == i128::from(stake) * places.len() as i128,
        "payouts {payouts:?} do not share out a stake of {stake} for each slot"
    );
    let mut difference = 0;
    for slot in resigned.iter() {
        difference += (payouts[slot] - by_place[slot]).max(0);
        payouts[slot] = payouts[slot].min(by_place[slot]);
    }
    let first = places.iter().min();
    let winners: Vec<Slot> = (0..places.len())
        .filter(|&s| Some(&places[s]) == first)
        .collect();
    let count = winners.len() as i64;
    for (nth, slot) in (0..).zip(winners) {
        payouts[slot] += difference / count + i64::from(nth < difference % count);
    }
    payouts
}

/// The chips that each slot gets back. Each slot's stake is split evenly among its rivals. Of each
/// pair of rivals, the better placed takes both parts, and a tie returns them. Odd chips go to the
/// best placed.
pub fn by_place(places: &[u32], stake: i64) -> Vec<i64> {
    among_teams(places, &vec![None; places.len()], stake)
}

/// As [`by_place`], but partners in the same place are not rivals. So with two teams, the losers
/// lose their whole stakes.
fn among_teams(places: &[u32], teams: &[Option<usize>], stake: i64) -> Vec<i64> {
    let rivals = |slot: Slot| {
        let side = move |of: Slot| teams[of].map(|team| (team, places[of]));
        let is_rival = move |&o: &Slot| o != slot && (side(o).is_none() || side(o) != side(slot));
        (0..places.len()).filter(is_rival)
    };
    let counts: Vec<i128> = (0..places.len())
        .map(|slot| rivals(slot).count() as i128)
        .collect();
    // Every stake splits into whole parts of this size, so each share is rounded only once.
    let is_whole = |parts: i128, count: i128| count == 0 || parts % count == 0;
    let parts = (counts.iter()).fold(
        1,
        |parts, &n| if is_whole(parts, n) { parts } else { parts * n },
    );
    let share = |slot: Slot| {
        let won = rivals(slot).map(|rival| match places[slot].cmp(&places[rival]) {
            Ordering::Less => parts / counts[rival],
            Ordering::Equal => 0,
            Ordering::Greater => -parts / counts[slot],
        });
        (i128::from(stake) * (parts + won.sum::<i128>()) / parts) as i64
    };
    let mut payouts: Vec<i64> = (0..places.len()).map(share).collect();
    let odd: i64 = payouts.iter().map(|chips| stake - chips).sum();
    let mut best_first: Vec<Slot> = (0..places.len()).collect();
    best_first.sort_by_key(|&slot| places[slot]);
    for &slot in best_first.iter().take(odd as usize) {
        payouts[slot] += 1;
    }
    payouts
}

#[cfg(test)]
mod tests {
    use super::Slots;

    const PAIRS: [Option<usize>; 4] = [Some(0), Some(1), Some(0), Some(1)];

    fn places(scores: impl Iterator<Item = i64>, resigned: &[(usize, u32)]) -> Vec<u32> {
        let slots: Vec<_> = scores.map(|score| (score, None)).collect();
        super::places(&slots, resigned)
    }

    fn payouts(own: Option<Vec<i64>>, places: &[u32], stake: i64) -> Vec<i64> {
        super::payouts(own, Slots::default(), places, &[None; 4], stake)
    }

    #[test]
    fn partners_share_the_place_of_their_best_score() {
        let slots: Vec<_> = [0, 5, 9, 6].into_iter().zip(PAIRS).collect();
        assert_eq!(super::places(&slots, &[]), [1, 3, 1, 3]);
        let slots = [5, 9, 0, 5, 9, 0]
            .into_iter()
            .zip([0, 1, 2].map(Some).repeat(2));
        let places = super::places(&slots.collect::<Vec<_>>(), &[(1, 3), (4, 3)]);
        assert_eq!(places, [1, 3, 5, 1, 3, 5]);
    }

    #[test]
    fn a_losing_team_pays_its_whole_stakes_to_its_rivals() {
        assert_eq!(
            super::among_teams(&[3, 1, 3, 1], &PAIRS, 100),
            [0, 200, 0, 200]
        );
        let one_against_three = [Some(0), Some(1), Some(1), Some(1)];
        let paid = |places: [u32; 4]| super::among_teams(&places, &one_against_three, 30);
        assert_eq!(paid([1, 2, 2, 2]), [120, 0, 0, 0]);
        assert_eq!(paid([4, 1, 1, 1]), [0, 40, 40, 40]);
        assert_eq!(super::among_teams(&[1, 1], &[Some(0); 2], 7), [7, 7]);
    }

    #[test]
    fn what_a_resigning_team_may_not_keep_goes_to_the_winners_alike() {
        let (own, resigned) = (Some(vec![200, 0, 200, 0]), Slots::from_iter([0, 2]));
        let paid = super::payouts(own, resigned, &[3, 1, 3, 1], &PAIRS, 100);
        assert_eq!(paid, [0, 200, 0, 200]);
    }

    #[test]
    fn ties_share_a_place_and_skip_the_next() {
        assert_eq!(places([5, 9, 9, -1].into_iter(), &[]), [3, 1, 1, 4]);
    }

    #[test]
    fn those_who_resigned_keep_their_places_whatever_the_score() {
        assert_eq!(
            places([9, 8, 1, 2].into_iter(), &[(0, 4), (1, 3)]),
            [4, 3, 2, 1]
        );
        assert_eq!(places([-1, -1, 9, 2].into_iter(), &[(2, 2)]), [3, 3, 2, 1]);
    }

    #[test]
    fn chips_are_shared_by_place_and_none_is_lost() {
        assert_eq!(payouts(None, &[2, 1], 10), [0, 20]);
        assert_eq!(payouts(None, &[1, 1, 1], 7), [7, 7, 7]);
        assert_eq!(payouts(None, &[1, 2, 3, 4], 30), [60, 40, 20, 0]);
        assert_eq!(payouts(None, &[4, 1, 1, 3], 10), [0, 17, 17, 6]);
    }

    #[test]
    #[should_panic(expected = "do not share out")]
    fn a_game_cannot_mint_chips() {
        payouts(Some(vec![21, 0]), &[1, 2], 10);
    }
}
