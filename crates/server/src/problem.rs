//! Every error, as `application/problem+json`.

use std::{any::Any, fmt};

use axum::{
    Json,
    extract::State,
    http::{HeaderValue, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_app::{Error, ErrorKind};

use crate::{Server, routes};

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

pub(crate) type Result<T> = std::result::Result<T, Problem>;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub status: u16,
    /// For programs, such as `name-taken`.
    pub code: String,
    /// The cause and the fix, for people.
    pub detail: String,
    /// In seconds. It is sent as a header.
    #[serde(skip)]
    pub retry_after: Option<u64>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &str, detail: impl Into<String>) -> Self {
        Self { status: status.as_u16(), code: code.into(), detail: detail.into(), retry_after: None }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

impl From<Error> for Problem {
    fn from(Error { kind, code, detail }: Error) -> Self {
        let status = match kind {
            ErrorKind::Unauthenticated => StatusCode::UNAUTHORIZED,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Throttled { seconds } => {
                let problem = Self::new(StatusCode::TOO_MANY_REQUESTS, &code, detail);
                return Self { retry_after: Some(seconds), ..problem };
            }
            ErrorKind::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            ErrorKind::Unavailable => return Self::new(StatusCode::SERVICE_UNAVAILABLE, &code, detail),
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::error!("{detail}");
        }
        Self::new(status, &code, detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let wait = self.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], wait, Json(self)).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

pub(crate) async fn no_route(State(server): State<Server>, uri: Uri) -> Problem {
    if let (true, Err(why)) = (routes::is_about_publishing(uri.path()), server.app.require_publishing()) {
        return why.into();
    }
    if let (true, Err(why)) = (routes::is_about_projects(uri.path()), server.app.require_projects()) {
        return why.into();
    }
    Problem::new(
        StatusCode::NOT_FOUND,
        "not-found",
        "There is no such route. /api/v1/openapi.json lists them.",
    )
}

pub(crate) async fn wrong_method() -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", "This route does not take that method.")
}

pub(crate) fn panicked(_: Box<dyn Any + Send>) -> Response {
    let detail = "Workstead hit a fault of its own. The server's log has the details.";
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail).into_response()
}
