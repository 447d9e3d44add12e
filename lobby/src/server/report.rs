//! The layer that counts and logs refusals, each under a request id. A call that succeeds costs neither.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::LazyLock,
    task::{Context, Poll, ready},
};

use croupier_proto::{PlayerId, Refusal};
use http::{HeaderValue, uri::PathAndQuery};
use tonic::{Code, Status};
use tower::Service;

use super::{Answer, Call, Reply};
use crate::{
    auth::Identity,
    rate::{Bucket, Limit, rate},
    refusals::{REQUEST_ID, bundle_too_long, count_refusal, malformed},
};

const MAX_REQUEST_ID_BYTES: usize = 128;

/// A flood of refusals must not become a flood of logs. The metric still counts them all.
static LOG_LINES: LazyLock<Bucket> = LazyLock::new(Bucket::default);
const LOG_RATE: Limit = rate(200, 50);

#[derive(Clone)]
pub struct Report<S>(pub S);

impl<S: Service<Call, Error = Infallible, Future = Answer>> Service<Call> for Report<S> {
    type Response = Reply;
    type Error = Infallible;
    type Future = Reported;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, call: Call) -> Reported {
        Reported {
            method: call.uri().path_and_query().cloned(),
            request_id: call.headers().get(REQUEST_ID).cloned(),
            player_id: match call.extensions().get() {
                Some(Identity::Known(caller)) => Some(caller.player_id()),
                _ => None,
            },
            answer: self.0.call(call),
        }
    }
}

pub struct Reported {
    method: Option<PathAndQuery>,
    /// The id that a proxy or the client sent with the request, if any.
    request_id: Option<HeaderValue>,
    player_id: Option<PlayerId>,
    answer: Answer,
}

impl Future for Reported {
    type Output = Result<Reply, Infallible>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Ok(reply) = ready!(self.answer.as_mut().poll(context));
        let refusal = reply.extensions().get().and_then(|status: &Status| {
            let unreadable = matches!(status.code(), Code::Internal | Code::OutOfRange);
            let method = self.method.as_ref().map_or("", PathAndQuery::path);
            let explain = || match status.code() {
                Code::OutOfRange if method.ends_with("/PublishGame") => bundle_too_long(),
                _ => malformed(status),
            };
            Refusal::from_status(status).or_else(|| unreadable.then(explain))
        });
        Poll::Ready(Ok(refusal.map_or(reply, |refusal| self.refuse(refusal))))
    }
}

impl Reported {
    fn refuse(&mut self, refusal: Refusal) -> Reply {
        let given = self.request_id.take();
        let given = given.filter(|id| id.len() <= MAX_REQUEST_ID_BYTES && id.to_str().is_ok());
        let request_id = given.unwrap_or_else(|| rand::random::<u64>().into());
        let reason = refusal.reason.as_str();
        count_refusal(&refusal);
        if LOG_LINES.take(LOG_RATE).is_ok() {
            // The refusal's message is not logged, since it can name a card in the player's hand.
            tracing::info!(
                request_id = request_id.to_str().ok(),
                method = self.method.as_ref().map(PathAndQuery::path),
                player_id = self.player_id.map(|id| id.0),
                table_id = refusal
                    .get("table_id")
                    .and_then(|id| id.parse::<i64>().ok()),
                reason,
                field = refusal.get("field"),
                "refused a call"
            );
        }
        let mut reply = Status::from(refusal).into_http();
        reply.headers_mut().insert(REQUEST_ID, request_id);
        reply
    }
}
