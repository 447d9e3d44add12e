//! Which engines live, and who owns each shard.

use croupier_proto::{EngineId, Epoch, SHARDS, Shard, stored::Catalog, time::Millis};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{Backend, Error, Result, Store, bounded};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Engine {
    pub engine_id: EngineId,
    /// Empty for `serve`.
    pub address: String,
    pub release: String,
    pub beat: i64,
    /// The beats at which some lobby was linked to it.
    pub linked_beats: i64,
    /// Those since the last of them.
    pub unlinked_beats: i64,
    pub leaving: bool,
    pub tables_in_memory: i64,
    /// The session on which it last beat has ended, though the database's server has not restarted.
    pub is_disconnected: bool,
}

/// Lobbies find an engine within this many of its beats.
const BEATS_TO_FIND: i64 = 4;
/// A link that has broken gets longer, since giving up the shards has a cost.
const BEATS_TO_RELINK: i64 = 40;

impl Engine {
    pub fn is_known(&self) -> bool {
        self.beat >= BEATS_TO_FIND
    }

    /// Lobbies have found it, and were linked at its last beat.
    pub fn is_linked(&self) -> bool {
        self.linked_beats >= BEATS_TO_FIND && self.unlinked_beats == 0
    }

    /// In a word, for operators.
    pub fn state(&self, all: &[Self]) -> &'static str {
        match self.leaving {
            true => "leaving",
            false if self.is_unreached(all) => "unreached",
            false => "up",
        }
    }

    /// Lobbies reach another engine, but not this one.
    pub fn is_unreached(&self, all: &[Self]) -> bool {
        let mut reached = all
            .iter()
            .filter(|other| other.linked_beats >= BEATS_TO_FIND && !other.leaving);
        match self.linked_beats {
            0 => self.is_known() && reached.next().is_some(),
            // When every lobby is gone, no engine is worse off than another.
            _ => {
                self.unlinked_beats >= BEATS_TO_RELINK
                    && reached.any(|other| other.unlinked_beats < BEATS_TO_RELINK / 2)
            }
        }
    }
}

/// What an engine says of itself in a heartbeat.
#[derive(Clone, Copy, Default)]
pub struct Beat {
    pub is_linked: bool,
    pub leaving: bool,
    pub tables_in_memory: usize,
    /// When players could last play at its tables.
    pub served_at: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lease {
    pub shard: Shard,
    pub epoch: Epoch,
    /// It may have gone since.
    pub owner: Option<EngineId>,
    /// When players could last play at its tables under an earlier owner, if that is known.
    pub served_at: Option<Millis>,
}

/// What a heartbeat learns. While it stays the same, so do the leases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeaseVersion {
    epochs: i64,
    /// When the database's server started. Once that changes, the server may be a promoted replica
    /// that lacks the latest commits. Always 0 on SQLite.
    pub server_started: i64,
}

impl LeaseVersion {
    fn from_row((epochs, server_started): (i64, i64)) -> Self {
        Self {
            epochs,
            server_started,
        }
    }
}

/// Updates a row of `shards` that is leaving its owner.
const NOTE_SERVICE: &str = "served_at = coalesce((SELECT served_at FROM engines \
    WHERE engine_id = shards.engine_id AND served_at > shards.served_at), served_at)";

/// What `epoch * SHARDS + shard` gives in SQL, so that one list can name leases.
pub(crate) fn lease_key(shard: Shard, epoch: Epoch) -> i64 {
    epoch.0 * SHARDS as i64 + shard.index() as i64
}

impl Backend {
    /// The expression for [`LeaseVersion::server_started`].
    pub(crate) fn server_started(self) -> &'static str {
        match self {
            Self::Postgres => "(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint",
            Self::Sqlite => "0",
        }
    }

    /// The columns of a [`LeaseVersion`].
    fn lease_version(self) -> String {
        let epochs = "(SELECT CAST(sum(epoch) AS BIGINT) FROM shards)";
        format!("{epochs}, {}", self.server_started())
    }

    /// A condition that calls this function on the advisory lock of an engine's row. SQLite has none.
    fn engine_lock(self, function: &str) -> String {
        match self {
            Self::Postgres => format!("{function}('engines'::regclass::oid::int, engine_id::int)"),
            Self::Sqlite => "FALSE".to_owned(),
        }
    }
}

impl Store {
    pub async fn register_engine(&self, address: &str, catalog: &Catalog) -> Result<EngineId> {
        bounded(async {
            let mut transaction = self.begin().await?;
            let engine_id: i64 = sqlx::query_scalar(
                "INSERT INTO engines (address, release) VALUES ($1, $2) RETURNING engine_id",
            )
            .bind(address)
            .bind(env!("CARGO_PKG_VERSION"))
            .fetch_one(&mut *transaction)
            .await?;
            sqlx::query("INSERT INTO catalogs (engine_id, catalog) VALUES ($1, $2)")
                .bind(engine_id)
                .bind(catalog.encode_to_vec())
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await.map(|()| EngineId(engine_id))
        })
        .await
    }

    /// `None` if the engine has been judged dead. The session keeps the engine's lock from then on.
    pub async fn beat(&self, engine_id: EngineId, beat: Beat) -> Result<Option<LeaseVersion>> {
        let server_started = self.backend.server_started();
        let holds_lock = self.backend.engine_lock("pg_try_advisory_lock");
        let update = sqlx::query_as(AssertSqlSafe(format!(
            "UPDATE engines SET beat = beat + 1, leaving = $2, tables_in_memory = $3, served_at = $5, \
             linked_beats = linked_beats + $4, unlinked_beats = (unlinked_beats + 1) * (1 - $4), \
             session_server = CASE WHEN {holds_lock} THEN {server_started} ELSE 0 END \
             WHERE engine_id = $1 \
             RETURNING {}",
            self.backend.lease_version(),
        )));
        let update = update
            .bind(engine_id.0)
            .bind(i64::from(beat.leaving))
            .bind(beat.tables_in_memory as i64)
            .bind(i64::from(beat.is_linked))
            .bind(beat.served_at.unwrap_or(0));
        let mut rows = bounded(update.fetch_all(&self.writer())).await?;
        Ok(rows.pop().map(LeaseVersion::from_row))
    }

    /// Learns what a beat would, and writes nothing.
    pub async fn lease_version(&self, engine_id: EngineId) -> Result<Option<LeaseVersion>> {
        let (version, lock) = (
            self.backend.lease_version(),
            self.backend.engine_lock("pg_try_advisory_lock"),
        );
        // The lock is taken again, in case the session is a new one.
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT {version} FROM engines WHERE engine_id = $1 AND ({lock}) IS NOT NULL"
        )));
        let row = bounded(query.bind(engine_id.0).fetch_optional(&self.reader())).await?;
        Ok(row.map(LeaseVersion::from_row))
    }

    /// Frees the engine's shards, unless it has beaten since `engine` was read.
    pub async fn remove_engine(&self, engine: &Engine) -> Result<bool> {
        // A shard that a commit has locked is passed over, and so seems to have waited longer.
        let note = sqlx::query(AssertSqlSafe(format!(
            "UPDATE shards SET {NOTE_SERVICE} WHERE shard IN (SELECT shard FROM shards WHERE engine_id = $1 {})",
            self.backend.lock("FOR UPDATE SKIP LOCKED"),
        )));
        bounded(note.bind(engine.engine_id.0).execute(&self.writer())).await?;
        let delete = sqlx::query("DELETE FROM engines WHERE engine_id = $1 AND beat = $2");
        let delete = delete.bind(engine.engine_id.0).bind(engine.beat);
        Ok(bounded(delete.execute(&self.writer()))
            .await?
            .rows_affected()
            == 1)
    }

    /// Oldest first.
    pub async fn engines(&self) -> Result<Vec<Engine>> {
        let server_started = self.backend.server_started();
        let is_free = self.backend.engine_lock("pg_try_advisory_xact_lock_shared");
        let sql = format!(
            "SELECT engine_id, address, release, beat, leaving, tables_in_memory, linked_beats, \
             unlinked_beats, CAST(CASE WHEN session_server <> {server_started} THEN 0 \
             WHEN {is_free} THEN 1 ELSE 0 END AS BIGINT) FROM engines ORDER BY engine_id"
        );
        let query = sqlx::query_as::<_, (i64, String, String, i64, i64, i64, i64, i64, i64)>(
            AssertSqlSafe(sql),
        );
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        let engines = rows.into_iter().map(|row| Engine {
            engine_id: EngineId(row.0),
            address: row.1,
            release: row.2,
            beat: row.3,
            leaving: row.4 != 0,
            tables_in_memory: row.5,
            linked_beats: row.6,
            unlinked_beats: row.7,
            is_disconnected: row.8 != 0,
        });
        Ok(engines.collect())
    }

    /// `None` once the engine has gone.
    pub async fn catalog(&self, engine_id: EngineId) -> Result<Option<Catalog>> {
        let query = sqlx::query_scalar("SELECT catalog FROM catalogs WHERE engine_id = $1");
        let bytes: Option<Vec<u8>> =
            bounded(query.bind(engine_id.0).fetch_optional(&self.reader())).await?;
        bytes
            .map(|bytes| Catalog::decode(&bytes[..]).map_err(Error::from))
            .transpose()
    }

    /// By shard.
    pub async fn leases(&self) -> Result<Vec<Lease>> {
        let query = sqlx::query_as(
            "SELECT shard, epoch, engine_id, nullif(served_at, 0) FROM shards ORDER BY shard",
        );
        let rows: Vec<(i64, i64, i64, Option<Millis>)> =
            bounded(query.fetch_all(&self.reader())).await?;
        let leases = rows
            .into_iter()
            .map(|(shard, epoch, engine_id, served_at)| Lease {
                shard: Shard::of(shard),
                epoch: Epoch(epoch),
                owner: EngineId::from_field(engine_id),
                served_at,
            });
        Ok(leases.collect())
    }

    /// Gives each shard to `owner` under its next epoch, if its lease is still as given.
    /// One that a commit has locked is left for the next try, so that a heartbeat never waits.
    pub async fn reassign(&self, leases: &[Lease], owner: Option<EngineId>) -> Result<()> {
        let backend = self.backend;
        let update = sqlx::query(AssertSqlSafe(format!(
            "UPDATE shards SET epoch = epoch + 1, engine_id = $2, {NOTE_SERVICE} WHERE shard IN \
             (SELECT shard FROM shards WHERE epoch * {SHARDS} + shard {} {})",
            backend.in_list(),
            backend.lock("FOR UPDATE SKIP LOCKED"),
        )));
        let keys = leases
            .iter()
            .map(|lease| lease_key(lease.shard, lease.epoch));
        let update = update
            .bind(backend.list(keys))
            .bind(EngineId::to_field(owner));
        bounded(update.execute(&self.writer())).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of two engines, each with its linked and unlinked beats, whether the first is unreached.
    fn is_unreached(beats: [(i64, i64); 2]) -> bool {
        let engines = beats.map(|(linked_beats, unlinked_beats)| Engine {
            engine_id: EngineId(0),
            address: String::new(),
            release: String::new(),
            beat: linked_beats + unlinked_beats,
            linked_beats,
            unlinked_beats,
            leaving: false,
            tables_in_memory: 0,
            is_disconnected: false,
        });
        engines[0].is_unreached(&engines)
    }

    #[test]
    fn an_engine_that_was_never_linked_stays_out_while_the_lobbies_are_away() {
        assert!(!is_unreached([(0, 500), (0, 500)]));
        assert!(!is_unreached([(0, 2), (500, 0)]));
        for away in [0, 1, 500] {
            assert!(is_unreached([(0, 1000), (500, away)]));
        }
    }

    #[test]
    fn one_that_was_linked_is_out_only_if_it_alone_has_long_been_cut_off() {
        assert!(is_unreached([(500, 40), (500, 3)]));
        assert!(!is_unreached([(500, 39), (500, 0)]));
        assert!(!is_unreached([(500, 45), (500, 38)]));
    }
}
