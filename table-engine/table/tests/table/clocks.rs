use croupier_proto::Reason;
use croupier_proto::link::NewTable;
use croupier_proto::time::timestamp;
use croupier_table::Input;

use crate::room::*;

/// Only the first player has yet to bid.
fn awaiting_one(new: NewTable) -> Room {
    let mut room = Room::full(new);
    room.play(2, "bid 1").unwrap();
    room
}

#[test]
fn running_out_of_time_counts_as_leaving_and_fires_once() {
    let mut room = awaiting_one(auction(2));
    assert_eq!(room.table.wake_at(), Some(START + TURN));
    assert_eq!(room.pass(TURN - 1).step, None);
    room.restart();
    assert_eq!(types(&room.pass(1)), ["player_slept"]);
    room.restart();
    assert_eq!(room.pass(1).step, None);
    assert!(room.table.decision(0).sleep && room.table.info().slots[0].sleep);
    assert_eq!(reason(room.apply(turn(1, "bid 1", 1))), Reason::Sleeping);
    assert_eq!(room.thinks().len(), 1);
}

#[test]
fn the_ai_makes_the_move_that_ran_out_of_time_even_if_the_player_wakes() {
    let mut room = awaiting_one(auction(2));
    room.pass(TURN);
    assert_eq!(types(&room.wake(1).unwrap()), ["player_woke"]);
    assert_eq!(room.table.decision(0), Default::default());
    assert_eq!(reason(room.play(1, "bid 1")), Reason::CurrentPlayer);
    room.idle();
    assert_eq!(room.stage(), "stealing");
    assert_eq!(room.table.decision(0).decision_id, 2);
}

#[test]
fn leaving_and_waking_never_restart_a_clock() {
    let mut room = awaiting_one(paced(TURN, auction(2)));
    let before = room.table.decision(0);
    assert_eq!(reason(room.wake(1)), Reason::NotSleeping);
    room.pass(1000);
    assert_eq!(types(&room.leave(1).unwrap()), ["player_slept"]);
    assert_eq!(room.leave(1).unwrap().step, None);
    assert_eq!(room.table.decision(0).decision_id, 0);
    room.pass(1000);
    room.wake(1).unwrap();
    assert_eq!(room.table.decision(0), before);
}

#[test]
fn an_answer_to_a_decision_that_the_player_took_back_is_dropped() {
    let mut room = awaiting_one(auction(2));
    room.leave(1).unwrap();
    let thought = answer(room.thinks().remove(0), 0);
    room.wake(1).unwrap();
    assert_eq!(room.apply(thought.clone()).unwrap().step, None);
    room.leave(1).unwrap();
    assert_eq!(room.thinks().len(), 1, "the AI is asked anew");
    assert!(room.apply(thought.clone()).unwrap().step.is_some());
    assert_eq!(room.apply(thought).unwrap().step, None);
}

#[test]
fn bots_keep_the_pace_across_a_restart() {
    let mut room = Room::open(paced(700, auction(2))).seat(1);
    room.restart();
    assert!(room.thinks().is_empty());
    assert_eq!(room.next_due(), Some(START + 700));
    assert_eq!(room.pass(700).step, None);
    assert_eq!(room.thinks().len(), 1);
}

#[test]
fn an_illegal_answer_of_an_ai_is_reported_and_the_game_goes_on() {
    let mut room = Room::open(auction(2)).seat(1);
    let (slot, decision_id, keys) = (1, 1, vec!["cheat".into()]);
    let effects = room
        .apply(Input::BotMove {
            slot,
            decision_id,
            keys,
        })
        .unwrap();
    assert_eq!(types(&effects), ["moved"]);
    assert!(effects.warning.unwrap().contains("illegal"));
}

#[test]
fn an_outage_leaves_time_on_a_clock_but_only_so_often() {
    let mut room = awaiting_one(auction(2));
    let mut outage = |after| {
        room.now += after;
        let effects = room.apply(Input::Outages(vec![(None, room.now)])).unwrap();
        room.restart();
        let left = room.table.wake_at().unwrap() - room.now;
        (effects.step.is_some(), effects.decisions_changed, left)
    };
    assert_eq!(outage(1000), (false, 0, TURN - 1000));
    for _ in 0..8 {
        assert_eq!(outage(100_000), (true, 0b1, 30_000));
    }
    assert_eq!(outage(20_000), (false, 0, 10_000));
    assert!(room.data("player_slept").is_empty());
}

#[test]
fn an_outage_gives_no_more_than_a_whole_turn() {
    let mut room = awaiting_one(NewTable {
        turn_time_ms: 1000,
        ..auction(2)
    });
    let ended = START + 9000;
    room.apply(Input::Outages(vec![(None, ended)])).unwrap();
    let deadline = Some(timestamp(ended + 1000));
    assert_eq!(room.table.decision(0).deadline, deadline);
    assert_eq!(room.table.views(ended).0.deadline, deadline);
}
