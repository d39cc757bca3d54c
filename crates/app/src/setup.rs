//! Who works in a chat, where, and by which mode: the records that its runs follow.

use workstead_core::{
    mode::Mode,
    origin::Origin,
    record::{Agent, Caller, Chat, HomeKind, Owner, ProjectRecord},
    rights::Rights,
    sub_agent,
    tools::{CREATE_PROJECT, Layer, SEARCH_CHATS, Switches, ToolState, hold_to},
    write_limit::WriteLimit,
};

use crate::{App, Result, recent::Stamp};

pub(crate) struct Setup {
    pub chat: Chat,
    pub project: Option<ProjectRecord>,
    /// The one whose home the chat is in, the one placed or picked for it, or the one that its project is linked to.
    pub agent: Option<Agent>,
    /// That agent's. It holds also where the agent itself is withheld.
    pub write_limit: WriteLimit,
    pub mode: Mode,
    /// A sub-agent has no tool but these.
    pub ceiling: Option<Switches>,
    /// From before any of it was read.
    pub stamp: Stamp,
}

impl Setup {
    /// Whether it is a step's or a sweep's.
    pub fn is_placed(&self) -> bool {
        self.project.is_some() && self.chat.origin.and_then(Origin::placed).is_some()
    }

    /// Whether it was given an agent that its project is not linked to.
    fn has_a_visitor(&self) -> bool {
        self.project
            .as_ref()
            .zip(self.chat.with_agent)
            .is_some_and(|(project, own)| project.agent != Some(own))
    }

    /// A personal agent takes neither its memory nor its primary user to a step, a sweep or a visit.
    pub fn keeps_home_private(&self, caller: &Caller) -> bool {
        (self.is_placed() || self.has_a_visitor())
            && !caller.in_shared
            && self.agent.as_ref().is_some_and(|agent| agent.home != HomeKind::Drive)
    }

    /// Those of its project, else of its home.
    pub fn rights(&self) -> Rights {
        let of_project = self.project.as_ref().map(|project| &project.rights);
        of_project.or(self.agent.as_ref().map(|agent| &agent.rights)).cloned().unwrap_or_default()
    }

    /// `None` leaves it to the default.
    pub fn model(&self) -> Option<String> {
        [&self.chat.model, &self.mode.model]
            .into_iter()
            .chain(self.agent.as_ref().map(|agent| &agent.model))
            .find_map(Clone::clone)
    }
}

impl App {
    pub(crate) async fn setup(&self, caller: &Caller, chat: Chat) -> Result<Setup> {
        let stamp = Stamp::new(self);
        let (project, agent) = match chat.owner() {
            Some(Owner::Project(id)) if self.require_projects().is_ok() => {
                let project = self.project_record(caller, &id.to_string()).await?;
                let agent = chat.own_agent().or(project.agent);
                (Some(project), agent)
            }
            other => (None, other.and_then(Owner::agent)),
        };
        let agent = match agent {
            Some(id) => self.agents(caller).await?.items.into_iter().find(|agent| agent.id == id),
            None => None,
        };
        let write_limit = agent.as_ref().map(|agent| agent.write_limit.clone()).unwrap_or_default();
        let mode = self.mode(caller, &chat.mode).await?;
        let mut setup = Setup { chat, project, agent, write_limit, mode, ceiling: None, stamp };
        self.follow_parent(caller, &mut setup).await?;
        if let Some(project) = &setup.project
            && self.is_withheld(caller, setup.agent.as_ref(), project).await?
        {
            setup.agent = None;
        }
        if setup.keeps_home_private(caller)
            && let Some(agent) = &mut setup.agent
        {
            agent.memory = None;
        }
        Ok(setup)
    }

    /// A linked agent's own switches hold in its home alone.
    pub(crate) async fn tools_of(&self, caller: &Caller, setup: &Setup) -> Result<Vec<ToolState>> {
        let of_project =
            setup.project.as_ref().map(|project| ((Layer::Project, &project.tools), &project.rights));
        let of_agent = setup.agent.as_ref().map(|agent| ((Layer::Agent, &agent.tools), &agent.rights));
        let (place, rights) = of_project.or(of_agent).unzip();
        let layers: Vec<_> = place
            .into_iter()
            .chain([(Layer::Mode, &setup.mode.tools), (Layer::Chat, &setup.chat.tools)])
            .collect();
        let mut tools =
            self.tools_under(caller, setup.agent.as_ref(), setup.project.as_ref(), &layers).await?;
        let elsewhere = if setup.project.is_some() { CREATE_PROJECT } else { SEARCH_CHATS };
        tools.retain(|tool| tool.name != elsewhere);
        if let (None, Some(agent)) = (&setup.project, &setup.agent) {
            self.fit_to_home(caller, agent, &mut tools).await?;
        }
        hold_to(rights.map(|rights| rights.delegation).unwrap_or_default(), &mut tools);
        if let Some(ceiling) = &setup.ceiling {
            sub_agent::hold_under(ceiling, &mut tools);
        }
        setup.write_limit.hold(&mut tools);
        Ok(tools)
    }
}
