//! What tables cost, counted against the players who made them and against those players' addresses.
//!
//! The commit keeps the count. It looks at one step in `SAMPLE`, and takes the others to be like
//! it, so that an ordinary move writes nothing here.

use std::collections::BTreeMap;

use croupier_proto::{
    PlayerId, TableId,
    time::Millis,
    v1::{TableInfo, TableStatus},
};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{
    Result, StepRow, Store, TableRow, bounded,
    insert::{Column, Insert},
    lists::integer_rows,
};

/// One step in this many is sampled. It is a prime, so that the sample does not follow a game's rounds.
const SAMPLE: i64 = 61;
/// How long a table goes on counting after its end.
const WINDOW: Millis = 3_600_000;
const REVIEWS_AT_ONCE: i64 = 500;

/// The sums over some tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub open_tables: i64,
    /// Made while no player was playing.
    pub bot_moves: i64,
    pub stored_bytes: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub own: Totals,
    /// Of all the players at the same address.
    pub address: Totals,
}

/// The arguments of [`Store::usage_at`].
pub(crate) struct Question {
    player_id: PlayerId,
    address: i64,
    except: Option<TableId>,
    now: Millis,
}

/// A table that a lobby must look at.
pub struct Review {
    pub info: TableInfo,
    pub payer: Option<PlayerId>,
}

#[derive(Default)]
struct Entry {
    payer: Option<i64>,
    bot_moves: i64,
    stored_bytes: i64,
    ended_at: Option<Millis>,
    needs_review: bool,
}

/// The player against whom a table counts. A match has no creator, so it counts against its first
/// player, who is a random one.
fn payer(info: &TableInfo) -> Option<i64> {
    let seated = || info.slots.iter().find_map(|slot| slot.player_id);
    PlayerId::from_field(info.creator_id)
        .map(|id| id.0)
        .or_else(seated)
}

/// What a commit of these rows adds to `table_usage` and `table_reviews`.
pub(crate) fn inserts(steps: &[StepRow], tables: &BTreeMap<TableId, TableRow>) -> [Insert; 2] {
    let mut entries: BTreeMap<TableId, Entry> = BTreeMap::new();
    for step in steps {
        // Tables differ in which steps are sampled, so that short games count too.
        if (step.table_id.0 + step.row.number) % SAMPLE == 0 {
            let entry = entries.entry(step.table_id).or_default();
            entry.stored_bytes += SAMPLE * step.size() as i64;
            entry.bot_moves += SAMPLE * i64::from(step.unattended);
            entry.needs_review |= step.unattended;
        } else if step.row.number == 1 {
            entries.entry(step.table_id).or_default();
        }
    }
    for (&table_id, TableRow { info, time, .. }) in tables {
        if info.status().is_over() || entries.contains_key(&table_id) {
            let entry = entries.entry(table_id).or_default();
            entry.payer = payer(info);
            entry.ended_at = info.status().is_over().then_some(*time);
            entry.needs_review |=
                info.status() == TableStatus::Aborted && info.rematch_of.is_some();
        }
    }
    let usage = Insert {
        table: "table_usage (table_id, player_id, bot_moves, stored_bytes, ended_at)",
        rows: entries.len(),
        columns: vec![
            Column::integers(entries.keys().map(|id| id.0)),
            Column::integers(entries.values().map(|entry| entry.payer.unwrap_or(0))),
            Column::integers(entries.values().map(|entry| entry.bot_moves)),
            Column::integers(entries.values().map(|entry| entry.stored_bytes)),
            Column::Integer(entries.values().map(|entry| entry.ended_at).collect()),
        ],
        on_conflict: "ON CONFLICT (table_id) DO UPDATE SET \
            bot_moves = table_usage.bot_moves + excluded.bot_moves, \
            stored_bytes = table_usage.stored_bytes + excluded.stored_bytes, \
            ended_at = coalesce(table_usage.ended_at, excluded.ended_at)",
    };
    entries.retain(|_, entry| entry.needs_review);
    [usage, reviews(entries.into_keys().collect())]
}

fn reviews(table_ids: Vec<TableId>) -> Insert {
    Insert {
        table: "table_reviews (table_id)",
        rows: table_ids.len(),
        columns: vec![Column::integers(table_ids.into_iter().map(|id| id.0))],
        on_conflict: "ON CONFLICT DO NOTHING",
    }
}

impl Store {
    /// The player's usage, leaving `except` out of the open tables. From now on, the player's tables
    /// count against this address.
    pub async fn usage_at(
        &self,
        player_id: PlayerId,
        address: i64,
        except: Option<TableId>,
        now: Millis,
    ) -> Result<Usage> {
        let store = self.clone();
        let serve = move |questions: Vec<Question>| {
            let store = store.clone();
            async move {
                bounded(store.note_addresses(&questions)).await?;
                let asked = questions
                    .iter()
                    .map(|asked| (asked.player_id, asked.except, asked.now));
                store.sum_usage(asked.collect()).await
            }
        };
        let question = Question {
            player_id,
            address,
            except,
            now,
        };
        self.usage_questions.call(question, serve).await
    }

    pub async fn usage(
        &self,
        players: &[PlayerId],
        now: Millis,
    ) -> Result<BTreeMap<PlayerId, Usage>> {
        let asked = players.iter().map(|&player_id| (player_id, None, now));
        let usage = self.sum_usage(asked.collect()).await?;
        Ok(players.iter().copied().zip(usage).collect())
    }

    async fn note_addresses(&self, questions: &[Question]) -> sqlx::Result<()> {
        // One row for each player, and in their order, so that two lobbies cannot deadlock.
        let latest = BTreeMap::from_iter(questions.iter().map(|asked| (asked.player_id, asked)));
        let upsert = Insert {
            table: "addresses (player_id, address, seen_at)",
            rows: latest.len(),
            columns: vec![
                Column::integers(latest.keys().map(|id| id.0)),
                Column::integers(latest.values().map(|asked| asked.address)),
                Column::integers(latest.values().map(|asked| asked.now)),
            ],
            on_conflict: "ON CONFLICT (player_id) DO UPDATE \
                SET address = excluded.address, seen_at = excluded.seen_at",
        };
        upsert.run(&mut *self.writer().acquire().await?).await
    }

    /// For each player, the table that does not count as open, and the time.
    async fn sum_usage(
        &self,
        asked: Vec<(PlayerId, Option<TableId>, Millis)>,
    ) -> Result<Vec<Usage>> {
        let sums = "count(CASE WHEN ended_at IS NULL AND table_id <> spared THEN 1 END), \
            CAST(sum(bot_moves) AS BIGINT), CAST(sum(stored_bytes) AS BIGINT)";
        let counts = "(ended_at IS NULL OR ended_at > since)";
        let own = format!("table_usage WHERE player_id = player AND {counts}");
        let shared = format!(
            "addresses AS asked JOIN addresses AS beside ON beside.address = asked.address \
             JOIN table_usage ON table_usage.player_id = beside.player_id \
             WHERE asked.player_id = player AND {counts}"
        );
        let query = sqlx::query_as::<_, (i64, i64, i64, i64, i64)>(AssertSqlSafe(format!(
            "{} SELECT place, CAST(1 AS BIGINT), {sums} FROM batch {} GROUP BY place \
             UNION ALL SELECT place, CAST(0 AS BIGINT), {sums} FROM batch {} GROUP BY place",
            self.backend
                .with_batch(&["place", "player", "spared", "since"]),
            self.backend.for_each_row("table_usage.*", &own),
            self.backend.for_each_row("table_usage.*", &shared),
        )));
        let rows = (0..).zip(&asked).map(|(place, &(player_id, except, now))| {
            [place, player_id.0, TableId::to_field(except), now - WINDOW]
        });
        let rows = bounded(query.bind(integer_rows(rows)).fetch_all(&self.reader())).await?;
        let mut found = vec![Usage::default(); asked.len()];
        for (place, is_own, open_tables, bot_moves, stored_bytes) in rows {
            let Usage { own, address } = &mut found[place as usize];
            *(if is_own == 1 { own } else { address }) = Totals {
                open_tables,
                bot_moves,
                stored_bytes,
            };
        }
        Ok(found)
    }

    /// Takes some of the reviews, so that no other lobby does them.
    pub async fn take_reviews(&self) -> Result<Vec<Review>> {
        let take = sqlx::query_scalar(AssertSqlSafe(format!(
            "DELETE FROM table_reviews WHERE table_id IN (SELECT table_id FROM table_reviews LIMIT $1 {}) \
             RETURNING table_id",
            self.backend.lock("FOR UPDATE SKIP LOCKED")
        )));
        let ids: Vec<i64> = bounded(take.bind(REVIEWS_AT_ONCE).fetch_all(&self.writer())).await?;
        let query = sqlx::query_as::<_, (Vec<u8>, i64)>(AssertSqlSafe(format!(
            "SELECT info, player_id FROM tables JOIN table_usage USING (table_id) WHERE table_id {}",
            self.backend.in_list()
        )));
        let rows = bounded(query.bind(self.backend.list(ids)).fetch_all(&self.reader())).await?;
        let review = |(info, player_id): (Vec<u8>, i64)| {
            let info = TableInfo::decode(&info[..]).ok()?;
            Some(Review {
                info,
                payer: PlayerId::from_field(player_id),
            })
        };
        Ok(rows.into_iter().filter_map(review).collect())
    }

    pub async fn put_back_reviews(&self, table_ids: Vec<TableId>) -> Result<()> {
        bounded(async {
            reviews(table_ids)
                .run(&mut *self.writer().acquire().await?)
                .await
        })
        .await
    }

    /// Deletes some of the usage that no longer counts, and addresses that have none. Gives how many.
    pub async fn delete_old_usage(&self, now: Millis) -> Result<u64> {
        let lock = self.backend.lock("FOR UPDATE SKIP LOCKED");
        let deletions = [
            format!(
                "DELETE FROM table_usage WHERE table_id IN \
                 (SELECT table_id FROM table_usage WHERE ended_at <= $1 LIMIT $2 {lock})"
            ),
            format!(
                "DELETE FROM addresses WHERE player_id IN (SELECT player_id FROM addresses WHERE seen_at <= $1 \
                 AND NOT EXISTS (SELECT 1 FROM table_usage WHERE table_usage.player_id = addresses.player_id) \
                 LIMIT $2 {lock})"
            ),
        ];
        let mut deleted = 0;
        for sql in deletions {
            let delete = sqlx::query(AssertSqlSafe(sql)).bind(now - WINDOW);
            let batch = |size: usize| async move {
                bounded(delete.bind(size as i64).execute(&self.writer())).await
            };
            deleted += self.batch_sizes.old_usage.run(batch).await?.rows_affected();
        }
        Ok(deleted)
    }
}
