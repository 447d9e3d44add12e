use croupier_proto::{PlayerId, TableId, link};
use croupier_table::Input;
use serde_json::json;

use crate::room::*;

fn clues(slots: u32) -> link::NewTable {
    new_table("clues", slots, "")
}

fn teams(room: &Room) -> Vec<Option<u32>> {
    room.table
        .info()
        .slots
        .iter()
        .map(|slot| slot.team)
        .collect()
}

fn say_to_team(room: &mut Room, player_id: i64) -> Applied {
    let (player_id, text) = (PlayerId(player_id), "lead spades".into());
    room.apply(Input::SayToTeam { player_id, text })
}

#[test]
fn a_team_resigns_as_one_and_loses_its_stakes_to_the_other() {
    let mut room = Room::ordered(staked(100, clues(4)));
    assert_eq!(teams(&room), [0, 1, 0, 1].map(Some));
    room.resign(3).unwrap();
    assert_eq!(
        room.data("player_resigned"),
        [json!({}), json!({"reason": "team"})]
    );
    let shares = vec![(1, 3, 0), (2, 1, 200), (3, 3, 0), (4, 1, 200)];
    assert_eq!(room.outcome(), Some((shares, true)));
    let outcome = room.history.last().unwrap().outcome.as_ref().unwrap();
    assert!(
        outcome
            .shares
            .iter()
            .map(|share| share.team)
            .eq(teams(&room))
    );
}

#[test]
fn a_bot_resigns_with_its_partner() {
    let mut room = Room::open(clues(4)).seat(1);
    room.resign(1).unwrap();
    let slots = room.table.info().slots;
    assert_eq!(slots.iter().filter(|slot| slot.resigned).count(), 2);
    assert!(
        slots
            .iter()
            .all(|slot| slot.resigned == (slot.place == Some(3)))
    );
}

#[test]
fn team_chat_is_stored_for_partners_alone() {
    let mut room = Room::ordered(clues(4));
    say_to_team(&mut room, 2).unwrap();
    let said = room.events().last().unwrap();
    let reads = |viewer| said.seen_by(viewer, 0).data_json.contains("lead spades");
    let viewers = [Some(0), Some(1), Some(2), Some(3), None];
    assert_eq!(viewers.map(reads), [false, true, false, true, false]);
}

#[test]
fn there_is_no_team_chat_while_slots_may_change_hands() {
    let mut room = Room::open(clues(4));
    room.apply(join(1, "")).unwrap();
    assert_eq!(
        say_to_team(&mut room, 1).unwrap_err().get("field"),
        Some("audience")
    );
}

#[test]
fn a_rematch_keeps_partners_together_in_other_slots() {
    for (slots, next) in [(4, vec![3, 0, 1, 2]), (5, vec![4, 3, 0, 1, 2])] {
        let mut room = Room::ordered(banked(60, 1, clues(slots)));
        room.resign(1).unwrap();
        let rematch = Input::Rematch {
            player_id: PlayerId(1),
            table_id: TableId(78),
            replaces: None,
        };
        let new = room.apply(rematch).unwrap().rematch.unwrap();
        assert_eq!((new.slots, new.clock), (next, room.table.info().clock));
    }
}

#[test]
fn a_secret_team_shows_in_nothing_until_it_shares_the_result() {
    let mut room = Room::ordered(staked(30, new_table("lever", 4, "")));
    assert_eq!(
        say_to_team(&mut room, 1).unwrap_err().get("field"),
        Some("audience")
    );
    assert_eq!(
        types(&room.resign(2).unwrap()),
        ["player_resigned", "player_slept"]
    );
    assert_eq!(teams(&room), [None; 4]);

    let mut room = Room::ordered(staked(30, new_table("lever", 4, "")));
    room.play_with(|room, _| if room.mover() == Some(1) { 1 } else { 2 });
    assert_eq!(teams(&room), [0, 0, 0, 1].map(Some));
    let shares = vec![(1, 1, 40), (2, 1, 40), (3, 1, 40), (4, 4, 0)];
    assert_eq!(room.outcome(), Some((shares, true)));
}
