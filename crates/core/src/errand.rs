//! Work other than a run that a dispatcher sees to.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::id::{CopyId, ScheduleId, TaskId};

/// It only names stored records, which say what is left to do. So it is safe to see to twice, or after a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Errand {
    /// Having cues written for the entries of a memory, by its id, that came without any.
    Cues(Uuid),

    /// Moving a task on.
    Task(TaskId),

    /// Making a proposal of a private copy.
    Proposal(CopyId),

    /// Firing the schedules that are due. Only a server does.
    Schedules,
    /// Firing one of those.
    Schedule(ScheduleId),
    /// Seeing the run that a schedule has started to its end.
    Firing(ScheduleId),

    /// Sending notices by email and webhook.
    Deliveries,
}
