//! Finding the engines, and the games that they all have, in the database.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use croupier_proto::{EngineId, Refusal, stored::Catalog};
use croupier_store::Engine;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Engines,
    link::Dialer,
    offers::{Offer, Offers},
};

const RETRY_AFTER: Duration = Duration::from_millis(250);
/// The lobby's poll tells of a change at once, but not of one that is undone before the next poll.
const READ_AGAIN_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Directory {
    pub offers: Offers,
    pub database_is_up: bool,
    /// As the lobby's last poll gave it. `None` if that has failed.
    pub digest: Option<u64>,
    /// The catalog of each engine that is not leaving.
    catalogs: BTreeMap<EngineId, Arc<Catalog>>,
}

impl Engines {
    /// Reads the engines and games whenever they change. Given a dialer, it also keeps a link to each engine.
    pub(super) async fn follow_directory(self, dialer: Option<Dialer>) {
        let mut links: HashMap<String, AbortOnDropHandle<()>> = HashMap::new();
        loop {
            let Some(engines) = self.read_directory().await else {
                sleep(RETRY_AFTER).await;
                continue;
            };
            if let Some(dialer) = &dialer {
                links.retain(|address, _| engines.iter().any(|engine| engine.address == *address));
                for engine in engines
                    .into_iter()
                    .filter(|engine| !engine.address.is_empty())
                {
                    links.entry(engine.address).or_insert_with_key(|address| {
                        AbortOnDropHandle::new(tokio::spawn(
                            self.clone().keep_link(dialer.clone(), address.clone()),
                        ))
                    });
                }
            }
            let _ = timeout(READ_AGAIN_AFTER, self.0.directory_changed.notified()).await;
        }
    }

    pub(super) async fn read_directory(&self) -> Option<Vec<Engine>> {
        let engines = self.read_engines().await;
        let was_up =
            std::mem::replace(&mut self.0.directory.lock().database_is_up, engines.is_ok());
        if was_up
            && !self.0.store.is_closed()
            && let Err(error) = &engines
        {
            tracing::error!(%error, "the database is unreachable");
        }
        engines.ok()
    }

    async fn read_engines(&self) -> croupier_store::Result<Vec<Engine>> {
        let engines = self.0.store.engines().await?;
        let known = self.0.directory.lock().catalogs.clone();
        let mut catalogs = BTreeMap::new();
        for &Engine { engine_id, .. } in engines.iter().filter(|engine| !engine.leaving) {
            let catalog = match known.get(&engine_id) {
                Some(catalog) => Some(catalog.clone()),
                None => self.0.store.catalog(engine_id).await?.map(Arc::new),
            };
            catalogs.extend(catalog.map(|catalog| (engine_id, catalog)));
        }
        if !catalogs.is_empty() && !catalogs.keys().eq(known.keys()) {
            let mut directory = self.0.directory.lock();
            directory.offers.set_compiled_in(common_games(&catalogs));
            directory.catalogs = catalogs;
        }
        self.read_published().await?;
        Ok(engines)
    }
}

/// The games that every engine has, as the oldest engine describes them.
fn common_games(catalogs: &BTreeMap<EngineId, Arc<Catalog>>) -> Vec<Offer> {
    let has = |catalog: &Catalog, key: &str| catalog.games.iter().any(|game| game.game == key);
    let games = catalogs.values().take(1).flat_map(|oldest| &oldest.games);
    let common = games.filter(|game| catalogs.values().all(|catalog| has(catalog, &game.game)));
    let offers = common.map(|game| Offer::new(game.clone(), String::new()));
    offers.collect()
}

impl Engines {
    /// Whether any engine has a game of this name. That cannot be known while none runs.
    pub(crate) fn is_compiled_in(&self, name: &str) -> Result<bool, Refusal> {
        let catalogs = &self.0.directory.lock().catalogs;
        if catalogs.is_empty() {
            return Err(Refusal::unavailable(
                "no engine is running; try again shortly",
            ));
        }
        let mut games = catalogs.values().flat_map(|catalog| &catalog.games);
        Ok(games.any(|game| game.game.eq_ignore_ascii_case(name)))
    }
}
