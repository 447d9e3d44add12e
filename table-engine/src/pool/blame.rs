//! What follows from a worker's death: which job runs where next, and which is at fault.

use croupier_proto::time::Millis;

use super::{Entry, Finished, Kind, Pool, Role, WorkerId};
use crate::worker::{
    protocol::{Cause, Fault, Said},
    watchdog::PATIENCE,
};

const TRACE_FOR: Millis = 10_000;
/// A worker with nothing to do for this long is stopped, which frees all of its memory.
const IDLE_FOR: Millis = 60_000;
/// A worker's own watchdog acts long before this. Only a frozen worker stays silent for longer.
const SILENT_SWEEPS: u32 = 3;

/// How a worker ended.
#[derive(Clone, Debug)]
pub enum Exit {
    /// It could not be started, so it has run nothing.
    NeverStarted,
    Died {
        cause: Cause,
        detail: String,
    },
}

impl Exit {
    pub fn crash(detail: &str) -> Self {
        let (cause, detail) = (Cause::Crash, detail.to_owned());
        Self::Died { cause, detail }
    }
}

/// How many workers must die of this cause under one job, before the job is blamed.
fn deaths_to_blame(cause: Cause, role: Role) -> u8 {
    match (cause, role) {
        // An operator, or a kernel that is short of memory, may have chosen any worker.
        (Cause::Killed, _) => 4,
        (Cause::Cpu | Cause::Blocked, _) | (_, Role::Shared(_)) => 1,
        // Earlier jobs may have leaked memory or spoiled the process.
        _ => 2,
    }
}

impl<T> Pool<T> {
    pub fn on_exit(&mut self, id: WorkerId, exit: Exit, now: Millis) {
        let Some(mut worker) = self.remove(id) else {
            return;
        };
        if let Exit::Died { cause, detail } = exit {
            tracing::debug!(?cause, jobs = worker.jobs.len(), "a worker has died");
            metrics::counter!("croupier_worker_deaths_total").increment(1);
            self.traced_until = now + TRACE_FOR;
            // Only a traced job can be blamed. Without tracing, the worker may have finished this
            // job and died in a later one.
            let running = worker.jobs.front_mut();
            if let Some(entry) = running.filter(|entry| entry.assignment.job.terms.traced) {
                entry.deaths += 1;
                if entry.deaths >= deaths_to_blame(cause, worker.role) {
                    let entry = worker.jobs.pop_front().expect("it is the first");
                    let fault = Fault {
                        cause: cause.into(),
                        phase: worker.phase.into(),
                        detail,
                        secret_detail: String::new(),
                    };
                    self.blame(entry, worker.role, fault, now);
                }
            }
        }
        for mut entry in worker.jobs {
            entry.is_delayed = true;
            self.place(entry, now);
        }
    }

    fn blame(&mut self, mut entry: Entry<T>, role: Role, fault: Fault, now: Millis) {
        if role != Role::Search {
            let table_id = (entry.assignment.kind == Kind::Table).then(|| entry.table_id());
            self.suspects.add(&entry.assignment.origin, table_id, now);
        }
        if let Role::Shared(_) = role {
            (entry.deaths, entry.must_run_alone) = (0, true);
            return self.place(entry, now);
        }
        self.finished.push_back(Finished {
            assignment: entry.assignment,
            said: Some(Said::Fault(fault)),
            cached_in: None,
        });
    }

    /// Call it once a second. `is_reading` says whether the workers' output is being read.
    pub fn sweep(&mut self, is_reading: bool, now: Millis) {
        self.suspects.expire(now);
        self.library.retry();
        for entry in std::mem::take(&mut self.queue) {
            self.place(entry, now);
        }
        let (mut idle, mut frozen) = (Vec::new(), Vec::new());
        for (&id, worker) in &mut self.workers {
            let Some(running) = worker.jobs.front() else {
                idle.extend((now - worker.active_at >= IDLE_FOR).then_some(id));
                continue;
            };
            worker.silent_sweeps += u32::from(is_reading);
            let longest_run = running.assignment.job.terms.cpu_ms / 1000 * PATIENCE;
            frozen.extend((worker.silent_sweeps > SILENT_SWEEPS + 2 * longest_run).then_some(id));
        }
        for id in idle {
            self.remove(id);
        }
        for id in frozen {
            let (cause, detail) = (Cause::Killed, "the worker froze".to_owned());
            self.on_exit(id, Exit::Died { cause, detail }, now);
        }
    }
}
