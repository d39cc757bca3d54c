//! The limit on open files.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Commands inherit the limit, and some programs try to close every number below it.
const WANTED: u64 = 65_536;

/// Each run holds several files and sockets, and a process usually starts with room for 1,024.
pub fn make_room() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let allowed = maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if current.is_some_and(|current| current < allowed) {
        // If the system refuses, there is still room for a few hundred runs.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum });
    }
}
