//! Random people do random things at a table of each game.

use croupier_proto::v1::{BotLevel, GameDecision, GameState, TableInfo, TableStatus};
use croupier_proto::{PlayerId, TableId, link, stored};
use croupier_table::{Input, Millis, Table};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::room::*;

#[derive(Clone, Debug)]
enum Doing {
    Send(Input, u64),
    /// Whoever may move makes one of their moves.
    Move(Index),
    /// The AIs that are due answer, after this long.
    Wait(Millis),
    Outage,
}

#[derive(Clone, Debug)]
struct Story {
    new: link::NewTable,
    seed: u8,
    doings: Vec<Doing>,
}

fn input() -> impl Strategy<Value = Input> {
    let (id, level) = (|| 1..=5i64, BotLevel::Random);
    let texts = select(vec!["bid 7", "steal", "play 2C", "roll", "end_turn", "?"]);
    let undoing = select(vec![
        "undo",
        "ask_takeback",
        "accept_takeback",
        "take ore",
        "end",
    ]);
    prop_oneof![
        20 => id().prop_map(|player_id| join(player_id, "")),
        4 => id().prop_map(|player_id| Input::Leave { player_id: PlayerId(player_id) }),
        4 => id().prop_map(move |player_id| Input::AddBot { player_id: PlayerId(player_id), level, slot: None }),
        12 => id().prop_map(|player_id| Input::WakeUp { player_id: PlayerId(player_id) }),
        1 => id().prop_map(|player_id| Input::Start { player_id: PlayerId(player_id) }),
        1 => (id(), any::<bool>()).prop_map(|(id, for_good)| Input::Dismiss { player_id: PlayerId(id), for_good }),
        1 => id().prop_map(|player_id| Input::Resign { player_id: PlayerId(player_id) }),
        4 => id().prop_map(|player_id| Input::Say { player_id: PlayerId(player_id), text: "Hi".into() }),
        1 => id().prop_map(|player_id| Input::Rematch { player_id: PlayerId(player_id), table_id: TableId(5), replaces: None }),
        16 => (1..=2i64, undoing).prop_map(|(id, text)| turn(id, text, 0)),
        6 => (id(), texts, 0..4u64).prop_map(|(id, text, decision)| turn(id, text, decision)),
    ]
}

fn story() -> impl Strategy<Value = Story> {
    let tables = vec![
        hearts(),
        new_table("hearts", 4, r#"{"tutorial":true,"max_hands":1}"#),
        auction(2),
        staked(7, auction(3)),
        new_table("auction", 4, r#"{"endless":true}"#),
        new_table("market", 2, ""),
        banked(20, 2, new_table("market", 2, "")),
        forfeiting(banked(200, 2, staked(7, new_table("market", 3, "")))),
        staked(7, new_table("clues", 4, "")),
        banked(100, 0, new_table("clues", 4, "")),
    ];
    let once = prop_oneof![4 => Just(0), 1 => 1..20u64];
    let doing = prop_oneof![
        20 => (input(), once).prop_map(|(input, once)| Doing::Send(input, once)),
        12 => any::<Index>().prop_map(Doing::Move),
        8 => select(vec![0, 0, 400, 5000, TURN]).prop_map(Doing::Wait),
        1 => Just(Doing::Outage),
    ];
    let doings = prop::collection::vec(doing, 20..160);
    (select(tables), select(vec![0, 400]), any::<u8>(), doings).prop_map(
        |(new, pace, seed, doings)| {
            let new = paced(pace, new);
            Story { new, seed, doings }
        },
    )
}

/// Acts the story out and then leaves the table alone. `send` applies each input.
fn act_out(story: &Story, mut send: impl FnMut(&mut Room, Input, u64)) -> Room {
    let mut room = Room::try_open(story.new.clone(), story.seed).unwrap();
    for doing in &story.doings {
        match doing {
            Doing::Send(Input::Join { player, .. }, once) => {
                send(&mut room, join(player.player_id, CODE), *once);
            }
            Doing::Send(input, once) => send(&mut room, input.clone(), *once),
            Doing::Move(index) => {
                let mut movers = (1..=5).map(|id| (id, room.moves(id)));
                if let Some((id, moves)) = movers.find(|mover| !mover.1.is_empty()) {
                    send(&mut room, turn(id, index.get::<String>(&moves), 0), 0);
                }
            }
            Doing::Wait(length) => wait(&mut room, *length, &mut send),
            Doing::Outage => {
                let ended = room.now;
                send(&mut room, Input::Outages(vec![(None, ended)]), 0);
            }
        }
    }
    for _ in 0..1000 {
        let Some(time) = room.next_due() else {
            return room;
        };
        let length = (time - room.now).max(0);
        wait(&mut room, length, &mut send);
    }
    panic!("the table never ends");
}

fn wait(room: &mut Room, length: Millis, send: &mut impl FnMut(&mut Room, Input, u64)) {
    room.now += length;
    // A bot's side move or a default move may be due as soon as the last is made.
    for _ in 0..50 {
        send(room, Input::Tick, 0);
        if room.table.wake_at().is_none_or(|time| time > room.now) {
            break;
        }
    }
    let thinks = room.thinks();
    assert!(room.table.wake_at().is_none_or(|time| time > room.now));
    for think in thinks {
        send(room, answer(think, room.table.next_index()), 0);
    }
}

fn plainly(room: &mut Room, input: Input, once: u64) {
    _ = room.apply_once(input, once);
}

#[derive(Debug, PartialEq)]
struct Snapshot {
    info: TableInfo,
    views: (GameState, Vec<stored::Secret>),
    decisions: Vec<GameDecision>,
    next_index: u64,
}

fn snapshot(table: &Table) -> Snapshot {
    Snapshot {
        info: table.info(),
        views: table.views(0),
        decisions: (0..table.slot_count()).map(|s| table.decision(s)).collect(),
        next_index: table.next_index(),
    }
}

/// What a client works out from events alone: the stage, and who sits where, asleep or not.
fn follow(room: &Room) -> (String, Vec<(String, bool)>) {
    let (mut stage, mut slots) = ("waiting".to_owned(), vec![None; 4]);
    for event in room.events() {
        let text = |key: &str| {
            event.public_json.parse::<Value>().unwrap()[key]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let slot: &mut Option<(String, bool)> = &mut slots[event.slot_index() as usize];
        match &*event.event_type {
            "player_joined" => *slot = Some((text("player_name"), false)),
            "player_left" => *slot = None,
            // A bot that resigns with its partner does not sleep.
            "player_slept" | "player_resigned" => {
                let (name, sleeps) = slot.as_mut().unwrap();
                *sleeps = !name.contains("bot");
            }
            "player_woke" => slot.as_mut().unwrap().1 = false,
            "stage_changed" => stage = text("stage"),
            _ => {}
        }
    }
    (stage, slots.into_iter().flatten().collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 80,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn loading_after_every_input_changes_nothing(story in story()) {
        let restarted = act_out(&story, |room, input, once| {
            plainly(room, input, once);
            room.restart();
        });
        prop_assert_eq!(restarted.history, act_out(&story, plainly).history);
    }

    #[test]
    fn refusals_change_nothing_and_effects_name_all_that_changes(story in story()) {
        act_out(&story, |room, input, once| {
            let before = snapshot(&room.table);
            let effects = room.apply_once(input, once).unwrap_or_default();
            let after = snapshot(&room.table);
            assert!(effects.step.is_some() || after == before);
            assert!(effects.info_changed || after.info == before.info);
            for (slot, decision) in after.decisions.iter().enumerate() {
                let named = effects.decisions_changed >> slot & 1 == 1;
                assert!(named || *decision == before.decisions[slot]);
            }
            assert_eq!(snapshot(&room.stored()), after);
        });
    }

    #[test]
    fn a_snapshot_agrees_with_the_events_before_it(story in story()) {
        act_out(&story, |room, input, once| {
            plainly(room, input, once);
            let Snapshot { info, views, decisions, next_index } = snapshot(&room.table);
            let slots = info.slots.into_iter().map(|slot| (slot.player_name, slot.sleep));
            assert_eq!(follow(room), (views.0.stage_id, slots.collect()));
            assert_eq!(room.events().count() as u64, next_index);
            let mut to_move = room.steps().next_back().unwrap().players_to_move.clone();
            to_move.sort();
            let deciding = (0..).zip(decisions).filter(|(_, d)| d.decision_id != 0);
            assert_eq!(deciding.map(|(slot, _)| slot).collect::<Vec<u32>>(), to_move);
        });
    }

    #[test]
    fn every_table_ends_once_with_no_client_and_pays_what_it_holds(story in story()) {
        let room = act_out(&story, plainly);
        let last = match room.table.status() {
            TableStatus::Finished => "table_finished",
            _ => "table_aborted",
        };
        let ends = room.events().skip_while(|event| !event.event_type.starts_with("table_"));
        let ends = ends.filter(|event| event.event_type != "said");
        prop_assert_eq!(ends.map(|event| &*event.event_type).collect::<Vec<_>>(), [last]);
        let held: i64 = room.history.iter().flat_map(|e| e.transfer).map(|t| -t.1).sum();
        let shares = room.outcome().unwrap_or_default().0;
        prop_assert_eq!(shares.iter().map(|share| share.2).sum::<i64>(), held);
    }
}
