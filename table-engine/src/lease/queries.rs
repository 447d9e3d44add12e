//! What the lease keeper asks of the store, and what it is answered.

use std::collections::BTreeMap;

use croupier_proto::{EngineId, stored::Catalog};
use croupier_store::{Beat, Engine, Lease, LeaseVersion, Result, Store};

pub enum Query {
    Register(String, Catalog),
    /// Without a beat it only reads.
    Beat(EngineId, Option<Beat>, Known),
    /// Frees the shards of these engines, unless they have beaten since.
    Remove(Vec<Engine>, Known),
    /// Gives leases to new owners. The key is the new owner, or `None` to free them.
    Reassign(BTreeMap<Option<EngineId>, Vec<Lease>>, Known),
}

/// What need not be read again.
pub struct Known {
    pub version: Option<LeaseVersion>,
    pub catalogs: Vec<EngineId>,
}

pub enum Outcome {
    Registered(EngineId),
    /// Another engine has removed this one's row.
    JudgedDead,
    Beaten(LeaseVersion, Roster),
    /// After a removal or a reassignment.
    Changed(Roster),
}

pub struct Roster {
    /// `None` if the leases have not changed.
    pub leases: Option<Vec<Lease>>,
    pub engines: Vec<Engine>,
    /// The catalogs of the engines that the keeper did not know yet.
    pub catalogs: BTreeMap<EngineId, Catalog>,
}

impl Query {
    pub async fn run(self, store: &Store) -> Result<Outcome> {
        let known = match self {
            Self::Register(address, catalog) => {
                let engine_id = store.register_engine(&address, &catalog).await?;
                return Ok(Outcome::Registered(engine_id));
            }
            Self::Beat(engine_id, beat, known) => {
                let version = match beat {
                    Some(beat) => store.beat(engine_id, beat).await?,
                    None => store.lease_version(engine_id).await?,
                };
                let Some(version) = version else {
                    return Ok(Outcome::JudgedDead);
                };
                let roster = read_roster(store, known.version != Some(version), &known).await?;
                return Ok(Outcome::Beaten(version, roster));
            }
            Self::Remove(engines, known) => {
                for engine in &engines {
                    store.remove_engine(engine).await?;
                }
                known
            }
            Self::Reassign(moves, known) => {
                for (owner, leases) in moves {
                    store.reassign(&leases, owner).await?;
                }
                known
            }
        };
        Ok(Outcome::Changed(read_roster(store, true, &known).await?))
    }
}

async fn read_roster(store: &Store, with_leases: bool, known: &Known) -> Result<Roster> {
    // Leases are read first, so that an owner who is missing from the engines has really gone.
    let leases = match with_leases {
        true => Some(store.leases().await?),
        false => None,
    };
    let (engines, mut catalogs) = (store.engines().await?, BTreeMap::new());
    for &Engine { engine_id, .. } in &engines {
        if !known.catalogs.contains(&engine_id) {
            catalogs.extend(
                store
                    .catalog(engine_id)
                    .await?
                    .map(|found| (engine_id, found)),
            );
        }
    }
    Ok(Roster {
        leases,
        engines,
        catalogs,
    })
}
