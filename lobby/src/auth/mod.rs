//! Turns tickets into callers, and keeps that true as players sign out, are renamed or are banned.
//!
//! Each such change gives its player the next revision, in the order of commits. A lobby follows
//! the revisions and reads again only the sessions that it holds of those players.

mod cache;
mod caller;
mod service_keys;
pub mod ticket;
mod usage;

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering::Relaxed},
};

use croupier_proto::{
    PlayerId, Refusal, link,
    time::{self, Millis},
};
use croupier_store::{
    Error, Store, background::Pending, departures::SECOND_PASS_AFTER, sessions::TicketHash,
};
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

pub use self::caller::{Caller, Identity, caller, dead_ticket, identified};
use self::{cache::Cache, service_keys::ServiceKeys};

const MAX_LOOKUPS: usize = 10_000;

type Lookup = (TicketHash, oneshot::Sender<Result<Caller, Refusal>>);

pub struct Sessions {
    pub service_keys: ServiceKeys,
    store: Store,
    /// On a connection that no crowd of other queries can hold up.
    reader: Store,
    cache: Mutex<Cache>,
    /// Every change up to this poll has been applied. It is held from reading sessions to caching
    /// them, so no change can pass in between and miss them.
    applied: tokio::sync::Mutex<Pending>,
    caught_up_at: AtomicI64,
    lookups: Mutex<Vec<Lookup>>,
    asked: Notify,
}

impl Sessions {
    pub async fn new(store: Store, reader: Store) -> Result<Self, Error> {
        Ok(Self {
            applied: store.pending().await?.into(),
            service_keys: ServiceKeys::new(store.clone()),
            store,
            reader,
            cache: Mutex::default(),
            caught_up_at: time::now().into(),
            lookups: Mutex::default(),
            asked: Notify::new(),
        })
    }

    pub fn cached(&self, hash: &TicketHash) -> Option<Caller> {
        self.cache.lock().get(hash, time::now())
    }

    pub async fn load(&self, hash: TicketHash) -> Result<Caller, Refusal> {
        let (sender, answer) = oneshot::channel();
        let busy = || Refusal::unavailable("too many tickets are being checked; try again shortly");
        match &mut *self.lookups.lock() {
            lookups if lookups.len() < MAX_LOOKUPS => lookups.push((hash, sender)),
            _ => return Err(busy()),
        }
        self.asked.notify_one();
        answer.await.map_err(|_| busy())?
    }

    /// Answers [`Self::load`] in batches: when a lobby dies, all of its players arrive here at once.
    pub async fn look_up(self: Arc<Self>) {
        loop {
            self.asked.notified().await;
            let _applied = self.applied.lock().await;
            let mut lookups = std::mem::take(&mut *self.lookups.lock());
            let hashes: Vec<TicketHash> = lookups.iter().map(|lookup| lookup.0).collect();
            let found = self
                .reader
                .sessions(&hashes, time::now())
                .await
                .map_err(Refusal::from);
            if found.is_err() {
                // Fail the queued look-ups too, since each would only wait for the same time-out.
                lookups.append(&mut self.lookups.lock());
            }
            for (hash, sender) in lookups {
                let stored = found.as_ref().map_err(Refusal::clone);
                let stored =
                    stored.and_then(|found| found.get(&hash).cloned().ok_or_else(dead_ticket));
                // The client may have hung up.
                let _ = sender.send(stored.map(|stored| self.cache.lock().insert(hash, stored)));
            }
        }
    }

    pub async fn sign_out(&self, caller: &Caller) -> Result<(), Refusal> {
        self.store.end_session(&caller.0.hash).await?;
        self.cache.lock().end(&caller.0.hash);
        Ok(())
    }

    /// Shows a change at once on the lobby that made it.
    pub fn update(&self, player: link::Player) {
        self.cache.lock().update(player);
    }

    /// Likewise, for any change to a player. Should it fail, the change comes with the next poll.
    pub async fn refresh(&self, player_id: PlayerId) {
        let _applied = self.applied.lock().await;
        let held = self.cache.lock().tickets_of(player_id).to_vec();
        let _ = self.read_again(held).await;
    }

    /// Applies the changes up to `latest`.
    pub async fn catch_up(&self, latest: Pending) -> Result<(), Error> {
        let mut applied = self.applied.lock().await;
        // A replica that has taken over may lack sessions, and counts on from an earlier revision.
        // After a long gap, a guest who signed out may have been deleted, revision and all.
        let has_gap = time::now() - self.caught_up_at.load(Relaxed) > SECOND_PASS_AFTER / 2;
        if applied.server_started != latest.server_started || has_gap {
            let held = self.cache.lock().tickets();
            self.read_again(held).await?;
            *applied = latest;
        }
        while applied.revision < latest.revision {
            let changes = self.reader.changed_players(applied.revision).await?;
            let mut held = Vec::new();
            for change in &changes {
                held.extend(self.cache.lock().tickets_of(change.player_id));
            }
            self.read_again(held).await?;
            applied.revision = changes.last().map_or(latest.revision, |last| last.revision);
        }
        self.caught_up_at.store(time::now(), Relaxed);
        Ok(())
    }

    async fn read_again(&self, held: Vec<TicketHash>) -> Result<(), Error> {
        let mut live = self.reader.sessions(&held, time::now()).await?;
        for hash in held {
            match live.remove(&hash) {
                Some(session) => self.cache.lock().refresh(hash, session),
                None => self.cache.lock().end(&hash),
            }
        }
        Ok(())
    }

    /// Renews the tickets of guests who are here, once a tenth of the lifetime is gone: a guest has
    /// no other way in. The new expiry reaches the cache as any change does.
    pub async fn renew_guests(&self, lifetime: Millis) -> Result<(), Error> {
        let expires_at = time::now() + lifetime;
        let due = self.cache.lock().guests_tickets(expires_at - lifetime / 10);
        self.store.renew_sessions(&due, expires_at).await
    }

    pub fn expire(&self) {
        self.cache.lock().expire(time::now());
    }

    pub fn sweep(&self) {
        self.cache.lock().sweep();
    }
}
