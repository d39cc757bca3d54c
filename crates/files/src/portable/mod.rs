//! What of a folder can travel to another machine, and be trusted when it arrives there.
//!
//! One walk serves both ways, so an archive that was made by hand brings nothing that an export would not.

mod git;
mod screen;
mod tar;

use std::io;
use std::path::Path;

use cap_std::fs::MetadataExt;
use workstead_core::{
    archive::{UNFINISHED, is_named_like_a_secret},
    publish::screen::Keys,
};

use self::git::Part;
use self::screen::{CHUNK_BYTES, HOLDS_A_KEY, NAMED_LIKE_A_SECRET};
pub use self::{screen::secret, tar::TarGz};
use crate::ignores::Ignores;
use crate::unpack::{Item, MAX_DEPTH, stays_inside};
use crate::{Content, Entry, Error, Files, Folder, Kind, RelPath};

const MAX_GIT_SETTINGS_BYTES: usize = 1 << 20;
/// An archive puts a few folders of its own around a tree.
const DEEPEST: usize = MAX_DEPTH - 8;
/// Nobody but its owner may change a file, whatever the machines' habits.
const KEPT_MODE_BITS: u32 = 0o755;

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// With these, secrets are left out.
    pub keys: Option<&'a Keys>,
    /// Whether what the ignore files name comes along.
    pub with_ignored: bool,
    /// Whether git's history does. With `None` it does unless git tracks a secret that is left out.
    pub with_history: Option<bool>,
    /// Of a repository's settings, the text of those that may travel and the names of the rest.
    pub git_settings: fn(&[u8]) -> (String, Vec<String>),
}

#[derive(Default)]
pub struct Walked {
    /// Each with why.
    pub left_out: Vec<(RelPath, String)>,
    /// The secrets among those that git tracks, so that its history holds them.
    pub committed: Vec<RelPath>,
}

/// Takes each file, folder and link.
pub type Visit<'a> = &'a mut dyn FnMut(RelPath, Item<'_>) -> io::Result<()>;

/// Goes through a folder in the order of its names, and follows no link.
pub fn walk(folder: &Folder, rules: Rules<'_>, visit: Visit<'_>) -> io::Result<Walked> {
    let mut walk = Walk { folder, rules, visit, walked: Walked::default() };
    let entries = folder.list(&RelPath::default()).map_err(io::Error::other)?;
    walk.through(&RelPath::default(), entries, &Ignores::default(), None)?;
    Ok(walk.walked)
}

/// What a file manager or an archiver has put there. Among git's references, such a file breaks the repository.
pub fn is_litter(name: &str) -> bool {
    name.starts_with("._")
        || ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
}

/// Makes all that has been written on a folder's file system survive a power cut.
pub fn flush(folder: &Folder) -> io::Result<()> {
    crate::folder::flush(&folder.root)
}

struct Walk<'a, 'v> {
    folder: &'a Folder,
    rules: Rules<'a>,
    visit: Visit<'v>,
    walked: Walked,
}

impl Walk<'_, '_> {
    /// `git` is git's own folder, if `at` lies in one.
    fn through(
        &mut self,
        at: &RelPath,
        mut entries: Vec<Entry>,
        ignores: &Ignores,
        git: Option<&RelPath>,
    ) -> io::Result<()> {
        entries.retain(|entry| !is_litter(&entry.name) && !entry.name.ends_with(UNFINISHED));
        // Git's folder comes last, when the secrets of its checkout are known.
        entries.sort_by_cached_key(|entry| (entry.name.eq_ignore_ascii_case(".git"), entry.name.clone()));
        let left_out_before = self.walked.left_out.len();
        let git = if git::is_its_folder(at, &entries) { Some(at) } else { git };
        let obeys_ignores = git.is_none() && !self.rules.with_ignored;
        let ignores =
            if obeys_ignores { ignores.clone().enter(self.folder, at, &entries) } else { Ignores::default() };
        for Entry { name, kind } in entries {
            let path = at.join(&name);
            let part = git.and_then(|git| path.below(git)).map(|inside| Part::of(inside, kind));
            let why = match part {
                Some(Part::Passing) => continue,
                Some(Part::Settings) => self.git_settings(&path)?,
                Some(Part::Risky) => Some("Git could run or obey it".into()),
                Some(Part::Kept) => self.take(&path, kind, &ignores, git)?,
                None if kind == Kind::Folder && git::is_named_so(&path) => {
                    match self.refusal_of_history(at, left_out_before) {
                        Some(why) => Some(why.into()),
                        None => self.take(&path, kind, &ignores, git)?,
                    }
                }
                None => match self.refusal(&path, kind, &ignores) {
                    Some(why) => Some(why.into()),
                    None => self.take(&path, kind, &ignores, git)?,
                },
            };
            self.walked.left_out.extend(why.map(|why| (path, why)));
        }
        Ok(())
    }

    fn refusal(&self, path: &RelPath, kind: Kind, ignores: &Ignores) -> Option<&'static str> {
        if git::is_named_so(path) {
            Some("It points to a repository elsewhere")
        } else if self.rules.keys.is_some() && is_named_like_a_secret(path.name()) {
            Some(NAMED_LIKE_A_SECRET)
        } else {
            (!self.rules.with_ignored && ignores.skips(path, kind)).then_some("Ignored")
        }
    }

    /// All that has been left out from the place `since` on lies in the checkout.
    fn refusal_of_history(&mut self, checkout: &RelPath, since: usize) -> Option<&'static str> {
        let left_out = self.walked.left_out[since..].iter();
        let secrets = left_out.filter(|(_, why)| [NAMED_LIKE_A_SECRET, HOLDS_A_KEY].contains(&&**why));
        let secrets = secrets.map(|(path, _)| path.clone()).collect();
        let committed = screen::tracked(self.folder.real_path(), checkout, secrets);
        let why = match self.rules.with_history {
            Some(wanted) => (!wanted).then_some("Git's history"),
            None => (!committed.is_empty()).then_some("Git's history, as a secret is committed"),
        };
        self.walked.committed.extend(committed);
        why
    }

    /// Why it could not be taken, if so.
    fn take(
        &mut self,
        path: &RelPath,
        kind: Kind,
        ignores: &Ignores,
        git: Option<&RelPath>,
    ) -> io::Result<Option<String>> {
        let taken = match kind {
            Kind::Special => Err(Error::Special),
            Kind::Folder if path.names().count() > DEEPEST => {
                return Ok(Some("It is nested too deep".into()));
            }
            Kind::Folder => self.folder.list(path).map(|entries| {
                (self.visit)(path.clone(), Item::Folder)?;
                self.through(path, entries, ignores, git).map(|()| None)
            }),
            Kind::Link => match self.target(path) {
                Some(target) => Ok((self.visit)(path.clone(), Item::Link(target)).map(|()| None)),
                None => return Ok(Some("A link that leads out of the folder".into())),
            },
            Kind::File => self.folder.read(path).map(|file| self.file(path, file, git.is_some())),
        };
        taken.unwrap_or_else(|error| {
            let is_misnamed = path.name().contains(char::REPLACEMENT_CHARACTER);
            Ok(Some(if is_misnamed {
                "Its name is not UTF-8".into()
            } else {
                format!("It cannot be read: {error}")
            }))
        })
    }

    fn file(&mut self, path: &RelPath, mut file: Content, is_gits: bool) -> io::Result<Option<String>> {
        if let Some(keys) = self.rules.keys.filter(|_| !is_gits) {
            if let Some(why) = secret(keys, path.as_str(), &mut file)? {
                return Ok(Some(why.into()));
            } else if file.size > CHUNK_BYTES as u64 {
                // What has been added since was not searched, and stays behind.
                file.reader = self.folder.read(path).map_err(io::Error::other)?.reader;
            }
        }
        // It may have been deleted since it was opened.
        let mode =
            self.folder.root.metadata(path.as_path()).map_or(0o600, |found| found.mode() & KEPT_MODE_BITS);
        let (modified, size, content) = (Some(file.modified), file.size, &mut *file.reader);
        (self.visit)(path.clone(), Item::File { mode, modified, size, content }).map(|()| None)
    }

    /// Where a link leads, from its own folder, if that is inside.
    fn target(&self, link: &RelPath) -> Option<String> {
        let mut target = self.folder.root.read_link_contents(link.as_path()).ok()?;
        if let Ok(inside) = target.strip_prefix(self.folder.real_path()) {
            target = Path::new(&"../".repeat(link.names().count() - 1)).join(inside);
        }
        target.into_os_string().into_string().ok().filter(|target| stays_inside(link, target))
    }

    fn git_settings(&mut self, path: &RelPath) -> io::Result<Option<String>> {
        let Ok(mut file) = self.folder.read(path) else { return Ok(Some("It cannot be read".into())) };
        let (text, dropped) = (self.rules.git_settings)(&file.read_up_to(MAX_GIT_SETTINGS_BYTES)?);
        let (modified, size) = (Some(file.modified), text.len() as u64);
        (self.visit)(
            path.clone(),
            Item::File { mode: 0o644, modified, size, content: &mut text.as_bytes() },
        )?;
        Ok((!dropped.is_empty()).then(|| format!("Its settings {}", dropped.join(", "))))
    }
}
