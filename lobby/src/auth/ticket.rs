//! The secret that stands for a session or a key. Only its hash is stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use croupier_store::sessions::TicketHash;
use sha2::{Digest, Sha256};

/// Lets secret scanners find a leaked ticket, and keeps a leading dash off command lines.
const PREFIX: &str = "crp_";
const SERVICE_PREFIX: &str = "crs_";
const RANDOM_BYTES: usize = 32;
const LENGTH: usize = PREFIX.len() + (RANDOM_BYTES * 8).div_ceil(6);

/// The ticket that a request came with. Only the calls that answer with it are given it.
#[derive(Clone)]
pub struct Presented(pub String);

pub fn generate() -> (String, TicketHash) {
    generate_after(PREFIX)
}

pub fn generate_service_key() -> (String, TicketHash) {
    generate_after(SERVICE_PREFIX)
}

/// `None` for what cannot be a ticket, which then costs no query.
pub fn hash(ticket: &[u8]) -> Option<TicketHash> {
    hash_after(PREFIX, ticket)
}

pub fn service_key_hash(key: &[u8]) -> Option<TicketHash> {
    hash_after(SERVICE_PREFIX, key)
}

fn generate_after(prefix: &str) -> (String, TicketHash) {
    let mut ticket = prefix.to_owned();
    BASE64_URL_SAFE_NO_PAD.encode_string(rand::random::<[u8; RANDOM_BYTES]>(), &mut ticket);
    let hash = Sha256::digest(&ticket).into();
    (ticket, hash)
}

fn hash_after(prefix: &str, ticket: &[u8]) -> Option<TicketHash> {
    let well_formed = ticket.len() == LENGTH && ticket.starts_with(prefix.as_bytes());
    well_formed.then(|| Sha256::digest(ticket).into())
}
