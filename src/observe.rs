//! Logs, metrics and health.

use std::{
    io::{IsTerminal, stderr},
    time::Duration,
};

use axum::{
    Router,
    http::{StatusCode, Uri},
    response::IntoResponse,
    routing::get,
};
use croupier_lobby::health::HttpProbes;
use metrics_exporter_prometheus::PrometheusBuilder;
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::filter_fn, prelude::*};

use crate::{environment, process::bind};

const SECONDS_BUCKETS: [f64; 12] = [
    0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 4.0,
];
/// How often the histograms are drained. Their samples would otherwise pile up until somebody scraped them.
const UPKEEP_EVERY: Duration = Duration::from_secs(5);
/// The log's target for mistakes in the environment, which are shown at any level.
const MISTAKES: &str = "croupier::environment";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
#[group(id = "observe")]
#[command(next_help_heading = "Logs and metrics")]
pub struct Options {
    /// Serve Prometheus metrics at /metrics on this address, and the probes without TLS
    #[arg(long, env = "CROUPIER_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<String>,

    /// How logs are written to stderr. RUST_LOG sets their level [default: text for serve, else json]
    #[arg(
        long,
        env = "CROUPIER_LOG_FORMAT",
        value_name = "FORMAT",
        ignore_case = true
    )]
    log_format: Option<LogFormat>,
}

impl Options {
    /// `warnings` are about the environment, and go first into the log.
    pub async fn start(
        self,
        default_format: LogFormat,
        warnings: Vec<String>,
    ) -> anyhow::Result<HealthReporter> {
        start_logs(self.log_format.unwrap_or(default_format), warnings);
        let health = croupier_lobby::health::reporter().await;
        let Some(address) = self.metrics_listen else {
            return Ok(health);
        };
        let listener = bind("--metrics-listen", &address).await?;
        let metrics = PrometheusBuilder::new()
            .set_buckets(&SECONDS_BUCKETS)?
            .install_recorder()?;
        let page = metrics.clone();
        let probes = HealthServer::new(HealthService::from_health_reporter(health.clone()));
        let http_probes = HttpProbes::new(health.clone());
        let otherwise = async move |uri: Uri| match http_probes.answer(uri.path()).await {
            Some(answer) => answer.into_response(),
            None => StatusCode::NOT_FOUND.into_response(),
        };
        let routes = Router::new()
            .route("/metrics", get(async move || page.render()))
            .route_service("/grpc.health.v1.Health/{method}", probes)
            .fallback(otherwise);
        tokio::spawn(axum::serve(listener, routes).into_future());
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(UPKEEP_EVERY).await;
                metrics.run_upkeep();
            }
        });
        Ok(health)
    }
}

/// sqlx warns of a parameter of the URL, or a line of `.pgpass`, by quoting it.
fn may_quote_password(about: &tracing::Metadata) -> bool {
    let mut fields = about.fields().iter();
    about.target().starts_with("sqlx_postgres::options")
        && fields.any(|field| matches!(field.name(), "value" | "line"))
}

/// For `croupier admin`. A refusal does not name the database's error, which is logged in its place.
pub fn log_failed_queries() {
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr);
    let lines = lines.without_time().with_ansi(false).with_target(false);
    let is_wanted = filter_fn(|about| about.target() == "croupier_store::error");
    let _ = (tracing_subscriber::registry().with(is_wanted).with(lines)).try_init();
}

fn start_logs(format: LogFormat, warnings: Vec<String>) {
    let (level, mistakes) = environment::log_filter();
    let level = level.add_directive(
        format!("{MISTAKES}=warn")
            .parse()
            .expect("it is a directive"),
    );
    // Libraries may log only down to `info`. Below that they log frames and headers, which hold tickets.
    let is_safe = filter_fn(|about| {
        about.target().starts_with("croupier")
            || *about.level() <= LevelFilter::INFO && !may_quote_password(about)
    });
    let lines = tracing_subscriber::fmt::layer().with_writer(stderr);
    let lines = match format {
        LogFormat::Text => lines
            .with_ansi(stderr().is_terminal())
            .with_target(false)
            .boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // A studio's binary may have a subscriber of its own.
    let _ = tracing_subscriber::registry()
        .with(level)
        .with(is_safe)
        .with(lines)
        .try_init();
    for mistake in [mistakes, warnings].concat() {
        tracing::warn!(target: MISTAKES, "{mistake}");
    }

    // The default hook would put plain text among the JSON.
    std::panic::set_hook(Box::new(|panic| {
        let location = panic.location().map(ToString::to_string);
        // A message that was formatted may show a hand, as that of `assert_eq!` does.
        let fixed = panic.payload().downcast_ref::<&str>().copied();
        let cause = fixed.unwrap_or("RUST_LOG=debug shows the message");
        tracing::error!(location, cause, "panicked");
        tracing::debug!(
            location,
            cause = panic.payload_as_str(),
            "a panic's message"
        );
    }));
}
