//! A WebSocket's frames, as Play's requests and responses.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use croupier_proto::{
    Refusal,
    v1::{PlayRequest, PlayResponse},
};
use futures_util::{SinkExt, Stream, StreamExt, TryStreamExt};
use http::{HeaderMap, HeaderValue, header::SEC_WEBSOCKET_PROTOCOL};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use prost::Message as _;
use prost_reflect::MethodDescriptor;
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        error::ProtocolError::ResetWithoutClosingHandshake,
        protocol::{CloseFrame, Role, WebSocketConfig, frame::coding::CloseCode},
    },
};

use crate::{
    limits::MAX_REQUEST_BYTES,
    refusals::{too_long, unreadable},
    server::json,
};

/// A request is some 40 bytes. The library's default would take 128 KiB a connection.
const READ_BYTES: usize = 1024;

pub enum Encoding {
    /// With Play's descriptor.
    Json(MethodDescriptor),
    Proto,
}

impl Encoding {
    /// The first known subprotocol that the client offers, or JSON if it offers none.
    pub fn agree(request: &HeaderMap, reply: &mut HeaderMap) -> Option<Self> {
        let json = || json::method("/croupier.v1.TableService/Play").map(Self::Json);
        if !request.contains_key(SEC_WEBSOCKET_PROTOCOL) {
            return json();
        }
        let lines = request.get_all(SEC_WEBSOCKET_PROTOCOL).iter();
        let offers = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
        let (name, encoding) = offers.map(str::trim).find_map(|name| match name {
            "croupier.v1.proto" => Some((name, Self::Proto)),
            "croupier.v1.json" => Some((name, json()?)),
            _ => None,
        })?;
        reply.insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_str(name).ok()?);
        Some(encoding)
    }

    /// A text frame and a binary one are read alike: some libraries send all as binary.
    fn decode(&self, payload: &[u8]) -> Result<PlayRequest, Refusal> {
        let request = match self {
            Self::Proto => PlayRequest::decode(payload),
            Self::Json(play) => json::parse(play.input(), payload)?.transcode_to(),
        };
        request.map_err(unreadable)
    }
}

pub struct Messages {
    socket: WebSocketStream<TokioIo<Upgraded>>,
    encoding: Encoding,
    /// Read for its ticket, and not yet given out.
    first: Option<Box<PlayRequest>>,
    /// Reading waits for it, or a client that pings and never reads would fill the memory.
    owes_pong: bool,
}

impl Messages {
    pub async fn new(connection: Upgraded, encoding: Encoding) -> Self {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BYTES)
            .max_frame_size(Some(MAX_REQUEST_BYTES))
            .max_message_size(Some(MAX_REQUEST_BYTES));
        let connection = TokioIo::new(connection);
        Self {
            socket: WebSocketStream::from_raw_socket(connection, Role::Server, Some(config)).await,
            encoding,
            first: None,
            owes_pong: false,
        }
    }

    /// Waits for the first request, which stays to be read.
    pub async fn first_ticket(&mut self) -> Result<Option<String>, Refusal> {
        self.first = self.try_next().await?.map(Box::new);
        let ticket = self.first.as_ref().map(|first| first.ticket.clone());
        Ok(ticket.filter(|ticket| !ticket.is_empty()))
    }

    pub fn encode(&self, response: &PlayResponse) -> Result<Message, Refusal> {
        let encoded = response.encode_to_vec();
        Ok(match &self.encoding {
            Encoding::Proto => Message::binary(encoded),
            Encoding::Json(play) => Message::text(json::print(play.output(), &encoded)?),
        })
    }

    pub async fn send(&mut self, frame: Message) -> Result<(), Error> {
        self.socket.send(frame).await
    }

    /// Says why, in a message and in the close frame, which has room only for the reason.
    pub async fn close(&mut self, refusal: Option<Refusal>) -> anyhow::Result<()> {
        if let Some(refusal) = refusal {
            let reason = refusal.reason.as_str().into();
            let code = match refusal.may_pass() {
                true => CloseCode::Again,
                false => CloseCode::Policy,
            };
            let last = self.encode(&PlayResponse {
                error: Some(refusal.into()),
                ..PlayResponse::default()
            })?;
            self.socket.feed(last).await?;
            self.socket.close(Some(CloseFrame { code, reason })).await?;
        }
        // Closing with bytes unread would reset the connection, and the client could lose the reason.
        let connection = self.socket.get_mut();
        connection.shutdown().await?;
        copy(connection, &mut sink()).await?;
        Ok(())
    }
}

impl Stream for Messages {
    type Item = Result<PlayRequest, Refusal>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(first) = self.first.take() {
            return Poll::Ready(Some(Ok(*first)));
        }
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
                    continue;
                }
                None | Some(Err(Error::Io(_) | Error::Protocol(ResetWithoutClosingHandshake))) => {
                    return Poll::Ready(None);
                }
                Some(Err(Error::Capacity(_))) => Err(too_long()),
                Some(Err(error)) => Err(unreadable(error)),
            };
            return Poll::Ready(Some(request));
        }
    }
}
