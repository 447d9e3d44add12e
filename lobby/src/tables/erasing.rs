//! The job that takes erased players off their tables, and out of every table's history.
//!
//! All that is left to do is in the database, so any lobby can go on where another has stopped. A
//! second pass comes once every lobby has heard of the erasure, and the player's last calls have landed.

use std::time::Duration;

use croupier_proto::{
    PlayerId, Refusal, TableId,
    link::{Dismiss, Empty, WORDS_IN_PLAY, call::Request},
    time::{self, Millis},
    v1::{Slot, TableInfo},
};
use croupier_store::{
    Result, background::Pending, departures::SECOND_PASS_AFTER, erasures::Erasure,
};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::Tables;

const PLAYERS_AT_ONCE: usize = 4;
const TABLES_AT_ONCE: usize = 4;
const TABLES_A_PAGE: i64 = 100;
const LONGEST_PAUSE: Millis = 3_600_000;

fn has_partner(info: &TableInfo, player_id: PlayerId) -> bool {
    let is_own = |slot: &&Slot| slot.player_id == Some(player_id.0);
    let team = info.slots.iter().find(is_own).and_then(|slot| slot.team);
    let mut others = info.slots.iter().filter(|slot| !is_own(slot));
    team.is_some() && others.any(|slot| slot.team == team && slot.player_id.is_some())
}

impl Tables {
    pub async fn erase_players(&self, pending: Pending) -> Result<()> {
        let now = time::now();
        if pending.erasure.is_none_or(|due| due > now) {
            return Ok(());
        }
        let erasures = self
            .store
            .take_erasures(now, now + SECOND_PASS_AFTER)
            .await?;
        let passes = stream::iter(erasures).for_each_concurrent(PLAYERS_AT_ONCE, |erasure| async move {
            if let Err(refusal) = self.erase(erasure).await {
                tracing::warn!(player_id = erasure.player_id.0, %refusal, "an erasure will be tried again");
            }
        });
        // After this time the unfinished erasures are due again. Stopping lets newer erasures go first.
        let _ = tokio::time::timeout(Duration::from_millis(SECOND_PASS_AFTER as u64), passes).await;
        Ok(())
    }

    async fn erase(
        &self,
        Erasure {
            player_id,
            erased_at,
        }: Erasure,
    ) -> Result<(), Refusal> {
        let is_second_pass = time::now() >= erased_at + SECOND_PASS_AFTER;
        self.store.erase_remains(player_id).await?;
        self.give_up_seats(player_id).await?;
        loop {
            let knows_all = self.store.trace_old_tables().await?;
            while self.erase_a_part_of_each_table(player_id).await? {}
            if knows_all {
                break;
            }
        }
        if is_second_pass {
            // A game that holds the player's words may go on for weeks, so the tries grow rarer.
            let now = time::now();
            let pause = ((now - erased_at) / 4).clamp(SECOND_PASS_AFTER, LONGEST_PAUSE);
            self.store.finish_erasure(player_id, now + pause).await?;
        }
        Ok(())
    }

    /// Resigning comes first, so that no rival loses a game or a stake to the AI of a player who is gone.
    /// A team resigns as one, so there the AI plays on for the partners' sake.
    async fn give_up_seats(&self, player_id: PlayerId) -> Result<(), Refusal> {
        for dismissal in self.store.dismissals(&[player_id], time::now()).await? {
            let entry = self.store.table_entry(dismissal.table_id).await?;
            let info = entry.and_then(|entry| entry.table).unwrap_or_default();
            let resignation = (!has_partner(&info, player_id)).then_some(Request::Resign(Empty {}));
            for request in resignation
                .into_iter()
                .chain([Request::Dismiss(Dismiss { for_good: true })])
            {
                let answer = self
                    .call(dismissal.table_id, Some(player_id), None, request)
                    .await;
                answer
                    .err()
                    .filter(Refusal::is_outage)
                    .map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// Gives whether any table has made progress.
    async fn erase_a_part_of_each_table(&self, player_id: PlayerId) -> Result<bool, Refusal> {
        let (mut after, mut has_advanced) = (None, false);
        loop {
            let tables = self
                .store
                .traced_tables(player_id, false, after, TABLES_A_PAGE)
                .await?;
            let Some(&last) = tables.last() else {
                return Ok(has_advanced);
            };
            let parts = stream::iter(tables).map(|table_id| self.erase_part(table_id, player_id));
            let advances: Vec<bool> = parts.buffer_unordered(TABLES_AT_ONCE).try_collect().await?;
            (after, has_advanced) = (Some(last), has_advanced || advances.contains(&true));
        }
    }

    /// A table that is refused holds up no other, and is tried again in the next pass.
    async fn erase_part(&self, table_id: TableId, player_id: PlayerId) -> Result<bool, Refusal> {
        match self
            .call(table_id, Some(player_id), None, Request::Erase(Empty {}))
            .await
        {
            Ok(_) => return Ok(true),
            Err(refusal) if refusal.get("rule") == Some(WORDS_IN_PLAY) => {}
            Err(refusal) if refusal.is_not_found() => {
                self.store.drop_trace(table_id, player_id).await?
            }
            Err(refusal) => {
                tracing::warn!(table_id = table_id.0, player_id = player_id.0, %refusal, "cannot erase a player from a table yet");
            }
        }
        Ok(false)
    }
}
