//! Boundary values in JSON, for the AdminService and for the players' calls that `api/boundaries`
//! leaves out. `boundaries.json` has a request for each method, and each of its values is replaced in turn.

use serde_json::{Value, json};

use super::start;
use crate::harness::*;

on_both!(each_is_accepted_or_gets_a_short_refusal_with_a_reason);

const REQUESTS: &str = include_str!("boundaries.json");
/// With the least and the greatest keys.
const PAGE_TOKENS: [&str; 3] = [
    "gAAAAAAAAAA",
    "f_________9__________w",
    "gAAAAAAAAACAAAAAAAAAAA",
];

/// The boundaries of a value's kind.
fn boundaries(value: &Value) -> Value {
    let long = "x".repeat(20_000);
    let is_constant = |text: &str| text.contains('_') && text == text.to_uppercase();
    match value {
        Value::Array(items) => json!([[], vec![&items[0]; 1001]]),
        Value::Number(_) => json!([
            0,
            -1,
            1.5,
            1_u64 << 31,
            u32::MAX,
            1_u64 << 32,
            i64::MAX,
            i64::MIN,
            u64::MAX
        ]),
        Value::String(text) if text.trim_end_matches('s').parse::<u32>().is_ok() => json!([
            "0s",
            "-1s",
            "0.000000001s",
            "315576000000s",
            "-315576000000s",
            "9223372036854775807s",
            "-9223372036854775808s",
            "1.9999999999s",
            "1"
        ]),
        Value::String(text) if text.ends_with(":00Z") => json!([
            "0001-01-01T00:00:00Z",
            "9999-12-31T23:59:59.999999999Z",
            "1969-12-31T23:59:60-23:59",
            "2020-02-30T00:00:00Z",
            "+99999999999999-01-01T00:00:00Z"
        ]),
        Value::String(text) if is_constant(text) => json!([0, -1, 99, long]),
        Value::String(_) => json!([awkward_texts(), PAGE_TOKENS.map(String::from).into()].concat()),
        _ => json!([]),
    }
}

/// Copies of a value, each with one part replaced by a boundary or by null.
fn variants(value: &Value) -> Vec<Value> {
    let mut all = boundaries(value).as_array().unwrap().clone();
    let keys: Vec<String> = match value {
        Value::Array(items) => (0..items.len()).map(|index| format!("/{index}")).collect(),
        Value::Object(fields) => fields.keys().map(|name| format!("/{name}")).collect(),
        _ => Vec::new(),
    };
    for key in keys {
        for part in variants(value.pointer(&key).unwrap())
            .into_iter()
            .chain([Value::Null])
        {
            let mut copy = value.clone();
            *copy.pointer_mut(&key).unwrap() = part;
            all.push(copy);
        }
    }
    all
}

async fn each_is_accepted_or_gets_a_short_refusal_with_a_reason(database: Database) {
    let (server, backend) = start(&database).await;
    let account = json!({"player_name": "Me", "password": "a long password"});
    let me = backend
        .bearing("")
        .ok("LobbyService/Register", account)
        .await["session"]
        .take();
    let player = backend.bearing(me["ticket"].as_str().unwrap());
    let other = backend.player("other", "Other").await.id;
    let seats = json!([{"player_id": me["player"]["playerId"]}, {"player_id": other}]);
    let chess = json!({"game": "chess", "turn_time": "600s", "seats": seats});
    let table_id = |answer: Value| id(&answer["table"]["tableId"]);
    let playing = table_id(backend.ok("OpenTable", chess.clone()).await);
    let ended = table_id(backend.ok("OpenTable", chess).await);
    backend.ok("AbortTable", json!({"table_id": ended})).await;
    let spades = player.ok("LobbyService/CreateTable", json!({"game": "spades"}));
    let waiting = table_id(spades.await);

    let ids = [
        ("other", other),
        ("playing", playing),
        ("ended", ended),
        ("waiting", waiting),
    ];
    let requests = ids.iter().fold(REQUESTS.to_owned(), |text, (name, id)| {
        text.replace(&format!("\"${name}\""), &id.to_string())
    });
    let (mut accepted, mut refused) = (0, 0);
    for (method, request) in serde_json::from_str::<Vec<(String, Value)>>(&requests).unwrap() {
        let caller = if method.contains('/') {
            &player
        } else {
            &backend
        };
        for request in variants(&request) {
            let label = format!("{method} {:.400}", request.to_string());
            let (status, answer) = soon(&label, caller.post(&method, request)).await;
            if status.is_success() {
                accepted += 1;
                continue;
            }
            refused += 1;
            assert!(
                [400, 403, 404, 409].contains(&status.as_u16()),
                "{label}: {answer}"
            );
            assert!(
                answer["details"][0]["debug"]["reason"].is_string(),
                "{label}: {answer}"
            );
            assert!(
                answer["message"].as_str().unwrap().len() < 1000,
                "{label}: it is echoed"
            );
        }
    }
    assert!(accepted > 300 && refused > 800, "{accepted}, {refused}");
    assert!(!server.log().contains("panicked"), "{}", server.log());
}

#[tokio::test]
async fn a_refusal_speaks_of_the_requests_own_fields_and_values() {
    let (_server, backend) = start(&Database::sqlite()).await;
    let one_seat = json!({"game": "chess", "seats": [{"bot": 1}]});
    for (method, request, cause) in [
        (
            "OpenTable",
            one_seat,
            "seats are refused: their number must be 2",
        ),
        ("AbortTables", json!({"status": 3}), "TABLE_STATUS_WAITING"),
        ("RollBackGame", json!({}), "game is required"),
    ] {
        let (_, error) = backend.post(method, request).await;
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
    }
}
