//! Which tables are read from the store next. One read is under way at a time.

use std::collections::VecDeque;

use croupier_proto::{ShardSet, TableId, time::Millis};

use super::{queries::Query, tenure::Tenure};

const TABLES_A_LOAD: usize = 500;
const PAUSE_AFTER_FAILURE: Millis = 250;
/// A parked table is loaded this long before its deadline.
pub const LOAD_AHEAD: Millis = 2_000;

#[derive(Default)]
pub struct Loader {
    /// The tables that a call or a watch waits for. They come first.
    wanted: VecDeque<Tenure>,
    /// The tables whose timers are due, or that the last owner had in memory. Some may be loaded already.
    due: VecDeque<TableId>,
    /// The shards whose active tables have yet to be asked for.
    unscanned: ShardSet,
    loading: Vec<Tenure>,
    is_polling: bool,
    paused_until: Millis,
}

impl Loader {
    pub fn want(&mut self, table: Tenure) {
        self.wanted.push_back(table);
    }

    /// Arranges to load every table that these shards' last owner had in memory.
    pub fn recover(&mut self, shards: ShardSet) {
        self.unscanned.0 |= shards.0;
    }

    pub fn retry_at(&self, now: Millis) -> Option<Millis> {
        Some(self.paused_until).filter(|&time| time > now)
    }

    pub fn scan(&mut self, served: ShardSet, now: Millis) -> Option<Query> {
        let shards =
            (now >= self.paused_until).then(|| std::mem::take(&mut self.unscanned) & served);
        shards
            .filter(|shards| !shards.is_empty())
            .map(Query::Active)
    }

    pub fn on_active(&mut self, shards: ShardSet, found: Option<Vec<TableId>>, now: Millis) {
        match found {
            Some(table_ids) => self.due.extend(table_ids),
            None => {
                self.recover(shards);
                self.paused_until = now + PAUSE_AFTER_FAILURE;
            }
        }
    }

    pub fn poll_parked(&mut self, shards: ShardSet, now: Millis) -> Option<Query> {
        let may_poll = self.due.is_empty() && !std::mem::replace(&mut self.is_polling, true);
        may_poll.then_some(Query::Due(shards, now + LOAD_AHEAD))
    }

    pub fn on_due(&mut self, found: Option<Vec<TableId>>) {
        self.is_polling = false;
        self.due.extend(found.unwrap_or_default());
    }

    /// The next read, if one can start. `claim` is called for each table that is due, and returns
    /// `None` if it needs no loading.
    pub fn load(
        &mut self,
        now: Millis,
        mut claim: impl FnMut(TableId) -> Option<Tenure>,
    ) -> Option<Query> {
        if !self.loading.is_empty() || now < self.paused_until {
            return None;
        }
        let wanted = self.wanted.len().min(TABLES_A_LOAD);
        self.loading.extend(self.wanted.drain(..wanted));
        while self.loading.len() < TABLES_A_LOAD
            && let Some(table_id) = self.due.pop_front()
        {
            self.loading.extend(claim(table_id));
        }
        let table_ids: Vec<_> = self.loading.iter().map(|table| table.table_id).collect();
        (!table_ids.is_empty()).then_some(Query::Load(table_ids))
    }

    /// Gives the tables that the read was for.
    pub fn on_loaded(&mut self, has_failed: bool, now: Millis) -> Vec<Tenure> {
        if has_failed {
            self.paused_until = now + PAUSE_AFTER_FAILURE;
        }
        std::mem::take(&mut self.loading)
    }
}
