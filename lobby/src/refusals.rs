//! Refusals that every transport shares, and their count.

use croupier_proto::{Refusal, games::MAX_BUNDLE_BYTES};
use http::HeaderName;
use tonic::{Code, Status};

use crate::limits::MAX_REQUEST_BYTES;

/// The header that names a refused call in the log.
pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// The refusal for a status with which tonic gave up reading a request.
pub fn malformed(status: &Status) -> Refusal {
    match status.code() {
        Code::OutOfRange => too_long(),
        _ => unreadable(status.message()),
    }
}

pub fn too_long() -> Refusal {
    let problem = format_args!("must be at most {MAX_REQUEST_BYTES} bytes long");
    Refusal::invalid("request", problem)
}

pub fn bundle_too_long() -> Refusal {
    let problem = format_args!("must be at most {MAX_BUNDLE_BYTES} bytes long");
    Refusal::invalid("request", problem)
}

pub fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::invalid("request", format_args!("cannot be read: {cause}"))
}

pub fn count_refusal(refusal: &Refusal) {
    metrics::counter!("croupier_refusals_total", "reason" => refusal.reason.as_str()).increment(1);
}
