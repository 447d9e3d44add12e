//! The matchmaking queue. Lobbies take turns at it, each bringing its own places up to date and
//! then matching everybody's.

use std::collections::BTreeMap;

use croupier_proto::{PlayerId, TableId, link, time::Millis};
use prost::Message;
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use crate::{
    Result, Store,
    blocks::{self, BLOCKED},
    bounded,
    counters::Counter,
    insert::{Column, Insert},
    lists::integer_rows,
    player_row::REGISTERED,
};

/// A place whose lobby has been silent for this long is not matched.
const STALE_AFTER: Millis = 2000;
/// Until then, a player who comes back through another lobby is given the match already made.
pub(crate) const FORGOTTEN_AFTER: Millis = 10_000;

/// What a player asked for, and when.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    pub game: String,
    pub slot_count: u32,
    pub since: Millis,
    pub fill_after: Option<Millis>,
    /// The same in a retry.
    pub request: i64,
    pub wishes: link::Wishes,
    /// A [`Candidate`] has none: it is read only for a player who has been matched.
    pub setup_json: String,
}

/// One lobby's side of a round.
pub struct Round {
    pub lobby_id: i64,
    /// Player, place and search. Each takes over any place that its player has.
    pub arrivals: Vec<(PlayerId, i64, Search)>,
    /// The places whose streams are open, arrivals included. The lobby's others are deleted.
    pub open: Vec<i64>,
    pub now: Millis,
}

pub struct Candidate {
    pub player: link::Player,
    pub rating: Option<i64>,
    pub search: Search,
    /// Those whom the player has blocked.
    pub blocked: Box<[PlayerId]>,
}

impl Candidate {
    /// Neither has blocked the other.
    pub fn may_meet(&self, other: &Self) -> bool {
        let blocks =
            |one: &Self, other: &Self| one.blocked.contains(&PlayerId(other.player.player_id));
        !blocks(self, other) && !blocks(other, self)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    pub table_id: TableId,
    pub table: link::NewTable,
}

#[derive(Default)]
pub struct RoundResult {
    /// Place and table, for this lobby's players whose table exists. Their places are gone.
    pub seated: Vec<(i64, TableId)>,
    /// Player and place, of everybody who is still in the queue.
    pub places: Vec<(PlayerId, i64)>,
    pub matches: Vec<Match>,
}

impl Store {
    /// The most arrivals that a round should bring, and the most matches that it should make.
    pub fn round_size(&self) -> usize {
        self.batch_sizes.searches.get()
    }

    /// `group` gets the unmatched players, longest wait first.
    pub async fn run_round(
        &self,
        round: &Round,
        group: impl FnOnce(Vec<Candidate>) -> Vec<Match>,
    ) -> Result<RoundResult> {
        let work = bounded(async {
            let (mut transaction, _) = self.begin_exclusive(Counter::Queue).await?;
            self.update_places(&mut transaction, round).await?;
            let seated = sqlx::query_as(
                "DELETE FROM queue WHERE lobby_id = $1 AND table_id IS NOT NULL \
                 AND table_id NOT IN (SELECT table_id FROM matches) RETURNING place_id, table_id",
            );
            let seated = seated
                .bind(round.lobby_id)
                .fetch_all(&mut *transaction)
                .await?;
            let places = sqlx::query_as("SELECT player_id, place_id FROM queue");
            let places = places.fetch_all(&mut *transaction).await?;
            let mut matches = group(candidates(&mut transaction, round.now).await?);
            self.add_setups(&mut transaction, &mut matches).await?;
            self.record(&mut transaction, &matches, round.now).await?;
            transaction.commit().await.map(|()| RoundResult {
                seated: seated
                    .into_iter()
                    .map(|(place, id)| (place, TableId(id)))
                    .collect(),
                places: places
                    .into_iter()
                    .map(|(id, place)| (PlayerId(id), place))
                    .collect(),
                matches,
            })
        });
        self.batch_sizes.searches.run(|_| work).await
    }

    async fn update_places(
        &self,
        connection: &mut AnyConnection,
        round: &Round,
    ) -> sqlx::Result<()> {
        let vouch = sqlx::query("UPDATE queue SET seen_at = $2 WHERE lobby_id = $1");
        vouch
            .bind(round.lobby_id)
            .bind(round.now)
            .execute(&mut *connection)
            .await?;
        let forget = sqlx::query("DELETE FROM queue WHERE seen_at < $1");
        forget
            .bind(round.now - FORGOTTEN_AFTER)
            .execute(&mut *connection)
            .await?;
        arrivals(round).run(connection).await?;
        if !round.arrivals.is_empty() {
            let retried = "UPDATE queue SET table_id = matched.table_id FROM matched WHERE lobby_id = $1 \
                AND matched.player_id = queue.player_id AND matched.request = queue.request";
            // A new request that has taken over a matched place may be retried too.
            let inherited = "UPDATE matched SET request = queue.request FROM queue WHERE lobby_id = $1 \
                AND matched.player_id = queue.player_id AND matched.table_id = queue.table_id";
            for sql in [retried, inherited] {
                let update = sqlx::query(sql).bind(round.lobby_id);
                update.execute(&mut *connection).await?;
            }
        }
        let closed = sqlx::query(AssertSqlSafe(format!(
            "DELETE FROM queue WHERE lobby_id = $2 AND NOT (place_id {})",
            self.backend.in_list()
        )));
        let closed = closed.bind(self.backend.list(round.open.iter().copied()));
        closed
            .bind(round.lobby_id)
            .execute(connection)
            .await
            .map(drop)
    }

    async fn add_setups(
        &self,
        connection: &mut AnyConnection,
        matches: &mut [Match],
    ) -> sqlx::Result<()> {
        let players = matches.iter_mut().flat_map(|made| &mut made.table.players);
        let players: Vec<&mut link::Player> = players.collect();
        if players.is_empty() {
            return Ok(());
        }
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT player_id, setup FROM queue WHERE setup <> '' AND player_id {}",
            self.backend.in_list()
        )));
        let query = query.bind(
            self.backend
                .list(players.iter().map(|player| player.player_id)),
        );
        let mut setups = BTreeMap::<i64, String>::from_iter(query.fetch_all(connection).await?);
        for player in players {
            player.setup_json = setups.remove(&player.player_id).unwrap_or_default();
        }
        Ok(())
    }

    async fn record(
        &self,
        connection: &mut AnyConnection,
        matches: &[Match],
        now: Millis,
    ) -> sqlx::Result<()> {
        if matches.is_empty() {
            return Ok(());
        }
        let insert = Insert {
            table: "matches (table_id, new_table, created_at)",
            rows: matches.len(),
            columns: vec![
                Column::integers(matches.iter().map(|made| made.table_id.0)),
                Column::Bytes(
                    matches
                        .iter()
                        .map(|made| made.table.encode_to_vec())
                        .collect(),
                ),
                Column::integers(matches.iter().map(|_| now)),
            ],
            on_conflict: "",
        };
        insert.run(connection).await?;
        let seats = integer_rows(matches.iter().flat_map(|made| {
            let players = made.table.players.iter();
            players.map(|player| [player.player_id, made.table_id.0])
        }));
        let assign = "UPDATE queue SET table_id = given FROM batch WHERE player_id = id";
        let remember = "INSERT INTO matched (player_id, request, table_id) \
            SELECT id, request, given FROM batch, queue WHERE player_id = id \
            ON CONFLICT (player_id) DO UPDATE SET request = excluded.request, table_id = excluded.table_id";
        for sql in [assign, remember] {
            let sql = format!("{} {sql}", self.backend.with_batch(&["id", "given"]));
            let query = sqlx::query(AssertSqlSafe(sql)).bind(&seats);
            query.execute(&mut *connection).await?;
        }
        Ok(())
    }

    /// The table that an earlier try of this search was given.
    pub async fn matched_table(
        &self,
        player_id: PlayerId,
        search: &Search,
    ) -> Result<Option<TableId>> {
        let sql = "SELECT table_id FROM matched WHERE player_id = $1 AND request = $2";
        let query = sqlx::query_scalar(sql)
            .bind(player_id.0)
            .bind(search.request);
        Ok(bounded(query.fetch_optional(&self.reader()))
            .await?
            .map(TableId))
    }

    /// Takes a lobby's players out of the queue, but for those who have a match to come back to.
    pub async fn leave_queue(&self, lobby_id: i64) -> Result<()> {
        bounded(async {
            let (mut transaction, _) = self.begin_exclusive(Counter::Queue).await?;
            let delete = sqlx::query("DELETE FROM queue WHERE lobby_id = $1 AND table_id IS NULL");
            delete.bind(lobby_id).execute(&mut *transaction).await?;
            transaction.commit().await
        })
        .await
    }

    /// The oldest matches from before a time whose tables may not exist.
    pub async fn open_matches(&self, before: Millis, limit: i64) -> Result<Vec<Match>> {
        let query = sqlx::query_as::<_, (i64, Vec<u8>)>(
            "SELECT table_id, new_table FROM matches WHERE created_at < $1 ORDER BY created_at LIMIT $2",
        );
        let rows = bounded(query.bind(before).bind(limit).fetch_all(&self.reader())).await?;
        // An unreadable match becomes one of no game, which is refused and so closed.
        let decode = |(table_id, bytes): (i64, Vec<u8>)| Match {
            table_id: TableId(table_id),
            table: link::NewTable::decode(&bytes[..]).unwrap_or_default(),
        };
        Ok(rows.into_iter().map(decode).collect())
    }

    /// Ends matches whose tables now exist, and matches that can have none, whose players lose their places.
    pub async fn close_matches(&self, created: &[TableId], refused: &[TableId]) -> Result<()> {
        bounded(async {
            let (mut transaction, _) = self.begin_exclusive(Counter::Queue).await?;
            for (table, ids) in [
                ("queue", refused),
                ("matched", refused),
                ("matches", &[created, refused].concat()),
            ] {
                if ids.is_empty() {
                    continue;
                }
                let sql = format!(
                    "DELETE FROM {table} WHERE table_id {}",
                    self.backend.in_list()
                );
                let delete =
                    sqlx::query(AssertSqlSafe(sql)).bind(self.backend.list(ids.iter().copied()));
                delete.execute(&mut *transaction).await?;
            }
            transaction.commit().await
        })
        .await
    }
}

fn arrivals(round: &Round) -> Insert {
    let rows = || round.arrivals.iter();
    Insert {
        table: "queue (player_id, place_id, lobby_id, seen_at, game, slot_count, since, fill_after, \
            request, table_id, wishes, setup)",
        rows: rows().len(),
        columns: vec![
            Column::integers(rows().map(|row| row.0.0)),
            Column::integers(rows().map(|row| row.1)),
            Column::integers(rows().map(|_| round.lobby_id)),
            Column::integers(rows().map(|_| round.now)),
            Column::Text(rows().map(|row| row.2.game.clone()).collect()),
            Column::integers(rows().map(|row| row.2.slot_count.into())),
            Column::integers(rows().map(|row| row.2.since)),
            Column::Integer(rows().map(|row| row.2.fill_after).collect()),
            Column::integers(rows().map(|row| row.2.request)),
            Column::Integer(rows().map(|_| None).collect()),
            Column::Bytes(rows().map(|row| row.2.wishes.encode_to_vec()).collect()),
            Column::Text(rows().map(|row| row.2.setup_json.clone()).collect()),
        ],
        on_conflict: "ON CONFLICT (player_id) DO UPDATE SET place_id = excluded.place_id, \
            lobby_id = excluded.lobby_id, seen_at = excluded.seen_at, game = excluded.game, \
            slot_count = excluded.slot_count, since = excluded.since, fill_after = excluded.fill_after, \
            request = excluded.request, wishes = excluded.wishes, setup = excluded.setup, \
            table_id = CASE WHEN queue.game = excluded.game AND queue.slot_count = excluded.slot_count \
            THEN queue.table_id END",
    }
}

async fn candidates(connection: &mut AnyConnection, now: Millis) -> sqlx::Result<Vec<Candidate>> {
    let query = sqlx::query(AssertSqlSafe(format!(
        "SELECT player_id, name, {REGISTERED}, \
         (SELECT rating FROM ratings WHERE player_id = queue.player_id AND game = queue.game), \
         game, slot_count, since, fill_after, request, wishes, {BLOCKED} FROM queue JOIN players USING (player_id) \
         WHERE table_id IS NULL AND seen_at >= $1 AND banned = 0 ORDER BY since, player_id"
    )));
    let rows = query.bind(now - STALE_AFTER).fetch_all(connection).await?;
    rows.iter().map(candidate).collect()
}

fn candidate(row: &AnyRow) -> sqlx::Result<Candidate> {
    let wishes: Option<Vec<u8>> = row.try_get(9)?;
    Ok(Candidate {
        player: link::Player {
            player_id: row.try_get(0)?,
            player_name: row.try_get(1)?,
            registered: row.try_get::<i64, _>(2)? != 0,
            setup_json: String::new(),
        },
        rating: row.try_get(3)?,
        blocked: blocks::parse(&row.try_get::<String, _>(10)?),
        search: Search {
            game: row.try_get(4)?,
            slot_count: row.try_get::<i64, _>(5)? as u32,
            since: row.try_get(6)?,
            fill_after: row.try_get(7)?,
            request: row.try_get(8)?,
            wishes: link::Wishes::decode(&wishes.unwrap_or_default()[..]).unwrap_or_default(),
            setup_json: String::new(),
        },
    })
}
