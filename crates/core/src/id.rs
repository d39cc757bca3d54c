//! Ids, one type per kind of record so that they cannot be mixed up.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
        pub struct $name(pub Uuid);

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )*};
}

ids!(
    OrgId,
    UserId,
    WorkspaceId,
    AgentId,
    ProjectId,
    ChatId,
    RunId,
    FeedbackId,
    ApprovalId,
    ProcessId,
    SkillId,
    ConnectorId,
    EntryId,
    AudienceId,
    PlacementId,
    DecisionId,
    TaskId,
    RoutineId,
    ScheduleId,
    CopyId,
    ProposalId,
    PublicationId,
    MediaId,
    NoticeId,
    ChannelId
);

/// An event's place in its chat's log, counted from 1 with no gaps.
pub type Seq = i64;
