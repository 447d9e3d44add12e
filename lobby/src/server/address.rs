//! The address that a request is counted against.

use std::net::{IpAddr, SocketAddr};

use http::HeaderMap;
use ipnet::IpNet;

pub const FORWARDED_FOR: &str = "x-forwarded-for";

/// Reads X-Forwarded-For from the right, for as long as each hop is a trusted proxy. Entries
/// further left are ignored, since the client may have written them.
pub fn of_client(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
    let lines = headers.get_all(FORWARDED_FOR).iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut client = peer.to_canonical();
    while is_trusted(client, trusted)
        && let Some(hop) = hops.next().and_then(parse_hop)
    {
        client = hop.to_canonical();
    }
    client
}

pub fn is_trusted(address: IpAddr, trusted: &[IpNet]) -> bool {
    trusted
        .iter()
        .any(|network| network.contains(&address.to_canonical()))
}

fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let with_port = || hop.parse().ok().map(|socket: SocketAddr| socket.ip());
    hop.parse().ok().or_else(with_port)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::parse_network;

    fn check(peer: &str, forwarded: &[&str], expected: &str) {
        let mut headers = HeaderMap::new();
        for line in forwarded {
            headers.append("x-forwarded-for", line.as_bytes().try_into().unwrap());
        }
        let trusted = ["10.0.0.0/8", " ::1"].map(|text| parse_network(text).unwrap());
        let client = of_client(peer.parse().unwrap(), &headers, &trusted);
        assert_eq!(client.to_string(), expected);
    }

    #[test]
    fn only_a_trusted_proxy_is_believed() {
        check("192.0.2.1", &["192.0.2.9"], "192.0.2.1");
        check("10.0.0.1", &["192.0.2.9"], "192.0.2.9");
        check("::ffff:10.0.0.1", &["192.0.2.9:4711"], "192.0.2.9");
    }

    #[test]
    fn what_the_client_wrote_is_ignored() {
        check("::1", &["192.0.2.8, 192.0.2.9, 10.0.0.2"], "192.0.2.9");
        check("::1", &["192.0.2.8", "192.0.2.9"], "192.0.2.9");
        check("::1", &["é, 192.0.2.9"], "192.0.2.9");
        check("::1", &["192.0.2.8, unknown"], "::1");
    }
}
