//! Projects: a folder of work, made by Workstead, found under the projects' root, or linked.

mod adopt;
mod company;
mod create;
mod delete;
mod link;
mod people;
mod pinned;
mod share;
mod tool;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    id::{AgentId, ProjectId, UserId},
    name::{self, MAX_DESCRIPTION_CHARS, Name},
    record::{Accent, Activity, Agent, Caller, Cursor, Owner, ProjectRecord},
    rights::{Rights, RightsChange},
    tools::Switches,
};
use workstead_store::{Db, ProjectFilter};

pub use self::link::expand_home;
pub(crate) use self::{
    adopt::free_name, company::audiences_in_force, people::members_of, pinned::out_of_reach,
    tool::CreateProject,
};
pub use self::{
    company::{AgentAudiences, AudienceChoice, AudiencesChange},
    create::NewProject,
    delete::{ChatsFate, DeleteOptions, Deletion, Unsaved},
    people::{ActiveProject, NewPeople, ProjectPeople},
    pinned::{DedicatedWorker, WorkerState},
    share::ProjectMove,
};
use crate::{App, Error, Page, Paging, Result, agent, audit, feed::Change, now};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub id: ProjectId,
    pub slug: String,
    pub name: String,
    pub description: String,
    /// Its folder on the server, for the install's owner alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
    /// The dedicated worker that it is pinned to. Its folder is there, and has no `path` on the server.
    pub worker: Option<String>,
    /// The folder was there before, and is never deleted.
    pub linked: bool,
    /// The folder is gone, so nothing can run.
    pub missing: bool,
    pub rights: Rights,
    /// Null for a blank slate.
    pub agent_id: Option<AgentId>,
    pub tools: Switches,
    /// It is left out of lists, and otherwise works as before.
    pub archived: bool,
    /// `#rrggbb`, or empty.
    pub color: String,
    pub accent: Accent,
    /// The folder that is published, under the project's. Empty is the root.
    pub publish: String,
    pub chat_count: u64,
    #[schema(value_type = String, format = DateTime)]
    pub last_activity_at: Timestamp,
}

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectChange {
    pub name: Option<String>,
    pub description: Option<String>,
    pub rights: Option<RightsChange>,
    pub tools: Option<Switches>,
    pub archived: Option<bool>,
    /// In hex. Empty clears it.
    pub color: Option<String>,
    pub accent: Option<Accent>,
    /// Whatever is typed is stored as a path under the project.
    pub publish: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct ProjectQuery {
    /// Only the project whose folder holds this real path.
    pub holding: Option<String>,
    /// The archived projects, instead of the others.
    pub archived: Option<bool>,
    /// Only those that are linked to this agent.
    pub agent_id: Option<AgentId>,
}

/// The agent that a project is linked to.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentLink {
    /// Its slug, or null for a blank slate.
    pub agent: Option<String>,
    /// Whether a connector holds the agent's memory in this project. It can only where one is available.
    pub memory: bool,
    pub memory_available: bool,
    /// The name of the one that is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_connector: Option<String>,
    /// The agent lives on the drive, and some who can edit that do not take part here. It gives the project nothing.
    pub withheld: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgentLink {
    /// An id or slug, or null for a blank slate.
    pub agent: Option<String>,
    /// On for a new link, and otherwise as it was. It has no effect while `memoryAvailable` is false.
    pub memory: Option<bool>,
}

impl App {
    pub async fn projects(
        &self,
        caller: &Caller,
        query: &ProjectQuery,
        paging: &Paging,
    ) -> Result<Page<Project>> {
        if paging.after.is_none() {
            self.adopt_folders(caller).await?;
        }
        if let Some(path) = &query.holding {
            let (root, known) =
                (self.config.projects_root(caller), self.store.read().await?.project_folders(caller).await?);
            return Ok(
                match known
                    .iter()
                    .find(|(_, folder)| caller.owns_install && Path::new(path).starts_with(root.join(folder)))
                {
                    Some((id, _)) if self.takes_part(caller, id.0).await? => {
                        Page::from_iter([self.project(caller, &id.to_string()).await?])
                    }
                    _ => Page::from_iter([]),
                },
            );
        }
        let filter = ProjectFilter { archived: query.archived.unwrap_or_default(), agent: query.agent_id };
        let rows = self.store.read().await?.projects(caller, filter, paging.cursor()?, paging.rows()).await?;
        let projects =
            rows.into_iter().map(|(project, activity)| self.show_project(caller, project, activity));
        Ok(paging.page(projects.collect(), |project| Cursor::new(project.last_activity_at, project.id.0)))
    }

    pub async fn project(&self, caller: &Caller, key: &str) -> Result<Project> {
        let project = self.project_record(caller, key).await?;
        let activity = self.store.read().await?.project_activity(project.id).await?;
        Ok(self.show_project(caller, project, activity))
    }

    pub async fn change_project(&self, caller: &Caller, key: &str, change: ProjectChange) -> Result<Project> {
        let (mut db, mut project) = self.lock_project(caller, key).await?;
        self.check_hosts(caller, change.rights.as_ref())?;
        let old = project.clone();
        self.set_publish_path(caller, &mut project, change.publish.as_deref())?;
        apply(&mut project, change)?;
        refuse_if_taken(&mut db, caller, &project).await?;
        let (old, new) = ((&old.rights, &old.tools), (&project.rights, &project.tools));
        audit::record_reach(&mut db, caller, Owner::Project(project.id), old, new).await?;
        self.commit_project(caller, db, &project).await?;
        self.project(caller, &project.id.to_string()).await
    }

    pub async fn agent_link(&self, caller: &Caller, key: &str) -> Result<AgentLink> {
        let (project, agents) = (self.project_record(caller, key).await?, self.agents(caller).await?.items);
        let agent = agents.into_iter().find(|agent| Some(agent.id) == project.agent);
        let withheld = self.is_withheld(caller, agent.as_ref(), &project).await?;
        let serving = agent.as_ref().filter(|_| !withheld);
        let connector = agent::memory_connector(&mut self.store.read().await?, caller, serving).await?;
        Ok(AgentLink {
            agent: agent.map(|agent| agent.slug),
            memory: project.memory && connector.is_some(),
            memory_available: connector.is_some(),
            memory_connector: connector.map(|connector| connector.name),
            withheld,
        })
    }

    /// New chats have the change at once, and open ones after a reload.
    pub async fn link_agent(&self, caller: &Caller, key: &str, link: NewAgentLink) -> Result<AgentLink> {
        let (mut db, mut project) = self.lock_project(caller, key).await?;
        let agent = linkable(&mut db, caller, link.agent.as_deref(), project.is_restricted).await?;
        set_link(&mut db, caller, &mut project, agent, link.memory).await?;
        self.commit_project(caller, db, &project).await?;
        self.agent_link(caller, &project.id.to_string()).await
    }

    /// By id, slug or name.
    pub(crate) async fn project_record(&self, caller: &Caller, key: &str) -> Result<ProjectRecord> {
        self.require_projects()?;
        let slug = name::slug(key);
        if let Some(project) = self.store.read().await?.project(caller, &slug).await? {
            return Ok(project);
        }
        self.adopt_folders(caller).await?;
        found(self.store.read().await?.project(caller, &slug).await?, key)
    }

    pub(crate) async fn lock_project(&self, caller: &Caller, key: &str) -> Result<(Db, ProjectRecord)> {
        let id = self.project_record(caller, key).await?.id;
        let mut db = self.store.begin_in(caller).await?;
        let project = found(db.project(caller, &id.to_string()).await?, key)?;
        Ok((db, project))
    }

    async fn commit_project(&self, caller: &Caller, mut db: Db, project: &ProjectRecord) -> Result<()> {
        db.put_project(caller, project, now()).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Project { id: project.id });
        Ok(())
    }

    fn show_project(&self, caller: &Caller, project: ProjectRecord, activity: Activity) -> Project {
        let is_here = project.worker.is_none();
        Project {
            path: (caller.owns_install && is_here)
                .then(|| self.config.project_folder(caller, &project).ok())
                .flatten(),
            linked: project.is_linked(),
            missing: is_here && self.config.present_folder(caller, &project).is_err(),
            worker: project.worker,
            id: project.id,
            slug: project.slug,
            name: project.name,
            description: project.description,
            rights: project.rights,
            agent_id: project.agent,
            tools: project.tools,
            archived: project.archived,
            color: project.color,
            accent: project.accent,
            publish: project.publish,
            chat_count: activity.chats,
            last_activity_at: activity.last_at,
        }
    }
}

fn found(project: Option<ProjectRecord>, key: &str) -> Result<ProjectRecord> {
    project.ok_or_else(|| Error::not_found(format_args!("project \"{key}\"")))
}

async fn refuse_if_taken(db: &mut Db, caller: &Caller, project: &ProjectRecord) -> Result<()> {
    let slug = name::slug(&project.name);
    if db.is_slug_taken(caller, &slug, project.id).await? {
        Err(Error::name_taken("project", &slug))
    } else {
        Ok(())
    }
}

async fn set_link(
    db: &mut Db,
    caller: &Caller,
    project: &mut ProjectRecord,
    agent: Option<Agent>,
    memory: Option<bool>,
) -> Result<()> {
    let is_available = agent::memory_connector(db, caller, agent.as_ref()).await?.is_some();
    let agent = agent.map(|agent| agent.id);
    project.memory = memory.filter(|_| is_available).unwrap_or(project.memory || agent != project.agent);
    project.agent = agent;
    Ok(())
}

/// The agent of the caller's workspace that `key` names. One of another is never linked.
async fn linkable(
    db: &mut Db,
    caller: &Caller,
    key: Option<&str>,
    is_restricted: bool,
) -> Result<Option<Agent>> {
    let Some(key) = key else { return Ok(None) };
    let own = agent::find(&db.agents(caller).await?, key).cloned();
    if own.is_err() && caller.in_shared {
        for workspace in db.workspaces(caller).await? {
            if let Ok(other) = agent::find(&db.agents(&caller.within(&workspace)).await?, key) {
                let detail = format!(
                    "{} belongs to the workspace \"{}\". Linking it would show its files and memory to everyone in this shared project. Link an agent of this workspace instead.",
                    other.name, workspace.name
                );
                return Err(Error::invalid("agent-not-shared", detail));
            }
        }
    }
    let own = own?;
    agent::require_may_serve(db, caller, &own, is_restricted).await?;
    Ok(Some(own))
}

/// Nobody makes or moves a project that they then cannot open.
fn with_caller<'a>(people: &'a [UserId], caller: &Caller) -> Result<&'a [UserId]> {
    if people.contains(&caller.user) {
        Ok(people)
    } else {
        Err(Error::invalid("invalid", "Name yourself among its people."))
    }
}

pub(crate) fn apply(project: &mut ProjectRecord, change: ProjectChange) -> Result<()> {
    if let Some(name) = change.name {
        project.name = Name::parse(&name)?.name;
    }
    if let Some(description) = change.description {
        project.description = name::prose("description", &description, MAX_DESCRIPTION_CHARS)?;
    }
    if let Some(tools) = change.tools {
        project.tools = tools.checked()?;
    }
    if let Some(color) = change.color {
        project.color = name::color(&color)?;
    }
    project.accent = change.accent.unwrap_or(project.accent);
    project.rights.apply(change.rights.unwrap_or_default())?;
    project.archived = change.archived.unwrap_or(project.archived);
    Ok(())
}
