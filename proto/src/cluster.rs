//! What both ends of the link agree on, beside its messages.

use std::{str::FromStr, time::Duration};

use sha2::{Digest, Sha256};
use tonic::{Request, metadata::BinaryMetadataValue};

/// A batch is sent once it has reached this size.
pub const BATCH_BYTES: usize = 256 << 10;
pub const MAX_MESSAGE_BYTES: usize = 128 << 20;
pub const KEEPALIVE: Duration = Duration::from_secs(2);
pub const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(3);

const HEADER: &str = "croupier-secret-bin";

/// Proves to an engine that a lobby belongs to its cluster.
#[derive(Clone)]
pub struct ClusterSecret(pub(crate) Vec<u8>);

impl FromStr for ClusterSecret {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            // The link's public key is derived from the secret, so anybody could test guesses offline.
            secret if secret.len() < 32 => {
                Err("it must have at least 32 characters; make one with `openssl rand -hex 32`")
            }
            secret => Ok(Self(secret.into())),
        }
    }
}

impl ClusterSecret {
    pub fn sign<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        let mut value = BinaryMetadataValue::from_bytes(&self.0);
        value.set_sensitive(true);
        request.metadata_mut().insert_bin(HEADER, value);
        request
    }

    /// Compares digests, so that the time it takes tells nothing about the secret.
    pub fn admits<T>(&self, request: &Request<T>) -> bool {
        let given = request
            .metadata()
            .get_bin(HEADER)
            .and_then(|value| value.to_bytes().ok());
        given.is_some_and(|given| Sha256::digest(given) == Sha256::digest(&self.0))
    }
}
