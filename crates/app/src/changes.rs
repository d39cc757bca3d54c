//! What a run changed, file by file.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_agent::tools::{MAX_COMPARED_BYTES, hunks};
use workstead_core::{event::Body, id::RunId, record::Caller, run::RunRecord, undo};
use workstead_files::{
    Folder,
    checkpoint::{Changed, Commit, Direction, Journal, Side, UndoError},
};

use crate::{App, Result, blocking, now, place::unbound, sub_agent, undo::KEPT_FOR, versioned::Versioned};

const MAX_LISTED: usize = 500;
/// For all of one answer's diffs together.
pub(crate) const MAX_DIFF_BYTES: usize = 2 << 20;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RunChanges {
    pub files: Vec<ChangedFile>,
    /// How many files there are beyond those listed.
    pub more: usize,
    /// What checkpoints do not cover, and an undo leaves alone.
    pub skipped: Vec<SkippedPath>,
    /// Those that the run made. An undo leaves them in the repository.
    pub commits: Vec<Commit>,
    pub undone: bool,
    /// The run changed a private copy, which has been discarded since. Those files cannot be undone.
    #[serde(rename = "copyIsGone")]
    pub copy_is_gone: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ChangedFile {
    /// As tools spell it, such as `src/a.rs` or `project:/MEMORY.md`.
    pub path: String,
    #[serde(flatten)]
    pub difference: Difference,
    /// An undo, or a redo if the run is undone, cannot be done cleanly for this file now.
    pub clash: bool,
}

/// How a file differs from what it was.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    pub change: FileChange,
    /// Unified hunks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub diff: Option<String>,
    /// What a diff cannot show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SkippedPath {
    pub path: String,
    pub why: String,
}

/// A run's changes to the drive and the Library.
pub(crate) struct InVersions {
    pub changes: Versioned,
    /// Which of the two is not done already.
    pub next: Direction,
}

impl App {
    /// For a run that is going, what its finished calls have changed.
    pub async fn run_changes(&self, caller: &Caller, id: RunId) -> Result<RunChanges> {
        let run = self.run_record(caller, id).await?;
        let (journal, versioned) = self.kept_changes(caller, &run).await?;
        // With its folders gone, a run's changes can still be seen, and all of them clash.
        let trees = self.trees(caller, &run, &journal).await.unwrap_or_default();
        let copy_is_gone = self.has_lost_its_copy(caller, &journal).await?;
        let review = blocking(move || {
            if run.outcome.is_some() {
                journal.settle(&trees)?;
            }
            let mut room = MAX_DIFF_BYTES;
            let mut show = |changed| ChangedFile::new(changed, &mut room);
            let mut review = journal.review(&trees, MAX_LISTED, &mut show)?;
            if let Some(InVersions { changes, next }) = versioned {
                changes.review(&mut review, next, MAX_LISTED, show)?;
                review.is_undone = next == Direction::Redo;
            }
            Ok(review)
        })
        .await?;
        let skipped = review.skipped.into_iter().take(MAX_LISTED);
        Ok(RunChanges {
            files: review.files,
            more: review.more,
            skipped: skipped.map(|(path, why)| SkippedPath { path, why: why.to_string() }).collect(),
            commits: review.commits,
            undone: review.is_undone,
            copy_is_gone,
        })
    }

    pub(crate) fn journal(&self, run: &RunRecord) -> Journal {
        let chat = run.parent.map_or(run.chat, |parent| parent.chat);
        self.checkpoints.journal(&chat.to_string(), &run.leader().to_string())
    }

    /// Those to folders and those kept as versions. It fails if the log tells of changes that neither has any more.
    pub(crate) async fn kept_changes(
        &self,
        caller: &Caller,
        run: &RunRecord,
    ) -> Result<(Journal, Option<InVersions>)> {
        sub_agent::refuse(run.parent.is_some())?;
        let prefix = if self.chat(caller, run.chat).await?.project_id.is_some() { "drive:" } else { "" };
        let (journal, versioned) = (self.journal(run), self.versioned(caller, run.id, prefix).await?);
        if versioned.is_none() && (run.outcome.is_none() || journal.exists()) {
            return Ok((journal, None));
        }
        let log = self.store.read().await?.events_after(run.chat, run.first_seq - 1, u32::MAX).await?;
        let mut own = log.iter().filter(|event| event.run_id == run.id);
        let is_kept = match versioned {
            Some(_) => own.next().is_none_or(|first| first.at > now() - KEPT_FOR),
            None => !own.any(|event| matches!(&event.body, Body::Result(result) if result.changed.is_some())),
        };
        if !is_kept {
            return Err(UndoError::Gone.into());
        }
        let next = if undo::is_undone(&log, run.id) { Direction::Redo } else { Direction::Undo };
        Ok((journal, versioned.map(|changes| InVersions { changes, next })))
    }

    /// The folders that a run changed, wherever its chat is now, but for those of a deleted project or agent.
    pub(crate) async fn trees(
        &self,
        caller: &Caller,
        run: &RunRecord,
        journal: &Journal,
    ) -> Result<Vec<Folder>> {
        self.chat(caller, run.chat).await?.owner().ok_or_else(unbound)?;
        let journal = journal.clone();
        let (trees, journal) = blocking(move || Ok((journal.trees()?, journal))).await?;
        let (agents, mut places) = (self.agents(caller).await?.items, Vec::new());
        for tree in trees {
            let project = self.store.read().await?.project(caller, &tree.owner).await?;
            let project = project.filter(|project| project.id.to_string() == tree.owner);
            let agent = agents.iter().find(|agent| agent.id.to_string() == tree.owner);
            if project.is_some() || agent.is_some() {
                places.push((self.place_of(caller, project.as_ref(), agent)?, tree));
            } else if let Some(place) = self.place_of_tree(caller, &tree).await? {
                places.push((place, tree));
            }
        }
        blocking(move || places.into_iter().map(|(place, tree)| place.tree(&journal, tree)).collect()).await
    }
}

impl ChangedFile {
    fn new(Changed { path, before, after, clashes }: Changed, room: &mut usize) -> Self {
        Self { path, difference: Difference::within(&before, &after, room), clash: clashes }
    }
}

impl Difference {
    pub(crate) fn between(before: &Side, after: &Side) -> Self {
        Self::new(before, after, true)
    }

    /// Its diff takes up some of `room`.
    pub(crate) fn within(before: &Side, after: &Side, room: &mut usize) -> Self {
        let difference = Self::new(before, after, *room > 0);
        *room = room.saturating_sub(difference.diff.as_ref().map_or(0, String::len));
        difference
    }

    fn new(before: &Side, after: &Side, has_room: bool) -> Self {
        let change = match (before, after) {
            (Side::Absent, _) => FileChange::Added,
            (_, Side::Absent) => FileChange::Deleted,
            _ => FileChange::Modified,
        };
        let (old, new) = (bytes(before), bytes(after));
        let (mut diff, mut notes) = (None, Vec::from_iter(remark(before, after)));
        if old != new {
            if old.contains(&0) || new.contains(&0) {
                notes.push("Binary file".into());
            } else if old.len().max(new.len()) > MAX_COMPARED_BYTES || !has_room {
                notes.push("Too large to show".into());
            } else {
                diff = hunks(old, new);
            }
        }
        Self { change, diff, note: (!notes.is_empty()).then(|| notes.join(". ")) }
    }
}

fn bytes(side: &Side) -> &[u8] {
    if let Side::File { bytes, .. } = side { bytes } else { &[] }
}

/// What has changed apart from a file's bytes.
fn remark(before: &Side, after: &Side) -> Option<String> {
    match (before, after) {
        (Side::File { mode: old, .. }, Side::File { mode: new, .. })
        | (Side::Folder { mode: old }, Side::Folder { mode: new }) => {
            (old != new).then(|| format!("Mode changed from {old:o} to {new:o}"))
        }
        (Side::Absent, only) | (only, Side::Absent) => bytes(only).is_empty().then(|| kind(only)),
        _ => Some(format!("{} → {}", kind(before), kind(after))),
    }
}

fn kind(side: &Side) -> String {
    match side {
        Side::Link(target) => format!("Link to {}", String::from_utf8_lossy(target)),
        Side::Folder { .. } => "Folder".into(),
        _ if bytes(side).is_empty() => "Empty file".into(),
        _ => "File".into(),
    }
}
