//! URLs that lead to this machine, and the addresses behind them.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

const V4: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const V6: IpAddr = IpAddr::V6(Ipv6Addr::LOCALHOST);
const LOCALHOST: &str = "localhost";

/// An http or https URL with a loopback host, in printable ASCII.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct LocalUrl {
    is_secure: bool,
    host: Host,
    port: Option<u16>,
    /// The path, query and fragment.
    rest: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Host {
    Name(String),
    Address(IpAddr),
}

impl Host {
    fn parse(text: &str) -> Option<Self> {
        if is_local_name(text.as_bytes()) {
            let is_label = |label: &str| !label.is_empty() && label.bytes().all(is_host_byte);
            return text.split('.').all(is_label).then(|| Self::Name(text.to_ascii_lowercase()));
        }
        let address = match text.strip_prefix('[') {
            Some(bracketed) => IpAddr::V6(bracketed.strip_suffix(']')?.parse().ok()?),
            None => IpAddr::V4(text.parse().ok()?),
        };
        loopback_for(address).map(Self::Address)
    }
}

pub fn is_host_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_')
}

pub fn is_local_name(host: &[u8]) -> bool {
    host.split_last_chunk::<{ LOCALHOST.len() }>().is_some_and(|(before, last)| {
        matches!(before, [] | [.., b'.']) && last.eq_ignore_ascii_case(LOCALHOST.as_bytes())
    })
}

/// The loopback address by which a socket bound to `address` is reached, if there is one.
fn loopback_for(address: IpAddr) -> Option<IpAddr> {
    match address {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Some(V4),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Some(V6),
        _ => address.is_loopback().then_some(address),
    }
}

impl LocalUrl {
    pub fn port(&self) -> u16 {
        self.port.unwrap_or(if self.is_secure { 443 } else { 80 })
    }

    /// Where its server may be. No name is looked up, so these are always loopback addresses.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.hosts().into_iter().map(|host| SocketAddr::new(host, self.port())).collect()
    }

    /// A request for its page, unless that takes TLS. The query is left out, since it may hold a
    /// token that works only once.
    pub fn http_request(&self) -> Option<String> {
        let origin = Self { rest: String::new(), ..self.clone() }.to_string();
        let host = origin.strip_prefix("http://")?;
        let path = self.rest.split(['?', '#']).next().filter(|path| path.starts_with('/'));
        let headers = format!("Host: {host}\r\nUser-Agent: xjob\r\nConnection: close");
        Some(format!("GET {} HTTP/1.1\r\n{headers}\r\n\r\n", path.unwrap_or("/")))
    }

    fn hosts(&self) -> Vec<IpAddr> {
        match self.host {
            Host::Name(_) => vec![V4, V6],
            Host::Address(address) => vec![address],
        }
    }

    /// This URL, with another host if its own would miss the server that listens on its port.
    pub fn reaching(&self, listening: &[SocketAddr]) -> Self {
        let on_port = listening.iter().filter(|address| address.port() == self.port());
        let bound: Vec<IpAddr> = on_port.map(|address| address.ip().to_canonical()).collect();
        let Some(sure) = bound.iter().copied().find_map(loopback_for) else { return self.clone() };
        let tried = match &self.host {
            Host::Name(name) if name == LOCALHOST => localhost_addresses(),
            // Browsers and curl resolve the names below localhost themselves, to both families.
            _ => self.hosts(),
        };
        if tried.iter().any(|&host| bound.iter().any(|&bound| accepts(bound, host))) {
            return self.clone();
        }
        Self { host: Host::Address(sure), ..self.clone() }
    }

    /// The host and the port stay, since they are needed to reach the server.
    #[must_use]
    pub fn masked(self, mask: impl Fn(&str) -> String) -> Self {
        let (whole, rest) = (self.to_string(), mask(&self.rest));
        let begins_in_origin = rest == self.rest && !rest.is_empty() && mask(&whole) != whole;
        Self {
            rest: if begins_in_origin || rest.starts_with('*') { "/***".into() } else { rest },
            ..self
        }
    }

    pub(crate) fn has_origin_of(&self, other: &Self) -> bool {
        (self.is_secure, self.port(), &self.host) == (other.is_secure, other.port(), &other.host)
    }
}

fn accepts(bound: IpAddr, host: IpAddr) -> bool {
    bound == host || bound.is_unspecified() && bound.is_ipv4() == host.is_ipv4()
}

/// From the hosts file, because the system's resolver may block on the network.
fn localhost_addresses() -> Vec<IpAddr> {
    let hosts = std::fs::read_to_string("/etc/hosts").unwrap_or_default();
    let address_in = |line: &str| {
        let mut words = line.split('#').next()?.split_ascii_whitespace();
        let address = words.next()?;
        words.any(|name| name == LOCALHOST).then(|| address.parse().ok())?
    };
    let listed: Vec<IpAddr> = hosts.lines().filter_map(address_in).collect();
    if listed.is_empty() { vec![V4] } else { listed }
}

fn parse(text: &str) -> Option<LocalUrl> {
    let (scheme, after) = text.split_once("://")?;
    let is_secure = scheme.eq_ignore_ascii_case("https");
    if !(is_secure || scheme.eq_ignore_ascii_case("http"))
        || !after.bytes().all(|byte| byte.is_ascii_graphic())
    {
        return None;
    }
    let (authority, rest) = after.split_at(after.find(['/', '?', '#']).unwrap_or(after.len()));
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, digits)) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            (host, Some(digits.parse().ok().filter(|&port| port != 0)?))
        }
        _ => (authority, None),
    };
    Some(LocalUrl { is_secure, host: Host::parse(host)?, port, rest: rest.to_owned() })
}

impl FromStr for LocalUrl {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text).ok_or("expected an http or https URL with a loopback host")
    }
}

impl fmt::Display for LocalUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_secure { "https://" } else { "http://" })?;
        match &self.host {
            Host::Name(name) => f.write_str(name)?,
            Host::Address(IpAddr::V4(address)) => write!(f, "{address}")?,
            Host::Address(IpAddr::V6(address)) => write!(f, "[{address}]")?,
        }
        if let Some(port) = self.port {
            write!(f, ":{port}")?;
        }
        f.write_str(&self.rest)
    }
}

impl TryFrom<String> for LocalUrl {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<LocalUrl> for String {
    fn from(url: LocalUrl) -> Self {
        url.to_string()
    }
}
