//! Where a working folder's repository is.

use std::fs;
use std::path::{Path, PathBuf};

use super::config;
use super::files::{named_path, read_file};

/// The git directory of a worktree or submodule, if it lies outside `folder`.
///
/// An agent can write anything in `.git`, so it counts only if the other side names this folder too.
pub fn folder_elsewhere(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    dot_git.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    let own = folder.join(named_path(&read_file(&dot_git)?, "gitdir: ")?).canonicalize().ok()?;
    let leads_to =
        |path: &Path, expected: &Path| own.join(path).canonicalize().is_ok_and(|real| real == expected);

    let shared = if let Some(back) = read_file(&own.join("gitdir")) {
        let worktrees = own.parent().filter(|parent| parent.ends_with("worktrees"))?;
        leads_to(&named_path(&back, "")?, &dot_git).then_some(worktrees.parent()?)?
    } else {
        let settings = config::parse(&read_file(&own.join("config"))?)?;
        let (worktree, _) = settings.iter().rfind(|(setting, _)| setting.key() == "core.worktree")?;
        leads_to(worktree.value.as_ref(), folder).then_some(own.as_path())?
    };
    let is_repository = shared.join("HEAD").is_file() && shared.join("objects").is_dir();
    (is_repository && !own.starts_with(folder) && !folder.starts_with(shared)).then(|| shared.to_owned())
}

/// The `.git` file and the hooks of the folder's own repository, which no git command needs to change.
pub fn frozen_paths(folder: &Path, elsewhere: Option<&Path>) -> Vec<PathBuf> {
    let dot_git = folder.join(".git");
    let kind = |path: &Path| path.symlink_metadata().ok().map(|found| found.file_type());
    let mut frozen = Vec::new();
    let repository = match kind(&dot_git) {
        Some(kind) if kind.is_dir() => Some(dot_git.as_path()),
        Some(kind) if kind.is_file() => {
            frozen.push(dot_git.clone());
            elsewhere
        }
        _ => None,
    };
    if let Some(hooks) = repository.map(|repository| repository.join("hooks")) {
        // Only what exists can be mounted on.
        let _ = fs::create_dir(&hooks);
        frozen.extend(kind(&hooks).is_some_and(|kind| kind.is_dir()).then_some(hooks));
    }
    frozen
}
