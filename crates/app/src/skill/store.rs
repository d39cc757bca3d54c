//! Makes versions. A version's files are on disk, named by their digest, before a row tells of them.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use workstead_core::{
    id::SkillId,
    record::Caller,
    skill::{Skill, SkillVersion},
};
use workstead_files::{
    Folder, RelPath,
    skill::{Bundle, Candidate},
};
use workstead_sandbox::ENTRY_BYTES;

use super::{AddedSkill, leftovers::scratch, record};
use crate::{App, Error, Result, blocking, new_id, now};

/// Where a version comes from.
#[derive(Clone, Copy)]
pub(super) enum Cause<'a> {
    /// An upload, or this address.
    Added(&'a str),
    /// A change to a file of this version.
    Edited {
        path: &'a str,
        base: u32,
    },
    Core,
}

impl App {
    pub(crate) fn version_folder(&self, caller: &Caller, id: SkillId, digest: &str) -> PathBuf {
        self.config.skills(caller).join(id.to_string()).join(digest)
    }

    /// Makes it the newest version of the skill of its name, unless that holds the same.
    pub(super) async fn store_skill(
        &self,
        caller: &Caller,
        new: Candidate,
        cause: Cause<'_>,
    ) -> Result<AddedSkill> {
        let Candidate { manifest, bundle } = new;
        let named = |skills: Vec<Skill>| skills.into_iter().find(|skill| skill.name == manifest.name);
        let (digest, bundle) = blocking(move || Ok((bundle.digest(), bundle))).await?;
        let newest = named(self.store.read().await?.skills(caller).await?);
        let earlier = match newest {
            Some(skill) if skill.content.digest == digest => return Ok(AddedSkill { skill, is_new: false }),
            other => other.map(|skill| self.version_folder(caller, skill.id, &skill.content.digest)),
        };
        let entry = usize::try_from(ENTRY_BYTES).unwrap_or_default();
        let size = bundle.files().values().map(|file| file.bytes.len().max(entry)).sum();
        let _room = self.reserve(caller, size).await?;
        let all = self.config.skills(caller);
        let staged = blocking(move || stage(&all, &bundle, earlier.as_deref())).await?;

        let mut db = self.store.begin_in(caller).await?;
        let old = named(db.skills(caller).await?);
        let number = old.as_ref().map_or(0, |old| old.content.version);
        let source = match (cause, &old) {
            (Cause::Edited { base, .. }, _) if base != number => return Err(stale()),
            (_, Some(old))
                if old.content.digest == digest || (matches!(cause, Cause::Core) && !old.follows_core) =>
            {
                return Ok(AddedSkill { skill: old.clone(), is_new: false });
            }
            (Cause::Added(source), _) => source.into(),
            (Cause::Edited { path, .. }, _) => format!("Edited {path}"),
            (Cause::Core, _) => "The core layer".into(),
        };
        let (id, every_project, agents) =
            old.map_or_else(|| (new_id(), false, Vec::new()), |old| (old.id, old.every_project, old.agents));
        let folder = self.version_folder(caller, id, &digest);
        blocking(move || settle(&staged, &folder)).await?;
        let content = SkillVersion {
            version: number + 1,
            description: manifest.description,
            is_manual: manifest.is_manual,
            digest,
            source,
            created_at: now(),
        };
        let follows_core = matches!(cause, Cause::Core);
        let skill = Skill { id, name: manifest.name, every_project, follows_core, content, agents };
        db.put_skill(caller, &skill).await?;
        if !follows_core {
            let detail = format!("Added version {}", skill.content.version);
            record(&mut db, caller, &skill.name, "skill.added", &detail).await?;
        }
        self.commit_skills(caller, db).await?;
        Ok(AddedSkill { skill, is_new: true })
    }
}

pub(super) fn stale() -> Error {
    Error::conflict(
        "stale",
        "The skill has changed since it was opened. Load the new version, or save anyway.",
    )
}

pub(super) fn read(folder: &Path) -> Result<Bundle> {
    Ok(Bundle::read(&Folder::open(folder)?, &RelPath::default())?)
}

fn stage(all: &Path, bundle: &Bundle, earlier: Option<&Path>) -> Result<TempDir> {
    let (staged, held) = (scratch(all)?, earlier.and_then(|folder| read(folder).ok()));
    bundle.write(staged.path(), earlier.zip(held.as_ref()))?;
    Ok(staged)
}

/// A version that goes back to earlier content finds its folder there.
fn settle(staged: &TempDir, folder: &Path) -> Result<()> {
    if !folder.exists() {
        folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(staged.path(), folder)?;
    }
    // The skill's folder, that of all skills and the workspace's may each be new.
    Ok(folder.ancestors().skip(1).take(4).try_for_each(|above| File::open(above)?.sync_all())?)
}
