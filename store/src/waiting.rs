//! The public list of waiting tables, in which those with somebody there come first.

use croupier_proto::{
    TableId,
    time::Millis,
    v1::{TableInfo, TableStatus},
};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, rows::VACANT};

/// How many of the attended tables of one creator, and of one address, a lobby puts first. Whoever
/// follows hundreds of their own tables could otherwise fill the first page.
const FIRST_OF_PLAYER: i64 = 2;
const FIRST_OF_ADDRESS: i64 = 10;

/// The parts of the list, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A seated player follows the table now.
    Attended,
    Seated,
    Vacant,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Attended, Self::Seated, Self::Vacant];
}

impl Store {
    /// The tables of one part that come before a creation time and id, newest first.
    pub async fn list_waiting(
        &self,
        part: Part,
        game: Option<&str>,
        before: (Millis, TableId),
        limit: i64,
        now: Millis,
    ) -> Result<Vec<TableInfo>> {
        let attended = "(SELECT table_id FROM attended_tables WHERE expires_at > $5)";
        let part = match part {
            Part::Attended => format!("listed = 1 AND table_id IN {attended}"),
            Part::Seated => format!("listed = 1 AND table_id NOT IN {attended}"),
            Part::Vacant => format!("listed = {VACANT} AND $5 > 0"),
        };
        let of_game = game.map_or("$4 = ''", |_| "game = $4");
        let query = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT info FROM tables WHERE status = {} AND {of_game} AND {part} \
             AND (created_at, table_id) < ($1, $2) ORDER BY created_at DESC, table_id DESC LIMIT $3",
            TableStatus::Waiting as i32
        )));
        let query = query.bind(before.0).bind(before.1.0).bind(limit);
        let query = query.bind(game.unwrap_or_default()).bind(now);
        let rows: Vec<Vec<u8>> = bounded(query.fetch_all(&self.reader())).await?;
        rows.iter()
            .map(|info| Ok(TableInfo::decode(&info[..])?))
            .collect()
    }

    /// Replaces the tables for which a lobby vouches, and drops what other lobbies have let expire.
    pub async fn set_attended(
        &self,
        lobby_id: i64,
        tables: &[TableId],
        expires_at: Millis,
        now: Millis,
    ) -> Result<()> {
        let delete =
            sqlx::query("DELETE FROM attended_tables WHERE lobby_id = $1 OR expires_at <= $2");
        let insert = sqlx::query(AssertSqlSafe(format!(
            "WITH by_player AS (SELECT table_id, created_at, coalesce(address, table_id) AS address, \
               row_number() OVER (PARTITION BY coalesce(nullif(player_id, 0), table_id) ORDER BY created_at DESC) AS nth \
               FROM tables LEFT JOIN table_usage USING (table_id) LEFT JOIN addresses USING (player_id) \
               WHERE table_id {}), \
             by_address AS (SELECT table_id, \
               row_number() OVER (PARTITION BY address ORDER BY nth, created_at DESC) AS nth \
               FROM by_player WHERE nth <= {FIRST_OF_PLAYER}) \
             INSERT INTO attended_tables (lobby_id, table_id, expires_at) \
             SELECT $2, table_id, $3 FROM by_address WHERE nth <= {FIRST_OF_ADDRESS}",
            self.backend.in_list()
        )));
        let insert = insert
            .bind(self.backend.list(tables))
            .bind(lobby_id)
            .bind(expires_at);
        bounded(async {
            let mut transaction = self.begin().await?;
            delete
                .bind(lobby_id)
                .bind(now)
                .execute(&mut *transaction)
                .await?;
            insert.execute(&mut *transaction).await?;
            transaction.commit().await
        })
        .await
    }
}
