//! One HTTP request, to addresses that the gate has passed and to no others.

use std::{error::Error, fmt::Display, future, io, io::Read, iter, net::SocketAddr, time::Duration};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use reqwest::{
    Client, ClientBuilder, RequestBuilder, Response,
    dns::{Addrs, Name, Resolve, Resolving},
    header::{ACCEPT_ENCODING, CONTENT_ENCODING},
    redirect::Policy,
};
use tokio::task::spawn_blocking;
use url::Url;
use workstead_agent::tools::Output;
use workstead_sandbox::{Boundaries, Gate, Refusal};

const MAX_URL_BYTES: usize = 8000;
/// Both as sent and as unpacked.
const MAX_BODY_BYTES: usize = 25 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// From when the gate has answered, which may take a person hours, to the body's last byte.
const TIMEOUT: Duration = Duration::from_mins(1);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    pub fn new(cause: impl Display) -> Self {
        Self::Other(cause.to_string())
    }

    pub fn for_tenant(self) -> Self {
        if let Self::Refused(refusal) = self { refusal.for_tenant().into() } else { self }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::new("The server took too long to answer.");
        }
        let causes = iter::successors(Some(&error as &dyn Error), |error| (*error).source());
        Self::new(format!("The request failed: {}.", causes.last().unwrap_or(&error)))
    }
}

impl From<Failure> for Output {
    fn from(failure: Failure) -> Self {
        let blocked_hosts = match &failure {
            Failure::Refused(refusal) => refusal.blocked_host().map(Into::into).into_iter().collect(),
            Failure::Other(_) => Vec::new(),
        };
        Self { is_error: true, blocked_hosts, ..failure.to_string().into() }
    }
}

/// Sends what `request` makes of `url`. It follows no redirect.
pub(crate) async fn send(
    boundaries: &Boundaries,
    gate: &dyn Gate,
    url: &Url,
    request: impl FnOnce(&Client, Url) -> RequestBuilder,
) -> Result<Response, Failure> {
    let ("http" | "https", Some(host), Some(port)) =
        (url.scheme(), url.host_str(), url.port_or_known_default())
    else {
        return Err(Failure::new("Only http:// and https:// addresses can be fetched."));
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Failure::new("An address may hold no user name or password."));
    }
    if url.as_str().len() > MAX_URL_BYTES {
        return Err(Failure::new(format!("An address may have {MAX_URL_BYTES} bytes at most.")));
    }
    let (passed, is_tls) = (boundaries.public_addresses(gate, host, port).await?, url.scheme() == "https");
    // A client serves one request, so no connection outlasts the gate's answer.
    let build = move || pinned(passed, is_tls).redirect(Policy::none()).timeout(TIMEOUT).build();
    let client = spawn_blocking(build).await.map_err(Failure::new)??;
    Ok(request(&client, url.clone()).header(ACCEPT_ENCODING, "gzip").send().await?)
}

/// For a client that takes every name to these addresses. Building it blocks.
pub(crate) fn pinned(passed: Vec<SocketAddr>, is_tls: bool) -> ClientBuilder {
    // This fails only if the process has chosen its cryptography already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, which no site requires")]
    drop(rustls::crypto::ring::default_provider().install_default());
    let builder = Client::builder()
        .user_agent(concat!("workstead/", env!("CARGO_PKG_VERSION")))
        // A proxy would look the name up anew.
        .no_proxy()
        .dns_resolver(Passed(passed))
        .connect_timeout(CONNECT_TIMEOUT);
    if is_tls { builder } else { builder.tls_certs_only([]) }
}

/// Answers every lookup, since a second real one could lead elsewhere than the one that was checked.
struct Passed(Vec<SocketAddr>);

impl Resolve for Passed {
    fn resolve(&self, _: Name) -> Resolving {
        Box::pin(future::ready(Ok(Box::new(self.0.clone().into_iter()) as Addrs)))
    }
}

/// The whole body, unpacked.
pub(crate) async fn body(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        check_size(bytes.len() + chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    let encoding = response.headers().get(CONTENT_ENCODING).filter(|_| !bytes.is_empty());
    let packed = io::Cursor::new(bytes);
    let unpacker: Box<dyn Read + Send> =
        match encoding.map(|name| name.as_bytes().to_ascii_lowercase()).as_deref() {
            None | Some(b"identity") => return Ok(packed.into_inner()),
            Some(b"gzip" | b"x-gzip") => Box::new(MultiGzDecoder::new(packed)),
            Some(b"deflate") => Box::new(ZlibDecoder::new(packed)),
            Some(_) => return Err(Failure::new("The answer is compressed in a way that was not asked for.")),
        };
    let unpack = || {
        let mut bytes = Vec::new();
        let read = unpacker.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut bytes);
        check_size(read.map_err(|error| Failure::new(format!("The answer is damaged: {error}.")))?)?;
        Ok(bytes)
    };
    spawn_blocking(unpack).await.map_err(Failure::new)?
}

fn check_size(bytes: usize) -> Result<(), Failure> {
    if bytes > MAX_BODY_BYTES {
        return Err(Failure::new(format!("The answer is over the limit of {} MB.", MAX_BODY_BYTES >> 20)));
    }
    Ok(())
}
