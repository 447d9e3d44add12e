//! Clocks for whole turns, stages' own times, and what a timeout does.

use croupier_proto::{Reason, link, time, v1};
use croupier_table::Input;
use serde_json::json;

use crate::room::*;

fn lever() -> link::NewTable {
    new_table("lever", 2, "")
}

fn outage(room: &mut Room, began: Option<i64>) {
    let ended = room.now;
    room.apply(Input::Outages(vec![(began, ended)])).unwrap();
}

#[test]
fn a_turn_of_many_moves_runs_on_one_bank_and_earns_one_increment() {
    let mut room = Room::ordered(banked(100, 5, lever()));
    room.pass(10_000);
    room.play(1, "pull").unwrap();
    assert_eq!(room.time_left(0), 90_000);
    room.restart();
    room.pass(20_000);
    assert_eq!(room.banks(), [70_000, 100_000]);
    room.play(1, "pass").unwrap();
    room.pass(1_000);
    assert_eq!(room.banks(), [75_000, 99_000]);
    room.play(2, "pass").unwrap();
    assert_eq!(room.time_left(0), 75_000);
}

#[test]
fn the_time_for_a_turn_is_spent_before_the_bank_and_is_not_saved() {
    let mut new = banked(100, 0, lever());
    new.clock.as_mut().unwrap().per_turn = Some(time::duration(10_000));
    let mut room = Room::ordered(new);
    room.pass(6_000);
    room.play(1, "pull").unwrap();
    room.pass(6_000);
    room.play(1, "pass").unwrap();
    room.pass(1_000);
    room.play(2, "pass").unwrap();
    assert_eq!((room.time_left(0), room.banks()[1]), (108_000, 100_000));
}

#[test]
fn a_late_move_does_not_beat_a_fallen_flag() {
    let mut room = Room::ordered(forfeiting(banked(10, 0, new_table("market", 2, ""))));
    room.now += 10_000;
    assert_eq!(rule(room.play(1, "end")), "out_of_time");
    assert_eq!(rule(room.play(1, "offer 1 wood ore")), "out_of_time");
    assert_eq!(
        reason(room.play(2, "offer 0 wood ore")),
        Reason::Unavailable
    );
    room.pass(0);
    assert_eq!(room.data("player_resigned"), [json!({"reason": "timeout"})]);
    assert_eq!((room.places(), room.banks()), (vec![2, 1], vec![0, 10_000]));
}

#[test]
fn leaving_is_no_way_round_a_forfeit() {
    let mut room = Room::ordered(forfeiting(banked(10, 0, lever())));
    room.leave(1).unwrap();
    room.play_out();
    assert_eq!((room.now, room.places()), (START + 10_000, vec![2, 1]));
}

#[test]
fn a_game_may_call_a_timeout_a_draw_and_so_are_two_at_once() {
    let mut room = Room::ordered(staked(10, forfeiting(lever())));
    for (player_id, keys) in [(1, "score"), (2, "pull")] {
        room.play(player_id, keys).unwrap();
    }
    room.play_out();
    assert_eq!(room.outcome(), Some((vec![(1, 1, 10), (2, 1, 10)], true)));

    let mut room = Room::ordered(forfeiting(hearts()));
    room.play_out();
    assert_eq!((room.now, room.places()), (START + TURN, vec![1; 4]));
}

#[test]
fn a_player_whose_bank_is_gone_can_still_wake_and_move() {
    let mut room = Room::ordered(banked(10, 0, lever()));
    room.pass(10_000);
    while room.mover() != Some(2) {
        room.idle();
    }
    room.wake(1).unwrap();
    room.play(2, "pass").unwrap();
    assert_eq!(room.time_left(0), 5_000);
}

#[test]
fn an_outage_costs_no_time_and_is_given_back_once() {
    let mut room = Room::ordered(forfeiting(banked(100, 0, lever())));
    room.now += 630_000;
    for _ in 0..2 {
        outage(&mut room, Some(START + 30_000));
        room.restart();
        assert_eq!(room.time_left(0), 72_000, "with 2 s to reconnect");
    }
    room.now += 500;
    outage(&mut room, Some(START + 30_000));
    assert_eq!(room.time_left(0), 72_000);

    room.play(1, "pass").unwrap();
    room.now += 500_000;
    outage(&mut room, None);
    room.play(2, "pass").unwrap();
    assert_eq!(room.banks(), [72_000, 100_000]);
}

#[test]
fn a_stage_has_its_own_time_and_a_default_move_keeps_its_player_awake() {
    let mut room = Room::ordered(banked(600, 0, new_table("clues", 4, "")));
    assert_eq!(room.table.info().on_timeout(), v1::OnTimeout::DefaultMove);
    room.play(1, "clue ship").unwrap();
    assert_eq!(room.time_left(2), 90_000);
    let effects = room.pass(90_000);
    assert_eq!(
        types(&effects),
        ["player_timed_out", "moved", "stage_changed"]
    );
    assert_eq!(
        (room.table.decision(2).sleep, room.banks()[2]),
        (false, 600_000)
    );
    // This stage has no default move.
    assert_eq!(types(&room.pass(600_000)), ["player_slept"]);
}

#[test]
fn a_table_of_days_keeps_its_time_in_such_a_stage_and_through_an_outage() {
    let turn_time_ms = 86_400_000;
    let mut room = Room::ordered(link::NewTable {
        turn_time_ms,
        ..new_table("clues", 4, "")
    });
    room.play(1, "clue ship").unwrap();
    assert_eq!(room.time_left(2), turn_time_ms);
    room.now += 7_200_000;
    outage(&mut room, Some(START + 3_600_000));
    assert_eq!(room.time_left(2), turn_time_ms - 3_600_000);
}
