//! `croupier dev`: a page that shows a game from every seat, and follows changes to its source.
//!
//! It is a server of its own, with no lobby, engine or database, so nothing here can be reached on
//! a real server. The page keeps the seed and the moves, and has a [`player`] process play them
//! under the latest rules.

mod builds;
pub mod player;
mod playthrough;

use std::{
    io::{Write, stdout},
    sync::Arc,
};

use anyhow::Result;
use axum::{
    Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use rust_embed::Embed;

use self::builds::Builds;
use crate::process::{bind, shutdown_signal};

/// The lobby's content security policy, so that a page which works here works there too.
const POLICY: &str = croupier_lobby::STRICT_POLICY;

#[derive(clap::Args)]
pub struct Options {
    /// Where the workbench is
    #[arg(
        long,
        env = "CROUPIER_LISTEN",
        default_value = "127.0.0.1:8080",
        value_name = "ADDR"
    )]
    listen: String,
}

#[derive(Embed)]
#[folder = "src/workbench/web"]
struct Files;

pub async fn run(options: Options) -> Result<()> {
    let shutdown = shutdown_signal()?;
    let listener = bind("--listen", &options.listen).await?;
    let builds = Builds::start().await?;
    let routes = Router::new()
        .route("/", get(|| file(Path("index.html".into()))))
        .route("/{name}", get(file))
        .route("/after/{build}", get(next_build))
        .route("/games/{build}/{file}", get(page))
        .route("/play", post(play))
        .with_state(builds);
    writeln!(
        stdout(),
        "The workbench is at http://{}",
        listener.local_addr()?
    )?;
    let serving = axum::serve(listener, routes).into_future();
    Ok(shutdown
        .run_until_cancelled(serving)
        .await
        .unwrap_or(Ok(()))?)
}

fn reply(content_type: &str, body: impl IntoResponse) -> Response {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, body).into_response()
}

async fn file(Path(name): Path<String>) -> Response {
    match Files::get(&name) {
        Some(file) => reply(file.metadata.mimetype(), file.data.clone()),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

/// Answers with the latest build's number, once that is not the one given.
async fn next_build(State(builds): State<Arc<Builds>>, Path(known): Path<u64>) -> Response {
    reply("application/json", builds.after(known).await.to_string())
}

/// The build's number is in the path only so that the browser loads the module again.
async fn page(State(builds): State<Arc<Builds>>, Path((_, file)): Path<(u64, String)>) -> Response {
    reply(
        "text/javascript",
        builds.page(file.trim_end_matches(".js")).await,
    )
}

async fn play(State(builds): State<Arc<Builds>>, headers: HeaderMap, request: String) -> Response {
    // Another site's page cannot send this content type without a preflight, which this server
    // never grants.
    if headers
        .get(header::CONTENT_TYPE)
        .is_none_or(|it| it != "application/json")
    {
        return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
    }
    reply("application/json", builds.play(&request).await)
}
