use croupier_proto::link::reply::Answer;
use croupier_proto::v1::{BotLevel, TableStatus};
use croupier_proto::{PlayerId, Reason, TableId};
use croupier_table::{Input, Table, stored_game, stored_stage};
use serde_json::json;

use crate::room::*;

fn faulty(place: &str) -> Room {
    let options = format!(r#"{{"fault":"{place}"}}"#);
    Room::open(staked(10, new_table("auction", 2, &options)))
}

fn assert_aborted_cleanly(room: &Room) {
    let last = room.history.last().unwrap();
    assert_eq!(types(last).last(), Some(&"table_aborted"));
    assert_eq!(room.outcome(), Some((vec![(1, 0, 10), (2, 0, 10)], false)));
    assert_eq!(room.stored().status(), TableStatus::Aborted);
}

#[test]
fn the_stakes_are_shared_by_place() {
    let mut room = Room::full(staked(10, auction(3)));
    for _ in 0..2 {
        for (player_id, bid) in [(1, "bid 5"), (2, "bid 1"), (3, "bid 5")] {
            room.play(player_id, bid).unwrap();
        }
        room.pass(TURN);
    }
    assert_eq!(room.data("table_finished"), [json!({"places": [1, 3, 1]})]);
    assert_eq!(
        room.outcome(),
        Some((vec![(1, 1, 15), (2, 3, 0), (3, 1, 15)], true))
    );
    let slots = room.table.info().slots;
    assert_eq!(
        (slots[0].winnings, slots[1].winnings, slots[1].place),
        (5, -10, Some(3))
    );
}

#[test]
fn chat_stays_open_for_five_minutes_after_the_end() {
    let mut room = Room::full(auction(2));
    room.resign(1).unwrap();
    for wait in [0, 5 * 60_000 - 1] {
        room.now += wait;
        assert_eq!(types(&room.say(1, "gg").unwrap()), ["said"]);
        room.restart();
    }
    room.now += 1;
    assert_eq!(reason(room.say(2, "gg")), Reason::GameState);
}

#[test]
fn a_table_with_a_bot_is_not_rated() {
    let mut room = Room::open(auction(3)).seat(2);
    room.play_out();
    assert_eq!(
        (room.table.status(), room.outcome()),
        (TableStatus::Finished, None)
    );
}

#[test]
fn a_player_who_leaves_the_game_to_the_ai_counts_as_absent() {
    let mut room = Room::full(auction(3));
    room.leave(2).unwrap();
    room.play_with(|_, _| 0);
    let outcome = room
        .history
        .iter()
        .find_map(|effects| effects.outcome.as_ref());
    let absent = outcome.unwrap().shares.iter().map(|share| share.absent);
    assert_eq!(absent.collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn a_player_who_resigns_has_barely_played_until_their_tenth_move() {
    for (moves, barely) in [(0, true), (9, true), (10, false)] {
        let mut room = Room::full(hearts());
        let mut made = 0;
        while made < moves {
            let mover = room.mover().unwrap();
            room.play(mover, &room.moves(mover)[0]).unwrap();
            made += u32::from(mover == 1);
        }
        (1..4).for_each(|player_id| _ = room.resign(player_id).unwrap());
        let outcome = room.history.last().unwrap().outcome.as_ref().unwrap();
        assert_eq!(outcome.shares[0].barely_played, barely, "{moves}");
    }
}

#[test]
fn a_game_that_would_go_on_for_ever_is_ranked_at_its_move_bound() {
    let mut room = Room::full(new_table("auction", 2, r#"{"endless":true}"#));
    room.play_out();
    assert_eq!(room.table.status(), TableStatus::Finished);
    assert_eq!((room.places().len(), room.outcome()), (2, None));
}

#[test]
fn resigning_takes_the_lowest_free_place_until_one_is_left() {
    let mut room = Room::full(auction(3));
    assert_eq!(
        types(&room.resign(2).unwrap()),
        ["player_resigned", "player_slept"]
    );
    assert_eq!(room.table.info().slots[1].place, Some(3));
    assert_eq!(reason(room.wake(2)), Reason::GameState);
    assert_eq!(reason(room.resign(2)), Reason::GameState);
    assert_eq!(reason(room.play(2, "bid 1")), Reason::Sleeping);
    assert_eq!(room.thinks().len(), 1);
    room.resign(1).unwrap();
    assert_eq!(room.data("table_finished"), [json!({"places": [2, 3, 1]})]);
    assert_eq!(room.table.decision(2), Default::default());
}

#[test]
fn a_game_may_pay_its_own_way_but_resigning_never_gains_by_it() {
    let gentle = || Room::full(staked(10, new_table("auction", 2, r#"{"gentle":true}"#)));
    let (mut played, mut resigned) = (gentle(), gentle());
    played.play_out();
    assert!(
        played
            .outcome()
            .unwrap()
            .0
            .iter()
            .all(|share| share.2 == 10)
    );
    resigned.resign(1).unwrap();
    assert_eq!(
        resigned.outcome(),
        Some((vec![(1, 2, 0), (2, 1, 20)], true))
    );
}

#[test]
fn a_table_that_may_not_start_returns_the_stake_that_filled_it() {
    let mut room = faulty("new");
    room.apply(join(1, "")).unwrap();
    room.table.forbid_start();
    let effects = room.apply(join(2, "")).unwrap();
    assert_eq!(
        (effects.answer, effects.transfer),
        (Answer::SlotIndex(1), Some((PlayerId(2), -10)))
    );
    assert_aborted_cleanly(&room);
}

#[test]
fn a_table_is_aborted_without_its_game_and_only_once() {
    let mut room = faulty("view").seat(2);
    let (settings, step) = (room.table.settings(), room.steps().next_back().unwrap());
    assert_eq!(stored_game(&settings), "auction");
    assert_eq!(stored_stage(&settings, &step.state), "bidding");
    room.table = Table::load_without_game(TableId(77), &settings, step).unwrap();
    let abort = Input::Abort {
        reason: "broken".into(),
    };
    room.apply(abort.clone()).unwrap();
    assert_eq!(room.apply(abort).unwrap().step, None);
    assert_eq!(room.data("table_aborted"), [json!({"reason": "broken"})]);
    assert_eq!((room.stage(), room.mover()), ("finished".into(), None));
    assert_aborted_cleanly(&room);
}

#[test]
fn a_quota_stops_an_unattended_game_only_if_no_chips_or_ratings_depend_on_it() {
    let status_once_stopped = |mut room: Room, people| {
        (1..=people).for_each(|player_id| drop(room.leave(player_id).unwrap()));
        room.apply(Input::StopUnattended).unwrap();
        room.table.status()
    };
    for stake in [0, 10] {
        let room = Room::full(staked(stake, hearts()));
        assert_eq!(status_once_stopped(room, 4), TableStatus::Playing);
    }
    let against_bots = || Room::open(hearts()).seat(1);
    assert_eq!(status_once_stopped(against_bots(), 0), TableStatus::Playing);
    assert_eq!(status_once_stopped(against_bots(), 1), TableStatus::Aborted);
}

#[test]
fn everybody_who_asks_for_a_rematch_gets_the_same_table() {
    let mut room = Room::open(paced(300, auction(3)));
    room.add_bot(CREATOR, BotLevel::Random).unwrap();
    let mut room = room.seat(2);
    let ask = |player_id, table_id| Input::Rematch {
        player_id,
        table_id,
        replaces: None,
    };
    assert_eq!(
        reason(room.apply(ask(PlayerId(1), TableId(500)))),
        Reason::GameState
    );
    room.play_out();
    assert_eq!(
        reason(room.apply(ask(PlayerId(9), TableId(500)))),
        Reason::NotJoined
    );
    let first = room.apply(ask(PlayerId(2), TableId(500))).unwrap();
    assert!(first.info_changed && types(&first).is_empty());
    room.restart();
    let second = room.apply(ask(PlayerId(1), TableId(600))).unwrap();
    assert_eq!(
        (second.answer, second.rematch, second.step),
        (first.answer, None, None)
    );
    assert_eq!(room.table.info().rematch_table_id, Some(500));

    let mut again = Room::open(first.rematch.unwrap());
    assert!(!again.table.is_listed());
    assert_eq!(reason(again.apply(join(9, ""))), Reason::Forbidden);
    again.apply(join(2, "")).unwrap();
    again.apply(join(1, "")).unwrap();
    let info = again.table.info();
    assert_eq!(
        (info.status(), info.pace),
        (TableStatus::Playing, room.table.info().pace)
    );
    assert_eq!(info.slots[2].player_name, "Random bot 3");
}

/// Three people at dice, who attack whenever they can until one is eliminated: that one's id.
fn until_one_is_out(room: &mut Room) -> Option<i64> {
    loop {
        if let Some(event) = room.events().find(|e| e.event_type == "eliminated") {
            return event.slot_index.map(|slot| i64::from(slot) + 1);
        }
        match room.mover() {
            Some(id) => _ = room.play(id, &room.moves(id)[0]).unwrap(),
            None if room.idle() => {}
            None => return None,
        }
    }
}

fn dice(seed: u8) -> Room {
    Room::try_open(new_table("dice", 3, ""), seed)
        .unwrap()
        .seat(3)
}

fn places(room: &Room, player_ids: [i64; 3]) -> [u32; 3] {
    let (shares, _) = room.outcome().expect("the game is over");
    player_ids.map(|id| shares[id as usize - 1].1)
}

#[test]
fn the_eliminated_cannot_resign_and_stay_below_those_who_resign_later() {
    let mut room = dice(0);
    let out = until_one_is_out(&mut room).unwrap();
    assert_eq!(reason(room.resign(out)), Reason::GameState);
    assert_eq!(room.table.info(), room.stored().info());
    let quitter = out % 3 + 1;
    room.resign(quitter).unwrap();
    assert_eq!(places(&room, [quitter % 3 + 1, quitter, out]), [1, 2, 3]);
}

#[test]
fn an_elimination_that_leaves_one_player_and_a_stand_in_ends_the_game() {
    let mut games = (0..20).filter_map(|seed| {
        let mut room = dice(seed);
        room.resign(3).unwrap();
        let out = until_one_is_out(&mut room).filter(|&out| out != 3)?;
        Some((room, out))
    });
    let (room, out) = games.next().unwrap();
    assert_eq!(places(&room, [3 - out, out, 3]), [1, 2, 3]);
}
