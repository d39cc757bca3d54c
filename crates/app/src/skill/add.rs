//! Adding skills from what a person brings.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    record::Caller,
    skill::{Broken, Skill},
};
use workstead_files::skill::{Candidate, Source};

use super::{SkillChange, SkillPin, store::Cause};
use crate::{App, Error, Result, blocking};

/// In one workspace.
pub(crate) const MAX_SKILLS: usize = 1000;
const MAX_NAMED: usize = 20;

/// Which skills of a source to take, and for whom.
#[derive(Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", default)]
pub struct SkillChoice {
    /// Names with commas between them, or `*` for all. A source with one skill needs none.
    pub only: Option<String>,
    /// Attach them to this agent.
    pub agent: Option<String>,
    /// Mark them for every project.
    pub every_project: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillsFromGit {
    /// A repository, or a folder in one as `…/tree/REF/PATH`.
    pub url: String,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct SkillAddition {
    pub added: Vec<AddedSkill>,
    /// If there are several and `only` was not given, nothing is added and these are the choices.
    pub choices: Vec<SkillSummary>,
    pub broken: Vec<Broken>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddedSkill {
    #[serde(flatten)]
    pub skill: Skill,
    /// False if its newest version held the same already.
    pub is_new: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SkillSummary {
    pub name: String,
    pub description: String,
}

impl SkillSummary {
    pub(super) fn of(Candidate { manifest, .. }: &Candidate) -> Self {
        Self { name: manifest.name.clone(), description: manifest.description.clone() }
    }
}

impl App {
    /// From a zip, a tar, a tar.gz or a `SKILL.md`. One whose name the workspace has becomes its newest version.
    pub async fn add_skills(
        &self,
        caller: &Caller,
        bytes: Bytes,
        choice: SkillChoice,
    ) -> Result<SkillAddition> {
        self.add_from(caller, bytes, "Uploaded", choice).await
    }

    pub async fn add_skills_from_git(
        &self,
        caller: &Caller,
        from: SkillsFromGit,
        choice: SkillChoice,
    ) -> Result<SkillAddition> {
        let (archive, address) = self.fetch_repository(caller, &from.url).await?;
        self.add_from(caller, archive, &address, choice).await
    }

    async fn add_from(
        &self,
        caller: &Caller,
        bytes: Bytes,
        source: &str,
        choice: SkillChoice,
    ) -> Result<SkillAddition> {
        let unpack = move || Source::unpack(&bytes).and_then(|source| source.skills());
        let (mut found, mut addition) = (Vec::new(), SkillAddition::default());
        for skill in blocking(move || unpack().map_err(|error| bad_skill(format_args!("{error}.")))).await? {
            match skill {
                Ok(skill) => found.push(skill),
                Err(broken) => addition.broken.push(broken),
            }
        }
        if found.is_empty() {
            let none = "There is no SKILL.md in that. Give a skill's folder, or a zip or tar.gz of it.";
            return Err(bad_skill(if addition.broken.is_empty() {
                none.into()
            } else {
                named(&addition.broken, " ")
            }));
        }
        match choice.only.as_deref() {
            None if found.len() > 1 => {
                return Ok(SkillAddition {
                    choices: found.iter().map(SkillSummary::of).collect(),
                    ..addition
                });
            }
            None | Some("*") => {}
            Some(only) => keep_only(only, &mut found, &addition.broken)?,
        }
        Ok(SkillAddition { added: self.add_candidates(caller, found, source, &choice).await?, ..addition })
    }

    pub(crate) async fn add_candidates(
        &self,
        caller: &Caller,
        found: Vec<Candidate>,
        source: &str,
        choice: &SkillChoice,
    ) -> Result<Vec<AddedSkill>> {
        let agent = match &choice.agent {
            Some(key) => Some(self.agent(caller, key).await?),
            None => None,
        };
        let held = self.store.read().await?.skills(caller).await?;
        let is_unknown = |new: &&Candidate| held.iter().all(|old| old.name != new.manifest.name);
        if held.len() + found.iter().filter(is_unknown).count() > MAX_SKILLS {
            return Err(bad_skill(format_args!(
                "A workspace holds {MAX_SKILLS} skills at most. Add fewer, or delete some."
            )));
        }

        let mut added = Vec::new();
        for new in found {
            let AddedSkill { mut skill, is_new } =
                self.store_skill(caller, new, Cause::Added(source)).await?;
            if let Some(every_project) = choice.every_project.filter(|wanted| *wanted != skill.every_project)
            {
                skill = self.change_skill(caller, &skill.name, SkillChange { every_project }).await?;
            }
            // An agent that has it keeps its pin.
            if let Some(agent) =
                agent.as_ref().filter(|agent| skill.agents.iter().all(|has| has.agent != agent.id))
            {
                skill = self
                    .attach_skill(caller, &agent.id.to_string(), &skill.name, SkillPin { pinned: None })
                    .await?;
            }
            added.push(AddedSkill { skill, is_new });
        }
        Ok(added)
    }
}

fn keep_only(only: &str, found: &mut Vec<Candidate>, broken: &[Broken]) -> Result<()> {
    let wanted: Vec<_> = only.split(',').map(str::trim).collect();
    let names: Vec<_> = found.iter().map(|skill| skill.manifest.name.as_str()).collect();
    if let Some(missing) = wanted.iter().find(|name| !names.contains(name)) {
        let detail = format!(
            "That holds no skill \"{missing}\", but: {}. {}",
            named(&names, ", "),
            named(broken, " ")
        );
        return Err(bad_skill(detail.trim_end()));
    }
    found.retain(|skill| wanted.contains(&&*skill.manifest.name));
    Ok(())
}

fn named(all: &[impl ToString], between: &str) -> String {
    let more = (all.len() > MAX_NAMED).then(|| format!("and {} more", all.len() - MAX_NAMED));
    all.iter().take(MAX_NAMED).map(ToString::to_string).chain(more).collect::<Vec<_>>().join(between)
}

pub(super) fn bad_skill(detail: impl std::fmt::Display) -> Error {
    Error::invalid("bad-skill", detail)
}
