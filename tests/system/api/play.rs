//! The Play stream's requests, other than a game's run of moves.

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Streaming;

use crate::harness::{play_request::Request, *};

on_every_transport!(a_refusal_is_one_result_and_unfollowing_silences_one_table);

pub struct Play {
    pub requests: UnboundedSender<PlayRequest>,
    pub responses: Streaming<PlayResponse>,
}

impl Play {
    pub async fn open(player: &Player) -> Self {
        let (requests, outgoing) = unbounded_channel();
        let call = player
            .tables()
            .play(UnboundedReceiverStream::new(outgoing))
            .await;
        Self {
            requests,
            responses: call.unwrap().into_inner(),
        }
    }

    pub fn send(&self, tag: u64, request: Option<Request>) {
        self.requests
            .send(PlayRequest {
                request,
                tag,
                ..Default::default()
            })
            .unwrap();
    }

    /// Waits for the request's result, past any events, and gives it as a call would.
    pub async fn ask(&mut self, request: Option<Request>) -> Answer<()> {
        self.send(u64::MAX, request);
        loop {
            let response = self
                .responses
                .message()
                .await?
                .expect("each request has a result");
            if let [result] = &response.results[..] {
                assert_eq!(result.tag, u64::MAX);
                return as_answer(result.error.clone());
            }
        }
    }
}

/// One table's refusal on a stream, as a call would have it.
pub fn as_answer(error: Option<TableError>) -> Answer<()> {
    error.map_or(Ok(()), |error| {
        Err(croupier_proto::Refusal::from(error).into())
    })
}

async fn a_refusal_is_one_result_and_unfollowing_silences_one_table(database: Database) {
    let server = serve(&database).start().await;
    let (players, dropped) = four_at_hearts(&server).await;
    let (kept, foreign) = (
        seat(&players, hearts()).await,
        players[1].create(hearts()).await,
    );
    let mut play = Play::open(&players[0]).await;
    let follow = |table_id| Some(Request::Follow(cursor(table_id, 0)));
    let wake_up = || Some(Request::WakeUp(WakeUpRequest { table_id: kept }));

    refused(play.ask(follow(foreign)).await, "ERROR_NOT_JOINED");
    refused(play.ask(wake_up()).await, "ERROR_NOT_SLEEPING");
    refused(play.ask(None).await, "ERROR_PARAM_INVALID");
    players[0].leave(kept).await.unwrap();
    for request in [
        follow(dropped),
        follow(kept),
        wake_up(),
        Some(Request::UnfollowTableId(dropped)),
    ] {
        play.ask(request).await.unwrap();
    }
    assert!(!players[0].decision(kept).await.sleep);

    for table_id in [dropped, kept] {
        players[1].say(table_id, "Still there?").await.unwrap();
    }
    let mut tables = Vec::<NotifyEventsResponse>::new();
    while tables
        .iter()
        .all(|table| of_type(&table.game_events, "said").is_empty())
    {
        tables.extend(next(&mut play.responses).await.unwrap().tables);
    }
    assert!(
        tables.iter().all(|table| table.table_id == kept),
        "{tables:?}"
    );
}
