//! A studio's backend, which calls the AdminService in JSON. Nothing here retries.

use http::StatusCode;
use serde_json::{Value, json};

use super::{Database, Player, Process, croupier};

#[derive(Clone)]
pub struct Backend {
    pub url: String,
    pub key: String,
    http: reqwest::Client,
}

/// A 64-bit number, which protobuf's JSON gives as a string.
#[track_caller]
pub fn id(value: &Value) -> i64 {
    let text = value.as_str().unwrap_or_else(|| panic!("{value} is no id"));
    text.parse().unwrap()
}

impl Backend {
    /// With a new key that has every scope.
    pub async fn of(database: &Database, server: &Process) -> Self {
        let output = croupier(&[
            "admin",
            "--database",
            &database.url,
            "key",
            "issue",
            "Studio",
            "--service",
        ])
        .await;
        assert!(output.status.success(), "{output:?}");
        Self::with_key(
            &server.url(),
            str::from_utf8(&output.stdout).unwrap().trim(),
        )
    }

    pub fn with_key(url: &str, key: &str) -> Self {
        croupier_lobby::use_ring();
        Self {
            url: url.to_owned(),
            key: key.to_owned(),
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
        }
    }

    pub fn bearing(&self, key: &str) -> Self {
        Self {
            key: key.to_owned(),
            ..self.clone()
        }
    }

    /// A method is the AdminService's, unless it has its service before it.
    pub async fn post(&self, method: &str, request: impl ToString) -> (StatusCode, Value) {
        let service = if method.contains('/') {
            ""
        } else {
            "AdminService/"
        };
        let mut post = self
            .http
            .post(format!("{}/croupier.v1.{service}{method}", self.url));
        if !self.key.is_empty() {
            post = post.bearer_auth(&self.key);
        }
        let post = post
            .header("content-type", "application/json")
            .body(request.to_string());
        let answer = post.send().await.unwrap();
        (answer.status(), super::json(&answer.text().await.unwrap()))
    }

    /// Fails with the reason.
    pub async fn call(&self, method: &str, request: impl ToString) -> Result<Value, String> {
        let (status, body) = self.post(method, request).await;
        match body["details"][0]["debug"]["reason"].as_str() {
            _ if status.is_success() => Ok(body),
            Some(reason) => Err(reason.to_owned()),
            None => panic!("{method}: {status} {body}"),
        }
    }

    pub async fn ok(&self, method: &str, request: Value) -> Value {
        let answer = self.call(method, &request).await;
        answer.unwrap_or_else(|reason| panic!("{method} {request}: {reason}"))
    }

    pub async fn refusal(&self, method: &str, request: Value) -> String {
        self.call(method, request).await.expect_err(method)
    }

    /// The rows of every page of a list.
    pub async fn all(&self, method: &str, field: &str, mut request: Value) -> Vec<Value> {
        let mut rows = Vec::new();
        loop {
            let page = self.ok(method, request.clone()).await;
            rows.extend(page[field].as_array().into_iter().flatten().cloned());
            match page.get("nextPageToken") {
                Some(token) => request["page_token"] = token.clone(),
                None => return rows,
            }
        }
    }

    pub async fn player(&self, subject: &str, name: &str) -> Player {
        let answer = self
            .ok(
                "IssueTicket",
                json!({"subject": subject, "player_name": name}),
            )
            .await;
        Player {
            id: id(&answer["session"]["player"]["playerId"]),
            ticket: answer["session"]["ticket"].as_str().unwrap().to_owned(),
            ..Player::anonymous(&self.url)
        }
    }

    pub async fn players(&self, count: usize) -> Vec<Player> {
        let mut players = Vec::new();
        for number in 0..count {
            players.push(
                self.player(&format!("user-{number}"), &format!("User {number}"))
                    .await,
            );
        }
        players
    }

    /// One hand of Hearts without pauses, with random bots after the players.
    pub async fn open_hearts(&self, players: &[Player], external_id: &str, turn_time: &str) -> i64 {
        let mut seats: Vec<Value> = players
            .iter()
            .map(|player| json!({"player_id": player.id}))
            .collect();
        seats.resize(4, json!({"bot": "BOT_LEVEL_RANDOM"}));
        let request = json!({
            "game": "hearts", "options_json": r#"{"max_hands": 1}"#, "turn_time": turn_time, "pace": "0s",
            "seats": seats, "external_id": external_id,
        });
        id(&self.ok("OpenTable", request).await["table"]["tableId"])
    }
}
