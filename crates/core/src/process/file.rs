//! A process as a YAML file that works in any workspace, and the templates, which are such files.

use serde::{Deserialize, Serialize};

use super::{NewPlacement, NewReview, NewStart, NewStep, Process, ProcessChange, ProcessError, ProcessType};
use crate::{
    id::AgentId,
    member::Member,
    name::{self, MAX_BRIEF_CHARS, Name},
    playbook::{self, Stage},
    record::Agent,
    schedule::{ScheduleRecord, Target, Timing},
    write_limit::WriteLimit,
};

pub struct Template {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub text: &'static str,
}

pub const TEMPLATES: [Template; 4] = [
    Template {
        id: "code-change",
        name: "Code change",
        description: "One agent makes and tests a change, another inspects it, and you approve the diff.",
        text: include_str!("templates/code-change.yaml"),
    },
    Template {
        id: "researched-article",
        name: "Researched article",
        description: "Two agents research for and against, one writes, one checks the facts, and you approve.",
        text: include_str!("templates/researched-article.yaml"),
    },
    Template {
        id: "weekly-report",
        name: "Weekly report",
        description: "Each Friday, what happened in the project becomes a short report for you to approve.",
        text: include_str!("templates/weekly-report.yaml"),
    },
    Template {
        id: "repository-upkeep",
        name: "Repository upkeep",
        description: "Agents look after tests, dependencies and docs overnight, and ask when it is not clear.",
        text: include_str!("templates/repository-upkeep.yaml"),
    },
];

/// It holds no rights, tools, models or secrets, so a file from anywhere can give none.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProcessFile {
    #[serde(rename = "type")]
    pub kind: ProcessType,
    pub steps: Vec<NewStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub starts: Vec<NewStart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<FileAgent>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileAgent {
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    avatar: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    goal: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    guardrails: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    playbook: Vec<Stage>,
    /// The paths of its write limit, which only takes rights away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    writes_only: Option<Vec<String>>,
}

impl ProcessFile {
    /// `agents` are those of its workspace, and `people` those of its project. No id and no switch goes in.
    pub fn of(
        process: &Process,
        schedules: &[ScheduleRecord],
        agents: &[Agent],
        people: &[Member],
    ) -> Result<Self, ProcessError> {
        let (mut steps, mut placed) = (Vec::new(), Vec::<&Agent>::new());
        for (number, step) in (1..).zip(&process.steps) {
            let review = step.review.as_ref().map(|review| {
                // With all of its people gone, it names who steps in, since naming nobody means everybody.
                let deciding = review.reviewers(people);
                let is_left = review.role.is_some() || review.people.iter().any(|id| deciding.contains(id));
                let named = if is_left || review.people.is_empty() { &review.people } else { &deciding };
                let named = people.iter().filter(|it| named.contains(&it.id) && deciding.contains(&it.id));
                let people = named.map(|it| it.email.clone().unwrap_or_else(|| it.label())).collect();
                NewReview { people, role: review.role }
            });
            let mut written =
                NewStep { name: step.name.clone(), parallel: step.parallel, placements: Vec::new(), review };
            for placement in &step.placements {
                let agent = agents.iter().find(|agent| agent.id == placement.agent);
                let agent = agent.ok_or_else(|| ProcessError::AgentGone.at(written.place(number)))?;
                let schedule =
                    schedules.iter().find(|it| it.target == Target::Sweep { placement: placement.id });
                let schedule = schedule.map(|it| it.timing.clone());
                written.placements.push(NewPlacement {
                    agent: agent.name.clone(),
                    schedule,
                    ..NewPlacement::default()
                });
                if placed.iter().all(|other| other.id != agent.id) {
                    placed.push(agent);
                }
            }
            steps.push(written);
        }
        let starts = NewStart::all_in(schedules).into_iter().map(|it| NewStart { id: None, on: None, ..it });
        let agents = placed.into_iter().map(FileAgent::of).collect();
        Ok(Self { kind: process.kind, steps, starts: starts.collect(), agents })
    }

    pub fn to_yaml(&self) -> Result<String, ProcessError> {
        serde_saphyr::to_string(self).map_err(|why| ProcessError::File(why.to_string()))
    }

    pub fn from_yaml(text: &str) -> Result<Self, ProcessError> {
        let refusal = |why: &str| Err(ProcessError::File(why.into()));
        match serde_saphyr::from_str::<Option<Self>>(text) {
            Err(why) => refusal(&format!(
                "This is not a process file as it stands: {}. One is YAML with `type` and `steps`, as an export shows.",
                why.without_snippet()
            )),
            Ok(None) => refusal("The file is empty."),
            Ok(Some(file)) if file.steps.is_empty() => refusal("The file has no steps."),
            Ok(Some(file)) => Ok(file),
        }
    }

    pub fn timings(&mut self) -> impl Iterator<Item = &mut Timing> {
        let placements = self.steps.iter_mut().flat_map(|step| &mut step.placements);
        let sweeps = placements.filter_map(|placement| placement.schedule.as_mut());
        sweeps.chain(self.starts.iter_mut().map(|start| &mut start.schedule))
    }

    /// The agents that it both describes and places, as they would be made.
    pub fn placed_agents(&self, new_id: impl Fn() -> AgentId) -> Result<Vec<Agent>, ProcessError> {
        let placements = self.steps.iter().flat_map(|step| &step.placements);
        let placed: Vec<_> = placements.map(|placement| name::slug(&placement.agent)).collect();
        let mut agents: Vec<Agent> = Vec::new();
        for (number, described) in (1..).zip(&self.agents) {
            let at = |cause: ProcessError| cause.at(format!("Agent {number}"));
            let agent = described.checked(new_id()).map_err(at)?;
            if agents.iter().any(|other| other.slug == agent.slug) {
                return Err(at(ProcessError::File(format!("\"{}\" is described twice.", agent.name))));
            } else if placed.contains(&agent.slug) {
                agents.push(agent);
            }
        }
        Ok(agents)
    }

    /// Takes out the reviewers who cannot review here, and returns them. A step that is left with none goes to
    /// `importer`, and not to everybody.
    pub fn drop_strangers(&mut self, people: &[Member], importer: &str) -> Vec<String> {
        let mut dropped = Vec::new();
        for review in self.steps.iter_mut().filter_map(|step| step.review.as_mut()) {
            let named_people_alone = review.role.is_none() && !review.people.is_empty();
            dropped.extend(review.people.extract_if(.., |typed| NewReview::person(people, typed).is_err()));
            if named_people_alone && review.people.is_empty() {
                review.people.push(importer.into());
            }
        }
        dropped.sort();
        dropped.dedup();
        dropped
    }

    pub fn into_change(self) -> ProcessChange {
        ProcessChange { kind: self.kind, steps: self.steps, starts: Some(self.starts), version: None }
    }
}

impl FileAgent {
    fn of(agent: &Agent) -> Self {
        let Agent { name, avatar, goal, guardrails, playbook, .. } = agent.clone();
        Self {
            name,
            avatar,
            goal,
            guardrails,
            playbook,
            writes_only: agent.write_limit.only().map(Into::into),
        }
    }

    fn checked(&self, id: AgentId) -> Result<Agent, ProcessError> {
        let limit = self.writes_only.clone().map(WriteLimit::to).unwrap_or_default();
        Ok(Agent {
            write_limit: limit.checked().map_err(|why| ProcessError::File(why.to_string()))?,
            avatar: name::avatar(&self.avatar)?,
            goal: name::prose("goal", &self.goal, MAX_BRIEF_CHARS)?,
            guardrails: name::prose("text of the guardrails", &self.guardrails, MAX_BRIEF_CHARS)?,
            playbook: playbook::checked(&self.playbook).map_err(|why| ProcessError::File(why.to_string()))?,
            ..Agent::new(id, Name::parse(&self.name)?)
        })
    }
}
