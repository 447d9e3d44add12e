//! Looking for a text in all that is stored, and in all that any call shows.

use croupier_proto::TableId;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Row};

use crate::harness::*;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// The tables of the database that have the text in any cell, compressed or not, or in any step's state.
pub async fn places_with(database: &Database, text: &str) -> Vec<String> {
    let has = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes)
            .to_lowercase()
            .contains(&text.to_lowercase())
    };
    let (mut connection, mut places) = (database.connect().await, Vec::new());
    let names = sqlx::query_scalar::<_, String>(match database.path() {
        Some(_) => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        None => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'",
    });
    for name in names.fetch_all(&mut connection).await.unwrap() {
        let rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {name}")));
        for row in rows.fetch_all(&mut connection).await.unwrap() {
            for column in 0..row.len() {
                let cell = row.try_get::<String, _>(column).map(String::into_bytes);
                let cell = cell
                    .or_else(|_| row.try_get::<Vec<u8>, _>(column))
                    .unwrap_or_default();
                let frames = (0..cell.len()).filter(|&at| cell[at..].starts_with(&ZSTD_MAGIC));
                let mut unpacked = frames.map(|at| {
                    let mut plain = Vec::new();
                    let _ = std::io::copy(
                        &mut zstd::Decoder::new(&cell[at..]).unwrap().single_frame(),
                        &mut plain,
                    );
                    plain
                });
                places.extend(
                    (has(&cell) || unpacked.any(|plain| has(&plain))).then(|| name.clone()),
                );
            }
        }
    }
    places.extend(
        states(database)
            .await
            .iter()
            .any(|state| has(state))
            .then(|| "states".into()),
    );
    places.dedup();
    places
}

/// Every stored state, as plain JSON.
pub async fn states(database: &Database) -> Vec<Vec<u8>> {
    let (store, mut states) = (database.store().await, Vec::new());
    let tables = sqlx::query_as::<_, (i64, Vec<u8>)>(
        "SELECT table_id, settings FROM tables ORDER BY table_id",
    );
    for (table_id, settings) in tables
        .fetch_all(&mut database.connect().await)
        .await
        .unwrap()
    {
        let mut chain = croupier_table::Chain::default();
        for step in store.steps(TableId(table_id)).await.unwrap() {
            chain.advance(&settings, &step).unwrap();
            states.push(chain.plain().to_vec());
        }
    }
    store.close().await;
    states
}

/// The answers of every call that reads, as a rival and as staff.
pub async fn all_that_is_shown(backend: &Backend, rival: &Player, player_id: i64) -> String {
    let mut answers = Vec::new();
    let mut ask = async |caller: &Backend, method: &str, request: Value| {
        answers.push(format!(
            "{method}: {:?}",
            caller.call(method, request).await
        ));
    };
    let rival = backend.bearing(&rival.ticket);
    for entry in backend.all("ListTables", "tables", json!({})).await {
        let table_id = id(&entry["table"]["tableId"]);
        for method in ["GetTable", "GetEvents", "GetUpdate"] {
            ask(
                &rival,
                &format!("TableService/{method}"),
                json!({"table_id": table_id, "spectate": true}),
            )
            .await;
        }
        ask(
            &rival,
            "TableService/GetTable",
            json!({"table_id": table_id, "spectate": true, "at_index": 1}),
        )
        .await;
        ask(
            backend,
            "InspectTable",
            json!({"table_id": table_id, "from_index": 0}),
        )
        .await;
    }
    for (status, mine) in (1..=4).flat_map(|status| [(status, true), (status, false)]) {
        ask(
            &rival,
            "LobbyService/GetTables",
            json!({"status": status, "mine": mine}),
        )
        .await;
    }
    ask(
        &rival,
        "LobbyService/GetPlayer",
        json!({"player_id": player_id}),
    )
    .await;
    ask(
        &rival,
        "LobbyService/GetLeaderboard",
        json!({"game": "hearts"}),
    )
    .await;
    for method in [
        "LobbyService/ExportPlayer",
        "LobbyService/ListBlockedPlayers",
    ] {
        ask(&rival, method, json!({})).await;
    }
    for method in ["InspectPlayer", "ExportPlayer"] {
        ask(backend, method, json!({"player_id": player_id})).await;
    }
    for method in [
        "ListPlayers",
        "ListTables",
        "ListReports",
        "ListKeys",
        "ListDeliveries",
        "ListAuditEntries",
    ] {
        ask(backend, method, json!({"page_size": 200})).await;
    }
    answers.join("\n")
}
