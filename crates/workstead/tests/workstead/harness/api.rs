use futures::{StreamExt, stream::BoxStream};
use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::Value;
use sse_stream::{Sse, SseStream};

use super::{Install, Json, patiently};

/// Paths are under `/api/v1`. `get`, `post`, `patch`, `put` and `delete` must succeed.
impl Install {
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.visit(method, &format!("/api/v1{path}"))
    }

    /// For a path outside the API.
    pub fn visit(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.origin))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.token)
    }

    /// To any server of the install.
    pub fn request_at(&self, origin: &str, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{origin}/api/v1{path}")).bearer_auth(&self.token)
    }

    pub async fn attempt(&self, method: Method, path: &str, body: Value) -> Answer {
        let request = self.request(method, path);
        Answer::to(if body.is_null() { request } else { request.json(&body) }).await
    }

    pub async fn get(&self, path: &str) -> Value {
        self.attempt(Method::GET, path, Value::Null).await.ok()
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.attempt(Method::POST, path, body).await.ok()
    }

    pub async fn patch(&self, path: &str, body: Value) -> Value {
        self.attempt(Method::PATCH, path, body).await.ok()
    }

    pub async fn put(&self, path: &str, body: Value) -> Value {
        self.attempt(Method::PUT, path, body).await.ok()
    }

    pub async fn delete(&self, path: &str) {
        self.attempt(Method::DELETE, path, Value::Null).await.ok();
    }

    /// Every method and path in the OpenAPI document, so that a new route is tested without being named.
    pub async fn routes(&self) -> Vec<(Method, String)> {
        let mut routes = Vec::new();
        for (path, operations) in self.get("/openapi.json").await["paths"].as_object().unwrap() {
            let methods = operations.as_object().unwrap().keys();
            routes.extend(methods.map(|method| (method.to_uppercase().parse().unwrap(), path.clone())));
        }
        assert!(routes.contains(&(Method::POST, "/chats".into())), "{routes:?}");
        routes
    }

    /// A chat's event stream, from its start.
    pub async fn follow(&self, chat: &str) -> Events {
        Events::open(self.request(Method::GET, &format!("/chats/{chat}/events"))).await
    }
}

#[derive(Debug)]
pub struct Answer {
    pub url: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = patiently("an answer", request.send()).await.unwrap();
        let (url, status, headers) =
            (response.url().to_string(), response.status().as_u16(), response.headers().clone());
        Self { url, status, headers, body: patiently("a body", response.text()).await.unwrap() }
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{} {}: {}", self.status, self.url, self.body);
        if self.status == 204 { Value::Null } else { serde_json::from_str(&self.body).unwrap() }
    }

    /// Checks that this is a problem document with this status and code, and returns its detail.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let problem = self.problem();
        assert_eq!((self.status, problem["code"].text()), (status, code), "{}: {problem}", self.url);
        problem["detail"].text().into()
    }

    #[track_caller]
    pub fn problem(&self) -> Value {
        let media_type = self.headers.get("content-type");
        assert!(media_type.is_some_and(|it| it == "application/problem+json"), "{self:#?}");
        serde_json::from_str(&self.body).unwrap()
    }
}

/// A stream of server-sent events.
pub struct Events {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// What a browser would send as `Last-Event-ID`.
    pub last_id: String,
}

impl Events {
    pub async fn open(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap().error_for_status().unwrap();
        Self { stream: SseStream::new(reqwest::Body::from(response)).boxed(), last_id: String::new() }
    }

    /// The frames up to and including the next one of this type.
    pub async fn until(&mut self, kind: &str) -> Vec<Value> {
        let mut frames = Vec::<Value>::new();
        while frames.last().is_none_or(|last| last["type"] != kind) {
            let Sse { id, data, .. } = patiently(kind, self.stream.next()).await.unwrap().unwrap();
            if let Some(id) = id {
                self.last_id = id;
            }
            frames.extend(data.map(|data| serde_json::from_str(&data).unwrap()));
        }
        frames
    }
}
