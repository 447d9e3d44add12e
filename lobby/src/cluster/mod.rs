//! The lobby's way to the tables: a link to each engine, and routing by who owns which shard.

mod batches;
mod directory;
mod feed;
mod feeds;
mod link;
mod notices;
pub mod offers;
pub mod router;
mod snapshot;
mod view_patch;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use croupier_proto::{
    Refusal, ShardSet,
    link::{Call, LinkResponse, reply::Answer},
    time,
    v1::Game,
};
use croupier_store::{Store, background::Pending};
use futures_util::{FutureExt, Stream, TryFutureExt};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::link::LinkOptions;
pub(crate) use self::{
    batches::Requests,
    feed::{Feed, Subscription},
    notices::Notices,
    snapshot::{Access, Snapshot},
};
use self::{directory::Directory, feeds::Feeds, notices::Inboxes, router::Router};

/// How often held calls are tried again, and engines nudged, while a shard has no owner.
const UNSETTLED_TICK: Duration = Duration::from_millis(20);
const SETTLED_TICK: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Engines(Arc<Shared>);

/// Locks are taken in the order of the fields.
struct Shared {
    store: Store,
    feeds: Feeds,
    inboxes: Inboxes,
    router: Mutex<Router>,
    directory: Mutex<Directory>,
    reading_published: tokio::sync::Mutex<()>,
    reading_page: tokio::sync::Mutex<()>,
    unsettled: Notify,
    directory_changed: Notify,
    /// Wakes the task that repeats seat notices, since some may be lost when a route changes.
    rerouted: Notify,
    /// Tells the engines, with each batch, that webhooks have no receiver. It is false until the
    /// database has been asked.
    no_webhooks: AtomicBool,
}

impl Engines {
    /// For `serve`: `open` links to the engine in this process.
    pub async fn local<S>(store: Store, open: impl Fn(Requests) -> S + Send + 'static) -> Self
    where
        S: Stream<Item = LinkResponse> + Send + 'static,
    {
        let engines = Self::new(store);
        engines.read_directory().await;
        tokio::spawn(engines.clone().keep_local_link(open));
        tokio::spawn(engines.clone().follow_directory(None));
        engines
    }

    /// Links to every engine that registers in the database.
    pub fn cluster(store: Store, options: LinkOptions) -> anyhow::Result<Self> {
        let dialer = options.dialer()?;
        let engines = Self::new(store);
        tokio::spawn(engines.clone().follow_directory(Some(dialer)));
        Ok(engines)
    }

    fn new(store: Store) -> Self {
        let engines = Self(Arc::new(Shared {
            store,
            feeds: Feeds::default(),
            inboxes: Inboxes::default(),
            router: Mutex::default(),
            directory: Mutex::default(),
            reading_published: Default::default(),
            reading_page: Default::default(),
            unsettled: Notify::new(),
            directory_changed: Notify::new(),
            rerouted: Notify::new(),
            no_webhooks: false.into(),
        }));
        tokio::spawn(engines.clone().tend_calls());
        tokio::spawn(engines.clone().repeat_notices());
        engines
    }

    /// Queues a call for its table's owner at once, so that calls to a table arrive in the order in
    /// which they were made. During a hand-over, the call waits for the new owner.
    pub(crate) fn submit(
        &self,
        mut call: Call,
    ) -> Result<impl Future<Output = Result<Answer, Refusal>> + use<>, Refusal> {
        self.name_module(&mut call);
        let table_id = call.table_id;
        // The layer that logs a refusal cannot see the request's fields, so the refusal carries the
        // table's id.
        let at_table = move |refusal: Refusal| refusal.with("table_id", table_id.to_string());
        let reply = self
            .0
            .router
            .lock()
            .submit(call, time::now())
            .map_err(at_table)?;
        let answer = reply.map(|reply| match reply {
            Ok(Answer::Refusal(error)) => Err(error.into()),
            Ok(answer) => Ok(answer),
            Err(_) => Err(Refusal::unavailable(
                "the table's engine did not answer in time; try again",
            )),
        });
        Ok(answer.map_err(at_table))
    }

    pub(crate) async fn call(&self, call: Call) -> Result<Answer, Refusal> {
        self.submit(call)?.await
    }

    /// `pending` is `None` if the lobby's poll of the database has failed.
    pub(crate) fn take_in_poll(&self, pending: Option<&Pending>) {
        if let Some(pending) = pending {
            self.0.no_webhooks.store(!pending.has_receivers, Relaxed);
        }
        let digest = pending.map(|pending| pending.directory_digest);
        if std::mem::replace(&mut self.0.directory.lock().digest, digest) != digest {
            self.0.directory_changed.notify_one();
        }
    }

    /// The games that every live engine has, and those that are published.
    pub(crate) fn games(&self) -> Arc<[Game]> {
        self.0.directory.lock().offers.games.clone()
    }

    /// Whether the database answers and some engine serves.
    pub fn is_ready(&self) -> bool {
        let has_route = self.0.router.lock().has_route();
        let directory = self.0.directory.lock();
        has_route && directory.database_is_up && !directory.offers.games.is_empty()
    }

    fn on_rerouted(&self, shards: ShardSet) {
        if !shards.is_empty() {
            self.watch_again(shards);
            self.0.rerouted.notify_one();
        }
    }

    async fn tend_calls(self) {
        loop {
            let database_is_up = self.0.directory.lock().database_is_up;
            let tended = self.0.router.lock().tend(database_is_up, time::now());
            self.on_rerouted(tended.rerouted);
            if tended.is_calm {
                let _ = tokio::time::timeout(SETTLED_TICK, self.0.unsettled.notified()).await;
            } else {
                tokio::time::sleep(UNSETTLED_TICK).await;
            }
        }
    }
}
