//! One receiver of webhooks: signing a body, and posting it.

use std::{
    fmt,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::Context;
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};
use croupier_proto::{
    ReceiverId,
    time::{self, Millis},
};
use hmac::{Hmac, KeyInit, Mac};
use http::{
    StatusCode,
    header::{CONTENT_TYPE, RETRY_AFTER},
};
use sha2::{Digest, Sha256};
use url::{Position, Url};

use crate::loopback::is_loopback;

const TIME_LIMIT: Duration = Duration::from_secs(15);
const LEAST_SECRET_BYTES: usize = 24;
const MAX_CAUSE_CHARS: usize = 200;

#[derive(Clone)]
pub struct Secret(Vec<u8>);

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("***")
    }
}

impl Secret {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let encoded = text
            .trim()
            .strip_prefix("whsec_")
            .map(|rest| rest.trim_end_matches('='));
        let bytes = encoded.and_then(|encoded| BASE64_STANDARD_NO_PAD.decode(encoded).ok());
        let secret = bytes
            .filter(|bytes| bytes.len() >= LEAST_SECRET_BYTES)
            .map(Self);
        secret.with_context(|| {
            format!(
                "expected whsec_ and the base64 of at least {LEAST_SECRET_BYTES} random bytes, \
                 as from `echo whsec_$(openssl rand -base64 32)`"
            )
        })
    }

    fn sign(&self, content: &str) -> String {
        let mut mac =
            Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.update(content.as_bytes());
        format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
    }
}

pub struct Receiver {
    /// The same on every lobby that is given the same URL.
    pub id: ReceiverId,
    /// Without the password and the query, which may be secret.
    pub shown_url: String,
    url: Url,
    secrets: Vec<Secret>,
    http: reqwest::Client,
}

pub struct Failure {
    pub cause: String,
    /// The least wait that the receiver asks for. `None` if it wants no retry, as 410 Gone says.
    pub retry_after: Option<Millis>,
}

impl Receiver {
    pub fn new(url: &Url, secrets: Vec<Secret>) -> anyhow::Result<Self> {
        crate::use_ring();
        let mut http = reqwest::Client::builder()
            .timeout(TIME_LIMIT)
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(concat!("Croupier/", env!("CARGO_PKG_VERSION")));
        if is_loopback(url) {
            http = http.no_proxy();
        }
        let digest = Sha256::digest(url.as_str());
        Ok(Self {
            id: ReceiverId(
                digest[..7]
                    .iter()
                    .fold(0, |id, &byte| id << 8 | i64::from(byte)),
            ),
            shown_url: format!(
                "{}://{}",
                url.scheme(),
                &url[Position::BeforeHost..Position::AfterPath]
            ),
            url: url.clone(),
            secrets,
            http: http.build()?,
        })
    }

    /// Only a status of 2xx is a success. The answer's body is not read.
    pub async fn send(&self, webhook_id: &str, body: String) -> Result<(), Failure> {
        // The receiver checks it against its own wall clock.
        let timestamp = time::wall_clock() / 1000;
        let content = format!("{webhook_id}.{timestamp}.{body}");
        let signatures: Vec<String> = self
            .secrets
            .iter()
            .map(|secret| secret.sign(&content))
            .collect();
        let request = (self.http.post(self.url.clone()))
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", webhook_id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", signatures.join(" "));
        let answer = request.body(body).send().await.map_err(|error| {
            let cause = anyhow::Error::from(error.without_url())
                .root_cause()
                .to_string();
            Failure {
                cause: cause.chars().take(MAX_CAUSE_CHARS).collect(),
                retry_after: Some(0),
            }
        })?;
        if answer.status().is_success() {
            return Ok(());
        }
        let asked = answer.headers().get(RETRY_AFTER);
        let wait = asked.and_then(|value| wait_of(value.to_str().ok()?, time::wall_clock()));
        Err(Failure {
            cause: format!("the receiver answered {}", answer.status()),
            retry_after: (answer.status() != StatusCode::GONE).then_some(wait.unwrap_or(0)),
        })
    }
}

/// `Retry-After` is a number of seconds, or a date.
fn wait_of(retry_after: &str, now: Millis) -> Option<Millis> {
    if let Ok(seconds) = retry_after.parse::<u32>() {
        return Some(Millis::from(seconds) * 1000);
    }
    let date = httpdate::parse_http_date(retry_after).ok()?;
    Some(date.duration_since(UNIX_EPOCH).ok()?.as_millis() as Millis - now)
}

#[cfg(test)]
mod tests {
    use super::wait_of;

    #[test]
    fn a_receiver_asks_for_a_wait_in_seconds_or_by_a_date() {
        let waits = ["90", "Thu, 01 Jan 1970 00:02:00 GMT", "-1", "soon"];
        assert_eq!(
            waits.map(|text| wait_of(text, 30_000)),
            [Some(90_000), Some(90_000), None, None]
        );
    }
}
