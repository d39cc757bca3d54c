//! A person's email address or webhook, and when it may be sent to.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Topic;
use crate::id::{ChannelId, OrgId, UserId};

/// They span about six hours.
pub const MAX_ATTEMPTS: i64 = 12;
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);
/// So many messages go out as they come. After that one does in each [`PACE`], with all that has gathered.
pub const BURST: i32 = 20;
pub const PACE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChannelKind {
    Email,
    /// An incoming webhook of Slack, or of a service that takes the same.
    Slack,
    Ntfy,
}

/// The latest try at sending.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ChannelTry)]
pub struct Try {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// Null if the message was taken.
    pub failure: Option<String>,
}

/// A channel as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChannelRecord {
    pub id: ChannelId,
    pub org: OrgId,
    pub user: UserId,
    pub kind: ChannelKind,
    /// As much of the address as may be shown.
    pub label: String,
    pub sealed: String,
    pub topics: BTreeSet<Topic>,
    pub last_try: Option<Try>,
    pub pace: Pace,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pace {
    /// Nothing is sent before this.
    pub rest_until: Timestamp,
    /// When all that has been sent would have gone out at one in each [`PACE`].
    pub paced_to: Timestamp,
}

impl Pace {
    #[must_use]
    pub fn after_sending(self, now: Timestamp) -> Self {
        let paced_to = self.paced_to.max(now) + PACE;
        Self { paced_to, rest_until: paced_to - PACE * (BURST - 1) }
    }

    #[must_use]
    pub fn after_failing(self, now: Timestamp, attempts: i64) -> Self {
        let pause = (1..attempts.min(MAX_ATTEMPTS)).fold(FIRST_PAUSE, |pause, _| pause * 3);
        Self { rest_until: now + pause.min(LONGEST_PAUSE), ..self }
    }
}
