//! The engines that the keeper sees, this one among them, and which of them have died.

use std::collections::BTreeMap;

use croupier_proto::{EngineId, stored::Catalog, time::Millis};
use croupier_store::Engine;

pub struct Peer {
    pub row: Engine,
    pub catalog: Catalog,
    /// Its beat has been seen to move.
    pub has_beaten: bool,
    /// How long its beat has stood still while ours went through.
    still_for: Millis,
}

#[derive(Default)]
pub struct Peers {
    peers: BTreeMap<EngineId, Peer>,
    /// When the engines' rows were last read. `None` if a query has failed since.
    read_at: Option<Millis>,
    failed_at: Option<Millis>,
}

impl Peers {
    pub fn iter(&self) -> impl Iterator<Item = &Peer> + Clone {
        self.peers.values()
    }

    pub fn get(&self, engine_id: EngineId) -> Option<&Peer> {
        self.peers.get(&engine_id)
    }

    /// Says whether this is the first failure since a success.
    pub fn on_failure(&mut self, now: Millis) -> bool {
        let is_first = self.read_at.take().is_some() || self.failed_at.is_none();
        self.failed_at = Some(now);
        is_first
    }

    /// Forgets every engine, since after a failover an id may stand for another one.
    pub fn forget(&mut self) {
        self.peers.clear();
    }

    pub fn update(
        &mut self,
        rows: Vec<Engine>,
        mut catalogs: BTreeMap<EngineId, Catalog>,
        lease: Millis,
        now: Millis,
    ) {
        // Time in which this engine could not beat either says nothing about the others.
        let watched = self.read_at.replace(now).map(|last| now - last);
        let watched = watched.filter(|&watched| watched < lease / 2);
        let mut before = std::mem::take(&mut self.peers);
        for row in rows {
            let engine_id = row.engine_id;
            let peer = match before.remove(&engine_id) {
                Some(old) => {
                    let is_still = old.row.beat == row.beat;
                    let more = watched.filter(|_| is_still);
                    Some(Peer {
                        row,
                        catalog: old.catalog,
                        has_beaten: old.has_beaten || !is_still,
                        still_for: more.map_or(0, |more| old.still_for + more),
                    })
                }
                None => catalogs.remove(&engine_id).map(|catalog| Peer {
                    row,
                    catalog,
                    has_beaten: false,
                    still_for: 0,
                }),
            };
            self.peers.extend(peer.map(|peer| (engine_id, peer)));
        }
    }

    /// An engine is dead once its session with the database has ended, or it has been silent for a
    /// lease. The fence makes a wrong verdict harmless.
    pub fn dead(&self, me: EngineId, lease: Millis, now: Millis) -> Vec<Engine> {
        // Ended sessions prove nothing for a lease after a failed query. What cut this engine off
        // may have ended the sessions of living engines too.
        let trusts_sessions = self.failed_at.is_none_or(|at| now - at >= lease);
        let others = self.iter().filter(|peer| peer.row.engine_id != me);
        let dead = others
            .filter(|peer| peer.still_for >= lease || trusts_sessions && peer.row.is_disconnected);
        dead.map(|peer| peer.row.clone()).collect()
    }
}
