//! The agents and skills of an archive. None that is here is changed, and one is used only if it is the same.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use tokio::runtime::Handle;
use workstead_core::{
    archive::{self, AgentFile, HOME_FILES},
    id::{AgentId, SkillId},
    import::{Fate, Item, Kind, Report},
    name::{self, Name},
    playbook,
    ready_made::ReadyMade,
    record::{Agent, Caller, HomeKind},
    skill::{Skill, SkillAttachment, SkillVersion},
};
use workstead_files::{Files, Folder, RelPath, skill::Bundle};
use workstead_store::Db;

use super::{
    known::{switched_off, usable_model},
    source::{Source, bad},
    staging::Staging,
};
use crate::{
    App, Error, Result,
    agent::{self, AgentChange},
    archive::{Character, character},
    new_id, now,
    skill::MAX_SKILLS,
    tree,
};

const MAX_AGENTS: usize = 200;

#[derive(Default)]
pub(super) struct Cast {
    /// By what the archive calls them.
    agents: BTreeMap<String, Agent>,
    new_agents: Vec<NewAgent>,
    /// Those that hold what the archive's do, by name.
    skills: BTreeMap<String, SkillId>,
    /// Each with its folder in the archive.
    new_skills: Vec<(Skill, RelPath)>,
}

struct NewAgent {
    key: String,
    character: Character,
    skills: Vec<SkillId>,
}

impl Cast {
    pub fn read(app: &App, caller: &Caller, source: &Source, report: &mut Report) -> Result<Self> {
        let mut cast = Self::default();
        let (mut known, held) = Handle::current().block_on(async {
            let mut db = app.store.read().await?;
            Result::<_>::Ok((db.agents(caller).await?, db.skills(caller).await?))
        })?;
        cast.read_skills(source, &held, report)?;

        let (here, folders) = (known.clone(), source.folders(archive::AGENTS)?);
        if folders.len() > MAX_AGENTS {
            return Err(bad(archive::AGENTS, format_args!("there are over {MAX_AGENTS}")));
        }
        let mut files = Vec::new();
        for folder in folders {
            let (key, folder) = (name::slug(&folder), format!("{}/{folder}/", archive::AGENTS));
            let path = format!("{folder}{}", archive::AGENT);
            let (mut file, character): (AgentFile, _) =
                (source.required(&path)?, character(&source.files, &folder)?);
            if cast.agents.contains_key(&key) {
                return Err(bad(&path, "another agent has its name"));
            }
            file.model = usable_model(app, caller, file.model.as_deref(), report);
            if file.skills.iter().all(|name| cast.skills.contains_key(name))
                && let Some(twin) = twin(app, caller, &here, &held, &file, &character)?
                && cast.agents.values().all(|other| other.id != twin.id)
            {
                report.add(Fate::Present, Kind::Agent, Item::named(&twin.name).at(twin.id.0));
                cast.agents.insert(key, twin.clone());
                continue;
            }
            let wished = Agent::new(new_id(), Name::parse(&file.name).map_err(|why| bad(&path, why))?);
            let new = agent::freely_named(&known, &wished.name.clone(), wished)?;
            let note = (new.name != file.name.trim())
                .then(|| format!("Another agent goes by \"{}\", and stays as it is.", file.name));
            let id = (!report.is_preview).then_some(new.id.0);
            report.add(
                Fate::New,
                Kind::Agent,
                Item::named(&new.name).noting(note.unwrap_or_default()).at(id),
            );
            let skills = file.skills.iter().filter_map(|name| cast.skills.get(name).copied()).collect();
            cast.new_agents.push(NewAgent { key: key.clone(), character, skills });
            known.push(new.clone());
            cast.agents.insert(key.clone(), new);
            files.push((key, path, file));
        }
        for (key, path, file) in files {
            let agent = cast.configured(&key, file, &known, report).map_err(|why| bad(&path, why))?;
            cast.agents.insert(key, agent);
        }
        Ok(cast)
    }

    pub fn agent(&self, key: &str) -> Option<&Agent> {
        self.agents.get(&name::slug(key))
    }

    /// The one that a file names, if it names any.
    pub fn named_in(&self, path: &str, key: Option<&str>) -> Result<Option<AgentId>> {
        let find = |key| {
            self.agent(key)
                .ok_or_else(|| bad(path, format_args!("there is no agent \"{key}\" in the archive")))
        };
        key.map(|key| Ok(find(key)?.id)).transpose()
    }

    pub fn made(&self) -> impl Iterator<Item = AgentId> {
        self.new_agents.iter().map(|new| self.agents[&new.key].id)
    }

    pub fn stage(&self, app: &App, caller: &Caller, source: &Source, staging: &mut Staging) -> Result<()> {
        for NewAgent { key, character, .. } in self.new_agents.iter().filter(|new| !new.character.is_empty())
        {
            let home = staging.for_data(app.config.home(caller, &self.agents[key]))?;
            character.iter().try_for_each(|(name, text)| fs::write(home.join(name), text))?;
        }
        for (skill, folder) in &self.new_skills {
            let staged = staging.for_data(app.version_folder(caller, skill.id, &skill.content.digest))?;
            Bundle::read(&source.files, folder)?.write(&staged, None)?;
        }
        Ok(())
    }

    pub async fn store(&self, db: &mut Db, caller: &Caller) -> Result<()> {
        let taken = |error| match error {
            workstead_store::Error::Duplicate => Error::conflict(
                "name-taken",
                "An agent or a skill of the archive has just been added here. Try again.",
            ),
            other => other.into(),
        };
        for (skill, _) in &self.new_skills {
            db.put_skill(caller, skill).await.map_err(taken)?;
        }
        for NewAgent { key, skills, .. } in &self.new_agents {
            let agent = &self.agents[key];
            db.put_agent(caller, agent).await.map_err(taken)?;
            for skill in skills {
                db.attach_skill(caller, *skill, SkillAttachment { agent: agent.id, pinned: None }).await?;
            }
        }
        Ok(())
    }

    /// None is marked for every project, which would reach the others here.
    fn read_skills(&mut self, source: &Source, held: &[Skill], report: &mut Report) -> Result<()> {
        for folder in source.folders(archive::SKILLS)? {
            let path = format!("{}/{folder}", archive::SKILLS);
            let folder = RelPath::new(&path)?;
            let bundle = Bundle::read(&source.files, &folder).map_err(|why| bad(&path, why))?;
            let manifest = match bundle.manifest(&folder) {
                Ok(manifest) => manifest,
                Err(broken) => {
                    report.skip(Kind::Skill, folder.name(), broken.to_string());
                    continue;
                }
            };
            let (name, digest) = (manifest.name, bundle.digest());
            match held
                .iter()
                .chain(self.new_skills.iter().map(|(skill, _)| skill))
                .find(|skill| skill.name == name)
            {
                Some(same) if same.content.digest == digest => {
                    report.add(Fate::Present, Kind::Skill, Item::named(&name));
                    self.skills.insert(name, same.id);
                }
                Some(_) => report.skip(
                    Kind::Skill,
                    name,
                    "A different skill of this name is here, and stays. No agent is given either.",
                ),
                None if held.len() + self.new_skills.len() >= MAX_SKILLS => {
                    report.skip(Kind::Skill, name, format!("A workspace holds {MAX_SKILLS} skills at most."));
                }
                None => {
                    let note = "Only the archive's agents that had it are given it.";
                    report.add(Fate::New, Kind::Skill, Item::named(&name).noting(note));
                    let (description, is_manual, source) =
                        (manifest.description, manifest.is_manual, "Imported".into());
                    let content = SkillVersion {
                        version: 1,
                        description,
                        is_manual,
                        digest,
                        source,
                        created_at: now(),
                    };
                    let skill = Skill {
                        id: new_id(),
                        name,
                        every_project: false,
                        follows_core: false,
                        content,
                        agents: Vec::new(),
                    };
                    self.skills.insert(skill.name.clone(), skill.id);
                    self.new_skills.push((skill, folder));
                }
            }
        }
        Ok(())
    }

    /// A new agent with all its settings, once every agent that its actions may name has its name.
    fn configured(&self, key: &str, file: AgentFile, known: &[Agent], report: &mut Report) -> Result<Agent> {
        let mut agent = self.agents[key].clone();
        let AgentFile { avatar, voice, goal, guardrails, mut actions, write_limit, .. } = file;
        actions.retain_mut(|action| {
            let Some(recipient) = &mut action.agent else { return true };
            let found = self.agent(recipient).map(|other| other.slug.clone());
            let is_known = found.is_some() || ReadyMade::named(recipient).is_some();
            if !is_known {
                let name = format!("{}'s action \"{}\"", agent.name, action.label);
                report.skip(Kind::Setting, name, "It hands work to an agent that is not in the archive.");
            }
            *recipient = found.unwrap_or_else(|| recipient.clone());
            is_known
        });
        let change = AgentChange {
            avatar: Some(avatar),
            voice: Some(voice),
            goal: Some(goal),
            guardrails: Some(guardrails),
            actions: Some(actions),
            write_limit: Some(write_limit),
            model: file.model,
            home: Some(if file.home == HomeKind::None { HomeKind::None } else { HomeKind::Folder }),
            tools: Some(switched_off(&file.tools_off, report)),
            ..AgentChange::default()
        };
        agent::apply(&mut agent, known, change)?;
        let playbook = playbook::checked(&file.playbook).map_err(|why| Error::invalid("invalid", why))?;
        Ok(Agent { playbook, rights: archive::narrowed(&file.rights), ..agent })
    }
}

/// An agent that is just as the archive's. It may have the numbered name that an earlier import gave it.
fn twin<'a>(
    app: &App,
    caller: &Caller,
    here: &'a [Agent],
    held: &[Skill],
    file: &AgentFile,
    character: &Character,
) -> Result<Option<&'a Agent>> {
    for Name { slug, .. } in Name::like(&file.name).take(here.len() + 1) {
        if let Some(agent) = here.iter().find(|agent| AgentFile::key(agent) == slug)
            && *file
                == (AgentFile {
                    name: file.name.clone(),
                    ..AgentFile::of(agent, here, skills_of(agent.id, held))
                })
            && has_nothing_but(app, caller, agent, character)?
        {
            return Ok(Some(agent));
        }
    }
    Ok(None)
}

fn skills_of(agent: AgentId, held: &[Skill]) -> BTreeSet<String> {
    let has = |skill: &&Skill| skill.agents.iter().any(|it| it.agent == agent);
    held.iter().filter(has).map(|skill| skill.name.clone()).collect()
}

/// Whether an agent has this character, and knows nothing that a project would learn by using it.
fn has_nothing_but(app: &App, caller: &Caller, agent: &Agent, wished: &Character) -> Result<bool> {
    if agent.is_first || agent.memory.is_some() || agent.home == HomeKind::Drive {
        return Ok(false);
    }
    let Some(home) = tree::present(Folder::open(&app.config.home(caller, agent)))? else {
        return Ok(wished.is_empty());
    };
    let entries = home.list(&RelPath::default())?;
    Ok(entries.iter().all(|entry| HOME_FILES.contains(&&*entry.name))
        && character(&home, "").is_ok_and(|own| own == *wished))
}
