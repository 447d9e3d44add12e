//! Runs a playout on a thread of its own, so that a game which never returns is still reported.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use super::{Check, Failure};

const LOOK_EVERY: Duration = Duration::from_millis(10);
/// How much the process may grow between two lines of the transcript.
const MAX_GROWTH: usize = 256 << 20;
/// The stack is larger than `MAX_GROWTH`, so that endless recursion is reported before it
/// overflows. An overflow would end the process without a report.
const STACK_BYTES: usize = 4 * MAX_GROWTH;

/// Where a playout writes its transcript. Each line is also a sign of life.
pub(super) struct Lines(Sender<String>);

impl Lines {
    pub fn push(&self, line: String) {
        // Nobody listens once the playout has been given up on.
        let _ = self.0.send(line);
    }
}

/// Runs `playout`, and appends its transcript to `lines`. A thread cannot be stopped, so one that
/// overruns is left running.
pub(super) fn supervise<T: Send + 'static>(
    patience: Duration,
    lines: &mut Vec<String>,
    playout: impl FnOnce(&Lines) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let (sender, written) = channel();
    let builder = thread::Builder::new().name("playout".into());
    let thread = builder
        .stack_size(STACK_BYTES)
        .spawn(move || playout(&Lines(sender)));
    let thread = thread.expect("the kit can start a thread");
    let (mut silence, mut size_before) = (Duration::ZERO, None);
    let fail = |check, message| Err(Failure { check, message });
    loop {
        match written.recv_timeout(LOOK_EVERY) {
            Ok(line) => {
                lines.push(line);
                (silence, size_before) = (Duration::ZERO, None);
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => silence += LOOK_EVERY,
        }
        let size = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        if size.saturating_sub(*size_before.get_or_insert(size)) > MAX_GROWTH {
            let problem = "recurses or allocates without end: one step took over 256 MiB";
            return fail(Check::Memory, format!("the game {problem}"));
        }
        if silence > patience {
            return fail(
                Check::Time,
                format!("the game loops or hangs: one step took over {patience:?}"),
            );
        }
    }
    thread.join().unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        fail(Check::NoPanic, text.unwrap_or("a panic").into())
    })
}
