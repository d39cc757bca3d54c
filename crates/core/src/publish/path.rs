//! Paths in a site: the one that a person types for its folder, and those that its pages hold.

use std::{borrow::Cow, sync::LazyLock};

use regex::bytes::{Captures, Regex};

use crate::name::{self, NameError};

const MAX_PATH_CHARS: usize = 1000;

/// Whatever was typed, as a path under the project. Empty is its root.
///
/// It may start with the project's `folder`, as the person knows that, or with its `slug`. After `./` neither
/// is taken off, so a folder that is named like its project can be meant too.
pub fn publish_path(typed: &str, folder: &str, slug: &str) -> Result<String, NameError> {
    let typed = typed.trim_start_matches('\u{feff}').trim();
    if typed.is_empty() {
        return Ok(String::new());
    }
    let typed = name::line("publish path", typed, MAX_PATH_CHARS)?.replace('\\', "/");
    let (all, folder) = (names(&typed), names(folder));
    let starts: &[&[&str]] = match typed.split('/').next() {
        Some(".") => &[],
        Some("") => &[&folder, &["projects", slug], &[slug]],
        _ => &[&["projects", slug], &[slug]],
    };
    Ok(starts.iter().find_map(|start| all.strip_prefix(*start)).unwrap_or(&all).join("/"))
}

/// `..` takes back the name before it, and stops at the root.
fn names(path: &str) -> Vec<&str> {
    path.split('/').fold(Vec::new(), |mut names, name| {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
        names
    })
}

/// A page, style sheet or script of a site whose `/` is served at `root`, which ends in a slash.
///
/// Only a literal path that names one of the site's files is moved, so a route or a pattern stays as it is.
pub fn reroot<'a>(text: &'a [u8], root: &str, is_file: impl Fn(&str) -> bool) -> Cow<'a, [u8]> {
    static LITERAL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?-u)(["'`(])/([\w@~+-][\w@~+./-]*\.\w+)"#).ok());
    let moved = |found: &Captures<'_>| match str::from_utf8(&found[2]) {
        Ok(path) if is_file(path) => [&found[1], root.as_bytes(), &found[2]].concat(),
        _ => found[0].to_vec(),
    };
    LITERAL.as_ref().map_or(text.into(), |literal| literal.replace_all(text, moved))
}
