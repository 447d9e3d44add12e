//! TLS towards clients.

use croupier_proto::tls;
use tokio_rustls::TlsAcceptor;

use crate::options::Options;

pub fn acceptor(options: &Options) -> anyhow::Result<Option<TlsAcceptor>> {
    let (Some(cert), Some(key)) = (&options.tls_cert, &options.tls_key) else {
        return Ok(None);
    };
    Ok(Some(tls::from_files(cert, key)?.into()))
}
