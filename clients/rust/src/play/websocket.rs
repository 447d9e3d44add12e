//! Play's messages on a WebSocket, with the failures that gRPC would give.

use croupier_proto::compression::{self, Dictionary};
use futures_util::{Stream, StreamExt, future::ready, stream};
use http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL};
use hyper_util::rt::TokioIo;
use prost::Message as _;
use tokio_tungstenite::{
    client_async_with_config,
    tungstenite::{Error, Message, client::IntoClientRequest, protocol::WebSocketConfig},
};
use tonic::{Response, Status};
use tower::ServiceExt;

use crate::{Client, Protocol, Refusal, transport::connector, v1};

const READ_BYTES: usize = 4096;

pub(super) async fn open(
    client: Client,
    requests: impl Stream<Item = v1::PlayRequest> + Send,
) -> Result<Response<impl Stream<Item = Result<v1::PlayResponse, Status>> + Send>, Status> {
    let lobby = client.transport.lobby().clone();
    // The connector has seen to TLS, so the scheme only has to be one of a WebSocket.
    let host = lobby.authority().map_or("", |host| host.as_str());
    let handshake = format!("ws://{host}/play").into_client_request();
    let mut handshake = handshake.map_err(broken)?;
    let headers = handshake.headers_mut();
    let (protocol, mut dictionary) = match client.transport.server.protocol {
        Protocol::CompressedWebSocket => (compression::SUBPROTOCOL, Some(Dictionary::default())),
        _ => ("croupier.v1.proto", None),
    };
    let protocol = http::HeaderValue::from_static(protocol);
    headers.insert(SEC_WEBSOCKET_PROTOCOL, protocol);
    if let Some(ticket) = &client.transport.authorization {
        headers.insert(AUTHORIZATION, ticket.clone());
    }

    let connection = connector(&client.transport.server).oneshot(lobby).await;
    let connection = TokioIo::new(connection.map_err(Status::from_error)?);
    let config = WebSocketConfig::default().read_buffer_size(READ_BYTES);
    let opened = client_async_with_config(handshake, connection, Some(config)).await;
    let (outgoing, incoming) = opened.map_err(broken)?.0.split();

    let frames = requests.map(|request| Ok(Message::binary(request.encode_to_vec())));
    // If sending fails, reading will too, and may first bring the lobby's reason.
    let sending = stream::once(frames.forward(outgoing)).filter_map(|_| ready(None));
    let responses = incoming.filter_map(move |frame| ready(read(frame, dictionary.as_mut())));
    Ok(Response::new(stream::select(sending, responses)))
}

fn read(
    frame: Result<Message, Error>,
    dictionary: Option<&mut Dictionary>,
) -> Option<Result<v1::PlayResponse, Status>> {
    let response = match frame {
        Ok(Message::Binary(bytes)) => match dictionary.map(|known| known.decompress(&bytes)) {
            None => v1::PlayResponse::decode(bytes),
            Some(Some(plain)) => v1::PlayResponse::decode(&plain[..]),
            Some(None) => return Some(Err(Status::internal("a response cannot be decompressed"))),
        },
        Ok(Message::Close(_)) => return Some(Err(broken(Error::ConnectionClosed))),
        Ok(_) => return None,
        Err(error) => return Some(Err(broken(error))),
    };
    Some(match response {
        Ok(v1::PlayResponse {
            error: Some(error), ..
        }) => Err(Refusal::from(error).into()),
        response => response.map_err(|error| Status::internal(error.to_string())),
    })
}

fn broken(error: Error) -> Status {
    Status::unavailable(format!("the WebSocket failed: {error}"))
}
