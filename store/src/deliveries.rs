//! The outbox as lobbies work through it, and the receivers that it is for.

use croupier_proto::{DeliveryId, ReceiverId, time::Millis, v1::DeliveryState};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, outbox::SCHEDULED};

/// Whatever its state, a delivery is deleted at this age, or once this many have come after it.
const KEPT_FOR: Millis = 7 * 24 * 3_600_000;
const MOST_KEPT: i64 = 1_000_000;

const COLUMNS: &str = "delivery_id, webhook_id, event_type, data, coalesce(external_id, ''), state, \
    attempts, error, time, due_at";
type Row = (
    i64,
    String,
    String,
    String,
    String,
    i64,
    i64,
    String,
    Millis,
    Option<Millis>,
);

pub struct StoredDelivery {
    pub delivery_id: DeliveryId,
    pub webhook_id: String,
    pub event_type: String,
    pub data: Value,
    /// Unspecified for a reminder that may not be needed.
    pub state: DeliveryState,
    pub attempts: u32,
    pub error: String,
    pub time: Millis,
    pub due_at: Option<Millis>,
}

/// What becomes of a delivery that a lobby has taken.
pub enum Verdict {
    Delivered,
    /// It is given up if there is no `retry_at`.
    Failed {
        error: String,
        retry_at: Option<Millis>,
    },
    /// A reminder of a turn that is over.
    Needless,
}

impl From<Row> for StoredDelivery {
    fn from(row: Row) -> Self {
        let mut data: Value = serde_json::from_str(&row.3).unwrap_or_default();
        if data.get("table_id").is_some() {
            data["external_id"] = json!(row.4);
        }
        Self {
            delivery_id: DeliveryId(row.0),
            webhook_id: row.1,
            event_type: row.2,
            data,
            state: DeliveryState::try_from(row.5 as i32).unwrap_or_default(),
            attempts: row.6 as u32,
            error: row.7,
            time: row.8,
            due_at: row.9,
        }
    }
}

impl StoredDelivery {
    /// The same on every attempt.
    pub fn body(&self) -> String {
        let timestamp = croupier_proto::time::timestamp(self.time).to_string();
        json!({"type": self.event_type, "timestamp": timestamp, "data": self.data}).to_string()
    }
}

impl Store {
    /// From now on, events are stored for this receiver.
    pub async fn vouch_for_receiver(
        &self,
        receiver_id: ReceiverId,
        url: &str,
        now: Millis,
    ) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO receivers (receiver_id, url, seen_at) VALUES ($1, $2, $3) \
             ON CONFLICT (receiver_id) DO UPDATE SET seen_at = excluded.seen_at",
        );
        let upsert = upsert.bind(receiver_id.0).bind(url).bind(now);
        bounded(upsert.execute(&self.writer())).await.map(drop)
    }

    /// What is stored for them stays, in case they come back.
    pub async fn forget_receivers(&self, unseen_since: Millis) -> Result<()> {
        let delete = sqlx::query("DELETE FROM receivers WHERE seen_at < $1").bind(unseen_since);
        bounded(delete.execute(&self.writer())).await.map(drop)
    }

    pub async fn has_due_deliveries(&self, receiver_id: ReceiverId, now: Millis) -> Result<bool> {
        let query = sqlx::query_scalar::<_, Millis>(
            "SELECT due_at FROM deliveries WHERE receiver_id = $1 AND due_at IS NOT NULL ORDER BY due_at LIMIT 1",
        );
        let first = bounded(query.bind(receiver_id.0).fetch_optional(&self.reader())).await?;
        Ok(first.is_some_and(|due_at| due_at <= now))
    }

    /// Takes deliveries that are due, so that no other lobby does until `held_until`.
    pub async fn take_deliveries(
        &self,
        receiver_id: ReceiverId,
        limit: usize,
        now: Millis,
        held_until: Millis,
    ) -> Result<Vec<StoredDelivery>> {
        let take = sqlx::query_as::<_, Row>(AssertSqlSafe(format!(
            "WITH due AS MATERIALIZED (SELECT delivery_id AS id FROM deliveries \
             WHERE receiver_id = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3 {}) \
             UPDATE deliveries SET due_at = $4 WHERE delivery_id IN (SELECT id FROM due) RETURNING {COLUMNS}",
            self.backend.lock("FOR UPDATE SKIP LOCKED")
        )));
        let take = take.bind(receiver_id.0).bind(now).bind(limit as i64);
        let mut rows = bounded(take.bind(held_until).fetch_all(&self.writer())).await?;
        rows.sort_unstable_by_key(|row| row.0);
        Ok(rows.into_iter().map(Into::into).collect())
    }

    /// Keeps deliveries that are still under way from other lobbies.
    pub async fn hold_deliveries(&self, ids: &[DeliveryId], until: Millis) -> Result<()> {
        let update = sqlx::query(AssertSqlSafe(format!(
            "UPDATE deliveries SET due_at = $2 WHERE delivery_id {} AND due_at IS NOT NULL",
            self.backend.in_list()
        )));
        let update = update.bind(self.backend.list(ids)).bind(until);
        bounded(update.execute(&self.writer())).await.map(drop)
    }

    pub async fn conclude_deliveries(&self, verdicts: &[(DeliveryId, Verdict)]) -> Result<()> {
        let (mut rows, mut needless) = (Vec::new(), Vec::new());
        for (id, verdict) in verdicts {
            match verdict {
                Verdict::Delivered => {
                    rows.push(json!([id, DeliveryState::Delivered as i32, "", null]))
                }
                Verdict::Failed { error, retry_at } => {
                    let state = retry_at.map_or(DeliveryState::Failed, |_| DeliveryState::Pending);
                    rows.push(json!([id, state as i32, error, retry_at]));
                }
                Verdict::Needless => needless.push(id),
            }
        }
        if !needless.is_empty() {
            let sql = format!(
                "DELETE FROM deliveries WHERE delivery_id {}",
                self.backend.in_list()
            );
            let delete = sqlx::query(AssertSqlSafe(sql)).bind(self.backend.list(needless));
            bounded(delete.execute(&self.writer())).await?;
        }
        let update = sqlx::query(AssertSqlSafe(format!(
            "UPDATE deliveries SET attempts = attempts + 1, state = CAST(item->>1 AS BIGINT), error = item->>2, \
             due_at = CAST(item->>3 AS BIGINT) FROM (SELECT value AS item FROM {}) AS verdicts \
             WHERE delivery_id = CAST(item->>0 AS BIGINT) AND due_at IS NOT NULL",
            self.backend.json_items(1)
        )));
        let update = update.bind(Value::from(rows).to_string());
        bounded(update.execute(&self.writer())).await.map(drop)
    }

    /// False if there is no such delivery.
    pub async fn retry_delivery(&self, delivery_id: DeliveryId, now: Millis) -> Result<bool> {
        let update = sqlx::query(AssertSqlSafe(format!(
            "UPDATE deliveries SET state = {}, due_at = $2 WHERE delivery_id = $1 AND state <> {SCHEDULED}",
            DeliveryState::Pending as i32
        )));
        let done = bounded(update.bind(delivery_id.0).bind(now).execute(&self.writer())).await?;
        Ok(done.rows_affected() > 0)
    }

    /// Those of one state before an id, newest first, each with its receiver's URL.
    pub async fn deliveries(
        &self,
        state: DeliveryState,
        before: DeliveryId,
        limit: i64,
    ) -> Result<Vec<(StoredDelivery, String)>> {
        // With `state = $1`, PostgreSQL may walk the primary key in search of a state that is rare.
        let query = sqlx::query(AssertSqlSafe(format!(
            "SELECT {COLUMNS}, coalesce((SELECT url FROM receivers WHERE receivers.receiver_id = deliveries.receiver_id), '') \
             AS url FROM deliveries WHERE state >= $1 AND (state, delivery_id) < ($1, $2) \
             ORDER BY state DESC, delivery_id DESC LIMIT $3"
        )));
        let query = query.bind(state as i64).bind(before.0).bind(limit);
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let read = |row| {
            let delivery = <Row as sqlx::FromRow<_>>::from_row(row)?;
            Ok((delivery.into(), sqlx::Row::try_get(row, "url")?))
        };
        rows.iter().map(read).collect()
    }

    /// Deletes some of the deliveries that are past keeping, and gives how many.
    pub async fn delete_old_deliveries(&self, now: Millis) -> Result<u64> {
        let lock = self.backend.lock("FOR UPDATE SKIP LOCKED");
        let crowded_out = format!(
            "state <> {SCHEDULED} AND delivery_id <= (SELECT max(delivery_id) FROM deliveries) - $1"
        );
        let (mut deleted, mut undelivered) = (0, 0);
        for (condition, value) in [("time < $1", now - KEPT_FOR), (&crowded_out, MOST_KEPT)] {
            let delete = sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!(
                "DELETE FROM deliveries WHERE delivery_id IN \
                 (SELECT delivery_id FROM deliveries WHERE {condition} LIMIT $2 {lock}) RETURNING state"
            )));
            let batch = |size: usize| async move {
                bounded(
                    delete
                        .bind(value)
                        .bind(size as i64)
                        .fetch_all(&self.writer()),
                )
                .await
            };
            let states = self.batch_sizes.old_deliveries.run(batch).await?;
            deleted += states.len() as u64;
            undelivered += states
                .iter()
                .filter(|&&state| state == DeliveryState::Pending as i64)
                .count();
        }
        if undelivered > 0 {
            tracing::warn!(
                undelivered,
                "dropped old webhooks that no receiver has taken"
            );
        }
        Ok(deleted)
    }
}
