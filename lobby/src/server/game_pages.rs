//! The pages that games bring, at `/games/HASH.js`.

use croupier_proto::games::NO_PAGE;
use http::{Response, StatusCode, header};
use http_body_util::Full;
use tonic::body::Body;

use super::Reply;
use crate::cluster::Engines;

const HASH_DIGITS: usize = 32;

/// `None` unless the path is `/games/HASH.js`.
pub async fn answer(engines: &Engines, path: &str) -> Option<Reply> {
    let name = path.strip_prefix("/games/")?.strip_suffix(".js")?;
    if name.len() != HASH_DIGITS || !name.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let refused = |status| Response::builder().status(status).body(Body::empty());
    let reply = match engines.page(name).await {
        Ok(Some(page)) => Response::builder()
            .header(header::CONTENT_TYPE, "text/javascript; charset=utf-8")
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
            .header(header::CACHE_CONTROL, "public, max-age=31536000, immutable")
            .body(Body::new(Full::new(if page.is_empty() {
                NO_PAGE.into()
            } else {
                page
            }))),
        Ok(None) => refused(StatusCode::NOT_FOUND),
        Err(_) => refused(StatusCode::SERVICE_UNAVAILABLE),
    };
    Some(reply.expect("the headers are valid"))
}
