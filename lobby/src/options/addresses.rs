//! Origins, networks and URLs, as an operator types them.

use std::net::IpAddr;

use anyhow::{Context, ensure};
use http::HeaderValue;
use ipnet::IpNet;
use url::Url;

use crate::loopback::is_loopback;

/// Brings an origin into the form in which browsers send it.
pub fn parse_origin(text: &str) -> anyhow::Result<HeaderValue> {
    let expected = "expected an origin with no path or wildcard, such as https://play.example.com";
    let url = Url::parse(text).map_err(|_| anyhow::anyhow!(expected))?;
    let plain = matches!(url.path(), "" | "/") && !text.contains('*');
    ensure!(url.has_host() && plain, expected);
    // `Url::origin` would turn the schemes of apps, such as capacitor://, into "null".
    Ok(url[..url::Position::AfterPort].parse()?)
}

pub fn parse_network(text: &str) -> anyhow::Result<IpNet> {
    let text = text.trim();
    let network = text
        .parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.context("expected an address or a network, such as 10.0.0.0/8")
}

/// The issuer needs TLS, since whoever could alter its keys in transit could sign in as anybody.
pub fn parse_url(text: &str) -> anyhow::Result<Url> {
    let url = match text.contains("://") {
        true => Url::parse(text)?,
        false => Url::parse(&format!("https://{}", text.trim()))?,
    };
    let safe = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    ensure!(safe, "must be an https URL, unless it is on this machine");
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::parse_origin;

    #[test]
    fn origins_are_read_as_people_type_them() {
        assert_eq!(
            parse_origin(" HTTPS://Example.com:443/").unwrap(),
            "https://example.com"
        );
        assert_eq!(
            parse_origin("http://localhost:5173").unwrap(),
            "http://localhost:5173"
        );
        assert_eq!(
            parse_origin("capacitor://localhost").unwrap(),
            "capacitor://localhost"
        );
    }

    #[test]
    fn what_is_no_origin_is_refused() {
        for text in [
            "*",
            "null",
            "localhost:5173",
            "https://*.example.com",
            "https://a.example/b",
        ] {
            assert!(parse_origin(text).is_err(), "{text}");
        }
    }
}
