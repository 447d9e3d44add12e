//! Published games: their modules, their versions, and which of those is current.

use croupier_proto::{stored::CatalogGame, time::Millis};
use prost::Message;
use sqlx::AnyConnection;

use crate::{Error, Result, Store, bounded};

/// A game's bundles.
pub struct NewModule<'a> {
    /// The hash of the three.
    pub module: &'a str,
    pub rules: &'a [u8],
    pub source_map: &'a [u8],
    pub page: &'a [u8],
    pub description: &'a CatalogGame,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub game: String,
    pub number: i64,
    pub module: String,
    pub state_version: i64,
    pub published_at: Millis,
    pub published_by: String,
    pub is_current: bool,
}

/// Lists end here, with the newest.
const MOST_VERSIONS: i64 = 1_000;

async fn versions(
    connection: &mut AnyConnection,
    game: &str,
    number: i64,
) -> sqlx::Result<Vec<Version>> {
    let query = sqlx::query_as(
        "SELECT v.game, v.number, v.module, state_version, published_at, published_by, p.number \
         FROM game_versions v JOIN published_games p ON p.game = v.game \
         WHERE $1 IN ('', v.game) AND $2 IN (0, v.number) \
         ORDER BY published_at DESC, v.number DESC LIMIT $3",
    );
    let query = query.bind(game).bind(number).bind(MOST_VERSIONS);
    let rows: Vec<(_, i64, _, _, _, _, i64)> = query.fetch_all(connection).await?;
    let versions = rows.into_iter().map(|row| Version {
        game: row.0,
        number: row.1,
        module: row.2,
        state_version: row.3,
        published_at: row.4,
        published_by: row.5,
        is_current: row.1 == row.6,
    });
    Ok(versions.collect())
}

async fn make_current(
    connection: &mut AnyConnection,
    game: &str,
    number: i64,
) -> sqlx::Result<Option<Version>> {
    let Some(mut version) = versions(connection, game, number).await?.pop() else {
        return Ok(None);
    };
    let query = sqlx::query("UPDATE published_games SET number = $2, module = $3 WHERE game = $1");
    let query = query.bind(game).bind(number).bind(&version.module);
    query.execute(connection).await?;
    version.is_current = true;
    Ok(Some(version))
}

impl Store {
    /// Makes the module its game's current version. One that was published before keeps its number.
    pub async fn publish(&self, new: NewModule<'_>, by: &str, now: Millis) -> Result<Version> {
        bounded(async {
            let (game, mut transaction) = (&new.description.game, self.begin().await?);
            // This locks the game's row, so that its versions are numbered one at a time.
            let lock = sqlx::query_scalar(
                "INSERT INTO published_games (game, number, module) VALUES ($1, 0, '') \
                 ON CONFLICT (game) DO UPDATE SET number = published_games.number RETURNING number",
            );
            let current: i64 = lock.bind(game).fetch_one(&mut *transaction).await?;
            sqlx::query(
                "INSERT INTO game_modules (module, rules, source_map, page, description) \
                 VALUES ($1, $2, $3, $4, $5) ON CONFLICT (module) DO NOTHING",
            )
            .bind(new.module)
            .bind(new.rules)
            .bind(new.source_map)
            .bind(new.page)
            .bind(new.description.encode_to_vec())
            .execute(&mut *transaction)
            .await?;
            let number = sqlx::query_scalar(
                "INSERT INTO game_versions \
                 (game, number, module, state_version, replaced, published_at, published_by) \
                 SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, $5, $6 \
                 FROM game_versions WHERE game = $1 \
                 ON CONFLICT (module) DO UPDATE SET replaced = CASE \
                 WHEN game_versions.number = $4 THEN game_versions.replaced ELSE $4 END \
                 RETURNING number",
            )
            .bind(game)
            .bind(new.module)
            .bind(i64::from(new.description.state_version))
            .bind(current)
            .bind(now)
            .bind(by)
            .fetch_one(&mut *transaction)
            .await?;
            let version = make_current(&mut transaction, game, number).await?;
            transaction.commit().await?;
            version.ok_or(sqlx::Error::RowNotFound)
        })
        .await
    }

    /// Makes an earlier version current: without a number, the one that the current one replaced.
    /// `None` if there is no such version.
    pub async fn roll_back(&self, game: &str, number: Option<i64>) -> Result<Option<Version>> {
        bounded(async {
            let mut transaction = self.begin().await?;
            let lock = sqlx::query_scalar(
                "UPDATE published_games SET number = number WHERE game = $1 RETURNING number",
            );
            let current: Option<i64> = lock.bind(game).fetch_optional(&mut *transaction).await?;
            let replaced = sqlx::query_scalar(
                "SELECT replaced FROM game_versions WHERE game = $1 AND number = $2",
            );
            let replaced = replaced.bind(game).bind(current.unwrap_or(0));
            let replaced = replaced.fetch_optional(&mut *transaction).await?;
            let version = match number.or(replaced) {
                Some(number @ 1..) if current.is_some() => {
                    make_current(&mut transaction, game, number).await?
                }
                _ => None,
            };
            transaction.commit().await.map(|()| version)
        })
        .await
    }

    /// Of one game, or with an empty name of all. The newest is first.
    pub async fn game_versions(&self, game: &str) -> Result<Vec<Version>> {
        bounded(async { versions(&mut *self.reader().acquire().await?, game, 0).await }).await
    }

    /// Each published game's name, with its current module.
    pub async fn published_games(&self) -> Result<Vec<(String, String)>> {
        let query = sqlx::query_as("SELECT game, module FROM published_games ORDER BY game");
        bounded(query.fetch_all(&self.reader())).await
    }

    /// A module's rules and their source map.
    pub async fn module_rules(&self, module: &str) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        let query = sqlx::query_as("SELECT rules, source_map FROM game_modules WHERE module = $1");
        bounded(query.bind(module).fetch_optional(&self.reader())).await
    }

    /// A module's description, with its page.
    pub async fn module_description(&self, module: &str) -> Result<Option<CatalogGame>> {
        let query = sqlx::query_as("SELECT description, page FROM game_modules WHERE module = $1");
        let row = bounded(query.bind(module).fetch_optional(&self.reader())).await?;
        let read = |(description, page): (Vec<u8>, Vec<u8>)| {
            let description = CatalogGame::decode(&description[..]).map_err(Error::from)?;
            let page = String::from_utf8_lossy(&page).into_owned();
            Ok(CatalogGame {
                page,
                ..description
            })
        };
        row.map(read).transpose()
    }
}
