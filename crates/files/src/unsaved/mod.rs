//! Git work that exists nowhere else.
//!
//! Repositories are read as data. `gix` is built without its filters, transports and monitors,
//! and no git command is started, so nothing that a repository configures can run.

mod changes;
mod excludes;
pub(crate) mod git_dir;
mod history;
mod tracked;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use git_dir::GitDir;

/// What deleting a folder would take with it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    /// Regular files and links, outside `.git` folders.
    pub files: u64,
    /// Those with something to lose, sorted by path.
    pub repositories: Vec<Repository>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Repository {
    /// Relative to the folder; `.` for the folder's own repository or its share of an enclosing one.
    pub path: String,
    /// Paths with edits that are not committed. An untracked directory is one.
    pub changed: u64,
    /// Commits that no remote outside the folder is known to have.
    pub unpushed: u64,
    pub stashes: u64,
    /// Some part could not be read, so the counts may be too low.
    pub unreadable: bool,
}

/// Every failure has the same outcome, `unreadable`, so its kind does not matter.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Looks through `folder`, a real path, and changes nothing. Blocks.
pub fn survey(folder: &Path) -> Survey {
    let contents = walk::contents(folder);
    let mut search = Search {
        folder,
        personal_excludes: excludes::personal_file(),
        checkouts: Queue::default(),
        histories: Queue::default(),
        owners: BTreeMap::new(),
        found: BTreeMap::new(),
    };
    for closed in &contents.closed {
        search.report(closed).unreadable = true;
    }
    search.checkouts.extend(contents.checkouts);
    if let Some(root) = folder.ancestors().find(|dir| git_dir::is_checkout(dir)) {
        search.checkouts.extend([root.to_owned()]);
    }
    search.run();

    let at_risk = |found: &Repository| found.unreadable || found.changed + found.unpushed + found.stashes > 0;
    Survey { files: contents.files, repositories: search.found.into_values().filter(at_risk).collect() }
}

/// Edits belong to a checkout, but commits and stashes to a history, which checkouts can share.
struct Search<'a> {
    folder: &'a Path,
    personal_excludes: Option<PathBuf>,
    /// Directories that hold a `.git`.
    checkouts: Queue,
    /// Git directories that go with the folder.
    histories: Queue,
    /// The checkout under whose name a history is reported.
    owners: BTreeMap<PathBuf, PathBuf>,
    found: BTreeMap<String, Repository>,
}

impl Search<'_> {
    fn run(&mut self) {
        loop {
            // Checkouts come first, since they give histories their names.
            if let Some(root) = self.checkouts.waiting.pop_first() {
                self.attempt(&root, |search| search.checkout(&root));
            } else if let Some(dir) = self.histories.waiting.pop_first() {
                let owner = self.owners.get(&dir).unwrap_or(&dir).clone();
                self.attempt(&owner, |search| search.history(&dir, &owner));
            } else {
                return;
            }
        }
    }

    /// A parser that panics on a damaged file has failed to read it, like any other.
    fn attempt(&mut self, place: &Path, read: impl FnOnce(&mut Self) -> Result<()>) {
        if !matches!(catch_unwind(AssertUnwindSafe(|| read(self))), Ok(Ok(()))) {
            self.report(place).unreadable = true;
        }
    }

    fn checkout(&mut self, root: &Path) -> Result<()> {
        let dir = GitDir::of_checkout(root)?;
        let repo = dir.open()?;
        if !dir.is_linked() && repo.config_snapshot().boolean("core.bare") == Some(true) {
            return Ok(());
        }

        if dir.common.starts_with(self.folder) {
            if !dir.is_linked() || !self.owners.contains_key(&dir.common) {
                self.owners.insert(dir.common.clone(), root.to_owned());
            }
            self.histories.extend([dir.common]);
        } else if root.starts_with(self.folder) {
            self.report(root).unpushed += history::held_by_head_alone(&repo)?;
        }

        let share = self.folder.strip_prefix(root).unwrap_or(Path::new(""));
        let excludes = excludes::Excludes::new(&repo, root, self.personal_excludes.as_deref())?;
        let changes = changes::find(&repo, root, share, excludes, &self.checkouts.known)?;
        self.report(root).changed += changes.count;
        self.checkouts.extend(changes.submodules);
        Ok(())
    }

    fn history(&mut self, common: &Path, owner: &Path) -> Result<()> {
        let dir = GitDir::at(common)?;
        let repo = dir.open()?;
        let worktrees = dir.worktrees()?;
        for dir in worktrees.iter().chain([&dir]) {
            self.histories.extend(dir.submodules()?);
        }
        let roots = worktrees.iter().filter_map(GitDir::linked_checkout);
        self.checkouts.extend(roots.filter(|root| root.starts_with(self.folder)));

        self.report(owner).stashes += history::stashes(&repo)?;
        self.report(owner).unpushed += history::unpushed(&repo, &worktrees, owner, self.folder)?;
        Ok(())
    }

    fn report(&mut self, place: &Path) -> &mut Repository {
        let below = place.strip_prefix(self.folder).ok().filter(|below| !below.as_os_str().is_empty());
        let path = below.map_or(".".into(), Path::to_string_lossy).into_owned();
        self.found.entry(path.clone()).or_insert(Repository { path, ..Repository::default() })
    }
}

/// Places to visit, each once.
#[derive(Default)]
struct Queue {
    known: BTreeSet<PathBuf>,
    waiting: BTreeSet<PathBuf>,
}

impl Queue {
    fn extend(&mut self, places: impl IntoIterator<Item = PathBuf>) {
        self.waiting.extend(places.into_iter().filter(|place| self.known.insert(place.clone())));
    }
}
