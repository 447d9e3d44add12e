//! The dealer: everything that an engine decides about the tables in its shards.
//!
//! It does no IO, reads no clock and runs no game's code. Whoever drives it does this in a loop:
//!
//! 1. Give [`Dealer::handle`] each input that is ready. Give no lobby's request unless
//!    [`Dealer::takes_requests`], and no worker's output unless [`Dealer::takes_reports`].
//! 2. Call [`Dealer::poll`], and carry out its effects in order.
//! 3. Wait for more input, or until [`Dealer::wake_at`].
//!
//! A call waits in its table's queue, and then runs as a job on a worker (`work`). The report puts
//! the step, and all that is to be said of it, into the open batch (`reports`). Nothing is said
//! until that batch is committed (`commits`).
//!
//! The fields of [`Dealer`] are parts that own their state and know nothing of each other.

mod batch;
mod bot_turns;
mod commits;
mod erasing;
mod faults;
mod loader;
mod loading;
mod ownership;
mod packer;
mod purpose;
pub mod queries;
mod reports;
mod resident;
mod rewriting;
mod shards;
mod tables;
mod tenure;
mod watchers;
mod webhooks;
mod work;

use std::{collections::BTreeSet, mem};

use croupier_proto::{
    TableId,
    link::{CALL_DEADLINE, LinkRequest, LinkResponse},
    time::Millis,
};
use rand::rngs::StdRng;

use self::{
    batch::Batches,
    faults::Flaws,
    loader::Loader,
    packer::Packer,
    purpose::Tag,
    queries::{Outcome, Query},
    shards::Shards,
    tables::{Tables, Work},
    watchers::Watchers,
};
use crate::{
    Settings,
    bots::Scheduler,
    lease::{self, Held},
    pool::{Exit, Order, Pool, WorkerId},
};

const SWEEP_EVERY: Millis = 1_000;
/// Under overload, a timer waits up to this long for the calls that came before it. By then, the
/// lobbies have given up on those calls.
const TIMERS_WAIT_FOR_CALLS: Millis = CALL_DEADLINE;
/// With this many jobs unanswered, the dealer starts no more, and so pushes back on the lobbies.
const MAX_JOBS: usize = 2_000;

/// One connection from a lobby.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub u64);

/// Where a call's answer goes.
#[derive(Clone, Copy)]
pub struct Caller {
    pub link: LinkId,
    pub call_id: u64,
}

pub enum Input {
    LinkOpened(LinkId),
    Request(LinkId, LinkRequest),
    LinkClosed(LinkId),
    /// From the lease keeper.
    Leases(Box<Held>),
    Store(Outcome),
    WorkerOutput(WorkerId, Vec<u8>),
    WorkerExited(WorkerId, Exit),
}

pub enum Effect {
    Send(LinkId, LinkResponse),
    /// Its outcome must come back as an input, even if it is a time-out.
    Query(Query),
    Worker(WorkerId, Order),
    Keeper(lease::Input),
}

pub struct Dealer {
    settings: Settings,
    /// The source of seeds and invite codes.
    rng: StdRng,
    now: Millis,
    next_sweep: Millis,
    effects: Vec<Effect>,

    shards: Shards,
    links: BTreeSet<LinkId>,
    watchers: Watchers,
    tables: Tables,
    loader: Loader,
    pool: Pool<Tag>,
    bots: Scheduler,
    flaws: Flaws,
    batches: Batches,
    packer: Packer,
    /// False only once a lobby has said that there is no receiver.
    may_have_webhooks: bool,
}

impl Dealer {
    pub fn new(settings: Settings, rng: StdRng, now: Millis) -> Self {
        Self {
            rng,
            now,
            next_sweep: now,
            effects: Vec::new(),
            shards: Shards::default(),
            links: BTreeSet::new(),
            watchers: Watchers::default(),
            tables: Tables::default(),
            loader: Loader::default(),
            pool: Pool::new(settings.budgets),
            bots: Scheduler::new(settings.budgets.searchers),
            flaws: Flaws::default(),
            batches: Batches::default(),
            packer: Packer::default(),
            may_have_webhooks: true,
            settings,
        }
    }

    /// False while the batch is full, so that a slow database pushes back on the workers.
    pub fn takes_reports(&self) -> bool {
        self.batches.open.has_room()
    }

    pub fn takes_requests(&self) -> bool {
        self.takes_reports() && self.pool.load() < MAX_JOBS
    }

    /// `now` never goes back.
    pub fn handle(&mut self, input: Input, now: Millis) {
        self.set_time(now);
        self.fire_timers(now - TIMERS_WAIT_FOR_CALLS);
        match input {
            Input::LinkOpened(link) => self.open_link(link),
            Input::Request(link, request) => self.on_request(link, request),
            Input::LinkClosed(link) => self.close_link(link),
            Input::Leases(held) => self.follow_leases(&held),
            Input::Store(outcome) => self.on_outcome(outcome),
            Input::WorkerOutput(id, bytes) => self.pool.on_output(id, bytes, now),
            Input::WorkerExited(id, exit) => self.pool.on_exit(id, exit, now),
        }
        self.take_in_reports();
    }

    /// Does what is due, and starts the next commit. All inputs since the last call share it.
    pub fn poll(&mut self, now: Millis) -> Vec<Effect> {
        self.set_time(now);
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_EVERY;
            self.sweep();
        }
        self.fire_timers(now);
        self.start_bots();
        self.take_in_reports();
        self.start_load();
        self.flush();
        let modules = self.pool.take_wanted_modules().into_iter();
        (self.effects).extend(modules.map(|module| Effect::Query(Query::Module(module))));
        let orders = self.pool.take_orders(now).into_iter();
        (self.effects).extend(orders.map(|(id, order)| Effect::Worker(id, order)));
        mem::take(&mut self.effects)
    }

    pub fn wake_at(&self) -> Millis {
        let times = [
            self.next_timer(),
            self.bots_wake_at(),
            self.batches.gathers_until,
            self.loader.retry_at(self.now),
        ];
        times
            .into_iter()
            .flatten()
            .fold(self.next_sweep, Millis::min)
    }

    /// Also checks the lease, so that an engine that was frozen finds it lapsed before it does
    /// anything else.
    fn set_time(&mut self, now: Millis) {
        self.now = now;
        self.check_lease();
    }

    fn open_link(&mut self, link: LinkId) {
        if self.links.is_empty() {
            self.end_outage();
        }
        self.links.insert(link);
        self.may_have_webhooks = true;
        self.effects
            .push(Effect::Send(link, self.shards.announcement()));
        self.note_service();
        self.report_to_keeper();
    }

    fn close_link(&mut self, link: LinkId) {
        self.links.remove(&link);
        for watch in self.watchers.endings_for(link) {
            self.admit(TableId(watch.table_id), Work::Watch(link, watch));
        }
        self.report_to_keeper();
    }

    fn on_request(&mut self, link: LinkId, request: LinkRequest) {
        if !self.links.contains(&link) {
            return;
        }
        self.may_have_webhooks = !request.no_webhooks;
        if request.nudge {
            self.effects.push(Effect::Keeper(lease::Input::Nudge));
        }
        for watch in request.watches {
            self.admit(TableId(watch.table_id), Work::Watch(link, watch));
        }
        for call in request.calls {
            self.admit(TableId(call.table_id), Work::Call(link, call));
        }
    }

    fn on_outcome(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Committed(held) => self.on_committed(held),
            Outcome::Staked(table, outcome) => self.on_staked(table, outcome),
            Outcome::Active(shards, found) => self.loader.on_active(shards, found, self.now),
            Outcome::Due(found) => self.loader.on_due(found),
            Outcome::Loaded(found) => self.on_loaded(found),
            Outcome::Summary(table, found) => self.on_summary(table, found),
            Outcome::Erased(order, erased) => self.on_erased(order, erased),
            Outcome::Packed => self.packer.on_packed(),
            Outcome::OutageNoted => {}
            Outcome::Module(module, found) => self.pool.on_module(module, found, self.now),
            Outcome::Published(games) => {
                games.into_iter().for_each(|it| self.pool.on_published(it))
            }
        }
    }

    /// No timer rings while this is false. Without a lease or a linked lobby no player can move, so
    /// that time counts as an outage.
    fn is_in_service(&self) -> bool {
        !self.shards.is_paused() && !self.links.is_empty()
    }

    fn next_timer(&self) -> Option<Millis> {
        let first = self.tables.first_timer();
        first.filter(|_| self.is_in_service() && self.takes_requests())
    }

    fn fire_timers(&mut self, until: Millis) {
        while self.next_timer().is_some_and(|at| at <= until)
            && let Some(table_id) = self.tables.pop_timer()
        {
            self.submit(table_id, Work::Due);
        }
    }

    fn sweep(&mut self) {
        self.park_idle_tables();
        self.pool.sweep(self.takes_reports(), self.now);
        self.give_up_on_long_searches();
        self.flaws.expire(self.now);
        let served = self.shards.served();
        if !served.is_empty() && !self.shards.is_paused() {
            let poll = self
                .is_in_service()
                .then(|| self.loader.poll_parked(served, self.now));
            let pack = self.packer.start(served, self.now);
            let queries = poll.flatten().into_iter().chain(pack);
            self.effects.extend(queries.map(Effect::Query));
        }
        self.report_to_keeper();
        metrics::gauge!("croupier_tables").set(self.tables.loaded() as f64);
        metrics::gauge!("croupier_ai_queue").set(self.bots.waiting() as f64);
        metrics::gauge!("croupier_workers").set(self.pool.workers() as f64);
    }

    fn report_to_keeper(&mut self) {
        let status = lease::Status {
            is_linked: !self.links.is_empty(),
            tables_in_memory: self.tables.loaded(),
            stranded: self.shards.stranded(),
            served_at: self.shards.served_at(),
        };
        self.effects
            .push(Effect::Keeper(lease::Input::Status(status)));
    }
}
