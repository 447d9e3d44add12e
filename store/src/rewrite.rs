//! Rewriting a table's stored history, one bounded part at a time, to erase a player from it.
//!
//! This is all that erasure knows of how steps are laid out in rows. What a step means is the
//! caller's business. The caller owns the table's shard, and adds no step while a part is out.

use croupier_proto::{
    EncodedStep, PlayerId, TableId,
    stored::Step,
    v1::{GameFault, TableInfo},
};
use prost::Message;
use sqlx::{Any, AnyConnection, AssertSqlSafe, any::AnyArguments, query::QueryAs};

use crate::{
    Fence, Result, Store, bounded,
    counters::Counter,
    history_row::{self, Columns, HistoryRow, PACKED_TAG, SOURCES, columns},
    traces,
};

/// A part ends before the first whole state that lies past either. A packed row weighs more, as it will grow.
const ROWS_A_PART: usize = 256;
const BYTES_A_PART: i64 = 256 << 10;
const PACKED_WEIGHT: i64 = 16;
/// More rows than a part can have, with the differences that follow its last whole state.
const ROWS_SEEN: usize = 1_024;

/// The rows after the key `$2, $3`, and up to `$4, $5`.
const IN_PART: &str =
    "table_id = $1 AND (next_index, number) > ($2, $3) AND (next_index, number) <= ($4, $5)";

/// A row's `next_index` and `number`.
type Key = (i64, i64);

/// Consecutive rows of one table, from which a player has yet to be erased.
pub struct Part {
    table_id: TableId,
    player_id: PlayerId,
    /// The key of the row before them.
    after: Key,
    rows: Vec<HistoryRow>,
    rewritten: Vec<HistoryRow>,
    /// Changes to this and to `info` are stored only with the last part.
    pub settings: Vec<u8>,
    pub info: TableInfo,
    pub is_last: bool,
    /// Something is left to erase in this last part, so storing it leaves the trace as it is.
    pub comes_again: bool,
    /// Another table that has a copy of the player's words.
    pub leads_to: Option<TableId>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rewritten {
    Stored,
    /// Nothing is stored, since the rows have been packed or deleted meanwhile.
    Outdated,
    Fenced,
}

impl Part {
    pub fn has_edits(&self) -> bool {
        self.rewritten != self.rows
    }

    /// `edit` gets the steps in order, the first with a whole state. What is damaged stays as it is.
    pub fn edit_steps(&mut self, mut edit: impl FnMut(&mut Step) -> Result<()>) -> Result<()> {
        for (row, rewritten) in self.rows.iter().zip(&mut self.rewritten) {
            let mut steps = row.steps().unwrap_or_default();
            steps.iter_mut().try_for_each(&mut edit)?;
            match &mut steps[..] {
                [] => {
                    let table_id = self.table_id.0;
                    tracing::error!(table_id, "cannot erase a player from damaged steps");
                    // The differences that follow need this row's state all the same.
                    if let Some(mut step) = row.state_alone() {
                        edit(&mut step)?;
                        rewritten.state = Some(step.take_state().0);
                    }
                }
                [step] if !row.is_packed() => {
                    *rewritten = HistoryRow::single(row.number, &EncodedStep::new(step));
                }
                _ => *rewritten = HistoryRow::packed(row, steps)?,
            }
        }
        Ok(())
    }
}

impl Store {
    /// `None` if the table has no trace of the player.
    pub async fn part_to_erase(
        &self,
        table_id: TableId,
        player_id: PlayerId,
    ) -> Result<Option<Part>> {
        let head = sqlx::query_as::<_, (i64, i64, Vec<u8>, Vec<u8>)>(
            "SELECT erased_index, erased_number, settings, info FROM traces JOIN tables USING (table_id) \
             WHERE table_id = $1 AND player_id = $2",
        );
        let head = head.bind(table_id.0).bind(player_id.0);
        let Some((index, number, settings, info)) =
            bounded(head.fetch_optional(&self.reader())).await?
        else {
            return Ok(None);
        };
        let after = (index, number);
        let (last, is_last) = self.end_of_part(table_id, after).await?;
        let select = |source| {
            format!(
                "SELECT {} FROM {source} WHERE {IN_PART}",
                columns("0", "state")
            )
        };
        let query = in_part(
            SOURCES.map(select).join(" UNION ALL "),
            table_id,
            after,
            last,
        );
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let rows = history_row::by_place(rows, 1).swap_remove(0);
        Ok(Some(Part {
            table_id,
            player_id,
            after,
            rewritten: rows.clone(),
            rows,
            settings,
            info: TableInfo::decode(&info[..])?,
            is_last,
            comes_again: false,
            leads_to: None,
        }))
    }

    /// The key of the part's last row, and whether that is the table's last.
    async fn end_of_part(&self, table_id: TableId, after: Key) -> Result<(Key, bool)> {
        let select = |source| {
            format!(
                "SELECT next_index, number, CAST(is_difference AS BIGINT), \
                 CAST(length(events) + coalesce(length(state), 0) AS BIGINT) * \
                 CASE WHEN substr(events, 1, 1) = $4 THEN {PACKED_WEIGHT} ELSE 1 END \
                 FROM {source} WHERE table_id = $1 AND (next_index, number) > ($2, $3)"
            )
        };
        let query = sqlx::query_as::<_, (i64, i64, i64, i64)>(AssertSqlSafe(format!(
            "{} ORDER BY next_index, number LIMIT {ROWS_SEEN}",
            SOURCES.map(select).join(" UNION ALL ")
        )));
        let query = query
            .bind(table_id.0)
            .bind(after.0)
            .bind(after.1)
            .bind(PACKED_TAG);
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let (mut last, mut bytes) = (after, 0);
        for (count, &(next_index, number, is_difference, weight)) in rows.iter().enumerate() {
            if is_difference == 0 && (count >= ROWS_A_PART || bytes >= BYTES_A_PART) {
                return Ok((last, false));
            }
            (last, bytes) = ((next_index, number), bytes + weight);
        }
        Ok((last, rows.len() < ROWS_SEEN))
    }

    /// Stores the part with how far the erasure has come. The last part ends the trace, unless it comes again.
    pub async fn store_part(&self, fence: &Fence, part: Part) -> Result<Rewritten> {
        let (table_id, player_id) = (part.table_id.0, part.player_id.0);
        let last = part
            .rows
            .last()
            .map_or(part.after, |row| (row.next_index, row.number));
        let lock = format!(
            "SELECT table_id FROM tables WHERE table_id = $1 {}",
            self.backend.lock("FOR UPDATE")
        );
        bounded(async {
            // The counter tells a packer that the rows which it has read may be out of date.
            let (mut transaction, _) = self.begin_exclusive(Counter::Rewrites).await?;
            if self.hold(&mut transaction, fence).await?.is_empty() {
                return Ok(Rewritten::Fenced);
            }
            let lock = sqlx::query(AssertSqlSafe(lock)).bind(table_id);
            let exists = lock.fetch_optional(&mut *transaction).await?.is_some();
            let mut deleted = Vec::new();
            for source in SOURCES {
                let delete = format!("DELETE FROM {source} WHERE {IN_PART} RETURNING {}", columns("0", "state"));
                let delete = in_part(delete, part.table_id, part.after, last);
                deleted.extend(delete.fetch_all(&mut *transaction).await?);
            }
            if !exists || history_row::by_place(deleted, 1)[0] != part.rows {
                return Ok(Rewritten::Outdated);
            }
            let rows = part.rewritten.into_iter().map(|row| (part.table_id, row));
            for insert in history_row::inserts(rows) {
                insert.run(&mut transaction).await?;
            }
            if part.is_last {
                let update = sqlx::query("UPDATE tables SET settings = $2, info = $3 WHERE table_id = $1");
                let update = update.bind(table_id).bind(part.settings).bind(part.info.encode_to_vec());
                update.execute(&mut *transaction).await?;
                let leads = part.leads_to.map(|next| (next, part.player_id));
                traces::insert(leads.into_iter().collect()).run(&mut transaction).await?;
                clear_fault_message(&mut transaction, part.table_id).await?;
            }
            let trace = if part.is_last && !part.comes_again {
                let sql = "DELETE FROM traces WHERE table_id = $1 AND player_id = $2";
                sqlx::query(sql).bind(table_id).bind(player_id)
            } else {
                let sql = "UPDATE traces SET erased_index = $3, erased_number = $4 WHERE table_id = $1 AND player_id = $2";
                let done = if part.comes_again { part.after } else { last };
                sqlx::query(sql).bind(table_id).bind(player_id).bind(done.0).bind(done.1)
            };
            trace.execute(&mut *transaction).await?;
            transaction.commit().await.map(|()| Rewritten::Stored)
        })
        .await
    }
}

/// The message of a game's panic or exception may quote what a player has typed.
async fn clear_fault_message(
    connection: &mut AnyConnection,
    table_id: TableId,
) -> sqlx::Result<()> {
    let read = sqlx::query_scalar::<_, Vec<u8>>("SELECT fault FROM faults WHERE table_id = $1");
    let row = read
        .bind(table_id.0)
        .fetch_optional(&mut *connection)
        .await?;
    if let Some(mut fault) = row.and_then(|row| GameFault::decode(&row[..]).ok()) {
        fault.message.clear();
        let update = sqlx::query("UPDATE faults SET fault = $2 WHERE table_id = $1");
        let update = update.bind(table_id.0).bind(fault.encode_to_vec());
        update.execute(connection).await?;
    }
    Ok(())
}

/// A statement with the condition [`IN_PART`].
fn in_part<'q>(
    sql: String,
    table_id: TableId,
    after: Key,
    last: Key,
) -> QueryAs<'q, Any, Columns, AnyArguments> {
    let values = [table_id.0, after.0, after.1, last.0, last.1];
    values
        .into_iter()
        .fold(sqlx::query_as(AssertSqlSafe(sql)), QueryAs::bind)
}
