//! Reading players: one profile, a sign-in, the leaderboard.

use std::collections::HashMap;

use croupier_proto::{
    PlayerId, TableId,
    time::{Millis, timestamp},
    v1,
};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, player_row::REGISTERED, players::Name};

/// What decides whether somebody may sign in as this player.
pub struct Login {
    pub player_id: PlayerId,
    pub password_hash: Option<String>,
    pub banned: bool,
}

/// A way to look for a player.
#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    ById(PlayerId),
    /// Finds registered players only.
    ByName(&'a Name),
    BySubject(&'a str),
}

impl Store {
    pub async fn login(&self, lookup: Lookup<'_>) -> Result<Option<Login>> {
        let by = |column: &str| {
            sqlx::query_as::<_, (i64, Option<String>, i64)>(AssertSqlSafe(format!(
                "SELECT player_id, password_hash, banned FROM players WHERE {column} = $1 AND erased = 0"
            )))
        };
        let query = match lookup {
            Lookup::ById(player_id) => by("player_id").bind(player_id.0),
            Lookup::ByName(name) => by("name_key").bind(&name.key),
            Lookup::BySubject(subject) => by("subject").bind(subject),
        };
        let row = bounded(query.fetch_optional(&self.reader())).await?;
        Ok(row.map(|(player_id, password_hash, banned)| Login {
            player_id: PlayerId(player_id),
            password_hash,
            banned: banned != 0,
        }))
    }

    pub async fn is_older_than(&self, player_id: PlayerId, time: Millis) -> Result<bool> {
        let query =
            sqlx::query("SELECT player_id FROM players WHERE player_id = $1 AND created_at < $2");
        let row = bounded(
            query
                .bind(player_id.0)
                .bind(time)
                .fetch_optional(&self.reader()),
        )
        .await?;
        Ok(row.is_some())
    }

    pub async fn player(&self, player_id: PlayerId) -> Result<Option<v1::Player>> {
        let player = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT name, about, chips, {REGISTERED} FROM players WHERE player_id = $1 AND erased = 0"
        )));
        let ratings = sqlx::query_as(
            "SELECT game, rating, games_played FROM ratings WHERE player_id = $1 ORDER BY game",
        );
        let achievements = sqlx::query_as(
            "SELECT game, achievement, time FROM achievements WHERE player_id = $1 \
             ORDER BY time, achievement",
        );
        let (player, ratings, achievements) = bounded(async {
            let connection = &mut *self.reader().acquire().await?;
            Ok::<_, sqlx::Error>((
                player
                    .bind(player_id.0)
                    .fetch_optional(&mut *connection)
                    .await?,
                ratings
                    .bind(player_id.0)
                    .fetch_all(&mut *connection)
                    .await?,
                achievements.bind(player_id.0).fetch_all(connection).await?,
            ))
        })
        .await?;
        let achievement = |(game, achievement, time)| v1::Achievement {
            game,
            achievement,
            time: Some(timestamp(time)),
        };
        Ok(player.map(
            |(player_name, about, chips, registered): (_, _, _, i64)| v1::Player {
                player_id: player_id.0,
                player_name,
                about,
                chips,
                registered: registered != 0,
                ratings: ratings.into_iter().map(rating).collect(),
                achievements: achievements.into_iter().map(achievement).collect(),
            },
        ))
    }

    /// The points that each player won or lost at each of these tables, once it is settled.
    pub async fn rating_changes(
        &self,
        tables: &[TableId],
    ) -> Result<HashMap<(TableId, PlayerId), i64>> {
        let query = sqlx::query_as::<_, (i64, i64, i64)>(AssertSqlSafe(format!(
            "SELECT table_id, player_id, points FROM rating_changes WHERE table_id {}",
            self.backend.in_list()
        )));
        let rows = bounded(
            query
                .bind(self.backend.list(tables))
                .fetch_all(&self.reader()),
        )
        .await?;
        let change = |(table, player, points)| ((TableId(table), PlayerId(player)), points);
        Ok(rows.into_iter().map(change).collect())
    }

    /// The standings below a rating and player id, best first, with `rank` left for the caller to
    /// count. It reads `limit` entries of one index, however deep the page.
    pub async fn leaderboard(
        &self,
        game: &str,
        below: (i64, PlayerId),
        limit: i64,
    ) -> Result<Vec<v1::Standing>> {
        let query = sqlx::query_as::<_, (i64, String, i64, i64, i64)>(AssertSqlSafe(format!(
            "SELECT player_id, name, {REGISTERED}, rating, games_played \
             FROM ratings JOIN players USING (player_id) \
             WHERE game = $1 AND (rating, ratings.player_id) < ($2, $3) AND banned = 0 \
             ORDER BY rating DESC, ratings.player_id DESC LIMIT $4"
        )));
        let query = query.bind(game).bind(below.0).bind(below.1.0).bind(limit);
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let standing = |(player_id, player_name, registered, points, games_played)| v1::Standing {
            rank: 0,
            player_id,
            player_name,
            registered: registered != 0,
            rating: Some(rating((game.to_owned(), points, games_played))),
        };
        Ok(rows.into_iter().map(standing).collect())
    }
}

fn rating((game, rating, games_played): (String, i64, i64)) -> v1::Rating {
    let games_played = games_played as u32;
    v1::Rating {
        game,
        rating,
        games_played,
    }
}
