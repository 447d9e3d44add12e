//! Which shards the dealer serves, and under which epochs.

use croupier_proto::{
    ByShard, Epoch, Shard, ShardSet, TableId,
    link::{LinkResponse, Ownership},
    time::Millis,
};
use croupier_store::{Fence, PastOutage};

use super::tenure::Tenure;
use crate::worker::protocol::Outage;

/// A shorter outage, such as a handover, is not worth storing for the tables that are parked.
const SHORTEST_STORED: Millis = 1_000;

#[derive(Clone, Copy, Default)]
struct State {
    serving: Option<Epoch>,
    /// The highest epoch that has ended. No epoch up to it is served again, though a lagging
    /// replica may offer one.
    ended: Option<Epoch>,
    /// Up to this epoch, what was done in memory may not be in the store, and is never shown.
    void: Option<Epoch>,
    outage: Outage,
    /// When its players were last known to be able to play.
    served_at: Option<Millis>,
    /// Under its latest epoch here, the shard had a table that this release cannot run.
    is_stranded: bool,
}

impl State {
    fn end_outage(&mut self, ended: Millis) {
        let began = self.served_at;
        self.outage = Outage { began, ended };
    }
}

#[derive(Default)]
pub struct Shards {
    states: ByShard<State>,
    /// `None` while the lease has lapsed: tables stay in memory, but nothing happens at them.
    valid_until: Option<Millis>,
    server_started: i64,
    served_at: Option<Millis>,
    /// What the lobbies were last told.
    announced: ByShard<Option<Epoch>>,
}

impl Shards {
    pub fn epoch(&self, shard: Shard) -> Option<Epoch> {
        self.states[shard].serving
    }

    /// `None` unless the table's shard is served.
    pub fn tenure(&self, table_id: TableId) -> Option<Tenure> {
        let epoch = self.epoch(table_id.shard())?;
        Some(Tenure { table_id, epoch })
    }

    pub fn is_current(&self, table: Tenure) -> bool {
        self.tenure(table.table_id) == Some(table)
    }

    pub fn served(&self) -> ShardSet {
        self.states.select(|state| state.serving.is_some())
    }

    pub fn fence(&self, epochs: ByShard<Option<Epoch>>) -> Box<Fence> {
        Box::new(Fence {
            epochs,
            server_started: self.server_started,
        })
    }

    pub fn server_started(&self) -> i64 {
        self.server_started
    }

    /// Returns whether the database's server has changed or restarted.
    pub fn set_server(&mut self, started: i64) -> bool {
        std::mem::replace(&mut self.server_started, started) != started
    }

    /// Whether this epoch has yet to be served or given up.
    pub fn is_ahead(&self, shard: Shard, epoch: Epoch) -> bool {
        Some(epoch) > self.states[shard].ended
    }

    /// The highest epoch under which anything may have been done.
    pub fn latest(&self, shard: Shard) -> Option<Epoch> {
        self.states[shard].serving.max(self.states[shard].ended)
    }

    /// Starts to serve a shard. `served_at` is from the lease. It is ignored if this engine also
    /// served the epoch before, and so knows better.
    pub fn begin(&mut self, shard: Shard, epoch: Epoch, served_at: Option<Millis>, now: Millis) {
        let state = &mut self.states[shard];
        if state.ended != Some(Epoch(epoch.0 - 1)) || state.served_at.is_none() {
            state.served_at = served_at;
        }
        (state.serving, state.is_stranded) = (Some(epoch), false);
        state.end_outage(now);
    }

    pub fn end(&mut self, shard: Shard, epoch: Epoch) {
        let state = &mut self.states[shard];
        (state.serving, state.ended) = (None, Some(epoch));
    }

    pub fn void(&mut self, shard: Shard, up_to: Epoch) {
        let void = &mut self.states[shard].void;
        *void = Some(up_to).max(*void);
    }

    pub fn is_void(&self, table: Tenure) -> bool {
        Some(table.epoch) <= self.states[table.table_id.shard()].void
    }

    pub fn strand(&mut self, shard: Shard) {
        self.states[shard].is_stranded = true;
    }

    pub fn stranded(&self) -> ShardSet {
        self.states.select(|state| state.is_stranded)
    }

    pub fn is_paused(&self) -> bool {
        self.valid_until.is_none()
    }

    pub fn renew(&mut self, valid_until: Millis, now: Millis) {
        self.valid_until = Some(valid_until).filter(|&until| until > now);
    }

    /// Says whether the lease has just lapsed.
    pub fn lapse(&mut self, now: Millis) -> bool {
        self.valid_until.take_if(|until| *until <= now).is_some()
    }

    pub fn last_outage(&self, shard: Shard) -> Outage {
        self.states[shard].outage
    }

    pub fn served_at(&self) -> Option<Millis> {
        self.served_at
    }

    /// Gives the outages that have ended since the last call, and should be stored.
    pub fn mark_served(&mut self, now: Millis) -> Vec<PastOutage> {
        self.served_at = Some(now);
        let mut outages: Vec<PastOutage> = Vec::new();
        for shard in Shard::all() {
            let state = &mut self.states[shard];
            if state.serving.is_none() {
                continue;
            }
            let Outage { began, ended } = state.outage;
            if state.served_at.replace(now) == began
                && let Some(began) = began.filter(|began| ended - began >= SHORTEST_STORED)
            {
                let (time, mut shards) = (began..ended, ShardSet::default());
                if let Some(index) = outages.iter().position(|outage| outage.time == time) {
                    shards = outages.swap_remove(index).shards;
                }
                shards.insert(shard);
                outages.push(PastOutage { shards, time });
            }
        }
        outages
    }

    pub fn end_outage(&mut self, now: Millis) {
        (self.states.0.iter_mut()).for_each(|state| state.end_outage(now));
    }

    pub fn announcement(&self) -> LinkResponse {
        let epochs = self.announced.0.map(Epoch::to_field).into();
        LinkResponse {
            ownership: Some(Ownership { epochs }),
            ..LinkResponse::default()
        }
    }

    /// Gives the announcement, if it has changed.
    pub fn announce(&mut self) -> Option<LinkResponse> {
        let epochs = ByShard::from_fn(|shard| self.epoch(shard).filter(|_| !self.is_paused()));
        (std::mem::replace(&mut self.announced, epochs) != epochs).then(|| self.announcement())
    }
}
