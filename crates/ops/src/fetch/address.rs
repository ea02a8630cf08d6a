//! Which addresses are private, and which of those the user has named. No I/O.

use std::net::{IpAddr, Ipv4Addr};

use kioku_config::HostPort;
use reqwest::Url;

const LOCALHOST: &str = "localhost";
const PRIVATE_DOMAINS: [&str; 5] = [".localhost", ".local", ".internal", ".lan", ".home.arpa"];

pub struct Named {
    configured: Vec<HostPort>,
    written: Vec<HostPort>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    Public,
    Private,
    /// Loopback, and link-local, where a cloud keeps a machine's credentials.
    Local,
}

impl Named {
    pub fn new<'a>(configured: &[HostPort], messages: impl IntoIterator<Item = &'a str>) -> Self {
        let is_gap = |c: char| !c.is_ascii_graphic() || "\"'`<>(),;=".contains(c);
        let words = messages.into_iter().flat_map(|text| text.split(is_gap));
        Self { configured: configured.to_vec(), written: words.filter_map(endpoint_in).collect() }
    }

    /// Whether `url` may be fetched from `address`, which its host resolved to. None is a host that only a proxy knows.
    pub fn allows(&self, url: &Url, address: Option<IpAddr>) -> bool {
        let (host, port) = (url.host_str().unwrap_or_default().trim_end_matches('.'), url.port_or_known_default());
        let address = address.map(|address| address.to_canonical());
        let reach = address.map_or_else(|| reach_of_name(host), reach_of);
        let is_loopback =
            |address: IpAddr| address == Ipv4Addr::LOCALHOST || address.is_loopback() && address.is_ipv6();
        let is_address = |named: &HostPort| match (literal(&named.host), address) {
            (_, None) => false,
            (Some(own), Some(address)) => own == address || is_loopback(own) && is_loopback(address),
            (None, Some(address)) => named.host == LOCALHOST && is_loopback(address),
        };
        // Whoever owns a name decides where it leads, so one in a message opens nothing on this machine.
        let may_lead_there = reach == Reach::Private || host.ends_with(".localhost");
        let is_configured = |named: &HostPort| {
            named.port.is_none_or(|own| port == Some(own)) && (is_address(named) || named.host == host)
        };
        let is_written = |named: &HostPort| {
            named.port.map_or(matches!(port, Some(80 | 443)), |own| port == Some(own))
                && (is_address(named) || named.host == host && may_lead_there)
        };
        reach == Reach::Public || self.configured.iter().any(is_configured) || self.written.iter().any(is_written)
    }
}

/// The place that one word of a message names. Prose such as `router` or `10.5` names none.
fn endpoint_in(word: &str) -> Option<HostPort> {
    let (scheme, rest) = word.split_once("://").map_or((None, word), |(scheme, rest)| (Some(scheme), rest));
    let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?.trim_end_matches(['.', ':', '!', '*']);
    if scheme.is_none() && !authority.contains(['.', ':']) && authority != LOCALHOST {
        return None;
    }
    let endpoint = HostPort::try_from(authority.to_owned()).ok()?;
    let is_spelled_out = endpoint.host.parse::<Ipv4Addr>().is_err() || authority.starts_with(&endpoint.host);
    is_spelled_out.then_some(endpoint)
}

fn literal(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

fn reach_of_name(host: &str) -> Reach {
    let is_private = !host.contains('.') || PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain));
    if is_private { Reach::Private } else { Reach::Public }
}

fn reach_of(address: IpAddr) -> Reach {
    let inner = |high: u16, low: u16| reach_of(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(address) => match address.octets() {
            [0 | 127, ..] | [169, 254, ..] => Reach::Local,
            [10 | 224.., ..] | [100, 64..=127, ..] | [172, 16..=31, ..] | [192, 168, ..] => Reach::Private,
            // Reserved for protocols, examples and benchmarks.
            [192, 0, 0 | 2, _] | [198, 18 | 19, ..] | [198, 51, 100, _] | [203, 0, 113, _] => Reach::Private,
            _ => Reach::Public,
        },
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 lead to the IPv4 address inside them.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => inner(high, low),
            [0 | 0xfe80..=0xfebf, ..] => Reach::Local,
            // Teredo, and examples.
            [0x2001, 0 | 0xdb8, ..] => Reach::Private,
            [0x2000..=0x3fff, ..] => Reach::Public,
            _ => Reach::Private,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An empty `resolved` is the URL's own address, or none for a name.
    fn allows(configured: &[&str], message: &str, url: &str, resolved: &str) -> bool {
        let configured: Vec<HostPort> = configured.iter().map(|text| text.to_string().try_into().unwrap()).collect();
        let url = Url::parse(url).unwrap();
        Named::new(&configured, [message]).allows(&url, literal(resolved).or(literal(url.host_str().unwrap())))
    }

    #[test]
    fn only_public_addresses_need_no_naming() {
        let private = "127.0.0.1 127.9.9.9 127.1 2130706433 0x7f.1 0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 \
            169.254.7.7 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 [::1] [::] [::ffff:10.0.0.1] [::10.0.0.1] \
            [fe80::1] [fd00::1] [ff02::1] [64:ff9b::a00:1] [2002:7f00:1::] wiki printer.local db.internal.";
        for host in private.split_whitespace() {
            assert!(!allows(&[], "", &format!("http://{host}/"), ""), "{host}");
        }
        for host in "11.0.0.1 172.32.0.1 100.128.0.1 [2600::1] [::ffff:11.0.0.1] [64:ff9b::b00:1] a.example".split(' ')
        {
            assert!(allows(&[], "", &format!("http://{host}/"), ""), "{host}");
        }
        assert!(!allows(&[], "", "https://a.example/", "10.0.0.1"));
    }

    #[test]
    fn a_message_opens_just_the_place_that_it_names() {
        for (message, url, resolved, is_allowed) in [
            ("See [it](http://localhost:3000/a).", "http://localhost:3000/b", "::1", true),
            ("localhost:3000を見て", "http://127.0.0.1:3000/", "", true),
            ("is it on 127.0.0.1:3000?", "http://localhost:3000/", "::1", true),
            ("curl http://me:pw@[fd00::1]:81", "http://[fd00::1]:81/", "", true),
            ("Read Wiki.Corp.example.", "https://wiki.corp.example/", "10.0.0.1", true),
            ("http://wiki/", "http://wiki/", "", true),
            ("localhost:3000", "http://localhost:3001/", "127.0.0.1", false),
            ("localhost", "http://localhost:2375/", "127.0.0.1", false),
            ("10.0.0.12", "http://10.0.0.1/", "", false),
            ("version 10.5 or 0", "http://10.0.0.5/", "", false),
            ("mend the router", "http://router/", "192.168.0.1", false),
            ("https://a.example", "https://a.example/", "127.0.0.1", false),
            ("https://a.example", "https://a.example/", "169.254.7.7", false),
        ] {
            assert_eq!(allows(&[], message, url, resolved), is_allowed, "{message}: {url}");
        }
    }

    #[test]
    fn the_configuration_opens_a_host_or_one_of_its_ports() {
        let configured = ["App.test", "[::1]:8080"];
        assert!(allows(&configured, "", "http://app.test:9/", "127.0.0.1"));
        assert!(allows(&configured, "", "http://[::1]:8080/", ""));
        assert!(!allows(&configured, "", "http://[::1]:8081/", ""));
        assert!(!allows(&configured, "", "http://other.app.test/", "10.0.0.1"));
        for wrong in ["http://localhost", "*.corp", "10.0.0.0/8", "", "a:70000"] {
            assert!(HostPort::try_from(wrong.to_owned()).is_err(), "{wrong}");
        }
    }
}
