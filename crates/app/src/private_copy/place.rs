//! Working on a copy in place of its project's folder.

use std::path::{Path, PathBuf};

use workstead_core::{
    id::{CopyId, ProjectId},
    piece::{Piece, Topic},
    record::{Caller, Ground, Owner},
};
use workstead_files::{
    checkpoint::{Journal, Tree},
    private::PrivateCopy,
};

use super::gone;
use crate::{App, Error, ErrorKind, Result, blocking, place::Place};

/// How the owner of a journal's tree starts, if that is a copy.
const IN_JOURNALS: &str = "copy-";

#[derive(Clone)]
pub(crate) struct OnCopy {
    pub id: CopyId,
    pub files: PrivateCopy,
    /// Where commands see it, but for a tenant's.
    pub seen_at: PathBuf,
}

/// Where jobs and terminals run.
pub(crate) struct Site {
    pub owner: Owner,
    pub copy: Option<CopyId>,
    pub folder: Option<PathBuf>,
}

impl OnCopy {
    /// It is not the project, so that no undo of a run on it can reach the folder.
    pub fn tree_owner(&self) -> String {
        format!("{IN_JOURNALS}{}", self.id)
    }
}

impl Place {
    /// What the model is told of its copy. A chat's next copy may have another path, which then follows as a note.
    pub fn copy_piece(&self) -> Option<Piece> {
        let OnCopy { files, seen_at, .. } = self.copy.as_ref()?;
        let told = "You work on a private copy of the project's folder. Your changes and commits reach the folder \
                    as a proposal, once that is accepted. Ignored files are not part of it.";
        let text = if self.tenancy.folder(seen_at) == files.path() {
            format!("{told} Work in {}, and never at the folder's own path.", seen_at.display())
        } else {
            told.into()
        };
        Some(Piece::new(Topic::Copy, "The chat's settings", text))
    }

    /// The other path by which the owner's file tools reach the copy. A command that has no namespace prints the
    /// real one, and a person may name the project's.
    pub fn second_path(&self) -> Option<PathBuf> {
        let OnCopy { files, seen_at, .. } = self.copy.as_ref()?;
        let other = if seen_at == files.original() { files.path() } else { files.original().into() };
        (self.tenancy.folder(seen_at) == seen_at).then_some(other)
    }

    pub fn site(&self) -> Site {
        let (copy, folder) = (self.copy.as_ref().map(|copy| copy.id), self.ground.folder().map(Into::into));
        Site { owner: self.owner, copy, folder }
    }

    /// What names it in the routes of folders.
    pub fn key(&self) -> String {
        self.copy.as_ref().map_or(self.owner.id(), |copy| copy.id.0).to_string()
    }
}

impl App {
    /// With no agent's home.
    pub(crate) async fn place_on(&self, caller: &Caller, copy: CopyId) -> Result<Place> {
        let project = self.copy_record(caller, copy).await?.ok_or_else(gone)?.project;
        self.onto_copy(caller, self.folder(caller, &project.to_string()).await?, Some(copy))
    }

    /// Fails if the copy is gone: nothing runs in the folder itself instead.
    pub(crate) fn onto_copy(&self, caller: &Caller, mut place: Place, copy: Option<CopyId>) -> Result<Place> {
        if let (Some(id), Some(project)) = (copy, place.owner.project()) {
            let copy = self.find_copy(caller, project, id, place.folder()?)?;
            (place.ground, place.copy) = (Ground::Folder(copy.files.path()), Some(copy));
        }
        Ok(place)
    }

    /// [`Self::folder`], or the copy that has this id.
    pub(crate) async fn folder_or_copy(&self, caller: &Caller, key: &str) -> Result<Place> {
        match self.folder(caller, key).await {
            Err(error) => self.copy_instead(caller, key, error).await,
            found => found,
        }
    }

    /// [`Self::whereabouts`], or those of the copy that has this id.
    pub(crate) async fn site(&self, caller: &Caller, key: &str) -> Result<Site> {
        match self.whereabouts(caller, key).await {
            Ok((owner, folder)) => Ok(Site { owner, copy: None, folder }),
            Err(error) => Ok(self.copy_instead(caller, key, error).await?.site()),
        }
    }

    /// For a key that `error` says is no project's. Whoever cannot see a copy's project gets that error.
    pub(crate) async fn copy_instead(&self, caller: &Caller, key: &str, error: Error) -> Result<Place> {
        let Some(id) = key.parse().ok().filter(|_| error.kind == ErrorKind::NotFound) else {
            return Err(error);
        };
        found(self.place_on(caller, id).await)?.ok_or(error)
    }

    /// `None` unless a journal's tree is a copy that is still there.
    pub(crate) async fn place_of_tree(&self, caller: &Caller, tree: &Tree) -> Result<Option<Place>> {
        let Some(id) = copy_of(tree) else { return Ok(None) };
        found(self.place_on(caller, id).await)
    }

    /// Whether a run has changed a copy that is no longer there.
    pub(crate) async fn has_lost_its_copy(&self, caller: &Caller, journal: &Journal) -> Result<bool> {
        let journal = journal.clone();
        let Some(id) = blocking(move || Ok(journal.trees()?)).await?.iter().find_map(copy_of) else {
            return Ok(false);
        };
        Ok(self.copy_record(caller, id).await?.is_none())
    }

    pub(super) async fn open_copy(&self, caller: &Caller, id: CopyId) -> Result<OnCopy> {
        self.place_on(caller, id).await?.copy.ok_or_else(gone)
    }

    pub(super) fn find_copy(
        &self,
        caller: &Caller,
        project: ProjectId,
        id: CopyId,
        original: &Path,
    ) -> Result<OnCopy> {
        let files =
            self.copies(caller.workspace, project).find(&id.to_string(), original).ok_or_else(gone)?;
        let seen_at = if self.boundaries.can_move_folders() { original.into() } else { files.path() };
        Ok(OnCopy { id, files, seen_at })
    }
}

fn copy_of(tree: &Tree) -> Option<CopyId> {
    tree.owner.strip_prefix(IN_JOURNALS)?.parse().ok()
}

fn found(place: Result<Place>) -> Result<Option<Place>> {
    match place {
        Err(error) if error.kind == ErrorKind::NotFound || error.code == gone().code => Ok(None),
        other => other.map(Some),
    }
}
