//! Erasing a player. One transaction empties their account. A lobby then has each of their
//! [traces](crate::traces) [rewritten](crate::rewrite), and clears what else is left.

use croupier_proto::{ERASED_NAME, PlayerId, time::Millis};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, counters::Counter, outbox::Webhook, player_row::announce};

const PLAYERS_AT_ONCE: i64 = 32;

/// The database tables that the first transaction clears. Each has only a few rows for one player.
const OWN_TABLES: [&str; 6] = [
    "sessions",
    "achievements",
    "addresses",
    "blocks",
    "queue",
    "matched",
];

/// The changes that may touch many rows, and so run in batches. Each is a statement, the key of its
/// table, and the condition for rows that still need it.
const REMAINS: [(&str, &str, &str); 4] = [
    (
        "DELETE FROM reports",
        "report_id",
        "reports WHERE player_id = $1",
    ),
    (
        "UPDATE reports SET reason = '', resolution = ''",
        "report_id",
        "reports WHERE reporter_id = $1 AND (reason <> '' OR resolution <> '')",
    ),
    (
        "UPDATE audit_log SET detail = ''",
        "entry_id",
        "audit_log WHERE player_id = $1 AND detail <> ''",
    ),
    (
        "DELETE FROM chip_grants",
        "(player_id, request_id)",
        "chip_grants WHERE player_id = $1",
    ),
];

#[derive(Clone, Copy)]
pub struct Erasure {
    pub player_id: PlayerId,
    pub erased_at: Millis,
}

impl Store {
    /// The id, the chips and the ratings stay, since rivals' are reckoned from them, but nothing shows
    /// them. False if there is no such player. Erasing one again changes nothing.
    pub async fn erase_player(&self, player_id: PlayerId, now: Millis) -> Result<bool> {
        let empty = sqlx::query(
            "UPDATE players SET name = $2, about = '', search_key = '', name_key = NULL, name_look = NULL, \
             key_look = NULL, password_hash = NULL, subject = NULL, banned = 1, erased = 1 \
             WHERE player_id = $1 AND erased = 0",
        );
        let order =
            sqlx::query("INSERT INTO erasures (player_id, erased_at, due_at) VALUES ($1, $2, $2)");
        bounded(async {
            let (mut transaction, revision) = self.begin_exclusive(Counter::Players).await?;
            if self
                .lock_players(&mut transaction, vec![player_id])
                .await?
                .is_empty()
            {
                return Ok(false);
            }
            let empty = empty.bind(player_id.0).bind(ERASED_NAME);
            if empty.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(true);
            }
            let sign_out = sqlx::query("DELETE FROM sessions WHERE player_id = $1");
            sign_out
                .bind(player_id.0)
                .execute(&mut *transaction)
                .await?;
            announce(&mut transaction, player_id, revision).await?;
            order
                .bind(player_id.0)
                .bind(now)
                .execute(&mut *transaction)
                .await?;
            let webhook = Webhook::player_deleted(player_id, now);
            self.backend.post(&mut transaction, &[webhook]).await?;
            transaction.commit().await.map(|()| true)
        })
        .await
    }

    /// Takes some of the erasures that are due, so that no other lobby does until `held_until`.
    pub async fn take_erasures(&self, now: Millis, held_until: Millis) -> Result<Vec<Erasure>> {
        let take = sqlx::query_as(AssertSqlSafe(format!(
            "UPDATE erasures SET due_at = $2 WHERE player_id IN (SELECT player_id FROM erasures \
             WHERE due_at <= $1 ORDER BY due_at LIMIT {PLAYERS_AT_ONCE} {}) RETURNING player_id, erased_at",
            self.backend.lock("FOR UPDATE SKIP LOCKED")
        )));
        let rows = bounded(take.bind(now).bind(held_until).fetch_all(&self.writer())).await?;
        let erasure = |(player_id, erased_at)| Erasure {
            player_id: PlayerId(player_id),
            erased_at,
        };
        Ok(rows.into_iter().map(erasure).collect())
    }

    /// Clears, in batches, what is left of the player outside their game tables.
    pub async fn erase_remains(&self, player_id: PlayerId) -> Result<()> {
        for table in OWN_TABLES {
            let delete = sqlx::query(AssertSqlSafe(format!(
                "DELETE FROM {table} WHERE player_id = $1"
            )));
            bounded(delete.bind(player_id.0).execute(&self.writer())).await?;
        }
        for (change, key, rows) in REMAINS {
            let columns = key.trim_matches(['(', ')']);
            let sql = format!("{change} WHERE {key} IN (SELECT {columns} FROM {rows} LIMIT $2)");
            let batch = |size: usize| {
                let change = sqlx::query(AssertSqlSafe(sql.clone()))
                    .bind(player_id.0)
                    .bind(size as i64);
                async move { bounded(change.execute(&self.writer())).await }
            };
            while self
                .batch_sizes
                .erased_rows
                .run(batch)
                .await?
                .rows_affected()
                > 0
            {}
        }
        Ok(())
    }

    /// While the player has a trace, or may be in a match whose table is yet to be made, this only
    /// puts the erasure off until `retry_at`.
    pub async fn finish_erasure(&self, player_id: PlayerId, retry_at: Millis) -> Result<()> {
        let put_off = sqlx::query("UPDATE erasures SET due_at = $2 WHERE player_id = $1");
        bounded(
            put_off
                .bind(player_id.0)
                .bind(retry_at)
                .execute(&self.writer()),
        )
        .await?;
        let delete = sqlx::query(
            "DELETE FROM erasures WHERE player_id = $1 AND NOT EXISTS (SELECT 1 FROM traces WHERE player_id = $1) \
             AND NOT EXISTS (SELECT 1 FROM matches WHERE created_at <= erased_at + $2)",
        );
        let delete = delete
            .bind(player_id.0)
            .bind(crate::TIME_LIMIT.as_millis() as Millis);
        bounded(delete.execute(&self.writer())).await.map(drop)
    }
}
