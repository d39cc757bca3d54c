//! One handler with its description. The description is built only when it is asked for, not at every start.

use axum::{extract::DefaultBodyLimit, handler::Handler, routing::MethodRouter};
use utoipa::openapi::OpenApi;
use utoipa_axum::PathItemExt;

use crate::Server;

pub(crate) struct Route {
    pub path: String,
    pub serve: MethodRouter<Server>,
    pub describe: fn() -> OpenApi,
}

impl Route {
    pub fn new<P: utoipa::Path, T: 'static>(
        handler: &impl Handler<T, Server>,
        describe: fn() -> OpenApi,
    ) -> Self {
        let serve = P::methods()
            .iter()
            .fold(MethodRouter::new(), |serve, method| serve.on(method.to_method_filter(), handler.clone()));
        // A file's path may hold slashes, which OpenAPI has no way to spell.
        Self { path: P::path().replace("{path}", "{*path}"), serve, describe }
    }

    pub fn with_body_limit(self, bytes: usize) -> Self {
        Self { serve: self.serve.layer(DefaultBodyLimit::max(bytes)), ..self }
    }
}

/// The [`Route`]s of handlers that have `#[utoipa::path]`.
macro_rules! routes {
    ($($handler:ident),* $(,)?) => {
        utoipa_axum::paste! {
            vec![$($crate::route::Route::new::<[<__path_ $handler>], _>(&$handler, || {
                utoipa_axum::router::OpenApiRouter::<$crate::Server>::default().routes(utoipa_axum::routes!($handler)).into_openapi()
            })),*]
        }
    };
}
pub(crate) use routes;
