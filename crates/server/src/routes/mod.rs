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

use crate::route::Route;

pub(crate) fn all() -> impl Iterator<Item = Route> {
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
    .flatten()
}
