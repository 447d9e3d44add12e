//! What an erased player typed into moves and setups.

use serde_json::json;

use super::{MARK, places_with, until_no_trace};
use crate::harness::*;

on_both!(
    the_text_of_a_move_is_erased_and_the_replay_still_works,
    a_game_that_goes_on_loses_the_text_when_it_ends,
    text_is_erased_from_a_log_line_and_from_a_faults_message,
    a_setup_is_erased_from_its_table_and_from_the_rematch,
);

async fn play(player: &Player, table_id: i64, keys: &[&str]) {
    let request = PlayerTurnRequest {
        table_id,
        r#move: keys.iter().map(ToString::to_string).collect(),
        ..Default::default()
    };
    player.tables().player_turn(request).await.unwrap();
}

/// A table at which the first and the second player have given these clues in turn.
async fn clues(backend: &Backend, players: &[Player], clues: [&str; 3]) -> i64 {
    let seats = Vec::from_iter(players.iter().map(|it| json!({"player_id": it.id})));
    let request = json!({"game": "clues", "turn_time": "600s", "seats": seats});
    let table_id = id(&backend.ok("OpenTable", request).await["table"]["tableId"]);
    for (team, clue) in [0, 1, 0].into_iter().zip(clues) {
        play(&players[team], table_id, &["clue", clue]).await;
        play(&players[team + 2], table_id, &["pass"]).await;
    }
    table_id
}

async fn erase(database: &Database, backend: &Backend, player: &Player) {
    let request = json!({"player_id": player.id});
    backend.ok("ErasePlayer", request).await;
    until_no_trace(database, player.id).await;
}

async fn the_text_of_a_move_is_erased_and_the_replay_still_works(database: Database) {
    let server = studio(serve(&database), 2).start().await;
    let backend = Backend::of(&database, &server).await;
    let players = backend.players(4).await;
    // The last clue is also the id of a stage, which must survive in the stored states.
    let ended = clues(&backend, &players, [MARK, "mine stays", "guessing"]).await;
    players[1].resign(ended).await.unwrap();
    assert!(
        places_with(&database, MARK)
            .await
            .contains(&"states".into())
    );

    erase(&database, &backend, &players[0]).await;
    assert_eq!(places_with(&database, MARK).await, [""; 0]);
    let rival = &players[1];
    let mut shown = Vec::new();
    for event in of_type(&rival.history(ended).await, "moved") {
        let request = GetTableRequest {
            table_id: ended,
            at_index: Some(event.event_index),
            ..Default::default()
        };
        let state = rival.get_table(request).await.unwrap().game_state.unwrap();
        shown.push(json(&state.view_json)["clue"].take());
    }
    shown.dedup();
    assert_eq!(shown, ["[deleted]", "mine stays", "guessing"]);
}

async fn a_game_that_goes_on_loses_the_text_when_it_ends(database: Database) {
    let server = studio(serve(&database), 2).start().await;
    let backend = Backend::of(&database, &server).await;
    let players = backend.players(4).await;
    let table_id = clues(&backend, &players, ["first", "mine stays", MARK]).await;
    let rival = &players[1];
    let request = json!({"player_id": players[0].id});
    backend.ok("ErasePlayer", request).await;
    until("the events to lose the text", async || {
        let history = rival.history(table_id).await;
        let moves = of_type(&history, "moved").into_iter().step_by(2);
        let clues = moves.map(|event| json(&event.data_json)["move"][1].take());
        clues.eq(["[deleted]", "mine stays", "[deleted]"])
    })
    .await;
    assert_eq!(rival.view(table_id).await["clue"], MARK);

    // A try that finds nothing new writes nothing.
    let rewrites = "SELECT value FROM counters WHERE name = 'rewrites'";
    let (before, retry) = (
        database.number(rewrites).await,
        "UPDATE erasures SET due_at = 0, erased_at = 0",
    );
    database.execute(retry).await;
    let put_off = format!(
        "SELECT count(*) FROM erasures WHERE due_at > {}",
        time::now() + 600_000
    );
    until("the erasure to be put off", async || {
        database.number(&put_off).await == 1
    })
    .await;
    assert_eq!(database.number(rewrites).await, before);

    rival
        .say(table_id, "a step that holds it again")
        .await
        .unwrap();
    play(rival, table_id, &["clue", "onwards"]).await;
    rival.resign(table_id).await.unwrap();
    database.execute(retry).await;
    until_no_trace(&database, players[0].id).await;
    assert_eq!(places_with(&database, MARK).await, [""; 0]);
    assert_eq!(rival.view(table_id).await["clue"], "onwards");
}

async fn text_is_erased_from_a_log_line_and_from_a_faults_message(database: Database) {
    let server = serve(&database).start().await;
    let backend = Backend::of(&database, &server).await;
    let player = server.guest("Ada").await;
    let rules = include_str!("diary.js");
    backend.ok("PublishGame", json!({"rules": rules})).await;
    let table_id = seat(std::slice::from_ref(&player), table_of("diary", "")).await;
    play(&player, table_id, &["write", &format!("my name is {MARK}")]).await;
    player
        .turn(table_id, &["write", "slip"], 0)
        .await
        .unwrap_err();
    let places = places_with(&database, MARK).await;
    assert!(
        ["faults", "states"]
            .iter()
            .all(|&it| places.contains(&it.into())),
        "{places:?}"
    );

    erase(&database, &backend, &player).await;
    assert_eq!(places_with(&database, MARK).await, [""; 0]);
    assert_ne!(places_with(&database, "Today: [deleted].").await, [""; 0]);
}

async fn a_setup_is_erased_from_its_table_and_from_the_rematch(database: Database) {
    let server = studio(serve(&database), 2).start().await;
    let backend = Backend::of(&database, &server).await;
    let players = backend.players(2).await;
    let seat = |player: &Player, note: &str| {
        let setup = json!({"good": "ore", "note": note}).to_string();
        json!({"player_id": player.id, "setup_json": setup})
    };
    let seats = [seat(&players[0], MARK), seat(&players[1], "mine stays")];
    let request = json!({"game": "market", "seats": seats});
    let table_id = id(&backend.ok("OpenTable", request).await["table"]["tableId"]);
    players[0].resign(table_id).await.unwrap();
    players[1].rematch(table_id).await.unwrap();
    let tables = "tables".to_owned();
    assert!(places_with(&database, MARK).await.contains(&tables));

    erase(&database, &backend, &players[0]).await;
    assert!(!places_with(&database, MARK).await.contains(&tables));
    assert!(places_with(&database, "mine stays").await.contains(&tables));
}
