//! Croupier's table engine: shards, group commit, clocks, bots and the workers that run games.
//!
//! The [`lease`] keeper decides which shards the engine serves, and the [`dealer`] all that happens
//! at their tables. Neither does any IO, so a simulation can drive them as [`Engine`] does. Games'
//! code runs only in [`worker`] processes, which the [`pool`] keeps.
//!
//! This crate is internal to Croupier and has no stable API: depend on `croupier`.

mod accept;
mod bots;
pub mod dealer;
mod driver;
pub mod lease;
mod options;
pub mod pool;
mod server;
pub mod worker;

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::anyhow;
use croupier_proto::{
    link::{LinkRequest, LinkResponse},
    time,
};
use croupier_rules::Catalog;
use croupier_store::Store;
use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::StdRng};
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use crate::{
    dealer::{Dealer, LinkId, queries::Executor},
    driver::{Driver, Traffic},
    lease::{Held, Keeper, Standing},
    pool::process::{Launcher, Processes},
    worker::protocol::Cause,
};
pub use crate::{
    options::{Budgets, Options, Settings},
    server::{LinkServer, ServerOptions},
};

/// How many batches from lobbies, or pieces of workers' output, may wait for the dealer. Beyond
/// that, their senders wait.
const INBOX: usize = 16;
/// How many batches may wait to be sent to one lobby. Beyond that the link is cut, and the lobby
/// starts afresh.
const OUTBOX: usize = 2048;
/// While more batches than this wait to be sent to a lobby, its next request waits too, so that a
/// burst takes little memory.
const BACKLOG: usize = 4;
const HAND_OVER_DEADLINE: Duration = Duration::from_secs(5);
const STUCK_AFTER: Duration = Duration::from_secs(20);

/// A handle on a running engine.
#[derive(Clone)]
pub struct Engine {
    traffic: mpsc::Sender<Traffic>,
    keeper: lease::thread::Inbox,
    held: watch::Receiver<Box<Held>>,
    dealer_seen_at: Arc<Mutex<Instant>>,
    stopped: CancellationToken,
}

fn faults_counter(game: &str, cause: Cause) -> metrics::Counter {
    metrics::counter!("croupier_game_faults_total", "game" => game.to_owned(), "cause" => cause.name())
}

/// A counter must be scraped at 0 for its first increase to show.
fn zero_counters(catalog: &Catalog) {
    for name in [
        "croupier_moves_total",
        "croupier_commit_failures_total",
        "croupier_unreadable_tables_total",
        "croupier_worker_deaths_total",
    ] {
        metrics::counter!(name).increment(0);
    }
    for rules in catalog.games() {
        zero_faults(rules.name());
    }
}

fn zero_faults(game: &str) {
    for cause in Cause::ALL {
        faults_counter(game, cause).increment(0);
    }
}

impl Engine {
    /// `address` is where lobbies find it. Without one it takes every shard, or fails.
    pub async fn start(
        options: Options,
        store: Store,
        catalog: &Catalog,
        address: Option<String>,
    ) -> anyhow::Result<Self> {
        let (settings, launcher) = (
            options.settings()?,
            Launcher::new(options.game_memory).await?,
        );
        zero_counters(catalog);
        let games = croupier_table::describe(catalog);
        let keeper = Keeper::new(settings.lease, address, games, time::now());
        let (keeper, held) = lease::thread::spawn(keeper, &store)?;
        let ((traffic, from_links), (outputs, from_workers)) =
            (mpsc::channel(INBOX), mpsc::channel(INBOX));
        let (seen_at, stopped) = (
            Arc::new(Mutex::new(Instant::now())),
            CancellationToken::new(),
        );
        let driver = Driver {
            dealer: Dealer::new(settings, StdRng::from_rng(&mut rand::rng()), time::now()),
            executor: Executor::new(store),
            processes: Processes::new(launcher, outputs),
            keeper: keeper.clone(),
            seen_at: seen_at.clone(),
            links: Default::default(),
            queries: Default::default(),
        };
        tokio::spawn(driver.run(from_links, from_workers, held.clone(), stopped.clone()));
        Ok(Self {
            traffic,
            keeper,
            held,
            dealer_seen_at: seen_at,
            stopped,
        })
    }

    /// Opens a link, which lasts until either side drops its stream.
    pub fn link<S>(&self, requests: S) -> ReceiverStream<LinkResponse>
    where
        S: Stream<Item = LinkRequest> + Send + 'static,
    {
        static LINKS: AtomicU64 = AtomicU64::new(0);
        let (responses, outbox) = mpsc::channel(OUTBOX);
        let (traffic, link) = (
            self.traffic.clone(),
            LinkId(LINKS.fetch_add(1, Ordering::Relaxed)),
        );
        tokio::spawn(async move {
            let (mut requests, unsent) = (pin!(requests), responses.downgrade());
            traffic.send(Traffic::Opened(link, responses)).await.ok()?;
            while let Some(request) = requests.next().await {
                while unsent.upgrade().is_some_and(|outbox| {
                    OUTBOX - outbox.capacity() > BACKLOG && !outbox.is_closed()
                }) {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
                traffic.send(Traffic::Request(link, request)).await.ok()?;
            }
            traffic.send(Traffic::Closed(link)).await.ok()
        });
        ReceiverStream::new(outbox)
    }

    /// Whether the engine holds a lease, lobbies have had time to find it, and it is not out of
    /// their reach.
    pub fn is_ready(&self) -> bool {
        let held = self.held.borrow();
        held.standing == Standing::Ready && time::now() < held.valid_until
    }

    /// False when the dealer has stopped or is stuck.
    pub fn is_alive(&self) -> bool {
        self.dealer_seen_at.lock().elapsed() < STUCK_AFTER
    }

    pub async fn ready(&self) -> anyhow::Result<()> {
        let mut held = self.held.clone();
        tokio::select! {
            Ok(_) = held.wait_for(|held| held.standing == Standing::Ready) => Ok(()),
            error = self.failed() => Err(error),
        }
    }

    /// Resolves if the engine cannot go on.
    pub async fn failed(&self) -> anyhow::Error {
        let mut held = self.held.clone();
        tokio::select! {
            held = held.wait_for(|held| held.standing == Standing::Barred) => match held {
                Ok(_) => anyhow!(
                    "another Croupier server is running on this database: stop it, or give this \
                     one another --database. Only `lobby` and `engine` share one"
                ),
                Err(_) => anyhow!("the lease keeper has stopped"),
            },
            () = self.traffic.closed() => anyhow!("the dealer has stopped"),
        }
    }

    /// Commits what it has, hands its shards over, and closes its links.
    pub async fn stop(&self) {
        let _ = self.keeper.send(lease::Input::Leave);
        let mut held = self.held.clone();
        let keeper_gone = held.wait_for(|_| false);
        if tokio::time::timeout(HAND_OVER_DEADLINE, keeper_gone)
            .await
            .is_err()
        {
            tracing::warn!("could not hand over: the shards are free once the lease lapses");
        }
        self.stopped.cancel();
    }
}
