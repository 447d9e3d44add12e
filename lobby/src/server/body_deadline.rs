//! A request body that has to arrive in time.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body, Frame};
use hyper::body::Incoming;
use tokio::time::{Sleep, sleep};
use tonic::Status;
use tower::BoxError;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct BodyDeadline {
    body: Incoming,
    exempt: bool,
    /// Set when the body first keeps us waiting. Most come with their headers, and need no timer.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl BodyDeadline {
    pub fn new(body: Incoming, exempt: bool) -> Self {
        let deadline = None;
        Self {
            body,
            exempt,
            deadline,
        }
    }
}

impl Body for BodyDeadline {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        if frame.is_ready() || self.exempt {
            return frame.map_err(BoxError::from);
        }
        let deadline = self
            .deadline
            .get_or_insert_with(|| Box::pin(sleep(PATIENCE)));
        ready!(deadline.as_mut().poll(context));
        let late = Status::internal(format!("it did not arrive within {PATIENCE:?}"));
        Poll::Ready(Some(Err(late.into())))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
