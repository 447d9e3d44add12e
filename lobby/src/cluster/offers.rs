//! The games on offer, with their pages: those that every engine has, and those that are published.

use std::sync::Arc;

use bytes::Bytes;
use croupier_proto::{
    link::{Call, call::Request},
    stored::CatalogGame,
    v1::{Game, Teams},
};
use sha2::{Digest, Sha256};

use super::Engines;

#[derive(Clone)]
pub struct Offer {
    game: Game,
    page: Bytes,
}

/// The hash by which a module, or a page that is compiled in, is named.
pub fn hash(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digest = hasher.finalize();
    digest[..16].iter().map(|it| format!("{it:02x}")).collect()
}

fn page_path(name: &str) -> String {
    format!("games/{name}.js")
}

impl Offer {
    /// `module` is empty for a game that is compiled in.
    pub fn new(stored: CatalogGame, module: String) -> Self {
        let page_path = match (&*stored.page, &*module) {
            ("", _) => String::new(),
            (page, "") => page_path(&hash(&[page])),
            (_, module) => page_path(module),
        };
        let teams = stored.teams.into_iter().map(|stored| Teams {
            slot_count: stored.teams.len() as u32,
            teams: stored.teams,
        });
        let game = Game {
            game: stored.game,
            min_slots: stored.min_slots,
            max_slots: stored.max_slots,
            options_schema: stored.options_schema,
            view_schema: stored.view_schema,
            event_schema: stored.event_schema,
            setup_schema: stored.setup_schema,
            teams: teams.collect(),
            on_timeout: stored.on_timeout,
            undo: stored.undo,
            module,
            page_path,
        };
        let page = stored.page.into();
        Self { game, page }
    }
}

#[derive(Default)]
pub struct Offers {
    compiled_in: Vec<Offer>,
    published: Vec<Offer>,
    /// The games of both lists, as clients see them.
    pub games: Arc<[Game]>,
}

impl Offers {
    pub fn set_compiled_in(&mut self, offers: Vec<Offer>) {
        self.compiled_in = offers;
        self.list();
    }

    /// A game that is compiled in comes before a published one of its name, as it does in the engines.
    fn list(&mut self) {
        let is_own = |name: &str| {
            (self.compiled_in.iter()).all(|it| !it.game.game.eq_ignore_ascii_case(name))
        };
        let published = self.published.iter().filter(|it| is_own(&it.game.game));
        let all = self.compiled_in.iter().chain(published);
        self.games = all.map(|offer| offer.game.clone()).collect();
    }
}

impl Engines {
    pub(crate) async fn read_published(&self) -> croupier_store::Result<()> {
        // One read runs at a time, so that an older answer cannot replace a newer one.
        let _turn = self.0.reading_published.lock().await;
        let current = self.0.store.published_games().await?;
        let known = self.0.directory.lock().offers.published.clone();
        let modules = current.into_iter().map(|(_, module)| module);
        if modules.clone().eq(known.iter().map(|it| &*it.game.module)) {
            return Ok(());
        }
        let mut published = Vec::new();
        for module in modules {
            published.extend(match known.iter().find(|it| it.game.module == module) {
                Some(offer) => Some(offer.clone()),
                None => (self.0.store.module_description(&module).await?)
                    .map(|it| Offer::new(it, module)),
            });
        }
        let offers = &mut self.0.directory.lock().offers;
        offers.published = published;
        offers.list();
        Ok(())
    }

    /// Puts the game's current module into a call that creates a table, since the engine may not
    /// yet have heard of a game that has just been published.
    pub(super) fn name_module(&self, call: &mut Call) {
        if let Some(Request::Create(new)) = &mut call.request
            && let Some(game) = self.games().iter().find(|it| it.game == new.game)
        {
            new.module.clone_from(&game.module);
        }
    }

    /// The page at `games/NAME.js`, which is empty for a module that has none.
    pub(crate) async fn page(&self, name: &str) -> croupier_store::Result<Option<Bytes>> {
        let offered = {
            let (offers, path) = (&self.0.directory.lock().offers, page_path(name));
            let mut all = offers.compiled_in.iter().chain(&offers.published);
            let offer = all.find(|it| it.game.page_path == path || it.game.module == name);
            offer.map(|offer| offer.page.clone())
        };
        if offered.is_some() {
            return Ok(offered);
        }
        // Anybody may ask for any name, so these reads take turns and leave the database's
        // connections to players.
        let _turn = self.0.reading_page.lock().await;
        let stored = self.0.store.module_description(name).await?;
        Ok(stored.map(|game| game.page.into()))
    }
}
