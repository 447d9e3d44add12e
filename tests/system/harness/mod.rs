//! Processes, databases, proxies and players. Whatever a test starts dies with it.

/// Runs each `async fn(Database)` on SQLite and on PostgreSQL.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                $crate::harness::in_time(super::$test($crate::harness::Database::sqlite())).await;
            }

            on_postgres!(@test $test);
        }
    )*};
}

/// As `on_both`, with play on the WebSocket on SQLite, and by gRPC on PostgreSQL.
macro_rules! on_every_transport {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite_and_websocket() {
                $crate::harness::use_the_websocket();
                $crate::harness::in_time(super::$test($crate::harness::Database::sqlite())).await;
            }

            on_postgres!(@test $test);
        }
    )*};
}

/// Runs each `async fn(Database)` on PostgreSQL alone.
macro_rules! on_postgres {
    (@test $test:ident) => {
        #[tokio::test]
        #[ignore = "needs PostgreSQL: tests/run starts one"]
        async fn postgres() {
            let database = $crate::harness::Database::postgres().await;
            $crate::harness::in_time(super::$test(database)).await;
        }
    };
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            on_postgres!(@test $test);
        }
    )*};
}

mod awkward;
mod backend;
mod certificates;
mod child;
mod cluster;
mod database;
mod games;
mod hearts;
mod launch;
mod pgbouncer;
mod player;
mod port;
mod postgres;
mod process;
mod proxy;
mod receiver;
mod refusals;
mod socket;
mod transport;
mod wait;

pub use awkward::awkward_texts;
pub use backend::{Backend, id};
pub use certificates::Certificates;
pub use cluster::{Cluster, SECRET, engine, lobby};
pub use croupier_proto::{time, v1::*};
pub use database::Database;
pub use games::*;
pub use hearts::*;
pub use launch::{Launch, croupier, croupier_with, serve, studio};
pub use pgbouncer::PgBouncer;
pub use player::{Answer, Player};
pub use port::Port;
pub use postgres::{Postgres, postgres_programs};
pub use process::Process;
pub use proxy::{GROUP_COMMIT, Proxy, Trap};
pub use receiver::{Receiver, WEBHOOK_SECRET};
pub use refusals::{invalid, refused};
pub use socket::Socket;
pub use transport::use_the_websocket;
pub use wait::{PATIENCE, in_time, next, soon, until, until_some};
