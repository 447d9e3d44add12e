//! Dragging a game to its move bound.

use crate::room::*;

/// The first player is a point ahead.
fn ahead() -> Room {
    let mut room = Room::ordered(staked(10, new_table("lever", 2, "")));
    room.play(1, "score").unwrap();
    room
}

const PULL: usize = 0;
const PASS: usize = 2;

#[test]
fn a_leader_who_moves_back_and_forth_until_the_bound_loses() {
    let mut room = ahead();
    room.play_with(|room, _| if room.mover() == Some(1) { PULL } else { PASS });
    assert_eq!(room.outcome(), Some((vec![(1, 2, 0), (2, 1, 20)], true)));
}

#[test]
fn it_saves_nobody_who_is_behind_though_they_pass_the_turn_now_and_then() {
    let (mut room, mut moves) = (ahead(), 0);
    room.play_with(|room, _| {
        moves += 1;
        if room.mover() == Some(2) && moves % 8 != 0 {
            PULL
        } else {
            PASS
        }
    });
    assert_eq!(room.outcome(), Some((vec![(1, 1, 20), (2, 2, 0)], true)));
}

#[test]
fn a_game_that_both_drag_out_is_unrated_and_returns_its_stakes() {
    let mut room = ahead();
    room.play_with(|_, _| PASS);
    assert_eq!(room.outcome(), Some((vec![(1, 1, 10), (2, 2, 10)], false)));
    assert!(!room.stored().info().rated);
}
