//! Tables that a release cannot read: their game has been retired, or their rows are damaged.

use crate::harness::*;

on_every_transport!(
    aborting_returns_the_stakes_whatever_cannot_be_read,
    a_damaged_step_is_reported_and_hangs_no_stream,
);

/// Bytes that are no record, in SQL that both databases take: a field's tag, and no value.
const NOISE: &str = "(SELECT substr(info, 1, 1) FROM tables LIMIT 1)";

async fn aborting_returns_the_stakes_whatever_cannot_be_read(database: Database) {
    let mut server = studio(serve(&database), 2).start().await;
    let players = server.guests(2).await;
    let mut tables = Vec::new();
    for (game, seated) in [("count", 2), ("count", 1), ("dice", 2), ("dice", 2)] {
        let staked = CreateTableRequest {
            stake: 100,
            ..table_of(game, "")
        };
        tables.push(seat(&players[..seated], staked).await);
    }
    let before = players[0].history(tables[0]).await;
    server.terminate().await;
    for (change, table_id) in [
        ("steps SET events", tables[2]),
        ("tables SET settings", tables[3]),
    ] {
        let sql = format!("UPDATE {change} = {NOISE} WHERE table_id = {table_id}");
        database.execute(&sql).await;
    }

    let mut server = serve(&database).start().await;
    let players = Vec::from_iter(players.iter().map(|player| player.at(&server.url())));
    assert_eq!(chips(&players).await, [600, 700]);
    for &table_id in &tables {
        let refusal = refused(players[0].table(table_id).await, "ERROR_UNAVAILABLE");
        assert_eq!(refusal.get("rule"), Some("table_unreadable"));
        abort(&database, table_id).await;
    }
    assert_eq!(chips(&players).await, [1000, 1000]);

    let unpacked = "SELECT count(*) FROM tables WHERE due_at IS NOT NULL";
    until("packing to be done", async || {
        database.number(unpacked).await == 0
    })
    .await;
    server.restart().await;
    let ann = players[0].at(&server.url());
    for &table_id in &tables {
        assert_eq!(ann.info(table_id).await.status(), TableStatus::Aborted);
    }
    let after = ann.history(tables[0]).await;
    assert_eq!(after[..before.len()], before);
    assert_eq!(after.last().unwrap().event_type, "table_aborted");
    refused(ann.rematch(tables[0]).await, "ERROR_GAME_STATE");
}

async fn a_damaged_step_is_reported_and_hangs_no_stream(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let sql = format!("UPDATE steps SET events = {NOISE} WHERE next_index = 2");
    database.execute(&sql).await;

    let mut stream = players[0].follow_events(vec![cursor(table_id, 0)]).await;
    let error = next(&mut stream).await.unwrap().error.unwrap();
    assert_eq!(error.metadata["rule"], "table_unreadable");
    let is_report =
        |line: &str| line.contains("cannot read") && line.contains(&table_id.to_string());
    assert!(server.log().lines().any(is_report));
}
