//! The example backend, on a cluster that loses a lobby and an engine.

use std::{collections::BTreeSet, path::PathBuf, process::Stdio};

use croupier_client::{Client, TableMessage};
use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::harness::*;

on_postgres!(sixty_four_bots_play_a_knock_out_while_a_lobby_and_an_engine_are_killed);

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tournament");

/// Plays at random, at whichever table it is given a seat.
async fn play(bot: Client) {
    let (mut feed, mut answered) = (bot.follow_events([]).and_mine(), BTreeSet::new());
    while let Some(message) = feed.next().await.unwrap() {
        let table_id = message.table_id;
        let is_new = |open: &&GameDecision| {
            open.decision_id > 0 && answered.insert((table_id, open.decision_id))
        };
        if let Some(open) = message.decision().filter(is_new) {
            // A table that has just ended, or whose clock has run out, refuses this.
            if let Ok(turn) = bot.random_turn(table_id, open.clone()).await {
                let _ = bot.player_turn(turn).await;
            }
        }
    }
}

async fn sixty_four_bots_play_a_knock_out_while_a_lobby_and_an_engine_are_killed(
    database: Database,
) {
    let program = PathBuf::from(env!("CARGO_BIN_EXE_croupier")).with_file_name("tic-tac-toe");
    assert!(
        program.exists(),
        "build it first: cargo build --workspace --bins"
    );
    assert!(
        PathBuf::from(EXAMPLE).join("node_modules").exists(),
        "run `npm ci` in {EXAMPLE}"
    );
    let (port, folder) = (Port::reserve(), tempfile::TempDir::new().unwrap());
    let lobby = lobby(&database).flag("webhook-url", format!("http://{}/", port.address));
    let lobbies = vec![lobby.flag("webhook-secret", WEBHOOK_SECRET); 2];
    let mut cluster = Cluster::of(
        &database,
        lobbies,
        vec![engine(&database).program(program); 2],
    )
    .await;
    let (urls, backend) = (
        cluster.urls(),
        Backend::of(&database, &cluster.lobbies[1]).await,
    );
    let players = backend.players(64).await;
    let bots = join_all(players.iter().map(|player| player.resuming(&urls))).await;

    let mut example = tokio::process::Command::new("node")
        .arg(format!("{EXAMPLE}/tournament.js"))
        .args(["cup", "tic_tac_toe"])
        .args(players.iter().map(|player| player.id.to_string()))
        .envs([
            ("CROUPIER_URLS", &*urls.join(",")),
            ("CROUPIER_KEY", &backend.key),
            ("WEBHOOK_SECRET", WEBHOOK_SECRET),
        ])
        .env("PORT", port.address.port().to_string())
        .current_dir(&folder)
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .expect("Node.js is on PATH");
    let (mut output, mut lines) = (
        BufReader::new(example.stdout.take().unwrap()).lines(),
        Vec::new(),
    );
    let tournament = async {
        while let Some(line) = soon("a result", output.next_line()).await.unwrap() {
            lines.push(line);
            match lines.len() {
                4 => cluster.engines[0].kill(),
                20 => cluster.lobbies[0].kill(),
                _ => {}
            }
        }
    };
    tokio::select! {
        () = tournament => assert!(example.wait().await.unwrap().success()),
        _ = join_all(bots.into_iter().map(play)) => panic!("the bots have stopped"),
    }

    // By the server's own records, everybody but the champion has lost once, and to whom the example says.
    let (mut results, mut standing) = (
        Vec::new(),
        BTreeSet::from_iter(players.iter().map(|player| player.id)),
    );
    for entry in backend.all("ListTables", "tables", json!({})).await {
        let mut slots = entry["table"]["slots"].as_array().unwrap().clone();
        assert_eq!(entry["table"]["status"], "TABLE_STATUS_FINISHED");
        slots.sort_by_key(|slot| slot["place"].as_u64());
        if slots[0]["place"] != slots[1]["place"] {
            let (winner, loser) = (id(&slots[0]["playerId"]), id(&slots[1]["playerId"]));
            assert!(standing.remove(&loser));
            let match_id = entry["externalId"]
                .as_str()
                .unwrap()
                .split('/')
                .nth(1)
                .unwrap();
            results.push(format!("match {match_id}: {winner} beats {loser}"));
        }
    }
    results.extend(
        standing
            .iter()
            .map(|champion| format!("champion: {champion}")),
    );
    results.sort();
    lines.sort();
    assert_eq!((lines.len(), lines), (64, results));
}

#[test]
fn the_example_has_under_150_lines() {
    let source = std::fs::read_to_string(format!("{EXAMPLE}/tournament.js")).unwrap();
    assert!(source.lines().count() < 150);
}
