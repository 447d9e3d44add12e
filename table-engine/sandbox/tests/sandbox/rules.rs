use croupier_rules::{Awaits, Label, Level, MoveError, Question, kit::Check};
use croupier_sandbox::Mode;
use serde_json::{Value, json};

use crate::{Table, load, load_in, solo};

const MARKET: &str = include_str!("market.js");

fn question(table: &Table, keys: &[&str]) -> Question {
    let keys: Vec<String> = keys.iter().map(|&key| key.into()).collect();
    table.game.prompt(0, &keys).unwrap().question.unwrap()
}

fn rule(refusal: MoveError) -> &'static str {
    match refusal {
        MoveError::Illegal(reason) => reason.rule,
        other => panic!("{other}"),
    }
}

fn view(table: &Table, viewer: Option<usize>) -> Value {
    serde_json::from_str(&table.game.view_json(viewer)).unwrap()
}

#[test]
fn every_kind_of_question_prompts_refuses_and_reaches_the_move() {
    let mut table = Table::open(&*load(MARKET), 0);
    assert_eq!(
        question(&table, &["offer"]).labels,
        ["TEA".into(), "SALT".into()]
    );
    assert_eq!(question(&table, &["offer", "tea"]).count, 2);
    let begun = [
        "offer",
        " Tea ",
        "3",
        "1",
        "5",
        "salt:1,tea:2",
        "1",
        "  Grüß  dich ",
    ];
    assert_eq!(question(&table, &begun[..4]).numbers, Some(1..=9));
    assert_eq!(question(&table, &begun[..5]).amounts.unwrap().max, [2, 1]);
    assert_eq!(
        question(&table, &begun[..6]).labels,
        [Label::Player(0), Label::Player(1)]
    );
    assert_eq!(question(&table, &begun[..7]).text, Some(1..=12));

    assert_eq!(
        rule(table.play(0, &["offer", "GOLD"]).unwrap_err()),
        "no_gold"
    );
    assert_eq!(
        rule(
            table
                .play(0, &[&begun[..7], &["cheat"]].concat())
                .unwrap_err()
        ),
        "rude"
    );
    table.play(0, &begun).unwrap();
    let offer = json!({
        "good": "tea", "stalls": [1, 3], "price": 5, "gifts": {"tea": 2, "salt": 1}, "to": 1, "note": "Grüß dich",
    });
    assert_eq!(view(&table, None)["offer"], offer);
}

#[test]
fn secrets_stay_with_their_slots() {
    let mut table = Table::open(&*load(MARKET), 0);
    table.play(0, &["skip"]).unwrap();
    table.play(1, &["bid", "2"]).unwrap();
    assert_eq!(view(&table, Some(1))["bid"], 2);
    assert_eq!(
        view(&table, Some(0)),
        json!({"offer": null, "nods": 0, "purse": 4})
    );
    let sealed = table.events.last().unwrap();
    assert_eq!(
        [sealed.data_for(Some(1)), sealed.data_for(Some(0))],
        [r#"{"bid":2}"#, "{}"]
    );

    table.play(0, &["bid", "3"]).unwrap();
    let paid = table.events.last().unwrap();
    assert_eq!(
        [paid.data_for(Some(1)), paid.data_for(None)],
        [r#"{"left":2}"#, r#"{"left":null}"#]
    );
    assert_eq!(
        (table.game.awaits(), table.game.places(&[])),
        (None, vec![2, 1])
    );
}

#[test]
fn a_side_move_leaves_the_turn_as_it_is() {
    let mut table = Table::open(&*load(MARKET), 0);
    table.play(1, &["nod"]).unwrap();
    assert_eq!(
        (table.game.awaits(), &view(&table, None)["nods"]),
        (Some(Awaits::Turn(0)), &json!(1))
    );
    assert!(table.game.side_moves(1, 10).moves.is_empty());
}

#[test]
fn options_make_a_schema_and_are_refused_by_name() {
    let rules = load(MARKET);
    let schema: Value = serde_json::from_str(&rules.schemas().options).unwrap();
    assert_eq!(
        schema["properties"]["purse"],
        json!({"type": "integer", "minimum": 1, "maximum": 9, "default": 4})
    );
    for (options, name) in [
        (r#"{"purse": 10}"#, "purse"),
        (r#"{"purse": "4"}"#, "purse"),
        (r#"{"pace": "slow"}"#, "pace"),
        (r#"{"constructor": 1}"#, "constructor"),
        (r#"{"purse": 7}"#, "purse"),
        ("[]", ""),
    ] {
        assert_eq!(
            rules.check_options(options, 2).unwrap_err().option,
            name,
            "{options}"
        );
    }
    assert_eq!(
        rules.check_options(r#" {"purse": null, "pace": "brisk"} "#, 2),
        Ok(())
    );
}

#[test]
fn no_setup_that_a_player_sends_can_fail_the_game() {
    let rules = load(MARKET);
    assert_eq!(rules.check_setup("", 2, r#"{"savings": 0}"#), Ok(()));
    for setup in ["null", "{", r#"{"savings": 100}"#, "\"\\ud800\""] {
        assert!(rules.check_setup("", 2, setup).is_err(), "{setup}");
    }
}

#[test]
fn an_older_state_is_upgraded_and_a_newer_one_refused() {
    let upgrade = "version: 2, upgrade(saved) { saved.state.nods = 7; saved.stage = 'bidding'; return true },";
    let (old, new) = (
        load(MARKET),
        load(&MARKET.replace("slots: 2,", &format!("slots: 2, {upgrade}"))),
    );
    let (mut table, mut saved) = (Table::open(&*old, 0), Vec::new());
    table.game.save(&mut saved);
    table.game = new.load(&saved).unwrap();
    assert_eq!(
        (table.game.stage(), &view(&table, None)["nods"]),
        ("bidding", &json!(7))
    );
    saved.clear();
    table.game.save(&mut saved);
    assert!(old.load(&saved).is_err());
}

#[test]
fn an_upgrade_keeps_the_order_of_properties_and_every_value() {
    let values = "{ zebra: '😀'[0], ant: 0.1 + 0.7, moth: 1e21 / 3 }";
    let old = solo("", &format!("state.kept = {values};"));
    let new = old.replace("slots: 1,", "slots: 1, version: 3, upgrade: () => true,");
    let (mut table, mut saved) = (Table::open(&*load(&old), 0), Vec::new());
    let before = table.go();
    table.game.save(&mut saved);
    let upgraded = load(&new).load(&saved).unwrap();
    assert_eq!(upgraded.view_json(Some(0)), before);
}

#[test]
fn the_bots_rate_and_search() {
    let mut table = Table::open(&*load(MARKET), 0);
    table.play(0, &["skip"]).unwrap();
    let choice = |level| table.game.think(0, level).unwrap()(1, 1.0);
    // The ratings like high bids, and only a search sees that whoever keeps the most wins.
    assert_eq!(
        (choice(Level::Simple), choice(Level::Strong)),
        (
            vec!["bid".into(), "4".into()],
            vec!["bid".into(), "0".into()]
        )
    );
}

#[test]
fn the_kit_passes_a_sound_game_and_finds_a_leak() {
    let run = |code: &str| load_in(code, Mode::Strict).unwrap().kit().run();
    run(MARKET).unwrap();
    let leaky = MARKET.replace("_isRich: ", "_purses: state.purses, _isRich: ");
    assert_eq!(run(&leaky).unwrap_err().check, Check::Secrets);
}
