//! `croupier load` against a real server.

use std::process::Output;

use croupier_proto::v1::{GetTablesRequest, TableStatus};
use serde_json::Value;

use crate::harness::*;

async fn run_load(url: &str, flags: &str) -> Output {
    let mut args = vec!["load", "--url", url, "--json"];
    args.extend(flags.split(' '));
    croupier(&args).await
}

/// The last line of a run that must have gone well.
async fn load(server: &Process, flags: &str) -> Value {
    let output = run_load(&server.url(), flags).await;
    let complaints = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{flags}: {complaints}");
    let printed = String::from_utf8(output.stdout).unwrap();
    let report = json(printed.lines().last().unwrap());
    assert_eq!(report["errors"], 0, "{flags}: {complaints}");
    for figure in ["moves", "moves_per_s", "p50_ms", "p99_ms", "max_ms"] {
        assert!(report[figure].as_f64() > Some(0.0), "{flags}: {report}");
    }
    report
}

async fn complaint(url: &str, flags: &str) -> String {
    let output = run_load(url, flags).await;
    assert!(!output.status.success(), "{flags}");
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn moves_are_the_cards_that_the_server_has_stored() {
    for way in [
        "--transport unary",
        "--transport stream",
        "--transport web",
        "--transport websocket --views",
        "--connections 4",
    ] {
        let server = serve(&Database::sqlite()).start().await;
        let flags = format!(r#"--tables 2 --seconds 2 --options {{"max_hands":1}} {way}"#);
        let report = load(&server, &flags).await;

        let watcher = server.guest("Watcher").await;
        let lister = watcher.resuming(&[server.url()]).await;
        let mut cards = 0;
        for status in [TableStatus::Playing, TableStatus::Finished] {
            let request = GetTablesRequest {
                status: status.into(),
                page_size: 200,
                ..Default::default()
            };
            let mut request = Some(request);
            while let Some(asked) = request {
                let page = lister.get_tables(asked.clone()).await.unwrap();
                for table in page.tables {
                    cards += of_type(&watcher.history(table.table_id).await, "card_played").len();
                }
                let page_token = page.next_page_token;
                request = (!page_token.is_empty()).then_some(GetTablesRequest {
                    page_token,
                    ..asked
                });
            }
        }
        assert_eq!(report["moves"], cards, "{way}");
    }
}

#[tokio::test]
async fn it_plays_every_game_from_prompts_alone() {
    let server = serve(&Database::sqlite()).start().await;
    load(&server, "--game Backgammon --tables 2 --seconds 2").await;
    load(
        &server,
        "--game dice --slots 3 --tables 2 --seconds 2 --transport stream",
    )
    .await;
}

#[tokio::test]
async fn a_rate_holds_the_players_back() {
    let server = serve(&Database::sqlite()).start().await;
    let report = load(&server, "--tables 2 --seconds 3 --rate 10").await;
    // The wait before a move is at least half of the mean.
    assert!(report["moves"].as_u64() <= Some(2 * 30 + 2), "{report}");
}

#[tokio::test]
async fn a_move_is_timed_from_when_it_was_due() {
    let server = serve(&Database::sqlite()).start().await;
    // No server keeps this rate, so each move of the one long game is later than the last.
    let flags = r#"--tables 1 --seconds 3 --rate 1000000 --options {"target_score":500}"#;
    let report = load(&server, flags).await;
    let between_moves_ms = 1000.0 / report["moves_per_s"].as_f64().unwrap();
    let p50_ms = report["p50_ms"].as_f64().unwrap();
    assert!(p50_ms > 3.0 * between_moves_ms, "{report}");
}

#[tokio::test]
async fn what_stops_a_run_is_named() {
    let server = serve(&Database::sqlite())
        .flag("rate-limits", "on")
        .start()
        .await;
    for (flags, cause) in [
        ("--game whist", "no game \"whist\"; it has "),
        ("--slots 9", "--slots must be from 4 to 4"),
        ("--connections 3", "--connections must be at least 4"),
        (
            "--connections 4 --transport web",
            "needs --transport stream",
        ),
        ("--rate 0", "at least 0.001"),
        ("--tables 1 --options {\"colour\":1}", "colour"),
        ("--tables 1000", "--rate-limits off"),
    ] {
        let said = complaint(&server.url(), flags).await;
        assert!(said.contains(cause), "{flags}: {said}");
    }
    let nobody = Port::reserve();
    let said = complaint(&nobody.address.to_string(), "--tables 1").await;
    assert!(
        said.contains(&format!("cannot reach {}", nobody.address)),
        "{said}"
    );
}
