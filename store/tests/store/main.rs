//! One suite for both back ends.

/// Runs each `async fn(Database)` on SQLite and on PostgreSQL.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test(crate::Database::sqlite().await).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL: tests/run starts one"]
            async fn postgres() {
                super::$test(crate::Database::postgres().await).await;
            }
        }
    )*};
}

mod claims;
mod fencing;
mod leases;
mod opening;
mod packing;
mod players;
mod queue;
mod settlement;
mod tables;
mod writes;

use croupier_store::Store;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;

/// A new, empty database.
struct Database {
    store: Store,
    url: String,
    _folder: TempDir,
}

impl Database {
    async fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        let url = format!("sqlite:{}/a game.db", folder.path().display());
        Self::open(url, folder).await
    }

    async fn postgres() -> Self {
        let admin = std::env::var("CROUPIER_TEST_POSTGRES").expect("CROUPIER_TEST_POSTGRES is set");
        let folder = TempDir::with_prefix("store_").unwrap();
        let name = folder.path().file_name().unwrap().to_str().unwrap();
        execute(&admin, &format!("CREATE DATABASE \"{name}\"")).await;
        let mut url = url::Url::parse(&admin).unwrap();
        url.set_path(name);
        Self::open(url.into(), folder).await
    }

    async fn open(url: String, _folder: TempDir) -> Self {
        let store = Store::open(&url).await.unwrap();
        Self {
            store,
            url,
            _folder,
        }
    }

    async fn number(&self, sql: &str) -> i64 {
        let mut connection = AnyConnection::connect(&self.url).await.unwrap();
        let query = sqlx::query_scalar(AssertSqlSafe(sql));
        query.fetch_one(&mut connection).await.unwrap()
    }

    /// Runs SQL behind the store's back.
    async fn execute(&self, sql: &str) {
        execute(&self.url, sql).await;
    }
}

async fn execute(url: &str, sql: &str) {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    connection.execute(AssertSqlSafe(sql)).await.unwrap();
}
