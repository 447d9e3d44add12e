use croupier_games::cards::{Card, Cards};
use croupier_games::{Hearts, catalog};
use croupier_rules::prelude::*;
use croupier_rules::{Level, Match, MoveError, Position};
use serde_json::json;

use crate::support::*;

/// Slot 0 has the two of clubs and no diamond; slot 1 has no club.
fn dealt(number: u32, stage: &str) -> Position<Hearts> {
    let hands = [
        "2C AC KC QC JC TC 9C 8C 2H 3H 2S 3S 4S",
        "2D 3D 4D 5D 6D 7D 8D 4H 5H 6H QS KS AS",
        "3C 4C 5C 9D TD JD 7H 8H 9H TH 5S 6S 7S",
        "6C 7C QD KD AD JH QH KH AH 8S 9S TS JS",
    ];
    let cards = |hand: &str| -> Cards { hand.split(' ').flat_map(str::parse::<Card>).collect() };
    let state = Hearts::new(Default::default(), 4, &mut rng(0));
    Position::at(state.with_deal(number, hands.map(cards)), 4, stage)
}

#[test]
fn each_illegal_card_is_refused_with_its_rule() {
    let game = &mut dealt(4, "playing");
    assert_eq!(rule(game, 0, "play AC"), "must_lead_two_of_clubs");
    assert_eq!(rule(game, 0, "play 2D"), "card_not_held");
    assert_eq!(rule(game, 0, "play 1X"), "not_on_offer");
    play(game, 0, "play 2C");
    assert_eq!(rule(game, 1, "play QS"), "no_points_on_first_trick");
    play(game, 1, "play 2D");
    let refusal = game.validate(2, &keys("play 9d")).unwrap_err();
    assert_eq!(refusal.to_string(), "you must follow clubs");
    assert_eq!(rule(game, 2, "play 9D"), "must_follow_suit");
    play(game, 2, "play 3C");
    play(game, 3, "play 7C");
    assert_eq!(rule(game, 3, "play AH"), "hearts_not_broken");
}

#[test]
fn the_queen_does_not_break_hearts_by_default() {
    let game = &mut dealt(4, "playing");
    let tricks = [0, 1, 2, 3, 3, 0, 1, 2].into_iter();
    for (slot, card) in tricks.zip(keys("2C 2D 3C 7C 6C AC QS 4C")) {
        play(game, slot, &format!("play {card}"));
    }
    assert_eq!(rule(game, 0, "play 2H"), "hearts_not_broken");
}

#[test]
fn a_wrong_verb_outranks_the_wrong_turn() {
    let game = dealt(4, "playing");
    let refusal = game.validate(1, &keys("pass 2D 3D 4D"));
    assert!(matches!(refusal, Err(MoveError::NoSuchVerb { .. })));
    let refusal = game.validate(1, &keys("play 2D"));
    assert_eq!(refusal, Err(MoveError::NotAwaited));
}

#[test]
fn the_pass_is_one_question_for_three_distinct_cards() {
    let game = dealt(1, "passing");
    let prompt = game.prompt(0, &[]).unwrap();
    let question = prompt.question.unwrap();
    assert_eq!(prompt.keys, ["pass"]);
    assert_eq!((question.options.len(), question.count), (13, 3));
    assert!(question.last);
    let rest = game.prompt(0, &keys("pass ac")).unwrap().question.unwrap();
    assert_eq!((rest.options.len(), rest.count, rest.last), (12, 2, true));
    assert_eq!(game.list_moves(0, 1000).unwrap().moves.len(), 286);
    assert_eq!(rule(&game, 0, "pass AC KC ac"), "chosen_twice");
    assert_eq!(rule(&game, 0, "pass AC KC QS"), "card_not_held");
    assert_eq!(rule(&game, 0, "pass AC KC"), "incomplete_move");
    assert_eq!(rule(&game, 0, "pass AC KC QC JC"), "too_many_keys");
}

#[test]
fn a_pass_shows_only_to_its_maker_until_the_exchange() {
    let game = &mut dealt(1, "passing");
    let before = [Some(1), None].map(|viewer| view(game, viewer));
    let typed = [" Pass ", "ac", "2h ", "KC"].map(String::from);
    let events = &mut Vec::new();
    let spelled = game.play(0, &typed, &mut rng(0), events).unwrap();
    assert_eq!(spelled, ["pass", "KC", "AC", "2H"]);
    assert_eq!(types(events), ["cards_passed"]);
    assert_eq!(events[0].data_for(Some(0)), r#"{"cards":["KC","AC","2H"]}"#);
    assert_eq!(events[0].data_for(Some(1)), "{}");
    assert_eq!([Some(1), None].map(|viewer| view(game, viewer)), before);
    assert_eq!(view(game, Some(0))["hand"].as_array().unwrap().len(), 10);

    play(game, 3, "pass QD KD AD");
    play(game, 1, "pass QS KS AS");
    play(game, 2, "pass 3C 4C 5C");
    assert_eq!(view(game, Some(1))["received"], json!(["KC", "AC", "2H"]));
    assert_eq!(game.stage(), "playing");
}

#[test]
fn passes_go_left_right_across_and_nowhere() {
    let game = &mut *start("hearts", r#"{"max_hands": 5, "target_score": 1000}"#, 4, 1);
    let (rng, mut hands) = (&mut rng(1), Vec::new());
    while let Some(events) = step(game, Level::Random, rng) {
        if events
            .iter()
            .any(|e| e.public_json == r#"{"stage":"playing"}"#)
        {
            let passed = view(game, Some(0))["passed"].clone();
            let receiver = (1..4).find(|&slot| view(game, Some(slot))["received"] == passed);
            let receiver = receiver.filter(|_| passed != json!([]));
            hands.push((view(game, None)["pass_direction"].clone(), receiver));
        }
    }
    let expected = json!([
        ["left", 1],
        ["right", 3],
        ["across", 2],
        ["none", null],
        ["left", 1]
    ]);
    assert_eq!(json!(hands), expected);
}

#[test]
fn the_game_ends_with_the_hand_that_reaches_the_target_and_the_lowest_wins() {
    let (game, rng) = (&mut *start("hearts", "", 4, 2), &mut rng(2));
    let mut worst = Vec::new();
    while let Some(events) = step(game, Level::Random, rng) {
        if types(&events).contains(&"hand_scored") {
            worst.extend((0..4).map(|slot| -game.score(slot)).max());
        }
    }
    assert!(worst.pop().unwrap() >= 100 && worst.pop().unwrap() < 100);
    let scores = view(game, None)["scores"].clone();
    let lowest = (0..4).min_by_key(|&slot| scores[slot].as_u64()).unwrap();
    assert_eq!(game.places(&[])[lowest], 1);
}

#[test]
fn a_bad_option_is_refused_by_name() {
    let hearts = catalog().get(" HEARTS ").unwrap();
    for (json, option) in [
        (r#"{"target_score": 0}"#, "target_score"),
        (r#"{"max_hands": -1}"#, "max_hands"),
        (r#"{"tutorial": "yes"}"#, "tutorial"),
        (r#"{"jokers": 2}"#, "jokers"),
        ("[]", ""),
    ] {
        let bad = hearts.check_options(json, 4).unwrap_err();
        assert_eq!(bad.option, option);
        assert!(bad.message.contains(option), "{bad}");
    }
}
