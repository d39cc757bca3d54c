//! What is done about a time that has come, and the history of that.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Calendar, MAX_COUNTED};
use crate::{
    id::{ChatId, RunId, TaskId},
    notice,
    run::{Outcome, RunStatus},
};

/// For each schedule.
pub const KEPT_FIRINGS: i64 = 100;
/// Less than this is the ordinary delay of a busy server.
pub const LATE_AFTER: SignedDuration = SignedDuration::from_mins(1);
/// The answer by which an agent says that it found nothing.
pub const QUIET: &str = "NOTHING_TO_REPORT";
/// How long a run may wait for people, from its start.
const MAX_WAIT: SignedDuration = SignedDuration::from_hours(7 * 24);

const MAX_DETAIL_CHARS: usize = 500;

const WAS_DOWN: &str = "The server was not running.";
const WAS_BUSY: &str = "The firing before was still going.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Firing {
    /// Counted from 1 for each schedule.
    pub number: i64,
    pub status: FiringStatus,
    /// The first of the times that it stands for. Null for Run now.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub due_at: Option<Timestamp>,
    /// When it was fired or skipped, the last time.
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// Why it was not on time. Null if it was.
    pub late: Option<String>,
    /// How many alike in a row it stands for. 1,000 means at least that many.
    pub times: u32,
    /// Why it was skipped or failed, or how the agent's answer begins.
    pub detail: String,
    pub chat_id: Option<ChatId>,
    pub run_id: Option<RunId>,
    pub task_id: Option<TaskId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FiringStatus {
    Running,
    /// Its run needs a person.
    Waiting,
    /// It started a task, which goes its own way.
    Started,
    Done,
    /// The agent found nothing to say.
    Quiet,
    Failed,
    Stopped,
    Skipped,
}

impl Firing {
    pub fn new(status: FiringStatus, due_at: Option<Timestamp>, at: Timestamp) -> Self {
        let (number, late, detail, chat_id, run_id, task_id) = Default::default();
        Self { number, status, due_at, at, late, times: 1, detail, chat_id, run_id, task_id }
    }

    #[must_use]
    pub fn ended(self, status: FiringStatus, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), ..self }
    }

    /// Once its run has ended.
    #[must_use]
    pub fn after(self, outcome: &Outcome) -> Self {
        match (outcome.status, &outcome.error) {
            (_, Some(failure)) => self.ended(FiringStatus::Failed, &failure.detail),
            (RunStatus::Done, _) if is_quiet(&outcome.text) => self.ended(FiringStatus::Quiet, ""),
            (RunStatus::Done, _) => {
                self.ended(FiringStatus::Done, notice::line(&outcome.text, MAX_DETAIL_CHARS))
            }
            _ => self.ended(FiringStatus::Stopped, ""),
        }
    }

    /// One entry for both, if they were skipped for one reason. A week of skips then pushes nothing out of the history.
    pub fn joined(&self, next: &Self) -> Option<Self> {
        let is_scheduled_skip = |it: &Self| it.status == FiringStatus::Skipped && it.due_at.is_some();
        (is_scheduled_skip(self) && is_scheduled_skip(next) && self.detail == next.detail).then(|| Self {
            at: next.at,
            times: (self.times + next.times).min(MAX_COUNTED),
            ..self.clone()
        })
    }
}

/// Models wrap the word in marks, or lead up to it. One that goes on after it has something to say.
pub fn is_quiet(answer: &str) -> bool {
    let last_line = answer.trim().lines().next_back().unwrap_or_default().replace('\\', "");
    last_line.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(QUIET)
        || answer.trim().is_empty()
}

/// How things stand with a schedule whose time has come.
#[derive(Debug, Clone, Copy)]
pub struct Situation {
    /// The earliest of its times that has been neither fired nor skipped.
    pub due_at: Timestamp,
    pub now: Timestamp,
    /// When the server started.
    pub up_since: Timestamp,
    /// Its last firing is still going.
    pub is_busy: bool,
    /// It was found to be so before, at this due time.
    pub has_waited: bool,
    pub skips_missed: bool,
}

/// Every time that has come is in `skipped` or is `firing`, and at most one is fired.
#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    pub skipped: Option<Firing>,
    pub firing: Option<Firing>,
    pub next: Option<Timestamp>,
}

impl Situation {
    /// `None` leaves it due, until its last firing has ended.
    pub fn plan(self, calendar: &Calendar) -> Option<Plan> {
        let Self { due_at, now, up_since, is_busy, has_waited, skips_missed } = self;
        if is_busy && !skips_missed {
            return None;
        }
        let (last, earlier) = calendar.passed(due_at, now);
        let was_down = |time| time < up_since || now.duration_since(time) > LATE_AFTER;
        let reason = if has_waited || (is_busy && !was_down(due_at)) { WAS_BUSY } else { WAS_DOWN };
        let is_late = is_busy || has_waited || was_down(last);
        let fires = !(is_late && skips_missed);
        let times = (earlier + u32::from(!fires)).min(MAX_COUNTED);
        let skipped = Firing::new(FiringStatus::Skipped, Some(due_at), now);
        let firing = Firing::new(FiringStatus::Running, Some(last), now);
        Some(Plan {
            skipped: (times > 0).then(|| Firing { times, detail: reason.into(), ..skipped }),
            firing: fires.then(|| Firing { late: is_late.then(|| reason.into()), ..firing }),
            next: calendar.next(last),
        })
    }
}

/// Keeps the time of a firing whose run is going.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watch {
    pub seen_at: Timestamp,
    /// In seconds.
    pub worked: i64,
}

impl Watch {
    /// How often it is to be brought up to date.
    pub const EVERY: SignedDuration = SignedDuration::from_secs(15);

    /// Time in which the run waited for a person, or in which the server was down or asleep, is not held against it.
    #[must_use]
    pub fn at(self, now: Timestamp, is_waiting: bool) -> Self {
        let seconds = now.duration_since(self.seen_at).as_secs().clamp(0, 4 * Self::EVERY.as_secs());
        Self { seen_at: now, worked: self.worked + if is_waiting { 0 } else { seconds } }
    }

    /// Why the run is to be ended, if it is.
    pub fn overrun(self, firing: &Firing, limit: SignedDuration) -> Option<String> {
        if self.worked >= limit.as_secs() {
            Some(format!(
                "It was ended after {} minutes of work, which is the most. Give it less to do.",
                limit.as_mins()
            ))
        } else {
            (self.seen_at >= firing.at + MAX_WAIT)
                .then(|| "It had not finished after a week, and was ended.".into())
        }
    }
}
