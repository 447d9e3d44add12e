//! Which pages may call the lobby, and the cookie that they sign in with.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use cookie::{Cookie, SameSite};
use croupier_proto::{Reason, Refusal, time::Millis};
use http::{HeaderMap, HeaderValue, Method, Request, header};
use tonic::Status;
use tower_http::cors::{AllowHeaders, CorsLayer};

use crate::{options::Options, refusals::REQUEST_ID};

const COOKIE: &str = "croupier_ticket";
const FETCH_SITE: &str = "sec-fetch-site";

pub struct Origins {
    listed: Vec<HeaderValue>,
    tls: bool,
}

impl Origins {
    pub fn new(options: &Options) -> Self {
        Self {
            listed: options.allow_origin.iter().flatten().cloned().collect(),
            tls: options.tls_cert.is_some(),
        }
    }

    pub fn lists(&self, headers: &HeaderMap) -> bool {
        let mut listed = self.listed.iter();
        listed.any(|origin| headers.get(header::ORIGIN) == Some(origin))
    }

    pub fn cors(&self) -> CorsLayer {
        let status = [
            Status::GRPC_STATUS,
            Status::GRPC_MESSAGE,
            Status::GRPC_STATUS_DETAILS,
        ];
        CorsLayer::new()
            .allow_origin(self.listed.clone())
            .allow_credentials(true)
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([&status[..], &[REQUEST_ID]].concat())
            .max_age(Duration::from_secs(2 * 3600))
    }

    /// The cookie's ticket, or a refusal if another origin's page made the browser send it.
    pub fn ticket_in<'a, B>(&self, request: &'a Request<B>) -> Option<Result<&'a str, Refusal>> {
        let headers = request.headers();
        let lines = headers.get_all(header::COOKIE).iter();
        let lines = lines.filter_map(|line| str::from_utf8(line.as_bytes()).ok());
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        let value = cookies
            .find(|cookie| cookie.name() == COOKIE)?
            .value_raw()?;
        let (ticket, issued_to) = value.split_at(value.find('.').unwrap_or(value.len()));
        let host = (request.uri().authority().map(|host| host.as_str())).or(host_header(headers));
        let allowed = is_same_origin(headers, host)
            || self.lists(headers)
            || origin_suffix(headers).is_some_and(|suffix| suffix == issued_to);
        Some(allowed.then_some(ticket).ok_or_else(|| {
            let message = "the cookie is ignored, since the page's Origin is neither this request's \
                           Host nor in --allow-origin. A proxy must pass Host on, with its port";
            Refusal::new(Reason::Authorization, message).with("rule", "origin")
        }))
    }

    /// The Set-Cookie for the answer to a request with `headers`. A lifetime of 0 removes it.
    pub fn cookie(&self, headers: &HeaderMap, ticket: &str, lifetime: Millis) -> String {
        let origin = headers.get(header::ORIGIN).map(HeaderValue::as_bytes);
        let secure = self.tls || origin.is_some_and(|origin| origin.starts_with(b"https://"));
        // Browsers send a cookie across sites only if it says so, which only a secure one may.
        let same_site = match secure && self.lists(headers) {
            true => SameSite::None,
            false => SameSite::Strict,
        };
        // An unlisted origin fails the preflight, so a page that has got this far is our own. If
        // Host says otherwise, a proxy has rewritten it, and the cookie must remember the origin.
        let is_rewritten = !self.lists(headers)
            && !headers.contains_key(FETCH_SITE)
            && host_header(headers).is_some_and(|host| !is_same_origin(headers, Some(host)));
        let suffix = origin_suffix(headers).filter(|_| is_rewritten);
        let cookie = Cookie::build((COOKIE, ticket.to_owned() + &suffix.unwrap_or_default()))
            .path("/")
            .http_only(true)
            .secure(secure)
            .same_site(same_site)
            .max_age(cookie::time::Duration::milliseconds(lifetime));
        cookie.to_string()
    }
}

/// True also for a client that is no browser, which sends neither header.
fn is_same_origin(headers: &HeaderMap, host: Option<&str>) -> bool {
    // Unlike Host, this survives a proxy. Browsers leave it out over plain HTTP.
    if let Some(site) = headers.get(FETCH_SITE) {
        return site == "same-origin";
    }
    let Some(origin) = headers.get(header::ORIGIN) else {
        return true;
    };
    let page = origin.to_str().ok().and_then(|text| text.split_once("://"));
    page.zip(host)
        .is_some_and(|((_, page), host)| page.eq_ignore_ascii_case(host))
}

fn host_header(headers: &HeaderMap) -> Option<&str> {
    headers.get(header::HOST)?.to_str().ok()
}

/// The request's origin, as it follows the ticket in a cookie. Any sandboxed page can be `null`.
fn origin_suffix(headers: &HeaderMap) -> Option<String> {
    let origin = headers
        .get(header::ORIGIN)
        .filter(|origin| *origin != "null")?;
    Some(format!(".{}", BASE64_URL_SAFE_NO_PAD.encode(origin)))
}
