use serde_json::json;

use crate::room::*;

fn market(slots: u32) -> Room {
    Room::ordered(banked(100, 10, new_table("market", slots, "")))
}

fn play_all(room: &mut Room, moves: &[(i64, &str)]) {
    for &(player_id, keys) in moves {
        room.play(player_id, keys).unwrap();
        room.restart();
    }
}

#[test]
fn a_player_takes_back_the_moves_of_their_turn_one_by_one_and_gains_no_time() {
    for mut room in [market(2), Room::ordered(new_table("market", 2, ""))] {
        let (start, time) = (room.view(), room.time_left(0));
        play_all(&mut room, &[(1, "take ore"), (1, "discard ore:2")]);
        room.pass(7_000);
        let stale = room.table.decision(0).decision_id;
        play_all(&mut room, &[(1, "undo"), (1, " Undo ")]);
        assert_eq!((room.view(), room.time_left(0)), (start, time - 7_000));
        assert_eq!(rule(room.play(1, "undo")), "cannot_undo");
        assert!(room.apply(turn(1, "end", stale)).is_err());
        assert!(room.events().last().unwrap().seen_by(None, 0).reread_view);
    }
}

#[test]
fn nothing_goes_back_past_chance_or_a_secret_even_by_consent() {
    for last in ["roll", "open"] {
        let mut room = market(2);
        play_all(&mut room, &[(1, "take ore"), (1, last)]);
        assert!(room.table.decision(0).undo_moves.is_empty(), "{last}");
        play_all(
            &mut room,
            &[(1, "take ore"), (1, "ask_takeback"), (2, "accept_takeback")],
        );
        assert_eq!(rule(room.play(1, "ask_takeback")), "cannot_undo");
    }
}

#[test]
fn an_undo_and_an_offer_leave_the_next_roll_as_it_was() {
    let rolls = |detour: &[(i64, &str)]| {
        let mut room = market(2);
        for player_id in [1, 2, 1, 2] {
            let detour = detour.iter().filter(|_| player_id == 1);
            play_all(&mut room, &Vec::from_iter(detour.copied()));
            play_all(&mut room, &[(player_id, "roll"); 3]);
        }
        room.view()["stocks"].take()
    };
    assert_eq!(
        rolls(&[]),
        rolls(&[(1, "take ore"), (1, "undo"), (2, "offer 0 wood ore")])
    );
}

#[test]
fn a_takeback_needs_everybody_and_returns_no_time() {
    let mut room = market(3);
    room.pass(20_000);
    play_all(&mut room, &[(1, "end")]);
    room.pass(5_000);
    play_all(
        &mut room,
        &[(2, "end"), (1, "ask_takeback"), (3, "accept_takeback")],
    );
    assert_eq!(
        room.table.views(room.now).0.takeback.unwrap().waiting_slots,
        [1]
    );
    assert_eq!(room.banks(), [90_000, 105_000, 100_000]);
    play_all(&mut room, &[(2, "accept_takeback")]);
    assert_eq!(room.data("moves_undone"), [json!({"count": 2})]);
    assert_eq!(
        (room.mover(), room.banks()),
        (Some(1), vec![80_000, 95_000, 100_000])
    );
    play_all(&mut room, &[(1, "end")]);
    assert_eq!(room.banks(), [90_000, 95_000, 100_000]);
}

#[test]
fn a_request_ends_with_a_refusal_or_a_move_and_cannot_be_repeated_at_once() {
    let mut room = market(2);
    play_all(
        &mut room,
        &[(1, "end"), (1, "ask_takeback"), (2, "decline_takeback")],
    );
    assert_eq!(rule(room.play(1, "ask_takeback")), "cannot_undo");
    play_all(
        &mut room,
        &[(2, "take ore"), (1, "ask_takeback"), (2, "take ore")],
    );
    assert_eq!(rule(room.play(2, "accept_takeback")), "cannot_undo");
}

#[test]
fn a_trade_cannot_be_undone_without_consent() {
    let mut room = market(2);
    play_all(
        &mut room,
        &[
            (1, "take ore"),
            (1, "offer 1 ore wood"),
            (2, "accept ore wood"),
        ],
    );
    assert_eq!(room.table.decision(0).undo_moves, ["ask_takeback"]);
}

#[test]
fn bots_agree_at_once() {
    let mut room = Room::open(new_table("market", 2, "")).seat(1);
    while room
        .table
        .list_moves(croupier_proto::PlayerId(1), 1)
        .unwrap()
        .moves[0]
        .keys[0]
        != "take"
    {
        room.idle();
    }
    let before = room.view();
    room.play(1, "end").unwrap();
    room.idle();
    room.play(1, "ask_takeback").unwrap();
    assert_eq!(room.view(), before);
}
