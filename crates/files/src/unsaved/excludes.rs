//! Git's ignore rules, as they stand at one point of a walk.

use std::path::{Path, PathBuf};

use gix::bstr::BStr;
use gix::config::File;
use gix::config::file::{Metadata, includes, init};
use gix::config::source::Kind;
use gix::glob::pattern::Case;
use gix::ignore::search::Ignore;

use super::Result;
use super::git_dir::read_small;

const SETTING: &str = "core.excludesFile";

/// Where the person keeps the rules for all their repositories.
pub fn personal_file() -> Option<PathBuf> {
    // Not `File::from_globals`, which starts git to ask where it is installed.
    let files = Kind::Global.sources().iter().filter_map(|&source| {
        let path = source.storage_location(&mut gix::path::env::var).filter(|path| path.is_file())?;
        Some(Metadata::from(source).at(path))
    });
    let home = gix::path::env::home_dir();
    let includes = includes::Options::follow_without_conditional(home.as_deref());
    let settings = File::from_paths_metadata(files, init::Options { includes, ..Default::default() }).ok()?;
    match settings.and_then(|settings| settings.path(SETTING)) {
        Some(path) => expand(path),
        None => gix::path::env::xdg_config("ignore", &mut gix::path::env::var),
    }
}

fn expand(path: gix::config::Path) -> Option<PathBuf> {
    let home = gix::path::env::home_dir();
    path.interpolate(gix::config::path::interpolate::Context {
        home_dir: home.as_deref(),
        ..Default::default()
    })
    .ok()
}

pub struct Excludes<'a> {
    root: &'a Path,
    /// One list of rules per file. Later ones win.
    rules: gix::ignore::Search,
}

impl<'a> Excludes<'a> {
    pub fn new(repo: &gix::Repository, root: &'a Path, personal: Option<&Path>) -> Result<Self> {
        let mut excludes = Self { root, rules: gix::ignore::Search::default() };
        let general =
            repo.config_snapshot().plumbing().path(SETTING).map_or(personal.map(Path::to_owned), expand);
        for file in general.into_iter().chain([repo.common_dir().join("info/exclude")]) {
            excludes.add(&root.join(file), None)?;
        }
        Ok(excludes)
    }

    /// Takes on a directory's `.gitignore` until the matching [`leave`](Self::leave).
    pub fn enter(&mut self, dir: &Path) -> Result<()> {
        let file = dir.join(".gitignore");
        // Git does not follow a link here.
        if file.symlink_metadata().is_ok_and(|it| it.is_file()) {
            return self.add(&file, Some(self.root));
        }
        self.rules.patterns.push(gix::glob::search::pattern::List::default());
        Ok(())
    }

    pub fn leave(&mut self) {
        self.rules.patterns.pop();
    }

    pub fn ignores(&self, path: &BStr, is_dir: bool) -> bool {
        let rule = self.rules.pattern_matching_relative_path(path, Some(is_dir), Case::Sensitive);
        rule.is_some_and(|rule| !rule.pattern.is_negative())
    }

    /// Rules that cannot be read ignore nothing, so they cannot hide work.
    fn add(&mut self, file: &Path, root: Option<&Path>) -> Result<()> {
        let bytes = read_small(file).ok().flatten().unwrap_or_default();
        Ok(self.rules.add_patterns_buffer(&bytes, file, root, Ignore::default())?)
    }
}
