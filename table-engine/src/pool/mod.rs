//! The pool decides which worker runs each job, and whom to blame when a worker dies. It does no IO.
//!
//! A job first runs on a *shared* worker, with a budget so small that the jobs behind it hardly
//! wait. If that worker dies, its unanswered jobs go to a new one and are *traced*: each reports
//! before the next begins, which shows the job that kills the worker. That job then runs *alone*,
//! with the whole budget, and is at fault only if it fails there too. A bot's search always runs
//! alone, on a worker of low priority.

mod blame;
mod library;
pub mod process;
mod searches;
mod suspects;

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
};

use croupier_proto::{SHARDS, TableId, time::Millis};

pub use self::{blame::Exit, suspects::Origin};
use self::{
    library::Library,
    suspects::{Suspects, Suspicion},
};
use crate::{
    Budgets,
    worker::protocol::{Frames, Job, Phase, Report, Said, Task, Terms, write_frame},
};

/// The CPU time that a job gets on a shared worker. A move takes a thousandth of it.
const SHARED_CPU_MS: u32 = 20;
/// How many jobs run alone at once, apart from searches.
const MAX_ALONE: usize = 4;
/// A job waits this long at most for others to get past the deaths of shared workers.
const GIVE_WAY_FOR: Millis = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkerId(u64);

/// A job, with what the pool needs to place it. `T` comes back with its outcome.
pub struct Assignment<T> {
    pub job: Job,
    pub origin: Origin,
    /// The worker that ran the table's last job.
    pub cached_in: Option<WorkerId>,
    pub kind: Kind,
    pub tag: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// One of a table's jobs, which run one at a time.
    Table,
    /// The job touches no table in play, so clients can ask for any number of them. It is dropped
    /// if it has not begun by `expires_at`.
    Detached { expires_at: Millis },
    /// A search counts as stuck once it has run for this long.
    Search { stuck_after: Millis },
}

pub struct Finished<T> {
    pub assignment: Assignment<T>,
    /// `None` for a job that expired before it ran.
    pub said: Option<Said>,
    /// The worker that has kept the table.
    pub cached_in: Option<WorkerId>,
}

/// What the pool asks of the processes.
pub enum Order {
    Start { is_background: bool },
    Write(Vec<u8>),
    Stop,
}

/// An assignment in the pool's hands.
struct Entry<T> {
    assignment: Assignment<T>,
    /// How many workers have died under it, since it was last moved.
    deaths: u8,
    must_run_alone: bool,
    /// It has waited behind a job that ended its worker.
    is_delayed: bool,
    sent_at: Millis,
}

/// A shared worker's place. Tables are spread over the indexes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    suspicion: Suspicion,
    index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Shared(Lane),
    Alone,
    Search,
}

struct Worker<T> {
    role: Role,
    /// The jobs that it has yet to answer, in order.
    jobs: VecDeque<Entry<T>>,
    unsent: Vec<u8>,
    reports: Frames,
    /// The phase that the first of `jobs` is in, if that job is traced.
    phase: Phase,
    /// When it last finished a job, or was started.
    active_at: Millis,
    /// The sweeps since it last said anything, while it had jobs.
    silent_sweeps: u32,
}

pub struct Pool<T> {
    budgets: Budgets,
    workers: BTreeMap<WorkerId, Worker<T>>,
    lanes: BTreeMap<Lane, WorkerId>,
    last_id: u64,
    /// The jobs that wait to run alone.
    queue: VecDeque<Entry<T>>,
    suspects: Suspects,
    library: Library<T>,
    /// After a death, even unsuspected jobs are traced for a while.
    traced_until: Millis,
    finished: VecDeque<Finished<T>>,
    orders: Vec<(WorkerId, Order)>,
}

impl<T> Entry<T> {
    fn table_id(&self) -> TableId {
        TableId(self.assignment.job.table_id)
    }
}

impl<T> Pool<T> {
    pub fn new(budgets: Budgets) -> Self {
        Self {
            budgets,
            workers: BTreeMap::new(),
            lanes: BTreeMap::new(),
            last_id: 0,
            queue: VecDeque::new(),
            suspects: Suspects::default(),
            library: Library::default(),
            traced_until: Millis::MIN,
            finished: VecDeque::new(),
            orders: Vec::new(),
        }
    }

    pub fn submit(&mut self, assignment: Assignment<T>, now: Millis) {
        let entry = Entry {
            assignment,
            deaths: 0,
            must_run_alone: false,
            is_delayed: false,
            sent_at: now,
        };
        self.place(entry, now);
    }

    /// Takes a piece of a worker's output.
    pub fn on_output(&mut self, id: WorkerId, bytes: Vec<u8>, now: Millis) {
        let Some(worker) = self.workers.get_mut(&id) else {
            return;
        };
        worker.reports.push(bytes);
        (worker.active_at, worker.silent_sweeps) = (now, 0);
        let (mut evicted, mut needy) = (Vec::new(), Vec::new());
        let is_garbled = loop {
            let said = match worker.reports.pop() {
                Ok(None) => break false,
                Ok(Some(Report { said: Some(said) })) => said,
                _ => break true,
            };
            if let Said::Entered(phase) = said {
                worker.phase = phase.try_into().unwrap_or_default();
                continue;
            }
            worker.phase = Phase::Rules;
            let Some(mut entry) = worker.jobs.pop_front() else {
                break true;
            };
            if let Said::Evicted(()) = said {
                entry.assignment.cached_in = None;
                evicted.push(entry);
                continue;
            }
            if let Said::Needs(module) = said {
                entry.assignment.cached_in = None;
                needy.push((entry, module));
                continue;
            }
            let is_kept =
                entry.assignment.job.terms.keep && matches!(said, Said::Done(_) | Said::Chosen(_));
            self.finished.push_back(Finished {
                assignment: entry.assignment,
                said: Some(said),
                cached_in: is_kept.then_some(id),
            });
        };
        evicted.into_iter().for_each(|entry| self.place(entry, now));
        (needy.into_iter()).for_each(|(entry, module)| self.supply(entry, module, now));
        if is_garbled {
            self.on_exit(id, Exit::crash("its report is garbled"), now);
        }
    }

    pub fn take_finished(&mut self) -> Option<Finished<T>> {
        self.finished.pop_front()
    }

    /// Starts the jobs whose turn has come to run alone, and gives all that is to be done.
    pub fn take_orders(&mut self, now: Millis) -> Vec<(WorkerId, Order)> {
        self.start_queued(now);
        for (&id, worker) in &mut self.workers {
            if !worker.unsent.is_empty() {
                let bytes = mem::take(&mut worker.unsent);
                self.orders.push((id, Order::Write(bytes)));
            }
        }
        mem::take(&mut self.orders)
    }

    /// The jobs that shared workers have yet to answer. A suspect player's do not count, or that
    /// player could keep the engine from taking anybody's calls.
    fn shared_jobs(&self) -> impl Iterator<Item = &VecDeque<Entry<T>>> {
        let lanes = self.lanes.iter();
        let counted = lanes.filter(|(lane, _)| lane.suspicion < Suspicion::Player);
        counted.map(|(_, id)| &self.workers[id].jobs)
    }

    pub fn load(&self) -> usize {
        self.shared_jobs().map(VecDeque::len).sum()
    }

    /// How many of the jobs that count as load are bots' decisions.
    pub fn thinking(&self) -> usize {
        let jobs = self.shared_jobs().flatten();
        jobs.filter(|entry| matches!(entry.assignment.job.task, Some(Task::Think(_))))
            .count()
    }

    pub fn workers(&self) -> usize {
        self.workers.len()
    }

    /// Ends the suspicion of an aborted table, which runs no game's code any more.
    pub fn clear_table(&mut self, table_id: TableId) {
        self.suspects.clear_table(table_id);
    }

    /// Takes back a table's job, if it runs alone or waits to.
    pub fn cancel(&mut self, is_wanted: impl Fn(&T) -> bool) -> Option<Assignment<T>> {
        let matches = |entry: &Entry<T>| {
            entry.assignment.kind == Kind::Table && is_wanted(&entry.assignment.tag)
        };
        if let Some(index) = self.queue.iter().position(matches) {
            return Some(self.queue.remove(index)?.assignment);
        }
        let mut alone = self
            .workers
            .iter()
            .filter(|(_, worker)| worker.role == Role::Alone);
        let (&id, _) = alone.find(|(_, worker)| worker.jobs.iter().any(matches))?;
        Some(self.remove(id)?.jobs.pop_front()?.assignment)
    }

    fn place(&mut self, entry: Entry<T>, now: Millis) {
        let suspicion = self.suspects.of(&entry.assignment.origin, entry.table_id());
        match entry.assignment.kind {
            Kind::Detached { expires_at } if expires_at <= now => self.expire(entry),
            Kind::Search { .. } => self.run_alone(entry, Role::Search, now),
            _ if entry.must_run_alone || suspicion == Suspicion::Table => {
                self.queue.push_back(entry);
            }
            _ => {
                let spread = match suspicion {
                    Suspicion::Player => 1,
                    _ => self.budgets.workers,
                };
                let index = (entry.table_id().0 as usize / SHARDS) % spread;
                let id = self.worker_of(Lane { suspicion, index }, now);
                let terms = Terms {
                    cpu_ms: SHARED_CPU_MS,
                    keep: entry.assignment.kind == Kind::Table,
                    traced: suspicion != Suspicion::None || now < self.traced_until,
                    alone: false,
                };
                self.send(id, entry, terms, now);
            }
        }
    }

    fn expire(&mut self, entry: Entry<T>) {
        self.finished.push_back(Finished {
            assignment: entry.assignment,
            said: None,
            cached_in: None,
        });
    }

    /// A player has one job at a time running alone, so that nobody takes all the places. These jobs
    /// burn whole budgets, so they leave the CPU to those that a worker's death has delayed.
    fn start_queued(&mut self, now: Millis) {
        while !self.queue.is_empty() {
            let gives_way =
                (self.shared_jobs().filter_map(VecDeque::front)).any(|it| it.is_delayed);
            let running = self.running(Role::Alone);
            let players: Vec<_> = running.map(|job| job.assignment.origin.player_id).collect();
            let may_start = |entry: &Entry<T>| {
                !players.contains(&entry.assignment.origin.player_id)
                    && (!gives_way || now - entry.sent_at >= GIVE_WAY_FOR)
            };
            let next = self.queue.iter().position(may_start);
            let next = next.filter(|_| players.len() < MAX_ALONE);
            let Some(entry) = next.and_then(|next| self.queue.remove(next)) else {
                return;
            };
            self.run_alone(entry, Role::Alone, now);
        }
    }

    fn running(&self, role: Role) -> impl Iterator<Item = &Entry<T>> {
        let workers = self.workers.values().filter(move |w| w.role == role);
        workers.filter_map(|worker| worker.jobs.front())
    }

    fn idle(&self, role: Role) -> Option<WorkerId> {
        let mut workers = self.workers.iter();
        let idle = workers.find(|(_, worker)| worker.role == role && worker.jobs.is_empty());
        idle.map(|(&id, _)| id)
    }

    fn run_alone(&mut self, entry: Entry<T>, role: Role, now: Millis) {
        // A second try is on a new worker, so that nothing left by earlier jobs is to blame.
        let used = self.idle(role).filter(|_| entry.deaths == 0);
        let id = used.unwrap_or_else(|| self.start(role, now));
        let terms = Terms {
            cpu_ms: self.budgets.cpu_ms(&entry.assignment.job),
            keep: false,
            traced: true,
            alone: true,
        };
        self.send(id, entry, terms, now);
    }

    fn worker_of(&mut self, lane: Lane, now: Millis) -> WorkerId {
        if let Some(&id) = self.lanes.get(&lane) {
            return id;
        }
        // An idle worker that has run a job alone is preferred to a new one. That job may have been
        // slow only because the game set something up on first use, and this worker has done so
        // already.
        let role = Role::Shared(lane);
        let id = (self.idle(Role::Alone)).unwrap_or_else(|| self.start(role, now));
        self.workers.entry(id).and_modify(|w| w.role = role);
        self.lanes.insert(lane, id);
        id
    }

    fn start(&mut self, role: Role, now: Millis) -> WorkerId {
        self.last_id += 1;
        let (id, is_background) = (WorkerId(self.last_id), role == Role::Search);
        let worker = Worker {
            role,
            jobs: VecDeque::new(),
            unsent: Vec::new(),
            reports: Frames::default(),
            phase: Phase::Rules,
            active_at: now,
            silent_sweeps: 0,
        };
        self.workers.insert(id, worker);
        self.orders.push((id, Order::Start { is_background }));
        id
    }

    fn remove(&mut self, id: WorkerId) -> Option<Worker<T>> {
        let worker = self.workers.remove(&id)?;
        if let Role::Shared(lane) = worker.role {
            self.lanes.remove(&lane);
        }
        self.orders.push((id, Order::Stop));
        Some(worker)
    }

    fn send(&mut self, id: WorkerId, mut entry: Entry<T>, terms: Terms, now: Millis) {
        let worker = self
            .workers
            .get_mut(&id)
            .expect("the worker has just been found");
        self.library.prepare(&mut entry, worker);
        let Assignment { job, cached_in, .. } = &mut entry.assignment;
        job.terms = terms;
        let withheld = job.record.take_if(|_| terms.keep && *cached_in == Some(id));
        write_frame(job, &mut worker.unsent);
        job.record = job.record.take().or(withheld);
        entry.sent_at = now;
        worker.jobs.push_back(entry);
    }
}
