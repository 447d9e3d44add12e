//! A client's TCP connection.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use socket2::{SockRef, TcpKeepalive};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};

/// TCP's keepalive probes find a peer that has vanished. Unlike HTTP/2's pings, they add no work to
/// each message, and they cover HTTP/1.1 too.
const PROBES: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(30))
    .with_interval(Duration::from_secs(5))
    .with_retries(4);
/// Data that stays unacknowledged for this long closes the connection. TCP sends no probes while
/// data is in flight, as a heartbeat to a vanished peer would be.
#[cfg(target_os = "linux")]
const UNACKNOWLEDGED_FOR: Duration = Duration::from_secs(50);
/// Pieces of up to this total size are joined into one write. That uses `send`, which skips the
/// kernel's file layer that `writev` goes through.
const JOINED_BYTES: usize = 2048;

pub struct Socket(TcpStream);

impl Socket {
    /// Fails only where the client has gone already.
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        let options = SockRef::from(&stream);
        #[cfg(target_os = "linux")]
        options.set_tcp_user_timeout(Some(UNACKNOWLEDGED_FOR))?;
        options.set_tcp_keepalive(&PROBES)?;
        options.set_tcp_nodelay(true)?;
        Ok(Self(stream))
    }

    fn stream(self: Pin<&mut Self>) -> Pin<&mut TcpStream> {
        Pin::new(&mut self.get_mut().0)
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.stream().poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream().poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let length = pieces.iter().map(|piece| piece.len()).sum::<usize>();
        if length > JOINED_BYTES {
            return self.stream().poll_write_vectored(context, pieces);
        }
        let mut joined = smallvec::SmallVec::<[u8; JOINED_BYTES]>::new();
        for piece in pieces {
            joined.extend_from_slice(piece);
        }
        self.poll_write(context, &joined)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream().poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream().poll_shutdown(context)
    }
}
