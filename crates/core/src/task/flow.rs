//! Where a task stands, what is to be done next, and how each thing that happens moves it on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Cost, TaskStatus, Visit, Work, WorkState};
use crate::{
    id::{ChatId, CopyId, ProposalId, RunId},
    memory::RunLink,
    process::{Review, Step},
    run::{Failure, Outcome},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    /// As they were when it started.
    pub(super) steps: Vec<Step>,
    /// Those that it has left, oldest first.
    pub(super) past: Vec<Visit>,
    pub(super) visit: Visit,
    pub(super) folder: Folder,
    /// The first visit whose work no review has accepted.
    pub(super) unaccepted_from: usize,
    /// The review that it is on has been given the copy's changes.
    pub(super) is_presented: bool,
    /// It is one of those that its project has at work.
    pub(super) has_turn: bool,
    /// What keeps the task as a whole from going on.
    pub(super) hindrance: Option<Failure>,
    /// The status that it ends with, once nothing is left to clear up.
    pub(super) end: Option<TaskStatus>,
}

/// Where the steps work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Folder {
    Unsettled,
    InPlace,
    Copy(CopyId),
    /// A review has accepted or rejected it.
    Decided(CopyId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// Only a run's end or a person moves it on.
    Nothing,
    At(Timestamp),
    /// It needs a turn among its project's tasks.
    Queue,
    /// The placement at this place.
    Start(usize),
    Chore(Chore),
}

/// Work outside the database. It is done before it is written down, and so may be done twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chore {
    MakeCopy,
    /// A copy of the task's copy, for the placement at this place.
    Fork {
        work: usize,
        from: CopyId,
    },
    Merge {
        work: usize,
        from: CopyId,
        into: CopyId,
    },
    /// For the review that it has reached, or because it ends with the copy undecided.
    Propose {
        copy: CopyId,
        at_review: bool,
    },
    /// Seeing a review's decision on the copy through, so that a later step finds the folder as it was accepted.
    Settle(CopyId),
    Stop(RunId),
}

/// What a chore came to.
#[derive(Debug, Clone, Default)]
pub struct Made {
    pub copy: Option<CopyId>,
    pub proposal: Option<ProposalId>,
    pub conflicts: Vec<String>,
}

/// What people are asked to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Call {
    Review { visit: usize },
    Trouble(Failure),
}

impl Flow {
    /// `None` with no steps.
    pub fn new(steps: Vec<Step>, now: Timestamp) -> Option<Self> {
        let visit = arrival(steps.first()?, 0, None, now);
        let (past, unaccepted_from, is_presented, has_turn, hindrance, end) = Default::default();
        Some(Self {
            steps,
            past,
            visit,
            folder: Folder::Unsettled,
            unaccepted_from,
            is_presented,
            has_turn,
            hindrance,
            end,
        })
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Oldest first.
    pub fn visits(&self) -> impl DoubleEndedIterator<Item = &Visit> {
        self.past.iter().chain([&self.visit])
    }

    /// The latest.
    pub fn visit(&self) -> &Visit {
        &self.visit
    }

    /// The place of the latest visit among all.
    pub fn place(&self) -> usize {
        self.past.len()
    }

    pub fn step(&self) -> &Step {
        &self.steps[self.visit.step]
    }

    pub fn copy(&self) -> Option<CopyId> {
        if let Folder::Copy(copy) = self.folder { Some(copy) } else { None }
    }

    pub fn has_turn(&self) -> bool {
        self.has_turn
    }

    /// The status that it has, or will have once it has cleared up.
    pub fn end(&self) -> Option<TaskStatus> {
        self.end
    }

    pub fn cost(&self) -> Cost {
        self.visits().flat_map(|visit| &visit.works).map(|work| work.cost).sum()
    }

    pub fn active_runs(&self) -> impl Iterator<Item = RunId> {
        self.visit.works.iter().filter_map(Work::active_run)
    }

    /// Those whose work no review has accepted, oldest first.
    pub fn unaccepted_runs(&self) -> Vec<RunLink> {
        let works = self.visits().skip(self.unaccepted_from).flat_map(|visit| &visit.works);
        let links = works.flat_map(|work| {
            work.runs.iter().filter_map(|&run_id| Some(RunLink { chat_id: work.chat?, run_id }))
        });
        links.collect()
    }

    /// The one that waits for a decision.
    pub fn review(&self) -> Option<&Review> {
        self.step().review.as_ref().filter(|_| self.end.is_none() && self.clearing_up().is_none())
    }

    pub fn call(&self) -> Option<Call> {
        let held = || self.visit.works.iter().find_map(Work::hold);
        match self.hindrance.as_ref().or_else(held) {
            Some(failure) => Some(Call::Trouble(failure.clone())),
            None => self.review().map(|_| Call::Review { visit: self.place() }),
        }
    }

    pub fn status(&self) -> TaskStatus {
        if self.next(Timestamp::MAX) != Next::Nothing || self.active_runs().next().is_some() {
            TaskStatus::Running
        } else {
            self.end.filter(|_| self.hindrance.is_none()).unwrap_or(TaskStatus::Waiting)
        }
    }

    pub fn next(&self, now: Timestamp) -> Next {
        if self.hindrance.is_some() {
            return Next::Nothing;
        }
        if let Some(chore) = self.clearing_up() {
            return Next::Chore(chore);
        }
        if self.end.is_some() {
            return Next::Nothing;
        }
        let unfinished = self.visit.works.iter().enumerate().filter(|(_, work)| !work.is_finished());
        let at_once = if self.step().parallel { usize::MAX } else { 1 };
        let due = |(place, work): (usize, &Work)| match work.state {
            WorkState::Pending => Some((Timestamp::MIN, place)),
            WorkState::Retrying { at, .. } => Some((at, place)),
            _ => None,
        };
        match unfinished.take(at_once).filter_map(due).min() {
            None => Next::Nothing,
            Some(_) if !self.has_turn => Next::Queue,
            Some((at, _)) if at > now => Next::At(at),
            Some((_, place)) => self.making_room().map_or(Next::Start(place), Next::Chore),
        }
    }

    /// The copies that must be there before a placement starts.
    fn making_room(&self) -> Option<Chore> {
        match self.folder {
            Folder::Unsettled => Some(Chore::MakeCopy),
            Folder::Copy(from) if self.step().parallel && self.visit.works.len() > 1 => {
                let work =
                    self.visit.works.iter().position(|work| work.copy.is_none() && !work.is_finished());
                work.map(|work| Chore::Fork { work, from })
            }
            Folder::Copy(_) | Folder::Decided(_) | Folder::InPlace => None,
        }
    }

    fn clearing_up(&self) -> Option<Chore> {
        if let Some(run) = self.active_runs().next() {
            return self.end.map(|_| Chore::Stop(run));
        }
        if let Folder::Decided(copy) = self.folder {
            return Some(Chore::Settle(copy));
        }
        let copy = self.copy()?;
        if self.visit.works.iter().all(Work::is_finished)
            && let Some((work, from)) =
                self.visit.works.iter().enumerate().find_map(|(place, work)| Some((place, work.copy?)))
        {
            return Some(Chore::Merge { work, from, into: copy });
        }
        let is_due = self.end.is_some() || (self.step().review.is_some() && !self.is_presented);
        is_due.then_some(Chore::Propose { copy, at_review: self.end.is_none() })
    }

    pub fn take_turn(&mut self) {
        self.has_turn = true;
    }

    /// After [`Next::Start`]. `name` is its agent's.
    pub fn started(&mut self, work: usize, name: &str, chat: ChatId, run: RunId) {
        let work = &mut self.visit.works[work];
        (work.state, work.name, work.chat, work.advice) = (WorkState::Running, name.into(), Some(chat), None);
        work.runs.push(run);
    }

    /// In place of [`Self::started`].
    pub fn not_started(&mut self, work: usize, why: Failure, now: Timestamp) {
        self.visit.works[work].state = WorkState::Held(why);
        self.settle(now);
    }

    /// A run that is not at work for the task changes nothing.
    pub fn ended(&mut self, run: RunId, outcome: &Outcome, now: Timestamp) {
        if let Some(work) = self.visit.works.iter_mut().find(|work| work.active_run() == Some(run)) {
            work.end(outcome, now);
            self.settle(now);
        }
    }

    /// After [`Next::Chore`].
    pub fn did(&mut self, chore: Chore, made: Made, now: Timestamp) {
        match chore {
            Chore::MakeCopy => self.folder = made.copy.map_or(Folder::InPlace, Folder::Copy),
            Chore::Fork { work, .. } => self.visit.works[work].copy = made.copy,
            Chore::Merge { work, .. } => {
                let work = &mut self.visit.works[work];
                (work.copy, work.conflicts) = (None, made.conflicts);
            }
            Chore::Propose { at_review: true, .. } => {
                (self.visit.proposal, self.is_presented) = (made.proposal, true)
            }
            Chore::Propose { .. } => (self.visit.proposal, self.folder) = (made.proposal, Folder::Unsettled),
            Chore::Settle(_) => self.start_afresh(self.place()),
            // The run's end is what counts.
            Chore::Stop(_) => {}
        }
        self.settle(now);
    }

    /// Nothing more is started or done until a person has it tried again.
    pub fn hinder(&mut self, why: Failure, now: Timestamp) {
        self.hindrance = Some(why);
        self.settle(now);
    }

    /// Does what follows by itself from any change.
    pub(super) fn settle(&mut self, now: Timestamp) {
        let works = &mut self.visit.works;
        if self.end.is_some() {
            let idle = works.iter_mut().filter(|work| !work.is_finished() && work.active_run().is_none());
            idle.for_each(|work| work.state = WorkState::Skipped);
        } else if !works.is_empty() && works.iter().all(|work| work.is_finished() && work.copy.is_none()) {
            self.go_on(Some(self.place()), now);
        }
        self.has_turn &= self.status() == TaskStatus::Running;
    }

    pub(super) fn start_afresh(&mut self, from: usize) {
        (self.folder, self.unaccepted_from) = (Folder::Unsettled, from);
    }

    /// To the following step, or to the end.
    pub(super) fn go_on(&mut self, source: Option<usize>, now: Timestamp) {
        let step = self.visit.step + 1;
        if step < self.steps.len() {
            self.go_to(step, source, now);
        } else {
            self.finish(TaskStatus::Done, now);
        }
    }

    pub(super) fn go_to(&mut self, step: usize, source: Option<usize>, now: Timestamp) {
        let left = std::mem::replace(&mut self.visit, arrival(&self.steps[step], step, source, now));
        self.past.push(Visit { ended_at: Some(now), ..left });
        self.is_presented = false;
    }

    pub(super) fn finish(&mut self, status: TaskStatus, now: Timestamp) {
        (self.end, self.visit.ended_at) = (Some(status), Some(now));
    }
}

fn arrival(at: &Step, step: usize, source: Option<usize>, now: Timestamp) -> Visit {
    let works = at.placements.iter().copied().map(Work::new).collect();
    Visit { step, source, started_at: now, ended_at: None, works, decided: None, proposal: None }
}
