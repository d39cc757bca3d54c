//! Finds out who is calling.
//!
//! There are no cookies. Browsers send a cookie for `localhost` to every port, which would hand it to any
//! development server on the machine.

use std::time::Duration;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use futures::future::BoxFuture;
use workstead_app::{App, access::fingerprint};
use workstead_core::record::Caller;

use crate::{Problem, Server, problem::Result};

const RECHECK_EVERY: Duration = Duration::from_secs(2);

/// The token as it was sent, not yet checked.
pub(crate) struct Bearer(pub String);

/// The use cases, and the caller to pass them.
pub(crate) struct Auth(pub App, pub Caller);

impl FromRequestParts<Server> for Bearer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Server) -> Result<Self> {
        let text = |name| parts.headers.get(name)?.to_str().ok();
        let in_header = || {
            text(header::AUTHORIZATION)?
                .split_once(' ')
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        };
        // A browser can set no other header on a WebSocket.
        let in_protocol = || {
            text(header::SEC_WEBSOCKET_PROTOCOL)?
                .split(',')
                .find_map(|name| name.trim().strip_prefix("bearer."))
        };
        let token = in_header().map(|(_, token)| token.trim()).or_else(in_protocol).ok_or_else(|| {
            let detail = "Send `Authorization: Bearer TOKEN`. `workstead token create` makes a token.";
            Problem::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
        })?;
        Ok(Self(token.into()))
    }
}

impl FromRequestParts<Server> for Auth {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let Bearer(token) = Bearer::from_request_parts(parts, server).await?;
        Ok(Self(server.app.clone(), server.caller(&token).await?))
    }
}

/// Ends once the request's token is no longer good, which is when a stream that it opened must end too.
pub(crate) struct Revoked(pub BoxFuture<'static, ()>);

impl FromRequestParts<Server> for Revoked {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let (Bearer(token), server) = (Bearer::from_request_parts(parts, server).await?, server.clone());
        Ok(Self(Box::pin(async move {
            loop {
                tokio::time::sleep(RECHECK_EVERY).await;
                if server.caller(&token).await.is_err() {
                    return;
                }
            }
        })))
    }
}

impl Server {
    async fn caller(&self, token: &str) -> Result<Caller> {
        let is_local = fingerprint(token) == *self.local_token;
        Ok(if is_local { self.app.install_owner() } else { self.app.authenticate(token).await? })
    }
}
