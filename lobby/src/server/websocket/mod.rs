//! Play on a WebSocket: the upgrade, the ticket and the end. A `Session` decides everything between.

mod encoding;
mod messages;

use std::{future::poll_fn, net::IpAddr, sync::Arc, time::Duration};

use croupier_proto::{Reason, Refusal};
use futures_util::{FutureExt, TryFutureExt};
use http::{Request, header};
use hyper::{
    body::Incoming,
    upgrade::{OnUpgrade, Upgraded},
};
use hyper_util::rt::TokioIo;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tonic::body::Body;

pub use self::{encoding::Encoding, messages::Messages};
use super::{
    Peer, Reply,
    authenticate::bearer,
    connect,
    connections::{CLOSING_TIME, HANDSHAKE_TIME},
};
use crate::{
    auth::{Caller, dead_ticket, ticket},
    limits::HEARTBEAT_AFTER,
    refusals::count_refusal,
    streams::{Session, slow_reader},
};

pub const PATH: &str = "/play";

/// A client that takes no message for this long is cut off, as on the other streams.
const STALLED_AFTER: Duration = HEARTBEAT_AFTER.saturating_mul(2);

type Socket = Messages<TokioIo<Upgraded>>;

/// What the upgrade says of who is calling.
enum Credentials {
    Header(Vec<u8>),
    /// The cookie's ticket, if any. It is used only if the first message has none.
    Cookie(Option<Result<String, Refusal>>),
}

/// Upgrades even a caller without a ticket: a browser could not read why it was refused.
pub fn accept(peer: Arc<Peer>, mut request: Request<Incoming>) -> Reply {
    let mut reply = match create_response_with_body(&request, Body::empty) {
        Ok(reply) => reply,
        Err(error) => {
            let problem = format_args!(
                "is no WebSocket upgrade ({error}). A proxy must pass on Upgrade and Connection, over HTTP/1.1"
            );
            let mut reply = connect::refuse(Refusal::invalid("request", problem));
            // RFC 6455 has a server name its version to a client that asks for another.
            (reply.headers_mut()).insert(header::SEC_WEBSOCKET_VERSION, 13.into());
            return reply;
        }
    };
    let Some(encoding) = Encoding::agree(request.headers(), reply.headers_mut()) else {
        let problem = "must offer the subprotocol croupier.v1.json, croupier.v1.proto or croupier.v1.proto.lz4, or none";
        return connect::refuse(Refusal::invalid("request", problem));
    };
    let credentials = match request.headers().get(header::AUTHORIZATION) {
        Some(value) => Credentials::Header(bearer(value).unwrap_or_default().to_vec()),
        None => {
            let cookie = peer.server.origins.ticket_in(&request);
            Credentials::Cookie(cookie.map(|ticket| ticket.map(str::to_owned)))
        }
    };
    let (address, upgrade) = (peer.client(&request), hyper::upgrade::on(&mut request));
    let opening = open(peer.clone(), address, upgrade, encoding, credentials);
    // The start and the end are boxed, or each open socket would carry their size.
    let serving = serve(peer.clone(), Box::pin(opening));
    peer.server.websockets.spawn(serving);
    reply
}

/// Holds `_peer` to the end, so that the connection counts against its address.
async fn serve(_peer: Arc<Peer>, opening: impl Future<Output = Option<Box<Opened>>>) {
    let Some(mut opened) = opening.await else {
        return;
    };
    let refusal = match &mut opened.session {
        Ok(session) => relay(session, &mut opened.messages).await.err(),
        Err(refusal) => Some(refusal.clone()),
    };
    let _ = Box::pin(timeout(CLOSING_TIME, opened.close(refusal))).await;
}

struct Opened {
    messages: Socket,
    session: Result<Session, Refusal>,
}

impl Opened {
    /// Ends the session at once, though the client may take a while to go.
    fn close(self, refusal: Option<Refusal>) -> impl Future<Output = anyhow::Result<()>> {
        self.messages.close(refusal.inspect(count_refusal))
    }
}

async fn open(
    peer: Arc<Peer>,
    address: IpAddr,
    upgrade: OnUpgrade,
    encoding: Encoding,
    credentials: Credentials,
) -> Option<Box<Opened>> {
    let mut messages = Messages::new(TokioIo::new(upgrade.await.ok()?), encoding).await;
    let session = sign_in(&peer, address, credentials, &mut messages).await;
    Some(Box::new(Opened { messages, session }))
}

async fn sign_in(
    peer: &Peer,
    address: IpAddr,
    credentials: Credentials,
    messages: &mut Socket,
) -> Result<Session, Refusal> {
    let ticket = match credentials {
        Credentials::Header(ticket) => ticket,
        Credentials::Cookie(cookie) => {
            let first = timeout(HANDSHAKE_TIME, messages.first_ticket());
            let first = first.unwrap_or_else(|_| Ok(None)).await?;
            first.map(Ok).or(cookie).ok_or_else(no_ticket)??.into()
        }
    };
    let caller = identify(peer, address, &ticket).await?;
    peer.server.limits.call(&caller)?;
    Session::open(peer.server.tables.clone(), caller)
}

fn no_ticket() -> Refusal {
    let message = "Play needs a ticket: sign in, then send it as `ticket` in the first message";
    Refusal::new(Reason::Authorization, message)
}

async fn identify(peer: &Peer, address: IpAddr, ticket: &[u8]) -> Result<Caller, Refusal> {
    let hash = ticket::hash(ticket.trim_ascii()).ok_or_else(dead_ticket)?;
    if let Some(caller) = peer.server.sessions.cached(&hash) {
        return Ok(caller);
    }
    peer.server.limits.anonymous_call(address)?;
    peer.server.sessions.load(hash).await
}

/// Passes requests to the session and its news to the client. Returns `Ok` when the client has gone.
async fn relay(session: &mut Session, messages: &mut Socket) -> Result<(), Refusal> {
    loop {
        match poll_fn(|context| session.poll(context, messages)).await {
            Some(news) => messages.queue(&news?.into())?,
            None => return Ok(()),
        }
        // Most messages go out at once, and need no timer.
        let is_sent = match messages.flush().now_or_never().map(|sent| sent.is_ok()) {
            Some(is_sent) => is_sent,
            None => {
                let sending = Box::pin(timeout(STALLED_AFTER, messages.flush()));
                sending.await.map_err(|_| slow_reader())?.is_ok()
            }
        };
        if !is_sent {
            return Ok(());
        }
    }
}
