//! What streams promise: no gap, no repeat, several tables, and a bounded backlog.

use std::{collections::BTreeMap, time::Duration};

use futures_util::future::join_all;
use tonic::transport::Endpoint;

use crate::harness::*;

on_every_transport!(
    a_snapshot_and_the_events_after_it_add_up_to_the_table,
    the_first_update_after_reconnecting_shows_who_holds_every_slot,
    one_stream_carries_several_games_and_a_refusal,
    a_long_history_comes_in_pages,
);

/// What a smart client keeps: who sits where, and its own hand.
#[derive(Debug, PartialEq)]
struct Model {
    taken: Vec<u32>,
    hand: Vec<String>,
    next_index: u64,
}

impl Model {
    fn of(table: GetTableResponse) -> Self {
        let view = table.game_state.unwrap().view_json;
        let mut hand = if view.is_empty() {
            Vec::new()
        } else {
            cards(&json(&view)["hand"])
        };
        hand.sort();
        let taken = table
            .game_info
            .unwrap()
            .slots
            .iter()
            .map(|slot| slot.slot_index)
            .collect();
        Self {
            taken,
            hand,
            next_index: table.next_index,
        }
    }

    fn apply(&mut self, event: &Event) {
        assert_eq!(event.event_index, self.next_index);
        self.next_index += 1;
        let (slot, data) = (event.slot_index(), json(&event.data_json));
        match &*event.event_type {
            "player_joined" => self.taken.push(slot),
            "player_left" => self.taken.retain(|&taken| taken != slot),
            "hand_dealt" | "cards_received" if data["cards"].is_array() => {
                self.hand.extend(cards(&data["cards"]))
            }
            "cards_passed" if slot == 0 => self
                .hand
                .retain(|card| !cards(&data["cards"]).contains(card)),
            "card_played" => self.hand.retain(|card| data["card"] != *card),
            _ => {}
        }
        self.taken.sort_unstable();
        self.hand.sort();
    }
}

async fn a_snapshot_and_the_events_after_it_add_up_to_the_table(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let (me, table_id) = (&players[0], seat(&players[..1], hearts()).await);
    let bustle = async {
        for player in players[1..3].iter().cycle().take(10) {
            player.join(table_id).await.unwrap();
            player.leave(table_id).await.unwrap();
        }
        join_all(players[1..].iter().map(|player| player.join(table_id))).await;
        play_out(&players, table_id).await;
    };
    let check = async {
        let mut is_over = false;
        while !is_over {
            let mut model = Model::of(me.table(table_id).await.unwrap());
            let mut stream = me
                .follow_events(vec![cursor(table_id, model.next_index)])
                .await;
            let mut events = next(&mut stream).await.unwrap().game_events;
            let later = me.table(table_id).await.unwrap();
            is_over = later.game_info.as_ref().unwrap().status().is_over();
            while model.next_index + (events.len() as u64) < later.next_index {
                events.extend(next(&mut stream).await.unwrap().game_events);
            }
            events.retain(|event| event.event_index < later.next_index);
            events.iter().for_each(|event| model.apply(event));
            assert_eq!(model, Model::of(later));
        }
    };
    tokio::join!(bustle, check);
}

async fn the_first_update_after_reconnecting_shows_who_holds_every_slot(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let from_index = players[0].table(table_id).await.unwrap().next_index;
    players[1].leave(table_id).await.unwrap();
    players[2].leave(table_id).await.unwrap();
    players[1].wake_up(table_id).await.unwrap();

    let mut stream = players[0]
        .follow_updates(vec![cursor(table_id, from_index)])
        .await;
    let first = next(&mut stream).await.unwrap();
    let asleep: Vec<bool> = first
        .game_info
        .unwrap()
        .slots
        .iter()
        .map(|slot| slot.sleep)
        .collect();
    assert_eq!(asleep, [false, false, true, false]);
    assert_eq!(of_type(&first.game_events, "player_slept").len(), 2);
    assert_ne!(first.game_decision.unwrap().decision_id, 0);
}

async fn one_stream_carries_several_games_and_a_refusal(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(1).await;
    let mut tables = BTreeMap::new();
    for _ in 0..3 {
        tables.insert(seat_with_bots(&players, hearts()).await, (Vec::new(), 0));
    }
    let cursors = tables
        .keys()
        .chain([&1])
        .map(|&table_id| cursor(table_id, 0));
    let mut stream = players[0].follow_events(cursors.collect()).await;
    let mut errors = Vec::new();
    while let Some(message) = next(&mut stream).await {
        if let Some(error) = message.error {
            errors.push((message.table_id, error.reason));
            continue;
        }
        let (events, answered) = tables.get_mut(&message.table_id).unwrap();
        events.extend(message.game_events);
        if let Some(decision) = message.game_decision.filter(|d| d.decision_id > *answered) {
            players[0].answer(message.table_id, &decision).await;
            *answered = decision.decision_id;
        }
    }
    assert_eq!(errors, [(1, "ERROR_PARAM_INVALID".to_owned())]);
    tables
        .values()
        .for_each(|(events, _)| assert_played_through(events));
}

async fn a_long_history_comes_in_pages(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(1).await;
    let long = table_of("hearts", r#"{"target_score": 1000, "max_hands": 20}"#);
    let (player, table_id) = (&players[0], seat_with_bots(&players, long).await);
    player.leave(table_id).await.unwrap();
    let live = player.play_out(table_id).await;
    assert_eq!(of_type(&live, "card_played").len(), 20 * 52);

    let first = player
        .get_update(GetUpdateRequest {
            table_id,
            ..Default::default()
        })
        .await
        .unwrap();
    assert_eq!(
        (first.more, first.game_state, first.game_decision),
        (true, None, None)
    );
    assert_eq!(first.game_events, live[..first.next_index as usize]);
    assert_eq!(player.history(table_id).await, live);
    assert_eq!(player.play_out(table_id).await, live);
}

#[tokio::test]
async fn a_slow_reader_holds_up_nobody_is_cut_off_and_resumes_by_index() {
    /// The server waits 30 s for a reader.
    const STALL: Duration = Duration::from_secs(32);
    let server = serve(&Database::sqlite()).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let narrow = Endpoint::new(server.url())
        .unwrap()
        .initial_stream_window_size(2048);
    let slow = Player {
        channel: narrow.connect_lazy(),
        ..players[0].clone()
    };
    let mut stream = slow.follow_updates(vec![cursor(table_id, 0)]).await;
    let mut events = next(&mut stream).await.unwrap().game_events;

    let history = play_out(&players, table_id).await.remove(0);
    tokio::time::sleep(STALL).await;
    let cut = loop {
        match soon("the backlog", stream.message()).await {
            Ok(message) => events.extend(message.expect("the stream is cut short").game_events),
            Err(status) => break status,
        }
    };
    let refusal = refused(Err::<(), _>(cut), "ERROR_UNAVAILABLE");
    assert_eq!(refusal.get("rule"), Some("slow_reader"));

    let resumed = players[0].follow_updates(vec![cursor(table_id, events.len() as u64)]);
    events.extend(events_to_the_end(resumed.await).await);
    assert_eq!(events, history);
}
