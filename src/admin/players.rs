//! The commands about players.

use std::time::{Duration, Instant};

use anyhow::ensure;
use croupier_lobby::operator::{Operations, clean_name};
use croupier_proto::{PlayerId, time, v1::*};
use croupier_store::Store;
use tokio::time::sleep;

use super::{ACTOR, date, json_line, player_id, tables::headline};

const UNFINISHED_SHOWN: u32 = 200;
const ENDED_SHOWN: u32 = 10;
const DISMISSAL_WAIT: Duration = Duration::from_secs(15);
const LOOK_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub struct Who {
    /// As `admin player` shows it
    #[arg(value_parser = player_id)]
    player_id: PlayerId,
}

#[derive(Debug, clap::Args)]
pub struct Why {
    /// For the audit log
    #[arg(long, default_value = "")]
    reason: String,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Find players by id, subject or name, with their tables
    Player {
        /// A player's id or subject, or their name in any letter case
        id_or_name: String,
    },
    /// Stop a player's tickets, keys and sign-ins from working, and take them off their tables
    Ban {
        #[command(flatten)]
        who: Who,
        #[command(flatten)]
        why: Why,
    },
    /// Lift a ban
    Unban {
        #[command(flatten)]
        who: Who,
        #[command(flatten)]
        why: Why,
    },
    /// Keep a player from chatting
    Mute {
        #[command(flatten)]
        who: Who,
        /// For how long, such as 24h. 0s ends a mute
        #[arg(value_parser = humantime::parse_duration)]
        duration: Duration,
        #[command(flatten)]
        why: Why,
    },
    /// Give a player chips, or take some away
    Grant {
        #[command(flatten)]
        who: Who,
        /// Negative to take them away
        #[arg(allow_negative_numbers = true)]
        chips: i64,
        #[command(flatten)]
        why: Why,
    },
    /// Print a new password for a player who has lost theirs, and sign them out everywhere
    ResetPassword(Who),
    /// Print all that is held about a player, as lines of JSON
    Export(Who),
    /// Erase a player's name, profile and chat, and give up their seats. It cannot be undone
    Erase(Who),
}

pub async fn run(
    command: Command,
    operations: &Operations,
    store: &Store,
) -> anyhow::Result<Vec<String>> {
    let account = match command {
        Command::Player { id_or_name } => return find(operations, id_or_name).await,
        Command::Ban { who, why } => return set_banned(operations, store, who, why, true).await,
        Command::Unban { who, why } => return set_banned(operations, store, who, why, false).await,
        Command::Export(who) => return export(operations, who).await,
        Command::Mute { who, duration, why } => {
            let duration = Some(duration.try_into()?);
            let request = MutePlayerRequest {
                player_id: who.player_id.0,
                duration,
                reason: why.reason,
            };
            operations.mute_player(&ACTOR, request).await?.account
        }
        Command::Grant { who, chips, why } => {
            let request = GrantChipsRequest {
                player_id: who.player_id.0,
                chips,
                reason: why.reason,
                ..Default::default()
            };
            operations.grant_chips(&ACTOR, request).await?.account
        }
        Command::ResetPassword(Who { player_id }) => {
            let reset = operations
                .reset_password(
                    &ACTOR,
                    ResetPasswordRequest {
                        player_id: player_id.0,
                    },
                )
                .await?;
            // The password alone goes to standard output, for scripts.
            eprintln!(
                "Signed out player {player_id}. Pass on their new password: it cannot be shown again."
            );
            return Ok(vec![reset.password]);
        }
        Command::Erase(Who { player_id }) => {
            operations
                .erase_player(
                    &ACTOR,
                    ErasePlayerRequest {
                        player_id: player_id.0,
                    },
                )
                .await?;
            return Ok(vec![format!(
                "player {player_id} is erased, and a running server now clears their tables"
            )]);
        }
    };
    Ok(vec![heading(&account.unwrap_or_default())])
}

/// Describes every match. There may be several, since a number may be one player's id and another's
/// name, and guests share names.
async fn find(operations: &Operations, query: String) -> anyhow::Result<Vec<String>> {
    let request = ListPlayersRequest {
        query: query.clone(),
        ..Default::default()
    };
    let key = |name: &str| clean_name(name).ok().map(|name| name.key);
    let (query, mut report) = (query.trim(), Vec::new());
    for account in operations.list_players(&ACTOR, request).await?.accounts {
        let Player {
            player_id,
            player_name,
            ..
        } = account.player.unwrap_or_default();
        let is_subject = !query.is_empty() && account.subject == query;
        if is_subject || query.parse() == Ok(player_id) || key(query) == key(&player_name) {
            report.extend(describe(operations, player_id).await?);
        }
    }
    ensure!(!report.is_empty(), "no player has the id or name {query:?}");
    Ok(report)
}

fn label(player: &Player) -> String {
    format!("player {} {:?}", player.player_id, player.player_name)
}

fn heading(account: &Account) -> String {
    let player = account.player.clone().unwrap_or_default();
    let kind = if player.registered {
        "registered"
    } else {
        "guest"
    };
    let mut heading = format!("{}: {kind}, {} chips", label(&player), player.chips);
    heading.extend(account.banned.then_some(", banned"));
    heading.extend(
        account
            .mute_end_time
            .map(|end| format!(", muted until {}", date(time::instant(end)))),
    );
    heading
}

async fn describe(operations: &Operations, player_id: i64) -> anyhow::Result<Vec<String>> {
    let inspected = operations
        .inspect_player(&ACTOR, InspectPlayerRequest { player_id })
        .await?;
    let account = inspected.account.unwrap_or_default();
    let mut report = vec![heading(&account)];
    for rating in account.player.iter().flat_map(|player| &player.ratings) {
        let (game, points, games) = (&rating.game, rating.rating, rating.games_played);
        report.push(format!("  {game}: rating {points}, games played {games}"));
    }
    for (status, page_size) in [
        (TableStatus::Playing, UNFINISHED_SHOWN),
        (TableStatus::Waiting, UNFINISHED_SHOWN),
        (TableStatus::Finished, ENDED_SHOWN),
        (TableStatus::Aborted, ENDED_SHOWN),
    ] {
        let request = ListTablesRequest {
            status: status.into(),
            player_id: Some(player_id),
            page_size,
            ..Default::default()
        };
        let tables = operations.list_tables(&ACTOR, request).await?.tables;
        report.extend(
            tables
                .iter()
                .flat_map(|entry| &entry.table)
                .map(|info| format!("  {}", headline(info))),
        );
    }
    Ok(report)
}

async fn set_banned(
    operations: &Operations,
    store: &Store,
    Who { player_id }: Who,
    Why { reason }: Why,
    banned: bool,
) -> anyhow::Result<Vec<String>> {
    let request = BanPlayerRequest {
        player_id: player_id.0,
        banned: Some(banned),
        reason,
    };
    let account = operations.ban_player(&ACTOR, request).await?.account;
    if banned && !is_dismissed(store, player_id).await? {
        eprintln!(
            "The player will be taken off their tables once a lobby and an engine are running."
        );
    }
    let player = account
        .and_then(|account| account.player)
        .unwrap_or_default();
    let state = if banned { "banned" } else { "not banned" };
    Ok(vec![format!("{} is {state}", label(&player))])
}

/// Waits a while for a banned player to be taken off their tables, so that nobody starts a game
/// against them after the command has ended.
async fn is_dismissed(store: &Store, player_id: PlayerId) -> anyhow::Result<bool> {
    if store
        .dismissals(&[player_id], time::now())
        .await?
        .is_empty()
    {
        return Ok(true);
    }
    let started = Instant::now();
    while store.awaits_dismissal(player_id).await? {
        if started.elapsed() > DISMISSAL_WAIT {
            return Ok(false);
        }
        sleep(LOOK_EVERY).await;
    }
    Ok(true)
}

async fn export(operations: &Operations, who: Who) -> anyhow::Result<Vec<String>> {
    let (mut lines, mut page_token) = (Vec::new(), String::new());
    loop {
        let request = AdminServiceExportPlayerRequest {
            player_id: who.player_id.0,
            page_token,
        };
        let page = operations.export_player(&ACTOR, request).await?;
        lines.push(json_line("PlayerData", &page.data.unwrap_or_default())?);
        page_token = page.next_page_token;
        if page_token.is_empty() {
            return Ok(lines);
        }
    }
}
