//! Calls as JSON over HTTP. The stock Connect client's tests are in clients/web.

use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::harness::*;

const JSON: (&str, &str) = ("content-type", "application/json");

async fn post(
    server: &Process,
    method: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> reqwest::Response {
    croupier_lobby::use_ring();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.post(format!("{}/croupier.v1.{method}", server.url()));
    let request = (headers.iter()).fold(request, |request, header| {
        request.header(header.0, header.1)
    });
    request.body(body.to_owned()).send().await.unwrap()
}

async fn read(answer: reqwest::Response) -> (u16, Value) {
    assert_eq!(answer.headers()["content-type"], "application/json");
    (
        answer.status().as_u16(),
        json(&answer.text().await.unwrap()),
    )
}

#[tokio::test]
async fn a_guest_signs_in_and_the_cookie_works_for_its_own_origin() {
    let server = serve(&Database::sqlite()).start().await;
    let typed = [("content-type", "Application/JSON ; charset=utf-8")];
    let name = r#"{"player_name": "Åsa"}"#;
    let answer = post(&server, "LobbyService/SignInAsGuest", &typed, name).await;
    let cookie = answer.headers()["set-cookie"].to_str().unwrap();
    let cookie = cookie.split(';').next().unwrap().to_owned();
    let (status, session) = read(answer).await;
    assert_eq!(
        (status, &session["session"]["player"]["playerName"]),
        (200, &json!("Åsa"))
    );

    for (origin, status) in [(&*server.url(), 200), ("https://other.example.com", 401)] {
        let headers = [JSON, ("cookie", &cookie), ("origin", origin)];
        let answer = post(&server, "LobbyService/GetPlayer", &headers, "").await;
        assert!(!answer.headers().contains_key("access-control-allow-origin"));
        assert_eq!(answer.status(), status);
    }
}

#[tokio::test]
async fn a_refusal_has_its_status_its_reason_and_its_cause() {
    let server = serve(&Database::sqlite()).start().await;
    let bearer = format!("Bearer {}", server.guest("Ada").await.ticket);
    let signed_in = [JSON, ("authorization", &bearer)];
    let long = json!({"table_name": "a".repeat(70_000)}).to_string();
    for (method, body, status, cause) in [
        (
            "TableService/GetTable",
            r#"{"tableId": 99}"#,
            404,
            "table_id 99",
        ),
        (
            "TableService/GetTable",
            r#"{"tableId": "x"}"#,
            400,
            "tableId",
        ),
        (
            "LobbyService/CreateTable",
            r#"{"privat": true}"#,
            400,
            "privat",
        ),
        ("LobbyService/CreateTable", "game=hearts", 400, "line 1"),
        (
            "LobbyService/CreateTable",
            &long,
            400,
            "at most 65536 bytes",
        ),
    ] {
        let answer = post(&server, method, &signed_in, body).await;
        assert!(answer.headers().contains_key("x-request-id"));
        let (got, error) = read(answer).await;
        assert_eq!(got, status, "{error}");
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
        assert_eq!(
            error["details"][0]["debug"]["reason"],
            "ERROR_PARAM_INVALID"
        );
    }
    let (status, error) = read(post(&server, "TableService/GetTable", &[JSON], "{").await).await;
    assert_eq!((status, &error["code"]), (401, &json!("unauthenticated")));
}

#[tokio::test]
async fn what_is_no_unary_call_is_told_so() {
    let server = serve(&Database::sqlite()).start().await;
    // A form of another origin can send the first, without a preflight.
    let form = [("content-type", "text/plain; application/json")];
    let packed = [JSON, ("content-encoding", "gzip")];
    for (method, headers, status, cause) in [
        ("LobbyService/SignInAsGuest", &form[..], 415, "content-type"),
        ("LobbyService/ListGames", &packed, 501, "compressed"),
        ("LobbyService/ListGame", &[JSON], 404, "no such method"),
        ("LobbyServices/ListGames", &[JSON], 404, "no such method"),
        ("TableService/NotifyEvents", &[JSON], 415, "WebSocket"),
    ] {
        let (got, error) = read(post(&server, method, headers, "{}").await).await;
        assert_eq!(got, status, "{error}");
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_refusal_names_the_method_and_the_encoding_that_are_supported() {
    let server = serve(&Database::sqlite()).start().await;
    let packed = [JSON, ("content-encoding", "gzip")];
    let answer = post(&server, "LobbyService/ListGames", &packed, "{}").await;
    assert_eq!(answer.headers()["accept-encoding"], "identity");

    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let answer = client.get(answer.url().clone()).send().await.unwrap();
    assert_eq!(answer.status(), 405);
    assert_eq!(answer.headers()["allow"], "POST");
}

#[tokio::test]
async fn a_client_that_sends_a_whole_bundle_before_it_reads_learns_why_it_is_refused() {
    let server = serve(&Database::sqlite()).start().await;
    let body = " ".repeat(8 << 20);
    let request = format!(
        "POST /croupier.v1.AdminService/PublishGame HTTP/1.1\r\nhost: croupier\r\n\
         content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut connection = TcpStream::connect(server.address()).await.unwrap();
    let sent = soon("the upload", connection.write_all(request.as_bytes()));
    sent.await.unwrap();
    let mut start = [0; 12];
    connection.read_exact(&mut start).await.unwrap();
    assert_eq!(&start, b"HTTP/1.1 401");
}

#[tokio::test]
async fn find_match_answers_once_there_is_a_table_or_the_search_has_failed() {
    let server = serve(&Database::sqlite()).start().await;
    let players = server.guests(2).await;
    let search = async |player: &Player, game: &str| {
        let bearer = format!("Bearer {}", player.ticket);
        let headers = [JSON, ("authorization", &bearer)];
        let wish = json!({"game": game}).to_string();
        post(&server, "LobbyService/FindMatch", &headers, &wish).await
    };
    assert_eq!(search(&players[0], "whist").await.status(), 400);

    let replaced = search(&players[0], "backgammon").await;
    let waiting = search(&players[0], "backgammon").await;
    let (status, error) = read(replaced).await;
    assert_eq!((status, &error["code"]), (200, &json!("already_exists")));

    let (_, found) = read(search(&players[1], "backgammon").await).await;
    assert_eq!(read(waiting).await, (200, found.clone()));
    let table_id = found["tableId"].as_str().unwrap().parse().unwrap();
    assert_eq!(players[0].info(table_id).await.slots.len(), 2);
}
