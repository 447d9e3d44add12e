//! The certificates that lobbies and engines show: from files, or made of the cluster secret.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use parking_lot::Mutex;
use rcgen::{CertificateParams, KeyPair};
use rustls::{
    ServerConfig,
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::{CertifiedKey, SingleCertAndKey},
};
use sha2::{Digest, Sha256};

use crate::link::ClusterSecret;

/// The server's name in the certificate that is derived from the cluster secret.
pub const ENGINE_NAME: &str = "croupier-engine";

const READ_AGAIN_AFTER: Duration = Duration::from_secs(1);
/// What PKCS #8 puts before the 32 bytes of an Ed25519 key (RFC 8410).
const ED25519_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

/// Makes ring this process's TLS provider, unless it has one, and gives the one in use. rustls
/// cannot choose by itself where a studio's other dependencies bring in a second.
pub fn use_ring() -> Arc<CryptoProvider> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds with a C compiler alone"
    )]
    let _ = ring::default_provider().install_default();
    CryptoProvider::get_default()
        .expect("one is installed")
        .clone()
}

/// Shows what the files hold at the time, so a renewed certificate needs no restart.
pub fn from_files(cert: &Path, key: &Path) -> anyhow::Result<Arc<ServerConfig>> {
    server(Files {
        latest: Mutex::new(Reading {
            time: Instant::now(),
            last_good: read(cert, key)?,
            has_failed: false,
        }),
        cert: cert.into(),
        key: key.into(),
    })
}

impl ClusterSecret {
    /// The TLS settings of an engine that was given no certificate.
    pub fn tls_server(&self) -> anyhow::Result<Arc<ServerConfig>> {
        let (certificate, key) = self.identity()?;
        let chain = vec![certificate.into()];
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        server(SingleCertAndKey::from(CertifiedKey::from_der(
            chain,
            key,
            &use_ring(),
        )?))
    }

    /// The certificate of [`Self::tls_server`], in PEM. Only a holder of the secret has its key.
    pub fn tls_authority(&self) -> anyhow::Result<String> {
        Ok(self.identity()?.0.pem())
    }

    /// Every release must make the same key of the same secret.
    fn identity(&self) -> anyhow::Result<(rcgen::Certificate, KeyPair)> {
        let seed = Sha256::digest([b"croupier link key ", &self.0[..]].concat());
        let key = KeyPair::try_from([ED25519_PREFIX, &seed[..]].concat())?;
        let certificate = CertificateParams::new([ENGINE_NAME.to_owned()])?.self_signed(&key)?;
        Ok((certificate, key))
    }
}

fn server(certificates: impl ResolvesServerCert + 'static) -> anyhow::Result<Arc<ServerConfig>> {
    let mut config = ServerConfig::builder_with_provider(use_ring())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(certificates));
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config))
}

#[derive(Debug)]
struct Files {
    cert: PathBuf,
    key: PathBuf,
    latest: Mutex<Reading>,
}

#[derive(Debug)]
struct Reading {
    time: Instant,
    /// The last pair that could be read. It stays in use while the files are half replaced.
    last_good: Arc<CertifiedKey>,
    has_failed: bool,
}

impl ResolvesServerCert for Files {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut latest = self.latest.lock();
        if latest.time.elapsed() >= READ_AGAIN_AFTER {
            let outcome = read(&self.cert, &self.key);
            let had_failed = std::mem::replace(&mut latest.has_failed, outcome.is_err());
            latest.time = Instant::now();
            match outcome {
                Ok(certificate) => latest.last_good = certificate,
                Err(_) if had_failed => {}
                Err(error) => {
                    tracing::error!(
                        error = format!("{error:#}"),
                        "the old certificate stays in use"
                    );
                }
            }
        }
        Some(latest.last_good.clone())
    }
}

fn read(cert: &Path, key: &Path) -> anyhow::Result<Arc<CertifiedKey>> {
    let chain = CertificateDer::pem_file_iter(cert)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read --tls-cert {}", cert.display()))?;
    let key = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("cannot read --tls-key {}", key.display()))?;
    let pair = CertifiedKey::from_der(chain, key, &use_ring())
        .context("--tls-cert and --tls-key must be a PEM certificate and its private key")?;
    Ok(Arc::new(pair))
}
