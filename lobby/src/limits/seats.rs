//! The quota of seats, which all lobbies count together in the database.

use std::time::Duration;

use croupier_proto::{Refusal, TableId, time};
use croupier_store::{Store, claims::Claim};

use super::{Limits, Rule};
use crate::auth::Caller;

const CLAIM_WAIT: Duration = Duration::from_secs(5);

impl Limits {
    /// Refuses a player who sits at as many unfinished tables as anyone may, or is about to.
    /// `table_id` is `None` while the table is not known.
    pub async fn another_seat(
        &self,
        store: &Store,
        caller: &Caller,
        table_id: Option<TableId>,
    ) -> Result<SeatPermit, Refusal> {
        if self.is_lifted(Rule::Tables) {
            return Ok(SeatPermit(None));
        }
        let claim = Claim {
            player_id: caller.player_id(),
            claim_id: rand::random(),
            table_id,
        };
        let turn = tokio::time::timeout(CLAIM_WAIT, caller.usage().claiming.lock()).await;
        let _turn =
            turn.map_err(|_| Refusal::unavailable("the database is busy; try again shortly"))?;
        if !store
            .claim_seat(claim, self.most(Rule::Tables), time::now())
            .await?
        {
            return Err(self.past_quota(Rule::Tables, "finish a game first"));
        }
        Ok(SeatPermit(Some(claim)))
    }
}

/// Counts as a seat at its table, on every lobby, until it is released or runs out.
pub struct SeatPermit(Option<Claim>);

impl SeatPermit {
    pub async fn release(&mut self, store: &Store) {
        if let Some(claim) = self.0.take()
            && let Err(error) = store.release_claim(claim).await
        {
            tracing::debug!(%error, "a claim to a seat is left to run out");
        }
    }
}
