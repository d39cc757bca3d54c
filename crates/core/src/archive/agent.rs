//! An agent's character and configuration, without what it knows or has been granted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::narrowed;
use crate::{
    action::Action,
    name,
    playbook::Stage,
    record::{Agent, HomeKind},
    rights::Rights,
    write_limit::WriteLimit,
};

/// Those of a home that travel.
pub const HOME_FILES: [&str; 3] = ["BOOTSTRAP.md", "IDENTITY.md", "SOUL.md"];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentFile {
    pub name: String,
    pub avatar: String,
    pub voice: String,
    pub goal: String,
    pub guardrails: String,
    pub playbook: Vec<Stage>,
    pub actions: Vec<Action>,
    pub write_limit: WriteLimit,
    pub model: Option<String>,
    pub home: HomeKind,
    pub rights: Rights,
    pub tools_off: BTreeSet<String>,
    /// Their names.
    pub skills: BTreeSet<String>,
}

impl AgentFile {
    /// What an agent goes by in an archive. Its own slug may be that of a former name.
    pub fn key(agent: &Agent) -> String {
        name::slug(&agent.name)
    }

    /// `agents` are those of its workspace.
    pub fn of(agent: &Agent, agents: &[Agent], skills: BTreeSet<String>) -> Self {
        let Agent {
            name, avatar, voice, goal, guardrails, playbook, mut actions, write_limit, model, ..
        } = agent.clone();
        for slug in actions.iter_mut().filter_map(|action| action.agent.as_mut()) {
            if let Some(other) = agents.iter().find(|other| other.slug == *slug) {
                *slug = Self::key(other);
            }
        }
        // The drive is its organization's.
        let home = if agent.home == HomeKind::None { HomeKind::None } else { HomeKind::Folder };
        let (rights, tools_off) = (narrowed(&agent.rights), agent.tools.off.clone());
        Self {
            name,
            avatar,
            voice,
            goal,
            guardrails,
            playbook,
            actions,
            write_limit,
            model,
            home,
            rights,
            tools_off,
            skills,
        }
    }

    /// The texts that a person writes freely.
    pub fn prose(&mut self) -> impl Iterator<Item = &mut String> {
        let stages = self.playbook.iter_mut().flat_map(|it| [&mut it.why, &mut it.how, &mut it.success]);
        let prompts = self.actions.iter_mut().map(|action| &mut action.prompt);
        [&mut self.goal, &mut self.guardrails].into_iter().chain(stages).chain(prompts)
    }
}
