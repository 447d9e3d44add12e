//! Starting and ending the service of shards, as the lease keeper says.

use croupier_proto::{Epoch, Shard, ShardSet};

use super::{Dealer, Effect, queries::Query};
use crate::lease::{Held, Hold};

impl Dealer {
    pub(super) fn follow_leases(&mut self, held: &Held) {
        // After a failover of the database, the tables in memory may be ahead of it.
        let may_be_ahead = self.shards.set_server(held.server_started);
        let mut lost = Vec::new();
        for (shard, hold) in held.shards.iter() {
            // This covers a shard that is being handed over, whose last writes are still to be made.
            if may_be_ahead && let Some(latest) = self.shards.latest(shard) {
                self.discard_writes(shard, latest);
            }
            let serving = self.shards.epoch(shard);
            let is_lost = may_be_ahead || hold.epoch() != serving;
            lost.extend(serving.filter(|_| is_lost).map(|epoch| (shard, epoch)));
        }
        self.void_epochs(&lost);

        let (mut released, mut gained) = (Vec::new(), ShardSet::default());
        for (shard, &hold) in held.shards.iter() {
            match hold {
                Hold::Release(epoch) if self.shards.is_ahead(shard, epoch) => {
                    released.push((shard, epoch));
                }
                Hold::Keep(epoch)
                    if self.shards.is_ahead(shard, epoch) && self.shards.epoch(shard).is_none() =>
                {
                    self.discard_writes(shard, Epoch(epoch.0 - 1));
                    self.shards
                        .begin(shard, epoch, held.served_at[shard], self.now);
                    gained.insert(shard);
                }
                _ => {}
            }
        }
        self.end_epochs(&released);
        self.loader.recover(gained);

        let was_paused = self.shards.is_paused();
        self.shards.renew(held.valid_until, self.now);
        if was_paused && !self.shards.is_paused() {
            self.end_outage();
        }
        self.announce();
        self.note_service();
    }

    /// Notes that players can play now. An outage is measured from the last such moment.
    pub(super) fn note_service(&mut self) {
        if self.is_in_service() {
            let outages = self.shards.mark_served(self.now).into_iter();
            (self.effects).extend(outages.map(|outage| Effect::Query(Query::NoteOutage(outage))));
        }
    }

    pub(super) fn check_lease(&mut self) {
        if self.shards.lapse(self.now) {
            tracing::warn!("the lease has lapsed: tables wait until it is renewed");
            self.announce();
        }
    }

    /// Has every table give back the time in which its players could not play.
    pub(super) fn end_outage(&mut self) {
        self.shards.end_outage(self.now);
        self.tables.ring_all(self.now);
    }

    /// Ends these epochs, and drops whatever they have yet to write or say.
    pub(super) fn void_epochs(&mut self, leases: &[(Shard, Epoch)]) {
        for &(shard, epoch) in leases {
            // A staked commit may report a failure late, when the shard is already served under a
            // newer epoch.
            if self.shards.epoch(shard).is_none_or(|now| now == epoch) {
                self.discard_writes(shard, epoch);
            }
        }
        let is_served = |&(shard, epoch): &(Shard, Epoch)| self.shards.epoch(shard) == Some(epoch);
        let served: Vec<_> = leases.iter().copied().filter(is_served).collect();
        self.end_epochs(&served);
        self.announce();
    }

    fn discard_writes(&mut self, shard: Shard, up_to: Epoch) {
        self.shards.void(shard, up_to);
        self.batches.open.discard(shard, up_to);
    }

    /// Stops serving these epochs. The keeper is told once the open batch is committed.
    fn end_epochs(&mut self, leases: &[(Shard, Epoch)]) {
        if leases.is_empty() {
            return;
        }
        for &(shard, epoch) in leases {
            self.shards.end(shard, epoch);
        }
        self.batches.open.releases.extend(leases);
        let served = self.shards.served();
        self.watchers.retain(served);
        for (table_id, work) in self.tables.retain(served) {
            self.admit(table_id, work);
        }
    }

    fn announce(&mut self) {
        if let Some(announcement) = self.shards.announce() {
            let shards = self.shards.served().len();
            tracing::debug!(shards, "ownership has changed");
            metrics::gauge!("croupier_shards").set(shards as f64);
            let sends = self
                .links
                .iter()
                .map(|&link| Effect::Send(link, announcement.clone()));
            self.effects.extend(sends);
        }
    }
}
