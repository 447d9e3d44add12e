//! The pages at `/`: the built-in web client, or a studio's own folder. The console is at `/console`.

use std::borrow::Cow;

use anyhow::ensure;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::Full;
use rust_embed::Embed;
use tonic::body::Body;
use tower::ServiceExt;
use tower_http::services::ServeDir;

use super::Reply;
use crate::options::{Options, STRICT_POLICY, site::SiteFile};

const CONSOLE: &str = "console";

#[derive(Embed)]
#[folder = "web"]
struct Bundle;

pub struct Web {
    folder: Option<ServeDir>,
    /// What the site's name, logo and colours change in the bundle.
    site: Vec<SiteFile>,
    policy: HeaderValue,
}

impl Web {
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        let root = options.web_root.as_ref();
        if let Some(root) = root {
            ensure!(
                root.is_dir(),
                "--web-root {} is not a folder",
                root.display()
            );
        }
        let index = Bundle::get("index.html").expect("the bundle has it").data;
        Ok(Self {
            site: options.site.files(&String::from_utf8_lossy(&index))?,
            folder: root.map(|root| ServeDir::new(root).precompressed_br().precompressed_gzip()),
            policy: options.content_security_policy.clone(),
        })
    }

    fn of_site(&self, request: &Request<()>) -> Option<http::Result<Reply>> {
        let file = self
            .site
            .iter()
            .find(|file| file.path == request.uri().path());
        let file = file.filter(|_| request.method() == Method::GET)?;
        let reply = Response::builder().header(header::CONTENT_TYPE, file.content_type);
        Some(reply.body(Body::new(Full::new(file.content.clone()))))
    }

    pub async fn answer(&self, request: Request<()>, serves_admin: bool) -> Reply {
        let is_console = request
            .uri()
            .path()
            .trim_start_matches('/')
            .split('/')
            .next()
            == Some(CONSOLE);
        let mut reply = match self.folder.clone() {
            _ if is_console && !serves_admin => {
                let mut reply = Reply::default();
                *reply.status_mut() = StatusCode::NOT_FOUND;
                reply
            }
            Some(folder) if !is_console => {
                let Ok(reply) = folder.oneshot(request).await;
                reply.map(Body::new)
            }
            _ => (self
                .of_site(&request)
                .unwrap_or_else(|| from_bundle::<Bundle>(&request)))
            .expect("the bundle's headers are valid"),
        };
        // The console holds a service key, so it keeps its policy whatever a studio's pages need.
        let policy = match is_console {
            true => HeaderValue::from_static(STRICT_POLICY),
            false => self.policy.clone(),
        };
        let headers = reply.headers_mut();
        headers.insert(header::CONTENT_SECURITY_POLICY, policy);
        for (name, value) in [
            // File names carry no version, so a browser must ask whether its copy is current.
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "accept-encoding"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::REFERRER_POLICY, "same-origin"),
        ] {
            headers.insert(name, HeaderValue::from_static(value));
        }
        reply
    }
}

fn from_bundle<Files: Embed>(request: &Request<()>) -> http::Result<Reply> {
    let reply = Response::builder();
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        let reply = reply.status(StatusCode::METHOD_NOT_ALLOWED);
        return reply.header(header::ALLOW, "GET, HEAD").body(Body::empty());
    }
    let path = match request.uri().path().trim_start_matches('/') {
        "" => "index.html",
        path if path.trim_end_matches('/') == CONSOLE => "console/index.html",
        path => path,
    };
    let Some(plain) = Files::get(path) else {
        return reply.status(StatusCode::NOT_FOUND).body(Body::empty());
    };
    let kind = plain.metadata.mimetype();
    let charset = if kind.starts_with("text/") {
        "; charset=utf-8"
    } else {
        ""
    };
    let reply = reply.header(header::CONTENT_TYPE, format!("{kind}{charset}"));
    let compressed = [("br", "br"), ("gzip", "gz")]
        .into_iter()
        .filter(|(encoding, _)| accepts(request, encoding))
        .find_map(|(encoding, ending)| Some((encoding, Files::get(&format!("{path}.{ending}"))?)));
    let (reply, file) = match compressed {
        Some((encoding, file)) => (reply.header(header::CONTENT_ENCODING, encoding), file),
        None => (reply, plain),
    };

    let tag = format!(
        "\"{}\"",
        BASE64_URL_SAFE_NO_PAD.encode(file.metadata.sha256_hash())
    );
    let reply = reply.header(header::ETAG, &tag);
    // A proxy that compresses the file marks its tag as weak.
    if items(request, header::IF_NONE_MATCH).any(|held| held.trim_start_matches("W/") == tag) {
        return reply.status(StatusCode::NOT_MODIFIED).body(Body::empty());
    }
    let reply = reply.header(header::CONTENT_LENGTH, file.data.len());
    let content = match file.data {
        _ if request.method() == Method::HEAD => Bytes::new(),
        Cow::Borrowed(content) => content.into(),
        Cow::Owned(content) => content.into(),
    };
    reply.body(Body::new(Full::new(content)))
}

fn accepts(request: &Request<()>, encoding: &str) -> bool {
    items(request, header::ACCEPT_ENCODING).any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, ""));
        let declined = weight.trim().trim_start_matches("q=").parse() == Ok(0.0);
        name.trim().eq_ignore_ascii_case(encoding) && !declined
    })
}

fn items(request: &Request<()>, name: header::HeaderName) -> impl Iterator<Item = &str> {
    let lines = request.headers().get_all(name).into_iter();
    let lines = lines.filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;

    use super::*;

    #[derive(Embed)]
    #[folder = "tests/bundle"]
    struct Sample;

    #[tokio::test]
    async fn a_compressed_copy_goes_only_to_those_who_accept_it() {
        for (accepted, encoding, content) in [
            ("gzip, deflate, br", Some("br"), "by brotli"),
            ("br;q=0, GZIP;q=0.5", Some("gzip"), "by gzip"),
            ("zstd", None, "plain"),
        ] {
            let request = Request::get("/app.js").header(header::ACCEPT_ENCODING, accepted);
            let (head, body) = from_bundle::<Sample>(&request.body(()).unwrap())
                .unwrap()
                .into_parts();
            let sent = head.headers.get(header::CONTENT_ENCODING);
            assert_eq!(sent.map(|value| value.to_str().unwrap()), encoding);
            assert_eq!(
                head.headers[header::CONTENT_TYPE],
                "text/javascript; charset=utf-8"
            );
            assert_eq!(body.collect().await.unwrap().to_bytes(), content);
        }
    }
}
