use std::collections::BTreeMap;

use croupier_proto::{
    link, time,
    v1::{FindMatchRequest, FindMatchResponse, TableStatus},
};
use futures_util::{StreamExt, future::join_all, stream};
use prost::Message;
use tonic::Streaming;

use super::{ending, outcome};
use crate::harness::*;

on_both!(
    bots_fill_the_table_after_the_time_asked_for,
    players_meet_those_nearest_in_rating,
    a_retry_gets_the_table_that_the_first_try_was_given,
    a_retry_gets_its_table_where_the_first_try_took_the_last_seat,
    a_lobby_that_stops_takes_its_players_out_of_the_queue,
    a_match_that_its_lobby_left_undone_gets_its_table,
);
on_postgres!(
    a_thousand_players_through_two_lobbies_each_get_one_table,
    a_player_has_one_place_which_goes_with_its_stream_or_its_lobby,
);

fn wish(game: &str) -> FindMatchRequest {
    FindMatchRequest {
        game: game.into(),
        ..Default::default()
    }
}

fn against_bots(request_id: &str) -> FindMatchRequest {
    FindMatchRequest {
        fill_after: Some(time::duration(0)),
        request_id: request_id.into(),
        ..wish("dice")
    }
}

/// Returns once the place is stored.
async fn queue(player: &Player, request: FindMatchRequest) -> Streaming<FindMatchResponse> {
    let mut stream = player.ask_for_match(request).await.unwrap();
    let first = soon("a place", stream.message()).await.unwrap();
    assert_eq!(first, Some(FindMatchResponse { table_id: None }));
    stream
}

async fn table(mut stream: Streaming<FindMatchResponse>) -> i64 {
    let table_id = next(&mut stream).await.unwrap().table_id.unwrap();
    assert_eq!(next(&mut stream).await, None);
    table_id
}

async fn match_at_once(player: &Player, request_id: &str) -> i64 {
    let stream = player.ask_for_match(against_bots(request_id)).await;
    table(stream.unwrap()).await
}

async fn a_thousand_players_through_two_lobbies_each_get_one_table(database: Database) {
    let cluster = Cluster::start(&database, 2, 1).await;
    let lobbies = [
        cluster.lobbies[0].anonymous(),
        cluster.lobbies[1].anonymous(),
    ];
    let guests = stream::iter(lobbies.iter().cycle().take(1000)).map(async |lobby| {
        let request = croupier_proto::v1::SignInAsGuestRequest {
            player_name: "Guest".into(),
        };
        lobby.with_session(
            lobby
                .sign_in_as_guest(request)
                .await
                .unwrap()
                .session
                .unwrap(),
        )
    });
    let players: Vec<Player> = guests.buffered(16).collect().await;
    let told = players.iter().map(async |player| {
        (
            player.id,
            table(player.ask_for_match(wish("hearts")).await.unwrap()).await,
        )
    });
    let mut told = join_all(told).await;

    let ids: Vec<i64> = players.iter().map(|player| player.id).collect();
    let query = sqlx::query_as("SELECT player_id, table_id FROM slots ORDER BY player_id");
    let seats: Vec<(i64, i64)> = query
        .fetch_all(&mut database.connect().await)
        .await
        .unwrap();
    told.sort_unstable();
    assert_eq!((seats.len(), &seats), (ids.len(), &told));
    let mut sizes = BTreeMap::<i64, usize>::new();
    for (_, table_id) in seats {
        *sizes.entry(table_id).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(sizes.into_values()), [4; 250]);
    assert_eq!(database.number("SELECT count(*) FROM queue").await, 0);
}

async fn a_player_has_one_place_which_goes_with_its_stream_or_its_lobby(database: Database) {
    let mut cluster = Cluster::start(&database, 2, 1).await;
    let ann = cluster.lobbies[0].guest("Ann").await;
    let queued = async || database.number("SELECT count(*) FROM queue").await;
    let mut held = queue(&ann, wish("backgammon")).await;
    for url in cluster.urls() {
        let mut earlier =
            std::mem::replace(&mut held, queue(&ann.at(&url), wish("backgammon")).await);
        refused(ending(&mut earlier).await, "ERROR_JOINED_ALREADY");
        assert_eq!(queued().await, 1);
    }
    drop(held);
    until("the place to go", async || queued().await == 0).await;

    let bob = cluster.lobbies[1].guest("Bob").await;
    let mut lost = queue(&bob, wish("backgammon")).await;
    cluster.lobbies[1].terminate().await;
    refused(ending(&mut lost).await, "ERROR_UNAVAILABLE");
    let _other_game = queue(&ann, wish("hearts")).await;
    until("the stopped lobby's place to go", async || {
        queued().await == 1
    })
    .await;
    assert_eq!(database.number("SELECT player_id FROM queue").await, ann.id);
}

async fn bots_fill_the_table_after_the_time_asked_for(database: Database) {
    let server = serve(&database).start().await;
    let (ann, patient) = (server.guest("Ann").await, server.guest("Patient").await);
    let of_three = FindMatchRequest {
        slot_count: 3,
        ..wish(" Dice ")
    };
    let _waiting = queue(&patient, of_three.clone()).await;
    let (asked_at, fill_after) = (time::now(), Some(time::duration(1000)));
    let stream = ann
        .ask_for_match(FindMatchRequest {
            fill_after,
            ..of_three
        })
        .await;

    let info = ann.info(table(stream.unwrap()).await).await;
    assert!(info.created_at() >= asked_at + 1000);
    assert_eq!(info.status(), TableStatus::Playing);
    let seated: Vec<_> = info.slots.iter().map(|slot| slot.player_id).collect();
    assert_eq!(seated, [Some(ann.id), None, None]);
}

async fn a_retry_gets_the_table_that_the_first_try_was_given(database: Database) {
    let mut server = serve(&database).start().await;
    let ann = server.guest("Ann").await;
    let first = match_at_once(&ann, "one").await;
    server.restart().await;
    let ann = ann.at(&server.url());
    assert_eq!(match_at_once(&ann, "one").await, first);
    assert_ne!(match_at_once(&ann, "two").await, first);
    assert_ne!(match_at_once(&ann, "").await, match_at_once(&ann, "").await);
}

async fn a_retry_gets_its_table_where_the_first_try_took_the_last_seat(database: Database) {
    let mut server = serve(&database).start().await;
    let ann = [server.guest("Ann").await];
    join_all((0..199).map(|_| seat(&ann, hearts()))).await;
    let last = match_at_once(&ann[0], "one").await;

    server.launch = serve(&database).without("rate-limits");
    server.restart().await;
    let ann = ann[0].at(&server.url());
    assert_eq!(match_at_once(&ann, "one").await, last);
    let another = outcome(ann.ask_for_match(against_bots("two")).await);
    let refusal = refused(another, "ERROR_RATE_LIMITED");
    assert_eq!(refusal.get("rule"), Some("tables"));
}

async fn a_lobby_that_stops_takes_its_players_out_of_the_queue(database: Database) {
    let mut server = serve(&database).start().await;
    let _waiting = queue(&server.guest("Ann").await, wish("dice")).await;
    server.terminate().await;
    assert_eq!(database.number("SELECT count(*) FROM queue").await, 0);
}

async fn players_meet_those_nearest_in_rating(database: Database) {
    let server = serve(&database).start().await;
    let (players, mut streams) = (server.guests(4).await, Vec::new());
    // The second pair is too far apart to meet before its window has widened.
    for (player, rating) in players.iter().zip([1000, 9000, 1050, 9200]) {
        let row = format!("({}, 'backgammon', {rating}, 0, 0, 1)", player.id);
        database
            .execute(&format!("INSERT INTO ratings VALUES {row}"))
            .await;
        streams.push(player.ask_for_match(wish("backgammon")).await.unwrap());
    }
    let tables = join_all(streams.into_iter().map(table)).await;
    assert_eq!(tables[..2], tables[2..]);
    assert_ne!(tables[0], tables[1]);
}

async fn a_match_that_its_lobby_left_undone_gets_its_table(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let seated = |player: &Player| link::Player {
        player_id: player.id,
        ..Default::default()
    };
    for (table_id, game) in [(640i64, "backgammon"), (641, "withdrawn")] {
        let table = link::NewTable {
            game: game.into(),
            turn_time_ms: 600_000,
            players: players.iter().map(seated).collect(),
            ..Default::default()
        };
        let insert = sqlx::query("INSERT INTO matches VALUES ($1, $2, 0)").bind(table_id);
        insert
            .bind(table.encode_to_vec())
            .execute(&mut database.connect().await)
            .await
            .unwrap();
    }
    until("the matches to close", async || {
        database.number("SELECT count(*) FROM matches").await == 0
    })
    .await;
    assert_eq!(players[1].info(640).await.status(), TableStatus::Playing);
}

#[tokio::test]
async fn a_wish_that_cannot_come_true_is_refused() {
    let server = serve(&Database::sqlite()).start().await;
    let ann = server.guest("Ann").await;
    let after = |millis| Some(time::duration(millis));
    for (request, field) in [
        (wish(""), "game"),
        (wish("chess\0"), "game"),
        (
            FindMatchRequest {
                slot_count: 3,
                ..wish("hearts")
            },
            "slot_count",
        ),
        (
            FindMatchRequest {
                slot_count: u32::MAX,
                ..wish("dice")
            },
            "slot_count",
        ),
        (
            FindMatchRequest {
                fill_after: after(-1),
                ..wish("hearts")
            },
            "fill_after",
        ),
        (
            FindMatchRequest {
                fill_after: after(i64::MAX),
                ..wish("hearts")
            },
            "fill_after",
        ),
    ] {
        invalid(ann.ask_for_match(request).await, field);
    }
}
