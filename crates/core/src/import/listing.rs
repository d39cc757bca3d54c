//! The names in a source. A reader takes out what it understands, so that all the rest can be reported.

use std::collections::{BTreeMap, BTreeSet};

/// A folder. Names are found in any casing.
#[derive(Debug, Default)]
pub struct Listing {
    /// From the top of the source: empty, or with a slash at its end.
    pub(super) path: String,
    pub(super) files: BTreeSet<String>,
    pub(super) folders: BTreeMap<String, Listing>,
}

impl Listing {
    pub fn add_file(&mut self, path: &str) {
        let (above, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.add_folder(above).files.insert(name.into());
    }

    pub fn add_folder(&mut self, path: &str) -> &mut Self {
        path.split_terminator('/').fold(self, |above, name| {
            let path = format!("{}{name}/", above.path);
            above.folders.entry(name.into()).or_insert(Self { path, ..Self::default() })
        })
    }

    pub(super) fn name(&self) -> &str {
        self.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn path_of(&self, name: &str) -> String {
        format!("{}{name}", self.path)
    }

    pub(super) fn has_file(&self, name: &str) -> bool {
        spelling(self.files.iter(), name).is_some()
    }

    pub(super) fn folder(&self, name: &str) -> Option<&Self> {
        self.folders.get(&spelling(self.folders.keys(), name)?)
    }

    /// Returns its path.
    pub(super) fn take_file(&mut self, name: &str) -> Option<String> {
        let name = self.files.take(&spelling(self.files.iter(), name)?)?;
        Some(self.path_of(&name))
    }

    /// Returns their paths.
    pub(super) fn take_files(&mut self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let names: Vec<_> = self.files.extract_if(.., |name| is_wanted(name)).collect();
        names.iter().map(|name| self.path_of(name)).collect()
    }

    /// The same at any depth. A folder that held nothing else goes too.
    pub(super) fn take_files_below(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let mut paths = self.take_files(is_wanted);
        self.folders.retain(|_, folder| {
            let taken = folder.take_files_below(is_wanted);
            let is_emptied = !taken.is_empty() && folder.files.is_empty() && folder.folders.is_empty();
            paths.extend(taken);
            !is_emptied
        });
        paths
    }

    /// One that is absent is empty.
    pub(super) fn take_folder(&mut self, path: &str) -> Self {
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        let Some(name) = spelling(self.folders.keys(), name) else { return Self::default() };
        let taken = match rest {
            "" => self.folders.remove(&name),
            rest => self.folders.get_mut(&name).map(|folder| folder.take_folder(rest)),
        };
        taken.unwrap_or_default()
    }

    pub(super) fn take_folders(&mut self, is_wanted: impl Fn(&Self) -> bool) -> Vec<Self> {
        self.folders.extract_if(.., |_, folder| is_wanted(folder)).map(|(_, folder)| folder).collect()
    }
}

fn spelling<'a>(names: impl Iterator<Item = &'a String>, wanted: &str) -> Option<String> {
    names.filter(|name| name.eq_ignore_ascii_case(wanted)).max_by_key(|name| *name == wanted).cloned()
}
