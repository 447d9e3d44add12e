use croupier_proto::link::NewTable;
use croupier_proto::v1::{BotLevel, TableStatus};
use croupier_proto::{PlayerId, Reason};
use croupier_table::Input;

use crate::room::*;

#[test]
fn the_fourth_player_starts_the_game_and_a_fifth_finds_no_slot() {
    let mut room = Room::open(hearts());
    for player_id in 1..=3 {
        assert_eq!(
            slot_index(room.apply(join(player_id, ""))),
            player_id as u32 - 1
        );
        assert_eq!(room.stage(), "waiting");
    }
    assert_eq!(reason(room.apply(join(2, ""))), Reason::JoinedAlready);
    let started = room.apply(join(4, "")).unwrap();
    assert_eq!(types(&started)[..2], ["player_joined", "stage_changed"]);
    assert_eq!(
        (room.stage(), started.decisions_changed),
        ("passing".into(), 0b1111)
    );
    assert_eq!(started.step.unwrap().players_to_move, [0, 1, 2, 3]);
    assert_eq!(reason(room.apply(join(5, ""))), Reason::NoSlot);
    assert_eq!(reason(room.apply(join(4, ""))), Reason::JoinedAlready);
}

#[test]
fn bad_settings_are_refused_by_their_field() {
    let tutorial = new_table("hearts", 4, r#"{"tutorial":true}"#);
    let crowded = NewTable {
        players: (1..=3).map(player).collect(),
        ..auction(2)
    };
    for (new, field, cause) in [
        (new_table("whist", 0, ""), "game", "hearts"),
        (new_table("hearts", 3, ""), "slot_count", "must be 4"),
        (auction(u32::MAX), "slot_count", "from 2 to 4"),
        (crowded, "slot_count", "too small"),
        (
            new_table("hearts", 0, r#"{"target_score":0}"#),
            "options_json",
            "target_score",
        ),
        (new_table("hearts", 0, "["), "options_json", "JSON"),
        (staked(5, tutorial), "stake", "tutorial"),
    ] {
        let refusal = Room::try_open(new, 0).err().unwrap();
        assert_eq!(
            (refusal.reason, refusal.get("field")),
            (Reason::ParamInvalid, Some(field))
        );
        assert!(refusal.message.contains(cause), "{refusal}");
    }
}

#[test]
fn a_game_is_named_as_typed_and_has_its_least_size_by_default() {
    let info = Room::open(new_table(" AUCTION ", 0, " ")).table.info();
    assert_eq!(
        (&*info.game, info.slot_count, &*info.options_json),
        ("auction", 2, "{}")
    );
}

#[test]
fn a_private_table_admits_its_creator_and_those_with_the_code() {
    let mut room = Room::open(NewTable {
        private: true,
        ..auction(2)
    });
    assert!(!room.table.is_listed());
    assert_eq!(reason(room.apply(join(2, ""))), Reason::Forbidden);
    assert_eq!(reason(room.apply(join(2, "AB12CE"))), Reason::Forbidden);
    room.apply(join(2, " ab12cD ")).unwrap();
    room.apply(join(CREATOR, "")).unwrap();
    assert_eq!(reason(room.apply(join(2, ""))), Reason::JoinedAlready);
    assert_eq!(reason(room.apply(join(3, ""))), Reason::Forbidden);
    assert_eq!(reason(room.apply(join(3, CODE))), Reason::NoSlot);
}

#[test]
fn leaving_before_the_start_frees_the_slot_and_returns_the_stake() {
    let mut room = Room::open(staked(50, auction(3)));
    assert_eq!(
        room.apply(join(1, "")).unwrap().transfer,
        Some((PlayerId(1), -50))
    );
    room.apply(join(2, "")).unwrap();
    let left = room.leave(1).unwrap();
    assert_eq!(
        (types(&left), left.transfer),
        (vec!["player_left"], Some((PlayerId(1), 50)))
    );
    assert_eq!(reason(room.leave(1)), Reason::NotJoined);
    assert_eq!(slot_index(room.apply(join(3, ""))), 0);
}

#[test]
fn only_the_creator_adds_bots_and_never_for_a_stake() {
    let mut room = Room::open(auction(2));
    assert_eq!(reason(room.add_bot(2, BotLevel::Simple)), Reason::Forbidden);
    room.add_bot(CREATOR, BotLevel::Unspecified).unwrap();
    room.add_bot(CREATOR, BotLevel::Strong).unwrap();
    assert_eq!(
        reason(room.add_bot(CREATOR, BotLevel::Random)),
        Reason::NoSlot
    );
    let strong: Vec<bool> = room.thinks().iter().map(|think| think.strong).collect();
    assert_eq!(strong, [false, true]);
    assert_eq!(room.table.info().slots[0].player_id, None);
    let mut staked = Room::open(staked(1, auction(2)));
    assert_eq!(
        reason(staked.add_bot(CREATOR, BotLevel::Simple)),
        Reason::Forbidden
    );
}

#[test]
fn a_match_starts_as_it_is_created() {
    let room = Room::open(NewTable {
        players: vec![player(8), player(9)],
        bots: vec![BotLevel::Simple.into(); 2],
        ..hearts()
    });
    let ids: Vec<_> = room
        .table
        .info()
        .slots
        .iter()
        .map(|s| s.player_id)
        .collect();
    assert_eq!(ids, [Some(8), Some(9), None, None]);
    assert_eq!(room.table.status(), TableStatus::Playing);
}

#[test]
fn a_table_that_nobody_fills_expires_and_returns_its_stakes() {
    let mut room = Room::open(staked(50, auction(2)));
    room.apply(join(1, "")).unwrap();
    assert_eq!(room.pass(EXPIRY - 1).step, None);
    assert_eq!(types(&room.pass(1)), ["stage_changed", "table_aborted"]);
    assert_eq!(room.outcome(), Some((vec![(1, 0, 50)], false)));
    assert_eq!(reason(room.apply(join(2, ""))), Reason::GameState);
    assert_eq!(reason(room.leave(1)), Reason::GameState);
    assert_eq!(room.table.wake_at(), None);
}

#[test]
fn a_request_sent_again_is_done_once_even_after_a_restart() {
    let mut room = Room::open(auction(4));
    let bot = Input::AddBot {
        player_id: PlayerId(CREATOR),
        level: BotLevel::Simple,
        slot: None,
    };
    room.apply_once(join(1, ""), 41).unwrap();
    room.apply_once(bot.clone(), 42).unwrap();
    room.restart();
    room.now += 600_000;
    assert_eq!(slot_index(room.apply_once(join(1, ""), 41)), 0);
    assert_eq!(slot_index(room.apply_once(bot.clone(), 42)), 1);
    assert_eq!(room.table.next_index(), 2);
    room.now += 1000;
    assert_eq!(slot_index(room.apply_once(bot, 42)), 2);
}

#[test]
fn the_memory_of_requests_is_bounded() {
    let mut room = Room::open(auction(2));
    room.apply(join(1, "")).unwrap();
    let mut say = |once: u64| {
        let (player_id, text) = (1, once.to_string());
        let said = room.apply_once(
            Input::Say {
                player_id: PlayerId(player_id),
                text,
            },
            once,
        );
        said.unwrap().step.is_some()
    };
    assert!((1..=33).all(&mut say));
    assert_eq!((say(2), say(1)), (false, true));
}

#[test]
fn the_requests_of_others_never_push_out_a_players_own() {
    let mut room = Room::open(auction(3)).seat(2);
    let mut say = |player_id, once: u64| {
        let text = once.to_string();
        let said = room.apply_once(Input::Say { player_id, text }, once);
        said.unwrap().step.is_some()
    };
    assert!(say(PlayerId(1), 1) && (2..200).all(|once| say(PlayerId(2), once)));
    assert_eq!((say(PlayerId(1), 1), say(PlayerId(2), 199)), (false, false));
}

#[test]
fn a_seated_player_becomes_host_unless_the_creator_sits_down_within_ten_seconds() {
    for (seated, host) in [(&[2, 3][..], 2), (&[2, 1], 1)] {
        let mut room = Room::open(hearts());
        for &player_id in seated {
            room.apply(join(player_id, "")).unwrap();
        }
        room.pass(9_999);
        assert_eq!(room.table.info().host_id, 1);
        room.pass(1);
        assert_eq!(room.stored().info().host_id, host);
        room.add_bot(CREATOR, BotLevel::Simple)
            .expect("an organiser keeps the rights");
    }
}
