//! Keys: the sessions that last until they are revoked. A service key has scopes, and no player.

use croupier_proto::{
    KeyId, PlayerId,
    time::{Millis, timestamp},
    v1::{Key, Scope},
};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, bounded, sessions::TicketHash};

const SCOPES: [Scope; 3] = [Scope::Read, Scope::Write, Scope::Publish];
const SELECT: &str = "SELECT ticket_hash, key_id, player_id, coalesce(name, service), scopes, label, \
    api_keys.created_at FROM api_keys JOIN sessions USING (ticket_hash) LEFT JOIN players USING (player_id)";

type Row = (TicketHash, i64, i64, String, i64, String, Millis);

fn bit(scope: Scope) -> i64 {
    1 << scope as i32
}

fn key((_, key_id, player_id, name, bits, label, created_at): Row) -> Key {
    let scopes = SCOPES.into_iter().filter(|&scope| bits & bit(scope) != 0);
    Key {
        key_id,
        name,
        player_id: PlayerId::from_field(player_id).map(|id| id.0),
        scopes: scopes.map(Into::into).collect(),
        label,
        create_time: Some(timestamp(created_at)),
    }
}

impl Store {
    pub async fn create_service_key(
        &self,
        hash: TicketHash,
        name: &str,
        scopes: &[Scope],
        label: &str,
        now: Millis,
    ) -> Result<()> {
        let session = sqlx::query(
            "INSERT INTO sessions (ticket_hash, player_id, expires_at) VALUES ($1, 0, $2)",
        );
        let key = sqlx::query(
            "INSERT INTO api_keys (ticket_hash, label, created_at, service, scopes) VALUES ($1, $2, $3, $4, $5)",
        );
        let bits = scopes.iter().fold(0, |bits, &scope| bits | bit(scope));
        let key = key.bind(hash).bind(label).bind(now).bind(name).bind(bits);
        bounded(async {
            let mut transaction = self.begin().await?;
            let session = session.bind(hash).bind(Millis::MAX);
            session.execute(&mut *transaction).await?;
            key.execute(&mut *transaction).await?;
            transaction.commit().await
        })
        .await
    }

    pub async fn key_by_hash(&self, hash: TicketHash) -> Result<Option<Key>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE ticket_hash = $1")));
        let row = bounded(query.bind(hash).fetch_optional(&self.reader())).await?;
        Ok(row.map(key))
    }

    /// With the hash by which [`Self::end_session`] revokes it.
    pub async fn key_by_id(&self, key_id: KeyId) -> Result<Option<(TicketHash, Key)>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE key_id = $1")));
        let row: Option<Row> = bounded(query.bind(key_id.0).fetch_optional(&self.reader())).await?;
        Ok(row.map(|row| (row.0, key(row))))
    }

    /// Oldest first.
    pub async fn keys(&self, after: Option<KeyId>, limit: i64) -> Result<Vec<Key>> {
        let sql = format!("{SELECT} WHERE key_id > $1 ORDER BY key_id LIMIT $2");
        let query = sqlx::query_as(AssertSqlSafe(sql));
        let query = query.bind(KeyId::to_field(after)).bind(limit);
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(rows.into_iter().map(key).collect())
    }
}
