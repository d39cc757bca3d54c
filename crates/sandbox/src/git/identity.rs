//! Gives commands the person's git name and email, and nothing else of their configuration.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions};
use globset::GlobBuilder;

use super::config::{self, Setting};
use super::files::{Content, Files, read_file};
use crate::environment::Environment;
use crate::layout::Layout;

/// Git's own limit.
const MAX_INCLUDE_DEPTH: usize = 10;

/// Writes them where git looks first, so that any other setting overrules them, as it would outside.
pub fn pass_identity(environment: &Environment, layout: &Layout) -> io::Result<()> {
    let Some(home) = environment.path("HOME") else { return Ok(()) };
    let settings = environment.path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    let global = environment.path("GIT_CONFIG_GLOBAL");
    let repository = layout.git_folder.clone().unwrap_or_else(|| layout.folder.join(".git"));
    let mut person = Person { home: &home, repository: &repository, user: BTreeMap::new() };
    for file in
        global.map_or_else(|| vec![settings.join("git/config"), home.join(".gitconfig")], |file| vec![file])
    {
        person.read(&file, 0);
    }

    let text: String =
        person.user.iter().map(|(name, value)| Setting::new("user", name, value).to_string()).collect();
    let (path, content) =
        (layout.home.join(".config/git/config"), Content::File { bytes: text.into(), mode: 0o600 });
    let files = Files::new([&layout.home])?;
    if files.read(&path).as_ref() == Some(&content) {
        return Ok(());
    }
    let private = Dir::open_ambient_dir(&layout.home, cap_std::ambient_authority())?;
    private.create_dir_all(".config/git")?;
    // While this exists, `git config --global` writes to it and not to the file that is replaced here.
    let _ = private.open_with(".gitconfig", OpenOptions::new().write(true).create_new(true));
    files.write(&path, &content)
}

struct Person<'a> {
    home: &'a Path,
    repository: &'a Path,
    user: BTreeMap<String, String>,
}

impl Person<'_> {
    fn read(&mut self, file: &Path, depth: usize) {
        let settings =
            read_file(file).filter(|_| depth <= MAX_INCLUDE_DEPTH).and_then(|text| config::parse(&text));
        for (setting, _) in settings.unwrap_or_default() {
            let is_included =
                match (setting.section.as_str(), setting.subsection.as_deref(), setting.name.as_str()) {
                    ("user", None, "name" | "email") => {
                        self.user.insert(setting.name, setting.value);
                        continue;
                    }
                    ("include", None, "path") => true,
                    ("includeif", Some(condition), "path") => self.meets(condition),
                    _ => false,
                };
            if is_included {
                self.read(&file.with_file_name(self.expand(&setting.value)), depth + 1);
            }
        }
    }

    fn expand(&self, path: &str) -> String {
        path.strip_prefix("~/")
            .map_or_else(|| path.to_owned(), |rest| format!("{}/{rest}", self.home.display()))
    }

    /// People keep a work address apart from a private one with `gitdir:` conditions.
    fn meets(&self, condition: &str) -> bool {
        let Some((kind @ ("gitdir" | "gitdir/i"), pattern)) = condition.split_once(':') else { return false };
        let pattern = self.expand(pattern);
        let start = if pattern.starts_with('/') { "" } else { "**/" };
        let end = if pattern.ends_with('/') { "**" } else { "" };
        let pattern = format!("{start}{pattern}{end}");
        let glob =
            GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(kind == "gitdir/i").build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(self.repository))
    }
}
