//! Whatever a player causes counts against that player and their address.

use super::{assert_limited, by_post, dice, limited};
use crate::{harness::*, site::outcome};

on_both!(
    unfinished_tables_count_against_their_creator_and_address,
    games_left_to_the_ai_count_against_their_creator_and_are_stopped,
    stored_bytes_count_against_the_address,
);

/// Thousands of moves.
fn long_hearts() -> CreateTableRequest {
    table_of("hearts", r#"{"target_score": 1000}"#)
}

async fn fill_with_bots(creator: &Player, request: CreateTableRequest) -> i64 {
    let table_id = creator.create(request).await;
    for _ in 0..4 {
        creator.add_bot(table_id, BotLevel::Random).await.unwrap();
    }
    table_id
}

async fn unfinished_tables_count_against_their_creator_and_address(database: Database) {
    let server = limited(&database, "open_tables=2,address_open_tables=3")
        .start()
        .await;
    let players = server.guests(2).await;
    let (ann, bob) = (&players[0], &players[1]);
    let retried = CreateTableRequest {
        request_id: "last".into(),
        ..by_post(hearts())
    };
    let (first, last) = (
        ann.create(hearts()).await,
        ann.create(retried.clone()).await,
    );
    assert_limited(ann.create_table(hearts()).await, "open_tables");
    assert_eq!(ann.create(retried).await, last);

    bob.create(hearts()).await;
    assert_limited(bob.create_table(hearts()).await, "address_open_tables");
    let request = FindMatchRequest {
        game: "dice".into(),
        ..Default::default()
    };
    assert_limited(
        outcome(bob.ask_for_match(request).await),
        "address_open_tables",
    );
    ann.close(first).await.unwrap();
    bob.create(hearts()).await;
}

async fn games_left_to_the_ai_count_against_their_creator_and_are_stopped(database: Database) {
    let server = limited(&database, "bot_moves=100").start().await;
    let players = server.guests(3).await;
    let attended = seat_with_bots(&players[..1], long_hearts()).await;
    let bots_only = fill_with_bots(&players[0], long_hearts()).await;
    let left = seat_with_bots(&players[1..2], long_hearts()).await;
    players[1].leave(left).await.unwrap();

    for (creator, table_id) in [(&players[0], bots_only), (&players[1], left)] {
        creator.await_status(table_id, TableStatus::Aborted).await;
        let history = creator.history(table_id).await;
        let scores =
            json(&of_type(&history, "hand_scored").pop().unwrap().data_json)["scores"].take();
        assert!(
            (0..4).all(|slot| scores[slot].as_i64().unwrap() < 1000),
            "{scores}"
        );
        assert_limited(creator.create_table(dice(2)).await, "bot_moves");
    }
    players[0].make_a_move(attended).await;
    players[2].create(dice(2)).await;
}

async fn stored_bytes_count_against_the_address(database: Database) {
    let server = limited(&database, "address_stored_mb=1").start().await;
    let players = server.guests(2).await;
    let table_id = fill_with_bots(&players[0], hearts()).await;
    players[0]
        .await_status(table_id, TableStatus::Finished)
        .await;
    players[1].create(hearts()).await;
    let counted = database
        .number("SELECT CAST(sum(stored_bytes) AS BIGINT) FROM table_usage")
        .await;
    assert!((5_000..100_000).contains(&counted), "{counted}");

    database
        .execute("UPDATE table_usage SET stored_bytes = 1000000 WHERE ended_at IS NOT NULL")
        .await;
    assert_limited(players[1].create_table(hearts()).await, "address_stored_mb");
    database
        .execute("UPDATE table_usage SET ended_at = ended_at - 3600001")
        .await;
    players[1].create(hearts()).await;
}

#[tokio::test]
async fn one_limit_changes_and_the_others_hold() {
    let server = limited(&Database::sqlite(), "chat=1/1h, new_tables=off")
        .start()
        .await;
    let players = server.guests(1).await;
    let table_id = seat(&players, hearts()).await;
    players[0].say(table_id, "one").await.unwrap();
    assert_limited(players[0].say(table_id, "two").await, "chat");
    for _ in 1..200 {
        players[0].create(hearts()).await;
    }
    assert_limited(players[0].create_table(hearts()).await, "open_tables");
}
