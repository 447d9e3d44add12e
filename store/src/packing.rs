//! Compressing the steps of ended tables, which differ little from one to the next.
//!
//! A *run* of consecutive rows of `steps` becomes one row of `packs`. A difference is always in the
//! same run as the whole state that it builds on. Readers see the same history throughout.

use std::collections::BTreeSet;

use croupier_proto::{SHARDS, ShardSet, TableId};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{
    Backend, Error, Result, Store, bounded,
    history_row::{self, Columns, HistoryRow},
    lists::integer_rows,
    rows::TO_PACK,
};

const EVENTS_PER_RUN: i64 = 500;
const STEPS_PER_STRETCH: i64 = 16;
/// A batch of size `n` may hold `n` times this many steps, and `n` times this many bytes.
const STEPS_PER_TABLE: i64 = 32;
const BYTES_PER_TABLE: i64 = 16 << 10;

const REWRITES: &str = "SELECT value FROM counters WHERE name = 'rewrites'";
const RUN_COLUMNS: &[&str] = &["id", "first_index", "last_index", "first_step", "last_step"];
const IN_RUN: &str = "table_id = id AND next_index BETWEEN first_index AND last_index \
    AND number BETWEEN first_step AND last_step";

/// The rows of one future pack. `first` and `last` are each a row's `next_index` and `number`.
struct Run {
    table_id: TableId,
    first: (i64, i64),
    last: (i64, i64),
    /// The approximate size of its rows.
    bytes: i64,
}

/// A summary of a few consecutive rows. It has their table's id; then `next_index` and `number` for
/// the first row, for the last, and for the first with a whole state; and then their size.
type Stretch = (i64, i64, i64, i64, i64, Option<i64>, Option<i64>, i64);

struct PackedRun {
    run: Run,
    /// How many rows it replaces.
    rows: u64,
    row: HistoryRow,
}

impl Store {
    /// Packs one batch of the ended tables in these shards. Gives whether to call again at once.
    pub async fn pack(&self, shards: ShardSet) -> Result<bool> {
        let batch = |size: usize| async move {
            let tables = self.tables_to_pack(shards, size as i64).await?;
            if tables.is_empty() {
                return Ok(false);
            }
            let rewrites = bounded(sqlx::query_scalar(REWRITES).fetch_one(&self.reader())).await?;
            let (runs, unfinished) = self.plan_runs(&tables, size as i64).await?;
            let rows = self.read_runs(&runs).await?;
            let packing = tokio::task::spawn_blocking(move || pack_runs(runs, rows)).await;
            let (packed, damaged) = packing.map_err(|panic| Error::Corrupt(panic.to_string()))?;
            let tables: Vec<TableId> = tables.into_iter().map(|(id, _)| id).collect();
            let is_done = |id: &&TableId| damaged.contains(id) || !unfinished.contains(id);
            let done: Vec<TableId> = tables.iter().filter(is_done).copied().collect();
            bounded(self.replace_runs(&tables, packed, &done, rewrites)).await
        };
        self.batch_sizes.packed_tables.run(batch).await
    }

    /// The tables of the next batch, each with the number of its last step.
    async fn tables_to_pack(&self, shards: ShardSet, size: i64) -> Result<Vec<(TableId, i64)>> {
        let query = sqlx::query_as::<_, (i64, i64)>(AssertSqlSafe(format!(
            "SELECT table_id, coalesce((SELECT number FROM steps WHERE table_id = tables.table_id \
             ORDER BY next_index DESC, number DESC LIMIT 1), 0) FROM tables WHERE due_at = {TO_PACK} \
             AND ($1 >> CAST(table_id % {SHARDS} AS INT)) & 1 = 1 LIMIT $2"
        )));
        let query = query.bind(shards.0 as i64).bind(size);
        let mut tables = bounded(query.fetch_all(&self.reader())).await?;
        tables.truncate(fitting(&tables, |table| table.1, size * STEPS_PER_TABLE));
        let tables = tables.into_iter();
        Ok(tables.map(|(id, last)| (TableId(id), last)).collect())
    }

    /// The first runs that are not packed yet, and the tables that have more.
    async fn plan_runs(
        &self,
        tables: &[(TableId, i64)],
        size: i64,
    ) -> Result<(Vec<Run>, BTreeSet<TableId>)> {
        // The database sums up stretches of steps, which is far quicker than a running total.
        let stretch = (size / STEPS_PER_STRETCH).clamp(1, STEPS_PER_STRETCH);
        let whole = |column| format!("min(CASE WHEN is_difference = 0 THEN {column} END)");
        let query = sqlx::query_as::<_, Stretch>(AssertSqlSafe(format!(
            "{} SELECT id, min(next_index), min(number), max(next_index), max(number), {}, {}, \
             sum(length(events) + coalesce(length(state), 0)) FROM batch {} \
             GROUP BY id, number / $2 ORDER BY id, min(number)",
            self.backend.with_batch(&["id"]),
            whole("next_index"),
            whole("number"),
            self.backend.for_each_row("*", "steps WHERE table_id = id"),
        )));
        let query = query.bind(integer_rows(tables.iter().map(|(id, _)| [id.0])));
        let stretches = bounded(query.bind(stretch).fetch_all(&self.reader())).await?;
        let budget = size * BYTES_PER_TABLE;
        let mut runs = join_stretches(stretches, budget);
        let later = runs.split_off(fitting(&runs, |run| run.bytes, budget));
        Ok((runs, later.iter().map(|run| run.table_id).collect()))
    }

    /// The rows of each run, in order.
    async fn read_runs(&self, runs: &[Run]) -> Result<Vec<Vec<HistoryRow>>> {
        let query = sqlx::query_as::<_, Columns>(AssertSqlSafe(format!(
            "{} SELECT {} FROM batch {}",
            self.backend.with_batch(&[RUN_COLUMNS, &["place"]].concat()),
            history_row::columns("place", "state"),
            (self.backend).for_each_row("*", &format!("steps WHERE {IN_RUN}")),
        )));
        let query = query.bind(bounds(runs.iter()));
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(history_row::by_place(rows, runs.len()))
    }

    /// Replaces the runs' rows with their packs. Returns false, and changes nothing, if another
    /// packer or retention has reached one of the tables first, or if an erasure has raised the
    /// count of `rewrites`.
    async fn replace_runs(
        &self,
        tables: &[TableId],
        packed: Vec<PackedRun>,
        done: &[TableId],
        rewrites: i64,
    ) -> sqlx::Result<bool> {
        let (backend, in_list) = (self.backend, self.backend.in_list());
        let mut transaction = match backend {
            // The commit need not wait for the disk, since a crash that undoes packing loses nothing.
            Backend::Postgres => {
                let begin = "BEGIN; SET LOCAL synchronous_commit = off";
                self.writer().begin_with(begin).await?
            }
            Backend::Sqlite => self.begin().await?,
        };
        // Locked rows are skipped, since waiting for them could deadlock with a group commit.
        let lock = backend.lock("FOR UPDATE SKIP LOCKED");
        let lock = format!("SELECT table_id FROM tables WHERE table_id {in_list} {lock}");
        let lock = sqlx::query(AssertSqlSafe(lock)).bind(backend.list(tables));
        if lock.fetch_all(&mut *transaction).await?.len() != tables.len()
            || sqlx::query_scalar::<_, i64>(REWRITES)
                .fetch_one(&mut *transaction)
                .await?
                != rewrites
            || !self.delete_runs(&mut transaction, &packed).await?
        {
            return Ok(false);
        }
        let packed = packed
            .into_iter()
            .map(|packed| (packed.run.table_id, packed.row));
        let [packs, _] = history_row::inserts(packed);
        packs.run(&mut transaction).await?;
        let mark = format!("UPDATE tables SET due_at = NULL WHERE table_id {in_list}");
        let mark = sqlx::query(AssertSqlSafe(mark)).bind(backend.list(done));
        mark.execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| true)
    }

    /// Returns whether all of the runs' rows were still there to delete.
    async fn delete_runs(
        &self,
        connection: &mut AnyConnection,
        packed: &[PackedRun],
    ) -> sqlx::Result<bool> {
        let (row_id, among) = match self.backend {
            Backend::Postgres => ("ctid", "= ANY(ARRAY"),
            Backend::Sqlite => ("steps.rowid", "IN ("),
        };
        let delete = sqlx::query(AssertSqlSafe(format!(
            "{} DELETE FROM steps WHERE {row_id} {among}(SELECT {row_id} FROM batch {}))",
            self.backend.with_batch(RUN_COLUMNS),
            (self.backend).for_each_row(row_id, &format!("steps WHERE {IN_RUN}")),
        )));
        let delete = delete.bind(bounds(packed.iter().map(|packed| &packed.run)));
        let deleted = delete.execute(connection).await?.rows_affected();
        Ok(deleted == packed.iter().map(|packed| packed.rows).sum::<u64>())
    }
}

/// Joins stretches into runs. A run that is long enough, or has used up the budget, ends before the
/// next whole state.
fn join_stretches(stretches: Vec<Stretch>, budget: i64) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (id, first_index, first_step, last_index, last_step, whole_index, whole_step, bytes) in
        stretches
    {
        let mut next = Run {
            table_id: TableId(id),
            first: (first_index, first_step),
            last: (last_index, last_step),
            bytes,
        };
        if let Some(run) = runs.last_mut().filter(|run| run.table_id == next.table_id) {
            let is_full = first_index - run.first.0 >= EVENTS_PER_RUN || run.bytes >= budget;
            let Some(whole) = whole_index.zip(whole_step).filter(|_| is_full) else {
                (run.last, run.bytes) = (next.last, run.bytes + bytes);
                continue;
            };
            (run.last, next.first) = ((whole.0, whole.1 - 1), whole);
        }
        runs.push(next);
    }
    runs
}

/// How many of the first items it takes to use up a budget.
fn fitting<T>(items: &[T], cost: impl Fn(&T) -> i64, mut budget: i64) -> usize {
    let is_last = |item: &T| {
        budget -= cost(item);
        budget <= 0
    };
    items
        .iter()
        .position(is_last)
        .map_or(items.len(), |last| last + 1)
}

/// The runs as a batch: the values of [`RUN_COLUMNS`], and then each run's position.
fn bounds<'a>(runs: impl Iterator<Item = &'a Run>) -> String {
    integer_rows((0..).zip(runs).map(|(place, run)| {
        let Run { first, last, .. } = run;
        [run.table_id.0, first.0, last.0, first.1, last.1, place]
    }))
}

/// Compresses each run, and also returns the tables that have a damaged step. Such a run is left as
/// it is, since packing it would spoil the good steps around that one.
fn pack_runs(runs: Vec<Run>, rows: Vec<Vec<HistoryRow>>) -> (Vec<PackedRun>, BTreeSet<TableId>) {
    let (mut packed, mut damaged) = (Vec::new(), BTreeSet::new());
    for (run, own) in runs.into_iter().zip(rows) {
        // A run without rows belongs to a table that retention has deleted.
        let Some(last) = own.last() else { continue };
        match history_row::steps(&own).and_then(|steps| HistoryRow::packed(last, steps)) {
            Ok(row) => packed.push(PackedRun {
                run,
                rows: own.len() as u64,
                row,
            }),
            Err(error) => {
                tracing::error!(table_id = run.table_id.0, %error, "damaged steps stay unpacked");
                damaged.insert(run.table_id);
            }
        }
    }
    (packed, damaged)
}
