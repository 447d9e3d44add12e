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

impl Store {
    /// The first tables of the list, each with the number of its part. The parts are the tables that a
    /// seated player follows now, the others with a seated player, and the vacant ones. Each goes from
    /// new to old, and starts before its own creation time and id.
    ///
    /// This is one statement, so that a table which changes its part meanwhile is found exactly once.
    pub async fn list_waiting(
        &self,
        game: Option<&str>,
        before: [(Millis, TableId); 3],
        limit: i64,
        now: Millis,
    ) -> Result<Vec<(i64, TableInfo)>> {
        let of_game = game.map_or("$1 = ''", |_| "game = $1");
        // The limit is no parameter, or PostgreSQL would plan each call afresh on a large database.
        let select = |part: usize, condition: String| {
            format!(
                "SELECT * FROM (SELECT CAST({part} AS BIGINT) AS part, created_at, table_id, info FROM tables \
                 WHERE status = {} AND {of_game} AND {condition} AND (created_at, table_id) < (${}, ${}) \
                 ORDER BY created_at DESC, table_id DESC LIMIT {limit}) AS part_{part}",
                TableStatus::Waiting as i32,
                3 + 2 * part,
                4 + 2 * part
            )
        };
        let attended = "(SELECT table_id FROM attended_tables WHERE expires_at > $2)";
        let parts = [
            select(0, format!("listed = 1 AND table_id IN {attended}")),
            select(1, format!("listed = 1 AND table_id NOT IN {attended}")),
            select(2, format!("listed = {VACANT}")),
        ];
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT part, info FROM ({}) AS parts ORDER BY part, created_at DESC, table_id DESC LIMIT {limit}",
            parts.join(" UNION ALL ")
        )));
        let mut query = query.bind(game.unwrap_or_default()).bind(now);
        for (created_at, table_id) in before {
            query = query.bind(created_at).bind(table_id.0);
        }
        let rows: Vec<(i64, Vec<u8>)> = bounded(query.fetch_all(&self.reader())).await?;
        rows.iter()
            .map(|(part, info)| Ok((*part, TableInfo::decode(&info[..])?)))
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
