//! The commits made in a copy, and carrying them to another repository as a branch.
//!
//! An agent can write anything in a git directory. So git is not run, no setting is read, no file outside the
//! directory is opened, and only objects travel, each checked against its id.

pub mod detach;
mod objects;
mod refs;

use std::collections::HashSet;
use std::path::Path;

use gix::objs::{self, CommitRef, TreeRef};
use gix::traverse::commit::Simple;
use gix::validate::path::component;
use gix::{ObjectId, oid};
use serde::{Deserialize, Serialize};

use self::objects::Objects;
use self::refs::BRANCHES;
pub use self::refs::Heads;
use super::Room;
use crate::checkpoint::Commit;
use crate::{Error, Folder};

const HASH: gix::hash::Kind = gix::hash::Kind::Sha1;
const MAX_LISTED_COMMITS: usize = 500;
const MAX_TIPS: usize = 32;
const MAX_SUBJECT_CHARS: usize = 200;
/// A small pack can stand for far more than it holds.
const MAX_CARRIED_BYTES: usize = 4 << 30;

/// A git directory.
pub struct Repository(Folder);

#[derive(Debug, Default)]
pub struct Commits {
    /// The newest of them, oldest first.
    pub listed: Vec<Commit>,
    /// That of `HEAD` comes first.
    pub tips: Vec<Tip>,
}

/// The id of a new commit that no other new one follows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tip(String);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Branch {
    pub name: String,
    pub commit: String,
}

impl Repository {
    /// That of a real path, or the one that is known to lie `elsewhere`. It follows no link and no pointer.
    pub fn open(folder: &Path, elsewhere: Option<&Path>) -> Option<Self> {
        Folder::open_real(elsewhere.unwrap_or(&folder.join(".git"))).ok().map(Self)
    }

    /// Makes a branch of each tip, named `name`, then `name-2` and so on. It is safe to repeat.
    pub fn carry(&self, tips: &[Tip], to: &Self, name: &str, room: Room<'_>) -> Result<Vec<Branch>, Error> {
        let (ours, theirs) = (Objects::new(self), Objects::new(to));
        for Tip(tip) in tips {
            let id = tip.parse().map_err(|_| Error::Declined(format!("{tip} is not the id of a commit")))?;
            transfer(id, &ours, &theirs, room)?;
        }
        tips.iter().map(|Tip(tip)| to.add_branch(name, tip)).collect()
    }

    /// Those on `HEAD` or a branch that none of the earlier heads leads to.
    pub(super) fn commits_since(&self, earlier: &Heads) -> Result<Commits, Error> {
        let mut seen: HashSet<_> = earlier.values().cloned().collect();
        let own = self.heads().into_iter().filter(|(name, _)| name == "HEAD" || name.starts_with(BRANCHES));
        let new = own.filter(|(_, id)| seen.insert(id.clone())).filter_map(|(_, id)| id.parse().ok());
        let mut tips: Vec<ObjectId> = new.collect();
        if tips.is_empty() {
            return Ok(Commits::default());
        }
        let objects = Objects::new(self);
        let old = earlier.values().filter_map(|id| id.parse::<ObjectId>().ok()).filter(|id| objects.has(id));
        let unreadable =
            |error: gix::Error| Error::Declined(format!("git's history cannot be read: {error}"));
        let (mut listed, mut made, mut parents) = (Vec::new(), HashSet::new(), HashSet::new());
        for found in Simple::new(tips.clone(), &objects).hide(old).map_err(unreadable)? {
            let found = found.map_err(unreadable)?;
            if listed.len() < MAX_LISTED_COMMITS {
                listed.push(describe(&found.id, &objects)?);
            }
            made.insert(found.id);
            parents.extend(found.parent_ids);
        }
        listed.reverse();
        tips.retain(|tip| made.contains(tip) && !parents.contains(tip));
        Ok(Commits { listed, tips: tips.iter().take(MAX_TIPS).map(|tip| Tip(tip.to_string())).collect() })
    }
}

fn describe(id: &oid, objects: &Objects<'_>) -> Result<Commit, Error> {
    let (_, bytes) = objects.get(id)?;
    let commit = CommitRef::from_bytes(&bytes, HASH).map_err(|_| forged(id, "is malformed"))?;
    let subject = commit.message().summary().to_string().chars().take(MAX_SUBJECT_CHARS).collect();
    Ok(Commit { id: id.to_string(), subject })
}

/// Stores an object after all that it names, so that whatever `to` has is whole, also after a crash.
fn transfer(tip: ObjectId, from: &Objects<'_>, to: &Objects<'_>, room: Room<'_>) -> Result<(), Error> {
    let (mut waiting, mut read_bytes) = (vec![(tip, objs::Kind::Commit, false)], 0);
    while let Some((id, expected, has_parts)) = waiting.pop() {
        if to.has(&id) {
            continue;
        }
        let (kind, bytes) = from.get(&id)?;
        read_bytes += if has_parts { 0 } else { bytes.len() };
        if read_bytes > MAX_CARRIED_BYTES {
            return Err(Error::Declined(format!("the commits hold over {} GB", MAX_CARRIED_BYTES >> 30)));
        }
        let parts = parts(kind, &bytes).filter(|_| kind == expected);
        let parts =
            parts.ok_or_else(|| forged(&id, "is malformed, or names a path that git must not write"))?;
        if has_parts || parts.is_empty() {
            to.put(&id, kind, &bytes, room)?;
        } else {
            waiting.push((id, kind, true));
            waiting.extend(parts.into_iter().map(|(id, kind)| (id, kind, false)));
        }
    }
    Ok(())
}

/// The objects that one names. `None` if it is not one that git would have made.
fn parts(kind: objs::Kind, bytes: &[u8]) -> Option<Vec<(ObjectId, objs::Kind)>> {
    match kind {
        objs::Kind::Blob => Some(Vec::new()),
        objs::Kind::Commit => {
            let commit = CommitRef::from_bytes(bytes, HASH).ok()?;
            let parents = commit.parents().map(|id| (id, objs::Kind::Commit));
            Some(parents.chain([(commit.tree(), objs::Kind::Tree)]).collect())
        }
        objs::Kind::Tree => {
            let (mut parts, mut names) = (Vec::new(), HashSet::new());
            let options = component::Options { protect_windows: false, ..component::Options::default() };
            for entry in TreeRef::from_bytes(bytes, HASH).ok()?.entries {
                let link = entry.mode.is_link().then_some(component::Mode::Symlink);
                component(entry.filename, link, options).ok().filter(|_| names.insert(entry.filename))?;
                let kind = if entry.mode.is_tree() { objs::Kind::Tree } else { objs::Kind::Blob };
                // A submodule's commit lies in a repository of its own.
                parts.extend((!entry.mode.is_commit()).then(|| (entry.oid.to_owned(), kind)));
            }
            Some(parts)
        }
        objs::Kind::Tag => None,
    }
}

fn forged(id: &oid, how: &str) -> Error {
    Error::Declined(format!("git's object {id} {how}"))
}
