//! The dealer: one task that owns every table in the engine's shards.
//!
//! It applies what arrives at once, in memory, and puts both the writes and everything that it
//! would say into the open [`Batch`]. A batch is sent to the lobbies only once it is committed.

mod batch;
mod calls;
mod loading;
mod packing;
mod parking;
mod shards;
mod stakes;
mod tables;
mod timers;
mod unreadable;
mod watchers;

use std::{
    collections::BTreeSet,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use croupier_proto::{
    link::{LinkRequest, LinkResponse},
    time::{self, Millis},
};
use croupier_rules::Catalog;
use croupier_store::{Committer, Store};
use futures_util::{StreamExt, future::BoxFuture, stream::FuturesUnordered};
use rustc_hash::FxHashMap;
use tokio::{
    sync::{Semaphore, mpsc, watch},
    time::{Instant, MissedTickBehavior},
};
use tokio_util::sync::CancellationToken;

pub use self::tables::abort_after_panic;
use self::{
    batch::Batch,
    loading::{Loader, Waiter},
    packing::Packer,
    shards::Shards,
    tables::Resident,
    watchers::Watcher,
};
use crate::{
    Options,
    ai::{Scheduler, Thought},
    lease::{Held, Signals},
};

const SWEEP_EVERY: Duration = Duration::from_secs(1);
/// At most, under overload. No lobby waits longer for an answer.
const TIMERS_WAIT_FOR_MOVES: Millis = 4_000;
const THOUGHTS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LinkId(u64);

impl LinkId {
    pub fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub enum Traffic {
    Opened(LinkId, mpsc::Sender<LinkResponse>),
    Request(LinkId, LinkRequest),
    Closed(LinkId),
}

/// What to do once a use of the database has finished.
type Sequel = Box<dyn FnOnce(&mut Dealer) + Send>;

pub struct Dealer {
    options: Options,
    store: Store,
    catalog: Catalog,
    signals: Arc<Signals>,
    ai: Scheduler,
    thoughts: mpsc::Receiver<Thought>,
    errands: FuturesUnordered<BoxFuture<'static, Sequel>>,
    /// Read once for each thing that wakes the dealer.
    now: Millis,

    shards: Shards,
    tables: FxHashMap<i64, Resident>,
    /// At most one for each table, no later than its next deadline.
    timers: BTreeSet<(Millis, i64)>,
    loader: Loader,
    packer: Packer,
    /// Each is a transaction, which must not crowd out the group commit or the heartbeat.
    staked_commits: Arc<Semaphore>,
    links: FxHashMap<LinkId, mpsc::Sender<LinkResponse>>,
    /// They outlast a table's stay in memory.
    watchers: FxHashMap<i64, Vec<Watcher>>,

    open: Batch,
    /// Away while a commit is in flight.
    committer: Option<Committer>,
    /// The number of the last batch that has left.
    finished_batch: u64,
}

impl Dealer {
    pub fn new(
        options: Options,
        store: Store,
        catalog: Catalog,
        signals: Arc<Signals>,
    ) -> std::io::Result<Self> {
        let (thinkers, thoughts) = mpsc::channel(THOUGHTS);
        for counter in [
            "croupier_moves_total",
            "croupier_commit_failures_total",
            "croupier_unreadable_tables_total",
        ] {
            metrics::counter!(counter).increment(0);
        }
        Ok(Self {
            ai: Scheduler::new(options.ai_threads, thinkers)?,
            packer: Packer::default(),
            staked_commits: Arc::new(Semaphore::new(stakes::at_once(&store))),
            committer: Some(Committer::new(store.clone())),
            options,
            store,
            catalog,
            signals,
            thoughts,
            errands: FuturesUnordered::new(),
            now: time::now(),
            shards: Shards::default(),
            tables: FxHashMap::default(),
            timers: BTreeSet::new(),
            loader: Loader::default(),
            links: FxHashMap::default(),
            watchers: FxHashMap::default(),
            open: Batch::after(0),
            finished_batch: 0,
        })
    }

    pub async fn run(
        mut self,
        mut inbox: mpsc::Receiver<Traffic>,
        mut held: watch::Receiver<Held>,
        stop: CancellationToken,
    ) {
        let mut sweeps = tokio::time::interval(SWEEP_EVERY);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut stopped = pin!(stop.cancelled());
        let (mut alarm, mut alarm_at) = (pin!(tokio::time::sleep(Duration::ZERO)), None);
        loop {
            // A full batch takes nothing more, so a slow database pushes back on the lobbies.
            let has_room = self.open.has_room();
            let next_timer = self.next_timer().filter(|_| has_room);
            if let Some(at) = next_timer.filter(|_| next_timer != alarm_at) {
                let wait = Duration::from_millis((at - time::now()).max(0) as u64);
                alarm.as_mut().reset(Instant::now() + wait.min(SWEEP_EVERY));
                alarm_at = next_timer;
            }
            tokio::select! {
                biased;
                Some(sequel) = self.errands.next() => sequel(self.woken()),
                Ok(()) = held.changed() => {
                    let held = held.borrow_and_update().clone();
                    self.woken().follow_leases(&held);
                }
                _ = sweeps.tick() => self.woken().sweep(),
                Some(traffic) = inbox.recv(), if has_room => self.woken().on_traffic(traffic),
                Some(thought) = self.thoughts.recv(), if has_room => self.woken().on_thought(thought),
                () = &mut alarm, if next_timer.is_some() => {
                    self.woken();
                    alarm_at = None;
                }
                () = &mut stopped => return,
            }
            // Whatever else is ready shares the commit. A move that has waited here beats the clock.
            self.fire_timers(self.now - TIMERS_WAIT_FOR_MOVES);
            for _ in 0..self.thoughts.len() {
                let Some(Ok(thought)) = self.open.has_room().then(|| self.thoughts.try_recv())
                else {
                    break;
                };
                self.on_thought(thought);
            }
            for _ in 0..inbox.len() {
                let Some(Ok(traffic)) = self.open.has_room().then(|| inbox.try_recv()) else {
                    break;
                };
                self.on_traffic(traffic);
            }
            self.fire_timers(self.now);
            self.start_load();
            self.flush();
        }
    }

    /// Reads the clocks. After a freeze, this finds the lease lapsed before anything is done.
    fn woken(&mut self) -> &mut Self {
        self.now = time::now();
        self.check_lease();
        self
    }

    /// Runs `work` beside the dealer, and then `sequel` on it.
    fn errand<T: Send + 'static>(
        &mut self,
        work: impl Future<Output = T> + Send + 'static,
        sequel: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.errands.push(Box::pin(async move {
            let outcome = work.await;
            Box::new(move |dealer: &mut Self| sequel(dealer, outcome)) as Sequel
        }));
    }

    fn on_traffic(&mut self, traffic: Traffic) {
        match traffic {
            Traffic::Opened(link, responses) => {
                if self.links.is_empty() {
                    self.end_outage();
                }
                self.links.insert(link, responses);
                self.send(link, self.shards.announcement());
            }
            Traffic::Request(link, request) if self.links.contains_key(&link) => {
                if request.nudge {
                    self.signals.nudge();
                }
                let watches = request
                    .watches
                    .into_iter()
                    .map(|watch| Waiter::Watch(link, watch));
                let calls = request
                    .calls
                    .into_iter()
                    .map(|call| Waiter::Call(link, call));
                watches.chain(calls).for_each(|waiter| self.admit(waiter));
            }
            Traffic::Request(..) => {}
            Traffic::Closed(link) => {
                self.links.remove(&link);
                self.forget_watches_of(link);
            }
        }
    }

    /// Cuts off a lobby that does not keep up. It then closes its side too.
    fn send(&mut self, link: LinkId, response: LinkResponse) {
        if self
            .links
            .get(&link)
            .is_some_and(|outbox| outbox.try_send(response).is_err())
        {
            self.links.remove(&link);
        }
    }

    fn sweep(&mut self) {
        self.park_idle_tables();
        self.poll_parked_tables();
        self.pack_ended_tables();
        // Without a report the engine counts as stuck, and fails its liveness check.
        if !self.ai.is_stuck(Instant::now()) {
            self.signals.report(self.tables.len());
        }
        metrics::gauge!("croupier_tables").set(self.tables.len() as f64);
        metrics::gauge!("croupier_ai_queue").set(self.ai.waiting() as f64);
    }
}
