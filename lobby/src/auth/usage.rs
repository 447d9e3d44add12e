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
    /// From which they last asked for a table, as the store keeps it.
    pub address: AtomicI64,
    /// Claims wait here, not on the player's row, where each would hold a connection.
    pub claiming: Mutex<()>,
}
