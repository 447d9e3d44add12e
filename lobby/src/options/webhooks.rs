//! The flags for webhooks.

use std::sync::Arc;

use anyhow::{Context, ensure};
use url::Url;

use super::{Entry, entry};
use crate::{
    loopback::is_loopback,
    webhooks::{Receiver, Secret},
};

#[derive(Clone, Debug, clap::Args)]
pub struct WebhookOptions {
    /// Where to send webhooks. Give every lobby the same
    #[arg(long, env = "CROUPIER_WEBHOOK_URL", value_name = "URLS")]
    #[arg(value_delimiter = ',', value_parser = entry(parse_url))]
    webhook_url: Vec<Entry<Url>>,

    /// What signs them: `whsec_` and base64. To rotate it, give the new and the old together
    #[arg(long, env = "CROUPIER_WEBHOOK_SECRET", value_name = "SECRETS")]
    #[arg(value_delimiter = ',', value_parser = entry(Secret::parse))]
    webhook_secret: Vec<Entry<Secret>>,

    /// Allow a receiver without TLS on another machine, as inside a private network
    #[arg(long, env = "CROUPIER_WEBHOOK_ALLOW_HTTP")]
    webhook_allow_http: bool,
}

fn parse_url(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    url.context("expected a URL that begins with https://")
}

impl WebhookOptions {
    pub fn receivers(&self) -> anyhow::Result<Vec<Arc<Receiver>>> {
        let secrets: Vec<Secret> = self.webhook_secret.iter().flatten().cloned().collect();
        let mut urls: Vec<&Url> = self.webhook_url.iter().flatten().collect();
        urls.sort();
        urls.dedup();
        let receiver = |url: &Url| {
            ensure!(
                !secrets.is_empty(),
                "--webhook-url needs --webhook-secret: make one with `echo whsec_$(openssl rand -base64 32)`"
            );
            ensure!(
                url.scheme() == "https" || is_loopback(url) || self.webhook_allow_http,
                "--webhook-url must be an https URL, unless it is on this machine or --webhook-allow-http is given"
            );
            Receiver::new(url, secrets.clone()).map(Arc::new)
        };
        urls.into_iter().map(receiver).collect()
    }
}
