//! The backend at tables with teams, setups and time banks.

use serde_json::{Value, json};

use super::lines;
use crate::harness::*;

async fn start(database: &Database, count: usize) -> (Process, Backend, Vec<Player>) {
    let server = studio(serve(database), 2).start().await;
    let backend = Backend::of(database, &server).await;
    let players = backend.players(count).await;
    (server, backend, players)
}

#[tokio::test]
async fn a_seat_is_opened_with_its_setup_and_its_bank() {
    let database = Database::sqlite();
    let (_server, backend, players) = start(&database, 1).await;
    let request = |setup: &str| {
        let seats =
            json!([{"bot": "BOT_LEVEL_RANDOM"}, {"player_id": players[0].id, "setup_json": setup}]);
        json!({"game": "market", "seats": seats, "clock": {"bank": "600s"}})
    };
    for setup in [r#"{"good": "tea"}"#, &" ".repeat(17_000)] {
        let refusal = backend.refusal("OpenTable", request(setup)).await;
        assert_eq!(refusal, "ERROR_PARAM_INVALID");
    }
    let setup = r#"{"good": "ore", "note": "mine"}"#;
    let table = &backend.ok("OpenTable", request(setup)).await["table"];
    assert_eq!(table["clock"]["bank"], "600s");
    let view = players[0].view(id(&table["tableId"])).await;
    assert_eq!(view["wishes"][1]["note"], "mine");
}

#[tokio::test]
async fn a_teams_line_is_reported_inspected_and_erased_and_the_partner_plays_on() {
    let database = Database::sqlite();
    let (_server, backend, players) = start(&database, 4).await;
    let seats = Vec::from_iter(players.iter().map(|one| json!({"player_id": one.id})));
    let request = json!({"game": "clues", "seats": seats});
    let table_id = id(&backend.ok("OpenTable", request).await["table"]["tableId"]);
    let (gone, rival, partner) = (&players[0], &players[1], &players[2]);
    let line = SayRequest {
        table_id,
        text: "between us".into(),
        audience: Audience::Team.into(),
        ..Default::default()
    };
    gone.tables().say(line).await.unwrap();
    let has_line = |answer: &Value| answer.to_string().contains("between us");

    for reporter in [rival, partner] {
        let report = json!({"player_id": gone.id, "table_id": table_id});
        let filed = backend.call_as(reporter, "ReportPlayer", report).await;
        filed.unwrap();
    }
    for report in backend.all("ListReports", "reports", json!({})).await {
        assert_eq!(has_line(&report), id(&report["reporterId"]) == partner.id);
    }
    let inspect = async |slot: Option<u32>| {
        let request = json!({"table_id": table_id, "as_slot": slot, "from_index": 0});
        has_line(&backend.ok("InspectTable", request).await)
    };
    assert!(inspect(None).await && inspect(Some(2)).await && !inspect(Some(1)).await);
    let export = json!({"player_id": gone.id});
    assert!(has_line(&backend.ok("ExportPlayer", export).await));

    let erasure = json!({"player_id": gone.id});
    backend.ok("ErasePlayer", erasure).await;
    until("the erasure", async || !inspect(Some(2)).await).await;
    let history = partner.history(table_id).await;
    assert_eq!(lines(&history), [None]);
    assert!(of_type(&history, "player_resigned").is_empty());
}
