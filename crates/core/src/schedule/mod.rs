//! Schedules: when something fires, what it starts, and what came of each time.

mod cron;
mod firing;
mod timing;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    firing::{Firing, FiringStatus, KEPT_FIRINGS, LATE_AFTER, Plan, QUIET, Situation, Watch, is_quiet},
    timing::{Calendar, MAX_COUNTED, Timing, TimingError},
};
use crate::{
    id::{AgentId, OrgId, PlacementId, ScheduleId, UserId},
    record::Owner,
    routine::Routine,
};

/// What a firing starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Target {
    Routine(Routine),
    Heartbeat { agent: AgentId },
    Sweep { placement: PlacementId },
    Task { start: Uuid, text: String },
}

impl Target {
    /// What its schedule goes by in its project or home.
    pub fn id(&self) -> Uuid {
        match self {
            Self::Routine(routine) => routine.id.0,
            Self::Heartbeat { agent } => agent.0,
            Self::Sweep { placement } => placement.0,
            Self::Task { start, .. } => *start,
        }
    }
}

/// A schedule as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScheduleRecord {
    pub id: ScheduleId,
    pub org: OrgId,
    pub owner: Owner,
    /// Who saved it last. It fires with their rights, and they hear of what comes of it.
    pub user: UserId,
    pub target: Target,
    pub timing: Timing,
    pub is_on: bool,
    /// The earliest of its times that has been neither fired nor skipped.
    pub due_at: Option<Timestamp>,
    /// When to look at it. That is after `due_at` only while it waits for its last firing to end.
    pub wake_at: Option<Timestamp>,
    /// Rises with every change, which shuts out a firing that was prepared before it.
    pub revision: i64,
}
