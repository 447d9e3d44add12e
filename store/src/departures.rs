//! Clearing up after players who were banned or have no session left.
//!
//! A lobby dismisses such a player from their tables at once, and again [`SECOND_PASS_AFTER`] later,
//! when every lobby has heard and the player's last calls have landed. A guest who can never return,
//! and has left no trace in a game, is then deleted.

use croupier_proto::{PlayerId, TableId, time::Millis, v1::TableStatus};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{Result, Store, bounded};

/// It is also the wait before a pass that failed is tried again.
pub const SECOND_PASS_AFTER: Millis = 10_000;
const PASSES: i64 = 2;

/// A condition on `players`: without a session, nobody can sign in as this one.
const IS_GUEST: &str = "name_key IS NULL AND subject IS NULL";

/// An unfinished table that a departed player sits at, or has made.
#[derive(Clone, Copy, Debug)]
pub struct Dismissal {
    pub player_id: PlayerId,
    pub table_id: TableId,
    /// The player has no way to sign in again.
    pub for_good: bool,
}

pub(crate) async fn note(connection: &mut AnyConnection, player_id: PlayerId) -> sqlx::Result<()> {
    let upsert = sqlx::query(
        "INSERT INTO departures (player_id, due_at, passes_left) VALUES ($1, 0, $2) \
         ON CONFLICT (player_id) DO UPDATE SET due_at = 0, passes_left = $2",
    );
    upsert
        .bind(player_id.0)
        .bind(PASSES)
        .execute(connection)
        .await
        .map(drop)
}

impl Store {
    /// For the players of sessions that have expired. Only guests are lost by that.
    pub(crate) async fn note_expired(
        &self,
        connection: &mut AnyConnection,
        players: &[i64],
        now: Millis,
    ) -> sqlx::Result<()> {
        let insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO departures (player_id, due_at, passes_left) SELECT player_id, $2, 1 FROM players \
             WHERE player_id {} AND {IS_GUEST} ON CONFLICT DO NOTHING",
            self.backend.in_list()
        )));
        insert
            .bind(self.backend.list(players))
            .bind(now)
            .execute(connection)
            .await
            .map(drop)
    }

    /// Takes some of the departures that are due, so that no other lobby does them meanwhile.
    pub async fn take_departures(&self, now: Millis) -> Result<Vec<PlayerId>> {
        let take = sqlx::query_scalar(AssertSqlSafe(format!(
            "UPDATE departures SET due_at = $1 + {SECOND_PASS_AFTER} WHERE player_id IN \
             (SELECT player_id FROM departures WHERE due_at <= $1 ORDER BY due_at LIMIT $2 {}) RETURNING player_id",
            self.backend.lock("FOR UPDATE SKIP LOCKED")
        )));
        let take = take
            .bind(now)
            .bind(self.batch_sizes.departures.get() as i64);
        let ids = bounded(take.fetch_all(&self.writer())).await?;
        Ok(ids.into_iter().map(PlayerId).collect())
    }

    /// Leaves out the players who have a live session and are not banned.
    pub async fn dismissals(&self, players: &[PlayerId], now: Millis) -> Result<Vec<Dismissal>> {
        let query = sqlx::query_as::<_, (i64, i64, i64)>(AssertSqlSafe(format!(
            "WITH gone AS (SELECT player_id, \
               CAST(CASE WHEN banned <> 0 OR {IS_GUEST} THEN 1 ELSE 0 END AS BIGINT) AS for_good \
               FROM players WHERE player_id {} AND (banned <> 0 OR NOT EXISTS \
               (SELECT 1 FROM sessions WHERE sessions.player_id = players.player_id AND expires_at > $2))) \
             SELECT player_id, table_id, for_good FROM gone JOIN slots USING (player_id) WHERE status IN ({}, {}) \
             UNION SELECT player_id, table_id, for_good FROM gone JOIN table_usage USING (player_id) \
             WHERE ended_at IS NULL",
            self.backend.in_list(),
            TableStatus::Waiting as i32,
            TableStatus::Playing as i32,
        )));
        let query = query.bind(self.backend.list(players)).bind(now);
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let dismissal = |(player_id, table_id, for_good): (i64, i64, i64)| Dismissal {
            player_id: PlayerId(player_id),
            table_id: TableId(table_id),
            for_good: for_good != 0,
        };
        Ok(rows.into_iter().map(dismissal).collect())
    }

    /// Counts a pass as done, for players who were taken at this time and not noted again since.
    pub async fn finish_departures(&self, players: &[PlayerId], taken_at: Millis) -> Result<()> {
        let batch = |_| bounded(self.finish_batch(players, taken_at + SECOND_PASS_AFTER));
        self.batch_sizes.departures.run(batch).await
    }

    async fn finish_batch(&self, players: &[PlayerId], due_at: Millis) -> sqlx::Result<()> {
        let (in_list, players) = (self.backend.in_list(), self.backend.list(players));
        let mut transaction = self.begin().await?;
        let close = sqlx::query_scalar(AssertSqlSafe(format!(
            "DELETE FROM departures WHERE player_id {in_list} AND due_at = $2 AND passes_left = 1 \
             RETURNING player_id"
        )));
        let closed: Vec<i64> = close
            .bind(&players)
            .bind(due_at)
            .fetch_all(&mut *transaction)
            .await?;
        let count = sqlx::query(AssertSqlSafe(format!(
            "UPDATE departures SET passes_left = passes_left - 1 WHERE player_id {in_list} AND due_at = $2"
        )));
        count
            .bind(&players)
            .bind(due_at)
            .execute(&mut *transaction)
            .await?;

        let traces = ["sessions", "slots", "ratings", "achievements", "reports"].map(|table| {
            format!(
                "AND NOT EXISTS (SELECT 1 FROM {table} WHERE {table}.player_id = players.player_id)"
            )
        });
        let delete = sqlx::query_scalar(AssertSqlSafe(format!(
            "DELETE FROM players WHERE player_id {in_list} AND {IS_GUEST} {} AND NOT EXISTS \
             (SELECT 1 FROM ledger WHERE ledger.player_id = players.player_id AND kind <> 'grant') \
             RETURNING player_id",
            traces.join(" ")
        )));
        let deleted: Vec<i64> = delete
            .bind(self.backend.list(closed))
            .fetch_all(&mut *transaction)
            .await?;
        for table in ["ledger", "blocks"] {
            let sql = format!("DELETE FROM {table} WHERE player_id {in_list}");
            let delete = sqlx::query(AssertSqlSafe(sql)).bind(self.backend.list(&deleted));
            delete.execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }

    /// Whether no lobby has dismissed the player from their tables yet.
    pub async fn awaits_dismissal(&self, player_id: PlayerId) -> Result<bool> {
        let query = sqlx::query(
            "SELECT player_id FROM departures WHERE player_id = $1 AND passes_left = $2",
        );
        let row = bounded(
            query
                .bind(player_id.0)
                .bind(PASSES)
                .fetch_optional(&self.reader()),
        )
        .await?;
        Ok(row.is_some())
    }
}
