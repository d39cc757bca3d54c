//! The files that a Library's versions come to, from one standpoint.
//!
//! The project sees the latest version of each path. A task sees its own versions over all others, and a placement
//! sees none of those by the others on its step. So two of them can want one path: the later is stored under a
//! numbered one, which it alone goes on knowing by the path that it asked for.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
};

use super::{Standpoint, Version};

const MAX_NAME_BYTES: usize = 255;

/// The latest version of each path, which may be a deletion.
#[derive(Default)]
struct Latest(BTreeMap<String, Version>);

impl Latest {
    fn file(&self, path: &str) -> Option<&Version> {
        self.0.get(path).filter(|version| version.content.is_some())
    }

    fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Version)> + use<'a> {
        // `0` is the character after `/`.
        let range = match folder {
            "" => (Bound::Unbounded, Bound::Unbounded),
            _ => (Bound::Included(format!("{folder}/")), Bound::Excluded(format!("{folder}0"))),
        };
        let files = self.0.range::<String, _>(range).filter(|(_, version)| version.content.is_some());
        files.map(|(path, version)| (path.as_str(), version))
    }

    /// The file that stands where `path` needs a folder, or `path` itself if it is a folder.
    fn obstacle<'a>(&self, path: &'a str) -> Option<&'a str> {
        let file = parents(path).find(|parent| self.file(parent).is_some());
        file.or_else(|| self.below(path).next().map(|_| path))
    }
}

#[derive(Default)]
pub struct View {
    from: Standpoint,
    last: i64,
    /// As the project sees it.
    all: Latest,
    /// Without the task's versions. Outside a task `all` serves.
    others: Latest,
    /// The task's, by the paths that this standpoint knows.
    own: Latest,
    /// Where the others on the step have files.
    claimed: BTreeSet<String>,
    /// From the path that was asked for to the stored one, and back.
    stored_as: BTreeMap<String, String>,
    known_as: BTreeMap<String, String>,
}

impl View {
    pub fn new(from: Standpoint) -> Self {
        Self { from, ..Self::default() }
    }

    /// The number of the newest version that it has taken in.
    pub fn last(&self) -> i64 {
        self.last
    }

    /// Oldest first. Of those from outside the task, it needs only the latest of each path.
    pub fn apply(&mut self, version: Version) {
        self.last = version.number;
        match self.from.task {
            None => {}
            task if task == version.from.task => self.apply_own(&version),
            Some(_) => drop(self.others.0.insert(version.path.clone(), version.clone())),
        }
        self.all.0.insert(version.path.clone(), version);
    }

    fn apply_own(&mut self, version: &Version) {
        let (path, seats) = (&version.path, self.from.seat.zip(version.from.seat));
        self.claimed.remove(path);
        if seats.is_some_and(|(mine, its)| mine.step == its.step && mine != its) {
            self.claimed.extend(version.content.map(|_| path.clone()));
            return;
        }
        if let Some(alias) = version.alias.as_ref().filter(|_| seats.is_some_and(|(mine, its)| mine == its)) {
            if let Some(former) = self.stored_as.insert(alias.clone(), path.clone()) {
                self.known_as.remove(&former);
            }
            self.known_as.insert(path.clone(), alias.clone());
        }
        let known = self.known_as.get(path).or(Some(path).filter(|path| !self.stored_as.contains_key(*path)));
        self.own.0.extend(known.map(|known| (known.clone(), version.clone())));
    }

    pub fn file(&self, path: &str) -> Option<&Version> {
        self.own.file(path).or_else(|| self.base().file(path).filter(|_| self.shows_through(path)))
    }

    /// The files at any depth of a folder, in no particular order. The empty path is the root.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Version)> + use<'a> {
        self.own.below(folder).chain(self.base().below(folder).filter(|(path, _)| self.shows_through(path)))
    }

    /// The path by which a stored one is known from here.
    pub fn known_as<'a>(&'a self, stored: &'a str) -> &'a str {
        self.known_as.get(stored).map_or(stored, String::as_str)
    }

    /// A folder lasts as long as a file lies in it.
    pub fn has_folder(&self, path: &str) -> bool {
        path.is_empty() || self.below(path).next().is_some()
    }

    /// Whether a file stands where `path` needs a folder.
    pub fn is_blocked(&self, path: &str) -> bool {
        parents(path).any(|parent| self.file(parent).is_some())
    }

    /// The path under which a change to `path` is stored, so that it takes nothing that is hidden from here.
    pub fn stored_path(&self, path: &str) -> String {
        let wanted = self.stored_as.get(path).map_or(path, String::as_str);
        let is_taken = self.claimed.contains(wanted) || (wanted == path && self.known_as.contains_key(path));
        if !is_taken && self.all.obstacle(wanted).is_none() {
            return wanted.into();
        }
        let (taken, rest) = path.split_at(self.all.obstacle(path).unwrap_or(path).len());
        let is_free = |path: &String| {
            [&self.all, &self.others, &self.own]
                .iter()
                .all(|files| files.file(path).is_none() && files.obstacle(path).is_none())
                && !(self.claimed.contains(path) || self.known_as.contains_key(path))
        };
        (2..=u32::MAX)
            .map(|number| numbered(taken, number) + rest)
            .find(is_free)
            .unwrap_or_else(|| path.into())
    }

    fn base(&self) -> &Latest {
        if self.from.task.is_some() { &self.others } else { &self.all }
    }

    fn shows_through(&self, path: &str) -> bool {
        !(self.own.0.contains_key(path) || self.known_as.contains_key(path))
            && self.own.obstacle(path).is_none()
    }
}

fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// `plans/may.md` becomes `plans/may (2).md`.
fn numbered(path: &str, number: u32) -> String {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
    let dot = name.rfind('.').filter(|at| *at > 0 && name.len() - at < MAX_NAME_BYTES / 2);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    let ending = format!(" ({number}){extension}");
    format!("{folder}{}{ending}", &stem[..stem.floor_char_boundary(MAX_NAME_BYTES - ending.len())])
}
