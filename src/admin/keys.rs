//! Service keys, and players' API keys: tickets that last until they are revoked.

use anyhow::bail;
use croupier_lobby::operator::{Operations, scope_name};
use croupier_proto::{PlayerId, Reason, time, v1::*};

use super::{ACTOR, date};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print a new key, for a service, a new bot or a player who exists. It is shown only this once
    Issue {
        /// Register a new player of this name. With --service, it is the service's name
        #[arg(required_unless_present = "player")]
        name: Option<String>,
        /// Give the key to this player
        #[arg(long, value_name = "PLAYER_ID", conflicts_with = "name", value_parser = super::player_id)]
        player: Option<PlayerId>,
        /// Make it a key to the AdminService and the console
        #[arg(long, conflicts_with = "player")]
        service: bool,
        /// What the service may do [default: read,write,publish]
        #[arg(long, requires = "service", value_name = "SCOPES", value_delimiter = ',', value_parser = scope)]
        scope: Vec<Scope>,
        /// A note for `key list`
        #[arg(long, default_value = "")]
        label: String,
    },
    /// List the keys in force
    List,
    /// Revoke a key, and end the streams that use it
    Revoke {
        /// As `admin key list` shows it
        key_id: i64,
    },
}

const SCOPES: [Scope; 3] = [Scope::Read, Scope::Write, Scope::Publish];

fn scope(text: &str) -> Result<Scope, &'static str> {
    let is_meant = |&scope: &Scope| scope_name(scope).eq_ignore_ascii_case(text.trim());
    SCOPES
        .into_iter()
        .find(is_meant)
        .ok_or("it must be read, write or publish")
}

pub async fn run(command: Command, operations: &Operations) -> anyhow::Result<Vec<String>> {
    match command {
        Command::Issue {
            name,
            player,
            service,
            mut scope,
            label,
        } => {
            if service && scope.is_empty() {
                scope.extend(SCOPES);
            }
            let request = IssueKeyRequest {
                name: name.unwrap_or_default(),
                scopes: scope.into_iter().map(Into::into).collect(),
                player_id: player.map(|id| id.0),
                label,
            };
            Ok(vec![issue(operations, request).await?])
        }
        Command::List => list(operations).await,
        Command::Revoke { key_id } => {
            let revoked = operations
                .revoke_key(&ACTOR, RevokeKeyRequest { key_id })
                .await?;
            Ok(vec![format!(
                "revoked {}",
                describe(&revoked.key.unwrap_or_default())
            )])
        }
    }
}

/// The key alone goes to standard output, for scripts.
async fn issue(operations: &Operations, request: IssueKeyRequest) -> anyhow::Result<String> {
    let issued = match operations.issue_key(&ACTOR, request).await {
        Err(refusal) if refusal.reason == Reason::NameTaken => {
            bail!("that name is taken: give its player a key with --player PLAYER_ID")
        }
        issued => issued?,
    };
    let player_id = issued.key.and_then(|key| key.player_id);
    let kind = player_id.map_or("a service key".to_owned(), |id| {
        format!("a key to player {id}")
    });
    eprintln!("Issued {kind}. Keep it: it cannot be shown again.");
    Ok(issued.secret)
}

async fn list(operations: &Operations) -> anyhow::Result<Vec<String>> {
    let (mut lines, mut request) = (Vec::new(), ListKeysRequest::default());
    loop {
        let page = operations.list_keys(&ACTOR, request.clone()).await?;
        lines.extend(page.keys.iter().map(describe));
        request.page_token = page.next_page_token;
        match (request.page_token.is_empty(), lines.is_empty()) {
            (true, true) => return Ok(vec!["no keys".to_owned()]),
            (true, false) => return Ok(lines),
            (false, _) => {}
        }
    }
}

fn describe(key: &Key) -> String {
    let Key {
        key_id,
        name,
        label,
        ..
    } = key;
    let scopes: Vec<String> = key.scopes().map(scope_name).collect();
    let holder = match key.player_id {
        Some(player_id) => format!("player {player_id} {name:?}"),
        None => format!("service {name:?} ({})", scopes.join(", ")),
    };
    let issued = date(key.create_time.map_or(0, time::instant));
    format!("key {key_id}: {holder}, issued {issued}, label {label:?}")
}
