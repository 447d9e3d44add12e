//! `serve`, `lobby` and `engine`.

use std::{
    io::{Write, stdout},
    net::SocketAddr,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use croupier_lobby::{
    Engines,
    health::{self, LIVENESS, READINESS},
};
use croupier_rules::Catalog;
use croupier_store::{Backend, Store};

use crate::{
    observe::{self, LogFormat},
    process::{bind, shutdown_signal},
};

#[derive(Args)]
pub struct Serve {
    /// Where clients connect
    #[arg(
        long,
        env = "CROUPIER_LISTEN",
        default_value = "127.0.0.1:8080",
        value_name = "ADDR"
    )]
    listen: String,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    lobby: croupier_lobby::Options,
    #[command(flatten)]
    engine: croupier_engine::Options,
    #[command(flatten)]
    observe: observe::Options,
}

#[derive(Args)]
#[group(id = "lobby_command")]
pub struct Lobby {
    /// Where clients connect
    #[arg(
        long,
        env = "CROUPIER_LISTEN",
        default_value = "127.0.0.1:8080",
        value_name = "ADDR"
    )]
    listen: String,
    #[command(flatten)]
    database: SharedDatabase,
    #[command(flatten)]
    lobby: croupier_lobby::Options,
    #[command(flatten)]
    link: croupier_lobby::LinkOptions,
    #[command(flatten)]
    observe: observe::Options,
}

#[derive(Args)]
#[group(id = "engine_command")]
pub struct Engine {
    /// Where lobbies connect
    #[arg(
        long,
        env = "CROUPIER_LISTEN",
        default_value = "127.0.0.1:8081",
        value_name = "ADDR"
    )]
    listen: String,
    /// The HOST:PORT by which lobbies reach this engine [default: --listen]
    #[arg(long, env = "CROUPIER_ADVERTISE", value_name = "ADDR", value_parser = host_and_port)]
    advertise: Option<String>,
    #[command(flatten)]
    database: SharedDatabase,
    #[command(flatten)]
    server: croupier_engine::ServerOptions,
    #[command(flatten)]
    engine: croupier_engine::Options,
    #[command(flatten)]
    observe: observe::Options,
}

#[derive(Args)]
pub struct Database {
    /// sqlite:PATH or postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, env = "CROUPIER_DATABASE", hide_env_values = true)]
    #[arg(default_value = "sqlite:croupier.db", value_name = "URL")]
    pub database: String,
}

#[derive(Args)]
struct SharedDatabase {
    /// postgres://USER:PASSWORD@HOST/NAME
    #[arg(
        long,
        env = "CROUPIER_DATABASE",
        hide_env_values = true,
        value_name = "URL"
    )]
    database: String,
}

impl Serve {
    pub async fn run(self, catalog: Catalog, warnings: Vec<String>) -> Result<()> {
        self.lobby.check()?;
        let shutdown = shutdown_signal()?;
        let health = self.observe.start(LogFormat::Text, warnings).await?;
        let listener = bind("--listen", &self.listen).await?;
        let store = Store::open(&self.database.database).await?;
        store.keep_time().await?;
        let engine =
            croupier_engine::Engine::start(self.engine, store.clone(), &catalog, None).await?;
        let serve = async {
            let Some(ready) = shutdown.run_until_cancelled(engine.ready()).await else {
                return Ok(());
            };
            ready?;
            let linked = engine.clone();
            let engines =
                Engines::local(store.clone(), move |requests| linked.link(requests)).await;
            welcome(self.lobby.scheme(), listener.local_addr()?);
            tokio::select! {
                outcome = croupier_lobby::run(self.lobby, store.clone(), engines, listener, health.clone(), shutdown) => outcome,
                error = engine.failed() => Err(error),
                () = health::follow(&health, LIVENESS, || engine.is_alive()) => Ok(()),
            }
        };
        let outcome = serve.await;
        engine.stop().await;
        store.close().await;
        outcome
    }
}

impl Lobby {
    pub async fn run(self, warnings: Vec<String>) -> Result<()> {
        self.lobby.check()?;
        let shutdown = shutdown_signal()?;
        let health = self.observe.start(LogFormat::Json, warnings).await?;
        let listener = bind("--listen", &self.listen).await?;
        let store = self.database.open().await?;
        let engines = Engines::cluster(store.clone(), self.link)?;
        say(&format!(
            "Lobby on {}://{}",
            self.lobby.scheme(),
            listener.local_addr()?
        ));
        croupier_lobby::run(self.lobby, store, engines, listener, health, shutdown).await
    }
}

impl Engine {
    pub async fn run(self, catalog: Catalog, warnings: Vec<String>) -> Result<()> {
        let shutdown = shutdown_signal()?;
        let health = self.observe.start(LogFormat::Json, warnings).await?;
        let listener = bind("--listen", &self.listen).await?;
        let address = listener.local_addr()?;
        let advertise = self
            .advertise
            .map_or_else(|| host_and_port(&address.to_string()), Ok)?;
        let server = self.server.prepare()?;
        let store = self.database.open().await?;
        let engine =
            croupier_engine::Engine::start(self.engine, store, &catalog, Some(advertise)).await?;
        say(&format!("Engine on {address}"));
        let lifetime = async {
            tokio::select! {
                () = shutdown.cancelled() => {}
                error = engine.failed() => return Err(error),
            }
            engine.stop().await;
            std::future::pending().await
        };
        tokio::select! {
            outcome = server.serve(engine.clone(), listener, health.clone()) => outcome,
            outcome = lifetime => outcome,
            () = health::follow(&health, LIVENESS, || engine.is_alive()) => Ok(()),
            () = health::follow(&health, READINESS, || engine.is_ready()) => Ok(()),
        }
    }
}

impl SharedDatabase {
    async fn open(&self) -> Result<Store> {
        ensure!(
            Backend::of(&self.database)? == Backend::Postgres,
            "a cluster needs PostgreSQL: give --database postgres://…, or run `serve` on SQLite"
        );
        let store = Store::open(&self.database).await?;
        store.keep_time().await?;
        Ok(store)
    }
}

fn host_and_port(text: &str) -> Result<String> {
    const FORM: &str = "it must be HOST:PORT, with no scheme";
    let authority: axum::http::uri::Authority = text.trim().parse().ok().context(FORM)?;
    authority.port().context(FORM)?;
    let is_any = authority
        .as_str()
        .parse::<SocketAddr>()
        .is_ok_and(|address| address.ip().is_unspecified());
    ensure!(
        !is_any,
        "lobbies cannot connect to {authority}: give --advertise this engine's own HOST:PORT"
    );
    Ok(authority.to_string())
}

fn welcome(scheme: &str, address: SocketAddr) {
    let plaintext = if scheme == "http" { " -plaintext" } else { "" };
    say(&format!(
        "Croupier is serving on {scheme}://{address}\n  \
         Play:    open that address in a browser\n  \
         Explore: grpcurl{plaintext} {address} croupier.v1.LobbyService/ListGames"
    ));
}

/// Unlike `println!`, it does not stop the server when nobody reads.
fn say(text: &str) {
    let _ = writeln!(stdout(), "{text}");
}
