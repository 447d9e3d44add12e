//! Finding tables: for their owner to load, and for lobbies to list.

use std::ops::Range;

use croupier_proto::{
    PlayerId, SHARDS, ShardSet, TableId,
    stored::Step,
    time::Millis,
    v1::{TableInfo, TableStatus},
};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{
    Result, Span, Store, bounded,
    history_row::{SOURCES, decode},
    rows::{ACTIVE, Due},
    steps::{Wanted, step_with_state},
};

/// The last step of a table in play. It is in `steps`, since only ended tables are packed.
const LAST_STEP: &str = "(SELECT events FROM steps WHERE steps.table_id = tables.table_id \
    ORDER BY next_index DESC, number DESC LIMIT 1)";

pub struct StoredTable {
    pub settings: Vec<u8>,
    /// `None` once the table has ended.
    pub due: Option<Due>,
    pub number: i64,
    /// The table's last step, with a state that can be read without any other step.
    pub step: Step,
    /// If it is parked: the stored outages of its shard, oldest first.
    pub outages: Vec<Range<Millis>>,
}

/// What is known of a table without reading any of its steps.
pub struct TableSummary {
    pub info: TableInfo,
    pub settings: Vec<u8>,
    pub next_index: u64,
    /// Of its last step.
    pub number: i64,
}

/// Selects tables of one status, newest first.
#[derive(Clone, Copy)]
pub struct TableFilter<'a> {
    pub status: TableStatus,
    pub game: Option<&'a str>,
    /// This player's tables; else all listed ones.
    pub player_id: Option<PlayerId>,
    /// Those before this creation time and id.
    pub before: (Millis, TableId),
    pub limit: usize,
}

pub struct Listed {
    pub info: TableInfo,
    /// Read only for a player's tables in play.
    pub players_to_move: Vec<u32>,
}

impl Store {
    /// Those of the tables that exist. One that is corrupt does not fail the rest.
    pub async fn load_tables(
        &self,
        ids: &[TableId],
    ) -> Result<Vec<(TableId, Result<StoredTable>)>> {
        let query = sqlx::query_as::<_, (i64, Vec<u8>, Option<i64>)>(AssertSqlSafe(format!(
            "SELECT table_id, settings, due_at FROM tables WHERE table_id {}",
            self.backend.in_list()
        )));
        let query = query.bind(self.backend.list(ids.iter().copied()));
        let tables = bounded(query.fetch_all(&self.reader())).await?;
        if tables.is_empty() {
            return Ok(Vec::new());
        }
        let ends = tables.iter().map(|table| Span {
            table_id: TableId(table.0),
            from_index: u64::MAX,
            count: 0,
        });
        let ends = self.rows_of(&Vec::from_iter(ends), Wanted::States).await?;
        let is_parked = |due_at: Option<i64>| due_at > Some(ACTIVE);
        let outages = match tables.iter().any(|table| is_parked(table.2)) {
            true => self.outages().await?,
            false => Vec::new(),
        };
        let tables = tables
            .into_iter()
            .zip(ends)
            .map(|((table_id, settings, due_at), rows)| {
                let shard = TableId(table_id).shard();
                let missed =
                    (outages.iter()).filter(|it| is_parked(due_at) && it.shards.contains(shard));
                let table = step_with_state(&rows, u64::MAX).map(|step| StoredTable {
                    outages: missed.map(|outage| outage.time.clone()).collect(),
                    settings,
                    due: due_at.and_then(Due::from_column),
                    number: rows.last().map_or(0, |row| row.number),
                    step,
                });
                (TableId(table_id), table)
            });
        Ok(tables.collect())
    }

    pub async fn table_summary(&self, table_id: TableId) -> Result<Option<TableSummary>> {
        let keys = SOURCES
            .map(|source| format!("SELECT next_index, number FROM {source} WHERE table_id = $1"));
        let query = sqlx::query_as::<_, (Vec<u8>, Vec<u8>, i64, i64)>(AssertSqlSafe(format!(
            "SELECT info, settings, coalesce(next_index, 0), coalesce(number, 0) FROM tables \
             LEFT JOIN ({} ORDER BY next_index DESC, number DESC LIMIT 1) AS last ON TRUE WHERE table_id = $1",
            keys.join(" UNION ALL ")
        )));
        let row = bounded(query.bind(table_id.0).fetch_optional(&self.reader())).await?;
        let Some((info, settings, next_index, number)) = row else {
            return Ok(None);
        };
        Ok(Some(TableSummary {
            info: TableInfo::decode(&info[..])?,
            settings,
            next_index: next_index as u64,
            number,
        }))
    }

    pub async fn table_info(&self, table_id: TableId) -> Result<Option<TableInfo>> {
        let query = sqlx::query_scalar("SELECT info FROM tables WHERE table_id = $1");
        let info: Option<Vec<u8>> =
            bounded(query.bind(table_id.0).fetch_optional(&self.reader())).await?;
        Ok(info.map(|info| TableInfo::decode(&info[..])).transpose()?)
    }

    /// The tables that the last owners of these shards had in memory.
    pub async fn active_tables(&self, shards: ShardSet) -> Result<Vec<TableId>> {
        self.tables_due_between(shards, ACTIVE, ACTIVE).await
    }

    /// The parked tables of these shards that are due by a time.
    pub async fn due_tables(&self, shards: ShardSet, until: Millis) -> Result<Vec<TableId>> {
        self.tables_due_between(shards, ACTIVE + 1, until).await
    }

    async fn tables_due_between(
        &self,
        shards: ShardSet,
        from: Millis,
        to: Millis,
    ) -> Result<Vec<TableId>> {
        let query = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT table_id FROM tables WHERE due_at BETWEEN $2 AND $3 \
             AND ($1 >> CAST(table_id % {SHARDS} AS INT)) & 1 = 1"
        )));
        let query = query.bind(shards.0 as i64).bind(from).bind(to);
        let ids = bounded(query.fetch_all(&self.reader())).await?;
        Ok(ids.into_iter().map(TableId).collect())
    }

    pub async fn list_tables(&self, filter: TableFilter<'_>) -> Result<Vec<Listed>> {
        let (index, source) = match filter.player_id {
            Some(_) => (
                "slots",
                "slots JOIN tables USING (table_id) WHERE player_id = $6",
            ),
            None => ("tables", "tables WHERE listed = 1 AND $6 = 0"),
        };
        let in_play = filter.player_id.is_some() && filter.status == TableStatus::Playing;
        let step = if in_play {
            LAST_STEP
        } else {
            "NULLIF(info, info)"
        };
        let game = if filter.game.is_some() {
            "game = $5"
        } else {
            "$5 = ''"
        };
        let query = sqlx::query_as::<_, (Vec<u8>, Option<Vec<u8>>)>(AssertSqlSafe(format!(
            "SELECT info, {step} FROM {source} AND {index}.status = $1 AND {game} \
             AND ({index}.created_at, {index}.table_id) < ($2, $3) \
             ORDER BY {index}.created_at DESC, {index}.table_id DESC LIMIT $4"
        )))
        .bind(filter.status as i64)
        .bind(filter.before.0)
        .bind(filter.before.1.0)
        .bind(filter.limit as i64)
        .bind(filter.game.unwrap_or_default())
        .bind(PlayerId::to_field(filter.player_id));
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let listed = rows.into_iter().map(|(info, data)| {
            // A table that cannot be loaded is still listed, and does not hide the rest.
            let step = data.and_then(|data| decode(&data).ok()?.pop());
            Ok(Listed {
                info: TableInfo::decode(&info[..])?,
                players_to_move: step.map(|step| step.players_to_move).unwrap_or_default(),
            })
        });
        listed.collect()
    }

    /// Each of these players with each table at which they sit, and that has not ended.
    pub async fn seats(&self, player_ids: &[PlayerId]) -> Result<Vec<(PlayerId, TableId)>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT player_id, table_id FROM slots WHERE player_id {} AND status IN ({}, {})",
            self.backend.in_list(),
            TableStatus::Waiting as i32,
            TableStatus::Playing as i32,
        )));
        let query = query.bind(self.backend.list(player_ids));
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(rows
            .into_iter()
            .map(|(player, table)| (PlayerId(player), TableId(table)))
            .collect())
    }

    /// How many tables of each game wait or play: those that cost memory or timers.
    pub async fn count_open_tables(&self) -> Result<Vec<(String, TableStatus, i64)>> {
        let query = sqlx::query_as::<_, (String, i64, i64)>(
            "SELECT game, status, count(*) FROM tables \
             WHERE due_at IS NOT NULL AND ended_at IS NULL GROUP BY game, status ORDER BY game, status",
        );
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let status = |status: i64| TableStatus::try_from(status as i32).unwrap_or_default();
        Ok(rows
            .into_iter()
            .map(|row| (row.0, status(row.1), row.2))
            .collect())
    }
}
