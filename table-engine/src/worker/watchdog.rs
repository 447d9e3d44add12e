//! The thread that ends a worker whose job overruns its budget, or whose engine has died.
//!
//! It counts CPU time, so a busy machine does not use up a budget. It only samples, so a job pays
//! for it with a few stores to memory.

use std::{
    io, process,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst},
    },
    thread::{self, Thread},
    time::Duration,
};

use cpu_time::ProcessTime;
use parking_lot::Mutex;

use super::protocol::{Cause, Terms};

const SAMPLE_EVERY: Duration = Duration::from_millis(20);
/// While jobs are traced, many of them may overrun in a row, and sound ones wait behind them all.
const SAMPLE_TRACED_EVERY: Duration = Duration::from_millis(3);
/// A job that waits, as in a deadlock, uses no CPU. It gets this many times its budget.
pub const PATIENCE: u32 = 20;
/// After this long with no new job, the thread sleeps until the next.
const IDLE_AFTER: Duration = Duration::from_millis(200);
/// A script that has been interrupted gets this long to end.
const TIME_TO_END: Duration = Duration::from_millis(100);

/// A worker's exit status is this plus the number of its [`Cause`].
const FIRST_STATUS: i32 = 100;

pub fn cause_of_exit(status: i32) -> Option<Cause> {
    Cause::try_from(status.checked_sub(FIRST_STATUS)?).ok()
}

#[derive(Default)]
struct Shared {
    /// Counts the jobs that have begun.
    jobs: AtomicU64,
    is_working: AtomicBool,
    cpu_ms: AtomicU32,
    /// The memory that the worker's tables account for.
    allowance: AtomicU64,
    is_asleep: AtomicBool,
    /// The last job was not traced, or ran alone.
    is_calm: AtomicBool,
    /// Whether the job's script may be interrupted before the worker is ended. The lock keeps a
    /// late interrupt from hitting the next job.
    may_interrupt: Mutex<bool>,
}

pub struct Watchdog {
    shared: Arc<Shared>,
    thread: Thread,
}

impl Watchdog {
    /// `memory` is how far the process may grow beyond its present size and its tables.
    pub fn start(memory: u64) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let sampler = Sampler {
            shared: shared.clone(),
            memory_limit: resident_bytes().saturating_add(memory),
            engine: parent_id(),
        };
        let builder = thread::Builder::new().name("watchdog".into());
        let thread = builder.spawn(move || sampler.run())?.thread().clone();
        Ok(Self { shared, thread })
    }

    /// Starts to time a new job.
    pub fn watch(&self, terms: Terms, allowance: u64, may_interrupt: bool) {
        let shared = &self.shared;
        let mut interruptible = shared.may_interrupt.lock();
        *interruptible = may_interrupt;
        croupier_sandbox::interrupt(false);
        shared.jobs.fetch_add(1, SeqCst);
        shared.cpu_ms.store(terms.cpu_ms, SeqCst);
        shared.is_calm.store(!terms.traced || terms.alone, SeqCst);
        shared.allowance.store(allowance, SeqCst);
        self.resume();
    }

    /// None of the game's code runs until the next job, or until [`Self::resume`].
    pub fn rest(&self) {
        self.shared.is_working.store(false, SeqCst);
    }

    pub fn resume(&self) {
        self.shared.is_working.store(true, SeqCst);
        if self.shared.is_asleep.load(SeqCst) {
            self.thread.unpark();
        }
    }
}

struct Sampler {
    shared: Arc<Shared>,
    memory_limit: u64,
    engine: Option<u32>,
}

impl Sampler {
    fn run(self) -> ! {
        let shared = &*self.shared;
        // A job is timed from the first sample that finds it at work.
        let (mut job, mut started, mut ends_at) = (0, None, None);
        // The sum of the pauses, so that a time in which the process was frozen does not count.
        let mut waited = Duration::ZERO;
        loop {
            let pause = match shared.is_calm.load(SeqCst) {
                true => SAMPLE_EVERY,
                false => SAMPLE_TRACED_EVERY,
            };
            thread::sleep(pause);
            let budget = Duration::from_millis(shared.cpu_ms.load(SeqCst).into());
            let is_working = shared.is_working.load(SeqCst);
            let latest = shared.jobs.load(SeqCst);
            if latest != job {
                (job, started, ends_at, waited) = (latest, None, None, Duration::ZERO);
            }
            waited += pause;
            if is_working {
                let spent = started.get_or_insert_with(ProcessTime::now).elapsed();
                if let Some(cause) = self.overrun(budget, spent, waited)
                    && waited >= *ends_at.get_or_insert_with(|| waited + self.interrupt(job, cause))
                    && shared.jobs.load(SeqCst) == job
                {
                    process::exit(FIRST_STATUS + cause as i32);
                }
            } else if waited >= IDLE_AFTER {
                self.sleep();
                waited = Duration::ZERO;
            }
        }
    }

    /// Gives how long to wait for the job to end by itself.
    fn interrupt(&self, job: u64, cause: Cause) -> Duration {
        let may_interrupt = self.shared.may_interrupt.lock();
        if !*may_interrupt || cause != Cause::Cpu || self.shared.jobs.load(SeqCst) != job {
            return Duration::ZERO;
        }
        croupier_sandbox::interrupt(true);
        TIME_TO_END
    }

    fn overrun(&self, budget: Duration, spent: Duration, waited: Duration) -> Option<Cause> {
        let allowance = self.shared.allowance.load(SeqCst);
        if parent_id() != self.engine {
            Some(Cause::Killed)
        } else if resident_bytes() > self.memory_limit.saturating_add(allowance) {
            Some(Cause::Memory)
        } else if spent > budget {
            Some(Cause::Cpu)
        } else {
            (waited > budget * PATIENCE).then_some(Cause::Blocked)
        }
    }

    fn sleep(&self) {
        self.shared.is_asleep.store(true, SeqCst);
        if !self.shared.is_working.load(SeqCst) {
            thread::park();
        }
        self.shared.is_asleep.store(false, SeqCst);
    }
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// On Unix this changes when the engine dies. Windows has no such sign, so there an orphan ends
/// with its job or its budget.
fn parent_id() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}
