//! A process as people write it, and what it must be like to work.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Placement, Process, ProcessError, ProcessType, Review, Step,
    error::{MAX_PLACEMENTS, MAX_STARTS, MAX_STEPS},
};
use crate::{
    id::{AgentId, PlacementId},
    member::{self, Member, Role},
    name::{self, MAX_BRIEF_CHARS, MAX_NAME_CHARS, NameError},
    record::Agent,
    schedule::{ScheduleRecord, Target, Timing},
};

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProcessChange {
    #[serde(rename = "type")]
    pub kind: ProcessType,
    /// None removes the process.
    pub steps: Vec<NewStep>,
    /// The schedules that start a workflow's tasks. Left out, a workflow keeps those that it has.
    pub starts: Option<Vec<NewStart>>,
    /// The version that was opened. Without one, the save overwrites whatever is there.
    pub version: Option<i64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStep {
    pub name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub parallel: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub placements: Vec<NewPlacement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<NewReview>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPlacement {
    /// That of the placement which this one continues. Without it, that is told by its agent and step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<PlacementId>,
    /// An id, a slug or a name.
    pub agent: String,
    /// In a cycle, when it sweeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Timing>,
    /// Its sweep switch, which is on if it has a schedule, unless this says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweeps: Option<bool>,
}

/// With neither people nor a role, all who take part and are not viewers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReview {
    /// Ids or email addresses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    /// Whoever has this role or a higher one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewStart {
    /// That of the start which this one continues. Without it, that is told by its request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Uuid>,
    /// What each of its tasks is asked to do.
    pub request: String,
    pub schedule: Timing,
    /// On, unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<bool>,
}

/// What a change is read against.
pub struct Surroundings<'a> {
    pub old: &'a Process,
    /// Those of the project.
    pub schedules: &'a [ScheduleRecord],
    /// Those who take part in the project.
    pub people: &'a [Member],
    pub agent: &'a dyn Fn(&str) -> Option<&'a Agent>,
    pub new_id: &'a dyn Fn() -> Uuid,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Resolved {
    pub process: Process,
    /// All that the process has: one for each placement of a cycle, or a workflow's starts.
    pub schedules: Vec<Scheduled>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Scheduled {
    pub target: Target,
    pub timing: Timing,
    pub is_on: bool,
    /// Where it is in the process, for an error.
    pub place: String,
}

impl ProcessChange {
    pub fn resolve(&self, around: &Surroundings) -> Result<Resolved, ProcessError> {
        if self.steps.len() > MAX_STEPS {
            return Err(ProcessError::TooManySteps);
        }
        let mut process = Process { kind: self.kind, steps: Vec::new() };
        for (number, step) in (1..).zip(&self.steps) {
            let resolved = step.resolve(&process, around).map_err(|cause| cause.at(step.place(number)))?;
            process.steps.push(resolved);
        }
        if !process.steps.is_empty() && process.placements().next().is_none() {
            return Err(ProcessError::OnlyReviews);
        }
        self.keep_ids(&mut process, around.old);
        let mut schedules = self.starts(&process, around)?;
        for ((number, written), step) in (1..).zip(&self.steps).zip(&process.steps) {
            let place = written.place(number);
            for (written, placement) in written.placements.iter().zip(&step.placements) {
                let sweeps = written.sweeps(self.kind, placement.id, &place);
                schedules.extend(sweeps.map_err(|cause| cause.at(place.clone()))?);
            }
        }
        Ok(Resolved { process, schedules })
    }

    /// Each placement takes the id of one with the same agent in `old`: the one that it names, else the one on a
    /// step of the same name, else any that is left, as when its step was renamed.
    fn keep_ids(&self, process: &mut Process, old: &Process) {
        let written = self.steps.iter().flat_map(|step| &step.placements);
        let present = process.steps.iter_mut().flat_map(|Step { name, placements, .. }| {
            let name: &str = name;
            placements.iter_mut().map(move |placement| (name, placement))
        });
        let (mut open, mut free): (Vec<_>, Vec<_>) =
            (present.zip(written).collect(), old.placements().collect());
        for round in 0..3 {
            open.retain_mut(|((name, placement), written)| {
                let found = free.iter().position(|(step, old)| {
                    old.agent == placement.agent
                        && [written.id == Some(old.id), step.name == *name, true][round]
                });
                found.map(|at| placement.id = free.remove(at).1.id).is_none()
            });
        }
    }

    fn starts(&self, process: &Process, around: &Surroundings) -> Result<Vec<Scheduled>, ProcessError> {
        let mut old = NewStart::all_in(around.schedules);
        let starts = match &self.starts {
            None if process.takes_tasks() => old.clone(),
            given => given.clone().unwrap_or_default(),
        };
        if starts.len() > MAX_STARTS {
            return Err(ProcessError::TooManyStarts);
        } else if !starts.is_empty() && !process.takes_tasks() {
            return Err(ProcessError::StartsWithoutTasks);
        }
        let is_named = |old: &NewStart| starts.iter().any(|start| start.id == old.id);
        let mut resolve = |start: &NewStart, place: &str| -> Result<_, ProcessError> {
            let text = checked_request(&start.request)?;
            let continued =
                old.iter().position(|old| old.id == start.id || (old.request == text && !is_named(old)));
            let id = continued.and_then(|at| old.remove(at).id).unwrap_or_else(around.new_id);
            let (timing, is_on) = (start.schedule.checked()?, start.on.unwrap_or(true));
            Ok(Scheduled { target: Target::Task { start: id, text }, timing, is_on, place: place.into() })
        };
        let places = (1..).map(|number| format!("Scheduled start {number}"));
        let resolved = starts.iter().zip(places);
        resolved.map(|(start, place)| resolve(start, &place).map_err(|cause| cause.at(place))).collect()
    }
}

impl NewStep {
    pub(super) fn place(&self, number: usize) -> String {
        name::line("name", &self.name, MAX_NAME_CHARS)
            .map_or_else(|_| format!("Step {number}"), |name| format!("Step {number}, \"{name}\""))
    }

    /// `before` has the steps that precede it.
    fn resolve(&self, before: &Process, around: &Surroundings) -> Result<Step, ProcessError> {
        let name = name::line("name", &self.name, MAX_NAME_CHARS)?;
        if before.steps.iter().any(|other| other.name.to_lowercase() == name.to_lowercase()) {
            return Err(ProcessError::SameName);
        }
        match (&self.review, self.placements.len()) {
            (None, 0) => return Err(ProcessError::Empty),
            (Some(_), 1..) => return Err(ProcessError::AgentInReview),
            (Some(_), _) if before.kind == ProcessType::Workflow && before.steps.is_empty() => {
                return Err(ProcessError::ReviewFirst);
            }
            (_, count) if count > MAX_PLACEMENTS => return Err(ProcessError::TooManyPlacements),
            _ => {}
        }
        let mut placements: Vec<Placement> = Vec::new();
        for NewPlacement { agent, .. } in &self.placements {
            let found = (around.agent)(agent).ok_or_else(|| missing(agent))?;
            if placements.iter().any(|other| other.agent == found.id) {
                return Err(ProcessError::PlacedTwice(found.name.clone()));
            }
            placements.push(Placement { id: (around.new_id)().into(), agent: found.id });
        }
        let review = self.review.as_ref().map(|review| review.resolve(around.people)).transpose()?;
        Ok(Step { name: name.into(), placements, parallel: self.parallel && review.is_none(), review })
    }
}

/// An id would tell a person nothing.
fn missing(agent: &str) -> ProcessError {
    agent.parse::<AgentId>().map_or_else(|_| ProcessError::NoAgent(agent.into()), |_| ProcessError::AgentGone)
}

impl NewPlacement {
    fn sweeps(
        &self,
        kind: ProcessType,
        id: PlacementId,
        place: &str,
    ) -> Result<Option<Scheduled>, ProcessError> {
        let is_on = self.sweeps.unwrap_or(self.schedule.is_some());
        let timing = match (kind, &self.schedule) {
            (ProcessType::Workflow, None) if !is_on => return Ok(None),
            (ProcessType::Workflow, _) => return Err(ProcessError::SweepsInWorkflow),
            (ProcessType::Cycle, None) if is_on => return Err(ProcessError::NoSchedule),
            (ProcessType::Cycle, None) => usual_sweeps(),
            (ProcessType::Cycle, Some(timing)) => timing.checked()?,
        };
        Ok(Some(Scheduled { target: Target::Sweep { placement: id }, timing, is_on, place: place.into() }))
    }
}

impl NewReview {
    /// The one whom an id or an address names. The install's owner may have no address, and then goes by name.
    pub(super) fn person<'a>(people: &'a [Member], typed: &str) -> Result<&'a Member, ProcessError> {
        let address = member::email(typed).ok();
        let is_meant = |person: &&Member| match &person.email {
            _ if typed.parse() == Ok(person.id) => true,
            None => person.label() == typed,
            email => *email == address,
        };
        match people.iter().find(is_meant) {
            None if typed.parse::<Uuid>().is_ok() => Err(ProcessError::ReviewerGone),
            None => Err(ProcessError::Outsider(typed.into())),
            Some(person) if person.role < Role::Member => Err(ProcessError::Viewer(person.label())),
            Some(person) => Ok(person),
        }
    }

    fn resolve(&self, people: &[Member]) -> Result<Review, ProcessError> {
        if self.role == Some(Role::Viewer) {
            return Err(ProcessError::Viewer("that role".into()));
        }
        let mut review = Review { people: Vec::new(), role: self.role };
        for typed in &self.people {
            let id = Self::person(people, typed)?.id;
            if !review.people.contains(&id) {
                review.people.push(id);
            }
        }
        Ok(review)
    }
}

impl NewStart {
    pub fn all_in(schedules: &[ScheduleRecord]) -> Vec<Self> {
        let start = |ScheduleRecord { target, timing, is_on, .. }: &ScheduleRecord| match target {
            Target::Task { start, text } => Some(Self {
                id: Some(*start),
                request: text.clone(),
                schedule: timing.clone(),
                on: Some(*is_on),
            }),
            _ => None,
        };
        schedules.iter().filter_map(start).collect()
    }
}

/// What a cycle's placement has, switched off, until it is given another.
pub fn usual_sweeps() -> Timing {
    Timing { cron: Some("0 9 * * *".into()), ..Timing::default() }
}

/// The request that a schedule or a webhook gives each of its tasks.
pub fn checked_request(typed: &str) -> Result<String, NameError> {
    let text = name::prose("request", typed, MAX_BRIEF_CHARS)?;
    if text.is_empty() { Err(NameError::Empty("request")) } else { Ok(text) }
}
