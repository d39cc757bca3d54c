//! What people do to a task.

use jiff::Timestamp;

use super::{Decided, Flow, TaskStatus, Verdict, WorkState, flow::Folder};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("This task waits for no decision. Someone else may just have decided.")]
    NoReview,
    #[error("A task can be sent back only to an earlier step that has agents.")]
    NoWayBack,
    #[error("Write a comment, so that the agents know what to change.")]
    NoComment,
    #[error("Nothing in this task has failed or was stopped.")]
    NoTrouble,
    #[error("No placement of this task has failed, so there is none to skip. Retry the task, or stop it.")]
    NothingToSkip,
}

impl Flow {
    /// The steps that the review can send it back to, the nearest last.
    pub fn ways_back(&self) -> impl Iterator<Item = usize> {
        let before = if self.review().is_some() { self.visit.step } else { 0 };
        (0..before).filter(|&step| self.steps[step].review.is_none())
    }

    /// Whether this verdict, given now, accepts or rejects the work so far. Any later step gets a new copy.
    pub fn is_final(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Advance => self.steps[self.visit.step + 1..].iter().all(|step| step.review.is_none()),
            Verdict::SendBack => false,
            Verdict::Reject => true,
        }
    }

    /// `visit` is the review that the person looked at.
    pub fn decide(&mut self, visit: usize, decided: Decided, now: Timestamp) -> Result<(), Refusal> {
        if self.review().is_none() || visit != self.place() {
            return Err(Refusal::NoReview);
        }
        if self.is_final(decided.verdict) {
            match self.copy() {
                Some(copy) => self.folder = Folder::Decided(copy),
                None => self.start_afresh(self.place()),
            }
        }
        match decided.verdict {
            Verdict::Advance => {
                self.visit.decided = Some(Decided { to: None, ..decided });
                self.go_on(self.visit.source, now);
            }
            Verdict::SendBack => {
                let ways = self.ways_back().filter(|&step| decided.to.is_none_or(|to| to == step));
                let step = ways.last().ok_or(Refusal::NoWayBack)?;
                if decided.comment.is_empty() {
                    return Err(Refusal::NoComment);
                }
                let source =
                    self.past.iter().rfind(|visit| visit.step == step).and_then(|visit| visit.source);
                self.visit.decided = Some(Decided { to: Some(step), ..decided });
                self.go_to(step, source, now);
            }
            Verdict::Reject => {
                self.visit.decided = Some(Decided { to: None, ..decided });
                self.finish(TaskStatus::Rejected, now);
            }
        }
        self.settle(now);
        Ok(())
    }

    /// Has all that waits after a failure or a stop tried again. What is finished stays so.
    pub fn retry(&mut self, advice: Option<&str>, now: Timestamp) -> Result<(), Refusal> {
        let mut was_held = self.hindrance.take().is_some();
        for work in self.visit.works.iter_mut().filter(|work| work.hold().is_some()) {
            (work.state, work.failures, work.advice) = (WorkState::Pending, 0, advice.map(Into::into));
            was_held = true;
        }
        self.settle(now);
        was_held.then_some(()).ok_or(Refusal::NoTrouble)
    }

    pub fn may_skip(&self) -> bool {
        self.visit.works.iter().any(|work| work.hold().is_some())
    }

    /// Goes on without the placements that wait after a failure or a stop.
    pub fn skip(&mut self, now: Timestamp) -> Result<(), Refusal> {
        if !self.may_skip() {
            return Err(Refusal::NothingToSkip);
        }
        let held = self.visit.works.iter_mut().filter(|work| work.hold().is_some());
        held.for_each(|work| work.state = WorkState::Skipped);
        self.settle(now);
        Ok(())
    }

    /// Gives it up. What its agents changed becomes a proposal. One that has ended stays as it is.
    pub fn stop(&mut self, now: Timestamp) {
        let was_hindered = self.hindrance.take().is_some();
        if self.end.is_none() {
            self.finish(TaskStatus::Failed, now);
        } else if was_hindered {
            // Not even clearing up works, and the task must be able to end.
            self.folder = Folder::Unsettled;
        }
        self.settle(now);
    }
}
