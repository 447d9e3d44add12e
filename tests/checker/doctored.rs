//! The checker finds each kind of fault in a history that was sound until it was doctored.

use croupier_proto::{stored, time, v1::*};

use crate::checker::{
    Kind, check,
    record::{Account, Acknowledged, Game, Record, Sight, Viewer},
};

fn event(event_type: &str, slot_index: Option<u32>, public_json: &str) -> stored::Event {
    let (event_type, public_json) = (event_type.into(), public_json.into());
    stored::Event {
        event_type,
        slot_index,
        public_json,
        ..Default::default()
    }
}

/// Slot 0 passes, talks, plays a card and wins 5 chips from slot 1.
fn sound() -> Record {
    let mut pass = event("cards_passed", Some(0), "{}");
    let json = r#"{"cards":["3C","4C","5C"]}"#.into();
    pass.secrets.push(stored::Secret {
        slot_index: 0,
        json,
    });
    let stored = vec![
        pass,
        event("said", Some(0), r#"{"text":"hello"}"#),
        event("card_played", Some(0), r#"{"card":"2C"}"#),
        event("table_finished", None, "{}"),
    ];
    let viewers = [Some(0), Some(1), None]
        .map(|slot| Viewer {
            slot,
            ..Default::default()
        })
        .into();
    let mut game = Game {
        table_id: 7,
        stored,
        viewers,
        ..Default::default()
    };
    tell_everybody(&mut game);
    let mover = &mut game.viewers[0];
    mover.lines.push("hello".into());
    mover.moves = vec![
        Acknowledged {
            keys: ["5C", "3C", "4C"].map(String::from).into(),
            event: None,
        },
        Acknowledged {
            keys: vec!["2C".into()],
            event: Some(mover.events[2].clone()),
        },
    ];

    let results = [(1, 5), (2, -5)];
    let slots = results.map(|(id, winnings)| Slot {
        player_id: Some(id),
        winnings,
        ..Default::default()
    });
    let status = TableStatus::Finished.into();
    let account = |(player_id, won)| Account {
        player_id,
        granted: 100,
        chips: 100 + won,
        games_rated: 1,
    };
    Record {
        games: vec![game],
        tables: vec![TableInfo {
            table_id: 7,
            status,
            stake: 5,
            rated: true,
            slots: slots.into(),
            ..Default::default()
        }],
        accounts: results.map(account).into(),
        chip_totals: vec![200, 200],
        ..Default::default()
    }
}

fn tell_everybody(game: &mut Game) {
    for viewer in &mut game.viewers {
        let indexed = game.stored.iter().zip(0..);
        viewer.events = indexed
            .map(|(event, index)| event.seen_by(viewer.slot, index))
            .collect();
    }
}

#[track_caller]
fn finds(expected: &[Kind], doctor: impl FnOnce(&mut Record)) {
    let mut record = sound();
    doctor(&mut record);
    let mut kinds: Vec<Kind> = check(&record)
        .iter()
        .map(|violation| violation.kind)
        .collect();
    kinds.dedup();
    assert_eq!(kinds, expected);
}

/// Changes the history, with every viewer told the changed one.
#[track_caller]
fn finds_in_history(expected: &[Kind], doctor: impl FnOnce(&mut Vec<stored::Event>)) {
    finds(expected, |record| {
        let game = &mut record.games[0];
        doctor(&mut game.stored);
        tell_everybody(game);
        game.viewers[0].moves[1].event = None;
    });
}

#[test]
fn a_sound_history_passes() {
    finds(&[], |_| {});
    finds_in_history(&[], |_| {});
}

#[test]
fn a_gap_a_repeat_and_a_stream_that_stops_short_are_found() {
    finds(&[Kind::Gap], |record| {
        drop(record.games[0].viewers[1].events.remove(1))
    });
    finds(&[Kind::Gap], |record| {
        record.games[0].viewers[1].events.extend_from_within(3..)
    });
    finds(&[Kind::Gap], |record| {
        record.games[0].viewers[2].events.truncate(3)
    });
}

#[test]
fn an_event_or_an_answer_that_is_not_the_stored_one_is_found() {
    finds(&[Kind::NotStored], |record| {
        let viewers = &mut record.games[0].viewers;
        viewers[2].events[0] = viewers[0].events[0].clone();
    });
    finds(&[Kind::NotStored], |record| {
        record.games[0].viewers[0].moves[1]
            .event
            .as_mut()
            .unwrap()
            .event_index = 9;
    });
    finds(&[Kind::NotStored, Kind::ViewersDiffer], |record| {
        record.games[0].viewers[1].events[2].slot_index = Some(1);
    });
}

#[test]
fn a_lost_doubled_or_replaced_move_is_found() {
    finds_in_history(&[Kind::LostMove], |events| drop(events.remove(0)));
    finds_in_history(&[Kind::DoubledMove], |events| {
        events.insert(2, events[2].clone())
    });
    finds_in_history(&[Kind::LostMove, Kind::DoubledMove], |events| {
        events[2].public_json = r#"{"card":"6C"}"#.into();
    });
    finds_in_history(&[Kind::LineNotSaidOnce], |events| {
        events.insert(1, events[1].clone())
    });
}

#[test]
fn a_game_that_its_players_did_not_finish_is_found() {
    finds_in_history(&[Kind::Unfinished], |events| events.truncate(3));
    finds_in_history(&[Kind::Unfinished], |events| events.extend_from_within(3..));
    finds_in_history(&[Kind::Slept], |events| {
        events.insert(0, event("player_slept", Some(1), "{}"))
    });
    finds(&[Kind::StrayTable], |record| {
        record.tables.push(TableInfo::default())
    });
    finds(&[Kind::Trouble], |record| {
        record.troubles.push("refused".into())
    });
}

#[test]
fn wrong_chips_and_ratings_are_found() {
    finds(&[Kind::ChipsNotConserved], |record| {
        record.chip_totals[0] -= 5
    });
    finds(&[Kind::NotPaidOnce], |record| {
        record.accounts[0].chips += 10
    });
    finds(&[Kind::NotPaidOnce], |record| {
        record.accounts[0].chips -= 10
    });
    finds(&[Kind::NotRatedOnce], |record| {
        record.accounts[1].games_rated = 0
    });
    finds(&[Kind::NotRatedOnce], |record| {
        record.accounts[1].games_rated = 2
    });
}

/// Slot 1 is shown a view and a decision, after the first event.
fn show(record: &mut Record, doctor: impl FnOnce(&mut Sight)) {
    let mut sight = Sight {
        next_index: 1,
        view_json: Some("{}".into()),
        decision: Some(GameDecision {
            decision_id: 1,
            deadline: Some(time::timestamp(5_000)),
            ..Default::default()
        }),
    };
    let game = &mut record.games[0];
    game.stored_sights.insert((1, Some(1)), sight.clone());
    doctor(&mut sight);
    game.viewers[1].sights.push(sight);
}

#[test]
fn a_view_or_a_decision_that_is_not_the_stored_one_is_found() {
    finds(&[], |record| show(record, |_| {}));
    finds(&[Kind::WrongView], |record| {
        show(record, |sight| sight.view_json = Some("[]".into()))
    });
    finds(&[Kind::WrongDecision], |record| {
        show(record, |sight| sight.decision = Some(Default::default()))
    });
    finds(&[Kind::WrongView, Kind::WrongDecision], |record| {
        show(record, |sight| sight.next_index = 2)
    });
}

#[test]
fn a_clock_that_rings_early_and_a_hasty_bot_are_found() {
    for (time_ms, expected) in [
        (5_000, &[][..]),
        (4_000, &[Kind::EarlyTimeout, Kind::HastyBot]),
    ] {
        finds(expected, |record| {
            show(record, |_| {});
            let game = &mut record.games[0];
            let slept = event("player_slept", Some(1), r#"{"reason":"timeout"}"#);
            let joined = event("player_joined", Some(2), r#"{"bot":"simple"}"#);
            let moved = event("moved", Some(2), "{}");
            let late = [slept, moved.clone()].map(|event| stored::Event { time_ms, ..event });
            game.stored
                .splice(3..3, [joined, moved].into_iter().chain(late));
            (game.may_sleep, game.pace) = (true, 5_000);
            tell_everybody(game);
        });
    }
}

#[test]
fn a_bank_with_an_increment_too_many_or_too_few_is_found() {
    let wrong = &[Kind::WrongBank][..];
    for (left, expected) in [(70_000, &[][..]), (80_000, wrong), (60_000, wrong)] {
        finds(expected, |record| {
            let game = &mut record.games[0];
            game.info.clock = Some(Clock {
                bank: Some(time::duration(60_000)),
                increment: Some(time::duration(10_000)),
                per_turn: None,
            });
            let left = Some(time::duration(left));
            game.banks.push(Bank {
                left,
                ..Default::default()
            });
        });
    }
}

#[test]
fn a_teams_line_that_others_read_is_found() {
    finds(&[Kind::TeamBroken], |record| {
        let slot = |team| Slot {
            team: Some(team),
            ..Default::default()
        };
        record.games[0].info.slots = vec![slot(0), slot(1)];
    });
}
