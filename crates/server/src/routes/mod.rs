//! The routes. Each parses a request, calls one use case and returns its result.

mod access;
mod actions;
mod agents;
mod archives;
mod budgets;
mod channels;
mod chats;
mod company;
mod connectors;
mod drive;
mod embeddings;
mod feedback;
mod files;
mod grants;
mod history;
mod imports;
mod inbox;
mod invitations;
mod jobs;
mod library;
mod mcp;
mod media;
mod members;
mod memory;
mod memory_connector;
mod organize;
mod playbooks;
mod previews;
mod processes;
mod projects;
mod proposals;
mod publish;
mod quotas;
mod runs;
mod schedules;
mod settings;
mod sharing;
mod sign_in;
mod skills;
mod tasks;
mod tools;
mod undo;
mod web_search;
mod workspaces;

use std::collections::BTreeSet;

use workstead_core::part::Part;

use crate::route::Route;

pub(crate) fn is_about_projects(path: &str) -> bool {
    path.starts_with("/projects") || path.starts_with("/tasks") || path == "/active-project"
}

pub(crate) fn is_about_publishing(path: &str) -> bool {
    path.starts_with("/publi") || (path.starts_with("/projects/") && path.ends_with("/publish"))
}

/// But for those of the parts that are switched off.
pub(crate) fn all(disabled: &BTreeSet<Part>) -> impl Iterator<Item = Route> + use<> {
    let has_projects = !disabled.contains(&Part::Projects);
    [
        access::routes(),
        settings::routes(),
        embeddings::routes(),
        media::routes(),
        agents::routes(),
        actions::routes(),
        playbooks::routes(),
        company::routes(),
        memory_connector::routes(),
        skills::routes(),
        projects::routes(),
        archives::routes(),
        processes::routes(),
        files::routes(),
        tools::routes(),
        chats::routes(),
        organize::routes(),
        runs::routes(),
        schedules::routes(),
        tasks::routes(),
        undo::routes(),
        proposals::routes(),
        drive::routes(),
        library::routes(),
        history::routes(),
        feedback::routes(),
        quotas::routes(),
        budgets::routes(),
        sharing::routes(),
        sign_in::routes(),
        invitations::routes(),
        members::routes(),
        memory::routes(),
        grants::routes(),
        connectors::routes(),
        imports::routes(),
        inbox::routes(),
        channels::routes(),
        jobs::routes(),
        mcp::routes(),
        previews::routes(),
        if disabled.contains(&Part::Publish) { Vec::new() } else { publish::routes() },
        web_search::routes(),
        workspaces::routes(),
    ]
    .into_iter()
    .flatten()
    .filter(move |route| has_projects || !is_about_projects(&route.path))
}
