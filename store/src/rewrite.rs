//! Rewriting a table's stored history, one bounded part at a time, to erase a player from it.
//!
//! This is all that erasure knows of how steps are laid out in rows. What a step means is the
//! caller's business. The caller owns the table's shard, and adds no step while a part is out.

use croupier_proto::{
    PlayerId, TableId,
    stored::{Step, Steps},
    v1::TableInfo,
};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{
    Fence, Result, Store, bounded,
    counters::Counter,
    insert::{Column, Insert},
    packing::{PACKED_TAG, pack},
    steps::unpack,
    traces,
};

/// A part ends with the row that takes it past either. A packed row weighs more, as it will grow.
const ROWS_A_PART: i64 = 256;
const BYTES_A_PART: i64 = 256 << 10;
const PACKED_WEIGHT: i64 = 16;

/// Consecutive rows of one table, from which a player has yet to be erased.
pub struct Part {
    table_id: TableId,
    player_id: PlayerId,
    /// The key of the row before them.
    after: (i64, i64),
    rows: Vec<Row>,
    /// Changes to this and to `info` are stored only with the last part.
    pub settings: Vec<u8>,
    pub info: TableInfo,
    pub is_last: bool,
    /// Another table that has a copy of the player's words.
    pub leads_to: Option<TableId>,
}

struct Row {
    key: (i64, i64),
    data: Vec<u8>,
    rewritten: Option<Vec<u8>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rewritten {
    Stored,
    /// Nothing is stored, since the rows have been packed or deleted meanwhile.
    Outdated,
    Fenced,
}

impl Part {
    /// A damaged row stays as it is.
    pub fn edit_steps(&mut self, mut edit: impl FnMut(&mut Step) -> Result<()>) -> Result<()> {
        for row in &mut self.rows {
            let Ok((number, mut steps)) = unpack(&row.data) else {
                tracing::error!(
                    table_id = self.table_id.0,
                    "cannot erase a player from damaged steps"
                );
                continue;
            };
            steps.iter_mut().try_for_each(&mut edit)?;
            let plain = Steps {
                steps,
                number,
                packed: Vec::new(),
            }
            .encode_to_vec();
            row.rewritten = Some(match row.data.starts_with(PACKED_TAG) {
                true => pack(&plain)?,
                false => plain,
            });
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
        // The rows past the budget come without their data, and show that more is to come.
        let query = sqlx::query_as::<_, (i64, i64, Option<Vec<u8>>)>(AssertSqlSafe(format!(
            "SELECT next_index, number, CASE WHEN sum(weight) OVER (ORDER BY next_index, number) - weight < {BYTES_A_PART} \
             THEN data END FROM (SELECT next_index, number, data, \
             length(data) * CASE WHEN substr(data, 1, 1) = $4 THEN {PACKED_WEIGHT} ELSE 1 END AS weight FROM steps \
             WHERE table_id = $1 AND (next_index, number) > ($2, $3) ORDER BY next_index, number LIMIT {ROWS_A_PART}) AS sized \
             ORDER BY next_index, number"
        )));
        let query = query
            .bind(table_id.0)
            .bind(index)
            .bind(number)
            .bind(PACKED_TAG);
        let found = bounded(query.fetch_all(&self.reader())).await?;
        let is_last = found.len() < ROWS_A_PART as usize && found.iter().all(|row| row.2.is_some());
        let row = |(index, number, data): (i64, i64, Option<Vec<u8>>)| {
            Some(Row {
                key: (index, number),
                data: data?,
                rewritten: None,
            })
        };
        Ok(Some(Part {
            table_id,
            player_id,
            after: (index, number),
            rows: found.into_iter().map_while(row).collect(),
            settings,
            info: TableInfo::decode(&info[..])?,
            is_last,
            leads_to: None,
        }))
    }

    /// Stores the part with how far the erasure has come. The last part ends the trace.
    pub async fn store_part(&self, fence: &Fence, part: Part) -> Result<Rewritten> {
        let (table_id, player_id) = (part.table_id.0, part.player_id.0);
        let last = part.rows.last().map_or(part.after, |row| row.key);
        let lock = format!(
            "SELECT table_id FROM tables WHERE table_id = $1 {}",
            self.backend.lock("FOR UPDATE")
        );
        let delete = sqlx::query_as::<_, (i64, i64, Vec<u8>)>(
            "DELETE FROM steps WHERE table_id = $1 AND (next_index, number) > ($2, $3) \
             AND (next_index, number) <= ($4, $5) RETURNING next_index, number, data",
        );
        let delete = delete
            .bind(table_id)
            .bind(part.after.0)
            .bind(part.after.1)
            .bind(last.0)
            .bind(last.1);
        bounded(async {
            // The counter tells a packer that the rows which it has read may be out of date.
            let (mut transaction, _) = self.begin_exclusive(Counter::Rewrites).await?;
            if self.hold(&mut transaction, fence).await?.is_empty() {
                return Ok(Rewritten::Fenced);
            }
            let lock = sqlx::query(AssertSqlSafe(lock)).bind(table_id);
            let exists = lock.fetch_optional(&mut *transaction).await?.is_some();
            let mut deleted = delete.fetch_all(&mut *transaction).await?;
            deleted.sort_unstable();
            let as_read = part.rows.iter().map(|row| (row.key, &row.data));
            if !exists || !deleted.iter().map(|row| ((row.0, row.1), &row.2)).eq(as_read) {
                return Ok(Rewritten::Outdated);
            }
            step_rows(part.table_id, part.rows).run(&mut transaction).await?;
            let trace = if part.is_last {
                let update = sqlx::query("UPDATE tables SET settings = $2, info = $3 WHERE table_id = $1");
                let update = update.bind(table_id).bind(part.settings).bind(part.info.encode_to_vec());
                update.execute(&mut *transaction).await?;
                let leads = part.leads_to.map(|next| (next, part.player_id));
                traces::insert(leads.into_iter().collect()).run(&mut transaction).await?;
                let sql = "DELETE FROM traces WHERE table_id = $1 AND player_id = $2";
                sqlx::query(sql).bind(table_id).bind(player_id)
            } else {
                let sql = "UPDATE traces SET erased_index = $3, erased_number = $4 WHERE table_id = $1 AND player_id = $2";
                sqlx::query(sql).bind(table_id).bind(player_id).bind(last.0).bind(last.1)
            };
            trace.execute(&mut *transaction).await?;
            transaction.commit().await.map(|()| Rewritten::Stored)
        })
        .await
    }
}

fn step_rows(table_id: TableId, rows: Vec<Row>) -> Insert {
    Insert {
        table: "steps (table_id, next_index, number, data)",
        rows: rows.len(),
        columns: vec![
            Column::integers(rows.iter().map(|_| table_id.0)),
            Column::integers(rows.iter().map(|row| row.key.0)),
            Column::integers(rows.iter().map(|row| row.key.1)),
            Column::Bytes(
                rows.into_iter()
                    .map(|row| row.rewritten.unwrap_or(row.data))
                    .collect(),
            ),
        ],
        on_conflict: "",
    }
}
