//! The log of webhooks.

use std::cmp::Reverse;

use croupier_proto::{
    DeliveryId, Refusal,
    time::{self, timestamp},
    v1::{DeliveryState::*, *},
};
use croupier_store::deliveries::StoredDelivery;

use super::{Actor, Entry, Operations};
use crate::page::Page;

fn shown((stored, receiver): (StoredDelivery, String)) -> Delivery {
    Delivery {
        delivery_id: stored.delivery_id.0,
        body: stored.body(),
        webhook_id: stored.webhook_id,
        event_type: stored.event_type,
        receiver,
        state: stored.state.into(),
        attempts: stored.attempts,
        error: stored.error,
        create_time: Some(timestamp(stored.time)),
        next_attempt_time: stored.due_at.map(timestamp),
    }
}

impl Operations {
    pub async fn list_deliveries(
        &self,
        _: &Actor,
        request: ListDeliveriesRequest,
    ) -> Result<ListDeliveriesResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let states = match DeliveryState::try_from(request.state) {
            Ok(Unspecified) => vec![Pending, Delivered, Failed],
            Ok(state) => vec![state],
            Err(_) => return Err(Refusal::invalid("state", "is not a DeliveryState")),
        };
        let before = DeliveryId(page.after.map_or(i64::MAX, |[id]| id));
        let mut rows = Vec::new();
        for state in states {
            rows.extend(self.store.deliveries(state, before, page.limit()).await?);
        }
        // A delivery that changes its state between two queries is found by both.
        rows.sort_by_key(|(stored, _)| Reverse(stored.delivery_id));
        rows.dedup_by_key(|(stored, _)| stored.delivery_id);
        let next_page_token = page.finish(&mut rows, |(stored, _)| [stored.delivery_id.0]);
        let deliveries = rows.into_iter().map(shown).collect();
        Ok(ListDeliveriesResponse {
            deliveries,
            next_page_token,
        })
    }

    pub async fn retry_delivery(
        &self,
        actor: &Actor,
        request: RetryDeliveryRequest,
    ) -> Result<RetryDeliveryResponse, Refusal> {
        let delivery_id = DeliveryId(request.delivery_id);
        let retry = async {
            let unknown =
                || Refusal::not_found("delivery_id", format!("there is no delivery {delivery_id}"));
            let exists = self.store.retry_delivery(delivery_id, time::now()).await?;
            exists
                .then_some(RetryDeliveryResponse {})
                .ok_or_else(unknown)
        };
        let entry = Entry::new("RetryDelivery").detail(format!("delivery {delivery_id}"));
        self.audited(actor, entry, retry).await
    }
}
