//! The agents that Workstead ships. One becomes an ordinary agent of a workspace when it is first wanted there.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    action::{Action, Condition},
    id::AgentId,
    name::{self, Name},
    record::{Agent, HomeKind},
    write_limit::WriteLimit,
};

const PLAN: &str = "PLAN.md";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadyMade {
    Planner,
    Coder,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReadyMadeAgent {
    pub slug: String,
    pub name: String,
    pub avatar: String,
    pub description: String,
}

impl ReadyMade {
    pub const ALL: [Self; 2] = [Self::Planner, Self::Coder];

    /// By slug or name.
    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|its| its.listed().slug == name::slug(key))
    }

    pub fn listed(self) -> ReadyMadeAgent {
        let (name, avatar, description) = match self {
            Self::Planner => ("Planner", "🧭", "Turns an idea into PLAN.md, and can change nothing else."),
            Self::Coder => ("Coder", "🔨", "Builds what PLAN.md describes, and checks that it works."),
        };
        let (name, avatar, description) = (name.to_owned(), avatar.into(), description.into());
        ReadyMadeAgent { slug: name::slug(&name), name, avatar, description }
    }

    /// It has no home: all its work lies in projects.
    pub fn agent(self, id: AgentId) -> Agent {
        let implement = |agent: Option<Self>| {
            Action {
            label: "Implement the plan".into(),
            prompt: "Implement PLAN.md. Read it first, leave out the steps that are done, and check the result as it says."
                .into(),
            agent: agent.map(|agent| agent.listed().slug),
            when: Condition::FileExists { path: PLAN.into() },
        }
        };
        let (goal, guardrails, action, write_limit) = match self {
            Self::Planner => (
                include_str!("planner-goal.md"),
                include_str!("planner-guardrails.md"),
                implement(Some(Self::Coder)),
                WriteLimit::to(vec![PLAN.into()]),
            ),
            Self::Coder => (
                include_str!("coder-goal.md"),
                include_str!("coder-guardrails.md"),
                implement(None),
                WriteLimit::default(),
            ),
        };
        let ReadyMadeAgent { slug, name, avatar, .. } = self.listed();
        Agent {
            avatar,
            goal: goal.trim().into(),
            guardrails: guardrails.trim().into(),
            actions: vec![action],
            write_limit,
            home: HomeKind::None,
            ..Agent::new(id, Name { name, slug })
        }
    }
}
