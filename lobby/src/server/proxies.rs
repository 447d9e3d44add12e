//! What the lobby does about proxies that run on their default settings.

use std::{net::IpAddr, sync::Once};

use croupier_proto::Refusal;
use http::{HeaderMap, HeaderName, HeaderValue, Request, Version};
use tonic::Status;

use super::{Reply, address::FORWARDED_FOR, has_type};
use crate::refusals::count_refusal;

const BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

/// Asks proxies not to buffer an answer in grpc-web, since any of them may be a stream.
pub fn unbuffered(reply: Reply) -> Reply {
    match has_type(reply.headers(), "application/grpc-web") {
        true => pass_at_once(reply),
        false => reply,
    }
}

/// Without this header, nginx's `proxy_pass` holds back a stream until a buffer is full.
pub fn pass_at_once(mut reply: Reply) -> Reply {
    let no = HeaderValue::from_static("no");
    reply.headers_mut().insert(BUFFERING, no);
    reply
}

/// gRPC needs HTTP/2, but proxies speak HTTP/1 to their servers unless told otherwise.
pub fn refuse_downgraded_grpc<B>(request: &Request<B>) -> Option<Reply> {
    let headers = request.headers();
    let is_downgraded = request.version() < Version::HTTP_2
        && has_type(headers, "application/grpc")
        && !has_type(headers, "application/grpc-web");
    is_downgraded.then(|| {
        let problem = "is gRPC, but reached the lobby over HTTP/1. Have the proxy speak HTTP/2 \
                       (grpc_pass in nginx, proto h2 in HAProxy), or use grpc-web";
        let refusal = Refusal::invalid("request", problem);
        count_refusal(&refusal);
        Status::from(refusal).into_http()
    })
}

/// Warns if a peer that is not trusted sends X-Forwarded-For. It warns only once, since any client
/// can send the header.
pub fn warn_if_forwarded(peer: IpAddr, headers: &HeaderMap) {
    static WARNED: Once = Once::new();
    if headers.contains_key(FORWARDED_FOR) {
        WARNED.call_once(|| {
            tracing::warn!(
                address = %peer.to_canonical(),
                "X-Forwarded-For is ignored from this address. If it is your proxy's, name it in \
                 --trusted-proxy, or all players share one address's limits"
            );
        });
    }
}
