//! Keeps the ticket of a guest who comes back alive: a guest has no other way in.

use std::sync::Arc;

use http::header;

use super::{Call, Door, Reply, routes::Route};
use crate::sessions::Caller;

pub struct Renewal {
    door: Arc<Door>,
    caller: Caller,
    /// If the ticket came in a cookie, which runs out too.
    cookie: Option<String>,
}

impl Renewal {
    /// `Some` for the one call that is to renew the ticket.
    pub fn for_call(door: &Arc<Door>, call: &Call, caller: &Caller) -> Option<Self> {
        let sets_cookie = || matches!(Route::of(call), Route::Lobby(name) if name == "Register" || name.starts_with("Sign"));
        if !door.sessions.is_due_for_renewal(caller) || sets_cookie() || !caller.begin_renewal() {
            return None;
        }
        let has_header = call.headers().contains_key(header::AUTHORIZATION);
        let ticket = door.origins.ticket_in(call).filter(|_| !has_header);
        let lifetime = door.sessions.lifetime;
        Some(Self {
            cookie: ticket.map(|ticket| door.origins.cookie(call.headers(), ticket, lifetime)),
            door: door.clone(),
            caller: caller.clone(),
        })
    }

    /// After a failure, the next call tries again.
    pub async fn complete(mut self, reply: &mut Reply) {
        if let Err(error) = self.door.sessions.renew(&self.caller).await {
            tracing::warn!(%error, "cannot renew a guest's ticket");
        } else if let Some(cookie) = self.cookie.take() {
            let cookie = cookie.parse().expect("a live ticket is ASCII");
            reply.headers_mut().insert(header::SET_COOKIE, cookie);
        }
    }
}

impl Drop for Renewal {
    fn drop(&mut self) {
        self.caller.end_renewal();
    }
}
