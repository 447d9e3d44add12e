use croupier_games::Spades;
use croupier_games::cards::{Card, Cards};
use croupier_games::spades::Tally;
use croupier_rules::prelude::*;
use croupier_rules::{Level, Match, Position};
use serde_json::{Value, json};

use crate::support::*;

/// Slot 0 bids and leads first. Slot 1 has no club, and slot 3 no diamond.
const HANDS: [&str; 4] = [
    "AC KC QC JC TC 9C 8C 2H 3H 2D 2S 3S 4S",
    "3D 4D 5D 6D 7D 8D 9D 4H 5H 6H QS KS AS",
    "2C 3C 4C TD JD QD KD AD 7H 8H 5S 6S 7S",
    "5C 6C 7C 9H TH JH QH KH AH 8S 9S TS JS",
];

fn dealt(hands: [&str; 4]) -> Position<Spades> {
    let cards = |hand: &str| -> Cards { hand.split(' ').flat_map(str::parse::<Card>).collect() };
    let state = Spades::new(Default::default(), 4, &mut rng(0));
    Position::at(state.with_deal(hands.map(cards)), 4, "bidding")
}

/// Whoever is awaited makes each of these moves, in turn.
#[track_caller]
fn in_turn(game: &mut dyn Match, verb: &str, answers: &str) {
    for answer in keys(answers) {
        let slot = game.awaits().and_then(Awaits::turn).unwrap();
        play(game, slot, &format!("{verb} {answer}"));
    }
}

fn simple_move(game: &dyn Match) -> String {
    let slot = game.awaits().and_then(Awaits::turn).unwrap();
    game.think(slot, Level::Simple).unwrap()(0, 1.0).join(" ")
}

#[test]
fn everybody_bids_once_from_nil_to_thirteen_and_the_first_bidder_leads() {
    let game = &mut dealt(HANDS);
    let question = game.prompt(0, &[]).unwrap().question.unwrap();
    assert_eq!(question.options, keys("0 1 2 3 4 5 6 7 8 9 10 11 12 13"));
    assert_eq!(rule(game, 0, "bid 14"), "not_on_offer");
    in_turn(game, "bid", "3 0");
    assert_eq!(view(game, None)["bids"], json!([3, 0, null, null]));
    in_turn(game, "bid", "2 13");
    assert_eq!(game.stage(), "playing");
    assert_eq!(game.awaits(), Some(Awaits::Turn(0)));
}

#[test]
fn each_illegal_card_is_refused_with_its_rule_and_a_spade_trumps() {
    let game = &mut dealt(HANDS);
    in_turn(game, "bid", "3 3 3 3");
    assert_eq!(rule(game, 0, "play 2S"), "spades_not_broken");
    assert_eq!(rule(game, 0, "play AS"), "card_not_held");
    in_turn(game, "play", "AC QS");
    assert_eq!(rule(game, 2, "play 5S"), "must_follow_suit");
    in_turn(game, "play", "2C 5C");
    assert_eq!(view(game, None)["tricks"], json!([0, 1, 0, 0]));
    // Spades are broken now. A card of another suit never takes a trick.
    in_turn(game, "play", "KS 5S 8S 2S  3D TD AH 2D");
    assert_eq!(view(game, None)["tricks"], json!([0, 2, 1, 0]));
}

#[test]
fn a_hand_of_nothing_but_spades_may_lead_one() {
    let suit = |suit: char| {
        "23456789TJQKA"
            .chars()
            .map(move |rank| format!("{rank}{suit} "))
    };
    let hands = ['S', 'H', 'D', 'C'].map(|letter| suit(letter).collect::<String>());
    let game = &mut dealt(hands.each_ref().map(String::as_str));
    in_turn(game, "bid", "13 0 0 1");
    in_turn(game, "play", "2S");
    while game.stage() == "playing" {
        step(game, Level::Random, &mut rng(0));
    }
    assert_eq!(view(game, None)["scores"], json!([230, 90]));
}

#[test]
fn contracts_nils_and_bags_are_scored() {
    // Each partner's bid and tricks, the bags before, and then the points and the new bags.
    for (partners, old_bags, points, bags) in [
        ([(3, 1), (4, 6)], 0, 70, 0),
        ([(3, 4), (4, 5)], 0, 72, 2),
        ([(3, 3), (4, 3)], 9, -70, 0),
        ([(3, 4), (4, 5)], 8, -28, 2),
        ([(0, 0), (4, 5)], 0, 141, 1),
        ([(0, 0), (4, 3)], 0, 60, 0),
        // A nil bidder's tricks are bags, and do not save the partner's contract.
        ([(0, 2), (4, 3)], 0, -138, 2),
        ([(0, 0), (0, 0)], 0, 200, 0),
        ([(0, 6), (0, 7)], 9, -387, 13),
    ] {
        let tally = Tally::of(partners, old_bags);
        assert_eq!((tally.points, tally.bags), (points, bags), "{partners:?}");
    }
}

/// The `hand_scored` events of a game among bots, and its places.
fn played_out(options: &str, level: Level) -> (Vec<Value>, Vec<u32>) {
    let (game, rng) = (&mut *start("spades", options, 4, 2), &mut rng(2));
    let mut hands = Vec::new();
    while let Some(events) = step(game, level, rng) {
        let scored = events.iter().filter(|e| e.event_type == "hand_scored");
        hands.extend(scored.map(|e| serde_json::from_str::<Value>(&e.public_json).unwrap()));
    }
    (hands, game.places(&[]))
}

#[test]
fn the_game_ends_when_a_team_is_500_from_zero_and_partners_share_their_place() {
    for level in [Level::Simple, Level::Random] {
        let (hands, places) = played_out("", level);
        let scores = |hand: &Value| [0, 1].map(|team| hand["scores"][team].as_i64().unwrap());
        let has_crossed = |hand| scores(hand).iter().any(|score| score.abs() >= 500);
        assert_eq!(hands.iter().position(has_crossed), Some(hands.len() - 1));
        let [first, second] = scores(hands.last().unwrap());
        let expected = if first > second { [1, 3] } else { [3, 1] };
        assert_eq!(places, expected.repeat(2));

        let bags = hands.iter().map(|hand| hand["tallies"][0]["bags"].as_u64());
        let bags: u64 = bags.flatten().sum();
        assert_eq!(hands.last().unwrap()["bags"][0], bags % 10);
    }
}

#[test]
fn max_hands_ends_the_game_early() {
    assert_eq!(played_out(r#"{"max_hands": 2}"#, Level::Simple).0.len(), 2);
}

#[test]
fn the_simple_bot_bids_nil_on_a_hand_of_low_cards_and_covers_its_partners_nil() {
    let game = &mut dealt([
        "2C 3C 4C 5C 2D 3D 4D 5D 2H 3H 4H 5H 2S",
        "6C 7C 8C 6D 7D 8D 6H 7H 8H 3S 4S 5S 6S",
        "9C TC JC 9D TD JD 9H TH JH 7S 8S 9S TS",
        "QC KC AC QD KD AD QH KH AH JS QS KS AS",
    ]);
    assert_eq!(simple_move(game), "bid 0");

    // Slot 0's ace leads the trick, and only a trump from its partner can take it away.
    let game = &mut dealt([HANDS[0], HANDS[2], HANDS[1], HANDS[3]]);
    in_turn(game, "bid", "0 3 3 3");
    in_turn(game, "play", "AC 2C");
    assert_eq!(simple_move(game), "play QS");
}
