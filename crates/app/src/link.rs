//! Which existing folders may become projects. An agent gets all of its folder, so this is part of the boundary.

use std::path::{Path, PathBuf};

use workstead_core::record::{Caller, ProjectRecord};

use crate::{App, Error, ErrorKind, Result};

impl App {
    /// The real path of a folder that may be linked.
    pub(crate) async fn linkable_folder(&self, caller: &Caller, typed: &str) -> Result<PathBuf> {
        if !caller.owns_install {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "forbidden",
                "Only the install's owner can link a folder.",
            ));
        }
        let refuse =
            |why: &str| Error::invalid("bad-folder", format!("{} cannot be linked: {why}.", typed.trim()));
        let path = Path::new(typed.trim());
        let path = match (path.strip_prefix("~"), &self.config.user_home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ if path.is_absolute() => path.into(),
            _ => return Err(refuse("give its full path, starting with / or ~/")),
        };
        let folder = path.canonicalize().ok().filter(|folder| folder.is_dir() && folder.to_str().is_some());
        let folder = folder.ok_or_else(|| refuse("there is no such folder on the server"))?;

        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let (root, home) = (real(self.config.projects_root(caller)), real(self.config.home(caller)));
        if self.config.user_home.clone().is_some_and(|user_home| real(user_home).starts_with(&folder)) {
            return Err(refuse("an agent could reach all of your files and keys. Choose a folder inside it"));
        }
        if [&self.config.data, &root, &home].iter().any(|own| own.starts_with(&folder))
            || folder.starts_with(&home)
            || (folder.starts_with(&self.config.data) && !folder.starts_with(&root))
        {
            return Err(refuse("Workstead keeps its own data there. Choose another folder"));
        }
        if folder.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return Err(refuse("it is git's own folder. Choose the repository around it"));
        }

        // The outer project's agent could swap the inner folder for a link to anywhere.
        let linked = self.store.read().await?.linked_projects(caller).await?;
        let inner = linked
            .into_iter()
            .find(|other| other.linked_folder.as_ref().is_some_and(|its| its.starts_with(&folder)));
        match inner.or(self.record_holding(caller, &folder).await?) {
            Some(other) => Err(Error::conflict(
                "folder-taken",
                format!(
                    "That folder overlaps with the project \"{}\". Work in that project instead.",
                    other.name
                ),
            )),
            None => Ok(folder),
        }
    }

    pub(crate) async fn record_holding(
        &self,
        caller: &Caller,
        real_path: &Path,
    ) -> Result<Option<ProjectRecord>> {
        let root = self.config.projects_root(caller).canonicalize().ok();
        let slug = root.as_ref().and_then(|root| real_path.strip_prefix(root).ok()?.iter().next()?.to_str());
        let mut db = self.store.read().await?;
        if let Some(slug) = slug
            && let Some(made) = db.project(caller, slug).await?
            && made.slug == slug
            && made.linked_folder.is_none()
        {
            return Ok(Some(made));
        }
        let holds = |project: &ProjectRecord| {
            project.linked_folder.as_ref().is_some_and(|its| real_path.starts_with(its))
        };
        Ok(db.linked_projects(caller).await?.into_iter().find(holds))
    }
}
