//! Connecting to PostgreSQL, and refusing a set-up in which Croupier would not be safe.

mod pooler;
pub(crate) mod privileges;
mod tls;

use sqlx::{AnyConnection, Connection, Executor, postgres::PgConnectOptions};
use url::Url;

use crate::{
    Backend, Error, Result, Store, address::malformed, bounded, connection_group::ConnectionGroup,
    pool::Pool,
};

const POOL_SIZE: u32 = 8;

/// The parameters of a URL that sqlx reads.
const PARAMETERS: &str = "application_name dbname host hostaddr options password port \
    ssl-ca ssl-cert ssl-key ssl-mode ssl-root-cert sslcert sslkey sslmode sslrootcert \
    statement-cache-capacity user";

pub(crate) async fn connect(mut url: Url) -> Result<Store> {
    warn_of_unknown_parameters(&url);
    let options: PgConnectOptions = url.as_str().parse().map_err(malformed)?;
    let probe = async {
        tls::follow_libpq(&mut url, &options).await?;
        // A pool would retry, and report its time-out in place of the cause.
        let group = ConnectionGroup::new(url.as_str());
        pooler::refuse_shared_sessions(&group).await?;
        bounded(async { group.connect().await?.close().await }).await
    };
    let advice = "check that it is running, and the host, port and sslmode in --database";
    let attempt = format!("connect to PostgreSQL at {}", location(&options));
    let probe = probe.await;
    probe.map_err(|cause| cause.at_start(&attempt, advice))?;
    let pool = Pool::postgres(url.as_str(), POOL_SIZE)?;
    Ok(Store::new(
        Backend::Postgres,
        url.as_str(),
        pool.clone(),
        pool,
    ))
}

/// A database that is in use stays open whatever its encoding, so that its games go on.
pub(crate) async fn check_encoding(connection: &mut AnyConnection, is_new: bool) -> Result<()> {
    let row = connection.fetch_one("SHOW server_encoding").await?;
    let encoding: String = sqlx::Row::try_get(&row, 0)?;
    // SQL_ASCII stores any bytes as they come.
    if matches!(&*encoding, "UTF8" | "SQL_ASCII") {
        return Ok(());
    }
    let problem = format!(
        "the database's encoding is {encoding}, which cannot hold every player's name: \
         use one made by `createdb --encoding UTF8 --locale C --template template0`"
    );
    if is_new {
        return Err(Error::Unfit(problem));
    }
    tracing::warn!("{problem}, and restore a backup into it");
    Ok(())
}

fn socket(options: &PgConnectOptions) -> Option<String> {
    let named = options.get_socket().map(|path| path.display().to_string());
    named.or_else(|| Some(options.get_host().to_owned()).filter(|host| host.starts_with('/')))
}

fn location(options: &PgConnectOptions) -> String {
    match (socket(options), options.get_port()) {
        (Some(folder), port) => format!("the socket {folder}/.s.PGSQL.{port}"),
        (None, port) => format!("{}:{port}", options.get_host()),
    }
}

/// In place of sqlx's own warning, which quotes the value.
fn warn_of_unknown_parameters(url: &Url) {
    for (number, (key, _)) in (1..).zip(url.query_pairs()) {
        let name = key.split('[').next();
        if !PARAMETERS.split(' ').any(|known| Some(known) == name) {
            tracing::warn!(
                "parameter {number} of --database is ignored: correct or remove it. \
                 These are known: {PARAMETERS}"
            );
        }
    }
}
