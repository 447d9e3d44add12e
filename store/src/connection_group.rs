//! The settings of every connection to PostgreSQL, and asking the server about connections that do not answer.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, postgres::PgConnectOptions,
};
use tokio::sync::Mutex;

use crate::{Result, bounded};

/// The server's own limits free the locks of a process that froze in mid-transaction, and the
/// connections of a machine that vanished. Without statistics, a bitmap scan would read and sort
/// all of a table's steps to find a few.
const LIMITS: &str = "SET statement_timeout = '4s'; SET idle_in_transaction_session_timeout = '2s'; \
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; \
    SET client_min_messages = warning; SET jit = off; SET enable_bitmapscan = off";

/// Overrules what an administrator has set, or sets later: a session follows a reload of the
/// configuration in whatever it has not set itself. Each statement must see what was committed
/// while it waited for a lock, and an acknowledged commit must be on disk, and on any synchronous replica.
const GUARANTEES: &str = "SET default_transaction_isolation = 'read committed'; SET array_nulls = on; \
    SELECT set_config('synchronous_commit', CASE WHEN level IN ('off', 'local') THEN 'on' ELSE level END, false) \
    FROM current_setting('synchronous_commit') AS level; \
    SELECT set_config(name, '0', false) FROM pg_settings \
    WHERE name IN ('lock_timeout', 'idle_session_timeout', 'transaction_timeout')";

/// Refuses a standby. Its connections would otherwise stay in the pool after the address has passed to
/// the primary.
const REFUSE_STANDBY: &str = "DO $$ BEGIN IF current_setting('transaction_read_only') = 'on' THEN \
    RAISE 'it is read-only, as a standby is' USING ERRCODE = '25006'; END IF; END $$";

/// Lets one group ask the server at a time, so that asking costs a process only one more connection.
static ASKING: Mutex<()> = Mutex::const_new(());

/// Connections that serve one purpose. Each holds the group's advisory lock, shared, by which
/// another connection can find them on the server.
#[derive(Clone)]
pub(crate) struct ConnectionGroup {
    url: Arc<str>,
    lock: [u32; 2],
}

impl ConnectionGroup {
    pub fn new(url: &str) -> Self {
        let random = RandomState::new();
        Self {
            url: url.into(),
            lock: [0, 1].map(|half| (random.hash_one(half) >> 33) as u32),
        }
    }

    /// To be run on each new connection.
    pub fn settings(&self) -> String {
        let [high, low] = self.lock;
        format!(
            "{LIMITS}; {GUARANTEES}; {REFUSE_STANDBY}; \
             SELECT 1 FROM pg_advisory_lock_shared({high}, {low})"
        )
    }

    pub async fn connect(&self) -> sqlx::Result<PgConnection> {
        let mut connection = self.connect_bare().await?;
        connection.execute(AssertSqlSafe(self.settings())).await?;
        Ok(connection)
    }

    /// A connection that sets nothing, and is no member of the group.
    pub async fn connect_bare(&self) -> sqlx::Result<PgConnection> {
        let options: PgConnectOptions = self.url.parse()?;
        options.disable_statement_logging().connect().await
    }

    /// Whether the server is still at work for a connection that has run out of time, which is logged.
    ///
    /// A commit that waits for a replica or a disk heeds no time limit, nor its client's leaving.
    /// Replacing such connections would only use up the server's, and ending their waits would show
    /// others what is not yet safe.
    pub async fn is_stuck(&self) -> Result<bool> {
        let [high, low] = self.lock;
        let query = sqlx::query_scalar::<_, String>(AssertSqlSafe(format!(
            "SELECT coalesce(wait_event, 'CPU') FROM pg_locks JOIN pg_stat_activity USING (pid) \
             WHERE locktype = 'advisory' AND classid = {high} AND objid = {low} AND state = 'active'"
        )));
        let waits = bounded(async {
            let _turn = ASKING.lock().await;
            let mut connection = self.connect_bare().await?;
            let waits = query.fetch_all(&mut connection).await?;
            connection.close().await.map(|()| waits)
        });
        let waits = waits.await?;
        if waits.iter().any(|wait| wait == "SyncRep") {
            tracing::error!(
                "commits wait for a synchronous replica: start it, or change synchronous_standby_names"
            );
        } else if let Some(wait_event) = waits.first() {
            tracing::warn!(wait_event, "PostgreSQL is slow to finish a statement");
        }
        Ok(!waits.is_empty())
    }
}
