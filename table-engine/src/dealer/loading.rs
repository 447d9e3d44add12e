//! Tables coming into memory and leaving it, and those that cannot be read.

use croupier_proto::{
    Reason, Refusal, TableId,
    link::{self, Call, call::Request},
    time::Millis,
};
use croupier_store::{Due, StoredTable, TableSummary};
use croupier_table::Table;
use rustc_hash::FxHashMap;

use super::{
    Caller, Dealer, Effect,
    loader::LOAD_AHEAD,
    purpose::Purpose,
    queries::{LoadedTables, Query},
    resident::Resident,
    tables::{State, Work},
    tenure::Tenure,
    work::Progress,
};
use crate::worker::protocol::Record;

/// An ended table stays in memory for this long, to answer its players' last calls.
const KEEP_ENDED: Millis = 1_000;
/// After this long an unreadable table is forgotten, so that it is tried and reported again.
const KEEP_UNREADABLE: Millis = 3_600_000;

impl Dealer {
    pub(super) fn start_load(&mut self) {
        let scan = self.loader.scan(self.shards.served(), self.now);
        let load = self.takes_requests().then(|| {
            self.loader.load(self.now, |table_id| {
                let table = self.shards.tenure(table_id)?;
                self.tables.reserve(table_id).then_some(table)
            })
        });
        (self.effects).extend(scan.into_iter().chain(load.flatten()).map(Effect::Query));
    }

    pub(super) fn on_loaded(&mut self, found: Option<LoadedTables>) {
        let mut tables = self.loader.on_loaded(found.is_none(), self.now);
        tables.retain(|&table| self.shards.is_current(table));
        let Some(mut found) = found.map(FxHashMap::from_iter) else {
            return tables.into_iter().for_each(|table| self.load_again(table));
        };
        for Tenure { table_id, .. } in tables {
            match found.remove(&table_id) {
                None => self.tables.set_state(table_id, State::Absent),
                Some(Ok(stored)) => self.take_in(table_id, stored),
                Some(Err(error)) => drop(self.set_unreadable(table_id, &error.to_string())),
            }
            self.resume(table_id);
        }
    }

    /// After a failed read, refuses the table's calls and asks for it again. Watches go on waiting,
    /// since refusing one would end its streams.
    fn load_again(&mut self, table: Tenure) {
        self.loader.want(table);
        for call in self.tables.take_calls(table.table_id) {
            self.turn_away(table.table_id, call, database_is_down());
        }
    }

    fn take_in(&mut self, table_id: TableId, stored: StoredTable) {
        let game = croupier_table::stored_game(&stored.settings);
        let record = Record::new(stored.settings.into(), stored.step);
        let mut resident = Resident::new(&game, record, stored.number, stored.due, self.now);
        resident.missed_outages = stored.outages.into();
        self.tables.set_state(table_id, State::Loaded(resident));
        // The table's first job gives its clocks back the time of the outage, and reports its real
        // deadline.
        self.tables.ring_by(table_id, self.now);
    }

    pub(super) fn park_idle_tables(&mut self) {
        let (now, park_after) = (self.now, self.settings.park_after);
        let (mut leaving, mut parking) = (Vec::new(), Vec::new());
        for (table_id, state) in self.tables.idle() {
            let resident = match state {
                State::Loaded(resident) => resident,
                State::Unreadable { since } if now - since < KEEP_UNREADABLE => continue,
                _ => {
                    leaving.push(table_id);
                    continue;
                }
            };
            let idle_for = now - resident.used_at;
            // Loading a table again reads the store, so all that it has written must be there.
            let is_stored = resident
                .last_batch
                .is_none_or(|number| self.batches.is_finished(number));
            if idle_for < KEEP_ENDED.min(park_after) || !is_stored {
                continue;
            }
            let is_far = |&deadline: &Millis| deadline > now + park_after.max(2 * LOAD_AHEAD);
            match resident.wake_at.filter(is_far) {
                _ if resident.status.is_over() => leaving.push(table_id),
                _ if idle_for < park_after || !resident.bots.is_empty() => {}
                Some(deadline) if resident.due == Some(Due::Parked(deadline)) => {
                    leaving.push(table_id)
                }
                // It leaves at a later sweep, once its deadline is stored.
                Some(_) => parking.push(table_id),
                None => {}
            }
        }
        for table_id in leaving {
            self.tables.remove(table_id);
        }
        for table_id in parking {
            if self.takes_requests() && !self.shards.is_paused() {
                self.submit(table_id, Work::Park);
            }
        }
    }

    pub(super) fn set_unreadable(&mut self, table_id: TableId, cause: &str) -> Refusal {
        tracing::error!(
            table_id = table_id.0,
            cause,
            "cannot run this table: it is left untouched, for another release or `admin abort`"
        );
        metrics::counter!("croupier_unreadable_tables_total").increment(1);
        self.tables
            .set_state(table_id, State::Unreadable { since: self.now });
        // The keeper passes the shard on if another engine has games or versions that this one lacks.
        self.shards.strand(table_id.shard());
        self.report_to_keeper();
        unreadable()
    }

    /// Refuses all but an abort.
    pub(super) fn begin_at_unreadable(&mut self, table: Tenure, work: Work) -> Progress {
        if let Some((reason, caller)) = work.as_abort() {
            return self.abort_from_summary(table, reason, caller);
        }
        self.turn_away(table.table_id, work, unreadable());
        Progress::Finished
    }

    /// Aborts a table whose state cannot be read, from what its row says of its seats.
    pub(super) fn abort_from_summary(
        &mut self,
        table: Tenure,
        reason: &str,
        caller: Caller,
    ) -> Progress {
        let call = Call {
            call_id: caller.call_id,
            request: Some(Request::Abort(reason.to_owned())),
            ..Call::default()
        };
        self.tables
            .put_back(table.table_id, Work::Call(caller.link, call));
        self.effects.push(Effect::Query(Query::Summary(table)));
        Progress::Begun
    }

    pub(super) fn on_summary(&mut self, table: Tenure, found: Option<Option<Box<TableSummary>>>) {
        if !self.shards.is_current(table) {
            return;
        }
        let table_id = table.table_id;
        let Some(Work::Call(
            link,
            Call {
                call_id,
                request: Some(Request::Abort(reason)),
                ..
            },
        )) = self.tables.next(table_id)
        else {
            unreachable!("the abort waits at the front of the queue");
        };
        let purpose = Purpose::Call(Caller { link, call_id });
        match self.rebuild(table_id, found) {
            Ok(rebuilt) => drop(self.abort_loaded(table, rebuilt, &reason, purpose)),
            Err(refusal) => self.refuse(table_id, purpose, refusal),
        }
        self.resume(table_id);
    }

    fn rebuild(
        &mut self,
        table_id: TableId,
        found: Option<Option<Box<TableSummary>>>,
    ) -> Result<Table, Refusal> {
        let summary = found.ok_or_else(database_is_down)?;
        let summary = *summary.ok_or_else(|| Refusal::no_such_table(table_id.0))?;
        if summary.info.status().is_over() {
            return Err(Refusal::new(Reason::GameState, "the game is over"));
        }
        let resident = Resident::new(
            &summary.info.game,
            Record::default(),
            summary.number,
            None,
            self.now,
        );
        let table = Table::from_info(summary.info, &summary.settings, summary.next_index);
        let table = table.map_err(|error| Refusal::new(Reason::GameState, error.to_string()))?;
        self.tables.set_state(table_id, State::Loaded(resident));
        Ok(table)
    }
}

fn unreadable() -> Refusal {
    Refusal::unavailable("this server cannot run the table's game or its version")
        .with("rule", link::UNREADABLE)
}

fn database_is_down() -> Refusal {
    Refusal::unavailable("the database is unavailable; try again shortly")
}
