//! Tells when a folder needs a new boundary.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::{GrantedFolder, Image, Spec};

/// What a fence is built from. It holds folders, not names: one that was deleted and made again
/// needs a new fence.
#[derive(PartialEq)]
pub struct Identity {
    files: Vec<(PathBuf, Option<(u64, u64)>)>,
    granted: Vec<GrantedFolder>,
    has_ssh: bool,
    image: Option<Image>,
    is_tenants: bool,
}

impl Identity {
    pub fn of(spec: &Spec) -> Self {
        let mut granted = spec.grants.folders.clone();
        granted.sort_by(|one, other| one.path.cmp(&other.path));
        let paths = [&spec.folder, &spec.home, &spec.assets]
            .into_iter()
            .chain(&spec.skills)
            .chain(granted.iter().map(|one| &one.path))
            .map(PathBuf::as_path)
            .chain(spec.libraries());
        let files =
            paths.map(|path| (path.to_owned(), path.metadata().ok().map(|found| (found.dev(), found.ino()))));
        Self {
            files: files.collect(),
            granted,
            has_ssh: spec.grants.ssh_agent,
            image: spec.grants.image.clone(),
            is_tenants: spec.tenant.is_some(),
        }
    }
}
