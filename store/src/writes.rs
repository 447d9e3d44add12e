//! What a commit writes.

use std::collections::BTreeMap;

use croupier_proto::{
    Shard, TableId,
    stored::Outcome,
    time::Millis,
    v1::{GameFault, TableInfo, TableStatus},
};
use prost::Message;
use sqlx::AnyConnection;

use crate::{
    Backend, history_row,
    insert::{Column, Insert},
    outbox::Webhook,
    rows::{AchievementRow, StepRow, TO_PACK, TableRow, VACANT},
    traces::{self, Traces},
    usage,
};

#[derive(Default)]
pub struct Writes {
    pub steps: Vec<StepRow>,
    /// Only a table's latest row is written.
    pub tables: BTreeMap<TableId, TableRow>,
    pub outcomes: Vec<(TableId, Outcome)>,
    pub achievements: Vec<AchievementRow>,
    pub webhooks: Vec<Webhook>,
    /// Only a table's first fault is kept.
    pub faults: Vec<(Millis, GameFault)>,
}

impl Writes {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.tables.is_empty() && self.faults.is_empty()
    }

    pub fn retain_shards(&mut self, keep: impl Fn(Shard) -> bool) {
        self.steps.retain(|row| keep(row.table_id.shard()));
        self.tables.retain(|&table_id, _| keep(table_id.shard()));
        self.outcomes
            .retain(|&(table_id, _)| keep(table_id.shard()));
        self.achievements.retain(|row| keep(row.table_id.shard()));
        self.webhooks
            .retain(|row| row.table_id.is_none_or(|id| keep(id.shard())));
        self.faults
            .retain(|row| keep(TableId(row.1.table_id).shard()));
    }

    pub(crate) async fn insert_into(
        self,
        backend: Backend,
        connection: &mut AnyConnection,
    ) -> sqlx::Result<()> {
        backend.post(connection, &self.webhooks).await?;
        for insert in self.into_inserts() {
            insert.run(connection).await?;
        }
        Ok(())
    }

    fn traces(&self) -> Traces {
        let mut traces = Traces::new();
        for step in &self.steps {
            traces.extend(step.joiners.iter().map(|&id| (step.table_id, id)));
            if step.row.number == 1
                && let Some(row) = self.tables.get(&step.table_id)
            {
                traces.extend(traces::namers(&row.info));
            }
        }
        traces
    }

    /// The inserts for everything but the webhooks.
    pub(crate) fn into_inserts(self) -> impl Iterator<Item = Insert> {
        let traces = traces::insert(self.traces());
        let usage = usage::inserts(&self.steps, &self.tables);
        let tables: Vec<TableRow> = self.tables.into_values().collect();
        let steps = self.steps.into_iter().map(|step| (step.table_id, step.row));
        let [_, steps] = history_row::inserts(steps);
        [
            steps,
            slots(&tables),
            table_rows(tables),
            results(&self.outcomes),
            achievements(self.achievements),
            faults(&self.faults),
            traces,
        ]
        .into_iter()
        .chain(usage)
        .filter(|insert| insert.rows > 0)
    }
}

fn table_rows(rows: Vec<TableRow>) -> Insert {
    let ended_at = |row: &TableRow| row.info.status().is_over().then_some(row.time);
    let listed = |TableRow { info, listed, .. }: &TableRow| {
        let is_vacant = info.status() == TableStatus::Waiting
            && info.slots.iter().all(|slot| slot.player_id.is_none());
        if *listed && is_vacant {
            VACANT
        } else {
            i64::from(*listed)
        }
    };
    Insert {
        table: "tables (table_id, game, status, listed, created_at, ended_at, due_at, info, settings)",
        rows: rows.len(),
        columns: vec![
            Column::integers(rows.iter().map(|row| row.info.table_id)),
            Column::Text(rows.iter().map(|row| row.info.game.clone()).collect()),
            Column::integers(rows.iter().map(|row| row.info.status.into())),
            Column::integers(rows.iter().map(listed)),
            Column::integers(rows.iter().map(|row| row.info.created_at())),
            Column::Integer(rows.iter().map(ended_at).collect()),
            Column::integers(
                rows.iter()
                    .map(|row| ended_at(row).map_or(row.due.column(), |_| TO_PACK)),
            ),
            Column::Bytes(rows.iter().map(|row| row.info.encode_to_vec()).collect()),
            Column::Bytes(rows.into_iter().map(|row| row.settings).collect()),
        ],
        on_conflict: "ON CONFLICT (table_id) DO UPDATE SET status = excluded.status, listed = excluded.listed, \
            ended_at = coalesce(tables.ended_at, excluded.ended_at), \
            due_at = excluded.due_at, info = excluded.info, settings = excluded.settings",
    }
}

fn slots(tables: &[TableRow]) -> Insert {
    let all = || {
        let infos = tables.iter().map(|row| &row.info);
        infos.flat_map(|info| (0..info.slot_count).map(move |index| (info, index)))
    };
    let player = |(info, index): (&TableInfo, u32)| {
        info.slots
            .iter()
            .find(|slot| slot.slot_index == index)?
            .player_id
    };
    Insert {
        table: "slots (table_id, slot_index, player_id, status, created_at)",
        rows: all().count(),
        columns: vec![
            Column::integers(all().map(|(info, _)| info.table_id)),
            Column::integers(all().map(|(_, index)| index.into())),
            Column::Integer(all().map(player).collect()),
            Column::integers(all().map(|(info, _)| info.status.into())),
            Column::integers(all().map(|(info, _)| info.created_at())),
        ],
        on_conflict: "ON CONFLICT (table_id, slot_index) DO UPDATE \
            SET player_id = excluded.player_id, status = excluded.status \
            WHERE slots.player_id IS DISTINCT FROM excluded.player_id \
            OR slots.status <> excluded.status",
    }
}

fn results(rows: &[(TableId, Outcome)]) -> Insert {
    Insert {
        table: "results (table_id, outcome)",
        rows: rows.len(),
        columns: vec![
            Column::integers(rows.iter().map(|row| row.0.0)),
            Column::Bytes(rows.iter().map(|row| row.1.encode_to_vec()).collect()),
        ],
        on_conflict: "",
    }
}

fn faults(rows: &[(Millis, GameFault)]) -> Insert {
    Insert {
        table: "faults (table_id, time, fault)",
        rows: rows.len(),
        columns: vec![
            Column::integers(rows.iter().map(|row| row.1.table_id)),
            Column::integers(rows.iter().map(|row| row.0)),
            Column::Bytes(rows.iter().map(|row| row.1.encode_to_vec()).collect()),
        ],
        on_conflict: "ON CONFLICT DO NOTHING",
    }
}

fn achievements(mut rows: Vec<AchievementRow>) -> Insert {
    // Two engines may insert the same keys. They cannot deadlock if both insert them in the same order.
    rows.sort_by_cached_key(|row| (row.player_id, row.game.clone(), row.achievement.clone()));
    Insert {
        table: "achievements (table_id, player_id, game, achievement, time)",
        rows: rows.len(),
        columns: vec![
            Column::integers(rows.iter().map(|row| row.table_id.0)),
            Column::integers(rows.iter().map(|row| row.player_id.0)),
            Column::Text(rows.iter().map(|row| row.game.clone()).collect()),
            Column::Text(rows.iter().map(|row| row.achievement.clone()).collect()),
            Column::integers(rows.iter().map(|row| row.time)),
        ],
        on_conflict: "ON CONFLICT DO NOTHING",
    }
}
