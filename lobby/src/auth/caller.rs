//! Who made a request.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, Ordering::Relaxed},
};

use croupier_proto::{
    PlayerId, Reason, Refusal,
    chat::UNHEARD,
    link, stored, time,
    v1::{Event, Key},
};
use croupier_store::sessions::TicketHash;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::usage::Usage;

/// A player with a live session.
#[derive(Clone)]
pub struct Caller(pub(super) Arc<Session>);

pub(super) struct Session {
    pub hash: TicketHash,
    /// In milliseconds. Changed only under the cache's lock.
    pub expires_at: AtomicI64,
    pub ended: CancellationToken,
    /// Since the cache's last sweep.
    pub used: AtomicBool,
    pub account: Arc<Account>,
}

/// What the sessions of one player share.
pub(super) struct Account {
    pub player_id: PlayerId,
    pub player: Mutex<link::Player>,
    /// In milliseconds.
    pub muted_until: AtomicI64,
    /// Those whom the player has blocked.
    pub blocked: Mutex<Box<[PlayerId]>>,
    pub usage: Usage,
}

impl Caller {
    pub fn player_id(&self) -> PlayerId {
        self.0.account.player_id
    }

    pub fn player(&self) -> link::Player {
        self.0.account.player.lock().clone()
    }

    /// An event as the viewer gets it, but without the text of a player whom the caller has blocked.
    pub fn sees(&self, event: &stored::Event, viewer: Option<u32>, index: u64) -> Event {
        let mut seen = event.seen_by(viewer, index);
        let speaker = PlayerId(event.speaker_id);
        if event.speaker_id != 0 && self.0.account.blocked.lock().contains(&speaker) {
            seen.data_json = UNHEARD.to_owned();
        }
        seen
    }

    pub fn require_voice(&self) -> Result<(), Refusal> {
        let until = self.0.account.muted_until.load(Relaxed);
        if until <= time::now() {
            return Ok(());
        }
        let message = format!(
            "the staff have muted you until {}",
            time::timestamp(until / 1000 * 1000)
        );
        Err(Refusal::new(Reason::Forbidden, message).with("rule", "muted"))
    }

    /// Cancelled on sign-out, a ban, a revoked key or expiry, for as long as this `Caller` is kept.
    pub fn ended(&self) -> CancellationToken {
        self.0.ended.clone()
    }

    pub fn ticket_hash(&self) -> &TicketHash {
        &self.0.hash
    }

    pub fn usage(&self) -> &Usage {
        &self.0.account.usage
    }

    pub(super) fn touch(&self) -> Self {
        self.0.used.store(true, Relaxed);
        self.clone()
    }
}

/// What the server made of a request's ticket. A request without one has none.
#[derive(Clone)]
pub enum Identity {
    Known(Caller),
    Service(Arc<Key>),
    Refused(Box<Refusal>),
}

pub fn caller<T>(request: &tonic::Request<T>) -> Result<Caller, Refusal> {
    identified(request.extensions()).cloned()
}

pub fn identified(extensions: &http::Extensions) -> Result<&Caller, Refusal> {
    match extensions.get() {
        Some(Identity::Known(caller)) => Ok(caller),
        Some(Identity::Service(_)) => Err(Refusal::new(
            Reason::Forbidden,
            "this call is a player's: IssueTicket gives a service the ticket of one",
        )),
        Some(Identity::Refused(refusal)) => Err(Refusal::clone(refusal)),
        None => Err(Refusal::new(
            Reason::Authorization,
            "this call needs a ticket: sign in, then send `authorization: Bearer <ticket>`",
        )),
    }
}

/// For a ticket that does not work, and for a stream whose session has ended.
pub fn dead_ticket() -> Refusal {
    let message = "the ticket is unknown, has expired or was revoked: sign in again";
    Refusal::new(Reason::Authorization, message)
}
