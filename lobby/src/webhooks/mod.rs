//! Delivering the outbox, by the Standard Webhooks specification.
//!
//! Each lobby has a loop for each receiver, so a slow one holds up no other. Lobbies share the work
//! by taking deliveries for a few seconds at a time. What a dead lobby had taken is soon due again.

mod receiver;

use std::{sync::Arc, time::Duration};

use croupier_proto::{
    DeliveryId, Refusal, TableId,
    link::Look,
    time::{self, Millis},
    v1::DeliveryState,
};
use croupier_store::{
    Result, Store,
    deliveries::{StoredDelivery, Verdict},
};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

pub use self::receiver::{Receiver, Secret};
use crate::tables::Tables;

/// How many requests one lobby may have open to one receiver.
const MAX_UNDER_WAY: usize = 64;
const POLL_EVERY: Duration = Duration::from_millis(250);
/// A pause after a success, so that the next statements serve several deliveries at once.
const GATHER_FOR: Duration = Duration::from_millis(10);
const HELD_FOR: Millis = 4_000;

const FIRST_RETRY: Millis = 1_000;
const LONGEST_RETRY: Millis = 3_600_000;
const GIVE_UP_AFTER: Millis = 3 * 24 * 3_600_000;
/// Events are no longer stored for a receiver that no lobby has had for this long.
const FORGET_AFTER: Millis = 10 * 60_000;

/// Call it before the lobby serves, and each minute from then on.
pub async fn vouch_for(store: &Store, receivers: &[Arc<Receiver>]) -> Result<()> {
    for receiver in receivers {
        store
            .vouch_for_receiver(receiver.id, &receiver.shown_url, time::now())
            .await?;
    }
    store.forget_receivers(time::now() - FORGET_AFTER).await
}

pub struct Courier {
    store: Store,
    tables: Tables,
    receiver: Arc<Receiver>,
    /// Without a verdict, the delivery simply becomes due again.
    attempts: JoinSet<(DeliveryId, Option<Verdict>)>,
    under_way: Vec<DeliveryId>,
    held_at: Millis,
    verdicts: Vec<(DeliveryId, Verdict)>,
}

impl Courier {
    pub fn new(store: Store, tables: Tables, receiver: Arc<Receiver>) -> Self {
        let (attempts, under_way, held_at, verdicts) = Default::default();
        Self {
            store,
            tables,
            receiver,
            attempts,
            under_way,
            held_at,
            verdicts,
        }
    }

    /// Only a success hurries the next round, so a dead receiver gets a few rounds a second at most.
    pub async fn run(mut self) {
        loop {
            if let Err(error) = self.round().await {
                tracing::warn!(%error, "cannot work through the webhooks");
                sleep(4 * POLL_EVERY).await;
            }
            if timeout(POLL_EVERY, self.next_success()).await.is_ok() {
                sleep(GATHER_FOR).await;
            }
        }
    }

    async fn next_success(&mut self) {
        while let Some(attempt) = self.attempts.join_next().await {
            if self.note(attempt.expect("an attempt does not panic")) {
                return;
            }
        }
        std::future::pending().await
    }

    /// Gives whether it went well.
    fn note(&mut self, (id, verdict): (DeliveryId, Option<Verdict>)) -> bool {
        self.under_way.retain(|&other| other != id);
        let went_well = matches!(verdict, Some(Verdict::Delivered | Verdict::Needless));
        self.verdicts.extend(verdict.map(|verdict| (id, verdict)));
        went_well
    }

    async fn round(&mut self) -> Result<()> {
        while let Some(attempt) = self.attempts.try_join_next() {
            self.note(attempt.expect("an attempt does not panic"));
        }
        if !self.verdicts.is_empty() {
            self.store.conclude_deliveries(&self.verdicts).await?;
            self.verdicts.clear();
        }
        let now = time::now();
        if self.under_way.is_empty() {
            self.held_at = now;
        } else if now - self.held_at > HELD_FOR / 3 {
            self.store
                .hold_deliveries(&self.under_way, now + HELD_FOR)
                .await?;
            self.held_at = now;
        }
        let (id, room) = (self.receiver.id, MAX_UNDER_WAY - self.under_way.len());
        if room > 0 && self.store.has_due_deliveries(id, now).await? {
            for delivery in self
                .store
                .take_deliveries(id, room, now, now + HELD_FOR)
                .await?
            {
                let delivery_id = delivery.delivery_id;
                if !self.under_way.contains(&delivery_id) {
                    self.under_way.push(delivery_id);
                    let attempt = attempt(self.tables.clone(), self.receiver.clone(), delivery);
                    self.attempts
                        .spawn(async move { (delivery_id, attempt.await) });
                }
            }
        }
        Ok(())
    }
}

async fn attempt(
    tables: Tables,
    receiver: Arc<Receiver>,
    delivery: StoredDelivery,
) -> Option<Verdict> {
    if delivery.state == DeliveryState::Unspecified
        && !is_still_open(&tables, &delivery).await.ok()?
    {
        return Some(Verdict::Needless);
    }
    let outcome = receiver.send(&delivery.webhook_id, delivery.body()).await;
    let label = if outcome.is_ok() {
        "delivered"
    } else {
        "failed"
    };
    metrics::counter!("croupier_webhook_attempts_total", "outcome" => label).increment(1);
    let Err(failure) = outcome else {
        return Some(Verdict::Delivered);
    };
    let now = time::now();
    let wait = |asked: Millis| backoff(delivery.attempts).max(asked.min(LONGEST_RETRY));
    let asked = (failure.retry_after).filter(|_| now - delivery.time < GIVE_UP_AFTER);
    Some(Verdict::Failed {
        error: failure.cause,
        retry_at: asked.map(|asked| now + wait(asked)),
    })
}

/// Whether the turn of a reminder still waits for its player. Fails while no engine can say.
async fn is_still_open(tables: &Tables, reminder: &StoredDelivery) -> Result<bool, Refusal> {
    let number = |key: &str| reminder.data[key].as_i64().unwrap_or_default();
    match tables
        .look(TableId(number("table_id")), Look::default())
        .await
    {
        Ok(snapshot) => {
            let decision = snapshot.decision(Some(number("slot_index") as u32));
            Ok(decision.decision_id as i64 == number("decision_id"))
        }
        Err(refusal) if refusal.is_outage() => Err(refusal),
        Err(_) => Ok(false),
    }
}

/// Doubles with each failure. The spread keeps a backlog from coming back all at once.
fn backoff(earlier_attempts: u32) -> Millis {
    let wait = (FIRST_RETRY << earlier_attempts.min(20)).min(LONGEST_RETRY);
    rand::random_range(wait * 3 / 4..=wait)
}

#[cfg(test)]
mod tests {
    use super::backoff;

    #[test]
    fn retries_begin_within_a_second_and_slow_down_to_one_an_hour() {
        for (attempts, most) in [
            (0, 1_000),
            (1, 2_000),
            (5, 32_000),
            (12, 3_600_000),
            (u32::MAX, 3_600_000),
        ] {
            assert!(
                (most * 3 / 4..=most).contains(&backoff(attempts)),
                "{attempts}"
            );
        }
    }
}
