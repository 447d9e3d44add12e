//! Tables as the studio's staff see them: all of them, with the studio's ids and their games' faults.

use std::cmp::Reverse;

use croupier_proto::{
    PlayerId, TableId,
    time::Millis,
    v1::{DeliveryState, GameFault, TableEntry, TableInfo, TableStatus},
};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, rows::VACANT};

/// So that the overview costs little, however long a queue has grown.
const MOST_QUEUED: i64 = 10_000;
const MOST_ENDINGS: i64 = 100_000;
const MINUTE: Millis = 60_000;

/// Selects tables, newest first.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub statuses: &'a [TableStatus],
    pub game: Option<&'a str>,
    pub player_id: Option<PlayerId>,
    /// Those before this creation time and id.
    pub before: (Millis, TableId),
    pub limit: i64,
}

impl Search<'_> {
    /// For a table that has been found by its id.
    pub fn fits(&self, entry: &TableEntry) -> bool {
        entry.table.as_ref().is_some_and(|info| {
            self.statuses.contains(&info.status())
                && self.game.is_none_or(|game| game == info.game)
                && self.player_id.is_none_or(|id| info.slot_of(id.0).is_some())
                && (info.created_at(), TableId(info.table_id)) < self.before
        })
    }
}

pub struct Queues {
    pub open_reports: u32,
    pub pending_deliveries: u32,
    pub failed_deliveries: u32,
}

fn entry((info, external_id): (Vec<u8>, String)) -> Result<TableEntry> {
    let table = Some(TableInfo::decode(&info[..])?);
    Ok(TableEntry { table, external_id })
}

impl Store {
    /// The table that has this external id. If none has, the id is bound to `offered`.
    pub async fn bind_external_id(&self, external_id: &str, offered: TableId) -> Result<TableId> {
        let upsert = sqlx::query_scalar(
            "INSERT INTO external_ids (table_id, external_id) VALUES ($1, $2) \
             ON CONFLICT (external_id) DO UPDATE SET external_id = excluded.external_id RETURNING table_id",
        );
        let ids = bounded(
            upsert
                .bind(offered.0)
                .bind(external_id)
                .fetch_all(&self.writer()),
        )
        .await?;
        Ok(TableId(ids[0]))
    }

    pub async fn table_by_external_id(&self, external_id: &str) -> Result<Option<TableEntry>> {
        let query = sqlx::query_as(
            "SELECT info, external_id FROM external_ids JOIN tables USING (table_id) WHERE external_id = $1",
        );
        let row = bounded(query.bind(external_id).fetch_optional(&self.reader())).await?;
        row.map(entry).transpose()
    }

    pub async fn table_entry(&self, table_id: TableId) -> Result<Option<TableEntry>> {
        Ok(self.table_entries(&[table_id]).await?.pop())
    }

    /// Those of the tables that exist.
    pub async fn table_entries(&self, table_ids: &[TableId]) -> Result<Vec<TableEntry>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT info, coalesce(external_id, '') FROM tables LEFT JOIN external_ids USING (table_id) \
             WHERE tables.table_id {}",
            self.backend.in_list()
        )));
        let rows = bounded(
            query
                .bind(self.backend.list(table_ids))
                .fetch_all(&self.reader()),
        )
        .await?;
        rows.into_iter().map(entry).collect()
    }

    /// Reads at most `limit` entries of each index that the tables may be in.
    pub async fn search_tables(&self, search: Search<'_>) -> Result<Vec<TableEntry>> {
        let game = search.game.map_or("$4 = ''", |_| "game = $4");
        let sources = search.statuses.iter().flat_map(|&status| {
            let vacant = (status == TableStatus::Waiting).then_some(VACANT);
            let by_listing = |listed| ("tables", format!("tables WHERE listed = {listed} AND $5 = 0"));
            let sources: Vec<_> = match search.player_id {
                Some(_) => vec![("slots", "slots JOIN tables USING (table_id) WHERE player_id = $5".into())],
                None => [0, 1].into_iter().chain(vacant).map(by_listing).collect(),
            };
            sources.into_iter().map(move |(index, source)| {
                format!(
                    "SELECT * FROM (SELECT {index}.created_at, {index}.table_id FROM {source} \
                     AND {index}.status = {} AND {game} AND ({index}.created_at, {index}.table_id) < ($1, $2) \
                     ORDER BY {index}.created_at DESC, {index}.table_id DESC LIMIT $3) AS part",
                    status as i32
                )
            })
        });
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "WITH batch AS MATERIALIZED (SELECT table_id AS id FROM ({}) AS parts \
             ORDER BY created_at DESC, table_id DESC LIMIT $3) \
             SELECT info, coalesce((SELECT external_id FROM external_ids WHERE external_ids.table_id = id), '') FROM batch {}",
            sources.collect::<Vec<_>>().join(" UNION ALL "),
            self.backend
                .for_each_row("info", "tables WHERE table_id = id"),
        )));
        let query = query
            .bind(search.before.0)
            .bind(search.before.1.0)
            .bind(search.limit);
        let query = query.bind(search.game.unwrap_or_default());
        let query = query.bind(PlayerId::to_field(search.player_id));
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let mut entries = rows.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
        let age = |info: &TableInfo| (info.created_at(), info.table_id);
        entries.sort_by_key(|entry| Reverse(entry.table.as_ref().map(age)));
        Ok(entries)
    }

    pub async fn fault(&self, table_id: TableId) -> Result<Option<GameFault>> {
        let query = sqlx::query_scalar("SELECT fault FROM faults WHERE table_id = $1");
        let row: Option<Vec<u8>> =
            bounded(query.bind(table_id.0).fetch_optional(&self.reader())).await?;
        Ok(row.map(|row| GameFault::decode(&row[..])).transpose()?)
    }

    /// Those before a time and table, newest first, each with its time.
    pub async fn faults(
        &self,
        before: (Millis, TableId),
        limit: i64,
    ) -> Result<Vec<(Millis, GameFault)>> {
        let query = sqlx::query_as::<_, (Millis, Vec<u8>)>(
            "SELECT time, fault FROM faults WHERE (time, table_id) < ($1, $2) \
             ORDER BY time DESC, table_id DESC LIMIT $3",
        );
        let query = query.bind(before.0).bind(before.1.0).bind(limit);
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let read = |(time, fault): (Millis, Vec<u8>)| Ok((time, GameFault::decode(&fault[..])?));
        rows.into_iter().map(read).collect()
    }

    /// How many tables ended in each of the last `N` minutes, oldest first.
    pub async fn endings_by_minute<const N: usize>(&self, now: Millis) -> Result<[u32; N]> {
        let query = sqlx::query_as::<_, (i64, i64)>(AssertSqlSafe(format!(
            "SELECT minute, count(*) FROM (SELECT ended_at / {MINUTE} - $1 AS minute FROM tables \
             WHERE ended_at >= $1 * {MINUTE} ORDER BY ended_at DESC LIMIT {MOST_ENDINGS}) AS latest GROUP BY minute"
        )));
        let first = now / MINUTE + 1 - N as i64;
        let mut counts = [0; N];
        for (minute, count) in bounded(query.bind(first).fetch_all(&self.reader())).await? {
            counts[(minute as usize).min(N - 1)] += count as u32;
        }
        Ok(counts)
    }

    pub async fn queues(&self) -> Result<Queues> {
        let count = |rows: &str| {
            format!("(SELECT count(*) FROM (SELECT 1 FROM {rows} LIMIT {MOST_QUEUED}) AS queued)")
        };
        let deliveries =
            |state: DeliveryState| count(&format!("deliveries WHERE state = {}", state as i32));
        let query = sqlx::query_as::<_, (i64, i64, i64)>(AssertSqlSafe(format!(
            "SELECT {}, {}, {}",
            count("reports WHERE resolved_at IS NULL"),
            deliveries(DeliveryState::Pending),
            deliveries(DeliveryState::Failed),
        )));
        let (reports, pending, failed) = bounded(query.fetch_one(&self.reader())).await?;
        Ok(Queues {
            open_reports: reports as u32,
            pending_deliveries: pending as u32,
            failed_deliveries: failed as u32,
        })
    }
}
