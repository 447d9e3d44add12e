//! A request body that has to arrive in time.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use croupier_proto::games::MAX_BUNDLE_BYTES;
use http::{Request, Version};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use tokio::time::{Sleep, sleep, timeout};
use tonic::Status;
use tower::BoxError;

use super::routes::Route;

const PATIENCE: Duration = Duration::from_secs(10);
/// A game's bundles take megabytes, and may come over a slow line.
const PATIENCE_FOR_BUNDLES: Duration = Duration::from_secs(60);
/// The limit is doubled in JSON, which takes two bytes for each quote and line end.
pub const MAX_BUNDLE_JSON_BYTES: usize = 2 * MAX_BUNDLE_BYTES;

pub struct BodyDeadline {
    /// `None` only once `drop` has taken it.
    body: Option<Incoming>,
    /// How long the body may take to arrive. `None` for a stream of requests, which has no limit.
    patience: Option<Duration>,
    /// Set when the body first keeps us waiting. Most come with their headers, and need no timer.
    deadline: Option<Pin<Box<Sleep>>>,
    /// Whether to read the rest of the body when it is dropped. On HTTP/1.1, leaving a large body
    /// unread resets the connection, and a client that is still sending would never see why it was
    /// refused.
    is_drained: bool,
}

impl BodyDeadline {
    pub fn apply(request: Request<Incoming>) -> Request<Self> {
        let route = Route::of(&request);
        let is_bundle = matches!(route, Route::Admin("PublishGame"));
        let patience = match is_bundle {
            true => Some(PATIENCE_FOR_BUNDLES),
            false => (!route.streams_requests()).then_some(PATIENCE),
        };
        let is_drained = is_bundle && request.version() < Version::HTTP_2;
        request.map(|body| Self {
            body: Some(body),
            patience,
            deadline: None,
            is_drained,
        })
    }
}

impl Body for BodyDeadline {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let Some(body) = &mut self.body else {
            return Poll::Ready(None);
        };
        let frame = Pin::new(body).poll_frame(context);
        let Some(patience) = self.patience.filter(|_| frame.is_pending()) else {
            return frame.map_err(BoxError::from);
        };
        let deadline = self
            .deadline
            .get_or_insert_with(|| Box::pin(sleep(patience)));
        ready!(deadline.as_mut().poll(context));
        let late = Status::internal(format!("it did not arrive within {patience:?}"));
        Poll::Ready(Some(Err(late.into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(Body::is_end_stream)
    }
}

impl Drop for BodyDeadline {
    fn drop(&mut self) {
        let unread = self
            .body
            .take_if(|body| self.is_drained && !body.is_end_stream());
        if let Some(body) = unread {
            tokio::spawn(timeout(PATIENCE_FOR_BUNDLES, drain(body)));
        }
    }
}

async fn drain(body: Incoming) {
    let mut body = Limited::new(body, MAX_BUNDLE_JSON_BYTES);
    while let Some(Ok(_)) = body.frame().await {}
}
