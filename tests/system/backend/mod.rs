//! The studio's side: the AdminService, webhooks, and what players may do with their accounts.

mod access;
mod accounts;
mod boundaries;
mod erasure;
mod moderation;
mod players;
mod tables;
mod teams;
mod tournament;
mod webhooks;

use serde_json::{Value, json};

use crate::harness::*;

async fn start(database: &Database) -> (Process, Backend) {
    let server = serve(database).start().await;
    let backend = Backend::of(database, &server).await;
    (server, backend)
}

/// The actions in the audit log that fit a request, oldest first, each with its refusal if it had one.
async fn audited(backend: &Backend, request: Value) -> Vec<String> {
    let entries = backend.all("ListAuditEntries", "entries", request).await;
    let words = |entry: &Value| {
        let words = ["action", "refusal"].map(|field| entry[field].as_str());
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    };
    entries.iter().rev().map(words).collect()
}

/// The texts of the lines in a history, with `None` for one that its viewer does not get.
fn lines(events: &[Event]) -> Vec<Option<String>> {
    let text = |event: &Event| json(&event.data_json)["text"].as_str().map(String::from);
    of_type(events, "said").into_iter().map(text).collect()
}

impl Backend {
    /// Calls LobbyService as a player.
    async fn call_as(
        &self,
        player: &Player,
        method: &str,
        request: Value,
    ) -> Result<Value, String> {
        self.bearing(&player.ticket)
            .call(&format!("LobbyService/{method}"), request)
            .await
    }

    async fn block(&self, player: &Player, other: &Player, blocked: bool) {
        let request = json!({"player_id": other.id, "blocked": blocked});
        self.call_as(player, "BlockPlayer", request).await.unwrap();
    }
}
