//! Croupier's lobby: players, sessions, routing and streams. It knows no game's rules.
//!
//! This crate is internal to Croupier and has no stable API: depend on `croupier`.

mod accounts;
mod admin;
mod api;
mod auth;
mod background;
mod cluster;
mod games;
pub mod health;
mod limits;
mod loopback;
mod matchmaking;
mod options;
mod origins;
mod page;
mod rate;
mod ratings;
mod refusals;
mod server;
mod settlement;
mod streams;
mod tables;
mod text;
mod wake_filter;
mod webhooks;
mod weng_lin;
mod word_filter;

use std::sync::Arc;

use anyhow::Context;
use croupier_store::Store;
use tokio::{net::TcpListener, sync::watch, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;
use tonic_health::server::HealthReporter;

use self::{
    accounts::Accounts,
    admin::{Operations, service::Admin},
    api::Lobby,
    auth::Sessions,
    background::Background,
    limits::Limits,
    matchmaking::Matchmaker,
    origins::Origins,
    server::{Routes, Server},
    settlement::Settlement,
    tables::Tables,
    webhooks::Courier,
    word_filter::WordFilter,
};
pub use croupier_proto::tls::use_ring;

pub use self::{
    cluster::{Engines, LinkOptions, router},
    options::{Options, STRICT_POLICY},
};

/// For the fuzz target.
pub mod websocket {
    pub use crate::server::{Encoding, Messages};
}

/// For `croupier admin`.
pub mod operator {
    pub use crate::{
        accounts::names::clean as clean_name,
        admin::{Actor, Operations, service::scope_name},
        server::to_json,
    };
}

/// Serves clients until `shutdown` is cancelled. It then turns unready, serves on for the drain
/// time, ends its streams, and gives calls under way a few seconds to finish.
pub async fn run(
    options: Options,
    store: Store,
    engines: Engines,
    listener: TcpListener,
    health: HealthReporter,
    shutdown: CancellationToken,
) -> anyhow::Result<()> {
    let admin_listener = match options.admin_listen.as_deref().map(str::trim) {
        Some(address) => {
            let bound = TcpListener::bind(address).await;
            Some(bound.with_context(|| {
                format!("cannot listen on {address}: check --admin-listen, which takes HOST:PORT")
            })?)
        }
        None => None,
    };
    let receivers = options.webhooks.receivers()?;
    if !receivers.is_empty() {
        webhooks::vouch_for(&store, &receivers).await?;
    }
    let words = Arc::new(WordFilter::read(options.word_list.as_deref())?);
    let closing = CancellationToken::new();
    let limits = Arc::new(Limits::new(
        options.rate_limits,
        options.limit.iter().flatten().copied(),
    ));
    let reader = store.dedicated()?;
    let sessions = Arc::new(Sessions::new(store.clone(), reader.clone()).await?);
    let matchmaker = Matchmaker::new(
        store.clone(),
        engines.clone(),
        limits.clone(),
        closing.clone(),
    );
    let settlement = Arc::new(Settlement::new(store.clone()));
    let tables = Tables::new(
        store.clone(),
        engines.clone(),
        limits.clone(),
        settlement.clone(),
        words.clone(),
        closing.clone(),
    );
    let accounts = Arc::new(Accounts::new(
        &options,
        store.clone(),
        settlement.clone(),
        words,
    )?);
    let admin = Admin(Operations {
        store: store.clone(),
        server: Some(admin::Server {
            accounts: accounts.clone(),
            engines: engines.clone(),
            sessions: sessions.clone(),
            settlement: settlement.clone(),
            tables: tables.clone(),
        }),
    });
    let lobby = Lobby {
        store: store.clone(),
        engines: engines.clone(),
        accounts,
        origins: Origins::new(&options),
        sessions: sessions.clone(),
        matchmaker: matchmaker.clone(),
        settlement: settlement.clone(),
        tables: tables.clone(),
    };
    let routes = Routes::new(lobby, admin, tables.clone(), health.clone())?;
    let probes = health::HttpProbes::new(health.clone());
    let server = Server::new(
        &options,
        routes,
        tables.clone(),
        probes,
        sessions.clone(),
        limits.clone(),
    )?;

    let mut background = JoinSet::new();
    for receiver in &receivers {
        background.spawn(Courier::new(store.clone(), tables.clone(), receiver.clone()).run());
    }
    let (pending, database) = watch::channel(None);
    let jobs = Background {
        store,
        reader,
        engines: engines.clone(),
        sessions: sessions.clone(),
        limits,
        matchmaker: matchmaker.clone(),
        settlement,
        tables,
        receivers,
        retention: options.retention,
        session_lifetime: options.session_lifetime,
        pending,
    };
    background.spawn(jobs.run());
    background.spawn(sessions.look_up());

    let lifetime = async {
        let is_ready = || engines.is_ready() && database.borrow().is_some();
        shutdown
            .run_until_cancelled(health::follow(&health, health::READINESS, is_ready))
            .await;
        health::set(&health, health::READINESS, false).await;
        sleep(options.drain_time).await;
        closing.cancel();
    };
    let serving = async {
        let server = server::accept(server, listener, admin_listener, closing.clone());
        tokio::join!(lifetime, server, matchmaker.run())
    };
    tokio::select! {
        _ = serving => Ok(()),
        // Without its background jobs a lobby would let banned players in, and look healthy.
        Some(Err(panic)) = background.join_next() => Err(panic.into()),
    }
}
