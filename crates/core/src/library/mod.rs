//! A project's Library: a list of versions that only grows, and what each reader makes of it.

mod view;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::view::View;
use crate::id::{PlacementId, RunId, TaskId};

/// For whom the Library is read and written. The default is the project as a whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Standpoint {
    pub task: Option<TaskId>,
    /// Only within a task.
    pub seat: Option<Seat>,
}

/// A placement, on a step of its task's process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seat {
    pub step: u32,
    pub placement: PlacementId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Edit,
    /// Of the run that the version names.
    Undo,
    Redo,
}

/// Bytes that never change. Several versions may share them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stored {
    pub id: Uuid,
    pub size: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    /// Counts up within the project.
    pub number: i64,
    pub path: String,
    /// The path that its placement asked for and goes on using, where another had taken that.
    pub alias: Option<String>,
    /// `None` deletes the file.
    pub content: Option<Stored>,
    /// The version whose content it replaced.
    pub previous: Option<i64>,
    pub from: Standpoint,
    pub run: Option<RunId>,
    pub cause: Cause,
    pub at: Timestamp,
}

/// A file as one run of a task left it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Save {
    pub path: String,
    pub version: i64,
    /// In bytes.
    pub size: u64,
    /// Null, like the step and the placement, for a file that a person added.
    pub run_id: Option<RunId>,
    pub step: Option<u32>,
    pub placement: Option<PlacementId>,
    /// A person has put this version in place of the run's.
    pub is_edited: bool,
    /// The task has not replaced or deleted it since, so it is what is handed on.
    pub is_current: bool,
}

/// What a task's versions come to. Both are oldest first.
pub fn saves(versions: &[Version]) -> Vec<Save> {
    let mut by_path = BTreeMap::<_, Vec<Save>>::new();
    for Version { number, path, content, from, run, cause, .. } in versions {
        let saves = by_path.entry(path).or_default();
        let edited = saves.pop_if(|last| run.is_none() && last.is_current && content.is_some());
        let run_id = edited.as_ref().map_or(*run, |edited| edited.run_id);
        saves.retain(|save| run.is_none() || save.run_id != *run);
        for save in &mut *saves {
            save.is_current = false;
        }
        match (content, cause) {
            (None, _) => {}
            (Some(_), Cause::Undo) => saves.iter_mut().rev().take(1).for_each(|save| save.is_current = true),
            (Some(content), _) => saves.push(Save {
                path: path.clone(),
                version: *number,
                size: content.size,
                run_id,
                step: edited.as_ref().map_or(from.seat.map(|seat| seat.step), |edited| edited.step),
                placement: edited
                    .as_ref()
                    .map_or(from.seat.map(|seat| seat.placement), |edited| edited.placement),
                is_edited: edited.is_some() && run_id.is_some(),
                is_current: true,
            }),
        }
    }
    let mut all: Vec<_> = by_path.into_values().flatten().collect();
    all.sort_by_key(|save| save.version);
    all
}
