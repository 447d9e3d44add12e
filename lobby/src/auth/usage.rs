//! The counters to which limits hold a player.

use std::sync::atomic::{AtomicI64, AtomicUsize};

use tokio::sync::Mutex;

use crate::rate::Bucket;

/// What one player has used, over all of their sessions on this lobby.
#[derive(Default)]
pub struct Usage {
    pub calls: Bucket,
    pub chat: Bucket,
    pub new_tables: Bucket,
    pub seat_changes: Bucket,
    pub player_updates: Bucket,
    pub blocks: Bucket,
    pub exports: Bucket,
    pub reports: Bucket,
    pub streams: AtomicUsize,
    /// The address from which the player last asked for a table, in the form that the store keeps.
    pub address: AtomicI64,
    /// The player's claims to seats queue on this lock. Waiting for the row in the database would hold
    /// a connection each.
    pub claiming: Mutex<()>,
}
