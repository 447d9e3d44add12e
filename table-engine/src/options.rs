//! An engine's flags, and the settings that they give.

use std::{num::NonZeroUsize, thread::available_parallelism, time::Duration};

use bytesize::ByteSize;
use croupier_proto::{link::call::Request, time::Millis};

use crate::worker::protocol::{Job, Task};

const SHORTEST_LEASE: Duration = Duration::from_millis(300);
/// A worker samples its CPU time and memory too coarsely for less.
const LEAST_CPU: Duration = Duration::from_millis(100);
const MOST_CPU: Duration = Duration::from_secs(3600);
const LEAST_MEMORY: ByteSize = ByteSize::mib(32);

#[derive(Clone, Debug, clap::Args)]
#[group(id = "engine")]
#[command(next_help_heading = "Tables")]
pub struct Options {
    /// How long an engine may be silent before others take its shards. The same on every engine
    #[arg(long, env = "CROUPIER_LEASE", default_value = "1500ms", value_name = "DURATION", value_parser = lease)]
    lease: Duration,

    /// How long a table waits for players, unless its turn time is longer
    #[arg(long, env = "CROUPIER_TABLE_EXPIRY", default_value = "1h", value_name = "DURATION", value_parser = humantime::parse_duration)]
    table_expiry: Duration,

    /// How long an idle table stays in memory
    #[arg(long, env = "CROUPIER_PARK_AFTER", default_value = "60s", value_name = "DURATION", value_parser = humantime::parse_duration)]
    park_after: Duration,

    /// How many processes share the tables [default: the cores]
    #[arg(long, env = "CROUPIER_WORKERS", value_name = "N")]
    workers: Option<NonZeroUsize>,

    /// How many strong bots think at once [default: the cores but one]
    #[arg(long, env = "CROUPIER_AI_THREADS", value_name = "N")]
    ai_threads: Option<NonZeroUsize>,

    /// The CPU time that a game's code may take for one move, timer or look
    #[arg(long, env = "CROUPIER_GAME_CPU", default_value = "1s", value_name = "DURATION", value_parser = cpu_ms)]
    game_cpu: u32,

    /// The CPU time that it may take for a bot's decision or a list of moves
    #[arg(long, env = "CROUPIER_SEARCH_CPU", default_value = "5s", value_name = "DURATION", value_parser = cpu_ms)]
    search_cpu: u32,

    /// The memory that it may take in one worker, beyond the tables themselves
    #[arg(long, env = "CROUPIER_GAME_MEMORY", default_value = "128MiB", value_name = "SIZE", value_parser = memory)]
    pub(crate) game_memory: u64,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub lease: Millis,
    pub table_expiry: Millis,
    pub park_after: Millis,
    pub budgets: Budgets,
}

/// What games' code may use.
#[derive(Clone, Copy)]
pub struct Budgets {
    pub workers: usize,
    pub searchers: usize,
    pub game_cpu_ms: u32,
    pub search_cpu_ms: u32,
}

impl Options {
    pub(crate) fn settings(&self) -> std::io::Result<Settings> {
        let cores = available_parallelism()?.get();
        // The cap is far beyond any real time, and small enough that sums cannot overflow.
        let millis = |length: Duration| length.as_millis().min(1 << 50) as Millis;
        Ok(Settings {
            lease: millis(self.lease),
            table_expiry: millis(self.table_expiry),
            park_after: millis(self.park_after),
            budgets: Budgets {
                workers: self.workers.map_or(cores, NonZeroUsize::get),
                searchers: self.ai_threads.map_or(cores.max(2) - 1, NonZeroUsize::get),
                game_cpu_ms: self.game_cpu,
                search_cpu_ms: self.search_cpu,
            },
        })
    }
}

impl Budgets {
    /// A job's CPU budget. Listing moves builds thousands of them, so it gets a search's budget.
    /// With that of one move, a player who is losing could have the table aborted by asking for the
    /// list.
    pub(crate) fn cpu_ms(&self, job: &Job) -> u32 {
        match &job.task {
            Some(Task::Think(_)) => self.search_cpu_ms,
            Some(Task::Call(call)) if matches!(call.request, Some(Request::ListMoves(_))) => {
                self.search_cpu_ms
            }
            _ => self.game_cpu_ms,
        }
    }
}

fn lease(text: &str) -> anyhow::Result<Duration> {
    let lease = humantime::parse_duration(text)?;
    anyhow::ensure!(
        lease >= SHORTEST_LEASE,
        "it must be at least {SHORTEST_LEASE:?}"
    );
    Ok(lease)
}

fn cpu_ms(text: &str) -> anyhow::Result<u32> {
    let time = humantime::parse_duration(text)?;
    anyhow::ensure!(
        (LEAST_CPU..=MOST_CPU).contains(&time),
        "it must be from 100ms to 1h"
    );
    Ok(time.as_millis() as u32)
}

fn memory(text: &str) -> anyhow::Result<u64> {
    let size: ByteSize = text.trim().parse().map_err(anyhow::Error::msg)?;
    anyhow::ensure!(size >= LEAST_MEMORY, "it must be at least 32MiB");
    Ok(size.as_u64())
}
