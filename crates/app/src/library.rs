//! A project's Library, for runs, for commands and for people. People's changes go through [`crate::file`].

use std::{
    collections::HashSet,
    fs,
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

use workstead_core::{
    id::{ProjectId, TaskId},
    library::{Save, Seat, Standpoint, Version},
    origin::Origin,
    record::{Caller, Chat, FileEntry, Owner, Tree},
};
use workstead_files::{
    Access, Roots,
    library::{Library, PREFIX, Shown},
};

use crate::{
    App, Error, Page, Result, blocking,
    feed::Change,
    place::{Place, Recording},
    quota::OldVersions,
};

/// The folder that commands outside any task are shown.
const WHOLE: &str = "project";
/// Bytes that no version names may belong to a save that is under way, but not for longer than this.
const SAVE_TAKES_AT_MOST: Duration = Duration::from_hours(1);

/// From where a chat sees its project's Library.
#[derive(Clone, Default)]
pub(crate) struct Vantage {
    pub from: Standpoint,
    /// A step's chat has a folder of its own, from its first command until its run ends.
    own: Option<(String, Arc<OnceLock<Passing>>)>,
}

struct Passing(Shown);

impl Drop for Passing {
    fn drop(&mut self) {
        if let Err(error) = self.0.remove() {
            tracing::warn!(%error, "a run's view of the Library could not be removed");
        }
    }
}

impl Vantage {
    pub fn of(chat: &Chat) -> Self {
        let Some(Origin::Step { task, step, placement, .. }) = chat.origin else { return Self::default() };
        let from = Standpoint { task: Some(task), seat: Some(Seat { step, placement }) };
        Self { from, own: Some((chat.id.to_string(), Arc::default())) }
    }
}

/// What the routes under `/folders` take for a Library: `PROJECT:library`, or as a task has it `PROJECT:library:TASK`.
pub(crate) fn tree_named(key: &str) -> Option<Tree> {
    let (project, rest) = key.split_once(":library")?;
    let task = if rest.is_empty() { None } else { Some(rest.strip_prefix(':')?.parse().ok()?) };
    Some(Tree::Library(project.into(), task))
}

impl App {
    /// Every file, by path.
    pub async fn library_files(&self, caller: &Caller, project: &str) -> Result<Page<FileEntry>> {
        let library =
            self.library(caller, self.project_record(caller, project).await?.id, Standpoint::default());
        let files = blocking(move || Ok(library.all()?)).await?.into_iter();
        let entry = |(path, version): (_, Version)| {
            Some(FileEntry { path, size: version.content?.size, modified_at: version.at })
        };
        Ok(files.filter_map(entry).collect())
    }

    /// What a task's runs and reviewers have saved, oldest first.
    pub async fn task_saves(&self, caller: &Caller, id: TaskId) -> Result<Page<Save>> {
        self.require_projects()?;
        let mut db = self.store.read().await?;
        let (task, _) = db.task(caller, id).await?.ok_or_else(|| Error::not_found("such task"))?;
        Ok(db.library_saves(task.project, id).await?.into_iter().collect())
    }

    /// This does no I/O. Its changes are announced, and reach the project's jobs and terminals at once.
    pub(crate) fn library(&self, caller: &Caller, project: ProjectId, from: Standpoint) -> Library {
        let record = self.config.record(caller, project.0);
        let open = |from| Library::new(self.store.clone(), caller, project, record.library(), from);
        let (whole, shown) =
            (open(Standpoint::default()), Shown { among: record.shown_in(None), name: WHOLE.into() });
        let (app, caller) = (self.clone(), *caller);
        open(from).telling(move || {
            if shown.is_used()
                && let Err(error) = whole.show(&shown)
            {
                tracing::warn!(%error, "commands could not be shown a change to the Library");
            }
            app.live.announce(&caller, Change::Work { owner: Owner::Project(project) });
        })
    }

    pub(crate) fn add_library(
        &self,
        roots: Roots,
        caller: &Caller,
        project: ProjectId,
        vantage: &Vantage,
        run: Recording<'_>,
    ) -> Roots {
        let mut library = self.library(caller, project, vantage.from);
        if let Some((run, journal)) = run {
            library = library.recording(run, journal);
        }
        let files = self.tenancy(caller).meter(Arc::new(library), OldVersions::Kept);
        roots.with(PREFIX, Arc::clone(&files), Access::Write).with("$LIBRARY", files, Access::Read)
    }

    /// Brings up to date, and returns, the folder that a command is to see as `$LIBRARY`.
    pub(crate) async fn show_library(
        &self,
        caller: &Caller,
        project: ProjectId,
        place: &Place,
    ) -> Result<PathBuf> {
        let (among, vantage) =
            (place.record.shown_in(place.copy.as_ref().map(|copy| copy.id)), &place.vantage);
        let shown = Shown { among, name: vantage.own.as_ref().map_or(WHOLE, |(name, _)| name).into() };
        if let Some((_, passing)) = &vantage.own {
            passing.get_or_init(|| Passing(shown.clone()));
        }
        let library = self.library(caller, project, vantage.from);
        blocking(move || Ok(library.show(&shown).map(|()| shown.folder())?)).await
    }

    /// Removes the earlier versions and deleted files of the caller's projects among `ids`. One with a task under way
    /// keeps them, as that may have yet to hand them on.
    pub(crate) async fn prune_libraries(&self, caller: &Caller, ids: &[String]) -> Result<()> {
        for id in ids {
            let Ok(project) = id.parse::<ProjectId>() else { continue };
            let contents = self.config.record(caller, project.0).library();
            if !contents.exists() {
                continue;
            }
            let mut db = self.store.begin().await?;
            let dropped: HashSet<_> = db.prune_library(project).await?.into_iter().collect();
            let kept: HashSet<_> = db.library_contents(project).await?.into_iter().collect();
            db.commit().await?;
            blocking(move || {
                for file in fs::read_dir(contents)?.flatten() {
                    let name = file.file_name().to_string_lossy().into_owned();
                    let age = file
                        .metadata()
                        .and_then(|found| found.modified())
                        .ok()
                        .and_then(|at| at.elapsed().ok());
                    if !kept.contains(&name) && (dropped.contains(&name) || age > Some(SAVE_TAKES_AT_MOST)) {
                        fs::remove_file(file.path())?;
                    }
                }
                Ok(())
            })
            .await?;
        }
        Ok(())
    }
}
