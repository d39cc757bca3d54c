//! Connections to providers.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method};
use reqwest::Response;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::endpoint::is_loopback;
use crate::{Error, ErrorKind, Failed, Model, Provider};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A model that reasons unseen, or reads a long prompt on a CPU, sends nothing for minutes.
const SILENCE_TIMEOUT: Duration = Duration::from_mins(10);
/// The most that is read of an error, a list of models or one event of a stream.
pub(crate) const MAX_DOCUMENT_BYTES: usize = 16 << 20;

/// The way to every provider. Clones share their connections.
#[derive(Debug, Clone)]
pub struct Client {
    silence: Duration,
    confinement: Option<Confinement>,
    /// Indexed by "uses TLS" and by [`Way`], and built at first use.
    pools: Arc<[[OnceLock<reqwest::Client>; 3]; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Usual,
    Loopback,
    Confined,
}

/// Which addresses are public. Each connection's own lookup passes it, so a name cannot change its mind.
#[derive(Debug, Clone, Copy)]
struct Confinement(fn(IpAddr) -> bool);

const NOT_PUBLIC: &str =
    "is on the server or a private network. Only the install's owner can set such an address";

impl Confinement {
    /// An address that is spelled out is never looked up.
    fn admits(self, url: &Url) -> bool {
        match url.host() {
            Some(Host::Ipv4(address)) => self.0(address.into()),
            Some(Host::Ipv6(address)) => self.0(address.into()),
            _ => true,
        }
    }
}

impl Resolve for Confinement {
    fn resolve(&self, name: Name) -> Resolving {
        let Self(is_public) = *self;
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<_> = found.filter(|address| is_public(address.ip())).collect();
            if public.is_empty() {
                return Err(format!("it {NOT_PUBLIC}").into());
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

impl Default for Client {
    fn default() -> Self {
        Self::new()
    }
}

impl Client {
    pub fn new() -> Self {
        Self::with_silence_timeout(SILENCE_TIMEOUT)
    }

    /// A client that gives up on a provider which sends nothing for this long.
    pub fn with_silence_timeout(silence: Duration) -> Self {
        Self { silence, confinement: None, pools: Arc::default() }
    }

    /// A client that connects to public addresses alone, and through no proxy. Clones share their connections, so
    /// they must all be given the same rule.
    #[must_use]
    pub fn confined(&self, is_public: fn(IpAddr) -> bool) -> Self {
        Self { confinement: Some(Confinement(is_public)), ..self.clone() }
    }

    /// A model for one run. Calls with the same `cache_key` are routed to the same prompt cache.
    pub fn model(&self, provider: &Provider, name: &str, cache_key: &str) -> Model {
        Model::new(self.clone(), provider.clone(), name, cache_key)
    }

    /// Posts `body`, or with none makes a GET request. Any status but success is an error.
    pub(crate) async fn send(
        &self,
        provider: &Provider,
        url: Url,
        headers: HeaderMap,
        body: Option<Bytes>,
    ) -> Result<Response, Error> {
        provider
            .accepted(self.exchange(provider, url, headers, body).await.map_err(|failed| failed.error)?)
            .await
    }

    /// [`Self::send`] with any status. A failure says whether the request may have arrived.
    pub(crate) async fn exchange(
        &self,
        provider: &Provider,
        url: Url,
        headers: HeaderMap,
        body: Option<Bytes>,
    ) -> Result<Response, Failed> {
        let unsent = |cause, detail: &str| Failed {
            error: provider.error(ErrorKind::Rejected, cause, detail),
            had_begun: false,
        };
        if self.confinement.is_some_and(|confinement| !confinement.admits(&url)) {
            return Err(unsent(NOT_PUBLIC, ""));
        }
        let pool = self.pool(&url).map_err(|error| {
            let detail = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
            unsent("cannot be reached without the system's CA certificates", &detail)
        })?;
        let mut request = reqwest::Request::new(if body.is_some() { Method::POST } else { Method::GET }, url);
        *request.headers_mut() = headers;
        *request.body_mut() = body.map(Into::into);
        let sent = pool.execute(request).await;
        sent.map_err(|error| Failed { had_begun: !error.is_connect(), error: provider.network_error(error) })
    }

    fn pool(&self, url: &Url) -> reqwest::Result<&reqwest::Client> {
        let way = match url.host() {
            _ if self.confinement.is_some() => Way::Confined,
            Some(host) if is_loopback(&host) => Way::Loopback,
            _ => Way::Usual,
        };
        let tls = url.scheme() == "https";
        let pool = &self.pools[usize::from(tls)][way as usize];
        if let Some(built) = pool.get() {
            return Ok(built);
        }
        // This fails only if the process has chosen its cryptography already.
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, which no provider requires")]
        drop(rustls::crypto::ring::default_provider().install_default());
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("workstead/", env!("CARGO_PKG_VERSION")))
            // A redirect would carry the key to wherever it points.
            .redirect(reqwest::redirect::Policy::none())
            .tcp_nodelay(true)
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(self.silence);
        if !tls {
            // Loading the system's certificates takes longer than a whole call to a local server.
            builder = builder.tls_certs_only([]);
        }
        if way != Way::Usual {
            builder = builder.no_proxy();
        }
        if let Some(confinement) = self.confinement {
            builder = builder.dns_resolver(confinement);
        }
        let built = builder.build()?;
        Ok(pool.get_or_init(|| built))
    }
}

impl Provider {
    /// Any status but success is an error.
    pub(crate) async fn accepted(&self, mut response: Response) -> Result<Response, Error> {
        if response.status().is_success() {
            return Ok(response);
        }
        // The status still tells the cause when the body is lost.
        let body = read_document(self, &mut response).await.unwrap_or_default();
        Err(self.reported_error(Some(response.status()), response.headers(), &body))
    }
}

/// Reads a response that is not a stream.
pub(crate) async fn read_document(provider: &Provider, response: &mut Response) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&read_up_to(provider, response, MAX_DOCUMENT_BYTES).await?).into_owned())
}

pub(crate) async fn read_up_to(
    provider: &Provider,
    response: &mut Response,
    limit: usize,
) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| provider.network_error(error))? {
        body.extend_from_slice(&chunk);
        if body.len() > limit {
            return Err(too_large(provider, limit));
        }
    }
    Ok(body)
}

pub(crate) fn too_large(provider: &Provider, limit: usize) -> Error {
    provider.error(ErrorKind::Rejected, &format!("sent an answer over the limit of {} MiB", limit >> 20), "")
}
