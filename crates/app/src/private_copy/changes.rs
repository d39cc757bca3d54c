//! What has been done in a copy, and bringing its commits to the project's repository.

use std::path::Path;

use workstead_core::{
    id::CopyId,
    record::{Caller, ProjectRecord},
};
use workstead_files::{
    checkpoint::{Commit, Skip},
    merge::{Draft, Patch},
    private::{Branch, Commits, Repository, Tip},
};
use workstead_sandbox::HELD_BACK;

use super::{Room, git_folder};
use crate::{App, Error, Result, blocking};

pub(crate) struct CopyChanges {
    pub patch: Patch,
    /// Oldest first.
    pub commits: Vec<Commit>,
    pub tips: Vec<Tip>,
    /// Where the boundary has put hooks and settings of git's that only a person may put in place.
    pub held_back: Vec<String>,
}

impl App {
    /// Against the folder as it was when the copy was made.
    pub(crate) async fn copy_changes(
        &self,
        caller: &Caller,
        id: CopyId,
        mut draft: Draft,
    ) -> Result<CopyChanges> {
        let copy = self.open_copy(caller, id).await?.files;
        blocking(move || {
            let Commits { listed, tips } = copy.commits().unwrap_or_else(|_| {
                // A broken repository must not cost the work on the files.
                draft.leave_out(".git", Skip::Unreadable);
                Commits::default()
            });
            let patch = copy.changes(draft)?;
            let held_back = patch.paths().into_iter().filter(|path| path.contains(HELD_BACK)).map(Into::into);
            let settings = Some(format!(".git/config{HELD_BACK}")).filter(|path| copy.is_touched(path));
            Ok(CopyChanges { held_back: held_back.chain(settings).collect(), patch, commits: listed, tips })
        })
        .await
    }

    /// Makes a branch of each tip: `branch`, then `branch-2` and so on. It is safe to repeat.
    pub(crate) async fn carry_commits(
        &self,
        caller: &Caller,
        id: CopyId,
        tips: &[Tip],
        branch: &str,
    ) -> Result<Vec<Branch>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let (copy, room) = (self.open_copy(caller, id).await?.files, Room::new(self, caller));
        let (caller, tips, branch) = (*caller, tips.to_vec(), branch.to_owned());
        blocking(move || {
            let (from, to) =
                copy.repository().zip(repository(&caller, copy.original())).ok_or_else(|| {
                    Error::conflict(
                        "no-repository",
                        "The commits cannot be brought back, as the repository is gone.",
                    )
                })?;
            let carried = from.carry(&tips, &to, &branch, &|bytes| room.take(bytes));
            carried.map_err(|error| room.explain("The commits cannot be brought back", error))
        })
        .await
    }

    /// Returns the names of those that stay, as somebody has committed on them or has them checked out.
    pub(crate) async fn take_branches_back(
        &self,
        caller: &Caller,
        project: &ProjectRecord,
        branches: &[Branch],
    ) -> Result<Vec<String>> {
        let (folder, caller, branches) =
            (self.config.present_folder(caller, project)?, *caller, branches.to_vec());
        blocking(move || {
            let Some(repository) = repository(&caller, &folder) else { return Ok(Vec::new()) };
            let staying =
                branches.into_iter().filter(|branch| !repository.remove_branch(branch).unwrap_or(false));
            Ok(staying.map(|branch| branch.name).collect())
        })
        .await
    }
}

fn repository(caller: &Caller, folder: &Path) -> Option<Repository> {
    Repository::open(folder, git_folder(caller, folder).as_deref())
}
