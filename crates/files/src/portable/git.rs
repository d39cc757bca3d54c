//! Which of git's own files hold history, and nothing that git would run or follow.

use crate::{Entry, Kind, RelPath};

const KEPT: [&str; 11] = [
    "head",
    "index",
    "info/exclude",
    "info/sparse-checkout",
    "lfs/objects",
    "logs/refs/stash",
    "objects",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
];
/// Each is looked into.
const FOLDERS: [&str; 5] = ["hooks", "info", "lfs", "logs", "logs/refs"];
/// These name other folders to read objects from.
const BORROWING: [&str; 2] = ["objects/info/alternates", "objects/info/http-alternates"];
const PASSING: [&str; 10] = [
    "auto_merge",
    "branches",
    "commit_editmsg",
    "description",
    "fetch_head",
    "gc.log",
    "info/refs",
    "lfs",
    "logs",
    "orig_head",
];

pub(super) enum Part {
    Kept,
    Settings,
    /// Nobody would miss it.
    Passing,
    /// Or not known to be harmless.
    Risky,
}

impl Part {
    /// `path` is below git's folder. Some file systems ignore its case.
    pub fn of(path: &str, kind: Kind) -> Self {
        let path = path.to_ascii_lowercase();
        let is_in = |list: &[&str]| {
            list.iter()
                .filter_map(|it| path.strip_prefix(it))
                .any(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        match kind {
            _ if kind == Kind::Link || is_in(&BORROWING) => Self::Risky,
            Kind::File if path == "config" => Self::Settings,
            Kind::Folder if FOLDERS.contains(&&*path) => Self::Kept,
            _ if is_in(&KEPT) || path.starts_with("sharedindex.") => Self::Kept,
            _ if is_in(&PASSING) || path.strip_suffix(".sample").is_some() => Self::Passing,
            _ => Self::Risky,
        }
    }
}

pub(super) fn is_named_so(path: &RelPath) -> bool {
    path.name().eq_ignore_ascii_case(".git")
}

/// Git takes a folder of any name for its own, if that holds these.
pub(super) fn is_its_folder(path: &RelPath, entries: &[Entry]) -> bool {
    let has = |name| entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name));
    is_named_so(path) || (has("HEAD") && (has("commondir") || (has("objects") && has("refs"))))
}
