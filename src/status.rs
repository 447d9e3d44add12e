//! `croupier status`.

use std::{
    io::{Write, stdout},
    time::Duration,
};

use croupier_proto::v1::TableStatus;
use croupier_store::{Engine, Store};
use serde_json::json;

/// Time for two heartbeats under the default lease.
const WATCH_FOR: Duration = Duration::from_millis(600);

pub async fn run(store: &Store, as_json: bool) -> anyhow::Result<()> {
    let earlier = store.engines().await?;
    if !earlier.is_empty() {
        tokio::time::sleep(WATCH_FOR).await;
    }
    let (leases, engines) = (store.leases().await?, store.engines().await?);
    let shards = |engine: &Engine| -> Vec<usize> {
        let owned = leases
            .iter()
            .filter(|lease| lease.owner == Some(engine.engine_id));
        owned.map(|lease| lease.shard.index()).collect()
    };
    let state = |engine: &Engine| match earlier.contains(engine) {
        true => "silent",
        false => engine.state(&engines),
    };
    let free = leases.len()
        - engines
            .iter()
            .map(|engine| shards(engine).len())
            .sum::<usize>();
    let counts = store.count_open_tables().await?;
    let status = |status| {
        if status == TableStatus::Waiting {
            "waiting"
        } else {
            "playing"
        }
    };

    let mut out = stdout().lock();
    if as_json {
        let engines = engines.iter().map(|engine| {
            json!({
                "engine_id": engine.engine_id,
                "address": engine.address,
                "release": engine.release,
                "state": state(engine),
                "shards": shards(engine),
                "tables_in_memory": engine.tables_in_memory,
            })
        });
        let tables = counts.iter().map(
            |(game, of, count)| json!({ "game": game, "status": status(*of), "count": count }),
        );
        let (engines, tables): (Vec<_>, Vec<_>) = (engines.collect(), tables.collect());
        return Ok(writeln!(
            out,
            "{}",
            json!({ "engines": engines, "free_shards": free, "tables": tables })
        )?);
    }

    writeln!(
        out,
        "ENGINE  ADDRESS                RELEASE  STATE      SHARDS  TABLES IN MEMORY"
    )?;
    for engine in &engines {
        let Engine {
            engine_id,
            release,
            tables_in_memory,
            ..
        } = engine;
        let address = if engine.address.is_empty() {
            "(serve)"
        } else {
            &engine.address
        };
        let (state, shards) = (state(engine), shards(engine).len());
        writeln!(
            out,
            "{engine_id:<7} {address:<22} {release:<8} {state:<10} {shards:<7} {tables_in_memory}"
        )?;
    }
    writeln!(
        out,
        "\n{free} of {} shards have no engine.\n\nGAME              STATUS   TABLES",
        leases.len()
    )?;
    for (game, of, count) in &counts {
        writeln!(out, "{game:<17} {:<8} {count}", status(*of))?;
    }
    Ok(())
}
