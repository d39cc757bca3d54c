//! Which existing folders may become projects. An agent gets all of its folder, so this is part of the boundary.

use std::path::{Path, PathBuf};

use workstead_core::record::Caller;
use workstead_store::Db;

use crate::{App, Error, ErrorKind, Result};

impl App {
    /// The real path of a folder that a person typed.
    pub(crate) fn typed_folder(&self, caller: &Caller, typed: &str) -> Result<PathBuf> {
        if !caller.owns_install {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "forbidden",
                "Only the install's owner can give agents a folder of the server.",
            ));
        }
        let typed = Path::new(typed.trim());
        let path = expand_home(typed, self.config.user_home.as_deref());
        if !path.is_absolute() {
            return Err(refusal(typed, "give its full path, starting with / or ~/"));
        }
        let folder = path.canonicalize().ok().filter(|folder| folder.is_dir() && folder.to_str().is_some());
        folder.ok_or_else(|| refusal(typed, "it is not a folder on the server"))
    }

    /// A boundary is known by its folder, so no two projects overlap, whichever workspaces they are in.
    ///
    /// `db` is a transaction. It keeps others from linking until it ends.
    pub(super) async fn check_linkable(&self, db: &mut Db, caller: &Caller, folder: &Path) -> Result<()> {
        if let Some(why) = self.why_not_a_project(caller, folder) {
            return Err(refusal(folder, why));
        }
        let taken = |detail: &str| Err(Error::conflict("folder-taken", detail));
        if self.roots(caller).any(|root| folder.starts_with(root)) {
            return taken(
                "That folder lies under the projects' root, where each folder is a project already.",
            );
        }
        db.lock_organization(caller.org).await?;
        // The outer project's agent could swap the inner folder for a link to anywhere.
        let linked = db.linked_folders().await?;
        let Some(other) = linked.iter().find(|other| overlap(&other.folder, folder)) else { return Ok(()) };
        let mut project = format!("\"{}\"", other.project);
        if other.workspace.id != caller.workspace {
            project = format!("{project} in the workspace \"{}\"", other.workspace.name);
        }
        taken(&format!("That folder overlaps with the project {project}. Work in that project instead."))
    }

    /// The caller's projects' root, and the one that may lie outside the data folder.
    fn roots(&self, caller: &Caller) -> impl Iterator<Item = PathBuf> {
        [self.config.projects_root(caller)].into_iter().chain(self.config.projects_root.clone())
    }

    pub(crate) fn why_not_a_project(&self, caller: &Caller, folder: &Path) -> Option<&'static str> {
        let (data, root, home) =
            (&self.config.data, self.config.projects_root(caller), self.config.agent_home.as_ref());
        if self.config.user_home.as_ref().is_some_and(|user_home| user_home.starts_with(folder)) {
            Some("an agent could reach all of your files and keys. Choose a folder inside it")
        } else if self.roots(caller).any(|root| root.starts_with(folder))
            || data.starts_with(folder)
            || home.into_iter().chain(&self.config.worker_folder).any(|own| overlap(own, folder))
            || (folder.starts_with(data) && !(folder.starts_with(&root) && root.starts_with(data)))
        {
            Some("Workstead keeps its own data there. Choose another folder")
        } else if ["/proc", "/sys", "/dev"].iter().any(|kernels| folder.starts_with(kernels)) {
            Some("it shows the server's processes and devices. Choose another folder")
        } else if folder.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            Some("it is git's own folder. Choose the repository around it")
        } else {
            None
        }
    }
}

/// A path that a person wrote, with `home` in place of a leading `~`.
pub fn expand_home(written: &Path, home: Option<&Path>) -> PathBuf {
    home.zip(written.strip_prefix("~").ok()).map_or_else(|| written.into(), |(home, rest)| home.join(rest))
}

pub(super) fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

fn refusal(folder: &Path, why: &str) -> Error {
    Error::invalid("bad-folder", format!("{} cannot be used: {why}.", folder.display()))
}
