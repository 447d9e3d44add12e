use std::{sync::Arc, time::Duration};

use http::Uri;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};

use crate::{Error, Result};

/// How a client talks to the lobby.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// gRPC on one HTTP/2 connection.
    Grpc,
    /// grpc-web on HTTP/1.1, as a browser speaks it. It has no Play stream.
    GrpcWeb,
    /// Play on a WebSocket, and calls as with [`Self::GrpcWeb`]. It needs no HTTP/2 on the way.
    WebSocket,
    /// As [`Self::WebSocket`], in about half of the bytes: the lobby compresses what it sends.
    CompressedWebSocket,
}

/// Where the lobbies are and how to talk to them. Each client made from it has its own connection.
#[derive(Clone)]
pub struct Server {
    pub(crate) lobbies: Arc<[Uri]>,
    pub(crate) protocol: Protocol,
    pub(crate) patience: Duration,
    pub(crate) call_timeout: Duration,
    pub(crate) silence: Duration,
    pub(crate) on_retry: Arc<dyn Fn(&Error) + Send + Sync>,
    roots: Arc<RootCertStore>,
}

impl Server {
    /// Lobbies of one cluster, as `http://HOST:PORT` or `https://…`. Clients start with the first
    /// and move to the next when it fails.
    pub fn at(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let lobbies = urls.into_iter().map(|url| parse_url(url.as_ref()));
        let lobbies: Arc<[Uri]> = lobbies.collect::<Result<_>>()?;
        if lobbies.is_empty() {
            return Err(Error::Setup("give at least one lobby's URL".into()));
        }
        let mut roots = RootCertStore::empty();
        if lobbies.iter().any(|url| url.scheme_str() == Some("https")) {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        Ok(Self {
            lobbies,
            protocol: Protocol::Grpc,
            patience: Duration::from_secs(60),
            call_timeout: Duration::from_secs(15),
            silence: Duration::from_secs(35),
            on_retry: Arc::new(|_| {}),
            roots: Arc::new(roots),
        })
    }

    /// What to speak: gRPC unless set.
    pub fn protocol(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    /// Trusts these PEM certificates in place of the system's.
    pub fn trust(self, pem: impl AsRef<[u8]>) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_ref()).flatten());
        if roots.is_empty() {
            return Err(Error::Setup("found no PEM certificate to trust".into()));
        }
        let roots = Arc::new(roots);
        Ok(Self { roots, ..self })
    }

    /// How long to keep retrying a call or a stream: a minute unless set. Zero never retries.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// How long one attempt waits for its answer: 15 s unless set.
    pub fn call_timeout(mut self, call_timeout: Duration) -> Self {
        self.call_timeout = call_timeout;
        self
    }

    /// When a silent stream counts as dead: after 35 s unless set, which is two missed heartbeats.
    pub fn silence(self, silence: Duration) -> Self {
        Self { silence, ..self }
    }

    /// Hears of each failure that is about to be retried.
    pub fn on_retry(self, listener: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        let on_retry = Arc::new(listener);
        Self { on_retry, ..self }
    }

    pub(crate) fn tls(&self) -> ClientConfig {
        #[allow(deprecated, reason = "ring builds with a C compiler alone")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_root_certificates(self.roots.clone())
            .with_no_client_auth();
        config.alpn_protocols = vec![match self.protocol {
            Protocol::Grpc => b"h2".to_vec(),
            _ => b"http/1.1".to_vec(),
        }];
        config
    }
}

fn parse_url(text: &str) -> Result<Uri> {
    let text = text.trim();
    let url = match text.contains("://") {
        true => text.parse(),
        false => format!("http://{text}").parse(),
    };
    let is_lobby = |url: &Uri| {
        let has_host = url.host().is_some_and(|host| !host.is_empty());
        matches!(url.scheme_str(), Some("http" | "https")) && has_host && url.path() == "/"
    };
    url.ok().filter(is_lobby).ok_or_else(|| {
        Error::Setup(format!(
            "{text:?} is not a lobby's URL: expected http://HOST:PORT or https://HOST:PORT"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_work_as_people_type_them() {
        for typed in [" http://host:80/ ", "HTTP://host:80", "host:80"] {
            assert_eq!(parse_url(typed).unwrap(), "http://host:80/");
        }
    }

    #[test]
    fn what_is_no_lobby_is_refused_by_name() {
        for typed in ["", "ftp://host", "http://host/path", "http://a b", ":80"] {
            let message = parse_url(typed).unwrap_err().to_string();
            assert!(
                message.starts_with(&format!("{typed:?} is not")),
                "{message}"
            );
        }
    }
}
