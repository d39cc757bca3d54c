//! Agents: a character, its configuration and its home. The first one's home is Home.

mod home;
mod memory_connector;
mod ready_made;
mod resident;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    action::Action,
    name::{self, MAX_BRIEF_CHARS, Name},
    record::{Agent, Caller, HomeKind, LinkedProject, Owner},
    rights::RightsChange,
    tools::Switches,
    trash::Remains,
    write_limit::WriteLimit,
};
use workstead_store::Db;

pub(crate) use self::memory_connector::memory_connector;
pub use self::{
    home::SetUp,
    memory_connector::{NewMemoryConnector, NewUnderstory},
};
pub(crate) use self::{
    home::{no_home, write_starters},
    resident::require_may_serve,
};
use crate::{App, Error, Page, Result, action, audit, feed::Change, new_id, now};

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewAgent {
    pub name: String,
    pub avatar: Option<String>,
    pub voice: Option<String>,
    pub goal: Option<String>,
    pub guardrails: Option<String>,
    pub model: Option<String>,
    pub actions: Option<Vec<Action>>,
    pub write_limit: Option<WriteLimit>,
    /// A folder, unless given.
    pub home: Option<HomeKind>,
    pub tools: Option<Switches>,
}

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentChange {
    pub name: Option<String>,
    pub avatar: Option<String>,
    /// Empty follows the default voice.
    pub voice: Option<String>,
    pub goal: Option<String>,
    pub guardrails: Option<String>,
    /// Empty follows the default model.
    pub model: Option<String>,
    /// No file moves: the former home's are there again if the agent goes back to it.
    pub home: Option<HomeKind>,
    pub rights: Option<RightsChange>,
    pub tools: Option<Switches>,
    /// All of them, in the order of their buttons.
    pub actions: Option<Vec<Action>>,
    pub write_limit: Option<WriteLimit>,
    /// False hands new chats back to the first agent.
    pub is_default: Option<bool>,
}

/// The projects in which a change to an agent holds.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AgentUse {
    pub projects: Vec<LinkedProject>,
    /// How many more there are that the caller may not see.
    pub hidden: usize,
}

impl App {
    pub async fn agents(&self, caller: &Caller) -> Result<Page<Agent>> {
        Ok(self.store.read().await?.agents(caller).await?.into_iter().collect())
    }

    /// By id, slug or name.
    pub async fn agent(&self, caller: &Caller, key: &str) -> Result<Agent> {
        find(&self.agents(caller).await?.items, key).cloned()
    }

    pub async fn agent_use(&self, caller: &Caller, key: &str) -> Result<AgentUse> {
        let agent = self.agent(caller, key).await?;
        let mut linked = self.store.read().await?.projects_with(caller, agent.id).await?;
        linked.retain(|_| self.require_projects().is_ok());
        let hidden = linked.iter().filter(|project| project.is_none()).count();
        Ok(AgentUse { projects: linked.into_iter().flatten().collect(), hidden })
    }

    pub(crate) async fn default_agent(&self, caller: &Caller) -> Result<Agent> {
        let agents = self.agents(caller).await?.items.into_iter();
        agents.max_by_key(|agent| (agent.is_default, agent.is_first)).ok_or_else(|| Error::not_found("agent"))
    }

    /// A folder home starts with no files.
    pub async fn create_agent(&self, caller: &Caller, new: NewAgent) -> Result<Agent> {
        let NewAgent { name, actions, write_limit, avatar, voice, goal, guardrails, model, home, tools } =
            new;
        let mut agent = Agent::new(new_id(), Name::parse(&name)?);
        let model = self.checked_model(caller, model.as_deref()).await?;
        let mut db = self.store.begin_in(caller).await?;
        let agents = db.agents(caller).await?;
        apply(
            &mut agent,
            &agents,
            AgentChange {
                avatar,
                voice,
                goal,
                guardrails,
                model,
                home,
                tools,
                actions,
                write_limit,
                ..AgentChange::default()
            },
        )?;
        refuse_if_taken(&agents, &agent)?;
        self.commit_agent(caller, db, agent).await
    }

    pub async fn change_agent(&self, caller: &Caller, key: &str, mut change: AgentChange) -> Result<Agent> {
        change.model = self.checked_model(caller, change.model.as_deref()).await?;
        let mut db = self.store.begin_in(caller).await?;
        let agents = db.agents(caller).await?;
        let (mut agent, is_default) = (find(&agents, key)?.clone(), change.is_default);
        let moves = change.home.is_some_and(|home| home != agent.home);
        self.check_hosts(caller, change.rights.as_ref())?;
        let old = agent.clone();
        apply(&mut agent, &agents, change)?;
        refuse_if_taken(&agents, &agent)?;
        if old.write_limit.only() != agent.write_limit.only() {
            let detail = format!("Let it change {}", agent.write_limit.words());
            audit::record_in(&mut db, caller, Owner::Agent(agent.id), "write-limit.changed", &detail).await?;
        }
        let involves_drive = [old.home, agent.home].contains(&HomeKind::Drive);
        let (old, new) = ((&old.rights, &old.tools), (&agent.rights, &agent.tools));
        audit::record_reach(&mut db, caller, Owner::Agent(agent.id), old, new).await?;
        if moves && !involves_drive {
            let detail =
                if agent.home == HomeKind::Folder { "Made a folder its home" } else { "Took its home away" };
            audit::record_in(&mut db, caller, Owner::Agent(agent.id), "home.changed", detail).await?;
        }
        if let Some(wanted) = is_default.filter(|wanted| *wanted != agent.is_default) {
            agent.is_default = wanted || agent.is_first;
            for other in agents.into_iter().filter(|other| other.id != agent.id) {
                db.put_agent(caller, &Agent { is_default: other.is_first && !agent.is_default, ..other })
                    .await?;
            }
        }
        let agent = self.commit_agent(caller, db, agent).await?;
        if moves {
            self.end_commands_at_home(caller, &agent).await;
        }
        Ok(agent)
    }

    /// A copy with the same settings, playbook, home files and memory, but none of the chats or projects. That of the
    /// drive's agent lives in a folder.
    pub async fn duplicate_agent(&self, caller: &Caller, key: &str) -> Result<Agent> {
        let original = self.agent(caller, key).await?;
        let mut copy = Agent { id: new_id(), is_first: false, is_default: false, ..original.clone() };
        if original.home == HomeKind::Drive {
            // Others may have written its character, and a folder's agent reaches the private addresses on its list.
            copy.home = HomeKind::Folder;
            copy.rights.hosts.clear();
        }
        self.copy_home(caller, &original, &copy).await?;
        let mut db = self.store.begin_in(caller).await?;
        let copy = freely_named(&db.agents(caller).await?, &format!("{} copy", original.name), copy)?;
        db.copy_skill_attachments(original.id, copy.id).await?;
        self.commit_agent(caller, db, copy).await
    }

    /// Its home goes to the trash, its chats are kept unbound, and its projects become blank slates.
    pub async fn delete_agent(&self, caller: &Caller, key: &str) -> Result<()> {
        let mut db = self.store.begin_in(caller).await?;
        let agents = db.agents(caller).await?;
        let agent = find(&agents, key)?.clone();
        if agent.is_first {
            return Err(Error::conflict(
                "first-agent",
                "The first agent cannot be deleted, since its home is Home.",
            ));
        }
        if !db.unbind_chats(Owner::Agent(agent.id), None).await? {
            return Err(Error::conflict("busy", "A chat in this agent's home is running. Stop it first."));
        }
        if let Some(first) = agents.into_iter().find(|other| other.is_first && agent.is_default) {
            db.put_agent(caller, &Agent { is_default: true, ..first }).await?;
        }
        if agent.home == HomeKind::Drive {
            resident::record_move(&mut db, caller, &agent, false).await?;
        }
        db.delete_agent(caller, agent.id).await?;
        db.put_in_trash(caller, agent.id.0, &agent.name, &Remains::Agent(agent.clone()), now()).await?;
        db.commit().await?;
        self.end_commands_at_home(caller, &agent).await;
        self.live.announce(caller, Change::Agent { id: agent.id });
        Ok(())
    }

    /// Its chats come back. Its former projects stay blank slates until a person links them again. If
    /// another agent has moved onto the drive, it has no home.
    pub(crate) async fn restore_agent(&self, caller: &Caller, mut db: Db, agent: Agent) -> Result<String> {
        let is_displaced =
            agent.home == HomeKind::Drive && !may_live_on_drive(&mut db, caller, &agent).await?;
        let home = if is_displaced { HomeKind::None } else { agent.home };
        let agent = freely_named(
            &db.agents(caller).await?,
            &agent.name.clone(),
            Agent { home, is_default: false, ..agent },
        )?;
        if agent.home == HomeKind::Drive {
            resident::record_move(&mut db, caller, &agent, true).await?;
        }
        db.put_agent(caller, &agent).await?;
        db.rebind_chats(caller, Owner::Agent(agent.id)).await?;
        Ok(self.commit_agent(caller, db, agent).await?.name)
    }

    pub(crate) async fn end_commands_at_home(&self, caller: &Caller, agent: &Agent) {
        self.jobs.end(Owner::Agent(agent.id)).await;
        for folder in [self.config.home(caller, agent), self.config.record(caller, agent.id.0).scratch()] {
            self.boundaries.end(&folder).await;
        }
    }

    pub(crate) async fn commit_agent(&self, caller: &Caller, mut db: Db, agent: Agent) -> Result<Agent> {
        if agent.home == HomeKind::Drive && !may_live_on_drive(&mut db, caller, &agent).await? {
            let detail = "Another agent of this organization lives on the drive, and only one can. Give that one \
                          another home first, or this one a folder.";
            return Err(Error::conflict("drive-taken", detail));
        }
        let is_on_drive = agent.home == HomeKind::Drive;
        if is_on_drive != (db.agent_on_drive(caller).await? == Some(agent.id)) {
            resident::record_move(&mut db, caller, &agent, is_on_drive).await?;
        }
        db.put_agent(caller, &agent).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Agent { id: agent.id });
        Ok(agent)
    }
}

pub(crate) fn find<'a>(agents: &'a [Agent], key: &str) -> Result<&'a Agent> {
    let slug = name::slug(key);
    let found = agents
        .iter()
        .find(|agent| key.parse() == Ok(agent.id))
        .or_else(|| agents.iter().find(|agent| goes_by(agent, &slug)));
    found.ok_or_else(|| Error::not_found(format_args!("agent \"{key}\"")))
}

/// `db` is a transaction, in which the answer stays true.
async fn may_live_on_drive(db: &mut Db, caller: &Caller, agent: &Agent) -> Result<bool> {
    db.lock_organization(caller.org).await?;
    resident::evict_abandoned(db, caller).await?;
    Ok(db.agent_on_drive(caller).await?.is_none_or(|resident| resident == agent.id))
}

fn goes_by(agent: &Agent, slug: &str) -> bool {
    agent.slug == slug || name::slug(&agent.name) == slug
}

fn refuse_if_taken(agents: &[Agent], agent: &Agent) -> Result<()> {
    let slug = name::slug(&agent.name);
    if agents.iter().any(|other| other.id != agent.id && goes_by(other, &slug)) {
        return Err(Error::name_taken("agent", &slug));
    }
    Ok(())
}

pub(crate) fn freely_named(agents: &[Agent], wish: &str, agent: Agent) -> Result<Agent> {
    let free = Name::like(wish).find(|name| !agents.iter().any(|other| goes_by(other, &name.slug)));
    let Name { name, slug } = free.ok_or_else(|| Error::name_taken("agent", wish))?;
    Ok(Agent { slug, name, ..agent })
}

/// `agents` are those that its actions may name.
pub(crate) fn apply(agent: &mut Agent, agents: &[Agent], change: AgentChange) -> Result<()> {
    if let Some(name) = change.name {
        agent.name = Name::parse(&name)?.name;
    }
    if let Some(avatar) = change.avatar {
        agent.avatar = name::avatar(&avatar)?;
    }
    if let Some(voice) = change.voice {
        agent.voice = name::voice(&voice)?.into();
    }
    if let Some(goal) = change.goal {
        agent.goal = name::prose("goal", &goal, MAX_BRIEF_CHARS)?;
    }
    if let Some(guardrails) = change.guardrails {
        agent.guardrails = name::prose("text of the guardrails", &guardrails, MAX_BRIEF_CHARS)?;
    }
    if let Some(model) = change.model {
        agent.model = Some(model).filter(|model| !model.is_empty());
    }
    if let Some(tools) = change.tools {
        agent.tools = tools.checked()?;
    }
    if let Some(actions) = change.actions {
        agent.actions = action::checked(&actions, &agent.actions, agents)?;
    }
    if let Some(limit) = change.write_limit {
        agent.write_limit = limit.checked().map_err(|error| Error::invalid("invalid", error))?;
    }
    agent.home = change.home.unwrap_or(agent.home);
    agent.rights.apply(change.rights.unwrap_or_default())?;
    if agent.rights.drive {
        return Err(Error::invalid(
            "invalid",
            "`drive` is a project's switch. Make the drive this agent's home instead.",
        ));
    }
    Ok(())
}
