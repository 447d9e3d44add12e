//! Health, by gRPC and by plain HTTP, for lobbies and engines alike.

use std::{sync::Arc, time::Duration};

use http::{Response, StatusCode, header};
use tokio::time::sleep;
use tonic_health::{
    ServingStatus,
    pb::{self, HealthCheckRequest, health_server::Health},
    server::{HealthReporter, HealthService},
};

/// Whether to send the server work.
pub const READINESS: &str = "";
/// Whether to leave the process running.
pub const LIVENESS: &str = "liveness";

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// How often to check while the check fails, so that a server turns ready as soon as it can.
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// Alive, and not yet ready.
pub async fn reporter() -> HealthReporter {
    let reporter = HealthReporter::new();
    set(&reporter, LIVENESS, true).await;
    set(&reporter, READINESS, false).await;
    reporter
}

/// Runs until dropped.
pub async fn follow(reporter: &HealthReporter, service: &str, check: impl Fn() -> bool) {
    let mut passes = service == LIVENESS;
    loop {
        if check() != passes {
            passes = !passes;
            let check = if service == READINESS {
                "readiness"
            } else {
                service
            };
            tracing::info!(check, passes, "health has changed");
            set(reporter, service, passes).await;
        }
        sleep(if passes { LOOK_EVERY } else { LOOK_AGAIN_AFTER }).await;
    }
}

pub(crate) async fn set(reporter: &HealthReporter, service: &str, passes: bool) {
    let status = match passes {
        true => ServingStatus::Serving,
        false => ServingStatus::NotServing,
    };
    reporter.set_service_status(service, status).await;
}

/// `/healthz` and `/readyz`, for balancers that do not speak gRPC.
#[derive(Clone)]
pub struct HttpProbes(Arc<HealthService>);

impl HttpProbes {
    pub fn new(reporter: HealthReporter) -> Self {
        Self(Arc::new(HealthService::from_health_reporter(reporter)))
    }

    /// `None` for any other path. The method does not matter: balancers use GET, HEAD and OPTIONS.
    pub async fn answer(&self, path: &str) -> Option<Response<String>> {
        let service = match path {
            "/healthz" => LIVENESS.to_owned(),
            "/readyz" => READINESS.to_owned(),
            _ => return None,
        };
        let request = tonic::Request::new(HealthCheckRequest { service });
        let checked = self.0.check(request).await;
        let (status, text) = match checked.map(|answer| answer.get_ref().status()) {
            Ok(pb::health_check_response::ServingStatus::Serving) => (StatusCode::OK, "ok\n"),
            _ => (StatusCode::SERVICE_UNAVAILABLE, "unavailable\n"),
        };
        let answer = Response::builder()
            .status(status)
            .header(header::CONTENT_TYPE, "text/plain")
            .header(header::CACHE_CONTROL, "no-store");
        Some(answer.body(text.to_owned()).expect("the headers are valid"))
    }
}
