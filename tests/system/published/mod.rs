//! Games that are published to a running server. Those of `examples/` are played in `tests/browser`.

mod faults;
mod versions;

use serde_json::{Value, json};

use crate::harness::*;

const COUNTING: &str = include_str!("counting.js");

/// The game with these members more, or in place of its own.
fn with(members: &str) -> String {
    COUNTING.replace("\n};", &format!("\n{members} }};"))
}

/// Gives the version's module.
async fn publish(backend: &Backend, rules: &str) -> String {
    let published = backend.ok("PublishGame", json!({"rules": rules})).await;
    published["version"]["module"].as_str().unwrap().to_owned()
}

async fn offered(player: &Player) -> Option<Game> {
    let games = player.lobby().list_games(ListGamesRequest {}).await;
    let mut games = games.unwrap().into_inner().games.into_iter();
    games.find(|game| game.game == "counting")
}

async fn sit(player: &Player) -> i64 {
    seat(std::slice::from_ref(player), table_of("counting", "")).await
}

/// Gives what the view shows after the move.
async fn add(player: &Player, table_id: i64) -> Value {
    player.turn(table_id, &["add"], 0).await.unwrap();
    player.view(table_id).await["shown"].take()
}

/// Waits until the engine that has this table, which is left waiting for its player, runs `module`.
async fn until_on(player: &Player, table_id: i64, module: &str) {
    let is_on = async || {
        let request = GetTableRequest {
            table_id,
            spectate: true,
            ..Default::default()
        };
        let table = player.get_table(request).await.unwrap();
        table.game_info.is_some_and(|info| info.module == module)
    };
    until("the table to move", is_on).await;
}
