//! Work that waits in the database for any lobby: orders, and what has outlived its time.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use croupier_proto::{TableId, time::Millis};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, lists::integer_rows};

const ABORTS_AT_ONCE: i64 = 500;

/// The work that is waiting. Reading this is the only query of an idle lobby.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    /// The latest change to a player.
    pub revision: i64,
    /// See [`crate::LeaseVersion::server_started`].
    pub server_started: i64,
    /// Leaves out those that this process has found that it cannot read.
    pub results: bool,
    pub aborts: bool,
    pub reviews: bool,
    pub oldest_match: Option<Millis>,
    /// When the next one is due.
    pub departure: Option<Millis>,
    pub erasure: Option<Millis>,
    /// Some lobby has a receiver of webhooks.
    pub has_receivers: bool,
    /// Changes when an engine comes, begins to leave or goes, and when a game is published.
    pub directory_digest: u64,
}

impl Store {
    pub async fn pending(&self) -> Result<Pending> {
        let query = sqlx::query_as::<
            _,
            (
                i64,
                i64,
                Option<i64>,
                Option<i64>,
                Option<Millis>,
                Option<i64>,
                Option<Millis>,
                Option<Millis>,
                Option<i64>,
                Option<String>,
                Option<String>,
            ),
        >(AssertSqlSafe(format!(
            "SELECT value, {}, (SELECT min(table_id) FROM results WHERE NOT (table_id {})), \
                 (SELECT min(table_id) FROM aborts), (SELECT min(created_at) FROM matches), \
                 (SELECT min(table_id) FROM table_reviews), (SELECT min(due_at) FROM departures), \
                 (SELECT min(due_at) FROM erasures), (SELECT min(receiver_id) FROM receivers), \
                 (SELECT string_agg(engine_id || ':' || leaving, ',' ORDER BY engine_id) FROM engines), \
                 (SELECT string_agg(module, ',') FROM published_games) \
                 FROM counters WHERE name = 'players'",
            self.backend.server_started(),
            self.backend.in_list(),
        )));
        let query = query.bind(self.backend.list(self.unreadable.lock().iter().copied()));
        let (
            revision,
            server_started,
            result,
            abort,
            oldest_match,
            review,
            departure,
            erasure,
            receiver,
            engines,
            modules,
        ) = bounded(query.fetch_one(&self.reader())).await?;
        Ok(Pending {
            revision,
            server_started,
            results: result.is_some(),
            aborts: abort.is_some(),
            reviews: review.is_some(),
            oldest_match,
            departure,
            erasure,
            has_receivers: receiver.is_some(),
            directory_digest: BuildHasherDefault::<DefaultHasher>::new()
                .hash_one((engines, modules)),
        })
    }

    pub async fn order_aborts(&self, table_ids: &[TableId], reason: &str) -> Result<()> {
        let insert = sqlx::query(AssertSqlSafe(format!(
            "{} INSERT INTO aborts (table_id, reason) SELECT id, $2 FROM batch ORDER BY id ON CONFLICT DO NOTHING",
            self.backend.with_batch(&["id"])
        )));
        let insert = insert.bind(integer_rows(table_ids.iter().map(|id| [id.0])));
        bounded(insert.bind(reason).execute(&self.writer()))
            .await
            .map(drop)
    }

    /// Table and reason, of some of the orders: at random, so that stuck ones cannot hide the rest.
    pub async fn ordered_aborts(&self) -> Result<Vec<(TableId, String)>> {
        let query =
            sqlx::query_as("SELECT table_id, reason FROM aborts ORDER BY random() LIMIT $1");
        let rows = bounded(query.bind(ABORTS_AT_ONCE).fetch_all(&self.reader())).await?;
        Ok(rows
            .into_iter()
            .map(|(id, reason)| (TableId(id), reason))
            .collect())
    }

    pub async fn is_abort_ordered(&self, table_id: TableId) -> Result<bool> {
        let query = sqlx::query("SELECT table_id FROM aborts WHERE table_id = $1").bind(table_id.0);
        Ok(bounded(query.fetch_optional(&self.reader()))
            .await?
            .is_some())
    }

    pub async fn close_aborts(&self, table_ids: &[TableId]) -> Result<()> {
        let sql = format!(
            "DELETE FROM aborts WHERE table_id {}",
            self.backend.in_list()
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(self.backend.list(table_ids));
        bounded(query.execute(&self.writer())).await.map(drop)
    }

    /// Deletes some of the expired sessions, and gives how many.
    pub async fn delete_expired_sessions(&self, now: Millis) -> Result<u64> {
        let delete = sqlx::query_scalar(AssertSqlSafe(format!(
            "DELETE FROM sessions WHERE ticket_hash IN \
             (SELECT ticket_hash FROM sessions WHERE expires_at <= $1 ORDER BY expires_at LIMIT $2 {}) \
             RETURNING player_id",
            self.backend.lock("FOR UPDATE SKIP LOCKED")
        )));
        let batch = |size: usize| {
            bounded(async move {
                let mut transaction = self.begin().await?;
                let delete = delete.bind(now).bind(size as i64);
                let players: Vec<i64> = delete.fetch_all(&mut *transaction).await?;
                self.note_expired(&mut transaction, &players, now).await?;
                transaction.commit().await.map(|()| players.len() as u64)
            })
        };
        self.batch_sizes.expired_sessions.run(batch).await
    }

    /// Deletes some of the settled tables that ended before a time, and gives how many.
    pub async fn delete_ended_tables(&self, before: Millis) -> Result<u64> {
        let batch = |size: usize| {
            bounded(async move {
                let mut transaction = self.begin().await?;
                // The table's own row goes first: its lock keeps out whoever packs its steps.
                let delete = sqlx::query_scalar(AssertSqlSafe(format!(
                    "DELETE FROM tables WHERE table_id IN (SELECT table_id FROM tables WHERE ended_at < $1 \
                 AND table_id NOT IN (SELECT table_id FROM results) ORDER BY ended_at LIMIT $2 {}) \
                 RETURNING table_id",
                    self.backend.lock("FOR UPDATE SKIP LOCKED")
                )));
                let delete = delete.bind(before).bind(size as i64);
                let ids: Vec<i64> = delete.fetch_all(&mut *transaction).await?;
                for table in [
                    "slots",
                    "steps",
                    "packs",
                    "rating_changes",
                    "traces",
                    "faults",
                    "external_ids",
                ] {
                    let sql = format!(
                        "DELETE FROM {table} WHERE table_id {}",
                        self.backend.in_list()
                    );
                    let delete = sqlx::query(AssertSqlSafe(sql))
                        .bind(self.backend.list(ids.iter().copied()));
                    delete.execute(&mut *transaction).await?;
                }
                transaction.commit().await.map(|()| ids.len() as u64)
            })
        };
        self.batch_sizes.deleted_tables.run(batch).await
    }
}
