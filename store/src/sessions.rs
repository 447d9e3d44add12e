//! Sessions and API keys, and the changes to them that every lobby must hear of.

use std::collections::HashMap;

use croupier_proto::{PlayerId, link, time::Millis};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{
    Result, Store,
    blocks::{self, BLOCKED},
    bounded,
    counters::Counter,
    departures,
    lists::integer_rows,
    player_row::{REGISTERED, announce},
};

const CHANGES_AT_ONCE: i64 = 1000;
const SESSIONS_AT_ONCE: usize = 1000;

/// SHA-256. A ticket is random, so it needs neither a salt nor a slow hash.
pub type TicketHash = [u8; 32];

pub struct NewSession {
    pub hash: TicketHash,
    pub lifetime: Lifetime,
}

pub enum Lifetime {
    Until(Millis),
    /// Until it is revoked.
    ApiKey {
        label: String,
    },
}

#[derive(Clone, Default)]
pub struct StoredSession {
    pub player: link::Player,
    pub expires_at: Millis,
    pub muted_until: Millis,
    /// Those whom the player has blocked.
    pub blocked: Box<[PlayerId]>,
}

pub struct Change {
    pub revision: i64,
    pub player_id: PlayerId,
}

impl NewSession {
    pub(crate) async fn insert(
        &self,
        connection: &mut AnyConnection,
        player_id: PlayerId,
        now: Millis,
    ) -> sqlx::Result<()> {
        let expires_at = match self.lifetime {
            Lifetime::Until(expires_at) => expires_at,
            Lifetime::ApiKey { .. } => Millis::MAX,
        };
        let session = sqlx::query(
            "INSERT INTO sessions (ticket_hash, player_id, expires_at) VALUES ($1, $2, $3)",
        );
        let session = session.bind(self.hash).bind(player_id.0).bind(expires_at);
        session.execute(&mut *connection).await?;
        if let Lifetime::ApiKey { label } = &self.lifetime {
            let sql = "INSERT INTO api_keys (ticket_hash, label, created_at) VALUES ($1, $2, $3)";
            let key = sqlx::query(sql).bind(self.hash).bind(label).bind(now);
            key.execute(connection).await?;
        }
        Ok(())
    }
}

impl Store {
    pub async fn start_session(
        &self,
        player_id: PlayerId,
        session: &NewSession,
        now: Millis,
    ) -> Result<()> {
        bounded(async {
            let mut transaction = self.begin().await?;
            session.insert(&mut transaction, player_id, now).await?;
            transaction.commit().await
        })
        .await
    }

    /// Those of the sessions that are live, and whose players are not banned.
    pub async fn sessions(
        &self,
        hashes: &[TicketHash],
        now: Millis,
    ) -> Result<HashMap<TicketHash, StoredSession>> {
        let mut sessions = HashMap::new();
        for hashes in hashes.chunks(SESSIONS_AT_ONCE) {
            let query = sqlx::query_as::<_, (TicketHash, i64, String, i64, Millis, Millis, String)>(
                AssertSqlSafe(format!(
                    "SELECT ticket_hash, player_id, name, {REGISTERED}, expires_at, muted_until, {BLOCKED} \
                 FROM sessions JOIN players USING (player_id) \
                 WHERE ticket_hash {} AND expires_at > $2 AND banned = 0",
                    self.backend.in_byte_list()
                )),
            );
            let query = query.bind(self.backend.byte_list(hashes)).bind(now);
            for (hash, player_id, player_name, registered, expires_at, muted_until, blocked) in
                bounded(query.fetch_all(&self.reader())).await?
            {
                let player = link::Player {
                    player_id,
                    player_name,
                    registered: registered != 0,
                    ..Default::default()
                };
                let blocked = blocks::parse(&blocked);
                sessions.insert(
                    hash,
                    StoredSession {
                        player,
                        expires_at,
                        muted_until,
                        blocked,
                    },
                );
            }
        }
        Ok(sessions)
    }

    /// Signs out, or revokes a key.
    pub async fn end_session(&self, hash: &TicketHash) -> Result<()> {
        let sql = "DELETE FROM sessions WHERE ticket_hash = $1 RETURNING player_id";
        let delete = sqlx::query_scalar(sql).bind(*hash);
        bounded(async {
            let (mut transaction, revision) = self.begin_exclusive(Counter::Players).await?;
            let deleted = delete.fetch_optional(&mut *transaction).await?;
            if let Some(player_id) = deleted.and_then(PlayerId::from_field) {
                announce(&mut transaction, player_id, revision).await?;
                departures::note(&mut transaction, player_id).await?;
            }
            transaction.commit().await
        })
        .await
    }

    /// Never shortens a session.
    pub async fn renew_sessions(
        &self,
        mut hashes: &[TicketHash],
        expires_at: Millis,
    ) -> Result<()> {
        while !hashes.is_empty() {
            let batch = |size: usize| async move {
                let (now, later) = hashes.split_at(size.min(hashes.len()));
                bounded(self.renew_batch(now, expires_at))
                    .await
                    .map(|()| later)
            };
            hashes = self.batch_sizes.renewals.run(batch).await?;
        }
        Ok(())
    }

    async fn renew_batch(&self, hashes: &[TicketHash], expires_at: Millis) -> sqlx::Result<()> {
        let (mut transaction, first) = self
            .begin_exclusive_for(Counter::Players, hashes.len())
            .await?;
        let renew = sqlx::query_scalar(AssertSqlSafe(format!(
            "UPDATE sessions SET expires_at = $2 WHERE ticket_hash {} AND expires_at < $2 \
             RETURNING player_id",
            self.backend.in_byte_list()
        )));
        let renew = renew.bind(self.backend.byte_list(hashes)).bind(expires_at);
        let players = renew.fetch_all(&mut *transaction).await?;
        let players = players.into_iter().map(PlayerId).collect();
        let players = self.lock_players(&mut transaction, players).await?;
        let announce = sqlx::query(AssertSqlSafe(format!(
            "{} UPDATE players SET revision = latest FROM batch WHERE player_id = id",
            self.backend.with_batch(&["id", "latest"])
        )));
        let revisions = players
            .iter()
            .zip(first..)
            .map(|(id, revision)| [id.0, revision]);
        announce
            .bind(integer_rows(revisions))
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }

    /// The first players who changed after a revision. Revisions commit in order, so none can
    /// turn up later below one that has been seen.
    pub async fn changed_players(&self, after: i64) -> Result<Vec<Change>> {
        let query = sqlx::query_as(
            "SELECT revision, player_id FROM players WHERE revision > $1 ORDER BY revision LIMIT $2",
        );
        let rows = bounded(
            query
                .bind(after)
                .bind(CHANGES_AT_ONCE)
                .fetch_all(&self.reader()),
        )
        .await?;
        let change = |(revision, player_id)| Change {
            revision,
            player_id: PlayerId(player_id),
        };
        Ok(rows.into_iter().map(change).collect())
    }
}
