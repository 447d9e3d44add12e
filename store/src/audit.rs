//! The audit log. It names players and tables by their ids alone.

use croupier_proto::{
    PlayerId, TableId,
    time::{Millis, timestamp},
    v1::AuditEntry,
};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, lists::integer_rows};

type Row = (
    i64,
    Millis,
    Option<i64>,
    String,
    String,
    Option<i64>,
    Option<i64>,
    String,
    String,
);

impl Store {
    /// Gives the new entry's id. An entry about an erased player is stored without its detail.
    pub async fn audit(&self, entry: &AuditEntry, now: Millis) -> Result<i64> {
        let insert = sqlx::query_scalar(
            "INSERT INTO audit_log (time, key_id, actor, action, player_id, table_id, detail) \
             VALUES ($1, nullif($2, 0), $3, $4, nullif($5, 0), nullif($6, 0), \
             coalesce((SELECT '' FROM players WHERE player_id = $5 AND erased <> 0), $7)) RETURNING entry_id",
        );
        let insert = insert.bind(now).bind(entry.key_id());
        let insert = insert.bind(&entry.actor).bind(&entry.action);
        let insert = insert.bind(entry.player_id()).bind(entry.table_id());
        let ids: Vec<i64> = bounded(insert.bind(&entry.detail).fetch_all(&self.writer())).await?;
        Ok(ids[0])
    }

    /// Stores the entry once for each of the tables.
    pub async fn audit_tables(
        &self,
        entry: &AuditEntry,
        table_ids: &[TableId],
        now: Millis,
    ) -> Result<()> {
        let insert = sqlx::query(AssertSqlSafe(format!(
            "{} INSERT INTO audit_log (time, key_id, actor, action, table_id, detail) \
             SELECT $2, nullif($3, 0), $4, $5, id, $6 FROM batch",
            self.backend.with_batch(&["id"])
        )));
        let insert = insert
            .bind(integer_rows(table_ids.iter().map(|id| [id.0])))
            .bind(now);
        let insert = insert
            .bind(entry.key_id())
            .bind(&entry.actor)
            .bind(&entry.action);
        bounded(insert.bind(&entry.detail).execute(&self.writer()))
            .await
            .map(drop)
    }

    pub async fn audit_refusal(&self, entry_id: i64, reason: &str) -> Result<()> {
        let update = sqlx::query("UPDATE audit_log SET refusal = $2 WHERE entry_id = $1");
        let update = update.bind(entry_id).bind(reason);
        bounded(update.execute(&self.writer())).await.map(drop)
    }

    /// The entries before an id, newest first.
    pub async fn audit_entries(
        &self,
        player_id: Option<PlayerId>,
        table_id: Option<TableId>,
        before: i64,
        limit: i64,
    ) -> Result<Vec<AuditEntry>> {
        let query = sqlx::query_as::<_, Row>(AssertSqlSafe(format!(
            "SELECT entry_id, time, key_id, actor, action, player_id, table_id, detail, refusal \
             FROM audit_log WHERE entry_id < $1 AND {} AND {} ORDER BY entry_id DESC LIMIT $2",
            player_id.map_or("$3 = 0", |_| "player_id = $3"),
            table_id.map_or("$4 = 0", |_| "table_id = $4"),
        )));
        let query = query.bind(before).bind(limit);
        let query = query.bind(PlayerId::to_field(player_id));
        let query = query.bind(TableId::to_field(table_id));
        let entry = |row: Row| AuditEntry {
            entry_id: row.0,
            time: Some(timestamp(row.1)),
            key_id: row.2,
            actor: row.3,
            action: row.4,
            player_id: row.5,
            table_id: row.6,
            detail: row.7,
            refusal: row.8,
        };
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(rows.into_iter().map(entry).collect())
    }
}
