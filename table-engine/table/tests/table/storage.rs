use croupier_proto::{TableId, stored::Step};
use croupier_table::{Catalog, Chain, Input, LoadError, Table, describe, plain_state};
use serde_json::{Value, json};

use crate::auction::Auction;
use crate::room::*;

fn load(
    catalog: &Catalog,
    room: &Room,
    edit: impl Fn(String) -> String,
) -> Result<Table, LoadError> {
    let mut step: Step = room.steps().next_back().unwrap().clone();
    let settings = room.table.settings();
    let plain = plain_state(&settings, &step.state).unwrap().into_owned();
    step.state = edit(String::from_utf8(plain).unwrap()).into_bytes();
    Table::load(catalog, TableId(77), &settings, &step)
}

#[test]
fn states_are_stored_as_differences_and_each_is_read_back() {
    let mut room = Room::full(hearts());
    room.play_with(|_, _| 0);
    let (mut chain, mut stored, mut sizes) = (Chain::default(), Vec::new(), Vec::new());
    for plain in room.steps() {
        let mut step = plain.clone();
        chain.shorten(&mut step);
        let (part, is_difference) = step.take_state();
        sizes.push(part.len());
        stored = [&stored[..stored.len() * usize::from(is_difference)], &part].concat();
        assert_eq!(plain_state(&[], &stored).unwrap(), plain.state);
        assert!(stored.len() < 3 * plain.state.len());
        assert!(plain_state(&[], &stored[..stored.len() - 1]).is_err());
        // A table that is loaded goes on with the same chain.
        chain = Chain::read(&[], &stored).unwrap();
    }
    let whole: usize = room.steps().map(|step| step.state.len()).sum();
    assert!(
        4 * sizes.iter().sum::<usize>() < whole,
        "{sizes:?} of {whole}"
    );
}

#[test]
fn any_step_replays_the_table_as_it_was() {
    let mut room = Room::full(hearts());
    let mut seen = Vec::new();
    room.play_with(|room, _| {
        seen.push((
            room.history.len() - 1,
            room.table.views(0),
            room.table.next_index(),
        ));
        0
    });
    assert_eq!(seen.len(), 4 + 52);
    for (index, views, next_index) in seen {
        let step = room.steps().nth(index).unwrap();
        let past = Table::load(&catalog(), TableId(77), &room.table.settings(), step).unwrap();
        assert_eq!((past.views(0), past.next_index()), (views, next_index));
    }
}

#[test]
fn a_table_goes_on_under_new_rules_that_wait_for_something_else() {
    let mut room = Room::full(auction(2));
    room.play(1, "bid 3").unwrap();
    room.play(2, "bid 4").unwrap();
    room.table = load(&Catalog::new().with::<Auction<2>>(), &room, |json| json).unwrap();
    assert_eq!(room.view()["scores"], json!([6, 8]));
    assert!(room.table.wake_at().unwrap() <= room.now);
    room.pass(0);
    assert_eq!(
        (room.stage(), room.table.decision(0).decision_id),
        ("bidding".into(), 3)
    );

    let older = load(&catalog(), &room, |json| json).err().unwrap();
    assert!(
        older.to_string().contains("version 2 is unknown"),
        "{older}"
    );
}

#[test]
fn what_cannot_be_read_is_an_error_that_says_why() {
    let room = Room::full(auction(2));
    let error = |catalog, edit: fn(String) -> String| {
        load(&catalog, &room, edit).err().unwrap().to_string()
    };
    assert!(error(Catalog::new(), |json| json).contains("no game \"auction\""));
    assert!(error(catalog(), |_| r#"{"v":9}"#.into()).contains("format 9"));
    assert!(error(catalog(), |json| json[..20].into()).contains("corrupt"));
    assert!(error(catalog(), |json| json + "]").contains("corrupt"));
}

/// Applies `edit` to the room's last step, whose lines of JSON it gets as a list.
fn load_edited(room: &Room, edit: impl Fn(&mut Value)) -> Result<Table, LoadError> {
    load(&catalog(), room, |text| {
        let mut lines: Value = text.lines().map(|l| l.parse::<Value>().unwrap()).collect();
        edit(&mut lines);
        let lines = lines.as_array().unwrap().iter().map(Value::to_string);
        lines.collect::<Vec<_>>().join("\n")
    })
}

#[test]
fn a_record_that_parses_but_does_not_fit_its_table_is_corrupt() {
    let room = Room::full(auction(2));
    assert!(load_edited(&room, |_| {}).is_ok());
    let clock = |slot: i64, duty| json!([1, [[1, slot, [slot, "clock"], { "doing": duty }]]]);
    let end = |places, payouts| json!({ "finished": { "places": places, "payouts": payouts } });
    for (line, key, value) in [
        (0, "end", end(json!([1]), json!([0, 0]))),
        (0, "end", end(json!([1, 2]), json!([]))),
        (0, "end", end(json!([1, 2]), json!([i64::MIN, 0]))),
        (0, "drivers", clock(2, json!({ "think": 0 }))),
        (0, "drivers", clock(0, json!({ "think": i64::MIN }))),
        (0, "seats", json!([{ "a": u64::MAX }, {}])),
        (1, "slots", json!(u64::MAX)),
    ] {
        let loaded = load_edited(&room, |lines| lines[line][key] = value.clone());
        let error = loaded
            .err()
            .unwrap_or_else(|| panic!("{key} {value} loads"));
        assert!(error.to_string().contains("corrupt"), "{error}");
    }
}

#[test]
fn a_table_whose_settings_are_out_of_range_can_still_be_aborted() {
    let room = Room::full(auction(2));
    let stored = room.table.settings();
    let line = stored.split(|&byte| byte == b'\n').next().unwrap();
    for (key, value) in [
        ("slots", json!(u64::MAX)),
        ("timing", json!({ "bank": -1 })),
    ] {
        let mut settings: Value = serde_json::from_slice(line).unwrap();
        settings[key] = value;
        let settings = settings.to_string();
        let mut table = Table::from_info(room.table.info(), settings.as_bytes(), 9).unwrap();
        let reason = "damaged".into();
        table.apply(Input::Abort { reason }, None, 0).unwrap();
        assert!(table.status().is_over(), "{key}");
    }
}

#[test]
fn a_stored_answer_to_no_request_swallows_no_input() {
    let mut room = Room::full(auction(2));
    room.table = load_edited(&room, |lines| lines[0]["once"] = json!([[0, 0, 0, null]])).unwrap();
    assert!(room.pass(TURN).step.is_some());
}

#[test]
fn an_aborted_table_has_nothing_due_though_its_drivers_share_an_id() {
    let mut room = Room::full(auction(2));
    let drivers = json!([1, [
        [1, 0, [0, "holder"], { "doing": "player" }],
        [1, 1, [1, "holder"], { "doing": "player" }],
        [1, 0, [0, "clock"], { "doing": { "think": 0 } }],
        [1, 1, [1, "clock"], { "doing": { "think": 0 } }],
    ]]);
    room.table = load_edited(&room, |lines| lines[0]["drivers"] = drivers.clone()).unwrap();
    let reason = String::new();
    room.apply(Input::Abort { reason }).unwrap();
    assert_eq!((room.table.wake_at(), room.thinks().len()), (None, 0));
}

#[test]
#[should_panic(expected = "each slot must have a place")]
fn a_game_that_ranks_too_few_slots_is_at_fault() {
    let mut room = Room::full(new_table("dice", 3, r#"{"max_rounds":1}"#));
    room.table = load_edited(&room, |lines| lines[1]["slots"] = 2.into()).unwrap();
    room.resign(1).unwrap();
    room.resign(2).unwrap();
}

#[test]
fn the_catalog_is_described_with_sizes_and_schemas() {
    let games = describe(&Catalog::new().with::<Auction<2>>()).games;
    assert_eq!(
        (
            games[0].state_version,
            games[0].min_slots,
            games[0].max_slots
        ),
        (2, 2, 4)
    );
    assert!(games[0].options_schema.contains("endless") && games[0].view_schema.contains("scores"));
}
