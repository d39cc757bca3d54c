//! Agents, projects and skills. Each starts with the default rights, and one that is here is never changed.

use workstead_core::{
    id::{AgentId, ProjectId},
    import::{self, Content, Fate, Home, Item, Kind},
    name::{self, Name},
    record::{Agent, HomeKind, Tree},
};
use workstead_files::{
    Error as FileError, Files, Folder, RelPath,
    skill::{Bundle, BundledFile, Candidate, MAX_SKILL_BYTES},
};

use super::{bad_import, job::Job};
use crate::{
    Error, Result, agent, blocking, new_id,
    project::{NewProject, ProjectChange},
    skill::SkillChoice,
};

/// The agent that a home goes to.
#[derive(Clone)]
pub(super) struct Resident {
    /// None in a preview, if it is yet to be made.
    pub id: Option<AgentId>,
    pub name: String,
}

impl From<&Agent> for Resident {
    fn from(agent: &Agent) -> Self {
        Self { id: Some(agent.id), name: agent.name.clone() }
    }
}

impl Job<'_> {
    /// The one that a person has named, or else the default one. If that has no folder, one named after the source.
    pub async fn chosen_agent(&mut self, named: Option<&str>) -> Result<Resident> {
        let agents = self.app.agents(self.caller).await?.items;
        let usual = self.app.default_agent(self.caller).await.ok();
        let usual = usual.filter(|agent| agent.home == HomeKind::Folder).map(|agent| agent.id.to_string());
        let key = named.or(usual.as_deref()).unwrap_or(self.report.source.name());
        match agent::find(&agents, key) {
            Ok(agent) if agent.home == HomeKind::Folder => Ok(agent.into()),
            Ok(agent) => Err(bad_import(format_args!(
                "{} has no folder for a home. Choose another agent.",
                agent.name
            ))),
            Err(_) => self.make_agent(Name::parse(key)?, None).await,
        }
    }

    /// For a home that has a name of its own in the source.
    pub async fn own_agent(&mut self, wish: &str) -> Result<Option<Resident>> {
        let (key, agents) = (self.key(Kind::Agent, wish), self.app.agents(self.caller).await?.items);
        let earlier = self.earlier(&key).await?;
        if let Some(agent) =
            agents.iter().find(|agent| earlier.as_ref().is_some_and(|it| it.target == agent.id.0))
        {
            self.report.add(Fate::Present, Kind::Agent, Item::named(&agent.name).at(agent.id.0));
            return Ok((agent.home == HomeKind::Folder).then(|| agent.into()));
        }
        if self.is_put_away(earlier.as_ref(), Kind::Agent, wish).await? {
            return Ok(None);
        }
        let is_free = |name: &Name| {
            agent::find(&agents, &name.slug).is_err() && self.is_first_sight(&format!("agent {}", name.slug))
        };
        let name = Name::like(wish).find(is_free).ok_or_else(|| Error::name_taken("agent", wish))?;
        self.make_agent(name, Some(&key)).await.map(Some)
    }

    async fn make_agent(&mut self, name: Name, key: Option<&str>) -> Result<Resident> {
        self.is_first_sight(&format!("agent {}", name.slug));
        let mut made = Resident { id: None, name: name.name.clone() };
        if self.writes() {
            let (agent, mut db) = (Agent::new(new_id(), name), self.app.store.begin_in(self.caller).await?);
            if agent::find(&db.agents(self.caller).await?, &agent.slug).is_ok() {
                return Err(Error::name_taken("agent", &agent.slug));
            }
            if let Some(key) = key {
                self.remember(&mut db, key, agent.id.0, String::new()).await?;
            }
            made.id = Some(self.app.commit_agent(self.caller, db, agent).await?.id);
        }
        self.report.add(Fate::New, Kind::Agent, Item::named(&made.name).at(made.id.map(|id| id.0)));
        Ok(made)
    }

    pub async fn home(&mut self, agent: &Resident, home: Home) -> Result<()> {
        self.files(agent.id.map(|id| id.0), Tree::Home, &agent.name, home.files).await?;
        for skill in home.skills {
            self.skill(skill, Some(agent)).await?;
        }
        Ok(())
    }

    /// Returns its id, if it is here.
    pub async fn project(&mut self, project: import::Project) -> Result<Option<ProjectId>> {
        let key = self.key(Kind::Project, &project.key);
        let obstacle = match self.app.require_projects() {
            Err(error) => Some(error.detail),
            Ok(()) => (!self.is_first_sight(&key)).then(|| "The source has it twice.".into()),
        };
        if let Some(why) = obstacle {
            self.report.skip(Kind::Project, project.name, why);
            return Ok(None);
        }
        let earlier = self.earlier(&key).await?;
        let here = match &earlier {
            Some(earlier) => {
                self.app.store.read().await?.project(self.caller, &earlier.target.to_string()).await?
            }
            None => None,
        };
        let (id, name) = if let Some(here) = here {
            self.report.add(Fate::Present, Kind::Project, Item::named(&here.name).at(here.id.0));
            (Some(here.id), here.name)
        } else if self.is_put_away(earlier.as_ref(), Kind::Project, &project.name).await? {
            return Ok(None);
        } else {
            self.make_project(&key, &project).await?
        };
        let owner = id.map(|id| id.0);
        self.files(owner, Tree::Working, &name, project.files).await?;
        self.files(owner, Tree::Kept, &format!("{name}, notes"), project.kept).await?;
        self.files(owner, Tree::Assets, &format!("{name}, assets"), project.assets).await?;
        Ok(id)
    }

    async fn make_project(
        &mut self,
        key: &str,
        project: &import::Project,
    ) -> Result<(Option<ProjectId>, String)> {
        let id: ProjectId = new_id();
        let name = self.free_name(id, &project.name).await?;
        let mut item = Item::named(&name);
        if name::slug(&name) != name::slug(&project.name) {
            item.note = format!("It cannot be called \"{}\" here.", project.name);
        }
        if self.writes() {
            // First, as a record of a project that a crash kept from being made does no harm.
            self.remember(&mut self.app.store.write().await?, key, id.0, String::new()).await?;
            let new = NewProject {
                name: name.clone(),
                description: Some(project.description.clone()),
                color: Some(project.color.clone()),
                publish: Some(format!("./{}", project.publish)),
                ..NewProject::default()
            };
            self.app.create_project_as(self.caller, id, new).await?;
            if project.is_archived {
                let change = ProjectChange { archived: Some(true), ..ProjectChange::default() };
                self.app.change_project(self.caller, &id.to_string(), change).await?;
            }
            item.id = Some(id.0);
        }
        self.report.add(Fate::New, Kind::Project, item);
        Ok((self.writes().then_some(id), name))
    }

    async fn free_name(&mut self, id: ProjectId, wish: &str) -> Result<String> {
        let root = self.app.config.projects_root(self.caller);
        for Name { name, slug } in Name::like(wish) {
            let is_taken = self.app.store.read().await?.is_slug_taken(self.caller, &slug, id).await?
                || tokio::fs::symlink_metadata(root.join(&slug)).await.is_ok();
            if !is_taken && self.is_first_sight(&format!("project {slug}")) {
                return Ok(name);
            }
        }
        Err(Error::name_taken("project", wish))
    }

    pub async fn skill(&mut self, skill: import::Skill, agent: Option<&Resident>) -> Result<()> {
        let (source, path) = (self.source.clone(), skill.path.clone());
        let (new, digest) = match blocking(move || Ok(candidate(&source, &skill))).await? {
            Ok(found) => found,
            Err(why) => {
                self.report.skip(Kind::Skill, path, why);
                return Ok(());
            }
        };
        let name = new.manifest.name.clone();
        let key = self.key(Kind::Skill, &name);
        let earlier = self.earlier(&key).await?;
        let here =
            self.app.store.read().await?.skills(self.caller).await?.into_iter().find(|it| it.name == name);
        if here.is_none() && self.is_put_away(earlier.as_ref(), Kind::Skill, &name).await? {
            return Ok(());
        }
        let held = here.map(|here| here.content.digest).or_else(|| self.skills.get(&name).cloned());
        // Remembered for each agent, so that one which a person has taken it from does not get it back.
        let agent_id = agent.and_then(|agent| agent.id).map(|id| id.to_string());
        let given = self.key(Kind::Skill, &format!("{name} for {}", agent_id.as_deref().unwrap_or_default()));
        let is_owed = agent.is_some() && (agent_id.is_none() || self.earlier(&given).await?.is_none());
        let fate = match held {
            None => Fate::New,
            Some(held) if held != digest => {
                self.report.skip(Kind::Skill, name, "A different skill of this name is here, and stays.");
                return Ok(());
            }
            Some(_) if is_owed => Fate::Updated,
            Some(_) => {
                self.report.add(Fate::Present, Kind::Skill, Item::named(name));
                return Ok(());
            }
        };
        if self.writes() {
            let choice = SkillChoice { agent: agent_id, ..SkillChoice::default() };
            let origin = self.report.source.name();
            let added = match self.app.add_candidates(self.caller, vec![new], origin, &choice).await {
                Err(error) if error.code == "bad-skill" => {
                    self.report.skip(Kind::Skill, name, error.detail);
                    return Ok(());
                }
                added => added?,
            };
            let mut db = self.app.store.begin().await?;
            for added in added {
                for key in [&key, &given] {
                    self.remember(&mut db, key, added.skill.id.0, String::new()).await?;
                }
            }
            db.commit().await?;
        }
        let note = agent.map_or("No agent has it yet.".into(), |agent| format!("For {}.", agent.name));
        self.report.add(fate, Kind::Skill, Item::named(&name).noting(note));
        self.skills.insert(name, digest);
        Ok(())
    }
}

/// With its digest, or why it is no skill.
fn candidate(source: &Folder, skill: &import::Skill) -> Result<(Candidate, String), String> {
    let mut bundle = Bundle::default();
    for file in &skill.files {
        let Content::At(from) = &file.content else { continue };
        let mut put = || -> Result<(), FileError> {
            let mut content = source.read(&RelPath::new(from)?)?;
            let (bytes, executable) = (content.read_up_to(MAX_SKILL_BYTES + 1)?.into(), content.executable);
            bundle.put(RelPath::new(&file.path)?, BundledFile { bytes, executable })
        };
        put().map_err(|error| format!("{from}: {error}."))?;
    }
    let manifest = bundle.manifest(&RelPath::default()).map_err(|broken| broken.to_string())?;
    let digest = bundle.digest();
    Ok((Candidate { manifest, bundle }, digest))
}
