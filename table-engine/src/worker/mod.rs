//! A worker: the child process in which games' code runs.
//!
//! A thread cannot contain an endless loop, a stack overflow or a runaway allocation, but a process
//! can. The engine keeps every table's record, so a worker holds nothing that would be missed.

mod cache;
mod modules;
mod panics;
pub mod protocol;
pub mod runner;
pub mod tasks;
pub mod watchdog;

use std::io::{self, Read, Write};

use croupier_rules::Catalog;
use filedescriptor::{FileDescriptor, StdioDescriptor};

use self::{
    modules::LOADING_CPU_MS,
    protocol::{Frames, GREETING, Job, Terms},
    runner::Runner,
    watchdog::Watchdog,
};

/// A pipe holds this much.
const CHUNK_BYTES: usize = 64 << 10;

/// How an engine starts a worker.
#[derive(clap::Args)]
pub struct WorkerOptions {
    /// How many bytes a game's code may take
    #[arg(long)]
    memory: u64,
    /// Give way to every other process
    #[arg(long)]
    background: bool,
}

/// Runs the jobs that arrive on standard input, until the engine closes it.
pub fn run_worker(options: &WorkerOptions, catalog: Catalog) -> anyhow::Result<()> {
    // What a game prints must not be taken for a report.
    io::stdout().flush()?;
    let mut engine = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)?;
    let watchdog = Watchdog::start(options.memory)?;
    panics::record_in_place_of_printing();
    #[cfg(unix)]
    unix::prepare(options.background);
    engine.write_all(format!("\n{GREETING}\n").as_bytes())?;

    let (mut runner, mut frames) = (Runner::new(catalog), Frames::default());
    let (mut stdin, mut chunk, mut reports) =
        (io::stdin().lock(), vec![0; CHUNK_BYTES], Vec::new());
    loop {
        match stdin.read(&mut chunk)? {
            0 => return Ok(()),
            length => frames.push(chunk[..length].to_vec()),
        }
        while let Some(job) = frames.pop::<Job>()? {
            let terms = job.terms;
            let mut send = |reports: &mut Vec<u8>| {
                // The time that the engine takes to read is not the game's.
                watchdog.rest();
                let sent = engine.write_all(reports);
                reports.clear();
                sent
            };
            for bundle in &job.bundles {
                let cpu_ms = LOADING_CPU_MS;
                watchdog.watch(Terms { cpu_ms, ..terms }, runner.memory_allowance(), false);
                runner.learn(bundle, job.now);
            }
            let may_interrupt = terms.alone && runner.has_modules();
            watchdog.watch(terms, runner.memory_allowance(), may_interrupt);
            runner.run(job, &mut reports, &mut |reports| {
                // A pipe that has broken fails again below.
                let _ = send(reports);
                watchdog.resume();
            });
            if terms.traced || reports.len() >= CHUNK_BYTES {
                send(&mut reports)?;
            }
        }
        watchdog.rest();
        engine.write_all(&reports)?;
        reports.clear();
    }
}

#[cfg(unix)]
mod unix {
    use rustix::process::{Resource, Rlimit, setpriority_process, setrlimit};

    const LOWEST_PRIORITY: i32 = 19;

    /// A process may always lower its own limits and priority.
    pub fn prepare(is_background: bool) {
        // A core dump would hold hands and seeds, and would delay the next worker.
        // Linux pipes a dump to its crash reporter whatever the limit, unless that is 1.
        let (current, maximum) = (Some(1), Some(1));
        let _ = setrlimit(Resource::Core, Rlimit { current, maximum });
        if is_background {
            let _ = setpriority_process(None, LOWEST_PRIORITY);
        }
    }
}
