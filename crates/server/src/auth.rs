//! Finds out who is calling.
//!
//! There are no cookies. Browsers send a cookie for `localhost` to every port, which would hand it to any
//! development server on the machine.

use axum::{
    extract::{FromRequestParts, RawPathParams},
    http::{StatusCode, header, request::Parts},
};
use futures::future::BoxFuture;
use url::form_urlencoded;
use uuid::Uuid;
use workstead_app::{
    App,
    access::{Door, fingerprint},
    member::{self, Subject},
};
use workstead_core::{member::Intent, record::Caller};

use crate::{Problem, Server, problem::Result};

/// The token as it was sent, not yet checked.
pub(crate) struct Bearer(pub String);

/// The use cases, and the caller to pass them: in the workspace that `?workspace=` names, else in the one that
/// the path's first id belongs to, else in their personal one. It refuses a viewer every method but GET.
pub(crate) struct Auth(pub App, pub Caller);

/// [`Auth`], for the few other requests that a viewer may make: those that only read, and those that concern
/// their own password and tokens.
pub(crate) struct AnyRole(pub App, pub Caller);

impl<S: Sync> FromRequestParts<S> for Bearer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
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
        let AnyRole(app, caller) = AnyRole::from_request_parts(parts, server).await?;
        member::permit(&caller, if parts.method.is_safe() { Intent::Look } else { Intent::Change })?;
        Ok(Self(app, caller))
    }
}

impl FromRequestParts<Server> for AnyRole {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let caller = Claim::of(parts, server).await?.check(server).await?;
        parts.extensions.insert(caller);
        Ok(Self(server.app.clone(), caller))
    }
}

/// [`AnyRole`], which also takes a token that is for the path's project alone.
pub(crate) struct AsGuest(pub App, pub Caller);

impl FromRequestParts<Server> for AsGuest {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let claim = Claim { door: Door::Guests, ..Claim::of(parts, server).await? };
        Ok(Self(server.app.clone(), claim.check(server).await?))
    }
}

/// [`Auth`], for a path whose `{org}` must be the caller's.
pub(crate) struct InOrg(pub App, pub Caller);

impl FromRequestParts<Server> for InOrg {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let Auth(app, caller) = Auth::from_request_parts(parts, server).await?;
        app.own_organization(&caller, &parameter(parts, "org").await.unwrap_or_default()).await?;
        Ok(Self(app, caller))
    }
}

/// Ends once the caller could not open the same stream again, or only in another role.
pub(crate) struct Revoked(pub BoxFuture<'static, ()>);

impl FromRequestParts<Server> for Revoked {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let (claim, server) = (Claim::of(parts, server).await?, server.clone());
        let subject = match parameter(parts, "folder").await {
            Some(folder) => Some(Subject::Folder(folder)),
            None => claim.holding.map(|id| Subject::Chat(id.into())),
        };
        // As the route's use case saw them, so that no change slips in between.
        let caller = match parts.extensions.get() {
            Some(caller) => *caller,
            None => claim.check(&server).await?,
        };
        let mut watch = server.app.watch_access(&caller);
        Ok(Self(Box::pin(async move {
            loop {
                watch.due().await;
                if claim.check(&server).await.ok() != Some(caller) {
                    return;
                }
                if let Some(subject) = &subject
                    && !server.app.can_see(&caller, subject).await
                {
                    return;
                }
            }
        })))
    }
}

/// Who a request says that it is from, and where it wants to work.
struct Claim {
    token: String,
    workspace: Option<String>,
    /// The path's first parameter, if that is an id.
    holding: Option<Uuid>,
    door: Door,
}

impl Claim {
    async fn of(parts: &mut Parts, server: &Server) -> Result<Self> {
        let Bearer(token) = Bearer::from_request_parts(parts, server).await?;
        let mut query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let workspace = query.find(|(name, _)| name == "workspace").map(|(_, key)| key.into_owned());
        let path = RawPathParams::from_request_parts(parts, &()).await.ok();
        let holding = path.iter().flatten().next().and_then(|(_, first)| first.parse().ok());
        Ok(Self { token, workspace, holding, door: Door::Api })
    }

    async fn check(&self, Server { app, local_token, .. }: &Server) -> Result<Caller> {
        let holding = self.holding.filter(|_| self.workspace.is_none());
        let caller = match holding {
            _ if fingerprint(&self.token) != **local_token => {
                app.authenticate(&self.token, holding, self.door).await?
            }
            Some(id) => app.enter_holder(&app.install_owner(), id).await?,
            None => app.install_owner(),
        };
        Ok(match &self.workspace {
            Some(key) => app.enter(&caller, key).await?,
            None => caller,
        })
    }
}

async fn parameter(parts: &mut Parts, name: &str) -> Option<String> {
    let path = RawPathParams::from_request_parts(parts, &()).await.ok()?;
    path.iter().find(|(other, _)| *other == name).map(|(_, value)| value.into())
}
