//! Counters whose row locks make transactions of one kind run one after another.

use sqlx::{Any, Transaction};

use crate::Store;

#[derive(Clone, Copy)]
pub(crate) enum Counter {
    Players,
    Queue,
    Rewrites,
    Settlement,
}

impl Store {
    /// Begins once no other transaction has this counter, and gives the counter's next value.
    pub(crate) async fn begin_exclusive(
        &self,
        counter: Counter,
    ) -> sqlx::Result<(Transaction<'static, Any>, i64)> {
        self.begin_exclusive_for(counter, 1).await
    }

    /// Likewise, but takes `count` values, and gives the first.
    pub(crate) async fn begin_exclusive_for(
        &self,
        counter: Counter,
        count: usize,
    ) -> sqlx::Result<(Transaction<'static, Any>, i64)> {
        let mut transaction = self.begin().await?;
        let sql = "UPDATE counters SET value = value + $2 WHERE name = $1 RETURNING value - $2 + 1";
        let query = sqlx::query_scalar(sql).bind(match counter {
            Counter::Players => "players",
            Counter::Queue => "queue",
            Counter::Rewrites => "rewrites",
            Counter::Settlement => "settlement",
        });
        let value = query
            .bind(count as i64)
            .fetch_one(&mut *transaction)
            .await?;
        Ok((transaction, value))
    }
}
