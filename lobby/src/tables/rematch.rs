//! The one table that follows an ended one.

use croupier_proto::{
    Reason, Refusal, TableId,
    link::{Rematch, call::Request, reply::Answer},
    v1::{JoinTableRequest, RematchRequest, RematchResponse, TableInfo, TableStatus},
};

use super::{Tables, check_table_id, terms, unexpected};
use crate::auth::Caller;

impl Tables {
    pub async fn rematch(
        &self,
        caller: &Caller,
        request: RematchRequest,
    ) -> Result<RematchResponse, Refusal> {
        check_table_id(TableId(request.table_id))?;
        terms::check_setup(&request.setup_json)?;
        let player_id = caller.player_id();
        let mut ask = Rematch::default();
        // If the table has not ended, or is not the caller's, the engine refuses the call below.
        if let Some(parent) = self.store.table_info(TableId(request.table_id)).await?
            && parent.status().is_over()
            && parent.slot_of(player_id.0).is_some()
            && !self.has_rematch(&parent).await?
        {
            self.check_means(caller, parent.stake).await?;
            ask.replaces = parent.rematch_table_id;
        }
        let asked = self.call(
            TableId(request.table_id),
            Some(player_id),
            None,
            Request::Rematch(ask),
        );
        let Answer::TableId(table_id) = asked.await? else {
            return Err(unexpected());
        };
        let join = JoinTableRequest {
            table_id,
            setup_json: request.setup_json,
            ..JoinTableRequest::default()
        };
        match self.join(caller, join).await {
            Err(refusal) if refusal.reason != Reason::JoinedAlready => Err(refusal),
            _ => Ok(RematchResponse { table_id }),
        }
    }

    /// One that has expired, or was aborted otherwise, does not count.
    async fn has_rematch(&self, parent: &TableInfo) -> Result<bool, Refusal> {
        let Some(table_id) = parent.rematch_table_id else {
            return Ok(false);
        };
        let rematch = self.store.table_info(TableId(table_id)).await?;
        Ok(rematch.is_some_and(|info| info.status() != TableStatus::Aborted))
    }

    /// A player may offer a rematch only if they could sit down at it.
    async fn check_means(&self, caller: &Caller, stake: i64) -> Result<(), Refusal> {
        self.limits.another_table(&self.store, caller, None).await?;
        let mut permit = self.limits.another_seat(&self.store, caller, None).await?;
        permit.release(&self.store).await;
        if stake > 0 {
            self.collect_winnings().await?;
            let player = self.store.player(caller.player_id()).await?;
            if player.is_some_and(|player| player.chips < stake) {
                return Err(Refusal::no_chips(stake));
            }
        }
        Ok(())
    }
}
