//! The lease keeper. It does no IO and reads no clock.
//!
//! A *round* is a heartbeat, and then at most a few changes: removing the dead, and reassigning
//! shards. Each query answers with the engines and the leases, from which the next one is decided.

use std::collections::BTreeMap;

use croupier_proto::{ByShard, EngineId, Epoch, SHARDS, stored::Catalog, time::Millis};
use croupier_store::{Beat, Engine, Lease, LeaseVersion};

use super::{
    Effect, Held, Hold, Input, Standing, Status,
    peers::Peers,
    plan::{Member, plan},
    queries::{Known, Outcome, Query, Roster},
};

const BEATS_A_LEASE: Millis = 6;
/// The least time between two rounds, however often the keeper is nudged.
const LEAST_PAUSE: Millis = 10;
/// The time between the beats of an engine that rests. An outage may seem longer by this much.
const LONGEST_REST: Millis = 30_000;

pub struct Keeper {
    lease: Millis,
    /// Where lobbies find the engine. Empty for `serve`.
    address: String,
    catalog: Catalog,
    engine_id: Option<EngineId>,
    is_leaving: bool,
    is_unreached: bool,
    status: Status,
    /// By shard: up to this epoch, the dealer will write no more.
    spent: ByShard<Option<Epoch>>,

    peers: Peers,
    leases: Vec<Lease>,
    version: Option<LeaseVersion>,

    /// `None` between rounds.
    round: Option<Round>,
    next_round: Millis,
    last_round_ended: Millis,
    /// When the last round began whose beat went through.
    beat_at: Millis,
    /// The next round is wanted at once.
    is_nudged: bool,
}

#[derive(Clone, Copy, Default)]
struct Round {
    started: Millis,
    /// The round only reads, and writes no beat.
    is_resting: bool,
    has_removed: bool,
    has_reassigned: bool,
    /// The engine's own row is being removed, and this is why.
    farewell: Option<Standing>,
}

impl Keeper {
    /// `address` is where lobbies find the engine. Without one it takes every shard, or is barred.
    pub fn new(lease: Millis, address: Option<String>, catalog: Catalog, now: Millis) -> Self {
        Self {
            lease,
            address: address.unwrap_or_default(),
            catalog,
            engine_id: None,
            is_leaving: false,
            is_unreached: false,
            status: Status::default(),
            spent: ByShard::default(),
            peers: Peers::default(),
            leases: Vec::new(),
            version: None,
            round: None,
            next_round: now,
            last_round_ended: now,
            beat_at: now,
            is_nudged: false,
        }
    }

    /// When to call [`Self::poll`]. `None` while a query is under way.
    pub fn wake_at(&self) -> Option<Millis> {
        let earliest = self.last_round_ended + LEAST_PAUSE;
        let planned = if self.is_nudged {
            earliest
        } else {
            self.next_round
        };
        self.round.is_none().then_some(planned.max(earliest))
    }

    pub fn poll(&mut self, now: Millis) -> Option<Effect> {
        self.wake_at().filter(|&at| at <= now)?;
        (self.next_round, self.is_nudged) = (now + self.lease / BEATS_A_LEASE, false);
        self.round = Some(Round {
            started: now,
            is_resting: self.may_rest() && now - self.beat_at < LONGEST_REST,
            ..Round::default()
        });
        Some(Effect::Query(self.heartbeat()))
    }

    pub fn handle(&mut self, input: Input, now: Millis) -> Vec<Effect> {
        match input {
            Input::Status(status) => {
                self.is_nudged |= status.stranded.0 & !self.status.stranded.0 != 0;
                self.status = status;
            }
            Input::Spent(epochs) => {
                for (shard, epoch) in epochs {
                    self.spent[shard] = self.spent[shard].max(Some(epoch));
                }
                self.is_nudged = true;
            }
            Input::Nudge => self.is_nudged = true,
            Input::Leave => (self.is_leaving, self.is_nudged) = (true, true),
            Input::Store(outcome) => {
                let mut effects = Vec::new();
                match self.on_outcome(outcome, now, &mut effects) {
                    Some(query) => effects.push(Effect::Query(query)),
                    None => (self.round, self.last_round_ended) = (None, now),
                }
                return effects;
            }
        }
        Vec::new()
    }

    /// Whether the engine may skip its beats, which only other engines need. One that is alone and
    /// idle just looks out for a newcomer. That is safe, since a newcomer waits a whole lease
    /// before it takes silence for death.
    fn may_rest(&self) -> bool {
        let is_idle = self.status.is_linked && self.status.tables_in_memory == 0;
        let is_said = |row: &Engine| row.is_linked() && row.tables_in_memory == 0;
        let mut rows = self.peers.iter().map(|peer| &peer.row);
        let is_alone = rows.next().is_some_and(is_said) && rows.next().is_none();
        is_idle && is_alone && !self.is_leaving
    }

    fn heartbeat(&self) -> Query {
        let beat = Beat {
            is_linked: self.status.is_linked,
            leaving: self.is_leaving,
            tables_in_memory: self.status.tables_in_memory,
            served_at: self.status.served_at,
        };
        let is_resting = self.round.is_some_and(|round| round.is_resting);
        let beat = (!is_resting || !self.may_rest()).then_some(beat);
        match self.engine_id {
            Some(engine_id) => Query::Beat(engine_id, beat, self.known()),
            None => Query::Register(self.address.clone(), self.catalog.clone()),
        }
    }

    fn known(&self) -> Known {
        Known {
            version: self.version,
            catalogs: self.peers.iter().map(|peer| peer.row.engine_id).collect(),
        }
    }

    /// Gives the round's next query.
    fn on_outcome(
        &mut self,
        outcome: croupier_store::Result<Outcome>,
        now: Millis,
        effects: &mut Vec<Effect>,
    ) -> Option<Query> {
        let roster = match outcome {
            Ok(Outcome::Registered(engine_id)) => {
                self.engine_id = Some(engine_id);
                return Some(self.heartbeat());
            }
            Ok(Outcome::JudgedDead) => return self.start_afresh(effects),
            Ok(Outcome::Beaten(version, roster)) => {
                self.version = Some(version);
                if let Some(round) = self.round.filter(|round| !round.is_resting) {
                    self.beat_at = round.started;
                }
                roster
            }
            Ok(Outcome::Changed(roster)) => roster,
            Err(error) => {
                if self.peers.on_failure(now) {
                    tracing::error!(%error, "heartbeats are failing");
                }
                return None;
            }
        };
        let Roster {
            leases,
            engines,
            catalogs,
        } = roster;
        self.peers.update(engines, catalogs, self.lease, now);
        self.is_nudged |= self.round?.is_resting && !self.may_rest();
        if let Some(leases) = leases {
            self.leases = leases;
        }
        self.decide(now, effects)
    }

    fn start_afresh(&mut self, effects: &mut Vec<Effect>) -> Option<Query> {
        let engine_id = self.engine_id.take().map(|id| id.0);
        tracing::warn!(engine_id, "this engine was judged dead, and starts afresh");
        effects.push(Effect::Dealer(Held::nothing(Standing::Unready)));
        self.peers.forget();
        Some(self.heartbeat())
    }

    fn decide(&mut self, now: Millis, effects: &mut Vec<Effect>) -> Option<Query> {
        let (me, mut round) = (self.engine_id?, self.round?);
        let Some(own_row) = self.peers.get(me).map(|peer| peer.row.clone()) else {
            effects.extend([Effect::Dealer(Held::nothing(round.farewell?)), Effect::Left]);
            return None;
        };
        // A replica that never heard of this engine can give its id to another.
        if own_row.address != self.address {
            return self.start_afresh(effects);
        }
        let dead = self.peers.dead(me, self.lease, now);
        let query = if !dead.is_empty() && !std::mem::replace(&mut round.has_removed, true) {
            for Engine {
                engine_id, address, ..
            } in &dead
            {
                let engine_id = engine_id.0;
                tracing::warn!(
                    engine_id,
                    address,
                    "an engine has died: its shards are free"
                );
            }
            Some(Query::Remove(dead, self.known()))
        } else if round.farewell.is_some() {
            None
        } else if let Some(is_barred) = self.rival(me) {
            round.farewell = (is_barred || self.is_leaving).then_some(Standing::Barred);
            round
                .farewell
                .map(|_| Query::Remove(vec![own_row], self.known()))
        } else {
            self.share_out(own_row, &mut round, effects)
        };
        self.round = Some(round);
        query
    }

    /// `serve` shares its database with no other engine.
    fn shares_with(&self, other: &Engine) -> bool {
        Some(other.engine_id) == self.engine_id
            || !(self.address.is_empty() || other.address.is_empty())
    }

    /// `None` unless an older engine cannot share the database with this one. Then it says whether
    /// that engine is known to be alive.
    fn rival(&self, me: EngineId) -> Option<bool> {
        let mut older = self.peers.iter().filter(|peer| peer.row.engine_id < me);
        let rival = older.find(|peer| !self.shares_with(&peer.row))?;
        Some(rival.has_beaten)
    }

    /// Tells the dealer what it holds, claims free shards, and passes on those that are spent.
    fn share_out(
        &mut self,
        own_row: Engine,
        round: &mut Round,
        effects: &mut Vec<Effect>,
    ) -> Option<Query> {
        let me = Some(own_row.engine_id);
        let rows: Vec<Engine> = self.peers.iter().map(|peer| peer.row.clone()).collect();
        self.set_unreached(own_row.is_unreached(&rows));
        let members = self.peers.iter().filter(|peer| {
            !peer.row.leaving && self.shares_with(&peer.row) && !peer.row.is_unreached(&rows)
        });
        let members = members.map(|peer| Member {
            engine_id: peer.row.engine_id,
            is_known: peer.row.is_known(),
            catalog: &peer.catalog,
        });
        let leases = ByShard::from_fn(|shard| self.leases[shard.index()]);
        let own = leases.select(|lease| lease.owner == me);
        let owners = ByShard::from_fn(|shard| leases[shard].owner);
        let plan = plan(
            owners,
            &members.collect::<Vec<_>>(),
            self.status.stranded & own,
        );

        let is_ready = match self.address.is_empty() {
            true => own.len() == SHARDS,
            false => own_row.is_known() && !self.is_unreached,
        };
        effects.push(Effect::Dealer(Box::new(Held {
            shards: ByShard::from_fn(|shard| match (own.contains(shard), plan[shard] == me) {
                (false, _) => Hold::No,
                (true, true) => Hold::Keep(leases[shard].epoch),
                (true, false) => Hold::Release(leases[shard].epoch),
            }),
            served_at: ByShard::from_fn(|shard| leases[shard].served_at),
            valid_until: round.started + self.lease,
            standing: match is_ready && !self.is_leaving {
                true => Standing::Ready,
                false => Standing::Unready,
            },
            server_started: self.version?.server_started,
        })));

        let mut moves: BTreeMap<Option<EngineId>, Vec<Lease>> = BTreeMap::new();
        for (shard, &lease) in leases.iter() {
            let is_free = lease
                .owner
                .and_then(|owner| self.peers.get(owner))
                .is_none();
            let is_spent = own.contains(shard) && self.spent[shard] >= Some(lease.epoch);
            if is_spent || is_free && plan[shard] == me {
                moves.entry(plan[shard]).or_default().push(lease);
            }
        }
        if !moves.is_empty() && !std::mem::replace(&mut round.has_reassigned, true) {
            return Some(Query::Reassign(moves, self.known()));
        }
        round.farewell = (own_row.leaving && own.is_empty()).then_some(Standing::Unready);
        round
            .farewell
            .map(|_| Query::Remove(vec![own_row], self.known()))
    }

    fn set_unreached(&mut self, is_unreached: bool) {
        if !std::mem::replace(&mut self.is_unreached, is_unreached) && is_unreached {
            tracing::warn!(
                address = self.address,
                "no lobby reaches this engine, so it takes no shards: check --advertise, the \
                 cluster secret and the settings for TLS"
            );
        }
    }
}
