//! Reading `--database`. No message here quotes it, since it may hold a password.

use std::{fmt::Display, path::PathBuf};

use sqlx::{postgres::PgConnectOptions, sqlite::SqliteConnectOptions};
use url::{Position, Url, form_urlencoded};

use crate::{Backend, Error, Result};

pub(crate) enum Address {
    Postgres(Url),
    Sqlite(PathBuf),
}

impl Backend {
    pub fn of(url: &str) -> Result<Self> {
        Ok(match parse(url)? {
            Address::Postgres(_) => Self::Postgres,
            Address::Sqlite(_) => Self::Sqlite,
        })
    }
}

pub(crate) fn parse(text: &str) -> Result<Address> {
    let text = text.trim();
    let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
    match &*scheme.to_ascii_lowercase() {
        "postgres" | "postgresql" => postgres_url(rest).map(Address::Postgres),
        "sqlite" => sqlite_path(rest).map(Address::Sqlite),
        // A URL with a slip in it, or libpq's `host=…`, must not become the name of a new file.
        // One letter before a colon is a drive.
        _ if scheme.len() > 1 || rest.is_empty() || rest.contains(['@', '=', ':']) => {
            Err(malformed("unknown scheme"))
        }
        _ => Ok(Address::Sqlite(text.into())),
    }
}

/// `rest` follows the scheme.
fn postgres_url(rest: &str) -> Result<Url> {
    let rest = rest.strip_prefix("//").unwrap_or(rest);
    let (authority, tail) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    // The start of an unescaped password would be taken for the host, and the rest would show in
    // messages.
    if tail.contains('@') || rest.contains('#') {
        return Err(malformed("a special character is out of place"));
    }
    let (user, host) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let query = tail.split_once('?').map_or("", |(_, query)| query);
    let named_host = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "host");
    let named_host = named_host.map(|(_, host)| host.into_owned());
    if host.contains(',') || named_host.as_ref().is_some_and(|host| host.contains(',')) {
        return Err(Error::Setup(
            "--database names several hosts: give one address that always leads to the primary"
                .into(),
        ));
    }
    // psql takes a user or a port without a host, but a URL must then have one.
    let implied_host = match host.is_empty() || host.starts_with(':') {
        true => escape(&named_host.unwrap_or_else(|| PgConnectOptions::new().get_host().into())),
        false => String::new(),
    };
    Url::parse(&format!("postgres://{user}{implied_host}{host}{tail}")).map_err(malformed)
}

/// `rest` follows the scheme. As in any URL, it may hold escapes such as `%20`.
fn sqlite_path(rest: &str) -> Result<PathBuf> {
    let url = Url::parse(&format!("sqlite:{rest}"));
    if url.as_ref().is_ok_and(|url| url.password().is_some()) {
        return Err(malformed("SQLite takes no password"));
    }
    let is_in_memory = url.is_ok_and(|url| url[Position::BeforePath..].contains("mode=memory"));
    // A question mark that no parameter follows is part of the name.
    let rest = match rest.contains('=') {
        true => rest.into(),
        false => rest.replace('?', "%3F"),
    };
    if is_in_memory || matches!(rest.trim_start_matches('/'), ":memory:" | "") {
        return Err(malformed("SQLite needs a file"));
    }
    let options = format!("sqlite:{rest}").parse::<SqliteConnectOptions>();
    Ok(options.map_err(malformed)?.get_filename().into())
}

/// Makes text safe in any part of a URL.
pub(crate) fn escape(text: &str) -> String {
    String::from_iter(form_urlencoded::byte_serialize(text.as_bytes())).replace('+', "%20")
}

pub(crate) fn malformed(cause: impl Display) -> Error {
    Error::Setup(format!(
        "--database must be sqlite:PATH or postgres://USER:PASSWORD@HOST/NAME ({cause}). \
         In a password, write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25"
    ))
}
