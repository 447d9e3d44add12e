//! Which lobbies watch each table. A lobby hears once, however many of its clients follow a table.
//! A watch outlasts its table's stay in memory.

use croupier_proto::{
    ShardSet, TableId,
    link::{Interest, Watch},
    v1::TableInfo,
};
use rustc_hash::FxHashMap;

use super::LinkId;

pub struct Watcher {
    pub link: LinkId,
    pub interest: Interest,
    /// The seated players who follow the table through this lobby.
    present: Vec<i64>,
}

/// Each table's watchers. A table with none has no entry.
#[derive(Default)]
pub struct Watchers(FxHashMap<TableId, Vec<Watcher>>);

impl Watchers {
    pub fn of(&self, table_id: TableId) -> &[Watcher] {
        self.0.get(&table_id).map_or(&[], Vec::as_slice)
    }

    /// The most that any lobby wants to know.
    pub fn interest(&self, table_id: TableId) -> Interest {
        let interests = self.of(table_id).iter().map(|watcher| watcher.interest);
        interests.max().unwrap_or_default()
    }

    /// Replaces a lobby's watch. Says whether that changes who is present.
    pub fn set(&mut self, link: LinkId, watch: Watch) -> bool {
        let (table_id, interest) = (TableId(watch.table_id), watch.interest());
        let before = self.remove(link, table_id).map(|old| old.present);
        let has_changed = before.unwrap_or_default() != watch.present;
        if interest != Interest::Unspecified {
            let watchers = self.0.entry(table_id).or_default();
            watchers.reserve_exact(1);
            watchers.push(Watcher {
                link,
                interest,
                present: watch.present,
            });
        }
        has_changed
    }

    pub fn remove(&mut self, link: LinkId, table_id: TableId) -> Option<Watcher> {
        let watchers = self.0.get_mut(&table_id)?;
        let watcher = watchers.swap_remove(watchers.iter().position(|other| other.link == link)?);
        if watchers.is_empty() {
            self.0.remove(&table_id);
        }
        Some(watcher)
    }

    /// Whether this ends a watch of which no other lobby needs to hear.
    pub fn is_last_ending(&self, link: LinkId, watch: &Watch) -> bool {
        let mut watchers = self.of(TableId(watch.table_id)).iter();
        watch.interest() == Interest::Unspecified && watchers.all(|other| other.link == link)
    }

    /// What the lobby would send to end all of its watches.
    pub fn endings_for(&self, link: LinkId) -> Vec<Watch> {
        let watched = (self.0.iter()).filter(|(_, all)| all.iter().any(|one| one.link == link));
        watched.map(|(&table_id, _)| ending(table_id)).collect()
    }

    pub fn is_present(&self, table_id: TableId, player_id: i64) -> bool {
        let mut watchers = self.of(table_id).iter();
        watchers.any(|watcher| watcher.present.contains(&player_id))
    }

    pub fn mark_present(&self, info: &mut TableInfo) {
        let table_id = TableId(info.table_id);
        for slot in &mut info.slots {
            slot.present = slot
                .player_id
                .is_some_and(|id| self.is_present(table_id, id));
        }
    }

    pub fn retain(&mut self, served: ShardSet) {
        self.0
            .retain(|table_id, _| served.contains(table_id.shard()));
    }
}

pub fn ending(table_id: TableId) -> Watch {
    Watch {
        table_id: table_id.0,
        ..Watch::default()
    }
}
