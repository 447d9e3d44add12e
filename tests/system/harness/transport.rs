//! Runs a test that is written for gRPC over the WebSocket, wherever Play can do what it asks.

use std::{
    cell::Cell,
    collections::BTreeSet,
    task::{Context, Poll},
};

use croupier_proto::Refusal;
use futures_util::{
    FutureExt, SinkExt, Stream, StreamExt, TryFutureExt, TryStreamExt,
    future::{BoxFuture, ready},
    stream::{self, BoxStream},
};
use prost::Message;
use tokio::net::TcpStream;
use tokio_tungstenite::{client_async, tungstenite, tungstenite::client::ClientRequestBuilder};
use tonic::{Status, Streaming, body::Body, server::Grpc};
use tonic_prost::ProstCodec;
use tower::{Service, ServiceExt, service_fn};

use super::{play_request::Request, *};

thread_local! {
    /// Each test has a thread of its own.
    static IS_WEBSOCKET: Cell<bool> = const { Cell::new(false) };
}

/// For the rest of this test.
pub fn use_the_websocket() {
    IS_WEBSOCKET.set(true);
}

type Call = http::Request<Body>;
type Reply = http::Response<Body>;
type Messages<T> = BoxStream<'static, Answer<T>>;

/// What a player's TableService runs on.
#[derive(Clone)]
pub struct Transport(pub Player);

impl Service<Call> for Transport {
    type Response = Reply;
    type Error = tonic::transport::Error;
    type Future = BoxFuture<'static, Result<Reply, Self::Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Call) -> Self::Future {
        match IS_WEBSOCKET.get() {
            true => translate(self.0.clone(), call).boxed(),
            false => self.0.channel.clone().oneshot(call).boxed(),
        }
    }
}

async fn translate(player: Player, call: Call) -> Result<Reply, tonic::transport::Error> {
    /// Decodes the call, and encodes what the function answers.
    macro_rules! serve {
        ($kind:ident, $function:expr) => {{
            let method = service_fn(|request| {
                let answer = $function(player.clone(), tonic::Request::into_inner(request));
                answer.map_ok(tonic::Response::new).boxed()
            });
            Ok(Grpc::new(ProstCodec::default()).$kind(method, call).await)
        }};
    }
    let nothing = |player, request| ask(player, request).map_ok(drop);
    match call.uri().path().rsplit('/').next().unwrap() {
        "PlayerTurn" => serve!(unary, turn),
        "BuildMove" => serve!(unary, build_move),
        "WakeUp" => serve!(unary, |p, r| nothing(p, Request::WakeUp(r))),
        "Resign" => serve!(unary, |p, r| nothing(p, Request::Resign(r))),
        "Say" => serve!(unary, |p, r| nothing(p, Request::Say(r))),
        "NotifyEvents" => serve!(server_streaming, notify_events),
        "NotifyUpdate" => serve!(server_streaming, notify_update),
        "Play" => serve!(streaming, play),
        _ => player.channel.oneshot(call).await,
    }
}

fn broken(error: impl ToString) -> Status {
    Status::unavailable(error.to_string())
}

fn status(error: TableError) -> Status {
    Refusal::from(error).into()
}

/// Signs in, sends the requests, and closes the socket when they end.
async fn open(
    player: &Player,
    requests: impl Stream<Item = PlayRequest> + Send + 'static,
) -> Answer<Messages<PlayResponse>> {
    let address = player.url.trim_start_matches("http://");
    let handshake = ClientRequestBuilder::new(format!("ws://{address}/play").parse().unwrap());
    let handshake = handshake.with_sub_protocol("croupier.v1.proto");
    let connection = TcpStream::connect(address).await.map_err(broken)?;
    connection.set_nodelay(true).unwrap();
    let (socket, _) = client_async(handshake, connection).await.map_err(broken)?;
    let (mut outgoing, incoming) = socket.split();

    let frame = |request: PlayRequest| tungstenite::Message::binary(request.encode_to_vec());
    let incoming = incoming.try_take_while(|frame| ready(Ok(!frame.is_close())));
    let responses = incoming.map(|frame| {
        let frame = frame.map_err(broken)?.into_data();
        let mut response = PlayResponse::decode(frame).map_err(broken)?;
        response.error.take().map(status).map_or(Ok(response), Err)
    });
    let mut responses = responses.boxed();
    let first = PlayRequest {
        ticket: player.ticket.clone(),
        ..Default::default()
    };
    outgoing.send(frame(first)).await.map_err(broken)?;
    let signed_in = responses.try_next().await?.expect("a result comes");
    if let Some(error) = signed_in.results[0].error.clone() {
        return Err(status(error));
    }
    let sending = requests.map(frame).map(Ok).forward(outgoing);
    let sending = stream::once(sending).filter_map(|_| ready(None));
    Ok(stream::select(sending, responses).boxed())
}

/// Requests with their tags, after which the socket stays open.
fn for_good(requests: impl Into<Vec<(i64, Request)>>) -> BoxStream<'static, PlayRequest> {
    let requests = stream::iter(requests.into()).map(|(tag, request)| PlayRequest {
        request: Some(request),
        tag: tag.cast_unsigned(),
        ..Default::default()
    });
    requests.chain(stream::pending()).boxed()
}

async fn play(player: Player, requests: Streaming<PlayRequest>) -> Answer<Messages<PlayResponse>> {
    open(&player, requests.filter_map(|request| ready(request.ok()))).await
}

async fn ask(player: Player, request: Request) -> Answer<PlayResult> {
    let mut responses = open(&player, for_good([(1, request)])).await?;
    let response = responses.try_next().await?.expect("a result comes");
    let [mut result] = response.results.try_into().unwrap();
    result.error.take().map(status).map_or(Ok(result), Err)
}

async fn build_move(player: Player, request: BuildMoveRequest) -> Answer<BuildMoveResponse> {
    let prompt = ask(player, Request::BuildMove(request)).await?.prompt;
    Ok(BuildMoveResponse { prompt })
}

/// A turn's result lacks the event that PlayerTurn answers with, so that is looked up.
async fn turn(player: Player, request: PlayerTurnRequest) -> Answer<PlayerTurnResponse> {
    let table_id = request.table_id;
    let before = player.table(table_id).await;
    ask(player.clone(), Request::Turn(request.clone())).await?;
    if request.r#move.is_empty() {
        return Ok(PlayerTurnResponse::default());
    }
    let before = before?;
    let (slot, from_index) = (
        before.game_info.unwrap().slot_of(player.id),
        before.next_index,
    );
    let since = GetEventsRequest {
        table_id,
        from_index,
        ..Default::default()
    };
    let mut since = player.get_events(since).await?.game_events.into_iter();
    let was_open = before.game_decision.unwrap_or_default().decision_id;
    let is_retry = ![0, was_open].contains(&request.decision_id);
    if let Some(event) = since.find(|event| event.slot_index == slot && !is_retry) {
        return Ok(PlayerTurnResponse { event: Some(event) });
    }
    let first = player
        .grpc_tables()
        .player_turn(request)
        .await?
        .into_inner();
    let index = first.event.as_ref().map(|event| event.event_index);
    assert!(index < Some(from_index), "the socket did not make the move");
    Ok(first)
}

async fn notify_events(
    player: Player,
    request: NotifyEventsRequest,
) -> Answer<Messages<NotifyEventsResponse>> {
    let NotifyEventsRequest {
        tables,
        mine,
        stay_for_chat,
    } = request;
    let every = FollowMine {
        stay_for_chat,
        ..Default::default()
    };
    follow(&player, tables, mine, every).await
}

async fn notify_update(
    player: Player,
    request: NotifyUpdateRequest,
) -> Answer<Messages<NotifyUpdateResponse>> {
    let NotifyUpdateRequest {
        tables,
        mine,
        stay_for_chat,
        view_patches,
    } = request;
    let every = FollowMine {
        views: true,
        stay_for_chat,
        view_patches,
    };
    let messages = follow(&player, tables, mine, every).await?;
    let updates = messages.map_ok(|message| NotifyUpdateResponse {
        table_id: message.table_id,
        game_info: message.game_info.map(|info| *info),
        game_state: message.game_state.map(|state| *state),
        game_decision: message.game_decision,
        game_events: message.game_events,
        error: message.error,
        slot_index: message.slot_index,
        ended: message.ended,
    });
    Ok(updates.boxed())
}

async fn follow(
    player: &Player,
    cursors: Vec<Cursor>,
    mine: bool,
    every: FollowMine,
) -> Answer<Messages<NotifyEventsResponse>> {
    let mut left = BTreeSet::from_iter(cursors.iter().map(|cursor| cursor.table_id));
    let is_sound = left.len() == cursors.len() && !left.contains(&0) && left.len() <= 1000;
    if !is_sound || (left.is_empty() && !mine) {
        // Play has no list of tables to be at fault.
        let request = NotifyEventsRequest {
            tables: cursors,
            mine,
            ..Default::default()
        };
        return Err(player
            .grpc_tables()
            .notify_events(request)
            .await
            .unwrap_err());
    }
    let follows = cursors.into_iter().map(move |mut cursor| {
        cursor.views |= every.views;
        cursor.view_patches |= every.view_patches;
        cursor.stay_for_chat |= every.stay_for_chat;
        (cursor.table_id, Request::Follow(cursor))
    });
    let requests = follows.chain(mine.then_some((0, Request::FollowMine(every))));
    let mut responses = open(player, for_good(Vec::from_iter(requests))).await?;
    // As a gRPC stream does, it is under way before its first message is asked for.
    let first = responses.next().await;
    let messages = stream::iter(first).chain(responses).map_ok(messages_in);
    let mut messages = messages.map_ok(stream::iter).try_flatten().boxed();
    let until_all_end = stream::poll_fn(move |context| {
        if left.is_empty() && !mine {
            return Poll::Ready(None);
        }
        messages.poll_next_unpin(context).map_ok(|message| {
            if message.ended || message.error.is_some() {
                left.remove(&message.table_id);
            }
            message
        })
    });
    Ok(until_all_end.boxed())
}

fn messages_in(response: PlayResponse) -> Vec<Answer<NotifyEventsResponse>> {
    let refusals = response.results.into_iter().filter_map(|result| {
        Some(match result.error? {
            error if error.retry => Err(status(error)),
            error => Ok(NotifyEventsResponse {
                table_id: result.tag.cast_signed(),
                error: Some(error),
                ..Default::default()
            }),
        })
    });
    let messages = response.tables.into_iter().map(|mut message| {
        message.error.take_if(|_| message.ended);
        Ok(message)
    });
    refusals.chain(messages).collect()
}
