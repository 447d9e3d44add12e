//! Checks a JWT against the keys that the studio's OpenID Connect issuer publishes.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use croupier_proto::{Reason, Refusal};
use jsonwebtoken::{
    AlgorithmFamily, DecodingKey, Header, Validation,
    errors::ErrorKind,
    jwk::{Jwk, PublicKeyUse},
};
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use url::Url;

use crate::options::parse_url;

/// How long a key that the issuer has withdrawn goes on working.
const KEY_LIFETIME: Duration = Duration::from_secs(300);
/// Tokens with made-up key ids cannot make us ask the issuer more often than this.
const FETCH_GAP: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;
const CLOCK_LEEWAY_SECONDS: u64 = 5;
const MAX_SUBJECT_BYTES: usize = 255;

/// Only `sub` must be well formed. Issuers differ in the rest, which must not keep a player out.
#[derive(Deserialize)]
pub struct Claims {
    pub sub: String,
    #[serde(flatten)]
    others: Value,
}

impl Claims {
    pub fn text(&self, claim: &str) -> Option<&str> {
        self.others[claim].as_str()
    }

    /// Whether anybody can have such a token for the asking, as Supabase and Firebase mark it.
    pub fn is_anonymous(&self) -> bool {
        self.others["is_anonymous"] == true
            || self.others["firebase"]["sign_in_provider"] == "anonymous"
    }
}

pub struct Issuer {
    /// Without a final slash.
    pub url: String,
    audiences: Vec<String>,
    http: reqwest::Client,
    keys: Mutex<Option<Arc<Keys>>>,
    /// When the last fetch began, and whether it worked. Held during a fetch.
    last_fetch: tokio::sync::Mutex<Option<(Instant, bool)>>,
}

struct Keys {
    fetched_at: Instant,
    /// As the issuer spells itself.
    issuer: String,
    by_id: Vec<(Option<String>, DecodingKey)>,
}

impl Issuer {
    /// Asks nothing yet: an issuer that is down must not keep the lobby from starting.
    pub fn new(url: &Url, audiences: Vec<String>) -> anyhow::Result<Self> {
        ensure!(!audiences.is_empty(), "--oidc-audience names no audience");
        croupier_proto::tls::use_ring();
        let http = reqwest::Client::builder().timeout(FETCH_TIMEOUT);
        Ok(Self {
            url: url.as_str().trim_end_matches('/').to_owned(),
            audiences,
            http: http.https_only(url.scheme() == "https").build()?,
            keys: Mutex::default(),
            last_fetch: Default::default(),
        })
    }

    pub async fn verify(self: &Arc<Self>, token: &str) -> Result<Claims, Refusal> {
        let header =
            jsonwebtoken::decode_header(token).map_err(|_| refused("is not a signed JWT"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(refused(
                "must be signed with a key pair, not a shared secret",
            ));
        }
        let keys = self.keys.lock().clone();
        if let Some(keys) = keys.filter(|keys| keys.fetched_at.elapsed() < KEY_LIFETIME)
            && let Some(verdict) = self.judge(token, &header, &keys)
        {
            return verdict;
        }
        let keys = self.refresh().await?;
        let verdict = self.judge(token, &header, &keys);
        verdict.unwrap_or_else(|| Err(refused("is not signed by a key of the issuer")))
    }

    /// `None` if none of these keys signed the token.
    fn judge(&self, token: &str, header: &Header, keys: &Keys) -> Option<Result<Claims, Refusal>> {
        let mut rules = Validation::new(header.alg);
        // Google leaves the scheme out of some tokens.
        let without_scheme = keys
            .issuer
            .split_once("://")
            .map_or(&*keys.issuer, |(_, rest)| rest);
        rules.set_issuer(&[&keys.issuer, without_scheme]);
        rules.set_audience(&self.audiences);
        rules.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        (rules.leeway, rules.validate_nbf) = (CLOCK_LEEWAY_SECONDS, true);
        let mut candidates = keys.by_id.iter().filter(|(id, key)| {
            key.family() == header.alg.family() && (header.kid.is_none() || header.kid == *id)
        });
        candidates.find_map(|(_, key)| {
            let problem = match jsonwebtoken::decode::<Claims>(token, key, &rules) {
                Ok(token) if is_subject(&token.claims.sub) => return Some(Ok(token.claims)),
                Ok(_) => "has no usable subject",
                Err(error) => match error.kind() {
                    ErrorKind::ExpiredSignature => "has expired",
                    ErrorKind::ImmatureSignature => "is not valid yet",
                    ErrorKind::InvalidAudience => "is meant for another audience",
                    ErrorKind::InvalidIssuer => "comes from another issuer",
                    ErrorKind::MissingRequiredClaim(_)
                    | ErrorKind::InvalidClaimFormat(_)
                    | ErrorKind::Json(_) => "must have well-formed iss, aud, exp and sub claims",
                    _ => return None,
                },
            };
            Some(Err(refused(problem)))
        })
    }

    /// Keys fetched after this call began. Calls that overlap share one fetch.
    async fn refresh(self: &Arc<Self>) -> Result<Arc<Keys>, Refusal> {
        // In a task of its own: others wait for the fetch, whether or not this call is dropped.
        let keys = tokio::spawn(self.clone().keys_since(Instant::now())).await;
        keys.ok().flatten().ok_or_else(|| {
            Refusal::unavailable("the token's issuer cannot be reached; try again shortly")
        })
    }

    async fn keys_since(self: Arc<Self>, asked_at: Instant) -> Option<Arc<Keys>> {
        let mut last_fetch = self.last_fetch.lock().await;
        if last_fetch.is_none_or(|(began, _)| began < asked_at) {
            sleep_until(last_fetch.map_or(asked_at, |(began, _)| began + FETCH_GAP)).await;
            let (_, worked) = last_fetch.insert((Instant::now(), false));
            match self.fetch().await {
                Ok(keys) => (*self.keys.lock(), *worked) = (Some(Arc::new(keys)), true),
                Err(error) => tracing::warn!(
                    error = format!("{error:#}"),
                    "cannot fetch the issuer's keys"
                ),
            }
        }
        let worked = last_fetch.is_some_and(|(_, worked)| worked);
        self.keys.lock().clone().filter(|_| worked)
    }

    async fn fetch(&self) -> anyhow::Result<Keys> {
        #[derive(Deserialize)]
        struct Discovery {
            issuer: String,
            jwks_uri: String,
        }
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Value>,
        }
        let discovery = format!("{}/.well-known/openid-configuration", self.url);
        let Discovery { issuer, jwks_uri } = self.get(discovery.parse()?).await?;
        let is_ours = Url::parse(&issuer)?.as_str().trim_end_matches('/') == self.url;
        ensure!(
            is_ours,
            "it calls itself {issuer:?}, which is not --oidc-issuer"
        );
        let KeySet { keys } = self
            .get(parse_url(&jwks_uri).context("its jwks_uri")?)
            .await?;
        // A key of a kind that we do not know must not spoil the others.
        let keys = keys
            .into_iter()
            .filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
        let by_id = keys
            .filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption))
            .filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)));
        Ok(Keys {
            fetched_at: Instant::now(),
            issuer,
            by_id: by_id.collect(),
        })
    }

    async fn get<T: DeserializeOwned>(&self, url: Url) -> anyhow::Result<T> {
        let mut response = self.http.get(url).send().await?.error_for_status()?;
        let mut document = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            document.extend(chunk);
            ensure!(
                document.len() <= MAX_DOCUMENT_BYTES,
                "{} is too large",
                response.url()
            );
        }
        serde_json::from_slice(&document).with_context(|| format!("cannot read {}", response.url()))
    }
}

fn is_subject(subject: &str) -> bool {
    (1..=MAX_SUBJECT_BYTES).contains(&subject.len()) && !subject.contains(char::is_control)
}

fn refused(problem: &str) -> Refusal {
    Refusal::new(Reason::Authorization, format!("the token {problem}")).with("field", "token")
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;

    #[tokio::test]
    async fn a_call_dropped_in_mid_fetch_fails_no_other() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let issuer = Arc::new(Issuer::new(&url.parse().unwrap(), vec!["game".into()]).unwrap());
        *issuer.last_fetch.lock().await = Some((Instant::now() - FETCH_GAP / 2, true));
        let (mut dropped, mut queued) = (issuer.refresh().boxed(), issuer.refresh().boxed());
        assert!((&mut dropped).now_or_never().is_none() && (&mut queued).now_or_never().is_none());
        let mut socket = tokio::select! {
            _ = dropped => panic!("nothing has answered yet"),
            accepted = listener.accept() => accepted.unwrap().0,
        };
        let document = serde_json::json!({"issuer": url, "jwks_uri": url, "keys": []});
        let answer = format!("HTTP/1.0 200 OK\r\n\r\n{document}");
        tokio::spawn(async move {
            loop {
                let _ = socket.read(&mut [0; 4096]).await;
                let _ = socket.write_all(answer.as_bytes()).await;
                let _ = socket.shutdown().await;
                socket = listener.accept().await.unwrap().0;
            }
        });
        assert_eq!(queued.await.unwrap().issuer, url);
    }
}
