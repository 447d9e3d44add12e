//! Creating and changing players.

use croupier_proto::{PlayerId, time::Millis};
use sqlx::AnyConnection;

use crate::{
    Error, Result, Store, bounded,
    chips::{self, STARTING_CHIPS},
    counters::Counter,
    departures,
    player_row::announce,
    sessions::{NewSession, TicketHash},
};

/// A cleaned name. No two registered players share a key or a look.
#[derive(Clone, Debug)]
pub struct Name {
    pub shown: String,
    /// What signing in goes by.
    pub key: String,
    /// The name is taken if a registered player has either look.
    pub looks: [String; 2],
}

/// How a player gets back in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Credential<'a> {
    Guest,
    PasswordHash(&'a str),
    Subject(&'a str),
    /// A guest whom the issuer knows again.
    AnonymousSubject(&'a str),
    ApiKey,
}

impl Credential<'_> {
    pub fn registers(self) -> bool {
        !matches!(self, Self::Guest | Self::AnonymousSubject(_))
    }
}

impl Store {
    /// Creates a player with their first session. `None` if the name or the subject is taken.
    pub async fn create_player(
        &self,
        name: &Name,
        credential: Credential<'_>,
        session: &NewSession,
        now: Millis,
    ) -> Result<Option<PlayerId>> {
        let registered = credential.registers();
        let (password_hash, subject) = match credential {
            Credential::PasswordHash(hash) => (Some(hash), None),
            Credential::Subject(subject) | Credential::AnonymousSubject(subject) => {
                (None, Some(subject))
            }
            Credential::Guest | Credential::ApiKey => (None, None),
        };
        unless_taken(async {
            let mut transaction = self.begin().await?;
            if is_taken(&mut transaction, name, None).await? {
                return Ok(None);
            }
            let player_id = sqlx::query_scalar(
                "INSERT INTO players (name, name_key, name_look, password_hash, subject, chips, created_at, key_look, search_key) \
                 VALUES ($1, $2, $3, $4, $5, 0, $6, $7, $8) RETURNING player_id",
            )
            .bind(&name.shown)
            .bind(registered.then_some(&name.key))
            .bind(registered.then_some(&name.looks[0]))
            .bind(password_hash)
            .bind(subject)
            .bind(now)
            .bind(registered.then_some(&name.looks[1]))
            .bind(&name.key)
            .fetch_one(&mut *transaction).await.map(PlayerId)?;
            chips::book(&mut transaction, player_id, None, "grant", STARTING_CHIPS, now).await?;
            session.insert(&mut transaction, player_id, now).await?;
            transaction.commit().await.map(|()| Some(player_id))
        })
        .await
    }

    /// False if the name is taken, or the player is no guest.
    pub async fn register_guest(
        &self,
        player_id: PlayerId,
        name: &Name,
        password_hash: Option<&str>,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE players SET name = $2, name_key = $3, name_look = $4, password_hash = $5, key_look = $6, \
             search_key = $3 WHERE player_id = $1 AND name_key IS NULL AND erased = 0",
        );
        let update = update.bind(player_id.0).bind(&name.shown).bind(&name.key);
        let update = update.bind(&name.looks[0]).bind(password_hash);
        let update = update.bind(&name.looks[1]);
        self.change_player(player_id, Some(name), update).await
    }

    /// Changes what is given. False, having changed nothing, if the name is taken.
    pub async fn update_player(
        &self,
        player_id: PlayerId,
        name: Option<&Name>,
        about: Option<&str>,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE players SET name = coalesce($2, name), about = coalesce($5, about), \
             name_key = CASE WHEN name_key IS NOT NULL THEN coalesce($3, name_key) END, \
             name_look = CASE WHEN name_key IS NOT NULL THEN coalesce($4, name_look) END, \
             key_look = CASE WHEN name_key IS NOT NULL THEN coalesce($6, key_look) END, \
             search_key = coalesce($3, search_key) WHERE player_id = $1 AND erased = 0",
        )
        .bind(player_id.0)
        .bind(name.map(|name| &name.shown))
        .bind(name.map(|name| &name.key))
        .bind(name.map(|name| &name.looks[0]))
        .bind(about)
        .bind(name.map(|name| &name.looks[1]));
        self.change_player(player_id, name, update).await
    }

    /// A ban suspends the player's sessions and keys. False if there is no such player.
    pub async fn set_banned(&self, player_id: PlayerId, banned: bool) -> Result<bool> {
        let update =
            sqlx::query("UPDATE players SET banned = $2 WHERE player_id = $1 AND erased = 0");
        let update = update.bind(player_id.0).bind(i64::from(banned));
        bounded(async {
            let (mut transaction, revision) = self.begin_exclusive(Counter::Players).await?;
            if update.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
            announce(&mut transaction, player_id, revision).await?;
            if banned {
                departures::note(&mut transaction, player_id).await?;
            }
            transaction.commit().await.map(|()| true)
        })
        .await
    }

    pub async fn set_muted(&self, player_id: PlayerId, until: Millis) -> Result<bool> {
        let update = sqlx::query("UPDATE players SET muted_until = $2 WHERE player_id = $1");
        self.change_player(player_id, None, update.bind(player_id.0).bind(until))
            .await
    }

    /// Also ends the player's sessions but for `kept` and their API keys. False if they have no password.
    pub async fn replace_password(
        &self,
        player_id: PlayerId,
        password_hash: &str,
        kept: Option<&TicketHash>,
    ) -> Result<bool> {
        let update = sqlx::query(
            "UPDATE players SET password_hash = $2 WHERE player_id = $1 AND password_hash IS NOT NULL",
        );
        let sign_out = sqlx::query(
            "DELETE FROM sessions WHERE player_id = $1 AND ticket_hash <> $2 \
             AND ticket_hash NOT IN (SELECT ticket_hash FROM api_keys)",
        );
        bounded(async {
            let (mut transaction, revision) = self.begin_exclusive(Counter::Players).await?;
            let update = update.bind(player_id.0).bind(password_hash);
            if update.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(false);
            }
            sign_out
                .bind(player_id.0)
                .bind(kept.copied().unwrap_or_default())
                .execute(&mut *transaction)
                .await?;
            announce(&mut transaction, player_id, revision).await?;
            transaction.commit().await.map(|()| true)
        })
        .await
    }

    async fn change_player(
        &self,
        player_id: PlayerId,
        new_name: Option<&Name>,
        update: sqlx::query::Query<'_, sqlx::Any, sqlx::any::AnyArguments>,
    ) -> Result<bool> {
        let changed = unless_taken(async {
            let (mut transaction, revision) = self.begin_exclusive(Counter::Players).await?;
            if let Some(name) = new_name
                && is_taken(&mut transaction, name, Some(player_id)).await?
            {
                return Ok(None);
            }
            if update.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(None);
            }
            announce(&mut transaction, player_id, revision).await?;
            transaction.commit().await.map(Some)
        });
        Ok(changed.await?.is_some())
    }
}

/// Keeping the name that one has is always allowed.
async fn is_taken(
    connection: &mut AnyConnection,
    name: &Name,
    by_other_than: Option<PlayerId>,
) -> sqlx::Result<bool> {
    let owner = sqlx::query(
        "SELECT player_id FROM players WHERE (name_key = $1 OR name_look IN ($2, $3) OR key_look IN ($2, $3)) \
         AND player_id <> $4 \
         AND NOT EXISTS (SELECT 1 FROM players WHERE player_id = $4 AND name_key = $1)",
    );
    let owner = owner
        .bind(&name.key)
        .bind(&name.looks[0])
        .bind(&name.looks[1]);
    Ok(owner
        .bind(PlayerId::to_field(by_other_than))
        .fetch_optional(connection)
        .await?
        .is_some())
}

/// Of two who take a name at the same moment, the unique indexes stop the second.
async fn unless_taken<T>(work: impl Future<Output = sqlx::Result<Option<T>>>) -> Result<Option<T>> {
    match bounded(work).await {
        Err(Error::Database(sqlx::Error::Database(cause))) if cause.is_unique_violation() => {
            Ok(None)
        }
        outcome => outcome,
    }
}
