//! The API as a table uses it.

use croupier_rules::prelude::*;
use croupier_rules::{Catalog, Event, Level, LoadError, Match, MoveError, Position, Rules, kit};

use crate::auction::{Auction, Market};

fn rules() -> std::sync::Arc<dyn Rules> {
    Catalog::new().with::<Auction>().get("auction").unwrap()
}

fn keys(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// Three slots, of which the last two hold a veto.
fn last_lot(purse: i64) -> Position<Auction> {
    let market = Market {
        purses: vec![purse; 3],
        won: vec![0; 3],
        lots: 1,
        best: None,
    };
    let vetoes = vec![false, true, true];
    Position::at(Auction { market, vetoes }, 3, "bidding")
}

fn play(game: &mut dyn Match, slot: Slot, text: &str) -> Result<Vec<Event>, MoveError> {
    let mut events = Vec::new();
    game.play(slot, &keys(text), &mut Rng::seed_from_u64(0), &mut events)?;
    Ok(events)
}

fn after_bids(bids: [i64; 3]) -> Position<Auction> {
    let mut game = last_lot(10);
    for (slot, bid) in bids.iter().enumerate() {
        play(&mut game, slot, &format!("bid {bid}")).unwrap();
    }
    game
}

#[test]
fn the_auction_passes_the_kit() {
    kit::check::<Auction>();
}

#[test]
fn a_number_is_asked_as_a_range_and_refused_outside_it() {
    let game = last_lot(10);
    let prompt = game.prompt(0, &[]).unwrap();
    let question = prompt.question.unwrap();
    assert_eq!(prompt.keys, ["bid"]);
    assert_eq!((question.numbers, question.last), (Some(0..=10), true));
    assert_eq!(game.validate(0, &keys("BID +07")), Ok(keys("bid 7")));
    for (key, rule) in [
        ("11", "too_poor"),
        ("-1", "out_of_range"),
        ("1.5", "out_of_range"),
        ("99999999999999999999", "out_of_range"),
    ] {
        let refusal = game.validate(0, &["bid".into(), key.into()]);
        assert!(matches!(refusal, Err(MoveError::Illegal(reason)) if reason.rule == rule));
    }
}

#[test]
fn a_vast_range_is_listed_in_part_and_bots_still_choose_from_it() {
    let game = last_lot(i64::MAX);
    let list = game.list_moves(0, 5).unwrap();
    assert_eq!((list.moves.len(), list.truncated), (5, true));
    assert!(!last_lot(4).list_moves(0, 5).unwrap().truncated);
    for level in [Level::Random, Level::Simple, Level::Strong] {
        let keys = game.think(0, level).unwrap()(1, 0.1);
        assert!(game.validate(0, &keys).is_ok(), "{level:?}");
    }
}

#[test]
fn a_sealed_move_leaves_the_other_decisions_standing_and_survives_a_load() {
    let mut game = last_lot(10);
    let wait_id = game.wait_id();
    let events = play(&mut game, 1, "bid 7").unwrap();
    assert_eq!(events[0].event_type, "moved");
    assert_eq!(events[0].data_for(Some(1)), r#"{"move":["bid","7"]}"#);
    assert_eq!(events[0].data_for(Some(0)), "{}");
    assert_eq!(game.wait_id(), wait_id);

    let mut json = Vec::new();
    game.save(&mut json);
    let game = &mut *rules().load(&json).unwrap();
    assert_eq!(play(game, 1, "bid 8"), Err(MoveError::NotAwaited));
    play(game, 2, "bid 6").unwrap();
    play(game, 0, "bid 5").unwrap();
    assert!(game.view_json(None).contains(r#""best":[7,1]"#));
    assert!(game.wait_id() > wait_id);
}

#[test]
fn a_chance_to_react_goes_to_the_first_to_answer() {
    let game = &mut after_bids([9, 1, 1]);
    let asked = Slots::from_iter([1, 2]);
    assert_eq!(game.awaits(), Some(Awaits::Reaction(asked)));
    let events = play(game, 2, "ВЕТО").unwrap();
    assert_eq!(
        (&*events[0].event_type, &*events[0].public_json),
        ("vetoed", "{}")
    );
    assert!(play(game, 1, "вето").is_err());
    assert_eq!(game.places(&[]), [1, 1, 1]);
}

#[test]
fn a_chance_to_react_lapses_and_asks_those_who_cannot_too() {
    let (game, events) = (&mut after_bids([1, 9, 1]), &mut Vec::new());
    assert!(
        game.prompt(0, &[])
            .unwrap()
            .question
            .unwrap()
            .options
            .is_empty()
    );
    assert!(game.think(0, Level::Strong).unwrap()(1, 1.0).is_empty());
    game.proceed(&mut Rng::seed_from_u64(0), events);
    assert_eq!(events[0].data_for(Some(1)), r#"{"price":9}"#);
    assert_eq!(events[0].data_for(Some(2)), r#"{"price":null}"#);
    assert_eq!((game.stage(), game.places(&[])), (FINISHED, vec![2, 1, 2]));
}

#[test]
fn the_strong_bot_finds_a_winning_bid_with_no_heuristic() {
    let mut state = last_lot(10).game().clone();
    state.market.purses = vec![9, 9, 10];
    let game = Position::at(state, 3, "bidding");
    for seed in 0..3 {
        let bid = game.think(2, Level::Strong).unwrap()(seed, 1.0);
        assert_eq!(bid, ["bid", "10"]);
    }
}

fn stored(version: u32, stage: &str, sealed: &str) -> Vec<u8> {
    let market = r#"{"purses":[3,4],"won":[1,0],"lots":2,"best":null}"#;
    let head = format!(r#""v":{version},"stage":"{stage}","slots":2,"moves":2"#);
    format!(r#"{{{head},"sealed":[{sealed}],"state":{{"market":{market}}}}}"#).into_bytes()
}

#[test]
fn an_old_state_is_upgraded_version_by_version_and_plays_on() {
    let game = &mut Position::<Auction>::load(&stored(1, "offers", r#"[0,["bid","3"]]"#)).unwrap();
    play(game, 1, "bid 4").unwrap();
    assert_eq!(game.stage(), "objecting");
    let mut json = Vec::new();
    game.save(&mut json);
    assert!(json.starts_with(br#"{"v":3,"#));
}

#[test]
fn a_sealed_move_that_new_rules_forbid_is_asked_for_again() {
    let game = rules().load(&stored(2, "bidding", r#"[0,["bid","99"]]"#));
    assert_eq!(
        game.unwrap().awaits(),
        Some(Awaits::Together(Slots::all(2)))
    );
}

#[test]
fn an_unknown_version_or_stage_or_a_corrupt_record_is_refused() {
    let error = |json: &[u8]| rules().load(json).err().unwrap();
    for version in [0, 4] {
        let error = error(&stored(version, "bidding", ""));
        assert!(matches!(error, LoadError::Version { found, .. } if found == version));
        assert_eq!(error.to_string().contains("`upgrade`"), version == 0);
    }
    assert!(matches!(
        error(&stored(2, "offers", "")),
        LoadError::Stage(_)
    ));
    assert!(matches!(
        error(&stored(3, "bidding", "")),
        LoadError::Corrupt(_)
    ));
}

#[test]
fn a_game_can_refuse_options_for_a_number_of_slots() {
    assert_eq!(rules().check_options(r#"{"lots": 3}"#, 3), Ok(()));
    let bad = rules().check_options(r#"{"lots": 3}"#, 4).unwrap_err();
    assert_eq!(bad.option, "lots");
}
