//! Gives commands the person's git name and email, and nothing else of their configuration.

use std::io;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions};
use globset::GlobBuilder;

use super::config::Setting;
use super::files::{Content, Files};
use super::person::{Configuration, expand, global_files};
use crate::environment::Environment;
use crate::layout::Layout;

/// Writes them where git looks first, so that any other setting overrules them, as it would outside.
pub fn pass_identity(environment: &Environment, layout: &Layout) -> io::Result<()> {
    let home = environment.path("HOME");
    let repository =
        layout.original.as_ref().map_or_else(|| layout.git_folder.clone(), |it| super::folder_elsewhere(it));
    let repository = repository.unwrap_or_else(|| layout.known_folder().join(".git"));
    let meets = |condition: &str| meets(condition, home.as_deref(), &repository);
    let settings = Configuration::read(global_files(environment), home.as_deref(), &meets).settings;
    let last = |key: &&str| settings.iter().rfind(|setting| setting.key() == *key);
    let text: String = ["user.email", "user.name"].iter().filter_map(last).map(Setting::to_string).collect();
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

/// People keep a work address apart from a private one with `gitdir:` conditions.
fn meets(condition: &str, home: Option<&Path>, repository: &Path) -> bool {
    let Some((kind @ ("gitdir" | "gitdir/i"), pattern)) = condition.split_once(':') else { return false };
    let end = if pattern.ends_with('/') { "**" } else { "" };
    let pattern = Path::new("**").join(expand(&format!("{pattern}{end}"), home));
    let glob = GlobBuilder::new(&pattern.to_string_lossy())
        .literal_separator(true)
        .case_insensitive(kind == "gitdir/i")
        .build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(repository))
}
