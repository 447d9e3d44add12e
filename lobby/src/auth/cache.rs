//! The sessions that this lobby has seen lately, so that a call costs no query.

use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use croupier_proto::{PlayerId, link, time::Millis};
use croupier_store::sessions::{StoredSession, TicketHash};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::caller::{Account, Caller, Session};

/// Only idle sessions count towards this limit, and not those that a call or a stream holds.
const MAX_IDLE: usize = 100_000;

#[derive(Default)]
pub struct Cache {
    sessions: FxHashMap<TicketHash, Caller>,
    by_player: FxHashMap<PlayerId, SmallVec<[TicketHash; 1]>>,
    by_expiry: BTreeSet<(Millis, TicketHash)>,
    added_since_eviction: usize,
}

impl Cache {
    pub fn get(&self, hash: &TicketHash, now: Millis) -> Option<Caller> {
        let caller = self.sessions.get(hash)?;
        (caller.0.expires_at.load(Relaxed) > now).then(|| caller.touch())
    }

    pub fn insert(&mut self, hash: TicketHash, stored: StoredSession) -> Caller {
        if let Some(caller) = self.sessions.get(&hash) {
            return caller.touch();
        }
        self.added_since_eviction += 1;
        if self.added_since_eviction > MAX_IDLE {
            self.added_since_eviction = 0;
            self.evict(|_| true);
        }
        let player_id = PlayerId(stored.player.player_id);
        let siblings = self.by_player.entry(player_id).or_default();
        let account = match siblings.first() {
            Some(sibling) => self.sessions[sibling].0.account.clone(),
            None => Arc::new(Account {
                player_id,
                player: stored.player.into(),
                muted_until: stored.muted_until.into(),
                blocked: stored.blocked.into(),
                usage: Default::default(),
            }),
        };
        siblings.push(hash);
        let caller = Caller(Arc::new(Session {
            hash,
            expires_at: stored.expires_at.into(),
            ended: Default::default(),
            used: true.into(),
            account,
        }));
        self.by_expiry.insert((stored.expires_at, hash));
        self.sessions.insert(hash, caller.clone());
        caller
    }

    pub fn tickets(&self) -> Vec<TicketHash> {
        self.sessions.keys().copied().collect()
    }

    /// The guests' sessions that expire before a time.
    pub fn guests_tickets(&self, before: Millis) -> Vec<TicketHash> {
        let due = self.by_expiry.range(..(before, TicketHash::default()));
        let is_guest = |hash: &TicketHash| !self.sessions[hash].0.account.player.lock().registered;
        due.map(|&(_, hash)| hash).filter(is_guest).collect()
    }

    pub fn tickets_of(&self, player_id: PlayerId) -> &[TicketHash] {
        self.by_player.get(&player_id).map_or(&[], |hashes| hashes)
    }

    pub fn update(&self, player: link::Player) {
        if let Some(hash) = self.tickets_of(PlayerId(player.player_id)).first() {
            *self.sessions[hash].0.account.player.lock() = player;
        }
    }

    /// Takes in what has been read again of a live session.
    pub fn refresh(&mut self, hash: TicketHash, stored: StoredSession) {
        if let Some(caller) = self.sessions.get(&hash) {
            let before = caller.0.expires_at.swap(stored.expires_at, Relaxed);
            self.by_expiry.remove(&(before, hash));
            self.by_expiry.insert((stored.expires_at, hash));
            caller
                .0
                .account
                .muted_until
                .store(stored.muted_until, Relaxed);
            *caller.0.account.blocked.lock() = stored.blocked;
        }
        self.update(stored.player);
    }

    /// Forgets a session, and tells its streams.
    pub fn end(&mut self, hash: &TicketHash) {
        let Some(caller) = self.sessions.remove(hash) else {
            return;
        };
        caller.0.ended.cancel();
        self.by_expiry
            .remove(&(caller.0.expires_at.load(Relaxed), *hash));
        let siblings = self.by_player.entry(caller.player_id()).or_default();
        siblings.retain(|sibling| sibling != hash);
        if siblings.is_empty() {
            self.by_player.remove(&caller.player_id());
        }
    }

    pub fn expire(&mut self, now: Millis) {
        while let Some(&(expires_at, hash)) = self.by_expiry.first()
            && expires_at <= now
        {
            self.end(&hash);
        }
    }

    /// Forgets the sessions that have not been used since the last sweep.
    pub fn sweep(&mut self) {
        self.evict(|session| !session.used.swap(false, Relaxed));
    }

    fn evict(&mut self, unwanted: impl Fn(&Session) -> bool) {
        let idle = self
            .sessions
            .values()
            .filter(|c| Arc::strong_count(&c.0) == 1);
        let evicted: Vec<_> = idle.filter(|c| unwanted(&c.0)).map(|c| c.0.hash).collect();
        evicted.iter().for_each(|hash| self.end(hash));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(cache: &mut Cache, ticket: usize, player_id: PlayerId, expires_at: Millis) -> Caller {
        let mut hash = TicketHash::default();
        hash[..size_of::<usize>()].copy_from_slice(&ticket.to_le_bytes());
        let player = link::Player {
            player_id: player_id.0,
            ..Default::default()
        };
        cache.insert(
            hash,
            StoredSession {
                player,
                expires_at,
                ..Default::default()
            },
        )
    }

    #[test]
    fn expiry_ends_one_session_and_leaves_the_players_others() {
        let mut cache = Cache::default();
        let (early, late) = (
            add(&mut cache, 1, PlayerId(7), 100),
            add(&mut cache, 2, PlayerId(7), 200),
        );
        assert!(cache.get(&early.0.hash, 100).is_none());
        cache.expire(100);
        assert!(early.ended().is_cancelled() && !late.ended().is_cancelled());
        assert_eq!(cache.tickets_of(PlayerId(7)), [late.0.hash]);
    }

    #[test]
    fn sweeps_drop_idle_sessions_and_keep_held_ones() {
        let mut cache = Cache::default();
        let held = add(&mut cache, 1, PlayerId(1), 100);
        let idle = add(&mut cache, 2, PlayerId(2), 100).0.hash;
        cache.sweep();
        assert_eq!(cache.tickets_of(PlayerId(2)), [idle]);
        cache.sweep();
        assert!(!held.ended().is_cancelled());
        let sizes = [
            cache.sessions.len(),
            cache.by_player.len(),
            cache.by_expiry.len(),
        ];
        assert_eq!(sizes, [1; 3]);
    }

    #[test]
    fn a_flood_of_sessions_stays_within_the_bound() {
        let mut cache = Cache::default();
        let held = add(&mut cache, 0, PlayerId(0), 100);
        for ticket in 1..MAX_IDLE + 10 {
            add(&mut cache, ticket, PlayerId(ticket as i64), 100);
        }
        assert!(cache.sessions.len() <= MAX_IDLE);
        assert!(cache.get(&held.0.hash, 0).is_some());
    }

    #[test]
    fn a_renewed_session_keeps_its_streams_until_its_new_expiry() {
        let mut cache = Cache::default();
        let caller = add(&mut cache, 1, PlayerId(7), 100);
        let (player, expires_at) = (caller.player(), 200);
        cache.refresh(
            caller.0.hash,
            StoredSession {
                player,
                expires_at,
                ..Default::default()
            },
        );
        cache.expire(199);
        assert!(cache.get(&caller.0.hash, 199).is_some() && !caller.ended().is_cancelled());
        cache.expire(200);
        assert!(caller.ended().is_cancelled());
    }
}
