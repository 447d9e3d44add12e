use croupier_proto::Reason;
use croupier_table::Input;

use crate::room::*;

fn at_the_chance(people: u32) -> Room {
    let mut room = Room::open(paced(500, auction(3))).seat(people);
    for player_id in 1..=people {
        room.play(player_id.into(), "bid 1").unwrap();
    }
    while room.stage() == "bidding" {
        room.idle();
    }
    room
}

fn decline(room: &mut Room, slot: u32) {
    let (decision_id, keys) = (2, Vec::new());
    let declined = room.apply(Input::BotMove {
        slot,
        decision_id,
        keys,
    });
    assert_eq!(declined.unwrap().warning, None);
}

#[test]
fn a_chance_goes_to_the_first_to_answer() {
    let mut room = at_the_chance(3);
    assert!(room.table.decision(0).may_ignore);
    assert_eq!(
        room.apply(turn(2, "steal", 2)).unwrap().decisions_changed,
        0b111
    );
    assert_eq!(
        reason(room.apply(turn(1, "steal", 2))),
        Reason::StaleDecision
    );
}

#[test]
fn a_chance_lapses_with_nobody_asleep_and_then_the_pause_keeps_the_pace() {
    let mut room = at_the_chance(3);
    assert_eq!(types(&room.pass(TURN)), ["stage_changed"]);
    assert_eq!(room.stage(), "resting");
    assert_eq!(room.pass(499).step, None);
    room.pass(1);
    assert_eq!((room.stage(), room.mover()), ("bidding".into(), Some(1)));
}

#[test]
fn an_ai_that_declines_leaves_the_chance_to_the_others() {
    let mut room = at_the_chance(2);
    decline(&mut room, 2);
    room.restart();
    room.pass(1000);
    assert!(room.thinks().is_empty());
    assert_eq!(room.table.views(room.now).0.current_slots, [0, 1, 2]);
    room.play(1, "steal").unwrap();
}

#[test]
fn a_chance_ends_as_soon_as_every_ai_has_declined() {
    let mut room = at_the_chance(0);
    for slot in 0..3 {
        assert_eq!(room.stage(), "stealing");
        decline(&mut room, slot);
    }
    assert_eq!(room.stage(), "resting");
}

#[test]
fn an_outage_costs_nobody_their_chance() {
    let mut room = at_the_chance(3);
    room.now += 2 * TURN;
    room.apply(Input::Outages(vec![(None, room.now)])).unwrap();
    room.pass(29_999);
    room.apply(turn(3, "steal", 2)).unwrap();
}

#[test]
fn a_chance_ends_as_soon_as_every_person_has_declined() {
    let mut room = at_the_chance(3);
    for player_id in [1, 1, 2] {
        room.apply(turn(player_id, "", 2)).unwrap();
    }
    room.restart();
    assert_eq!(room.stage(), "stealing");
    assert_eq!(
        reason(room.apply(turn(1, "steal", 2))),
        Reason::StaleDecision
    );
    room.apply(turn(3, "", 2)).unwrap();
    assert_eq!(room.stage(), "resting");
    assert_eq!(reason(room.apply(turn(3, "", 2))), Reason::StaleDecision);
}

#[test]
fn a_move_that_is_due_cannot_be_declined() {
    let mut room = Room::open(auction(3)).seat(3);
    assert_eq!(reason(room.apply(turn(1, "", 1))), Reason::ParamInvalid);
}
