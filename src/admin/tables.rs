//! The commands about tables.

use std::time::Duration;

use anyhow::Context;
use croupier_lobby::operator::Operations;
use croupier_proto::{TableId, time, v1::*};
use croupier_store::Store;

use super::{ACTOR, date, json_line, table_id};

const EVENTS_SHOWN: usize = 10;
const TABLES_SHOWN: u32 = 200;

#[derive(Debug, clap::Args)]
pub struct Notice {
    /// What the players are told
    #[arg(
        long,
        env = "CROUPIER_REASON",
        default_value = "an operator ended this table"
    )]
    reason: String,
}

#[derive(Debug, clap::Args)]
pub struct Filter {
    /// Only the tables of this game
    #[arg(long, default_value = "")]
    game: String,
    /// Only those that are waiting, playing, finished or aborted
    #[arg(long, value_parser = status)]
    status: Option<TableStatus>,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show a table, its slots and its latest events, as a spectator sees them
    Table {
        /// As `admin player` and the logs show it
        #[arg(value_parser = table_id)]
        table_id: TableId,
    },
    /// Print the latest tables, as lines of JSON
    Tables {
        #[command(flatten)]
        filter: Filter,
        /// Only the table that the studio's backend opened with this id
        #[arg(long, default_value = "")]
        external_id: String,
    },
    /// End a table without a result, and return its stakes
    Abort {
        /// As `admin player` and the logs show it
        #[arg(value_parser = table_id)]
        table_id: TableId,
        #[command(flatten)]
        notice: Notice,
        /// How long to wait for a lobby to carry it out
        #[arg(long, env = "CROUPIER_WAIT", value_name = "DURATION")]
        #[arg(default_value = "20s", value_parser = humantime::parse_duration)]
        wait: Duration,
    },
    /// Abort every unfinished table that fits the flags, of which at least one must be given
    AbortAll {
        #[command(flatten)]
        filter: Filter,
        /// Only those that were made at least this long ago
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        #[command(flatten)]
        notice: Notice,
    },
}

fn status(text: &str) -> Result<TableStatus, &'static str> {
    let name = format!("TABLE_STATUS_{}", text.trim().to_uppercase());
    TableStatus::from_str_name(&name).ok_or("it must be waiting, playing, finished or aborted")
}

pub async fn run(
    command: Command,
    operations: &Operations,
    store: &Store,
) -> anyhow::Result<Vec<String>> {
    match command {
        Command::Table { table_id } => {
            let report = show(store, table_id).await?;
            operations.audit_look(&ACTOR, table_id).await?;
            Ok(report)
        }
        Command::Tables {
            filter: Filter { game, status },
            external_id,
        } => {
            let status = status.unwrap_or_default().into();
            let request = ListTablesRequest {
                game,
                status,
                external_id,
                page_size: TABLES_SHOWN,
                ..Default::default()
            };
            let tables = operations.list_tables(&ACTOR, request).await?.tables;
            tables
                .iter()
                .map(|entry| json_line("TableEntry", entry))
                .collect()
        }
        Command::Abort {
            table_id,
            notice,
            wait,
        } => {
            let request = AbortTableRequest {
                table_id: table_id.0,
                reason: notice.reason,
            };
            operations.abort_table_within(wait, &ACTOR, request).await?;
            Ok(vec![format!("table {table_id} is aborted")])
        }
        Command::AbortAll {
            filter,
            older_than,
            notice,
        } => {
            let millis = |age: Duration| age.as_millis().min(time::now() as u128) as i64;
            let request = AbortTablesRequest {
                table_ids: Vec::new(),
                game: filter.game,
                status: filter.status.unwrap_or_default().into(),
                created_before: older_than.map(|age| time::timestamp(time::now() - millis(age))),
                reason: notice.reason,
            };
            let count = operations.abort_tables(&ACTOR, request).await?.count;
            Ok(vec![format!("tables to be aborted: {count}")])
        }
    }
}

pub fn headline(info: &TableInfo) -> String {
    let status = format!("{:?}", info.status()).to_lowercase();
    let (table_id, game, created) = (info.table_id, &info.game, date(info.created_at()));
    format!("table {table_id}: {game}, {status}, created {created}")
}

async fn show(store: &Store, table_id: TableId) -> anyhow::Result<Vec<String>> {
    let info = store.table_info(table_id).await?;
    let info = info.with_context(|| format!("there is no table {table_id}"))?;
    let loaded = store.load_tables(&[table_id]).await?.pop();
    let step = loaded.context("the table has just been deleted")?.1?.step;
    let turn_time = Duration::from_millis(info.turn_time.map_or(0, time::millis) as u64);

    let mut report = vec![headline(&info)];
    for (label, value) in [
        ("name", format!("{:?}", info.table_name)),
        ("shard", table_id.shard().index().to_string()),
        ("private", info.private.to_string()),
        ("stake", info.stake.to_string()),
        (
            "turn time",
            humantime::format_duration(turn_time).to_string(),
        ),
        ("options", info.options_json.clone()),
        (
            "slots",
            format!("{} of {}", info.slots.len(), info.slot_count),
        ),
    ] {
        report.push(format!("  {label}: {value}"));
    }
    for slot in &info.slots {
        let to_move = step.players_to_move.contains(&slot.slot_index);
        report.push(format!("    {}", describe(slot, to_move)));
    }
    report.push(format!("  events: {}", step.next_index()));
    let first = step.next_index().saturating_sub(EVENTS_SHOWN as u64);
    for (index, event) in (first..).zip(store.events(table_id, first, EVENTS_SHOWN).await?) {
        let slot = event
            .slot_index
            .map(|slot| format!(" slot {slot}"))
            .unwrap_or_default();
        let (time, event_type, json) = (date(event.time_ms), event.event_type, event.public_json);
        report.push(format!("    {index} {time} {event_type}{slot} {json}"));
    }
    Ok(report)
}

fn describe(slot: &Slot, to_move: bool) -> String {
    let holder = slot
        .player_id
        .map_or("bot".to_owned(), |id| format!("player {id}"));
    let mut line = format!("{} {holder} {:?}", slot.slot_index, slot.player_name);
    let notes = [
        (to_move, ", to move"),
        (slot.sleep, ", asleep"),
        (slot.resigned, ", resigned"),
    ];
    line.extend(
        notes
            .into_iter()
            .filter_map(|(holds, note)| holds.then_some(note)),
    );
    line.extend(slot.place.map(|place| format!(", place {place}")));
    line
}
