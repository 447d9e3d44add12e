//! The forms of Play's messages on a WebSocket.

use croupier_proto::{
    Refusal,
    compression::{self, Dictionary},
    v1::{PlayRequest, PlayResponse},
};
use http::{HeaderMap, HeaderValue, header::SEC_WEBSOCKET_PROTOCOL};
use prost::Message;
use prost_reflect::MethodDescriptor;
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{Data, OpCode},
};

use crate::{refusals::unreadable, server::json};

pub enum Encoding {
    /// JSON, which is read and written by the descriptor of the Play method.
    Json(MethodDescriptor),
    Proto,
    /// Protobuf, with the responses compressed.
    Lz4(Dictionary),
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
            compression::SUBPROTOCOL => Some((name, Self::Lz4(Dictionary::default()))),
            "croupier.v1.json" => Some((name, json()?)),
            _ => None,
        })?;
        reply.insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_str(name).ok()?);
        Some(encoding)
    }

    /// A text frame and a binary one are read alike: some libraries send all as binary.
    pub fn decode(&self, payload: &[u8]) -> Result<PlayRequest, Refusal> {
        let request = match self {
            Self::Proto | Self::Lz4(_) => PlayRequest::decode(payload),
            Self::Json(play) => json::parse(play.input(), payload)?.transcode_to(),
        };
        request.map_err(unreadable)
    }

    /// Appends the response to `frames`, as one frame.
    pub fn encode(&mut self, response: &PlayResponse, frames: &mut Vec<u8>) -> Result<(), Refusal> {
        match self {
            Self::Proto => {
                begin_frame(Data::Binary, response.encoded_len(), frames);
                response.encode_raw(frames);
            }
            Self::Lz4(dictionary) => {
                let message = dictionary.compress(&response.encode_to_vec());
                begin_frame(Data::Binary, message.len(), frames);
                frames.extend(message);
            }
            Self::Json(play) => {
                let text = json::print(play.output(), &response.encode_to_vec())?;
                begin_frame(Data::Text, text.len(), frames);
                frames.extend_from_slice(text.as_bytes());
            }
        }
        Ok(())
    }
}

fn begin_frame(kind: Data, length: usize, frames: &mut Vec<u8>) {
    let header = FrameHeader {
        opcode: OpCode::Data(kind),
        ..FrameHeader::default()
    };
    frames.reserve(header.len(length as u64) + length);
    let written = header.format(length as u64, frames);
    written.expect("a vector takes any bytes");
}
