//! A bug in a game costs one table, and neither do busy bots or wrong clocks cost any.

mod bots;
mod clocks;
mod routes;
mod workers;

use serde_json::Value;

use crate::harness::*;

/// With small budgets, so that a loop is soon over, and with a log that can be parsed.
fn faulty(launch: Launch, release: u32) -> Launch {
    let launch = studio(launch, release).may_panic();
    let launch = launch.flag("game-cpu", "200ms").flag("search-cpu", "100ms");
    launch
        .flag("game-memory", "32MiB")
        .flag("log-format", "json")
}

/// A table of the game in `programs/faulty.rs`.
fn with_bug(kind: &str, route: &str) -> CreateTableRequest {
    let options = serde_json::json!({"kind": kind, "route": route});
    table_of("faulty", &options.to_string())
}

#[tokio::test]
async fn staff_see_a_faulty_table_with_its_error() {
    let database = Database::sqlite();
    let server = faulty(serve(&database), 1).start().await;
    let backend = Backend::of(&database, &server).await;
    let players = server.guests(2).await;
    let table_id = seat(&players, with_bug("panic", "setup")).await;
    players[0].event(table_id, "table_aborted").await;

    let listed = &backend.ok("ListFaults", serde_json::json!({})).await["faults"][0];
    assert_eq!(
        (id(&listed["tableId"]), &listed["cause"], &listed["during"]),
        (table_id, &"panic".into(), &"setup".into())
    );
    assert!(
        listed["detail"].as_str().unwrap().contains("faulty.rs"),
        "{listed}"
    );
    assert_eq!(listed["message"], Value::Null);
    let inspected = backend
        .ok("InspectTable", serde_json::json!({"table_id": table_id}))
        .await;
    assert_eq!(inspected["fault"]["message"], "a secret in setup");
}

fn logged(server: &Process, start: &str) -> Vec<Value> {
    let lines: Vec<Value> = {
        let log = server.log();
        // The last line may be half written.
        let whole = log
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'));
        whole.map(json).collect()
    };
    let matches = |line: &Value| {
        line["message"]
            .as_str()
            .is_some_and(|text| text.starts_with(start))
    };
    lines.into_iter().filter(matches).collect()
}

fn faults_at(server: &Process, table_id: i64) -> Vec<Value> {
    let mut faults = logged(server, "a game has failed");
    faults.retain(|line| line["table_id"] == table_id);
    faults
}
