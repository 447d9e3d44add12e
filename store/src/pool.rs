//! A pool of connections that outlives a server which goes silent.
//!
//! sqlx pings a connection as it comes back, with no time limit. If the server has vanished, each
//! would keep its place in the pool until TCP gives up, long after a standby has taken over.

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sqlx::{
    AnyPool, AssertSqlSafe, ConnectOptions, Connection, Executor,
    any::{AnyConnectOptions, AnyPoolOptions},
};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{sleep, timeout},
};

use crate::{Result, TIME_LIMIT, connection_group::ConnectionGroup};

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);
/// A connection that has idled longer may have died with a restart of the database.
const TRUSTED_IDLE: Duration = Duration::from_millis(500);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
const PAUSE_WHILE_UNREACHABLE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Pool {
    current: Arc<Mutex<AnyPool>>,
    last_lent: Arc<Mutex<Instant>>,
    /// `None` on SQLite, whose connections cannot go silent.
    group: Option<ConnectionGroup>,
    /// Has one permit, for the task that is starting the pool afresh.
    renewing: Arc<Semaphore>,
}

impl Pool {
    pub fn postgres(url: &str, size: u32) -> Result<Self> {
        let group = ConnectionGroup::new(url);
        Self::new(url, size, group.settings(), Some(group))
    }

    pub fn sqlite(url: &str, size: u32, settings: &str) -> Result<Self> {
        Self::new(url, size, settings.into(), None)
    }

    /// `settings` is run on each new connection.
    fn new(url: &str, size: u32, settings: String, group: Option<ConnectionGroup>) -> Result<Self> {
        // A logged statement's parameters could hold a hand.
        let options = url
            .parse::<AnyConnectOptions>()?
            .disable_statement_logging();
        let last_lent = Arc::new(Mutex::new(Instant::now()));
        let (reused, opened, is_remote) = (last_lent.clone(), last_lent.clone(), group.is_some());
        let pool = AnyPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .acquire_slow_threshold(TIME_LIMIT)
            .max_lifetime(None)
            .test_before_acquire(false)
            .before_acquire(move |connection, about| {
                *reused.lock() = Instant::now();
                Box::pin(async move {
                    if is_remote && about.idle_for > TRUSTED_IDLE {
                        let answer = timeout(PING_TIMEOUT, connection.ping()).await;
                        answer.map_err(|_| sqlx::Error::PoolTimedOut)??;
                    }
                    Ok(true)
                })
            })
            .after_connect(move |connection, _| {
                *opened.lock() = Instant::now();
                let settings = AssertSqlSafe(settings.clone());
                Box::pin(async move { connection.execute(settings).await.map(drop) })
            })
            .connect_lazy_with(options);
        Ok(Self {
            current: Arc::new(Mutex::new(pool)),
            last_lent,
            group,
            renewing: Arc::new(Semaphore::new(1)),
        })
    }

    pub fn get(&self) -> AnyPool {
        if let Some(group) = &self.group
            && self.is_silent()
            && let Ok(permit) = self.renewing.clone().try_acquire_owned()
        {
            tokio::spawn(self.clone().renew(group.clone(), permit));
        }
        self.current.lock().clone()
    }

    /// Whether every connection has been in use for longer than any query may take.
    fn is_silent(&self) -> bool {
        let pool = self.current.lock();
        pool.num_idle() == 0
            && pool.size() == pool.options().get_max_connections()
            && self.last_lent.lock().elapsed() >= TIME_LIMIT
            && !pool.is_closed()
    }

    /// Replaces the pool, once the server answers and is no longer working for the old connections.
    async fn renew(self, group: ConnectionGroup, _permit: OwnedSemaphorePermit) {
        match group.is_stuck().await {
            Ok(false) if self.is_silent() => {
                let old = self.current.lock().clone();
                let options = AnyConnectOptions::clone(&old.connect_options());
                *self.current.lock() = old.options().clone().connect_lazy_with(options);
                // Those who wait for it fail now, and can try the new pool.
                drop(old.close());
            }
            Ok(false) => {}
            Ok(true) => sleep(TIME_LIMIT).await,
            Err(_) => sleep(PAUSE_WHILE_UNREACHABLE).await,
        }
    }

    /// Logs what the server is waiting for, beside work that has no time limit.
    pub async fn report_waits(&self) -> Infallible {
        loop {
            sleep(TIME_LIMIT).await;
            if let Some(group) = &self.group {
                let _ = group.is_stuck().await;
            }
        }
    }
}
