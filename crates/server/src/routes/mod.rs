//! The routes. Each parses a request, calls one use case and returns its result.

mod access;
mod agents;
mod chats;
mod files;
mod organize;
mod projects;
mod runs;
mod settings;
mod tools;
mod undo;

use utoipa_axum::router::OpenApiRouter;

use crate::Server;

type Routes = OpenApiRouter<Server>;

pub(crate) fn all() -> Routes {
    [
        access::routes(),
        settings::routes(),
        agents::routes(),
        projects::routes(),
        files::routes(),
        tools::routes(),
        chats::routes(),
        organize::routes(),
        runs::routes(),
        undo::routes(),
    ]
    .into_iter()
    .fold(Routes::default(), Routes::merge)
}
