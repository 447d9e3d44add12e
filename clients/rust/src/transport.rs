use std::{
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use http::{HeaderValue, Request, Response, Uri, header::AUTHORIZATION};
use hyper_rustls::HttpsConnector;
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use parking_lot::Mutex;
use tonic::body::Body;
use tonic_web::{GrpcWebCall, GrpcWebClientService};
use tower::Service;

use crate::{Error, Protocol, Server};

type Pool<B> = legacy::Client<HttpsConnector<HttpConnector>, B>;

enum Connections {
    Grpc(Pool<Body>),
    GrpcWeb(GrpcWebClientService<Pool<GrpcWebCall<Body>>>),
}

pub(crate) fn connector(server: &Server) -> HttpsConnector<HttpConnector> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    HttpsConnector::from((tcp, server.tls()))
}

impl Connections {
    fn new(server: &Server) -> Self {
        let connector = connector(server);
        let mut pool = legacy::Client::builder(TokioExecutor::new());
        match server.protocol {
            // There is no idle time-out, since the pool mistakes a connection that carries only a
            // stream for an idle one.
            Protocol::Grpc => Self::Grpc(
                pool.http2_only(true)
                    .pool_idle_timeout(None)
                    .build(connector),
            ),
            Protocol::GrpcWeb => Self::GrpcWeb(GrpcWebClientService::new(pool.build(connector))),
            // Calls are rare beside a WebSocket, so their connection is closed soon.
            Protocol::WebSocket | Protocol::CompressedWebSocket => {
                Self::GrpcWeb(GrpcWebClientService::new(
                    pool.pool_timer(TokioTimer::new())
                        .pool_idle_timeout(Duration::from_secs(1))
                        .build(connector),
                ))
            }
        }
    }
}

struct Route {
    /// Counts fail-overs, and so picks the lobby.
    number: usize,
    connections: Connections,
}

/// What the generated clients run on: it adds the ticket and picks the lobby.
#[derive(Clone)]
pub struct Transport {
    pub(crate) server: Arc<Server>,
    pub(crate) authorization: Option<HeaderValue>,
    route: Arc<Mutex<Route>>,
}

impl Transport {
    pub(crate) fn new(server: Server) -> Self {
        let route = Route {
            number: 0,
            connections: Connections::new(&server),
        };
        Self {
            server: Arc::new(server),
            authorization: None,
            route: Arc::new(Mutex::new(route)),
        }
    }

    pub(crate) fn route_number(&self) -> usize {
        self.route.lock().number
    }

    /// The lobby that is being tried.
    pub(crate) fn lobby(&self) -> &Uri {
        &self.server.lobbies[self.route_number() % self.server.lobbies.len()]
    }

    pub(crate) fn drop_connections(&self) {
        self.route.lock().connections = Connections::new(&self.server);
    }

    /// Leaves the route on which `error` happened, unless another call has done so already.
    pub(crate) fn fail_over(&self, route_number: usize, error: &Error) {
        // A refusal proves the connection sound, and a new one would add to a busy lobby's load.
        let has_better = error.reason().is_none() || self.server.lobbies.len() > 1;
        let mut route = self.route.lock();
        if error.is_outage() && has_better && route.number == route_number {
            route.number += 1;
            route.connections = Connections::new(&self.server);
        }
    }
}

impl Service<Request<Body>> for Transport {
    type Response = Response<Body>;
    type Error = legacy::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, legacy::Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        if let Some(ticket) = &self.authorization {
            let header = request.headers_mut().entry(AUTHORIZATION);
            header.or_insert_with(|| ticket.clone());
        }
        let mut url = self.lobby().clone().into_parts();
        url.path_and_query = request.uri().path_and_query().cloned();
        *request.uri_mut() = Uri::from_parts(url).expect("generated clients set a path");
        let answer = match &mut self.route.lock().connections {
            Connections::Grpc(pool) => pool
                .call(request)
                .map_ok(|r| r.map(Body::new))
                .left_future(),
            Connections::GrpcWeb(pool) => pool
                .call(request)
                .map_ok(|r| r.map(Body::new))
                .right_future(),
        };
        answer.map_ok(without_error_page).boxed()
    }
}

/// tonic would read a proxy's error page as a message, and report that in place of the HTTP status.
fn without_error_page(answer: Response<Body>) -> Response<Body> {
    match answer.status().is_success() {
        true => answer,
        false => answer.map(|_| Body::empty()),
    }
}
