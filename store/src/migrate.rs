//! Two releases share a database during a deploy, so a migration should only add. One that does more
//! names its own format as the oldest, and is refused while an older server runs.
//!
//! sqlx's migrator does not fit: it has no notion of which older binaries may still run, and it
//! takes no lock on SQLite.

use std::time::Duration;

use sqlx::{AnyConnection, AssertSqlSafe, Executor};

use crate::{
    Backend, Error, Result, Store,
    postgres::{self, privileges},
};

struct Migration {
    /// The least [`FORMAT_VERSION`] of a binary that may run once this is applied.
    oldest_binary: i64,
    /// With `{serial}`, `{bytes}` and the collation `{binary}`, which the back ends spell differently.
    scripts: &'static [&'static str],
}

const MIGRATIONS: &[Migration] = &[
    Migration {
        oldest_binary: 1,
        scripts: &[
            include_str!("../migrations/0001_tables.sql"),
            include_str!("../migrations/0001_players.sql"),
        ],
    },
    Migration {
        oldest_binary: 2,
        scripts: &[
            include_str!("../migrations/0002_backend.sql"),
            include_str!("../migrations/0002_steps.sql"),
            include_str!("../migrations/0002_engines.sql"),
            include_str!("../migrations/0002_fair_play.sql"),
            include_str!("../migrations/0002_queue.sql"),
            include_str!("../migrations/0002_games.sql"),
        ],
    },
];

/// The version of the stored data that this binary writes.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

/// A migration may take long, but it must not wait long for a table's lock, as behind a backup:
/// running servers would queue up behind it.
const POSTGRES_LOCK: &str = "SET LOCAL statement_timeout = 0; \
    SELECT 1 FROM pg_advisory_xact_lock(hashtext('croupier migrations')); \
    SET LOCAL lock_timeout = '300ms'";
/// PostgreSQL's codes for a lock that was not had in time, and for a deadlock.
const LOCKED_OUT: &[&str] = &["55P03", "40P01"];
const PAUSE_WHEN_LOCKED_OUT: Duration = Duration::from_secs(2);
/// An engine with the default lease beats a dozen times in this.
const WATCH_ENGINES_FOR: Duration = Duration::from_secs(3);
/// A lobby reads one of these tables four times a second, and an engine the other once a second.
const HOLD_UP_SERVERS: &str = "LOCK TABLE engines, tables; SELECT 1 FROM pg_sleep(2)";
/// Every session of this release holds an advisory lock, and none of 0.1's does.
const SERVERS_HELD_UP: &str = "SELECT count(*) FROM pg_locks \
    WHERE NOT granted AND relation IN ('engines'::regclass, 'tables'::regclass) \
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) \
    AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND pid IS NOT NULL)";
/// A suspended server waits for no lock, but keeps its sessions. They connected as this one did, and
/// the last statement of each matches `$1`, which names our tables.
const IDLE_SESSIONS: &str = "SELECT string_agg(CAST(pid AS TEXT), ', ') FROM pg_stat_activity \
    WHERE datname = current_database() AND usename = session_user \
    AND application_name = current_setting('application_name') AND query ~ $1 \
    AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND pid IS NOT NULL)";
/// Fails while any other connection has the file open, since each keeps a shared lock in WAL mode.
const HAVE_FILE_ALONE: &str =
    "PRAGMA busy_timeout = 2000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT";
const SQLITE_BUSY: &[&str] = &["5"];
const HISTORY: &str =
    "CREATE TABLE migrations (version BIGINT PRIMARY KEY, oldest_binary BIGINT NOT NULL)";
/// Fails on a file that is read-only, which would otherwise show only once the server runs.
const WRITE_NOTHING: &str = "DELETE FROM migrations WHERE version < 0";

impl Store {
    pub(crate) async fn check_format(&self) -> Result<()> {
        match applied_version(&mut *self.reader().acquire().await?).await {
            Ok(FORMAT_VERSION..) => Ok(()),
            Err(cause) if !cause.is_missing_table() => {
                Err(cause.at_start("read the database", "check --database"))
            }
            _ => Err(Error::Setup(
                "no server of this release has run on this database: check --database".into(),
            )),
        }
    }

    pub(crate) async fn migrate(&self) -> Result<()> {
        self.refuse_beside_older_engines().await?;
        loop {
            let outcome = tokio::select! {
                outcome = self.try_to_migrate() => outcome,
                never = self.writer.report_waits() => match never {},
            };
            match outcome {
                Err(error) if error.has_code(LOCKED_OUT) => {
                    tracing::warn!("the upgrade waits for a table that is in use, as by a backup");
                    tokio::time::sleep(PAUSE_WHEN_LOCKED_OUT).await;
                }
                outcome => return outcome,
            }
        }
    }

    /// Watches the engines' heartbeats, which holds up no play.
    async fn refuse_beside_older_engines(&self) -> Result<()> {
        let beats = async || {
            let mut connection = self.reader().acquire().await.ok()?;
            // Migrating reports a database that cannot be read, and sets up one that is new.
            let applied = applied_version(&mut connection).await.ok()?;
            if !needs_older_servers_stopped(applied) {
                return None;
            }
            let beats = sqlx::query_scalar("SELECT CAST(sum(beat) AS BIGINT) FROM engines");
            let beats: Option<i64> = beats.fetch_one(&mut *connection).await.ok()?;
            beats
        };
        let Some(before) = beats().await else {
            return Ok(());
        };
        tokio::time::sleep(WATCH_ENGINES_FOR).await;
        match beats().await {
            Some(after) if after != before => Err(older_server_runs("")),
            _ => Ok(()),
        }
    }

    /// Changes nothing in a database that is up to date, so that takes no right to create tables.
    async fn try_to_migrate(&self) -> Result<()> {
        let mut transaction = self.begin().await?;
        let is_postgres = self.backend == Backend::Postgres;
        if is_postgres {
            transaction.execute(POSTGRES_LOCK).await?;
        }
        let histories = sqlx::query_scalar::<_, i64>(match self.backend {
            Backend::Postgres => {
                "SELECT count(*) FROM pg_class WHERE relname = 'migrations' \
                AND relnamespace = to_regnamespace(quote_ident(current_schema()))"
            }
            Backend::Sqlite => "SELECT count(*) FROM sqlite_schema WHERE name = 'migrations'",
        });
        let is_new = histories.fetch_one(&mut *transaction).await? == 0;
        if is_new {
            transaction.execute(HISTORY).await?;
        }
        let applied = applied_version(&mut transaction).await?;
        if is_postgres && needs_older_servers_stopped(applied) {
            refuse_beside_older_sessions(&mut transaction).await?;
        }
        for (version, migration) in (1i64..).zip(MIGRATIONS).skip(applied as usize) {
            for script in migration.scripts {
                let script = AssertSqlSafe(self.backend.spell_types(script));
                transaction.execute(script).await?;
            }
            sqlx::query("INSERT INTO migrations (version, oldest_binary) VALUES ($1, $2)")
                .bind(version)
                .bind(migration.oldest_binary)
                .execute(&mut *transaction)
                .await?;
        }
        if is_postgres {
            let tables = table_names();
            postgres::check_encoding(&mut transaction, is_new).await?;
            privileges::revoke_defaults(&mut transaction, &tables).await?;
            privileges::check(&mut transaction, &tables).await?;
        } else {
            transaction.execute(WRITE_NOTHING).await?;
        }
        transaction.commit().await?;
        if (1..FORMAT_VERSION).contains(&applied) {
            tracing::info!(from = applied, to = FORMAT_VERSION, "migrated the database");
        }
        Ok(())
    }
}

fn needs_older_servers_stopped(applied: i64) -> bool {
    let mut due = MIGRATIONS.iter().skip(applied as usize);
    applied > 0 && due.any(|next| next.oldest_binary > applied)
}

/// A lobby of 0.1 has no heartbeat. It is found because it waits for a table that the migration has
/// locked, or, if it is suspended, by its idle sessions.
async fn refuse_beside_older_sessions(transaction: &mut AnyConnection) -> Result<()> {
    transaction.execute(HOLD_UP_SERVERS).await?;
    let held_up = sqlx::query_scalar::<_, i64>(SERVERS_HELD_UP);
    if held_up.fetch_one(&mut *transaction).await? > 0 {
        return Err(older_server_runs(""));
    }
    let our_tables = format!(r"(FROM|INTO|UPDATE) ({})\M", table_names().join("|"));
    let idle = sqlx::query_scalar::<_, Option<String>>(IDLE_SESSIONS).bind(our_tables);
    match idle.fetch_one(transaction).await? {
        None => Ok(()),
        Some(pids) => Err(older_server_runs(&format!(
            ", even suspended ones. If none is left, end the sessions that they have left behind \
             with pg_terminate_backend: {pids}"
        ))),
    }
}

/// For SQLite, before this process has any other connection. The caller then closes this one.
pub(crate) async fn refuse_beside_older_process(connection: &mut AnyConnection) -> Result<()> {
    // Migrating reports a format that cannot be read, and sets up a file that is new.
    if !(applied_version(connection).await).is_ok_and(needs_older_servers_stopped) {
        return Ok(());
    }
    match connection
        .execute(HAVE_FILE_ALONE)
        .await
        .map_err(Error::from)
    {
        Err(error) if error.has_code(SQLITE_BUSY) => Err(older_server_runs(
            ", even suspended ones, and close any other program that has the file open",
        )),
        outcome => outcome.map(drop),
    }
}

fn older_server_runs(advice: &str) -> Error {
    Error::Setup(format!(
        "an older release of Croupier is running on this database, and cannot run beside \
         this one: stop all of its servers first{advice}"
    ))
}

fn table_names() -> Vec<&'static str> {
    let scripts = MIGRATIONS.iter().flat_map(|migration| migration.scripts);
    let lines = scripts.flat_map(|script| script.lines()).chain([HISTORY]);
    let names = lines.filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next());
    names.collect()
}

async fn applied_version(connection: &mut AnyConnection) -> Result<i64> {
    let (applied, oldest_binary): (i64, i64) = sqlx::query_as(
        "SELECT coalesce(max(version), 0), coalesce(max(oldest_binary), 0) FROM migrations",
    )
    .fetch_one(connection)
    .await?;
    if oldest_binary > FORMAT_VERSION {
        return Err(Error::Setup(format!(
            "the database has format version {applied}, which this release \
             (format version {FORMAT_VERSION}) cannot use: run a newer Croupier"
        )));
    }
    Ok(applied)
}

impl Backend {
    fn spell_types(self, script: &str) -> String {
        let (serial, bytes) = match self {
            Self::Postgres => (
                "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
                "BYTEA",
            ),
            Self::Sqlite => ("INTEGER PRIMARY KEY AUTOINCREMENT", "BLOB"),
        };
        let script = script.replace("{serial}", serial).replace("{bytes}", bytes);
        script.replace("{binary}", self.binary_collation())
    }
}
