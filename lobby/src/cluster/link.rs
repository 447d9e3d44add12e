//! One link: its batches out and in, and dialling it again when it breaks.

use std::{
    net::SocketAddr,
    path::PathBuf,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::Context as _;
use croupier_proto::link::{
    self, ClusterSecret, LinkResponse, link_service_client::LinkServiceClient,
};
use croupier_proto::{time, tls::ENGINE_NAME};
use futures_util::{FutureExt, Stream, StreamExt};
use prost::DecodeError;
use tokio::time::sleep;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::{Engines, batches::Requests, router::LinkId};

const REDIAL_AFTER: Duration = Duration::from_millis(100);
/// An engine that has stopped or died leaves the directory sooner than this, so it causes no warning.
const WARN_AFTER: Duration = Duration::from_secs(3);
const WARN_EVERY: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Engines")]
pub struct LinkOptions {
    /// The secret that lobbies and engines share
    #[arg(
        long,
        env = "CROUPIER_CLUSTER_SECRET",
        hide_env_values = true,
        value_name = "SECRET"
    )]
    cluster_secret: ClusterSecret,

    /// The PEM authority that signed the engines' own certificates [default: they have one made of the cluster secret]
    #[arg(long, env = "CROUPIER_LINK_CA", value_name = "FILE")]
    link_ca: Option<PathBuf>,

    /// The name in the engines' certificates [default: the host that each advertises]
    #[arg(
        long,
        env = "CROUPIER_LINK_SERVER_NAME",
        requires = "link_ca",
        value_name = "NAME"
    )]
    link_server_name: Option<String>,
}

#[derive(Clone)]
pub(super) struct Dialer(LinkOptions);

impl LinkOptions {
    pub(super) fn dialer(self) -> anyhow::Result<Dialer> {
        let dialer = Dialer(self);
        dialer.tls()?;
        Ok(dialer)
    }
}

impl Dialer {
    /// Reads the authority each time, since it may have been renewed.
    fn tls(&self) -> anyhow::Result<ClientTlsConfig> {
        let (pem, name) = match &self.0.link_ca {
            Some(path) => (
                std::fs::read_to_string(path)
                    .with_context(|| format!("cannot read --link-ca {}", path.display()))?,
                self.0.link_server_name.as_deref(),
            ),
            None => (self.0.cluster_secret.tls_authority()?, Some(ENGINE_NAME)),
        };
        let tls = ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(pem))
            .timeout(CONNECT_TIMEOUT);
        Ok(name.into_iter().fold(tls, ClientTlsConfig::domain_name))
    }

    fn endpoint(&self, address: &str) -> anyhow::Result<Endpoint> {
        let socket = address.parse::<SocketAddr>();
        let endpoint = if self.0.link_ca.is_none() && socket.is_ok_and(|to| to.ip().is_loopback()) {
            Endpoint::from_shared(format!("http://{address}"))?
        } else {
            Endpoint::from_shared(format!("https://{address}"))?.tls_config(self.tls()?)?
        };
        Ok(endpoint
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(link::KEEPALIVE)
            .keep_alive_timeout(link::KEEPALIVE_TIMEOUT))
    }
}

/// A link that the router knows of. Dropping it removes the link's routes.
struct OpenLink {
    engines: Engines,
    link: LinkId,
}

impl OpenLink {
    fn new(engines: &Engines) -> (Self, Requests) {
        let link = engines.0.router.lock().add_link();
        (
            Self {
                engines: engines.clone(),
                link,
            },
            engines.batches(link),
        )
    }

    /// After an error the link must be closed, since an update has been lost.
    fn receive(&self, response: LinkResponse) -> Result<(), DecodeError> {
        let shared = &self.engines.0;
        // Updates first, so that a mover's event is on its way before the answer.
        self.engines.absorb(response.decode_updates()?);
        if shared
            .router
            .lock()
            .answer(self.link, response.replies, time::now())
        {
            shared.unsettled.notify_one();
        }
        shared.inboxes.deliver(response.notices);
        if let Some(ownership) = response.ownership {
            self.set_epochs(Some(ownership.epochs));
        }
        Ok(())
    }

    fn set_epochs(&self, epochs: Option<Vec<i64>>) {
        let shared = &self.engines.0;
        let rerouted = shared
            .router
            .lock()
            .set_epochs(self.link, epochs, time::now());
        shared.unsettled.notify_one();
        self.engines.on_rerouted(rerouted);
    }
}

impl Drop for OpenLink {
    fn drop(&mut self) {
        self.set_epochs(None);
    }
}

impl Engines {
    pub(super) async fn keep_local_link<S: Stream<Item = LinkResponse>>(
        self,
        open: impl Fn(Requests) -> S,
    ) {
        loop {
            let (link, requests) = OpenLink::new(&self);
            let mut responses = pin!(open(requests));
            while let Some(response) = responses.next().await
                && link.receive(response).is_ok()
            {}
            drop(link);
            sleep(REDIAL_AFTER).await;
        }
    }

    pub(super) async fn keep_link(self, dialer: Dialer, address: String) {
        let mut warn_at = Instant::now() + WARN_AFTER;
        loop {
            match self.dial(&dialer, &address).await {
                Ok(()) => warn_at = Instant::now() + WARN_AFTER,
                Err(error) if Instant::now() >= warn_at => {
                    warn_at = Instant::now() + WARN_EVERY;
                    tracing::warn!(
                        address,
                        error = format!("{error:#}"),
                        "no link to an engine: check that it runs, with the same cluster secret \
                         and settings for TLS"
                    );
                }
                Err(_) => {}
            }
            sleep(REDIAL_AFTER).await;
        }
    }

    /// Fails only if the link never opens, or is garbled.
    async fn dial(&self, dialer: &Dialer, address: &str) -> anyhow::Result<()> {
        let channel = dialer.endpoint(address)?.connect().await?;
        let mut client =
            LinkServiceClient::new(channel).max_decoding_message_size(link::MAX_MESSAGE_BYTES);
        let (link, requests) = OpenLink::new(self);
        // Boxed, or the compiler cannot prove that it is `Send`.
        let opening = client.link(dialer.0.cluster_secret.sign(requests)).boxed();
        let mut responses = tokio::time::timeout(CONNECT_TIMEOUT, opening)
            .await??
            .into_inner();
        while let Ok(Some(response)) = responses.message().await {
            link.receive(response)?;
        }
        Ok(())
    }
}
