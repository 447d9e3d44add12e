//! Unary calls by the Connect protocol: a POST of JSON or protobuf, which becomes a gRPC call.

use std::convert::Infallible;

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use bytes::{Buf, Bytes};
use croupier_proto::Refusal;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode, header};
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Full, LengthLimitError, Limited, StreamBody};
use prost::Message;
use prost_reflect::{MessageDescriptor, MethodDescriptor};
use serde_json::json;
use tonic::{Code, Status, body::Body};
use tonic_types::{StatusExt, pb};
use tower::ServiceExt;

use super::{
    Api, Reply,
    body_deadline::{BodyDeadline, MAX_BUNDLE_JSON_BYTES},
    json, proxies,
};
use crate::{
    limits::MAX_REQUEST_BYTES,
    refusals::{bundle_too_long, malformed, too_long},
};

/// gRPC puts a flag and a length before each message.
const PREFIX_BYTES: usize = 5;

#[derive(Clone, Copy)]
enum Encoding {
    Json,
    Proto,
}

impl Encoding {
    /// Requiring these content types stops cross-site requests: an HTML form cannot send them, and
    /// a script of another origin can only after a preflight.
    fn of(headers: &HeaderMap) -> Option<Self> {
        let content_type = headers.get(header::CONTENT_TYPE)?.to_str().ok()?;
        let media_type = content_type.split(';').next()?.trim();
        let mut all = [Self::Json, Self::Proto].into_iter();
        all.find(|encoding| media_type.eq_ignore_ascii_case(encoding.media_type()))
    }

    fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Proto => "application/proto",
        }
    }
}

pub async fn call(api: Api, request: Request<BodyDeadline>) -> Result<Reply, Infallible> {
    let (method, encoding) = match check(&request) {
        Ok(checked) => checked,
        Err((http_status, problem)) => {
            let mut reply = failure(&Status::unimplemented(problem), supported(http_status));
            *reply.status_mut() = http_status;
            return Ok(reply);
        }
    };
    // The body is read only once the call has been admitted.
    let framed = |body| stream::once(frame(body, method.input(), encoding));
    let mut call = request.map(|body| Body::new(StreamBody::new(framed(body))));
    let timeout = call.headers().get("connect-timeout-ms");
    if let Some(timeout) = timeout.map(|millis| [millis.as_bytes(), b"m"].concat())
        && let Ok(timeout) = HeaderValue::from_bytes(&timeout)
    {
        call.headers_mut().insert("grpc-timeout", timeout);
    }

    let Ok(reply) = api.oneshot(call).await;
    let (mut head, body) = reply.into_parts();
    let status = head.extensions.remove::<Status>();
    for name in [
        Status::GRPC_STATUS,
        Status::GRPC_MESSAGE,
        Status::GRPC_STATUS_DETAILS,
    ] {
        head.headers.remove(name);
    }
    let answer = match status {
        None if method.is_server_streaming() => {
            return Ok(long_answer(head.headers, body, method.output()));
        }
        Some(status) => Err(status),
        None => unframe(body, method.output(), encoding).await,
    };
    Ok(match answer {
        Ok(bytes) => with_body(head.headers, encoding, bytes),
        Err(status) => failure(&status, head.headers),
    })
}

fn check(
    request: &Request<BodyDeadline>,
) -> Result<(MethodDescriptor, Encoding), (StatusCode, &'static str)> {
    let method = json::method(request.uri().path());
    let method = method.ok_or((StatusCode::NOT_FOUND, "there is no such method"))?;
    let is_compressed = |value| value != "identity";
    if request.method() != Method::POST {
        Err((StatusCode::METHOD_NOT_ALLOWED, "a call must be a POST"))
    } else if method.is_server_streaming() && !has_long_answer(&method, request.headers()) {
        let problem =
            "this method streams: call it by gRPC or grpc-web, or use the WebSocket at /play";
        Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, problem))
    } else if request
        .headers()
        .get(header::CONTENT_ENCODING)
        .is_some_and(is_compressed)
    {
        Err((
            StatusCode::NOT_IMPLEMENTED,
            "a request must not be compressed: the only content-encoding is identity",
        ))
    } else {
        let problem = "content-type must be application/json or application/proto";
        let encoding = Encoding::of(request.headers());
        Ok((
            method,
            encoding.ok_or((StatusCode::UNSUPPORTED_MEDIA_TYPE, problem))?,
        ))
    }
}

/// The header that tells a client what it may send instead.
fn supported(http_status: StatusCode) -> HeaderMap {
    let (name, value) = match http_status {
        StatusCode::METHOD_NOT_ALLOWED => (header::ALLOW, "POST"),
        StatusCode::NOT_IMPLEMENTED => (header::ACCEPT_ENCODING, "identity"),
        _ => return HeaderMap::new(),
    };
    HeaderMap::from_iter([(name, HeaderValue::from_static(value))])
}

/// FindMatch streams only to show that it is still waiting, so in JSON it is offered as one slow call.
fn has_long_answer(method: &MethodDescriptor, headers: &HeaderMap) -> bool {
    method.name() == "FindMatch" && matches!(Encoding::of(headers), Some(Encoding::Json))
}

/// Turns a stream into one JSON answer: its last message, or its error. Before that, a line end is
/// sent for each message, which JSON ignores and which keeps proxies from hanging up.
fn long_answer(headers: HeaderMap, body: Body, kind: MessageDescriptor) -> Reply {
    let mut last = Bytes::new();
    let pieces = BodyStream::new(body).map(move |frame| {
        let end = match frame.map(Frame::into_data) {
            Ok(Ok(messages)) => {
                last = last_message(messages);
                return Ok::<_, Infallible>(Frame::data(Bytes::from_static(b"\n")));
            }
            Ok(Err(end)) => end.trailers_ref().and_then(Status::from_header_map),
            Err(status) => Some(status),
        };
        let answer = match end.filter(|status| status.code() != Code::Ok) {
            Some(status) => Err(status),
            None => json::print(kind.clone(), &last).map_err(Status::from),
        };
        let text = answer.unwrap_or_else(|status| describe(&status).1);
        Ok(Frame::data(text.into()))
    });
    let reply = with_body(headers, Encoding::Json, Bytes::new());
    proxies::pass_at_once(reply.map(|_| Body::new(StreamBody::new(pieces))))
}

/// The last message in a piece of the body. tonic never splits a message between pieces.
fn last_message(mut messages: Bytes) -> Bytes {
    let mut last = Bytes::new();
    while messages.len() >= PREFIX_BYTES {
        let length = messages.split_to(PREFIX_BYTES).slice(1..).get_u32();
        last = messages.split_to(length as usize);
    }
    last
}

async fn frame(
    body: BodyDeadline,
    kind: MessageDescriptor,
    encoding: Encoding,
) -> Result<Frame<Bytes>, Status> {
    let (limit, too_long): (_, fn() -> Refusal) = match kind.name() {
        "PublishGameRequest" => (MAX_BUNDLE_JSON_BYTES, bundle_too_long),
        _ => (MAX_REQUEST_BYTES, too_long),
    };
    let body = Limited::new(body, limit);
    let unread = |error: tower::BoxError| match error.is::<LengthLimitError>() {
        true => too_long(),
        false => malformed(&Status::from_error(error)),
    };
    let mut message = body.collect().await.map_err(unread)?.to_bytes();
    if let (Encoding::Json, false) = (encoding, message.is_empty()) {
        message = json::parse(kind, &message)?.encode_to_vec().into();
    }
    let length = (message.len() as u32).to_be_bytes();
    Ok(Frame::data([&[0][..], &length, &message].concat().into()))
}

async fn unframe(body: Body, kind: MessageDescriptor, encoding: Encoding) -> Result<Bytes, Status> {
    let body = body.collect().await?;
    let status = body.trailers().and_then(Status::from_header_map);
    if let Some(status) = status.filter(|status| status.code() != Code::Ok) {
        return Err(status);
    }
    let framed = body.to_bytes();
    let message = framed.slice(PREFIX_BYTES.min(framed.len())..);
    Ok(match encoding {
        Encoding::Json => json::print(kind, &message)?.into(),
        Encoding::Proto => message,
    })
}

fn with_body(headers: HeaderMap, encoding: Encoding, bytes: Bytes) -> Reply {
    let mut reply = Reply::new(Body::new(Full::new(bytes)));
    *reply.headers_mut() = headers;
    let media_type = HeaderValue::from_static(encoding.media_type());
    reply.headers_mut().insert(header::CONTENT_TYPE, media_type);
    reply
}

/// Refuses a request that is not a call, such as a bad WebSocket upgrade, in the form of a Connect error.
pub fn refuse(refusal: Refusal) -> Reply {
    failure(&refusal.into(), HeaderMap::new())
}

/// An error is JSON, whatever the call's encoding.
fn failure(status: &Status, headers: HeaderMap) -> Reply {
    let (http_status, error) = describe(status);
    let mut reply = with_body(headers, Encoding::Json, error.into());
    *reply.status_mut() = http_status;
    reply
}

fn describe(status: &Status) -> (StatusCode, String) {
    let (code, http_status) = match status.code() {
        Code::InvalidArgument => ("invalid_argument", StatusCode::BAD_REQUEST),
        Code::FailedPrecondition => ("failed_precondition", StatusCode::BAD_REQUEST),
        Code::Unauthenticated => ("unauthenticated", StatusCode::UNAUTHORIZED),
        Code::PermissionDenied => ("permission_denied", StatusCode::FORBIDDEN),
        Code::NotFound => ("not_found", StatusCode::NOT_FOUND),
        Code::AlreadyExists => ("already_exists", StatusCode::CONFLICT),
        Code::Aborted => ("aborted", StatusCode::CONFLICT),
        Code::ResourceExhausted => ("resource_exhausted", StatusCode::TOO_MANY_REQUESTS),
        Code::Unimplemented => ("unimplemented", StatusCode::NOT_IMPLEMENTED),
        Code::Unavailable => ("unavailable", StatusCode::SERVICE_UNAVAILABLE),
        Code::DeadlineExceeded => ("deadline_exceeded", StatusCode::GATEWAY_TIMEOUT),
        _ => ("internal", StatusCode::INTERNAL_SERVER_ERROR),
    };
    let details = status.get_details_error_info().map(|info| {
        let debug =
            json!({"reason": info.reason, "domain": info.domain, "metadata": info.metadata});
        let value = BASE64_STANDARD_NO_PAD.encode(pb::ErrorInfo::from(info).encode_to_vec());
        json!({"type": "google.rpc.ErrorInfo", "value": value, "debug": debug})
    });
    let error = json!({"code": code, "message": status.message(), "details": details.as_slice()});
    (http_status, error.to_string())
}
