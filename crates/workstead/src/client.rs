//! Calls the API: the running server's if there is one, else the same router in this process.

use std::{path::Path, sync::OnceLock};

use anyhow::{Context, Result};
use axum::{
    body::{self, Body, Bytes},
    http::{Method, Request, header},
};
use futures::{Stream, TryStreamExt};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde::{Serialize, de::DeserializeOwned};
use sse_stream::SseStream;
use tokio_util::io::ReaderStream;
use tower::ServiceExt;
use url::form_urlencoded;
use workstead_app::{Config, Page};
use workstead_core::{admission::RunLimits, record::Workspace};
use workstead_server::{API, Problem};

use crate::{install::Install, rendezvous::Address, settings::Settings};

pub const SERVER_GONE: &str =
    "The server went away. A run that was under way goes on when it is started again.";

pub struct Client {
    way: Way,
    /// Once it is set, every request names it. Until then the server goes by the id in the path.
    workspace: OnceLock<String>,
}

enum Way {
    Server { address: Address, http: Box<legacy::Client<HttpConnector, Body>> },
    Embedded(Install),
}

/// Makes any text safe as one segment of a path, or one value of a query.
pub fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

impl Client {
    pub async fn connect(data: &Path) -> Result<Self> {
        if let Some(address) = Address::find(data)? {
            return Ok(Self::to(address));
        }
        let Settings { app, temporal, .. } = Settings::read(data)?;
        // Nobody would start this one run when its turn came.
        let app = Config { run_limits: RunLimits::default(), ..app };
        Ok(Self::by(Way::Embedded(Install::open(app, temporal).await?)))
    }

    pub fn to(address: Address) -> Self {
        Self::by(Way::Server {
            address,
            http: Box::new(legacy::Client::builder(TokioExecutor::new()).build_http()),
        })
    }

    fn by(way: Way) -> Self {
        Self { way, workspace: OnceLock::new() }
    }

    /// Works in this workspace from now on, unless one has been chosen.
    pub fn enter(&self, workspace: &str) {
        self.workspace.get_or_init(|| workspace.into());
    }

    /// [`Self::enter`]s the workspace that an id or a real path belongs to. True if that is a move from the personal one.
    pub async fn enter_holder(&self, key: &str) -> Result<bool> {
        if self.workspace.get().is_some() {
            return Ok(false);
        }
        let found: Page<Workspace> = self.get(&format!("/workspaces?holding={}", encoded(key))).await?;
        Ok(found
            .items
            .first()
            .inspect(|holder| self.enter(&holder.slug))
            .is_some_and(|holder| !holder.is_personal))
    }

    pub async fn close(self) {
        if let Way::Embedded(install) = self.way {
            install.leave().await;
        }
    }

    /// Returns only if a run in this process cannot go on. A server would keep trying by itself.
    pub async fn stalled(&self) -> anyhow::Error {
        match &self.way {
            Way::Server { .. } => std::future::pending().await,
            Way::Embedded(install) => anyhow::Error::msg(install.engine.stalled().await),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        parsed(self.request(Method::GET, path, Body::empty()).await?).await
    }

    pub async fn get_bytes(&self, path: &str) -> Result<Bytes> {
        whole(self.request(Method::GET, path, Body::empty()).await?).await
    }

    /// For what may be too large to hold.
    pub async fn download(&self, path: &str) -> Result<body::BodyDataStream> {
        Ok(self.request(Method::GET, path, Body::empty()).await?.into_data_stream())
    }

    /// Every page of a list. `filter` is a query, or empty.
    pub async fn list<T: DeserializeOwned>(&self, path: &str, filter: &str) -> Result<Page<T>> {
        let mut all: Page<T> = self.get(&format!("{path}?{filter}")).await?;
        while let Some(next) = all.next.take() {
            let page: Page<T> =
                self.get(&format!("{path}?{filter}&limit=500&after={}", encoded(&next))).await?;
            all.items.extend(page.items);
            all.next = page.next;
        }
        Ok(all)
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.post_bytes(path, serde_json::to_vec(body)?).await
    }

    pub async fn post_bytes<T: DeserializeOwned>(&self, path: &str, bytes: Vec<u8>) -> Result<T> {
        parsed(self.request(Method::POST, path, bytes.into()).await?).await
    }

    pub async fn post_for_bytes(&self, path: &str, body: &impl Serialize) -> Result<Bytes> {
        whole(self.request(Method::POST, path, serde_json::to_vec(body)?.into()).await?).await
    }

    /// In flat memory.
    pub async fn post_file<T: DeserializeOwned>(&self, path: &str, file: std::fs::File) -> Result<T> {
        let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 256 << 10);
        parsed(self.request(Method::POST, path, Body::from_stream(chunks)).await?).await
    }

    pub async fn patch<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        parsed(self.request(Method::PATCH, path, serde_json::to_vec(body)?.into()).await?).await
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.put_bytes(path, serde_json::to_vec(body)?).await
    }

    pub async fn put_bytes<T: DeserializeOwned>(&self, path: &str, bytes: Vec<u8>) -> Result<T> {
        parsed(self.request(Method::PUT, path, bytes.into()).await?).await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        parsed(self.request(Method::DELETE, path, Body::empty()).await?).await
    }

    pub async fn events<T: DeserializeOwned>(
        &self,
        path: &str,
    ) -> Result<impl Stream<Item = Result<T>> + use<T>> {
        let events = SseStream::new(self.request(Method::GET, path, Body::empty()).await?);
        Ok(events
            .map_err(gone)
            .try_filter_map(async |event| Ok(event.data.as_deref().map(serde_json::from_str).transpose()?)))
    }

    /// A refusal comes back as its [`Problem`].
    async fn request(&self, method: Method, path: &str, body: Body) -> Result<Body> {
        let path = match self.workspace.get() {
            Some(key) => {
                format!("{path}{}workspace={}", if path.contains('?') { '&' } else { '?' }, encoded(key))
            }
            None => path.into(),
        };
        let (uri, token) = match &self.way {
            Way::Server { address, .. } => (format!("http://{}{API}{path}", address.socket), &address.token),
            Way::Embedded(install) => (path, &install.token),
        };
        let request = Request::builder().method(method).uri(uri);
        let request = request.header(header::AUTHORIZATION, format!("Bearer {token}")).body(body)?;
        let response = match &self.way {
            Way::Server { http, .. } => http.request(request).await.map_err(gone)?.map(Body::new),
            Way::Embedded(install) => install.api.clone().oneshot(request).await?,
        };
        if response.status().is_success() {
            Ok(response.into_body())
        } else {
            Err(parsed::<Problem>(response.into_body()).await?.into())
        }
    }
}

/// How a connection broke says nothing that a person can use.
fn gone<E>(_: E) -> anyhow::Error {
    anyhow::Error::msg(SERVER_GONE)
}

async fn whole(body: Body) -> Result<Bytes> {
    body::to_bytes(body, usize::MAX).await.map_err(gone)
}

/// An answer with no content is `()`.
async fn parsed<T: DeserializeOwned>(body: Body) -> Result<T> {
    let bytes = whole(body).await?;
    serde_json::from_slice(if bytes.is_empty() { b"null" } else { &bytes })
        .context("The running server is of another version. Restart it")
}
