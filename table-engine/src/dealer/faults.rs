//! What becomes of a table whose game has failed: it is aborted, without running the game again.

use croupier_proto::{
    Reason, Refusal, TableId,
    link::call::Request,
    time::{Millis, timestamp},
    v1::{self, BotLevel, TableStatus},
};
use croupier_table::{GAME_FAILED, LoadError, Table};
use rustc_hash::FxHashMap;

use super::{
    Caller, Dealer,
    purpose::{Purpose, Tag},
    resident::Resident,
    tenure::Tenure,
    work::Progress,
};
use crate::{
    pool::{Assignment, Finished},
    worker::{
        protocol::{Fault, Job, Phase, Said, Task},
        tasks,
    },
};

const REMEMBER_FOR: Millis = 24 * 3_600_000;
const MAX_REMEMBERED: usize = 100_000;
const MAX_MESSAGE_CHARS: usize = 4_000;

/// The faults that a table has survived. Each is logged once, and is then avoided if it can be.
#[derive(Clone, Copy, Default)]
pub struct Flaw {
    pub views_fail: bool,
    /// A call that could not abort the table has been refused.
    pub has_refused: bool,
    /// The best bot that has not failed at this table.
    pub best_bot: Option<BotLevel>,
    found_at: Millis,
}

/// The flaws of each table. They are kept even when the table leaves memory.
#[derive(Default)]
pub struct Flaws(FxHashMap<TableId, Flaw>);

impl Flaws {
    pub fn of(&self, table_id: TableId) -> Flaw {
        self.0.get(&table_id).copied().unwrap_or_default()
    }

    pub fn note(&mut self, table_id: TableId, now: Millis) -> &mut Flaw {
        let flaw = self.0.entry(table_id).or_default();
        flaw.found_at = now;
        flaw
    }

    pub fn expire(&mut self, now: Millis) {
        let is_full = self.0.len() > MAX_REMEMBERED;
        (self.0).retain(|_, flaw| !is_full && now - flaw.found_at < REMEMBER_FOR);
    }
}

/// Logs and counts a fault. `consequence` says what is done about it.
pub fn log(assignment: &Assignment<Tag>, fault: &Fault, consequence: &str) {
    let (table_id, game) = (assignment.job.table_id, &*assignment.origin.game);
    let record = assignment.job.record.as_ref();
    let stage = record.map_or_else(
        || croupier_rules::WAITING.to_owned(),
        |record| croupier_table::stored_stage(&record.settings, &record.state),
    );
    let (cause, detail, during) = (
        fault.cause().name(),
        &fault.detail,
        activity(assignment, fault, &stage),
    );
    tracing::error!(
        table_id,
        game,
        stage,
        cause,
        during,
        detail,
        "a game has failed: {consequence}"
    );
    if !fault.secret_detail.is_empty() {
        tracing::debug!(table_id, detail = fault.secret_detail, "a panic's message");
    }
    crate::faults_counter(game, fault.cause()).increment(1);
}

fn activity(assignment: &Assignment<Tag>, fault: &Fault, stage: &str) -> &'static str {
    match (assignment.tag.purpose, fault.phase(), &assignment.job.task) {
        (Purpose::Replay(_), ..) => "replay",
        (_, Phase::Load, _) => "load",
        (_, Phase::Views, _) => "view",
        _ if stage == croupier_rules::WAITING => "setup",
        (Purpose::Search { .. }, ..) => "search",
        (Purpose::Think(_), ..) => "bot",
        (Purpose::BotMove, ..) => "move",
        (Purpose::Show { .. }, ..) => "prompt",
        (_, _, Some(Task::Call(call))) => match call.request {
            Some(Request::PlayerMove(_)) => "move",
            Some(Request::Look(_) | Request::BuildMove(_) | Request::ListMoves(_)) => "prompt",
            _ => "call",
        },
        _ => "timer",
    }
}

impl Dealer {
    pub(super) fn on_fault(&mut self, mut assignment: Assignment<Tag>, fault: &Fault) -> Progress {
        let table_id = assignment.tag.table.table_id;
        if assignment.job.is_degraded {
            return self.abort_after_fault(assignment);
        }
        let status = self.tables.find(table_id).map(|resident| resident.status);
        if status.is_some_and(TableStatus::is_over) && fault.phase() != Phase::Views {
            self.refuse_after_fault(&assignment, fault);
            return Progress::Finished;
        }
        log(
            &assignment,
            fault,
            "its table is aborted, unless it has ended",
        );
        self.record_fault(&assignment, fault);
        if fault.phase() == Phase::Views {
            self.flaws.note(table_id, self.now).views_fail = true;
        } else if !matches!(status, None | Some(TableStatus::Waiting)) {
            return self.abort_after_fault(assignment);
        }
        // The job runs again without views and without starting the game. That saves a move that
        // finishes the game before its last view fails, or the seats that were taken before the
        // start fails.
        (assignment.job.is_degraded, assignment.cached_in) = (true, None);
        self.start(assignment)
    }

    /// Stores a fault for the studio's staff, unless the fault has kept the table from being created.
    fn record_fault(&mut self, assignment: &Assignment<Tag>, fault: &Fault) {
        let table_id = assignment.tag.table.table_id;
        let Some(Resident { game, record, .. }) = self.tables.find(table_id) else {
            return;
        };
        let stage = croupier_table::stored_stage(&record.settings, &record.state);
        let row = v1::GameFault {
            table_id: table_id.0,
            game: game.to_string(),
            cause: fault.cause().name().to_owned(),
            during: activity(assignment, fault, &stage).to_owned(),
            stage,
            detail: fault.detail.clone(),
            message: fault
                .secret_detail
                .chars()
                .take(MAX_MESSAGE_CHARS)
                .collect(),
            time: Some(timestamp(self.now)),
        };
        self.batches.open.writes.faults.push((self.now, row));
        self.confirm_tenure(table_id);
    }

    pub(super) fn abort_after_fault(&mut self, assignment: Assignment<Tag>) -> Progress {
        let Tag { table, purpose } = assignment.tag;
        let refusal = if self.tables.find(table.table_id).is_none() {
            Refusal::invalid("options_json", "is refused: the game failed on them")
        } else {
            match (
                self.abort(table, GAME_FAILED, Purpose::Upkeep),
                assignment.job.task,
            ) {
                (Ok(true), Some(task)) if only_shows(&task) => {
                    return self.run(table, task, purpose);
                }
                (Ok(true), _) => {
                    let message = format!("{GAME_FAILED}, and the table is aborted");
                    Refusal::new(Reason::GameState, message)
                }
                (Ok(false), _) => {
                    self.set_unreadable(table.table_id, "its game fails on its last state")
                }
                (Err(error), _) => self.set_unreadable(table.table_id, &error.to_string()),
            }
        };
        self.refuse(table.table_id, purpose, refusal);
        Progress::Finished
    }

    pub(super) fn abort_on_order(
        &mut self,
        table: Tenure,
        reason: &str,
        caller: Caller,
    ) -> Progress {
        match self.abort(table, reason, Purpose::Call(caller)) {
            Ok(_) => Progress::Finished,
            Err(_) => self.abort_from_summary(table, reason, caller),
        }
    }

    /// An operator's abort need not wait for a job that may never end. That job is then run again,
    /// on the aborted table. Says whether the abort is done.
    pub(super) fn abort_past_slow_job(
        &mut self,
        table: Tenure,
        reason: &str,
        caller: Caller,
    ) -> bool {
        let Some(mut assignment) = self.pool.cancel(|tag| tag.table == table) else {
            return false;
        };
        let is_done = self.abort(table, reason, Purpose::Call(caller)).is_ok();
        assignment.job.record = Some(self.tables.resident(table.table_id).record.clone());
        assignment.cached_in = None;
        self.start(assignment);
        is_done
    }

    /// Gives false if the table had ended already.
    fn abort(&mut self, table: Tenure, reason: &str, purpose: Purpose) -> Result<bool, LoadError> {
        let record = &self.tables.resident(table.table_id).record;
        let loaded = Table::load_without_game(table.table_id, &record.settings, &record.step())?;
        Ok(self.abort_loaded(table, loaded, reason, purpose))
    }

    pub(super) fn abort_loaded(
        &mut self,
        table: Tenure,
        mut loaded: Table,
        reason: &str,
        purpose: Purpose,
    ) -> bool {
        let job = Job {
            now: self.now,
            interest: self.watchers.interest(table.table_id).into(),
            ..Job::default()
        };
        let done = tasks::abort(&mut loaded, reason.to_owned(), &job);
        let is_aborted = done.step.is_some();
        self.tables.resident(table.table_id).cached_in = None;
        self.pool.clear_table(table.table_id);
        self.store(table, purpose, done);
        is_aborted
    }

    /// Refuses a replay, or a call to a table that has ended, since there is nothing to abort.
    fn refuse_after_fault(&mut self, assignment: &Assignment<Tag>, fault: &Fault) {
        let Tag { table, purpose } = assignment.tag;
        let flaw = self.flaws.note(table.table_id, self.now);
        if !std::mem::replace(&mut flaw.has_refused, true) {
            log(assignment, fault, "the call is refused");
        }
        self.refuse(
            table.table_id,
            purpose,
            Refusal::new(Reason::GameState, GAME_FAILED),
        );
    }

    pub(super) fn on_replayed(&mut self, finished: Finished<Tag>) {
        let Tag { table, purpose } = finished.assignment.tag;
        let table_id = table.table_id;
        let refusal = match (finished.said, purpose) {
            (Some(Said::Done(done)), Purpose::Replay(caller)) => {
                let answer = done.reply.answer.expect("a look has an answer");
                return self.reply(caller.link, caller.call_id, table_id, answer);
            }
            (Some(Said::Fault(fault)), _) => {
                return self.refuse_after_fault(&finished.assignment, &fault);
            }
            (None, _) => Refusal::overloaded(),
            _ => Refusal::unavailable("this server cannot replay that step"),
        };
        self.refuse(table_id, purpose, refusal);
    }
}

/// Whether a task only shows its table. Such a task runs again after the abort, so that whoever
/// asked sees how the table ended.
fn only_shows(task: &Task) -> bool {
    match task {
        Task::Call(call) => matches!(call.request, Some(Request::Look(_) | Request::Create(_))),
        Task::Show(()) | Task::ShowInfo(()) => true,
        _ => false,
    }
}
