//! The workers as real processes: starting them, their pipes, and how they ended.

use std::{
    collections::BTreeMap,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::Context;
use croupier_proto::child;
use futures_util::StreamExt;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use tokio_util::{
    codec::{AnyDelimiterCodec, FramedRead},
    task::AbortOnDropHandle,
};

use super::{Exit, Order, WorkerId};
use crate::worker::{
    protocol::{Cause, GREETING},
    watchdog::cause_of_exit,
};

const READ_BYTES: usize = 64 << 10;
const PAUSE_AFTER_FAILED_START: Duration = Duration::from_millis(250);
/// After its output has closed, a worker has this long to exit.
const EXIT_DEADLINE: Duration = Duration::from_secs(1);
/// A game that prints in a loop must not flood the log.
const PRINTED_LINES_A_SECOND: u32 = 100;
const MAX_PRINTED_BYTES: usize = 4 << 10;

pub enum Output {
    Bytes(Vec<u8>),
    Exited(Exit),
}

/// The running workers. Removing one from here kills its process.
pub struct Processes {
    launcher: Launcher,
    outputs: mpsc::Sender<(WorkerId, Output)>,
    running: BTreeMap<WorkerId, (mpsc::UnboundedSender<Vec<u8>>, AbortOnDropHandle<()>)>,
}

#[derive(Clone)]
pub struct Launcher {
    memory: u64,
}

impl Processes {
    pub fn new(launcher: Launcher, outputs: mpsc::Sender<(WorkerId, Output)>) -> Self {
        Self {
            launcher,
            outputs,
            running: BTreeMap::new(),
        }
    }

    pub fn carry_out(&mut self, id: WorkerId, order: Order) {
        match order {
            Order::Start { is_background } => {
                let (jobs, unsent) = mpsc::unbounded_channel();
                let (launcher, outputs) = (self.launcher.clone(), self.outputs.clone());
                let task = tokio::spawn(async move {
                    let exit = match launcher.launch(is_background).await {
                        Ok(process) => process.attend(id, unsent, &outputs).await,
                        Err(error) => {
                            tracing::error!(error = format!("{error:#}"), "tables wait");
                            sleep(PAUSE_AFTER_FAILED_START).await;
                            Exit::NeverStarted
                        }
                    };
                    let _ = outputs.send((id, Output::Exited(exit))).await;
                });
                self.running
                    .insert(id, (jobs, AbortOnDropHandle::new(task)));
            }
            // If the worker has died, the pool is about to hear of it.
            Order::Write(bytes) => drop(self.running.get(&id).map(|(jobs, _)| jobs.send(bytes))),
            Order::Stop => drop(self.running.remove(&id)),
        }
    }
}

struct Process {
    child: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    /// The task that logs the worker's stderr. It returns the fatal error that Rust's runtime
    /// printed there, if any.
    last_words: AbortOnDropHandle<Option<Cause>>,
}

impl Launcher {
    /// Starts one worker, so that an engine which cannot fails before it takes any shard.
    pub async fn new(memory: u64) -> anyhow::Result<Self> {
        let launcher = Self { memory };
        launcher.launch(false).await?;
        Ok(launcher)
    }

    async fn launch(&self, is_background: bool) -> anyhow::Result<Process> {
        let mut command = Command::from(child::command()?);
        command.args(["worker", "--memory", &self.memory.to_string()]);
        command.args(is_background.then_some("--background"));
        #[cfg(windows)]
        if is_background {
            child::lower_priority(command.as_std_mut());
        }
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let spawned = command.stderr(Stdio::piped()).kill_on_drop(true).spawn();
        let mut child = spawned.context("cannot start a worker process")?;

        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three are piped");
        };
        let last_words = AbortOnDropHandle::new(tokio::spawn(log_printed(stderr)));
        let (mut stdout, mut line) = (BufReader::with_capacity(READ_BYTES, stdout), Vec::new());
        while line.trim_ascii() != GREETING.as_bytes() {
            line.clear();
            anyhow::ensure!(
                stdout.read_until(b'\n', &mut line).await? > 0,
                "a worker process ended as it started. Workers are this program with the argument \
                 `worker`, so its `main` must reach `croupier::run` however often it is started"
            );
        }
        Ok(Process {
            child,
            stdin,
            stdout,
            last_words,
        })
    }
}

impl Process {
    async fn attend(
        mut self,
        id: WorkerId,
        mut unsent: mpsc::UnboundedReceiver<Vec<u8>>,
        outputs: &mpsc::Sender<(WorkerId, Output)>,
    ) -> Exit {
        // What a worker wrote before it died is still read, so a failed write ends nothing.
        let write = async {
            while let Some(bytes) = unsent.recv().await {
                let _ = self.stdin.write_all(&bytes).await;
            }
        };
        let read = async {
            while let Ok(bytes @ [_, ..]) = self.stdout.fill_buf().await {
                let bytes = bytes.to_vec();
                self.stdout.consume(bytes.len());
                let _ = outputs.send((id, Output::Bytes(bytes))).await;
            }
        };
        tokio::select! {
            biased;
            () = write => {}
            () = read => {}
        }
        let status = timeout(EXIT_DEADLINE, self.child.wait()).await;
        let last_words = timeout(EXIT_DEADLINE, self.last_words).await;
        let last_words = last_words.ok().and_then(|words| words.ok()?);
        let (cause, detail) = match status {
            Ok(Ok(status)) => explain(status, last_words),
            _ => (Cause::Killed, "the worker did not exit".to_owned()),
        };
        Exit::Died { cause, detail }
    }
}

fn explain(status: ExitStatus, last_words: Option<Cause>) -> (Cause, String) {
    let named = status.code().and_then(cause_of_exit).or(last_words);
    let cause = named.unwrap_or(match was_killed(status) {
        true => Cause::Killed,
        false => Cause::Crash,
    });
    let detail = match cause {
        Cause::Cpu => "it used up its CPU time: see --game-cpu and --search-cpu".to_owned(),
        Cause::Blocked => "it waited for something that never came".to_owned(),
        Cause::Memory => "it used up its memory: see --game-memory".to_owned(),
        Cause::StackOverflow => "it overflowed its stack".to_owned(),
        _ => format!("its worker ended with {status}"),
    };
    (cause, detail)
}

#[cfg(unix)]
fn was_killed(status: ExitStatus) -> bool {
    use rustix::process::Signal;
    let from_outside = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP].map(Signal::as_raw);
    std::os::unix::process::ExitStatusExt::signal(&status)
        .is_some_and(|s| from_outside.contains(&s))
}

#[cfg(not(unix))]
fn was_killed(_: ExitStatus) -> bool {
    false
}

/// Logs what a game prints, which would otherwise put plain text among the lines of a JSON log.
async fn log_printed(stderr: impl AsyncRead + Unpin) -> Option<Cause> {
    let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), vec![], MAX_PRINTED_BYTES);
    let mut lines = FramedRead::new(stderr, codec);
    let (mut second, mut logged, mut last_words) = (Instant::now(), 0, None);
    let mut was_too_long = false;
    loop {
        let line = match lines.next().await {
            Some(Ok(line)) => line,
            Some(Err(_)) => {
                was_too_long = true;
                continue;
            }
            // `FramedRead` yields one `None` after an error, and then goes on.
            None if std::mem::take(&mut was_too_long) => continue,
            None => return last_words,
        };
        let line = String::from_utf8_lossy(&line);
        if second.elapsed() >= Duration::from_secs(1) {
            (second, logged) = (Instant::now(), 0);
        }
        if line.contains("has overflowed its stack") || line.contains("error: stack overflow") {
            last_words = Some(Cause::StackOverflow);
        } else if line.starts_with("memory allocation of") {
            last_words = Some(Cause::Memory);
        } else if !line.is_empty() && last_words.is_none() && logged < PRINTED_LINES_A_SECOND {
            logged += 1;
            tracing::info!(line = &*line, "a game has printed");
        }
    }
}
