//! What each route needs of a worker, and where it names what it is about.

use axum::http::Method;
use workstead_app::destination::Need;

pub(super) enum Naming {
    /// The path's first parameter.
    Key,
    /// The same, for an agent.
    Agent,
    Body,
    Nothing,
}

/// `None` for what any process answers from the database. A new route of a project, a folder, an agent, a chat or
/// a run goes to its seat, which is never wrong.
pub(super) fn of(method: &Method, route: &str) -> Option<(Naming, Need)> {
    let (names, reads): (Vec<_>, _) = (route.split('/').skip(1).collect(), method.is_safe());
    Some(match names[..] {
        // People must be able to watch, stop and queue work while its worker is dead or paused.
        ["chats", _, "events" | "log" | "blobs" | "proposal", ..]
        | ["runs" | "tasks", _, "stop"]
        | ["projects", _, "tasks" | "worker"] => return None,
        ["projects" | "agents" | "chats" | "runs" | "tasks" | "proposals", _] if reads => return None,
        ["chats", _, "messages" | "retry"] | ["tasks" | "trash", _, ..] => (Naming::Key, Need::Folder),
        ["projects"] | ["publish", "snapshots"] if !reads => (Naming::Body, Need::Folder),

        ["folders", _, "jobs" | "terminals"] if !reads => (Naming::Key, Need::Program),
        // These look at the machine that commands run on, or take turns in its memory.
        ["folders", _, "grants"] | ["chats", _, "context"] | ["projects", _, "mcp"] => {
            (Naming::Key, Need::Worker)
        }

        // A connector's programs and sign-ins are in one process's memory.
        ["connectors", _, "test" | "sign-in"] | ["agents", _, "memory", "understory"]
            if *method == Method::POST =>
        {
            (Naming::Nothing, Need::Program)
        }
        ["connector-sign-ins" | "skills-from-git" | "boundary"] => (Naming::Nothing, Need::Program),
        ["connectors", ..] => (Naming::Nothing, Need::Worker),

        ["projects" | "folders" | "chats" | "runs" | "proposals", _, ..] => (Naming::Key, Need::Seat),
        ["agents", _, ..] => (Naming::Agent, Need::Seat),
        _ => return None,
    })
}
