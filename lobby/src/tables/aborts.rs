//! Operators' orders to abort tables. Each is stored first, so that any lobby can carry it out.

use croupier_proto::{Reason, TableId, link};
use croupier_store::Result;
use futures_util::future::join_all;

use super::Tables;

impl Tables {
    /// Each order is a table and a reason. One whose engine cannot be reached stays stored.
    pub async fn carry_out_aborts(&self, orders: Vec<(TableId, String)>) -> Result<()> {
        let carried_out = orders.into_iter().map(|(table_id, reason)| async move {
            let call = link::Call {
                table_id: table_id.0,
                request: Some(link::call::Request::Abort(reason)),
                ..Default::default()
            };
            match self.engines.call(call).await {
                Ok(_) => tracing::info!(table_id = table_id.0, "carried out an operator's abort"),
                Err(refusal) if refusal.reason == Reason::Unavailable => return None,
                // The table has ended already, perhaps by this order from another lobby.
                Err(refusal) => {
                    tracing::warn!(table_id = table_id.0, %refusal, "the engine refused an abort")
                }
            }
            Some(table_id)
        });
        let closed: Vec<_> = join_all(carried_out).await.into_iter().flatten().collect();
        self.store.close_aborts(&closed).await
    }
}
