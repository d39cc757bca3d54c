//! What started a chat, where no person did.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::id::{AgentId, PlacementId, RoutineId, TaskId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Origin {
    /// `step` is its place among the task's steps.
    Step {
        task: TaskId,
        step: u32,
        placement: PlacementId,
        agent: AgentId,
    },
    Sweep {
        placement: PlacementId,
        agent: AgentId,
    },
    Routine {
        routine: RoutineId,
    },
    Heartbeat,
}

impl Origin {
    pub fn task(self) -> Option<TaskId> {
        if let Self::Step { task, .. } = self { Some(task) } else { None }
    }

    /// The agent that works in place of the one that the project is linked to.
    pub fn placed(self) -> Option<AgentId> {
        match self {
            Self::Step { agent, .. } | Self::Sweep { agent, .. } => Some(agent),
            Self::Routine { .. } | Self::Heartbeat => None,
        }
    }
}
