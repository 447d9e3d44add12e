//! Spoken lines, hints, achievements and the tutorial.

use super::moves::with_a_club_to_follow;
use crate::harness::*;

on_every_transport!(
    a_line_reaches_everybody_once_and_a_longer_one_stays_longer,
    the_same_refused_move_twice_earns_a_hint_that_nobody_else_sees,
    a_tutorial_survives_kill_9_in_mid_line_without_repeating_itself,
    a_tutorials_reward_is_stored_once,
);

fn lines(events: &[Event]) -> Vec<String> {
    let text = |event: &&Event| json(&event.data_json)["text"].as_str().unwrap().to_owned();
    of_type(events, "said").iter().map(text).collect()
}

async fn a_line_reaches_everybody_once_and_a_longer_one_stays_longer(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let (speaker, long) = (
        &players[1],
        "Удачи всем за этим столом! <b>\"&'</b> ".repeat(4),
    );
    let retried = SayRequest {
        table_id,
        text: " Hello ".into(),
        request_id: "greeting".into(),
        ..Default::default()
    };
    speaker.tables().say(retried.clone()).await.unwrap();
    speaker.say(table_id, &long).await.unwrap();
    speaker.say(table_id, &long).await.unwrap();
    speaker.tables().say(retried).await.unwrap();
    invalid(speaker.say(table_id, " ").await, "text");

    let events = server.guest("Spectator").await.history(table_id).await;
    assert_eq!(lines(&events), ["Hello", long.trim()]);
    let said = of_type(&events, "said");
    let shown = |event: &Event| json(&event.data_json)["show_ms"].as_u64().unwrap();
    assert!(shown(said[0]) < shown(said[1]));
    assert_eq!(said[0].slot_index, Some(1));
}

async fn the_same_refused_move_twice_earns_a_hint_that_nobody_else_sees(database: Database) {
    let server = serve(&database).start().await;
    let (player, table_id, discard) = with_a_club_to_follow(&server).await;
    let before = player.history(table_id).await;
    let attempt = async || {
        refused(
            player.turn(table_id, &["play", &discard], 0).await,
            "ERROR_ILLEGAL_MOVE",
        )
    };
    assert_eq!(attempt().await.get("hint"), None);
    assert!(
        attempt()
            .await
            .get("hint")
            .is_some_and(|hint| !hint.is_empty())
    );
    assert_eq!(player.history(table_id).await, before);
}

fn tutorial() -> CreateTableRequest {
    table_of("hearts", r#"{"tutorial": true, "max_hands": 1}"#)
}

async fn a_tutorial_survives_kill_9_in_mid_line_without_repeating_itself(database: Database) {
    let mut server = serve(&database).start().await;
    let players = server.guests(1).await;
    invalid(
        players[0]
            .create_table(CreateTableRequest {
                stake: 1,
                ..tutorial()
            })
            .await,
        "stake",
    );
    let table_id = seat_with_bots(&players, tutorial()).await;
    assert!(players[0].info(table_id).await.private);
    let first = players[0].event(table_id, "said").await;

    server.restart().await;
    let learner = players[0].at(&server.url());
    let heard = async || lines(&learner.history(table_id).await);
    until("the next line", async || heard().await.len() > 1).await;
    let events = learner.play_out(table_id).await;
    assert_played_through(&events);
    assert_eq!(of_type(&events, "said")[0], &first);
    let mut distinct = lines(&events);
    distinct.sort();
    distinct.dedup();
    assert_eq!(
        distinct.len(),
        lines(&events).len(),
        "{:#?}",
        lines(&events)
    );
}

async fn a_tutorials_reward_is_stored_once(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(1).await;
    let mut rewards = Vec::new();
    for _ in 0..2 {
        players[0]
            .play_out(seat_with_bots(&players, tutorial()).await)
            .await;
        rewards.push(players[0].profile().await.achievements);
    }
    assert_eq!((rewards[0].len(), &*rewards[0][0].game), (1, "hearts"));
    assert_eq!(rewards[0], rewards[1]);
    assert_eq!(players[0].profile().await.ratings, []);
}
