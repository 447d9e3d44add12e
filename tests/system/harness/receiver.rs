//! A receiver of webhooks, which checks each with the Standard Webhooks project's own verifier.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, header::LOCATION},
    routing::post,
};
use parking_lot::Mutex;
use prost::Message;
use serde_json::{Value, json};
use standardwebhooks::Webhook;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::{Database, Launch, TableInfo, TableStatus, until, until_some};

pub const WEBHOOK_SECRET: &str = "whsec_dGhlIHNlY3JldCBvZiBhIHRlc3QncyByZWNlaXZlcg==";

#[derive(Clone)]
pub struct Attempt {
    pub headers: HeaderMap,
    pub body: Bytes,
    /// `None` if it got no answer.
    pub status: Option<StatusCode>,
    /// Checked as it arrives, since the verifier refuses what is five minutes old.
    is_signed: bool,
}

struct State {
    attempts: Vec<Attempt>,
    status: Option<StatusCode>,
    location: String,
}

pub struct Receiver {
    pub url: String,
    state: Arc<Mutex<State>>,
    _serving: AbortOnDropHandle<()>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hooks", listener.local_addr().unwrap());
        let (attempts, location, status) = (Vec::new(), url.clone(), Some(StatusCode::NO_CONTENT));
        let state = Arc::new(Mutex::new(State {
            attempts,
            status,
            location,
        }));
        let shared = state.clone();
        let take = async move |headers: HeaderMap, body: Bytes| {
            let (status, location) = {
                let mut state = shared.lock();
                let status = state.status;
                let verifier = Webhook::new(WEBHOOK_SECRET).unwrap();
                state.attempts.push(Attempt {
                    is_signed: verifier.verify(&body, &headers).is_ok(),
                    headers,
                    body,
                    status,
                });
                (status, state.location.clone())
            };
            match status {
                Some(status) => (status, [(LOCATION, location)]),
                None => std::future::pending().await,
            }
        };
        let serving = axum::serve(listener, Router::new().route("/hooks", post(take)));
        let serving = tokio::spawn(async { serving.await.unwrap() });
        Self {
            url,
            state,
            _serving: AbortOnDropHandle::new(serving),
        }
    }

    pub fn on(&self, launch: Launch) -> Launch {
        launch
            .flag("webhook-url", &self.url)
            .flag("webhook-secret", WEBHOOK_SECRET)
    }

    /// With `None`, it hangs.
    pub fn answer(&self, status: Option<u16>) {
        self.state.lock().status = status.map(|status| status.try_into().unwrap());
    }

    pub fn redirect_to(&self, other: &Self) {
        self.state.lock().location = other.url.clone();
        self.answer(Some(307));
    }

    pub fn attempts(&self) -> Vec<Attempt> {
        self.state.lock().attempts.clone()
    }

    /// The bodies of one type that it has taken, each once. Every attempt must be signed, and equal to its repeats.
    pub fn taken(&self, event_type: &str) -> Vec<Value> {
        let (mut bodies, mut taken) = (BTreeMap::new(), BTreeMap::new());
        for Attempt {
            headers,
            body,
            status,
            is_signed,
        } in self.attempts()
        {
            assert!(is_signed, "{headers:?}");
            let id = headers["webhook-id"].to_str().unwrap().to_owned();
            assert_eq!(*bodies.entry(id.clone()).or_insert(body.clone()), body);
            let body: Value = serde_json::from_slice(&body).unwrap();
            if status.is_some_and(|status| status.is_success()) && body["type"] == event_type {
                taken.insert(id, body);
            }
        }
        taken.into_values().collect()
    }

    /// Waits for an event whose data has this value, and gives its data.
    pub async fn event(&self, event_type: &str, key: &str, value: i64) -> Value {
        until_some(event_type, async || {
            let mut data = self
                .taken(event_type)
                .into_iter()
                .map(|body| body["data"].clone());
            data.find(|data| data[key] == value)
        })
        .await
    }

    /// Each finished table in the database, and no other, has had one webhook with its places.
    pub async fn expect_every_result(&self, database: &Database) {
        let query = sqlx::query_scalar("SELECT info FROM tables");
        let infos: Vec<Vec<u8>> = query
            .fetch_all(&mut database.connect().await)
            .await
            .unwrap();
        let infos = infos
            .iter()
            .map(|info| TableInfo::decode(&info[..]).unwrap());
        let places = |info: TableInfo| {
            (
                info.table_id,
                json!(Vec::from_iter(info.slots.iter().map(|slot| slot.place))),
            )
        };
        let mut stored: Vec<_> = infos
            .filter(|info| info.status() == TableStatus::Finished)
            .map(places)
            .collect();
        until("every result", async || {
            self.taken("table.finished").len() >= stored.len()
        })
        .await;

        let result = |body: Value| {
            (
                body["data"]["table_id"].as_i64().unwrap(),
                body["data"]["places"].clone(),
            )
        };
        let mut told: Vec<_> = self
            .taken("table.finished")
            .into_iter()
            .map(result)
            .collect();
        stored.sort_by_key(|result| result.0);
        told.sort_by_key(|result| result.0);
        assert!(!stored.is_empty());
        assert_eq!(told, stored);
    }
}
