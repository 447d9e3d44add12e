//! The layer that works out who is calling. It refuses nothing: some calls need no ticket.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use croupier_proto::Refusal;
use croupier_store::sessions::TicketHash;
use futures_util::future::Either;
use http::{HeaderValue, header};
use tower::Service;

use super::{Answer, Call, Peer, Reply, routes::Route};
use crate::auth::{
    Caller, Identity, dead_ticket,
    ticket::{self, Presented},
};

#[derive(Clone)]
pub struct Authenticate<S> {
    pub peer: Arc<Peer>,
    pub inner: S,
}

impl<S> Service<Call> for Authenticate<S>
where
    S: Service<Call, Response = Reply, Error = Infallible, Future: Send> + Clone + Send + 'static,
{
    type Response = Reply;
    type Error = Infallible;
    type Future = Either<S::Future, Answer>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut call: Call) -> Self::Future {
        let server = &self.peer.server;
        let sent = call
            .headers()
            .get(header::AUTHORIZATION)
            .map(|value| bearer(value).unwrap_or_default());
        if let Some(hash) = sent.and_then(ticket::service_key_hash) {
            return Either::Right(self.clone().call_as_service(hash, call));
        }
        let ticket = match sent {
            Some(ticket) => ticket,
            None => match server.origins.ticket_in(&call) {
                Some(Ok(cookie)) => cookie.as_bytes(),
                Some(Err(refusal)) => {
                    return Either::Left(self.inner.call(identify(call, Err(refusal))));
                }
                None => return Either::Left(self.inner.call(call)),
            },
        };
        let Some(hash) = ticket::hash(ticket) else {
            return Either::Left(self.inner.call(identify(call, Err(dead_ticket()))));
        };
        if let Route::Lobby("Register" | "GetPlayer") = Route::of(&call) {
            let presented = Presented(String::from_utf8_lossy(ticket).into_owned());
            call.extensions_mut().insert(presented);
        }
        if let Some(caller) = server.sessions.cached(&hash) {
            return Either::Left(self.inner.call(identify(call, Ok(caller))));
        }
        let allowed = server.limits.anonymous_call(self.peer.client(&call));
        let Self { peer, mut inner } = self.clone();
        Either::Right(Box::pin(async move {
            let caller = match allowed {
                Ok(()) => peer.server.sessions.load(hash).await,
                Err(refusal) => Err(refusal),
            };
            inner.call(identify(call, caller)).await
        }))
    }
}

impl<S> Authenticate<S>
where
    S: Service<Call, Response = Reply, Error = Infallible, Future: Send> + Send + 'static,
{
    fn call_as_service(self, hash: TicketHash, mut call: Call) -> Answer {
        let Self { peer, mut inner } = self;
        let allowed = match peer.server.sessions.service_keys.is_known(&hash) {
            true => Ok(()),
            false => peer.server.limits.anonymous_call(peer.client(&call)),
        };
        Box::pin(async move {
            let key = match allowed {
                Ok(()) => peer.server.sessions.service_keys.load(hash).await,
                Err(refusal) => Err(refusal),
            };
            let refused = |refusal| Identity::Refused(Box::new(refusal));
            call.extensions_mut()
                .insert(key.map_or_else(refused, Identity::Service));
            inner.call(call).await
        })
    }
}

pub fn bearer(value: &HeaderValue) -> Option<&[u8]> {
    let (scheme, ticket) = value.as_bytes().trim_ascii().split_at_checked(7)?;
    scheme
        .eq_ignore_ascii_case(b"bearer ")
        .then(|| ticket.trim_ascii())
}

fn identify(mut call: Call, caller: Result<Caller, Refusal>) -> Call {
    let refused = |refusal| Identity::Refused(Box::new(refusal));
    call.extensions_mut()
        .insert(caller.map_or_else(refused, Identity::Known));
    call
}
