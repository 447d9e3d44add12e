//! The lobby's one port: gRPC, grpc-web, JSON, the WebSocket, health, reflection and the web client.

mod address;
mod admit;
mod authenticate;
mod body_deadline;
mod connect;
mod connections;
mod deadline;
mod game_pages;
mod json;
mod proxies;
mod report;
mod routes;
mod socket;
mod tls;
mod web;
mod websocket;

use std::{
    convert::Infallible,
    future::ready,
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use futures_util::future::{BoxFuture, Either};
use http::{HeaderMap, Method, Request, header};
use hyper::body::Incoming;
use hyper_util::{rt::TokioExecutor, server::conn::auto::Builder};
use ipnet::IpNet;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, Service, ServiceBuilder};
use tower_http::cors::CorsLayer;

use self::{
    admit::Admit, authenticate::Authenticate, body_deadline::BodyDeadline, report::Report, web::Web,
};
pub use self::{
    connections::accept,
    json::to_json,
    routes::Routes,
    websocket::{Encoding, Messages},
};
use crate::{
    auth::Sessions,
    health::HttpProbes,
    limits::{Held, Limits},
    options::Options,
    origins::Origins,
    tables::Tables,
    word_filter::WordFilter,
};

type Call = Request<Body>;
type Reply = http::Response<Body>;
/// What generated services return. The layers pass it on without boxing it again.
type Answer = BoxFuture<'static, Result<Reply, Infallible>>;

/// The gRPC services, behind the checks that every protocol shares.
type Api = Authenticate<Report<Admit<Routes>>>;

pub struct Server {
    routes: Routes,
    probes: HttpProbes,
    sessions: Arc<Sessions>,
    limits: Arc<Limits>,
    origins: Origins,
    cors: CorsLayer,
    proxies: Vec<IpNet>,
    web: Web,
    http: Builder<TokioExecutor>,
    tls: Option<TlsAcceptor>,
    tables: Arc<Tables>,
    websockets: TaskTracker,
}

impl Options {
    /// Reads the files that the flags name, so that a mistake shows before anything has started.
    pub fn check(&self) -> anyhow::Result<()> {
        Web::new(self)?;
        self.webhooks.receivers()?;
        WordFilter::read(self.word_list.as_deref())?;
        tls::acceptor(self).map(drop)
    }
}

impl Server {
    pub fn new(
        options: &Options,
        routes: Routes,
        tables: Tables,
        probes: HttpProbes,
        sessions: Arc<Sessions>,
        limits: Arc<Limits>,
    ) -> anyhow::Result<Arc<Self>> {
        let origins = Origins::new(options);
        Ok(Arc::new(Self {
            routes,
            probes,
            sessions,
            limits,
            cors: origins.cors(),
            origins,
            proxies: options.trusted_proxy.iter().flatten().copied().collect(),
            web: Web::new(options)?,
            http: connections::http(),
            tls: tls::acceptor(options)?,
            tables: tables.into(),
            websockets: TaskTracker::new(),
        }))
    }

    /// Answers whatever is not a call.
    async fn page(&self, request: Request<()>, serves_admin: bool) -> Reply {
        if let Some(page) = game_pages::answer(&self.tables.engines, request.uri().path()).await {
            return page;
        }
        match self.probes.answer(request.uri().path()).await {
            Some(answer) => answer.map(Body::new),
            None => self.web.answer(request, serves_admin).await,
        }
    }
}

/// The other end of one connection.
pub struct Peer {
    server: Arc<Server>,
    address: IpAddr,
    /// The connection came in on a port that serves the AdminService and the console.
    serves_admin: bool,
    has_asked: AtomicBool,
    _counted: Held,
}

impl Peer {
    /// `None` if the address has as many connections as it may.
    fn new(server: Arc<Server>, address: IpAddr, serves_admin: bool) -> Option<Arc<Self>> {
        let is_proxy = address::is_trusted(address, &server.proxies);
        Some(Arc::new(Self {
            _counted: server.limits.connection(address, is_proxy)?,
            server,
            address,
            serves_admin,
            has_asked: AtomicBool::new(false),
        }))
    }

    fn client<B>(&self, call: &Request<B>) -> IpAddr {
        if !address::is_trusted(self.address, &self.server.proxies) {
            proxies::warn_if_forwarded(self.address, call.headers());
        }
        address::of_client(self.address, call.headers(), &self.server.proxies)
    }

    fn answer(
        self: &Arc<Self>,
        request: Request<Incoming>,
    ) -> impl Future<Output = Result<Reply, Infallible>> + use<> {
        self.has_asked.store(true, Relaxed);
        let cross_origin = self.server.origins.lists(request.headers());
        let preflight = cross_origin && request.method() == Method::OPTIONS;
        if !(is_grpc(&request) || preflight) {
            return Either::Right(self.answer_plain_http(request, cross_origin));
        }
        if let Some(refusal) = proxies::refuse_downgraded_grpc(&request) {
            return Either::Right(Box::pin(ready(Ok(refusal))));
        }

        let request = BodyDeadline::apply(request);
        let mut api = ServiceBuilder::new()
            .map_response(proxies::unbuffered)
            .layer(GrpcWebLayer::new())
            .service(self.api());
        match cross_origin {
            true => Either::Right(Box::pin(self.server.cors.layer(api).call(request))),
            false => Either::Left(api.call(request)),
        }
    }

    fn answer_plain_http(
        self: &Arc<Self>,
        request: Request<Incoming>,
        cross_origin: bool,
    ) -> Answer {
        if request.uri().path() == websocket::PATH {
            return Box::pin(ready(Ok(websocket::accept(self.clone(), request))));
        }
        if request.uri().path().starts_with("/croupier.v1.") {
            let (api, request) = (self.api(), BodyDeadline::apply(request));
            let mut api = tower::service_fn(move |request| connect::call(api.clone(), request));
            return match cross_origin {
                true => Box::pin(self.server.cors.layer(api).call(request)),
                false => Box::pin(api.call(request)),
            };
        }
        let (peer, request) = (self.clone(), request.map(drop));
        Box::pin(async move { Ok(peer.server.page(request, peer.serves_admin).await) })
    }

    /// Every layer is always ready, and building them costs three reference counts.
    fn api(self: &Arc<Self>) -> Api {
        let admit = Admit {
            peer: self.clone(),
            inner: self.server.routes.clone(),
        };
        Authenticate {
            peer: self.clone(),
            inner: Report(admit),
        }
    }
}

/// Requiring this content type stops cross-site requests: an HTML form cannot send it, and a script
/// of another origin can only after a preflight.
fn is_grpc(request: &Request<Incoming>) -> bool {
    has_type(request.headers(), "application/grpc")
}

fn has_type(headers: &HeaderMap, prefix: &str) -> bool {
    let content_type = headers.get(header::CONTENT_TYPE);
    content_type.is_some_and(|value| value.as_bytes().starts_with(prefix.as_bytes()))
}
