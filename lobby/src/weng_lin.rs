//! Ratings by the Weng-Lin system, which takes any number of players, teams and ties.

use croupier_proto::stored::Share;
use croupier_store::settlement::{NEWCOMER, StoredRating};
use skillratings::{
    MultiTeamOutcome,
    weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team},
};

/// Beating a player who stands this far below proves nothing. Otherwise wins over new accounts,
/// which cost nothing, would add up to any rating.
const OUTCLASSES_BY: i64 = 800;
const POINTS_PER_UNIT: f64 = 40.0;
const MILLION: f64 = 1e6;

type Rated = (Option<StoredRating>, Share);

pub fn rate(players: &[Rated]) -> Vec<StoredRating> {
    players
        .iter()
        .map(|player| rate_one(player, players))
        .collect()
}

fn rate_one(player @ (before, share): &Rated, all: &[Rated]) -> StoredRating {
    let estimate = |(skill, _): &Rated| {
        skill.map_or_else(WengLinRating::default, |skill| WengLinRating {
            rating: skill.mean as f64 / MILLION,
            uncertainty: skill.deviation as f64 / MILLION,
        })
    };
    let shown = |(skill, _): &Rated| skill.map_or(NEWCOMER, |skill| skill.rating);
    // A side plays as the average of its members, so that sides of different sizes compare.
    let side_of = |of: &Rated| -> Vec<&Rated> {
        let is_partner = |other: &&Rated| {
            let (theirs, own) = (&other.1, &of.1);
            own.team.is_some() && (theirs.team, theirs.place) == (own.team, own.place)
        };
        all.iter()
            .filter(|other| std::ptr::eq(*other, of) || is_partner(other))
            .collect()
    };
    let strength = |side: &[&Rated]| {
        let mean = |part: fn(WengLinRating) -> f64| {
            side.iter().map(|one| part(estimate(one))).sum::<f64>() / side.len() as f64
        };
        WengLinRating {
            rating: mean(|skill| skill.rating),
            uncertainty: mean(|skill| skill.uncertainty),
        }
    };
    let standing =
        |side: &[&Rated]| side.iter().map(|one| shown(one)).sum::<i64>() / side.len() as i64;
    let has_played = |side: &[&Rated]| side.iter().any(|one| !one.1.barely_played);
    let own = side_of(player);
    // Whoever leaves the game to the AI, or hardly plays it, can lose by it but not gain.
    let may_gain = !share.absent && has_played(&own);
    let counts = |rivals: &Vec<&Rated>| {
        let place = rivals[0].1.place;
        let is_outclassed =
            place > share.place && standing(rivals) <= shown(player) - OUTCLASSES_BY;
        let is_worthy = !std::ptr::eq(rivals[0], own[0]) && has_played(rivals) && !is_outclassed;
        place < share.place || may_gain && is_worthy
    };
    let sides = all
        .iter()
        .filter_map(|one| Some(side_of(one)).filter(|side| std::ptr::eq(side[0], one)));
    let old = estimate(player);
    let together = WengLinRating {
        rating: strength(&own).rating,
        ..old
    };
    let rivals = sides
        .filter(counts)
        .map(|side| ([strength(&side)], side[0].1.place));
    let field: Vec<_> = std::iter::once(([together], share.place))
        .chain(rivals)
        .collect();
    let teams: Vec<_> = field
        .iter()
        .map(|(team, place)| (&team[..], MultiTeamOutcome::new(*place as usize)))
        .collect();
    let mut new = weng_lin_multi_team(&teams, &WengLinConfig::new())[0][0];
    new.rating = old.rating + (new.rating - together.rating);
    // Their deviation must not shrink either, since that alone would raise the rating.
    if !may_gain {
        new.uncertainty = old.uncertainty;
    }
    // The skill that the player almost surely has, so that luck in a few games tops no list.
    let points = |skill: WengLinRating| {
        NEWCOMER + ((skill.rating - 3.0 * skill.uncertainty) * POINTS_PER_UNIT).round() as i64
    };
    // Nobody can do better than first place, even if they share it with a weaker player.
    let (skill, rating) = match share.place == 1 && points(new) <= shown(player) || new == old {
        true => (old, shown(player)),
        false => (new, points(new)),
    };
    StoredRating {
        rating,
        mean: (skill.rating * MILLION).round() as i64,
        deviation: (skill.uncertainty * MILLION).round() as i64,
        games_played: before.map_or(0, |skill| skill.games_played) + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(players: &[(Option<StoredRating>, u32)]) -> Vec<StoredRating> {
        rate_with(false, players)
    }

    fn rate_with(absent: bool, players: &[(Option<StoredRating>, u32)]) -> Vec<StoredRating> {
        let share = |place| Share {
            place,
            absent,
            ..Share::default()
        };
        super::rate(&Vec::from_iter(
            players.iter().map(|&(skill, place)| (skill, share(place))),
        ))
    }

    fn idle(place: u32) -> Share {
        Share {
            place,
            barely_played: true,
            ..Share::default()
        }
    }

    #[test]
    fn a_rival_who_barely_played_lifts_nobody_and_pays_for_it_at_any_table_size() {
        for slots in 2..=8 {
            for winner in [
                Share {
                    place: 1,
                    ..Share::default()
                },
                idle(1),
            ] {
                let quitters = (2..=slots).map(|place| (None, idle(place)));
                let players = Vec::from_iter([(None, winner)].into_iter().chain(quitters));
                let after = super::rate(&players);
                assert_eq!(after[0].rating, NEWCOMER);
                assert!(after[1..].iter().all(|quitter| quitter.rating < NEWCOMER));
            }
            let all_tied = super::rate(&vec![(None, idle(1)); slots as usize]);
            assert!(all_tied.iter().all(|player| player.rating == NEWCOMER));
        }
    }

    #[test]
    fn partners_are_rated_as_one_side_against_the_other() {
        let strong = Some(rate(&[(None, 1), (None, 2)])[0]);
        let after = |partner: Option<StoredRating>| {
            let share = |(place, team)| Share {
                place,
                team: Some(team),
                ..Share::default()
            };
            let shares = [(1, 0), (3, 1), (1, 0), (3, 1)].map(share);
            super::rate(&Vec::from_iter(
                [None, None, partner, None].into_iter().zip(shares),
            ))
        };
        let duel = rate(&[(None, 1), (None, 2)]);
        assert_eq!(after(None), [duel[0], duel[1], duel[0], duel[1]]);
        // A win with a strong partner proves less, and so does a loss to one.
        assert!(after(strong)[0].rating < duel[0].rating);
        assert!(after(strong)[1].mean > duel[1].mean);
    }

    #[test]
    fn first_place_never_lowers_a_rating() {
        for others in [&[1][..], &[1, 3, 4], &[1, 1, 1], &[2, 3, 4]] {
            let mut best = rate(&[(None, 1), (None, 2), (None, 3), (None, 4)])[0];
            for _ in 0..12 {
                let newcomers = others.iter().map(|&place| (None, place));
                let after = rate(&Vec::from_iter(
                    [(Some(best), 1)].into_iter().chain(newcomers),
                ))[0];
                assert!(
                    after.rating >= best.rating,
                    "{others:?}: {best:?} to {after:?}"
                );
                best = rate(&[(Some(after), 1), (None, 2)])[0];
            }
        }
    }

    #[test]
    fn an_absent_player_loses_but_never_gains() {
        let skills = rate_with(true, &[(None, 1), (None, 2)]);
        assert_eq!(skills[0].rating, NEWCOMER);
        assert!(skills[1].rating < rate(&[(None, 1), (None, 2)])[1].rating);
    }

    #[test]
    fn no_number_of_wins_over_new_accounts_earns_a_high_rating() {
        for slots in [2, 4, 8] {
            let mut players = Vec::from_iter((1..=slots).map(|place| (None, place)));
            let mut ratings = Vec::new();
            for _ in 0..500 {
                let winner = rate(&players)[0];
                players[0].0 = Some(winner);
                ratings.push(winner.rating);
            }
            let last_gain = ratings.partition_point(|&rating| rating < NEWCOMER + OUTCLASSES_BY);
            assert_eq!(ratings[last_gain], ratings[499]);

            // A worthy rival still counts, and so does a loss.
            players[1].0 = players[0].0;
            assert!(rate(&players)[0].rating > ratings[499]);
            assert!(rate(&[(players[0].0, 2), (None, 1)])[0].rating < ratings[499]);
        }
    }

    #[test]
    fn new_accounts_add_nothing_to_a_game_between_two_who_outclass_them() {
        let strong = Some(StoredRating {
            rating: NEWCOMER + OUTCLASSES_BY,
            mean: 35_000_000,
            deviation: 5_000_000,
            games_played: 9,
        });
        let alone = rate(&[(strong, 1), (strong, 2)]);
        let padded = rate(&[(strong, 1), (strong, 2), (None, 3), (None, 4)]);
        for index in [0, 1] {
            assert_eq!(padded[index].rating, alone[index].rating);
        }
    }

    #[test]
    fn a_better_place_earns_a_better_rating_and_ties_earn_the_same() {
        let skills = rate(&[(None, 4), (None, 1), (None, 2), (None, 2)]);
        let [last, first, tied, also_tied] = [0, 1, 2, 3].map(|index| skills[index].rating);
        assert!(first > tied && tied > last && last < NEWCOMER && first > NEWCOMER);
        assert_eq!(tied, also_tied);
        assert!(skills.iter().all(|skill| skill.games_played == 1));
    }

    #[test]
    fn an_upset_moves_ratings_more_than_an_expected_win() {
        let mut pair = rate(&[(None, 1), (None, 2)]);
        for _ in 0..5 {
            pair = rate(&[(Some(pair[0]), 1), (Some(pair[1]), 2)]);
        }
        let (strong, weak) = (pair[0], pair[1]);
        let expected = rate(&[(Some(strong), 1), (Some(weak), 2)])[0];
        let upset = rate(&[(Some(strong), 2), (Some(weak), 1)])[1];
        assert!(upset.mean - weak.mean > expected.mean - strong.mean);
        assert_eq!(upset.games_played, 7);
    }
}
