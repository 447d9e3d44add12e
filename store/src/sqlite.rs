//! Opening and closing an SQLite file.

use std::path::Path;

use sqlx::{AnyConnection, ConnectOptions, Connection, Executor, any::AnyConnectOptions};

use crate::{
    Backend, Error, Result, Store, address::escape, bounded, error::RESTORE,
    migrate::refuse_beside_older_process, pool::Pool,
};

const READERS: u32 = 4;
const WRITER_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA fullfsync = ON; PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 4096";
const READER_SETTINGS: &str = "PRAGMA query_only = ON";

/// The tables without which a server can do nothing. They are small, whereas checking the whole
/// file would make each start take longer as the file grows.
const VITAL_TABLES: &str = "'migrations', 'shards', 'engines', 'catalogs', 'counters', 'results', \
    'aborts', 'matches', 'sqlite_sequence'";

/// A server creates the file if need be, and checks it. An operator's tool does neither.
pub(crate) async fn connect(path: &Path, is_server: bool) -> Result<Store> {
    let url = format!("sqlite:{}", escape(&path.to_string_lossy()));
    if is_server {
        create_for_owner_alone(path);
    }
    // A pool would retry, and report its time-out in place of the cause.
    let probe = bounded(async {
        let mut probe = connect_once(&url).await?;
        if is_server {
            check_file(&mut probe).await?;
            probe.execute(WRITER_SETTINGS).await?;
            refuse_beside_older_process(&mut probe).await?;
        }
        Ok::<_, Error>(probe.close().await?)
    });
    let attempt = format!("open the SQLite file {}", path.display());
    let probe = probe.await;
    probe.map_err(|cause| cause.at_start(&attempt, "check the path in --database"))?;
    let writer = Pool::sqlite(&url, 1, WRITER_SETTINGS)?;
    let reader = Pool::sqlite(&url, READERS, READER_SETTINGS)?;
    Ok(Store::new(Backend::Sqlite, &url, reader, writer))
}

/// Copies the write-ahead log into the file. SQLite does that when the last connection closes, but
/// connections that close together may each leave it to the other.
pub(crate) async fn fold_log(url: &str) -> sqlx::Result<()> {
    let mut connection = connect_once(url).await?;
    let fold = "PRAGMA fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE)";
    connection.execute(fold).await?;
    connection.close().await
}

async fn connect_once(url: &str) -> sqlx::Result<AnyConnection> {
    let options = url.parse::<AnyConnectOptions>()?;
    options.disable_statement_logging().connect().await
}

/// The file will hold password hashes and the seeds of games in play, and SQLite would let every user
/// read it. Its write-ahead log gets the same permissions.
fn create_for_owner_alone(path: &Path) {
    let mut file = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    // Either it exists, or opening it is about to fail and say why.
    let _ = file.write(true).create_new(true).open(path);
}

/// Only reads, so that a file which is refused stays as it was.
async fn check_file(connection: &mut AnyConnection) -> Result<()> {
    let (entries, ours): (i64, i64) = sqlx::query_as(
        "SELECT count(*), count(*) FILTER (WHERE name = 'migrations' AND sql LIKE '%oldest_binary%') \
         FROM sqlite_schema",
    )
    .fetch_one(&mut *connection)
    .await?;
    if entries > 0 && ours == 0 {
        return Err(Error::Unfit(
            "it holds another program's tables: give --database a new file, or one that is empty"
                .into(),
        ));
    }
    let damaged = sqlx::query_scalar::<_, String>(sqlx::AssertSqlSafe(format!(
        "SELECT name FROM sqlite_schema WHERE name IN ({VITAL_TABLES}) \
         AND EXISTS (SELECT 1 FROM pragma_integrity_check(name) WHERE integrity_check <> 'ok')"
    )));
    match damaged.fetch_all(connection).await?.first() {
        Some(table) => Err(Error::Unfit(format!(
            "its table `{table}` is damaged: {RESTORE}"
        ))),
        None => Ok(()),
    }
}
