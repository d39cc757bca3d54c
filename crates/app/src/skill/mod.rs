//! Skills: stored in a workspace as immutable versions, and attached to agents or marked for every project.

mod add;
mod core;
mod files;
mod gather;
mod git;
mod kit;
mod leftovers;
mod store;
mod tool;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::SkillId,
    record::Caller,
    skill::{Skill, SkillAttachment, SkillVersion},
    trash::{Remains, Trashed},
};
pub use workstead_files::skill::{MAX_SOURCE_BYTES, pack};
use workstead_store::Db;

pub(crate) use self::{
    add::MAX_SKILLS,
    kit::Kit,
    leftovers::{remove_abandoned, unshelve},
};
pub use self::{
    add::{AddedSkill, SkillAddition, SkillChoice, SkillSummary, SkillsFromGit},
    files::{SkillDifference, SkillFile},
    kit::OfferedSkills,
};
use crate::{App, Error, Page, Result, agent, audit, feed::Change, now};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Skills {
    #[serde(flatten)]
    #[schema(inline)]
    pub page: Page<Skill>,
    /// The core skills that the workspace has not taken up. Attaching or marking one by its name does that.
    pub core: Vec<SkillSummary>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillChange {
    pub every_project: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SkillPin {
    /// A version. Without one the agent has the newest.
    pub pinned: Option<u32>,
}

impl App {
    pub async fn skills(&self, caller: &Caller) -> Result<Skills> {
        let mut core = self.core_skills().await?;
        self.follow_core(caller, &core).await?;
        let skills = self.store.read().await?.skills(caller).await?;
        core.retain(|core| skills.iter().all(|skill| skill.name != core.manifest.name));
        Ok(Skills { page: skills.into_iter().collect(), core: core.iter().map(SkillSummary::of).collect() })
    }

    /// By id or name.
    pub async fn skill(&self, caller: &Caller, key: &str) -> Result<Skill> {
        find(&mut self.store.read().await?, caller, key).await
    }

    pub async fn skill_versions(&self, caller: &Caller, key: &str) -> Result<Page<SkillVersion>> {
        let id = self.skill(caller, key).await?.id;
        Ok(self.store.read().await?.skill_versions(id).await?.into_iter().collect())
    }

    pub async fn change_skill(&self, caller: &Caller, key: &str, change: SkillChange) -> Result<Skill> {
        self.take_up_core_skill(caller, key).await?;
        let mut db = self.store.begin_in(caller).await?;
        let skill = Skill { every_project: change.every_project, ..find(&mut db, caller, key).await? };
        db.put_skill(caller, &skill).await?;
        let detail =
            if skill.every_project { "Gave it to every project" } else { "Took it from every project" };
        record(&mut db, caller, &skill.name, "skill.marked", detail).await?;
        self.commit_skills(caller, db).await?;
        Ok(skill)
    }

    /// Also changes the pin of an agent that has it.
    pub async fn attach_skill(
        &self,
        caller: &Caller,
        agent: &str,
        key: &str,
        pin: SkillPin,
    ) -> Result<Skill> {
        let agent = self.agent(caller, agent).await?;
        self.take_up_core_skill(caller, key).await?;
        let mut db = self.store.begin_in(caller).await?;
        let skill = find(&mut db, caller, key).await?;
        if let Some(missing) = pin.pinned.filter(|pinned| !(1..=skill.content.version).contains(pinned)) {
            return Err(no_such_version(&skill, missing));
        }
        db.attach_skill(caller, skill.id, SkillAttachment { agent: agent.id, pinned: pin.pinned }).await?;
        let version = pin.pinned.map_or("its newest version".into(), |number| format!("version {number}"));
        let detail = format!("Gave {version} to the agent \"{}\"", agent.name);
        record(&mut db, caller, &skill.name, "skill.attached", &detail).await?;
        self.commit_skills(caller, db).await?;
        self.skill(caller, key).await
    }

    pub async fn detach_skill(&self, caller: &Caller, agent: &str, key: &str) -> Result<()> {
        let mut db = self.store.begin_in(caller).await?;
        let agent = agent::find(&db.agents(caller).await?, agent)?.clone();
        let Skill { id, name, .. } = find(&mut db, caller, key).await?;
        db.detach_skill(id, agent.id).await?;
        let detail = format!("Took it from the agent \"{}\"", agent.name);
        record(&mut db, caller, &name, "skill.detached", &detail).await?;
        self.commit_skills(caller, db).await
    }

    /// Its versions and attachments wait with it in the trash.
    pub async fn delete_skill(&self, caller: &Caller, key: &str) -> Result<Trashed> {
        let mut db = self.store.begin_in(caller).await?;
        let Skill { id, name, .. } = find(&mut db, caller, key).await?;
        db.set_skill_deleted(id, Some(now())).await?;
        record(&mut db, caller, &name, "skill.deleted", "Moved it to the trash").await?;
        let trashed = db.put_in_trash(caller, id.0, &name, &Remains::Skill, now()).await?;
        self.commit_skills(caller, db).await?;
        Ok(trashed)
    }

    /// A skill's name stands in its files, so it cannot come back under another.
    pub(crate) async fn restore_skill(&self, caller: &Caller, mut db: Db, item: &Trashed) -> Result<()> {
        if db.skills(caller).await?.iter().any(|skill| skill.name == item.name) {
            let detail = format!("Another skill goes by \"{}\" now. Delete that one first.", item.name);
            return Err(Error::conflict("name-taken", detail));
        }
        db.set_skill_deleted(SkillId(item.id), None).await?;
        record(&mut db, caller, &item.name, "skill.restored", "Took it out of the trash").await?;
        self.commit_skills(caller, db).await
    }

    async fn commit_skills(&self, caller: &Caller, db: Db) -> Result<()> {
        db.commit().await?;
        self.live.announce(caller, Change::Skills);
        Ok(())
    }
}

/// In a shared workspace, a skill steers other people's chats and brings scripts into their projects.
async fn record(db: &mut Db, by: &Caller, skill: &str, action: &str, detail: &str) -> Result<()> {
    if !by.in_shared {
        return Ok(());
    }
    audit::About { kind: "Skill", name: skill, is_private: false }.record(db, by, action, detail).await
}

async fn find(db: &mut Db, caller: &Caller, key: &str) -> Result<Skill> {
    let found =
        db.skills(caller).await?.into_iter().find(|skill| skill.name == key || key.parse() == Ok(skill.id));
    found.ok_or_else(|| Error::not_found(format_args!("skill \"{key}\"")))
}

fn no_such_version(skill: &Skill, version: u32) -> Error {
    Error::not_found(format_args!(
        "version {version} of {}, whose newest is {}",
        skill.name, skill.content.version
    ))
}
