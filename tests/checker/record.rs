//! What the clients were told, beside what the database holds.

use std::collections::BTreeMap;

use croupier_proto::{TableId, stored, time::Millis, v1::*};
use croupier_store::Store;
use croupier_table::{Catalog, Chain, Table};

#[derive(Default)]
pub struct Record {
    pub games: Vec<Game>,
    /// Every table in the database.
    pub tables: Vec<TableInfo>,
    pub accounts: Vec<Account>,
    /// Chips held plus chips at stake, at many moments.
    pub chip_totals: Vec<i64>,
    /// Answers that a sound server cannot give.
    pub troubles: Vec<String>,
}

#[derive(Default)]
pub struct Game {
    pub table_id: i64,
    pub stored: Vec<stored::Event>,
    /// By next index and slot: what the stored state shows, wherever a viewer was shown anything.
    pub stored_sights: BTreeMap<(u64, Option<u32>), Sight>,
    pub viewers: Vec<Viewer>,
    /// A player lets their clock run out.
    pub may_sleep: bool,
    /// A player has set off a bug in the game.
    pub may_abort: bool,
    /// The least time between two moves of one bot.
    pub pace: Millis,
    /// This and `banks` are as of the last stored step.
    pub info: TableInfo,
    pub banks: Vec<Bank>,
}

#[derive(Default)]
pub struct Viewer {
    /// `None` for a spectator.
    pub slot: Option<u32>,
    pub events: Vec<Event>,
    pub sights: Vec<Sight>,
    pub moves: Vec<Acknowledged>,
    pub lines: Vec<String>,
}

/// A view or a decision, as of the events before `next_index`.
#[derive(Clone, Debug, Default)]
pub struct Sight {
    pub next_index: u64,
    pub view_json: Option<String>,
    pub decision: Option<GameDecision>,
}

pub struct Acknowledged {
    /// The move's keys, without its verb.
    pub keys: Vec<String>,
    /// The event that records the move. `None` on a Play stream, whose results have no event.
    pub event: Option<Event>,
}

#[derive(Default)]
pub struct Account {
    pub player_id: i64,
    pub granted: i64,
    pub chips: i64,
    pub games_rated: i64,
}

impl Viewer {
    pub fn see(&mut self, view_json: Option<String>, decision: Option<GameDecision>) {
        if view_json.is_some() || decision.is_some() {
            self.sights.push(Sight {
                next_index: self.events.len() as u64,
                view_json,
                decision,
            });
        }
    }
}

impl Game {
    /// Reads the table's history, and what each of its stored states shows.
    pub async fn read_stored(&mut self, store: &Store, catalog: &Catalog) {
        let table_id = TableId(self.table_id);
        let Some((_, stored)) = store.load_tables(&[table_id]).await.unwrap().pop() else {
            return;
        };
        let settings = stored.unwrap().settings;
        let mut chain = Chain::default();
        for mut step in store.steps(table_id).await.unwrap() {
            chain.advance(&settings, &step).unwrap();
            step.state = chain.plain().to_vec();
            self.stored.extend_from_slice(&step.events);
            let next_index = step.next_index();
            let was_shown =
                |viewer: &&Viewer| viewer.sights.iter().any(|s| s.next_index == next_index);
            let viewers = Vec::from_iter(self.viewers.iter().filter(was_shown));
            let is_last =
                (step.events.last()).is_some_and(|last| last.event_type == "table_finished");
            if viewers.is_empty() && !is_last {
                continue;
            }
            let table = Table::load(catalog, table_id, &settings, &step).unwrap();
            let (public, views) = table.views(0);
            (self.info, self.banks) = (table.info(), public.banks);
            for &Viewer { slot, .. } in viewers {
                let sight = Sight {
                    next_index,
                    view_json: Some(stored::Secret::pick(&views, &public.view_json, slot).into()),
                    decision: Some(slot.map(|slot| table.decision(slot)).unwrap_or_default()),
                };
                self.stored_sights.insert((next_index, slot), sight);
            }
        }
    }
}
