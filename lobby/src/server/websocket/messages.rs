//! A WebSocket's frames, as Play's requests and responses.

use std::{
    future::poll_fn,
    io::{self, ErrorKind},
    mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use croupier_proto::{
    Refusal,
    v1::{PlayRequest, PlayResponse},
};
use futures_util::{SinkExt, Stream, StreamExt, TryStreamExt};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, sink};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        error::ProtocolError::ResetWithoutClosingHandshake,
        protocol::{CloseFrame, Role, WebSocketConfig, frame::coding::CloseCode},
    },
};

use super::Encoding;
use crate::{
    limits::MAX_REQUEST_BYTES,
    refusals::{too_long, unreadable},
    wake_filter::WakeFilter,
};

/// A request is some 40 bytes. The library's default would take 128 KiB a connection.
const READ_BYTES: usize = 128;

/// A stream of requests, which must not be read between [`Self::queue`] and the end of
/// [`Self::flush`]: the answer to a ping would land in the middle of a frame.
pub struct Messages<S> {
    socket: WebSocketStream<S>,
    encoding: Encoding,
    /// The first request, once it has been read for its ticket and until the session takes it.
    first: Option<Box<PlayRequest>>,
    /// Skips the read when the task was woken for something else, as it mostly is.
    reads: WakeFilter,
    /// A pong has yet to be sent. Reading waits until it is, or a client that pings and never reads
    /// would fill the memory.
    owes_pong: bool,
    is_closed_by_client: bool,
    /// The code to close with after a refusal that no retry would cure.
    close_code: CloseCode,
    /// The frames that are yet to be sent. They bypass the library's buffer, which never shrinks
    /// again after a large message.
    unsent: Vec<u8>,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Messages<S> {
    pub async fn new(connection: S, encoding: Encoding) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .max_frame_size(Some(MAX_REQUEST_BYTES))
            .max_message_size(Some(MAX_REQUEST_BYTES));
        Self {
            socket: WebSocketStream::from_raw_socket(connection, Role::Server, Some(config)).await,
            encoding,
            first: None,
            reads: WakeFilter::default(),
            owes_pong: false,
            is_closed_by_client: false,
            close_code: CloseCode::Policy,
            unsent: Vec::new(),
        }
    }

    /// Returns the ticket of the first request, if it has one. The stream still yields that request.
    pub async fn first_ticket(&mut self) -> Result<Option<String>, Refusal> {
        self.first = self.try_next().await?.map(Box::new);
        let ticket = self.first.as_ref().map(|first| first.ticket.clone());
        Ok(ticket.filter(|ticket| !ticket.is_empty()))
    }

    pub fn queue(&mut self, response: &PlayResponse) -> Result<(), Refusal> {
        self.encoding.encode(response, &mut self.unsent)
    }

    /// Sends what is queued. Cancelling it loses nothing.
    pub fn flush(&mut self) -> impl Future<Output = io::Result<()>> {
        poll_fn(|context| {
            if self.is_closed_by_client {
                return Poll::Ready(Err(ErrorKind::NotConnected.into()));
            }
            if self.owes_pong {
                // The reader was waiting for this write, but the wake-up now goes to `flush`. A new
                // filter makes the next poll read again.
                self.reads = WakeFilter::default();
                ready!(self.socket.poll_flush_unpin(context)).map_err(io::Error::other)?;
                self.owes_pong = false;
            }
            let mut connection = Pin::new(self.socket.get_mut());
            while !self.unsent.is_empty() {
                match ready!(connection.as_mut().poll_write(context, &self.unsent))? {
                    0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                    sent => self.unsent = self.unsent.split_off(sent),
                }
            }
            connection.poll_flush(context)
        })
    }

    /// Closes the socket. A refusal is first sent whole in a message, since the close frame has
    /// room only for its reason.
    pub async fn close(mut self, refusal: Option<Refusal>) -> anyhow::Result<()> {
        if let Some(refusal) = refusal {
            let reason = refusal.reason.as_str().into();
            let code = match refusal.may_pass() {
                true => CloseCode::Again,
                false => self.close_code,
            };
            self.queue(&PlayResponse {
                error: Some(refusal.into()),
                ..PlayResponse::default()
            })?;
            self.flush().await?;
            self.socket.close(Some(CloseFrame { code, reason })).await?;
        }
        // Closing with bytes unread would reset the connection, and the client could lose the reason.
        let connection = self.socket.get_mut();
        connection.shutdown().await?;
        copy(connection, &mut sink()).await?;
        Ok(())
    }

    fn poll_request(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<PlayRequest, Refusal>>> {
        loop {
            if self.owes_pong {
                // If the write has failed, so will the read.
                let _ = ready!(self.socket.poll_flush_unpin(context));
                self.owes_pong = false;
            }
            let request = match ready!(self.socket.poll_next_unpin(context)) {
                Some(Ok(frame @ (Message::Text(_) | Message::Binary(_)))) => {
                    self.encoding.decode(&frame.into_data())
                }
                Some(Ok(control)) => {
                    self.owes_pong = control.is_ping();
                    self.is_closed_by_client |= control.is_close();
                    continue;
                }
                None | Some(Err(Error::Io(_) | Error::Protocol(ResetWithoutClosingHandshake))) => {
                    return Poll::Ready(None);
                }
                Some(Err(error)) => {
                    let (code, refusal) = match error {
                        Error::Capacity(_) => (CloseCode::Size, too_long()),
                        Error::Utf8(_) => (CloseCode::Invalid, unreadable(error)),
                        _ => (CloseCode::Protocol, unreadable(error)),
                    };
                    self.close_code = code;
                    Err(refusal)
                }
            };
            return Poll::Ready(Some(request));
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Stream for Messages<S> {
    type Item = Result<PlayRequest, Refusal>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(first) = self.first.take() {
            return Poll::Ready(Some(Ok(*first)));
        }
        let mut reads = mem::take(&mut self.reads);
        let request = reads.poll(context, |context| self.poll_request(context));
        self.reads = reads;
        request
    }
}
