//! The engine's port: the link, for lobbies that hold the cluster secret, and health.

use std::{path::PathBuf, time::Duration};

use croupier_proto::link::{
    self, ClusterSecret, LinkRequest, LinkResponse,
    link_service_server::{LinkService, LinkServiceServer},
};
use croupier_proto::tls;
use futures_util::{StreamExt, future::try_join, stream::BoxStream};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_rustls::TlsAcceptor;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming, transport::Server};
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};

use crate::{Engine, accept::Sorter};

/// h2 counts each unread small frame as 256 bytes, and closes a connection when they add up to half
/// of its window. With these sizes the stream's own window fills first, so the lobby waits instead.
const STREAM_WINDOW: u32 = 512 << 10;
const CONNECTION_WINDOW: u32 = 128 * STREAM_WINDOW;
/// How long the last batches have to reach the lobbies, after the hand-over.
const FLUSH_DEADLINE: Duration = Duration::from_millis(500);

#[derive(Clone, clap::Args)]
pub struct ServerOptions {
    /// The secret that lobbies and engines share
    #[arg(
        long,
        env = "CROUPIER_CLUSTER_SECRET",
        hide_env_values = true,
        value_name = "SECRET"
    )]
    cluster_secret: ClusterSecret,

    /// A PEM certificate chain. With it, the port takes only TLS [default: one made of the cluster secret]
    #[arg(
        long,
        env = "CROUPIER_TLS_CERT",
        requires = "tls_key",
        value_name = "FILE"
    )]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(
        long,
        env = "CROUPIER_TLS_KEY",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    tls_key: Option<PathBuf>,
}

impl ServerOptions {
    /// Reads the certificate, so that a bad one is found before the engine takes any shard.
    pub fn prepare(self) -> anyhow::Result<LinkServer> {
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) => tls::from_files(cert, key)?,
            _ => self.cluster_secret.tls_server()?,
        };
        Ok(LinkServer {
            tls: tls.into(),
            takes_clear: self.tls_cert.is_none(),
            secret: self.cluster_secret,
        })
    }
}

pub struct LinkServer {
    tls: TlsAcceptor,
    /// Whether the port also takes connections without TLS, for probes and for lobbies on the same machine.
    takes_clear: bool,
    secret: ClusterSecret,
}

impl LinkServer {
    /// Serves until the engine has stopped.
    pub async fn serve(
        self,
        engine: Engine,
        listener: TcpListener,
        health: HealthReporter,
    ) -> anyhow::Result<()> {
        let health = HealthServer::new(HealthService::from_health_reporter(health));
        let links = LinkServiceServer::new(Links {
            engine: engine.clone(),
            secret: self.secret,
        });
        let services = || {
            Server::builder()
                .initial_stream_window_size(STREAM_WINDOW)
                .initial_connection_window_size(CONNECTION_WINDOW)
                .http2_keepalive_interval(Some(link::KEEPALIVE))
                .http2_keepalive_timeout(Some(link::KEEPALIVE_TIMEOUT))
                .add_service(health.clone())
                .add_service(
                    links
                        .clone()
                        .max_decoding_message_size(link::MAX_MESSAGE_BYTES),
                )
        };
        let ((encrypted, with_tls), (clear, without)) = (mpsc::channel(1), mpsc::channel(1));
        let sorter = Sorter {
            tls: self.tls,
            encrypted,
            clear: self.takes_clear.then_some(clear),
        };
        let stopped = || engine.stopped.cancelled();
        let servers = try_join(
            services().serve_with_incoming_shutdown(ReceiverStream::new(with_tls), stopped()),
            services().serve_with_incoming_shutdown(ReceiverStream::new(without), stopped()),
        );
        let deadline = async {
            engine.stopped.cancelled().await;
            tokio::time::sleep(FLUSH_DEADLINE).await;
        };
        tokio::select! {
            outcome = servers => Ok(outcome.map(drop)?),
            never = sorter.run(listener) => match never {},
            () = deadline => Ok(()),
        }
    }
}

struct Links {
    engine: Engine,
    secret: ClusterSecret,
}

#[tonic::async_trait]
impl LinkService for Links {
    type LinkStream = BoxStream<'static, Result<LinkResponse, Status>>;

    async fn link(
        &self,
        request: Request<Streaming<LinkRequest>>,
    ) -> Result<Response<Self::LinkStream>, Status> {
        if !self.secret.admits(&request) {
            // Not a warning: a lobby tries again many times a second, and reports it itself.
            let peer = request.remote_addr().map(|peer| peer.to_string());
            tracing::debug!(peer, "refused a link without the cluster secret");
            return Err(Status::unauthenticated("the cluster secret is wrong"));
        }
        let requests = request.into_inner();
        let requests = tokio_stream::StreamExt::map_while(requests, Result::ok);
        Ok(Response::new(self.engine.link(requests).map(Ok).boxed()))
    }
}
