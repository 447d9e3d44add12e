use croupier_proto::{PlayerId, TableId, link};
use croupier_table::Input;

use crate::room::*;

const SETUP: &str = r#"{"good": "ore", "note": "hush"}"#;

fn join_with(player_id: i64, json: &str) -> Input {
    let setup_json = json.to_owned();
    Input::Join {
        player: link::Player {
            setup_json,
            ..player(player_id)
        },
        invite_code: String::new(),
        slot: None,
    }
}

fn sees_the_setup(room: &Room, player_id: i64) -> bool {
    let slot = room.table.info().slot_of(player_id);
    let mut views = room.table.views(room.now).1.into_iter();
    views.any(|view| Some(view.slot_index) == slot && view.json.contains("hush"))
}

#[test]
fn a_bad_setup_is_refused_with_its_cause_and_takes_no_seat() {
    let mut room = Room::open(new_table("market", 2, ""));
    for (json, cause) in [
        (r#"{"good": "tea"}"#, "nobody sells tea"),
        (r#"{"good": 3}"#, "good: invalid type"),
        ("{", "not JSON"),
    ] {
        let refusal = room.apply(join_with(1, json)).unwrap_err();
        assert_eq!(refusal.get("field"), Some("setup_json"));
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    assert!(room.table.info().slots.is_empty());
    let refusal = Room::open(hearts()).apply(join_with(1, SETUP)).unwrap_err();
    assert!(refusal.message.contains("hearts takes no setup"));
}

#[test]
fn a_setup_reaches_its_own_view_alone_and_follows_its_player_to_a_rematch() {
    let mut room = Room::open(new_table("market", 2, ""));
    room.apply(join_with(1, SETUP)).unwrap();
    room.restart();
    room.apply(join(2, "")).unwrap();
    assert!(sees_the_setup(&room, 1) && !sees_the_setup(&room, 2));
    let shown = format!("{:?}{:?}", room.table.info(), Vec::from_iter(room.events()));
    assert!(!shown.contains("hush"));

    room.resign(2).unwrap();
    let rematch = Input::Rematch {
        player_id: PlayerId(2),
        table_id: TableId(78),
        replaces: None,
    };
    let next = Room::full(room.apply(rematch).unwrap().rematch.unwrap());
    assert!(sees_the_setup(&next, 1) && !sees_the_setup(&next, 2));
}

#[test]
fn whoever_takes_a_freed_slot_does_not_get_its_setup() {
    let mut room = Room::open(new_table("market", 2, ""));
    room.apply(join_with(2, SETUP)).unwrap();
    room.leave(2).unwrap();
    let room = room.seat(0);
    assert!(!String::from_utf8_lossy(&room.table.settings()).contains("hush"));
}
