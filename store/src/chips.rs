//! Play money. A player's chips always equal the sum of their rows in the ledger.

use std::collections::BTreeMap;

use croupier_proto::{PlayerId, TableId, time::Millis};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{
    Result, Store, bounded,
    insert::{Column, Insert},
    lists::integer_rows,
};

/// What a new player is granted.
pub const STARTING_CHIPS: i64 = 1000;

const LEDGER: &str = "ledger (player_id, table_id, kind, amount, time)";

/// Takes a stake (a negative `amount`) or gives it back, in the caller's transaction. Gives false,
/// having changed nothing, if the player has too few chips.
pub async fn transfer(
    connection: &mut AnyConnection,
    player_id: PlayerId,
    table_id: TableId,
    amount: i64,
    now: Millis,
) -> Result<bool> {
    let kind = if amount < 0 { "stake" } else { "refund" };
    Ok(book(connection, player_id, Some(table_id), kind, amount, now).await?)
}

pub(crate) async fn book(
    connection: &mut AnyConnection,
    player_id: PlayerId,
    table_id: Option<TableId>,
    kind: &str,
    amount: i64,
    now: Millis,
) -> sqlx::Result<bool> {
    let sql = "UPDATE players SET chips = chips + $2 WHERE player_id = $1 AND chips + $2 >= 0";
    let update = sqlx::query(sql).bind(player_id.0).bind(amount);
    if update.execute(&mut *connection).await?.rows_affected() == 0 {
        return Ok(false);
    }
    sqlx::query(AssertSqlSafe(format!(
        "INSERT INTO {LEDGER} VALUES ($1, $2, $3, $4, $5)"
    )))
    .bind(player_id.0)
    .bind(TableId::to_field(table_id))
    .bind(kind)
    .bind(amount)
    .bind(now)
    .execute(connection)
    .await?;
    Ok(true)
}

/// Chips that an ended table owes a player.
pub(crate) struct Payment {
    pub player_id: PlayerId,
    pub table_id: TableId,
    pub kind: &'static str,
    pub amount: i64,
}

impl Store {
    /// Gives or takes chips, once for each `request_id`. False if the player has too few.
    pub async fn grant_chips(
        &self,
        player_id: PlayerId,
        amount: i64,
        request_id: Option<&str>,
        now: Millis,
    ) -> Result<bool> {
        bounded(async {
            let mut transaction = self.begin().await?;
            if let Some(request_id) = request_id {
                let sql = "INSERT INTO chip_grants (player_id, request_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
                let insert = sqlx::query(sql).bind(player_id.0).bind(request_id);
                if insert.execute(&mut *transaction).await?.rows_affected() == 0 {
                    return Ok(true);
                }
            }
            if !book(&mut transaction, player_id, None, "grant", amount, now).await? {
                return Ok(false);
            }
            transaction.commit().await.map(|()| true)
        })
        .await
    }

    /// Books payments in the caller's transaction, but for those to players who no longer exist.
    pub(crate) async fn pay(
        &self,
        connection: &mut AnyConnection,
        mut payments: Vec<Payment>,
        now: Millis,
    ) -> sqlx::Result<()> {
        if payments.is_empty() {
            return Ok(());
        }
        let players = payments.iter().map(|payment| payment.player_id).collect();
        let players = self.lock_players(connection, players).await?;
        payments.retain(|payment| players.binary_search(&payment.player_id).is_ok());

        let mut totals = BTreeMap::new();
        for payment in &payments {
            *totals.entry(payment.player_id).or_default() += payment.amount;
        }
        let update = sqlx::query(AssertSqlSafe(format!(
            "{} UPDATE players SET chips = chips + total FROM batch WHERE player_id = id",
            self.backend.with_batch(&["id", "total"])
        )));
        let totals = integer_rows(totals.into_iter().map(|(id, total)| [id.0, total]));
        update.bind(totals).execute(&mut *connection).await?;

        let column = |value: fn(&Payment) -> i64| Column::integers(payments.iter().map(value));
        let entries = Insert {
            table: LEDGER,
            rows: payments.len(),
            columns: vec![
                column(|payment| payment.player_id.0),
                column(|payment| payment.table_id.0),
                Column::Text(payments.iter().map(|payment| payment.kind.into()).collect()),
                column(|payment| payment.amount),
                Column::integers(payments.iter().map(|_| now)),
            ],
            on_conflict: "",
        };
        entries.run(connection).await
    }

    /// Locks the players' rows, and gives the ids that exist, sorted. Any transaction that changes
    /// several players calls this first, since locks that are taken in one order cannot deadlock.
    pub(crate) async fn lock_players(
        &self,
        connection: &mut AnyConnection,
        players: Vec<PlayerId>,
    ) -> sqlx::Result<Vec<PlayerId>> {
        let lock = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT player_id FROM players WHERE player_id {} ORDER BY player_id {}",
            self.backend.in_list(),
            self.backend.lock("FOR UPDATE")
        )));
        let found = lock
            .bind(self.backend.list(players))
            .fetch_all(connection)
            .await?;
        Ok(found.into_iter().map(PlayerId).collect())
    }
}
