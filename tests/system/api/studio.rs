//! A studio's own game: its bugs, and its releases.

use crate::harness::*;

on_every_transport!(
    a_panic_in_a_game_aborts_that_table_alone_and_returns_its_stakes,
    a_panic_in_the_last_view_still_ends_the_streams,
    a_table_that_this_release_cannot_read_is_reported_and_left_untouched,
    a_table_in_play_is_upgraded_to_the_next_state_version,
);

async fn a_panic_in_a_game_aborts_that_table_alone_and_returns_its_stakes(database: Database) {
    let server = studio(serve(&database), 1).may_panic().start().await;
    let (players, bystander) = four_at_hearts(&server).await;
    let before = chips(&players).await;
    for bug in ["0", "-1"] {
        let table_id = seat(
            &players[..2],
            CreateTableRequest {
                stake: 50,
                ..table_of("count", "")
            },
        )
        .await;
        let mut stream = players[1].follow_updates(vec![cursor(table_id, 0)]).await;
        next(&mut stream).await;
        if let Err(status) = players[0].turn(table_id, &["add", bug], 0).await {
            refused(Err::<(), _>(status), "ERROR_GAME_STATE");
        }
        let events = events_to_the_end(stream).await;
        assert_eq!(events.last().unwrap().event_type, "table_aborted");
        assert_eq!(
            players[0].info(table_id).await.status(),
            TableStatus::Aborted
        );
        assert_eq!(chips(&players).await, before);
        assert!(server.log().contains(&table_id.to_string()));
    }
    assert!(!server.log().contains("a secret"));
    assert_played_through(&play_out(&players, bystander).await[0]);
}

async fn a_panic_in_the_last_view_still_ends_the_streams(database: Database) {
    let server = studio(serve(&database), 2).may_panic().start().await;
    let players = server.guests(2).await;
    let table_id = seat(&players, table_of("count", "")).await;
    let mut stream = players[0].follow_updates(vec![cursor(table_id, 0)]).await;
    next(&mut stream).await;
    players[0].turn(table_id, &["add", "9"], 0).await.unwrap();
    players[1].turn(table_id, &["add", "10"], 0).await.unwrap();
    let mut events = Vec::new();
    while let Some(update) = next(&mut stream).await {
        events.extend(update.game_events);
    }
    assert_eq!(events.last().unwrap().event_type, "table_finished");
}

/// A game of this release in which the sum is 3, and slot 1 is to move.
async fn begin(database: &Database, release: u32) -> (Process, Vec<Player>, i64) {
    let mut server = studio(serve(database), release).start().await;
    let players = server.guests(2).await;
    let table_id = seat(&players, table_of("count", "")).await;
    players[0].turn(table_id, &["add", "3"], 0).await.unwrap();
    server.terminate().await;
    (server, players, table_id)
}

async fn finish_on_release_2(database: &Database, players: &[Player], table_id: i64) {
    let server = studio(serve(database), 2).start().await;
    let player = players[1].at(&server.url());
    assert_eq!(player.view(table_id).await["sum"], 3);
    player.turn(table_id, &["add", "7"], 0).await.unwrap();
    let history = player.history(table_id).await;
    assert_played_through(&history);

    let at_index = Some(of_type(&history, "moved")[0].event_index);
    let replay = player
        .get_table(GetTableRequest {
            table_id,
            at_index,
            ..Default::default()
        })
        .await;
    assert_eq!(
        json(&replay.unwrap().game_state.unwrap().view_json)["sum"],
        3
    );
}

async fn a_table_that_this_release_cannot_read_is_reported_and_left_untouched(database: Database) {
    let (_, players, table_id) = begin(&database, 2).await;
    let steps = format!("SELECT count(*) FROM steps WHERE table_id = {table_id}");
    let before = database.number(&steps).await;

    for (launch, cause) in [
        (serve(&database), "count"),
        (studio(serve(&database), 1), "version"),
    ] {
        let mut server = launch.start().await;
        let player = players[1].at(&server.url());
        let refusal = refused(
            player.turn(table_id, &["add", "1"], 0).await,
            "ERROR_UNAVAILABLE",
        );
        assert_eq!(refusal.get("rule"), Some("table_unreadable"));
        assert!(server.metric("croupier_unreadable_tables_total").await >= 1.0);
        let is_report = |line: &str| line.contains(&table_id.to_string()) && line.contains(cause);
        assert!(server.log().lines().any(is_report));
        let other = seat_with_bots(std::slice::from_ref(&player), hearts()).await;
        assert_played_through(&player.play_out(other).await);
        server.terminate().await;
    }
    assert_eq!(database.number(&steps).await, before);
    finish_on_release_2(&database, &players, table_id).await;
}

async fn a_table_in_play_is_upgraded_to_the_next_state_version(database: Database) {
    let (_, players, table_id) = begin(&database, 1).await;
    finish_on_release_2(&database, &players, table_id).await;
}
