//! What holds for every game that the server lists.

use std::{fs, path::Path};

use crate::harness::*;

on_every_transport!(every_game_can_be_resigned_and_refuses_unknown_options);

const SHIPPED: [&str; 5] = ["hearts", "spades", "chess", "backgammon", "dice"];

async fn catalog(server: &Process) -> Vec<Game> {
    let games = server
        .anonymous()
        .list_games(Default::default())
        .await
        .unwrap()
        .games;
    for name in SHIPPED {
        assert!(
            games.iter().any(|game| game.game == name),
            "{name} is not listed"
        );
    }
    games
}

#[tokio::test]
async fn a_client_that_knows_no_rules_finishes_every_game() {
    let server = serve(&Database::sqlite()).start().await;
    for game in catalog(&server).await {
        for schema in [&game.options_schema, &game.view_schema, &game.event_schema] {
            assert!(json(schema).is_object());
        }
        let players = server.guests(game.min_slots as usize).await;
        let table_id = seat(&players, table_of(&game.game, "")).await;
        for events in play_out(&players, table_id).await {
            assert_played_through(&events);
            assert!(
                events
                    .iter()
                    .all(|event| json(&event.data_json).is_object())
            );
        }
    }
}

async fn every_game_can_be_resigned_and_refuses_unknown_options(database: Database) {
    let server = serve(&database).start().await;
    for game in catalog(&server).await {
        let players = server.guests(game.min_slots as usize).await;
        let answer = players[0]
            .create_table(table_of(&game.game, r#"{"colour": 1}"#))
            .await;
        assert!(
            refused(answer, "ERROR_PARAM_INVALID")
                .message
                .contains("colour")
        );
        let crowded = CreateTableRequest {
            slot_count: game.max_slots + 1,
            ..table_of(&game.game, "")
        };
        invalid(players[0].create_table(crowded).await, "slot_count");

        let table_id = seat(&players, table_of(&game.game, "")).await;
        // Where there are two teams, one resignation ends the game.
        let (resigning, places) = match game.teams.is_empty() {
            true => (&players[1..], Vec::from_iter(1..=game.min_slots)),
            false => (&players[3..], vec![1, 3, 1, 3]),
        };
        for player in resigning.iter().rev() {
            player.resign(table_id).await.unwrap();
        }
        let last = players[0].history(table_id).await.pop().unwrap();
        assert_eq!(json(&last.data_json)["places"], serde_json::json!(places));
    }
}

/// Gives how many files it has read.
fn assert_names_no_game(path: &Path) -> usize {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries
            .map(|entry| assert_names_no_game(&entry.unwrap().path()))
            .sum();
    }
    let text = fs::read_to_string(path).unwrap().to_lowercase();
    let code = text.split("#[cfg(test)]").next().unwrap();
    let mut words = code.split(|c: char| !c.is_alphabetic());
    let name = words.find(|word| SHIPPED.contains(word));
    assert_eq!(name, None, "in {}", path.display());
    1
}

#[test]
fn no_game_is_named_in_the_lobby_the_store_or_the_protocol() {
    for folder in [
        "lobby/src",
        "store/src",
        "store/migrations",
        "proto/croupier",
        "proto/src",
    ] {
        assert!(assert_names_no_game(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)) > 0);
    }
}
