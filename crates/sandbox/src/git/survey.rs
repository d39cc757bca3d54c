//! Lists everything in some repositories that could make git run a program.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::config::{self, Setting};
use super::files::{Content, Files, named_path};
use super::policy::{self, HELD_BACK, Verdict};
use crate::layout::within;

/// How deep submodules' git directories are looked for.
const MAX_DEPTH: usize = 32;

/// Where an agent can write.
pub struct Ground {
    pub folder: PathBuf,
    pub git_folder: Option<PathBuf>,
    /// Those two, which are guarded.
    pub files: Files,
    /// The rest, which nothing in a repository may lead to.
    pub unguarded: Vec<PathBuf>,
    /// Folders that the fence keeps read-only, held open so that their identity is not reused.
    pub frozen: Vec<(PathBuf, File)>,
}

impl Ground {
    /// Whether only the person can have written `path`. A folder that they replaced is not frozen.
    fn is_frozen(&self, path: &Path) -> bool {
        let identity = |found: io::Result<Metadata>| found.ok().map(|found| (found.dev(), found.ino()));
        self.frozen.iter().any(|(folder, opened)| {
            path.parent() == Some(folder)
                && identity(folder.symlink_metadata()) == identity(opened.metadata())
        })
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    Setting(Setting),
    /// A hook, a redirection, or a configuration that cannot be read.
    Whole(Content),
}

pub type Risks = BTreeMap<PathBuf, BTreeSet<Risk>>;

#[derive(Default)]
pub struct Survey {
    /// The git directories and `.git` entries that exist.
    pub sites: BTreeSet<PathBuf>,
    pub contents: BTreeMap<PathBuf, Content>,
    pub trusted: Risks,
    pub suspect: Risks,
}

/// Surveys `sites` and all that they lead to, but for those in `skip`.
pub fn survey(
    ground: &Ground,
    sites: impl IntoIterator<Item = PathBuf>,
    skip: &BTreeSet<PathBuf>,
    trusts: &dyn Fn(&Path, &Risk) -> bool,
) -> Survey {
    let mut surveyor = Surveyor { ground, skip, trusts, found: Survey::default() };
    for site in sites {
        surveyor.site(&site);
    }
    surveyor.found
}

struct Surveyor<'a> {
    ground: &'a Ground,
    skip: &'a BTreeSet<PathBuf>,
    trusts: &'a dyn Fn(&Path, &Risk) -> bool,
    found: Survey,
}

impl Surveyor<'_> {
    /// Says whether it is the person's. Only then is what it leads to guarded as well.
    fn record(&mut self, path: &Path, risk: Risk) -> bool {
        let is_trusted = (self.trusts)(path, &risk) || self.ground.is_frozen(path);
        let risks = if is_trusted { &mut self.found.trusted } else { &mut self.found.suspect };
        risks.entry(path.to_owned()).or_default().insert(risk);
        is_trusted
    }

    /// Each path is read once, which also ends any cycle.
    fn read(&mut self, path: &Path) -> Option<Content> {
        if self.found.contents.contains_key(path) {
            return None;
        }
        let content = self.ground.files.read(path)?;
        self.found.contents.insert(path.to_owned(), content.clone());
        Some(content)
    }

    /// Records a whole file, and returns where it leads if it is the person's own link.
    fn whole(&mut self, path: &Path, content: Content) -> Option<PathBuf> {
        let target = if let Content::Link(target) = &content {
            Some(resolve(&path.with_file_name(target)))
        } else {
            None
        };
        self.record(path, Risk::Whole(content)).then_some(target?)
    }

    fn site(&mut self, path: &Path) {
        let Some(content) = (!self.skip.contains(path)).then(|| self.read(path)).flatten() else { return };
        self.found.sites.insert(path.to_owned());
        if content == Content::Folder {
            self.git_directory(path);
        } else {
            self.redirection(path, content, "gitdir: ");
        }
    }

    /// A redirection is harmless if it leads to a folder that is guarded in its turn.
    fn redirection(&mut self, path: &Path, content: Content, prefix: &str) {
        let target = match &content {
            Content::File { bytes, .. } => named_path(bytes, prefix),
            Content::Link(target) if !prefix.is_empty() => Some(target.clone()),
            _ => None,
        };
        let target = target.filter(|target| !target.starts_with("/proc"));
        let real = target.and_then(|target| path.with_file_name(target).canonicalize().ok());
        match real.filter(|real| self.ground.files.holds(real) && real.join("HEAD").is_file()) {
            Some(real) => self.site(&real),
            None => _ = self.record(path, Risk::Whole(content)),
        }
    }

    fn git_directory(&mut self, path: &Path) {
        for name in ["config", "config.worktree"] {
            self.configuration(&path.join(name), path);
        }
        self.folder_of(&path.join("hooks"), policy::is_hook);
        // The old way to define a remote.
        for name in ["remotes", "branches"] {
            self.folder_of(&path.join(name), |name| !name.contains(HELD_BACK));
        }
        let common = path.join("commondir");
        match self.read(&common) {
            Some(content) if path.parent().is_some_and(|parent| parent.ends_with("worktrees")) => {
                self.redirection(&common, content, "");
            }
            Some(content) => _ = self.record(&common, Risk::Whole(content)),
            None => {}
        }
        for name in ["modules", "worktrees"] {
            self.nested(
                &path.join(name),
                path.components().count().saturating_sub(self.ground.folder.components().count()),
            );
        }
    }

    /// A folder of git directories. A submodule's name may hold slashes.
    fn nested(&mut self, path: &Path, depth: usize) {
        let Some(content) = self.ground.files.read(path) else { return };
        let is_folder = content == Content::Folder && depth < MAX_DEPTH;
        let Some(entries) = self.ground.files.list(path).ok().filter(|_| is_folder) else {
            self.record(path, Risk::Whole(content));
            return;
        };
        for (name, kind) in entries.filter(|(name, _)| !name.to_string_lossy().contains(HELD_BACK)) {
            let entry = path.join(name);
            let has = |name: &str| self.ground.files.changed_at(&entry.join(name)).is_some();
            let is_site = kind.is_symlink() || (has("HEAD") && (has("objects") || has("commondir")));
            if is_site {
                self.site(&entry);
            } else if kind.is_dir() {
                self.nested(&entry, depth + 1);
            }
        }
    }

    fn folder_of(&mut self, path: &Path, matters: fn(&str) -> bool) {
        let Some(content) = self.read(path) else { return };
        let Some(entries) = self.ground.files.list(path).ok().filter(|_| content == Content::Folder) else {
            return self.whole(path, content).map_or((), |target| self.folder_of(&target, matters));
        };
        for (name, _) in entries.filter(|(name, kind)| !kind.is_dir() && matters(&name.to_string_lossy())) {
            let mut next = Some(path.join(name));
            while let Some(file) = next {
                next = self.read(&file).and_then(|content| self.whole(&file, content));
            }
        }
    }

    fn configuration(&mut self, path: &Path, git_directory: &Path) {
        let Some(content) = self.read(path) else { return };
        let settings = if let Content::File { bytes, .. } = &content { config::parse(bytes) } else { None };
        let Some(settings) = settings else {
            return self.whole(path, content).map_or((), |target| self.configuration(&target, git_directory));
        };
        let is_own = git_directory.ends_with(".git") && git_directory.starts_with(&self.ground.folder);
        let worktree = git_directory.parent().filter(|_| is_own).unwrap_or(&self.ground.folder).to_owned();
        for (setting, _) in settings {
            let is_harmless = match policy::judge(&setting) {
                Verdict::Harmless => true,
                Verdict::LocalRemote(remote) => self.is_safe_remote(&worktree.join(remote)),
                Verdict::Worktree(tree) => self.is_plain_part(&resolve(&git_directory.join(tree))),
                Verdict::Risky => false,
            };
            if is_harmless || !self.record(path, Risk::Setting(setting.clone())) {
                continue;
            }
            match (setting.section.as_str(), setting.name.as_str()) {
                ("core", "hookspath") => {
                    self.folder_of(&resolve(&worktree.join(setting.value)), policy::is_hook);
                }
                ("include" | "includeif", "path") => {
                    self.configuration(&resolve(&path.with_file_name(setting.value)), git_directory);
                }
                _ => {}
            }
        }
    }

    /// In the working folder, and not in a `.git`, where no search looks.
    fn is_plain_part(&self, path: &Path) -> bool {
        let is_plain =
            |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
        !path.is_symlink()
            && path.strip_prefix(&self.ground.folder).is_ok_and(|rest| rest.components().all(is_plain))
    }

    /// A push to a local repository runs that repository's hooks.
    fn is_safe_remote(&self, path: &Path) -> bool {
        let is_safe = |real: PathBuf| {
            let tree = if real.ends_with(".git") { real.parent().unwrap_or(&real) } else { &real };
            let is_elsewhere = !self.ground.files.holds(&real) && !within(&real, &self.ground.unguarded);
            is_elsewhere || (real.is_dir() && self.is_plain_part(tree))
        };
        // Git tries the name with `.git` added as well.
        let names = [path.to_owned(), format!("{}.git", path.components().as_path().display()).into()];
        !path.starts_with("/proc") && names.iter().filter_map(|name| name.canonicalize().ok()).all(is_safe)
    }
}

/// `path` with the links above its last part resolved, so that it can be looked at without following one.
fn resolve(path: &Path) -> PathBuf {
    let beside = path
        .parent()
        .zip(path.file_name())
        .and_then(|(parent, name)| Some(parent.canonicalize().ok()?.join(name)));
    beside.or_else(|| path.canonicalize().ok()).unwrap_or_else(|| path.to_owned())
}
