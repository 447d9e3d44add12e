//! What an operator can set on a lobby.

mod addresses;
pub mod site;
mod webhooks;

use std::{path::PathBuf, time::Duration};

use clap::{ArgAction, builder::PossibleValuesParser, builder::TypedValueParser};
use croupier_proto::time::Millis;
use http::HeaderValue;
use ipnet::IpNet;
use url::Url;

pub(crate) use self::addresses::{parse_network, parse_origin, parse_url};
use self::webhooks::WebhookOptions;
use crate::limits::Setting;

pub const STRICT_POLICY: &str = "default-src 'self'; img-src 'self' data:; object-src 'none'; \
                             base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// An item of a comma list, which is blank after a final comma or in an empty variable.
pub(crate) type Entry<T> = Option<T>;

/// The flags that `croupier lobby` and `croupier serve` share.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "lobby")]
pub struct Options {
    /// Serve clients over TLS with this PEM certificate chain
    #[arg(
        long,
        env = "CROUPIER_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key"
    )]
    pub(crate) tls_cert: Option<PathBuf>,

    /// The PEM private key of --tls-cert
    #[arg(
        long,
        env = "CROUPIER_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    pub(crate) tls_key: Option<PathBuf>,

    /// `off` lifts rates and per-player quotas, for load tests. Size limits stay
    #[arg(
        long,
        env = "CROUPIER_RATE_LIMITS",
        default_value = "on",
        value_name = "ON|OFF",
        ignore_case = true
    )]
    #[arg(action = ArgAction::Set, value_parser = on_or_off())]
    pub(crate) rate_limits: bool,

    /// Changes single limits, such as `chat=20/1s,tables=500,guests=off`
    #[arg(long, env = "CROUPIER_LIMIT", value_name = "RULE=VALUE")]
    #[arg(value_delimiter = ',', value_parser = entry(Setting::parse))]
    pub(crate) limit: Vec<Entry<Setting>>,

    /// Other origins whose pages may call this server, such as `https://play.example.com`
    #[arg(long, env = "CROUPIER_ALLOW_ORIGIN", value_name = "ORIGINS")]
    #[arg(value_delimiter = ',', value_parser = entry(parse_origin))]
    pub(crate) allow_origin: Vec<Entry<HeaderValue>>,

    /// Addresses or networks of proxies whose X-Forwarded-For is believed, such as 10.0.0.0/8
    #[arg(long, env = "CROUPIER_TRUSTED_PROXY", value_name = "NETWORKS")]
    #[arg(value_delimiter = ',', value_parser = entry(parse_network))]
    pub(crate) trusted_proxy: Vec<Entry<IpNet>>,

    /// Serve this folder at / in place of the built-in web client
    #[arg(long, env = "CROUPIER_WEB_ROOT", value_name = "FOLDER")]
    pub(crate) web_root: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) site: site::Site,

    /// The Content-Security-Policy of the pages at /
    #[arg(long, env = "CROUPIER_CONTENT_SECURITY_POLICY", value_name = "POLICY")]
    #[arg(default_value = STRICT_POLICY)]
    pub(crate) content_security_policy: HeaderValue,

    /// The OpenID Connect issuer whose tokens SignInWithToken accepts
    #[arg(long, env = "CROUPIER_OIDC_ISSUER", value_name = "URL")]
    #[arg(requires = "oidc_audience", value_parser = parse_url)]
    pub(crate) oidc_issuer: Option<Url>,

    /// The audiences, of which those tokens must name one
    #[arg(long, env = "CROUPIER_OIDC_AUDIENCE", value_name = "AUDIENCES")]
    #[arg(requires = "oidc_issuer", value_delimiter = ',')]
    #[arg(value_parser = entry(|text| Ok(text.trim().to_owned())))]
    pub(crate) oidc_audience: Vec<Entry<String>>,

    /// How long a ticket lasts; a guest's is renewed by use
    #[arg(long, env = "CROUPIER_SESSION_LIFETIME", value_name = "DURATION")]
    #[arg(default_value = "30d", value_parser = period)]
    pub(crate) session_lifetime: Millis,

    /// Delete tables this long after they end [default: keep them]
    #[arg(long, env = "CROUPIER_RETENTION", value_name = "DURATION", value_parser = period)]
    pub(crate) retention: Option<Millis>,

    /// After SIGTERM, keep serving this long while unready, so that load balancers can move on
    #[arg(long, env = "CROUPIER_DRAIN_TIME", value_name = "DURATION")]
    #[arg(default_value = "0s", value_parser = humantime::parse_duration)]
    pub(crate) drain_time: Duration,

    /// Serve the AdminService and the console only here, and not on --listen
    #[arg(long, env = "CROUPIER_ADMIN_LISTEN", value_name = "ADDR")]
    pub(crate) admin_listen: Option<String>,

    /// A file of words, one on each line, that are masked in chat and refused in names
    #[arg(long, env = "CROUPIER_WORD_LIST", value_name = "FILE")]
    pub(crate) word_list: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) webhooks: WebhookOptions,
}

impl Options {
    /// `https` or `http`, as clients must address this lobby.
    pub fn scheme(&self) -> &'static str {
        match self.tls_cert {
            Some(_) => "https",
            None => "http",
        }
    }
}

pub(crate) fn entry<T>(
    parse: fn(&str) -> anyhow::Result<T>,
) -> impl Fn(&str) -> anyhow::Result<Entry<T>> + Clone {
    move |text| (!text.trim().is_empty()).then(|| parse(text)).transpose()
}

fn on_or_off() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word.eq_ignore_ascii_case("on"))
}

fn period(text: &str) -> anyhow::Result<Millis> {
    let length = humantime::parse_duration(text)?;
    let allowed = Duration::from_secs(1)..=CENTURY;
    anyhow::ensure!(allowed.contains(&length), "must be from 1s to 100 years");
    Ok(length.as_millis() as Millis)
}
