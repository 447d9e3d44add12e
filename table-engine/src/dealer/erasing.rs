//! The calls that work on a table's records and run none of its game's code: erasing a player, and
//! reading the whole state.
//!
//! Each call to erase rewrites one part of the table's history. The table waits meanwhile, as for a
//! staked step, so the last part changes the store and the table in memory together.

use std::ops::ControlFlow;

use croupier_proto::{
    PlayerId, Refusal, ShardSet,
    link::{Empty, UNREADABLE, call::Request, reply::Answer},
};
use croupier_store::{
    Error, Fence, Store,
    rewrite::{Part, Rewritten},
};
use croupier_table::{Eraser, LoadError};

use super::{
    Dealer, Effect,
    commits::only,
    queries::{Query, Tenure},
    tables::{State, Work},
    work::{Caller, Progress, Purpose},
};
use crate::worker::protocol::Task;

#[derive(Clone, Copy)]
pub struct EraseOrder {
    table: Tenure,
    player_id: PlayerId,
    caller: Caller,
}

pub enum Erased {
    /// More is left to erase. The table's settings have not changed yet.
    Partly,
    Wholly,
    Refused(Refusal),
    /// The shard is lost, or the last part may or may not be stored.
    Uncertain,
}

impl Dealer {
    /// Begins the work if it is one of this module's calls, and otherwise gives it back.
    pub(super) fn begin_on_records(
        &mut self,
        table: Tenure,
        work: Work,
    ) -> ControlFlow<Progress, Work> {
        let Work::Call(link, call) = &work else {
            return ControlFlow::Continue(work);
        };
        let (table_id, link, call_id) = (table.table_id, *link, call.call_id);
        if !matches!(
            call.request,
            Some(Request::Erase(_) | Request::ReadState(_))
        ) {
            return ControlFlow::Continue(work);
        }
        match (&call.request, self.tables.state(table_id)) {
            (Some(Request::Erase(_)), Some(State::Loaded(_) | State::Unreadable { .. })) => {
                self.batches.open.erasures.push(EraseOrder {
                    table,
                    player_id: PlayerId(call.player_id),
                    caller: Caller { link, call_id },
                });
                ControlFlow::Break(Progress::Begun)
            }
            (Some(Request::ReadState(look)), Some(State::Loaded(resident))) => {
                let record = &resident.record;
                let state = look
                    .step
                    .as_ref()
                    .map_or(&record.state[..], |step| &step.state);
                let answer = match croupier_table::stored_game_state(&record.settings, state) {
                    Ok(json) => Answer::StateJson(json),
                    Err(error) => Answer::Refusal(unreadable(error).into()),
                };
                self.reply(link, call_id, table_id, answer);
                ControlFlow::Break(Progress::Finished)
            }
            _ => ControlFlow::Continue(work),
        }
    }

    /// Starts to rewrite the next part. Call it only once all that the table has written is in the store.
    pub(super) fn erase_part(&mut self, order: EraseOrder) {
        if self.shards.is_current(order.table) {
            let fence = self.shards.fence(only(order.table));
            self.effects.push(Effect::Query(Query::Erase(order, fence)));
        }
    }

    /// If the epoch ends first the call gets no answer, and the lobby sends it to the next owner.
    pub(super) fn on_erased(&mut self, order: EraseOrder, erased: Erased) {
        let EraseOrder { table, caller, .. } = order;
        if !self.shards.is_current(table) {
            return;
        }
        let (answer, progress) = match erased {
            Erased::Partly => (Answer::Done(Empty {}), Progress::Finished),
            Erased::Refused(refusal) => (Answer::Refusal(refusal.into()), Progress::Finished),
            Erased::Wholly if self.erase_from_memory(order).is_ok() => {
                (Answer::Done(Empty {}), self.show_afresh(table))
            }
            _ => return self.give_up_uncertain_shards(&only(table), Ok(ShardSet::default())),
        };
        self.reply(caller.link, caller.call_id, table.table_id, answer);
        if progress == Progress::Finished {
            self.resume(table.table_id);
        }
    }

    fn erase_from_memory(&mut self, order: EraseOrder) -> Result<(), LoadError> {
        let Some(resident) = self.tables.find(order.table.table_id) else {
            return Ok(());
        };
        // A table that has just been loaded has no status yet, but only an ended one is never due.
        let is_over = resident.status.is_over() || resident.due.is_none();
        let mut eraser = Eraser::new(&resident.record.settings, order.player_id, is_over);
        let mut state = resident.record.state.to_vec();
        eraser.state(&mut state)?;
        (resident.record.settings, resident.record.state) =
            (eraser.settings().into(), state.into());
        resident.cached_in = None;
        Ok(())
    }

    /// A snapshot replaces the names and the recent events that lobbies hold.
    fn show_afresh(&mut self, table: Tenure) -> Progress {
        if self.watchers.of(table.table_id).is_empty() || self.tables.find(table.table_id).is_none()
        {
            return Progress::Finished;
        }
        self.run(
            table,
            Task::Show(()),
            Purpose::Show {
                to: None,
                to_others: true,
            },
        )
    }
}

/// Rewrites the next part in the store.
pub async fn run(store: &Store, order: EraseOrder, fence: &Fence) -> Erased {
    let part = match prepare(store, order).await {
        Ok(Some(part)) => part,
        Ok(None) => return Erased::Partly,
        Err(refusal) => return Erased::Refused(refusal),
    };
    match (part.is_last, store.store_part(fence, part).await) {
        (true, Ok(Rewritten::Stored)) => Erased::Wholly,
        (_, Ok(Rewritten::Stored | Rewritten::Outdated)) => Erased::Partly,
        (_, Ok(Rewritten::Fenced)) => Erased::Uncertain,
        (false, Err(error)) => Erased::Refused(error.into()),
        (true, Err(error)) => {
            tracing::error!(%error, "cannot store an erasure");
            Erased::Uncertain
        }
    }
}

async fn prepare(store: &Store, order: EraseOrder) -> Result<Option<Part>, Refusal> {
    let (table_id, player_id) = (order.table.table_id, order.player_id);
    let Some(mut part) = store.part_to_erase(table_id, player_id).await? else {
        store.drop_trace(table_id, player_id).await?;
        return Ok(None);
    };
    let rewriting = tokio::task::spawn_blocking(move || {
        let mut eraser = Eraser::new(&part.settings, player_id, part.info.status().is_over());
        part.edit_steps(|step| {
            eraser
                .step(step)
                .map_err(|cause| Error::Corrupt(cause.to_string()))
        })?;
        part.leads_to = eraser.info(&mut part.info);
        part.settings = eraser.settings();
        Ok(Some(part))
    });
    rewriting.await.map_err(unreadable)?
}

fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::unavailable(cause.to_string()).with("rule", UNREADABLE)
}
