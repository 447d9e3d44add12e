//! The group commit, and the commits of staked steps beside it.
//!
//! A staked join or leave commits with its chips in a transaction of its own, since in a group
//! commit players' rows could deadlock. Its table waits meanwhile, and takes the step only once it
//! is in, so a join that the player cannot afford needs no undoing.

use std::mem;

use croupier_proto::{
    ByShard, Epoch, PlayerId, Refusal, ShardSet, TableId,
    link::{Reply, reply::Answer},
};
use croupier_store::{Result, Staked, Transfer, Writes};

use super::{
    Dealer, Effect, LinkId,
    batch::{Batch, Item},
    purpose::Purpose,
    queries::Query,
    resident::StakedStep,
    tenure::{Tenure, only},
};
use crate::{lease, worker::protocol::Done};

/// While workers owe this many reports, a batch waits a little so that more of them share its commit.
const MANY_JOBS: usize = 32;

impl Dealer {
    /// Says something about a table, once all that came before it is committed.
    pub(super) fn say(&mut self, link: LinkId, table_id: TableId, item: Item) {
        self.batches
            .open
            .say(self.shards.tenure(table_id), link, item);
    }

    /// Holds back the open batch until the store has confirmed that the table is still this engine's.
    /// Another may have taken it over and played on, and what this one says would then be out of date.
    pub(super) fn confirm_tenure(&mut self, table_id: TableId) {
        if let Some(table) = self.shards.tenure(table_id) {
            self.batches.open.epochs[table_id.shard()] = Some(table.epoch);
        }
    }

    pub(super) fn reply(&mut self, link: LinkId, call_id: u64, table_id: TableId, answer: Answer) {
        match &answer {
            Answer::Refusal(error) if !error.retry => self.confirm_tenure(table_id),
            Answer::Snapshot(_) => self.confirm_tenure(table_id),
            _ => {}
        }
        let answer = Some(answer);
        self.say(link, table_id, Item::Reply(Reply { call_id, answer }));
    }

    pub(super) fn flush(&mut self) {
        if self.pool.load() >= MANY_JOBS && self.batches.gathers(self.now) {
            return;
        }
        self.batches.gathers_until = None;
        while let Some(mut batch) = self.batches.close() {
            if batch.epochs.iter().all(|(_, epoch)| epoch.is_none()) {
                self.finish(batch);
            } else {
                let (fence, writes) = (
                    self.shards.fence(batch.epochs),
                    mem::take(&mut batch.writes),
                );
                self.packer.count_steps(writes.steps.len());
                self.effects
                    .push(Effect::Query(Query::Commit(fence, writes)));
                self.batches.begin_commit(batch);
            }
        }
    }

    pub(super) fn on_committed(&mut self, held: Result<ShardSet>) {
        let batch = self.batches.end_commit();
        self.give_up_uncertain_shards(&batch.epochs, held);
        self.finish(batch);
    }

    /// Ends the epoch of each shard whose writes may not have landed. Its tables are then loaded
    /// from the store again.
    pub(super) fn give_up_uncertain_shards(
        &mut self,
        epochs: &ByShard<Option<Epoch>>,
        held: Result<ShardSet>,
    ) {
        let held = held.unwrap_or_else(|error| {
            tracing::error!(%error, "a commit failed; check that the database is up and has free space");
            ShardSet::default()
        });
        let lost = epochs.iter().filter(|(shard, _)| !held.contains(*shard));
        let lost: Vec<_> = lost
            .filter_map(|(shard, epoch)| Some((shard, (*epoch)?)))
            .collect();
        if !lost.is_empty() {
            metrics::counter!("croupier_commit_failures_total").increment(1);
            self.void_epochs(&lost);
        }
    }

    fn finish(&mut self, mut batch: Batch) {
        metrics::counter!("croupier_moves_total").increment(batch.moves);
        batch.take_responses(
            |table| self.shards.is_void(table),
            |link, response| self.effects.push(Effect::Send(link, response)),
        );
        if !batch.releases.is_empty() {
            self.report_to_keeper();
            self.effects
                .push(Effect::Keeper(lease::Input::Spent(batch.releases)));
        }
        for table in batch.staked {
            self.commit_staked(table);
        }
        for order in batch.erasures {
            self.erase_part(order);
        }
    }

    /// Holds a step back until it can be committed with its chips. `chips` is negative for a stake.
    pub(super) fn set_aside_staked(
        &mut self,
        table: Tenure,
        (player_id, chips): (PlayerId, i64),
        purpose: Purpose,
        mut done: Box<Done>,
    ) {
        let (table_id, time, mut writes) = (table.table_id, self.now, Writes::default());
        writes.webhooks = self.webhooks(table_id, &done);
        let resident = self.tables.resident(table_id);
        resident.write(table_id, &mut done, &mut writes, time);
        resident.cached_in = None;
        let transfer = Transfer {
            table_id,
            player_id,
            chips,
            time,
        };
        resident.staked = Some(Box::new(StakedStep {
            purpose,
            done,
            writes,
            transfer,
        }));
        self.batches.open.staked.push(table);
    }

    fn commit_staked(&mut self, table: Tenure) {
        if !self.shards.is_current(table) {
            return;
        }
        let fence = self.shards.fence(only(table));
        let staked = self.tables.resident(table.table_id).staked.as_mut();
        let staked = staked.expect("the table waits for its staked step");
        let writes = mem::take(&mut staked.writes);
        let query = Query::CommitStaked(table, fence, writes, staked.transfer);
        self.effects.push(Effect::Query(query));
    }

    /// If the epoch ends first the call gets no answer, and the lobby sends it to the next owner.
    pub(super) fn on_staked(&mut self, table: Tenure, outcome: Result<Staked>) {
        let is_committed = match outcome {
            Ok(Staked::Committed) => true,
            Ok(Staked::NoChips) => false,
            failure => {
                let held = failure.map(|_| ShardSet::default());
                return self.give_up_uncertain_shards(&only(table), held);
            }
        };
        if !self.shards.is_current(table) {
            return;
        }
        let staked = self.tables.resident(table.table_id).staked.take();
        let staked = *staked.expect("the table waits for its staked step");
        if is_committed {
            self.accept(table, staked.purpose, staked.done);
        } else {
            let refusal = Refusal::no_chips(-staked.transfer.chips);
            self.refuse(table.table_id, staked.purpose, refusal);
        }
        self.resume(table.table_id);
    }
}
