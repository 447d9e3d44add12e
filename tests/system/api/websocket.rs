//! Play on the WebSocket, in JSON. The fault suite and `croupier load` play on it in protobuf.

use futures_util::{SinkExt, StreamExt};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::harness::*;

on_both!(a_player_does_everything_on_one_socket);

fn has_event(event_type: &'static str) -> impl Fn(&Value) -> bool {
    move |news| {
        let mut events = news["gameEvents"].as_array().into_iter().flatten();
        events.any(|event| event["eventType"] == event_type)
    }
}

async fn a_player_does_everything_on_one_socket(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let mut socket = Socket::of(&server, &players[2]).await;
    socket.done(json!({"followMine": {"views": true}})).await;
    let table_id = seat(&players, hearts()).await;

    let news = socket
        .until(|news| news["gameDecision"]["prompt"].is_object())
        .await;
    assert_eq!(news["slotIndex"], 2);
    assert_eq!(news["gameInfo"]["status"], "TABLE_STATUS_PLAYING");
    let hand = cards(&json(news["gameState"]["viewJson"].as_str().unwrap())["hand"]);
    assert_eq!(hand, players[2].hand(table_id).await);

    let built = socket
        .done(json!({"buildMove": {"tableId": table_id}}))
        .await;
    assert_eq!(built["prompt"], news["gameDecision"]["prompt"]);
    let turn = |keys| json!({"turn": {"tableId": table_id, "move": keys, "decisionId": 1}});
    let illegal = socket.ask(turn(json!(["pass", hand[0]]))).await;
    assert_eq!(illegal["error"]["reason"], "ERROR_ILLEGAL_MOVE");
    assert_eq!(illegal["error"]["retry"], Value::Null);
    socket
        .done(turn(json!(["pass", hand[0], hand[1], hand[2]])))
        .await;
    socket.until(has_event("cards_passed")).await;

    let say = json!({"say": {"table_id": table_id, "text": "Привет <b>"}});
    socket.done(say).await;
    let said = players[0].event(table_id, "said").await;
    assert_eq!(json(&said.data_json)["text"], "Привет <b>");

    socket.done(json!({"resign": {"tableId": table_id}})).await;
    let resigned = socket.until(has_event("player_resigned")).await;
    assert_eq!(resigned["ended"], Value::Null);
    for player in &players[..2] {
        player.resign(table_id).await.unwrap();
    }
    let last = socket.until(has_event("table_finished")).await;
    assert_eq!(last["ended"], true);
}

#[tokio::test]
async fn a_spectator_gets_no_slot_and_views_only_on_request() {
    let server = serve(&Database::sqlite()).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut socket = Socket::of(&server, &server.guest("Watcher").await).await;
    for views in [false, true] {
        let cursor = json!({"tableId": table_id, "spectate": true, "views": views});
        socket.done(json!({"follow": cursor})).await;
        let news = socket.until(|news| news["gameDecision"].is_object()).await;
        assert_eq!(news["slotIndex"], Value::Null);
        assert_eq!(news["gameState"].is_object(), views);
        let card = format!("\\\"{}\\\"", players[0].hand(table_id).await[0]);
        assert!(!news.to_string().contains(&card), "{news}");
    }
}

#[tokio::test]
async fn a_table_that_is_followed_and_mine_comes_once() {
    let server = serve(&Database::sqlite()).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut socket = Socket::of(&server, &players[0]).await;
    let follow = json!({"follow": {"tableId": table_id, "fromIndex": 3}, "tag": 1});
    socket.send(follow).await;
    socket.send(json!({"followMine": {}, "tag": 2})).await;
    let say = json!({"say": {"tableId": table_id, "text": "Done"}, "tag": 3});
    socket.send(say).await;

    let (mut tags, mut events) = (Vec::new(), Vec::<Value>::new());
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    while tags.len() < 3 || events.last().is_none_or(|last| last["eventType"] != "said") {
        let response = socket.next().await;
        tags.extend(
            list(&response["results"])
                .iter()
                .map(|result| result["tag"].to_string()),
        );
        events.extend(
            list(&response["tables"])
                .iter()
                .flat_map(|news| list(&news["gameEvents"])),
        );
    }
    tags.sort();
    assert_eq!(tags, [r#""1""#, r#""2""#, r#""3""#]);
    for (index, event) in (3..).zip(events) {
        assert_eq!(event["eventIndex"], format!("{index}"));
    }
}

#[tokio::test]
async fn the_cookie_signs_in_only_pages_that_may_call() {
    let listed = "https://play.example.com";
    let launch = serve(&Database::sqlite()).flag("allow-origin", listed);
    let server = launch.start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let cookie = format!("croupier_ticket={}", players[1].ticket);
    let page_at = async |origin: &str| {
        Socket::open(&server, &[("cookie", &cookie), ("origin", origin)]).await
    };
    let follow = json!({"follow": {"tableId": table_id}});
    let slot = async |mut socket: Socket, request: Value| {
        socket.done(request).await;
        socket.until(|_| true).await["slotIndex"].clone()
    };

    for origin in [&server.url(), listed] {
        assert_eq!(slot(page_at(origin).await, follow.clone()).await, 1);
    }
    for origin in ["https://other.example.com", "http://127.0.0.1:1", "null"] {
        let mut socket = page_at(origin).await;
        socket.send(follow.clone()).await;
        let error = socket.closed("ERROR_AUTHORIZATION").await;
        assert_eq!(error["metadata"]["rule"], "origin");
    }
    let own = json!({"follow": {"tableId": table_id}, "ticket": players[3].ticket});
    assert_eq!(slot(page_at("null").await, own).await, 3);
    let bearer = format!("Bearer {}", players[2].ticket);
    let socket = Socket::open(&server, &[("authorization", &bearer)]).await;
    assert_eq!(slot(socket, follow).await, 2);
}

#[tokio::test]
async fn a_socket_ends_without_a_ticket_with_its_session_and_with_the_lobby() {
    let mut server = serve(&Database::sqlite()).start().await;
    let silent = Socket::open(&server, &[]).await;
    for first in [json!({"followMine": {}}), json!({"ticket": "crp_guess"})] {
        let mut socket = Socket::open(&server, &[]).await;
        socket.send(first).await;
        socket.closed("ERROR_AUTHORIZATION").await;
    }

    let players = server.guests(2).await;
    let leaving = Socket::of(&server, &players[0]).await;
    let mut staying = Socket::of(&server, &players[1]).await;
    players[0]
        .lobby()
        .sign_out(SignOutRequest {})
        .await
        .unwrap();
    leaving.closed("ERROR_AUTHORIZATION").await;
    silent.closed("ERROR_AUTHORIZATION").await;
    assert_eq!(staying.next().await, json!({}), "a heartbeat");

    server.begin_to_terminate();
    assert_eq!(staying.closed("ERROR_UNAVAILABLE").await["retry"], true);
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn sockets_count_against_a_players_streams_and_rates() {
    let launch = serve(&Database::sqlite()).flag("rate-limits", "on");
    let server = launch.start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut open = Vec::new();
    for _ in 0..32 {
        open.push(Socket::of(&server, &players[0]).await);
    }
    let mut extra = Socket::open(&server, &[]).await;
    extra.send(json!({"ticket": players[0].ticket})).await;
    let error = extra.closed("ERROR_RATE_LIMITED").await;
    assert_eq!(error["metadata"]["rule"], "streams");

    let say = json!({"say": {"tableId": table_id, "text": "Hello"}});
    let error = until_some("the limit on chat", async || {
        open[0].ask(say.clone()).await.get("error").cloned()
    })
    .await;
    assert_eq!(error["metadata"]["rule"], "chat");
    assert_eq!(error["retry"], true);

    drop(open);
    until("the streams to end", async || {
        server.metric("croupier_streams").await == 0.0
    })
    .await;
}

#[tokio::test]
async fn what_cannot_be_read_is_named() {
    let server = serve(&Database::sqlite()).start().await;
    let player = server.guest("Ada").await;
    let long = json!({"say": {"text": "a".repeat(70_000)}}).to_string();
    let binary = Message::binary(&br#"{"turn": {"move": 1}}"#[..]);
    for (frame, code, cause) in [
        (Message::text(""), 1008, "EOF"),
        (Message::text("follow 7"), 1008, "line 1"),
        (Message::text(r#"{"folow": {}}"#), 1008, "folow"),
        (binary, 1008, "turn.move"),
        (Message::text(long), 1009, "at most 65536 bytes"),
    ] {
        let mut socket = Socket::of(&server, &player).await;
        socket.frames.send(frame).await.unwrap();
        let error = socket.closed_with(code, "ERROR_PARAM_INVALID").await;
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
    }
    let endless = b"\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xff\0\0\0\0";
    for (bytes, code, cause) in [
        (&b"\x81\x02{}"[..], 1002, "unmasked"),
        (b"\xc1\x82\0\0\0\0{}", 1002, "Reserved bits"),
        (b"\x83\x80\0\0\0\0", 1002, "opcode"),
        (b"\x88\x81\0\0\0\0x", 1002, "close sequence"),
        (b"\x81\x81\0\0\0\0\xff", 1007, "UTF-8"),
        (endless, 1009, "at most"),
    ] {
        let mut socket = Socket::of(&server, &player).await;
        socket.frames.get_mut().write_all(bytes).await.unwrap();
        let error = socket.closed_with(code, "ERROR_PARAM_INVALID").await;
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
    }

    croupier_lobby::use_ring();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let old_upgrade = (client.get(format!("{}/play", server.url())))
        .header("connection", "upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", 8);
    let answer = old_upgrade.send().await.unwrap();
    assert_eq!(answer.status(), 400);
    assert_eq!(answer.headers()["sec-websocket-version"], "13");

    let offer = [("sec-websocket-protocol", "chat")];
    let Err(Error::Http(answer)) = Socket::try_open(&server, &offer).await else {
        panic!("an unknown subprotocol was taken");
    };
    assert_eq!(answer.status(), 400);
}

#[tokio::test]
async fn random_frames_end_their_own_socket_and_no_other() {
    let server = serve(&Database::sqlite()).start().await;
    let player = server.guest("Ada").await;
    let mut bystander = Socket::of(&server, &player).await;
    let mut random = ChaCha8Rng::seed_from_u64(18);
    for _ in 0..300 {
        let mut socket = Socket::of(&server, &player).await;
        let mut bytes = vec![0; 6 + random.next_u32() as usize % 60];
        random.fill_bytes(&mut bytes);
        // Most headers are made plausible, so that their payload is reached.
        if bytes[2] >= 64 {
            (bytes[0], bytes[1]) = (bytes[0] & 0x8b, 0x80 | (bytes.len() - 6) as u8);
        }
        let connection = socket.frames.get_mut();
        connection.write_all(&bytes).await.unwrap();
        connection.shutdown().await.unwrap();
        let _ = soon("the end", connection.read_to_end(&mut bytes)).await;
    }
    let ping = Message::Ping("there?".into());
    bystander.frames.send(ping).await.unwrap();
    while !soon("a pong", bystander.frames.next())
        .await
        .unwrap()
        .unwrap()
        .is_pong()
    {}
    until("the streams to end", async || {
        server.metric("croupier_streams").await == 1.0
    })
    .await;
    assert!(!server.log().contains("panicked"), "{}", server.log());
}
