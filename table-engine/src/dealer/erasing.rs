//! The calls that work on a table's records and run none of its game's code: erasing a player, and
//! reading the whole state.
//!
//! Each call to erase rewrites one part of the table's history. The table waits meanwhile, as for a
//! staked step, so the last part changes the store and the table in memory together.

use std::ops::ControlFlow;

use croupier_proto::{
    PlayerId, ShardSet,
    link::{Empty, call::Request, reply::Answer},
};
use croupier_table::{Eraser, LoadError};

use super::{
    Caller, Dealer, Effect,
    purpose::Purpose,
    queries::Query,
    rewriting::{EraseOrder, Erased, unreadable, words_in_play},
    tables::{State, Work},
    tenure::{Tenure, only},
    work::Progress,
};
use crate::worker::protocol::Task;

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
            Erased::ToTheEnd { comes_again } if self.erase_from_memory(order).is_ok() => {
                let answer = match comes_again {
                    true => Answer::Refusal(words_in_play().into()),
                    false => Answer::Done(Empty {}),
                };
                (answer, self.show_afresh(table))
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
        let mut eraser = Eraser::new(&resident.record.settings, order.player_id, !is_over);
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
