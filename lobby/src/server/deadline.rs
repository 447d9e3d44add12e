//! The deadline that a client sets in `grpc-timeout`. tonic heeds it only in its own server, and
//! there not for streams.

use std::{
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tokio::time::{Sleep, sleep};
use tonic::{Status, body::Body};

use super::Answer;

/// `None` if the header is missing, or is not up to eight digits and a unit.
pub fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (digits, unit) = text.split_at(text.len().checked_sub(1).filter(|&count| count <= 8)?);
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    Some(unit * digits.parse().ok()?)
}

pub fn within(timeout: Duration, answer: Answer) -> Answer {
    Box::pin(async move {
        let mut timer = Box::pin(sleep(timeout));
        tokio::select! {
            biased;
            Ok(reply) = answer => {
                let timer = Some(timer);
                Ok(reply.map(|body| Body::new(Timed { body, timer })))
            }
            () = &mut timer => Ok(exceeded().into_http()),
        }
    })
}

fn exceeded() -> Status {
    Status::deadline_exceeded("the deadline that the client set has passed")
}

struct Timed {
    body: Body,
    /// `None` once it has ended the stream.
    timer: Option<Pin<Box<Sleep>>>,
}

impl http_body::Body for Timed {
    type Data = Bytes;
    type Error = Status;

    /// A frame holds only whole messages, so the stream can end with a status after any frame.
    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        let has_rung = |timer: &mut Pin<Box<Sleep>>| timer.as_mut().poll(context).is_ready();
        if frame.is_ready() || self.timer.take_if(has_rung).is_none() {
            return frame;
        }
        self.body = Body::empty();
        let mut trailers = HeaderMap::new();
        let written = exceeded().add_header(&mut trailers);
        Poll::Ready(Some(written.map(|()| Frame::trailers(trailers))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
