//! Accepts connections, bounds what each may hold, and closes them when the lobby stops.

use std::{
    future::poll_fn,
    io::ErrorKind::{ConnectionAborted, ConnectionReset},
    net::IpAddr,
    pin::pin,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use croupier_proto::Reason;
use hyper::service::service_fn;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Peer, Server, socket::Socket};
use crate::wake_filter::WakeFilter;

/// How long a client may take for the TLS handshake, and then again to send its first request.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// Longer than proxies keep an idle connection, so that they are the ones to close it.
const HTTP1_IDLE_TIME: Duration = Duration::from_secs(75);
/// How long the calls under way may take to finish, once their connection is told to close.
pub const CLOSING_TIME: Duration = Duration::from_secs(3);
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

const MAX_CONCURRENT_CALLS: u32 = 2000;
const MAX_HEADER_BYTES: u32 = 32 * 1024;
/// Unsent bytes of one stream, past which its producer is held up.
const MAX_SEND_BYTES: usize = 64 * 1024;
/// h2 counts each unread small frame as 256 bytes, and closes a connection when they add up to half
/// of its window. With these sizes a Play stream's own window fills first, so the client waits
/// instead.
const STREAM_WINDOW: u32 = 64 * 1024;
const CONNECTION_WINDOW: u32 = 64 * STREAM_WINDOW;

pub fn http() -> Builder<TokioExecutor> {
    let mut http = Builder::new(TokioExecutor::new());
    http.http1()
        .timer(TokioTimer::new())
        .header_read_timeout(HTTP1_IDLE_TIME)
        .max_buf_size(MAX_HEADER_BYTES as usize);
    http.http2()
        .max_concurrent_streams(MAX_CONCURRENT_CALLS)
        .max_header_list_size(MAX_HEADER_BYTES)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buf_size(MAX_SEND_BYTES)
        // A date that changes each second would fill every connection's header table.
        .auto_date_header(false);
    http
}

/// Returns once `closing` is cancelled and every connection has gone, or has been cut.
pub async fn accept(
    server: Arc<Server>,
    listener: TcpListener,
    admin_listener: Option<TcpListener>,
    closing: CancellationToken,
) {
    match admin_listener {
        None => accept_on(server, listener, true, closing).await,
        Some(admin_listener) => {
            let public = accept_on(server.clone(), listener, false, closing.clone());
            tokio::join!(public, accept_on(server, admin_listener, true, closing));
        }
    }
}

async fn accept_on(
    server: Arc<Server>,
    listener: TcpListener,
    serves_admin: bool,
    closing: CancellationToken,
) {
    let connections = TaskTracker::new();
    while let Some((socket, address)) = closing.run_until_cancelled(next(&listener)).await {
        let Some(peer) = Peer::new(server.clone(), address, serves_admin) else {
            metrics::counter!("croupier_refusals_total", "reason" => Reason::RateLimited.as_str())
                .increment(1);
            continue;
        };
        // Each connection gets its own token, since they would all contend for the lock of a shared one.
        let closing = closing.child_token();
        // TLS gets a task of another type. A task is as large as its largest state, so plain
        // connections would otherwise pay for the handshake's.
        match server.tls.clone() {
            Some(tls) => connections.spawn(serve_tls(tls, socket, peer, closing)),
            None => connections.spawn(serve(socket, peer, closing)),
        };
    }
    drop(listener);
    connections.close();
    server.websockets.close();
    // The wait has a limit, since a WebSocket whose client has stopped reading may not close.
    let websockets = timeout(CLOSING_TIME, server.websockets.wait());
    let _ = tokio::join!(connections.wait(), websockets);
}

async fn next(listener: &TcpListener) -> (Socket, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, address)) => {
                if let Ok(socket) = Socket::new(stream) {
                    return (socket, address.ip());
                }
            }
            // The client has gone already. Windows reports that as a reset.
            Err(error) if matches!(error.kind(), ConnectionAborted | ConnectionReset) => {}
            // Most likely out of file descriptors, which closing connections will free.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn serve_tls(tls: TlsAcceptor, socket: Socket, peer: Arc<Peer>, closing: CancellationToken) {
    let handshake = timeout(HANDSHAKE_TIME, tls.accept(socket));
    let Some(Ok(Ok(stream))) = closing.run_until_cancelled(handshake).await else {
        return tracing::debug!(address = %peer.address, "no TLS handshake");
    };
    serve(Box::new(stream), peer, closing).await;
}

async fn serve<I>(io: I, peer: Arc<Peer>, closing: CancellationToken)
where
    I: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let service = service_fn({
        let peer = peer.clone();
        move |request| peer.answer(request)
    });
    let http = &peer.server.http;
    let mut connection = pin!(http.serve_connection_with_upgrades(TokioIo::new(io), service));
    let unwanted = async {
        let waited = timeout(HANDSHAKE_TIME, closing.cancelled()).await.is_err();
        if waited && peer.has_asked.load(Relaxed) {
            closing.cancelled().await;
        }
    };
    let (mut unwanted, mut wake_filter) = (pin!(unwanted), WakeFilter::default());
    let unwanted =
        poll_fn(|context| wake_filter.poll(context, |context| unwanted.as_mut().poll(context)));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        () = unwanted => connection.as_mut().graceful_shutdown(),
    }
    // How it ends makes no difference: dropping it cuts off whoever is still there.
    let _ = timeout(CLOSING_TIME, connection).await;
}
