//! Traces: which tables may hold a player's name or words. Seats do not tell, since a player can sit
//! down, chat and leave before the start, or name a table and never sit at it.

use std::collections::BTreeSet;

use croupier_proto::{PlayerId, TableId, stored::Event, v1::TableInfo};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{
    Result, Span, Store, bounded,
    insert::{Column, Insert},
};

/// Nobody sits down after the start, which nearly always comes within this many events.
const EVENTS_AT_ONCE: u64 = 32;

pub(crate) type Traces = BTreeSet<(TableId, PlayerId)>;

/// The players who may have typed a table's name. A rematch has the name of the table before it.
pub(crate) fn namers(info: &TableInfo) -> impl Iterator<Item = (TableId, PlayerId)> {
    let ids = info.invited_ids.iter().chain([&info.creator_id]);
    let ids = ids.filter(|_| !info.table_name.is_empty());
    ids.filter_map(|&id| Some((TableId(info.table_id), PlayerId::from_field(id)?)))
}

pub(crate) fn insert(traces: Traces) -> Insert {
    Insert {
        table: "traces (table_id, player_id)",
        rows: traces.len(),
        columns: vec![
            Column::integers(traces.iter().map(|trace| trace.0.0)),
            Column::integers(traces.iter().map(|trace| trace.1.0)),
        ],
        on_conflict: "ON CONFLICT DO NOTHING",
    }
}

impl Store {
    /// The player's next tables, by id. With `seats`, also those of format 1 that have no trace yet.
    pub async fn traced_tables(
        &self,
        player_id: PlayerId,
        seats: bool,
        after: Option<TableId>,
        limit: i64,
    ) -> Result<Vec<TableId>> {
        let from =
            |table| format!("SELECT table_id FROM {table} WHERE player_id = $1 AND table_id > $2");
        let sources = match seats {
            true => format!("{} UNION {}", from("traces"), from("slots")),
            false => from("traces"),
        };
        let query = sqlx::query_scalar(AssertSqlSafe(format!(
            "{sources} ORDER BY table_id LIMIT $3"
        )));
        let query = query.bind(player_id.0).bind(TableId::to_field(after));
        let ids = bounded(query.bind(limit).fetch_all(&self.reader())).await?;
        Ok(ids.into_iter().map(TableId).collect())
    }

    /// For a table that does not exist.
    pub async fn drop_trace(&self, table_id: TableId, player_id: PlayerId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM traces WHERE table_id = $1 AND player_id = $2");
        let delete = delete.bind(table_id.0).bind(player_id.0);
        bounded(delete.execute(&self.writer())).await.map(drop)
    }

    /// Finds the traces in one more batch of the tables of format 1. Gives whether all have been found.
    pub async fn trace_old_tables(&self) -> Result<bool> {
        let cursor =
            sqlx::query_scalar::<_, i64>("SELECT value FROM counters WHERE name = 'traced'");
        let Some(after) = bounded(cursor.fetch_optional(&self.reader())).await? else {
            return Ok(true);
        };
        let batch = |size: usize| async move {
            let sql =
                "SELECT table_id, info FROM tables WHERE table_id > $1 ORDER BY table_id LIMIT $2";
            let query = sqlx::query_as::<_, (i64, Vec<u8>)>(sql)
                .bind(after)
                .bind(size as i64);
            let rows = bounded(query.fetch_all(&self.reader())).await?;
            let traces = self.find_traces(&rows).await?;
            let advance = match rows.last() {
                Some(last) => sqlx::query(
                    "UPDATE counters SET value = $1 WHERE name = 'traced' AND value < $1",
                )
                .bind(last.0),
                None => sqlx::query("DELETE FROM counters WHERE name = 'traced'"),
            };
            bounded(async {
                let mut transaction = self.begin().await?;
                // First, since its lock keeps two lobbies from inserting the same traces at once.
                if advance.execute(&mut *transaction).await?.rows_affected() > 0 {
                    insert(traces).run(&mut transaction).await?;
                }
                transaction.commit().await.map(|()| rows.is_empty())
            })
            .await
        };
        self.batch_sizes.traced_tables.run(batch).await
    }

    /// A damaged record gives the traces that can still be read.
    async fn find_traces(&self, tables: &[(i64, Vec<u8>)]) -> Result<Traces> {
        let (mut traces, mut spans) = (Traces::new(), Vec::new());
        for (table_id, info) in tables {
            let (table_id, info) = (
                TableId(*table_id),
                TableInfo::decode(&info[..]).unwrap_or_default(),
            );
            let seated = info.slots.iter().filter_map(|slot| slot.player_id);
            traces.extend(
                seated
                    .map(|id| (table_id, PlayerId(id)))
                    .chain(namers(&info)),
            );
            spans.push(Span {
                table_id,
                from_index: 0,
                count: EVENTS_AT_ONCE,
            });
        }
        while !spans.is_empty() {
            let pages = self.events_of(&spans).await?;
            let mut pages = pages.into_iter().map(Result::unwrap_or_default);
            spans.retain_mut(|span| {
                let events = pages.next().unwrap_or_default();
                traces.extend(
                    events
                        .iter()
                        .filter_map(Event::joiner)
                        .map(|id| (span.table_id, id)),
                );
                span.from_index += span.count;
                let has_begun = events
                    .iter()
                    .any(|event| event.event_type == "stage_changed");
                !has_begun && events.len() as u64 == span.count
            });
        }
        Ok(traces)
    }
}
