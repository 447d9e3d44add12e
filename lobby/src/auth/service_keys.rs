//! Turns service keys into principals. Each call reads its key, so a revocation holds at once.

use std::sync::Arc;

use croupier_proto::{Reason, Refusal, v1::Key};
use croupier_store::{Store, sessions::TicketHash};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

pub struct ServiceKeys {
    store: Store,
    /// The keys that were valid when they were last used.
    known: Mutex<FxHashSet<TicketHash>>,
}

impl ServiceKeys {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            known: Mutex::default(),
        }
    }

    /// Only looking up a key that is not known counts against a rate.
    pub fn is_known(&self, hash: &TicketHash) -> bool {
        self.known.lock().contains(hash)
    }

    pub async fn load(&self, hash: TicketHash) -> Result<Arc<Key>, Refusal> {
        let key = self.store.key_by_hash(hash).await?;
        match key {
            Some(_) => self.known.lock().insert(hash),
            None => self.known.lock().remove(&hash),
        };
        let unknown = || {
            Refusal::new(
                Reason::Authorization,
                "the service key is unknown, or was revoked",
            )
        };
        key.map(Arc::new).ok_or_else(unknown)
    }
}
