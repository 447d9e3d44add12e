//! A lobby's background work on tables: dismissing players who have gone, enforcing quotas, and noting
//! which waiting tables have a player present.

use croupier_proto::{
    PlayerId, Reason, TableId,
    link::{Dismiss, Empty, call::Request},
    time::{self, Millis},
    v1::TableStatus,
};
use croupier_store::{Result, background::Pending, departures::Dismissal, usage::Review};
use futures_util::{StreamExt, stream};
use rustc_hash::FxHashSet;

use super::Tables;

/// Far fewer than would overload an engine.
const CALLS_AT_ONCE: usize = 200;
/// How long the store believes a lobby that a table is attended.
const ATTENDED_FOR: Millis = 30_000;

/// A call that the lobby makes itself, and what it is for.
struct Order<T> {
    purpose: T,
    table_id: TableId,
    player_id: Option<PlayerId>,
    request: Request,
}

/// What this lobby last told the store of its attended tables.
pub struct Attendance {
    lobby_id: i64,
    tables: Vec<TableId>,
    told_at: Millis,
}

impl Default for Attendance {
    fn default() -> Self {
        Self {
            lobby_id: rand::random(),
            tables: Vec::new(),
            told_at: 0,
        }
    }
}

impl Tables {
    /// Gives the purposes of the orders that no engine answered.
    async fn carry_out<T>(&self, orders: Vec<Order<T>>) -> Vec<T> {
        let calls = stream::iter(orders).map(|order| async move {
            let answer = self
                .call(order.table_id, order.player_id, None, order.request)
                .await;
            let will_pass = answer.is_err_and(|refusal| refusal.reason == Reason::Unavailable);
            will_pass.then_some(order.purpose)
        });
        let failures: Vec<Option<T>> = calls.buffer_unordered(CALLS_AT_ONCE).collect().await;
        failures.into_iter().flatten().collect()
    }

    pub async fn dismiss_departed(&self, pending: Pending) -> Result<()> {
        let now = time::now();
        if pending.departure.is_none_or(|due| due > now) {
            return Ok(());
        }
        let mut players = self.store.take_departures(now).await?;
        let order = |Dismissal {
                         player_id,
                         table_id,
                         for_good,
                     }| Order {
            purpose: player_id,
            table_id,
            player_id: Some(player_id),
            request: Request::Dismiss(Dismiss { for_good }),
        };
        let orders = self
            .store
            .dismissals(&players, now)
            .await?
            .into_iter()
            .map(order)
            .collect();
        let unfinished = FxHashSet::from_iter(self.carry_out(orders).await);
        players.retain(|player_id| !unfinished.contains(player_id));
        self.store.finish_departures(&players, now).await
    }

    /// Withdraws the offers of rematches that were aborted. Asks the games that only the AI is
    /// playing to stop, if whoever made them is past a quota.
    pub async fn review(&self, pending: Pending) -> Result<()> {
        if !pending.reviews {
            return Ok(());
        }
        let reviews = self.store.take_reviews().await?;
        let payers: Vec<PlayerId> = reviews.iter().filter_map(|review| review.payer).collect();
        let overspent = self.limits.overspent(&self.store, &payers).await?;
        let order = |Review { info, payer }| {
            let (table_id, request) = match info.status() {
                TableStatus::Aborted => (info.rematch_of?, Request::WithdrawRematch(info.table_id)),
                TableStatus::Playing if overspent.contains(&payer?) => {
                    (info.table_id, Request::StopUnattended(Empty {}))
                }
                _ => return None,
            };
            Some(Order {
                purpose: TableId(info.table_id),
                table_id: TableId(table_id),
                player_id: None,
                request,
            })
        };
        let orders = reviews.into_iter().filter_map(order).collect();
        let unanswered = self.carry_out(orders).await;
        self.store.put_back_reviews(unanswered).await
    }

    pub async fn report_attendance(&self, last: &mut Attendance) -> Result<()> {
        let (tables, now) = (self.engines.attended_tables(), time::now());
        let needs_renewal = !tables.is_empty() && now - last.told_at > ATTENDED_FOR / 3;
        if tables != last.tables || needs_renewal {
            self.store
                .set_attended(last.lobby_id, &tables, now + ATTENDED_FOR, now)
                .await?;
            (last.tables, last.told_at) = (tables, now);
        }
        Ok(())
    }
}
