//! axum's extractors, with refusals that are [`Problem`]s.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use workstead_app::{attachment::MAX_ATTACHMENT_BYTES, file::MAX_FILE_BYTES};

use crate::{MAX_BODY_BYTES, Problem, problem::Result};

pub(crate) struct Body(pub Bytes);
pub(crate) struct Json<T>(pub T);
pub(crate) struct Path<T>(pub T);
pub(crate) struct Query<T>(pub T);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        Bytes::from_request(request, state).await.map(Self).map_err(|refusal| match refusal.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                let [body, attachment, file] = [MAX_BODY_BYTES, MAX_ATTACHMENT_BYTES, MAX_FILE_BYTES].map(|bytes| bytes >> 20);
let detail = format!("That is too large. A request may have {body} MB, an attached file {attachment} MB, and any other file {file} MB.");
Problem::new(status, "too-large", detail)
            }
            status => Problem::new(status, "invalid", refusal.body_text()),
        })
    }
}

/// Whatever the `Content-Type`: no request is authorized by a cookie, so a form on another site gains nothing.
impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let Body(bytes) = Body::from_request(request, state).await?;
        let parsed = axum::Json::from_bytes(if bytes.is_empty() { b"{}" } else { &bytes });
        parsed
            .map(|json| Self(json.0))
            .map_err(|refusal| Problem::new(refusal.status(), "invalid", refusal.body_text()))
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let parsed = axum::extract::Path::from_request_parts(parts, state).await;
        let nothing = |_| Problem::new(StatusCode::NOT_FOUND, "not-found", "There is nothing with that id.");
        parsed.map(|path| Self(path.0)).map_err(nothing)
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let parsed = axum::extract::Query::try_from_uri(&parts.uri);
        parsed
            .map(|query| Self(query.0))
            .map_err(|refusal| Problem::new(refusal.status(), "invalid", refusal.body_text()))
    }
}
