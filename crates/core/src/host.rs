//! Names for other machines, as a person lists them.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    str::FromStr,
};

use serde::{Deserialize, Serialize};
use url::Host;

/// Where the usual package managers download from.
const REGISTRIES: &str = "registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io \
    pypi.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com \
    crates.io index.crates.io static.crates.io static.rust-lang.org proxy.golang.org sum.golang.org \
    repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org \
    rubygems.org index.rubygems.org api.nuget.org packagist.org repo.packagist.org repo.hex.pm pub.dev \
    hackage.haskell.org cran.r-project.org cloud.r-project.org";

pub fn is_registry(host: &str) -> bool {
    REGISTRIES.split_whitespace().any(|registry| registry == host)
}

/// A host or all below a domain, on one port or on any.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPattern {
    host: Host,
    is_wildcard: bool,
    port: Option<u16>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a host. Write it like example.com, *.example.com or 10.0.0.5:8080.")]
pub struct BadHost(String);

impl HostPattern {
    pub fn matches(&self, host: &str, port: u16) -> bool {
        self.takes(port)
            && match (&self.host, parse(host)) {
                (Host::Domain(above), Some(Host::Domain(name))) if self.is_wildcard => {
                    name.strip_suffix(above).is_some_and(|below| below.ends_with('.'))
                }
                // Were a person asked about the other spelling, an "always" would open every port.
                (own, Some(other)) => {
                    *own == other || (!self.is_wildcard && is_loopback(own) && is_loopback(&other))
                }
                (_, None) => false,
            }
    }

    /// Whether it spells this address out, which `localhost` does for loopback.
    pub fn names(&self, address: SocketAddr) -> bool {
        let ip = address.ip().to_canonical();
        self.takes(address.port())
            && match &self.host {
                Host::Domain(name) => name == "localhost" && !self.is_wildcard && ip.is_loopback(),
                Host::Ipv4(own) => ip == *own,
                Host::Ipv6(own) => ip == IpAddr::from(*own).to_canonical(),
            }
    }

    /// The address that it spells out, if it does.
    pub fn address(&self) -> Option<IpAddr> {
        match &self.host {
            Host::Domain(name) => (name == "localhost").then_some(Ipv4Addr::LOCALHOST.into()),
            Host::Ipv4(own) => Some((*own).into()),
            Host::Ipv6(own) => Some(IpAddr::from(*own).to_canonical()),
        }
    }

    fn takes(&self, port: u16) -> bool {
        self.port.is_none_or(|own| own == port)
    }
}

pub fn is_loopback(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Domain(name) => name.as_ref() == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.to_canonical().is_loopback(),
    }
}

/// In one spelling, whatever its case, script, brackets or last dot.
fn parse(host: &str) -> Option<Host> {
    let is_plain = |name: &str| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        name.split('.').all(|label| !label.is_empty() && label.bytes().all(is_plain))
    };
    let parsed = host.parse().map(Host::Ipv6).or_else(|_| Host::parse(host.trim_end_matches('.')));
    parsed.ok().filter(|host| !matches!(host, Host::Domain(name) if !is_plain(name)))
}

impl FromStr for HostPattern {
    type Err = BadHost;

    fn from_str(typed: &str) -> Result<Self, BadHost> {
        let text = typed.trim();
        let text = text.split_once("://").map_or(text, |(_, rest)| rest);
        let text = text.split(['/', '?', '#']).next().unwrap_or_default();
        let (text, is_wildcard) = text.strip_prefix("*.").map_or((text, false), |rest| (rest, true));
        let with_port = || {
            let (host, port) = text.rsplit_once(':')?;
            Some((parse(host)?, Some(port.parse().ok()?)))
        };
        match parse(text).map(|host| (host, None)).or_else(with_port) {
            Some((host, port)) if !is_wildcard || matches!(host, Host::Domain(_)) => {
                Ok(Self { host, is_wildcard, port })
            }
            _ => Err(BadHost(typed.into())),
        }
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_wildcard { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl TryFrom<String> for HostPattern {
    type Error = BadHost;

    fn try_from(text: String) -> Result<Self, BadHost> {
        text.parse()
    }
}

impl From<HostPattern> for String {
    fn from(pattern: HostPattern) -> Self {
        pattern.to_string()
    }
}
