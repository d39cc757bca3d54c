//! Skills that are read where they lie: in a project's folder, or on the drive.

use std::collections::VecDeque;

use sha2::{Digest, Sha256};
use workstead_core::skill::{Broken, MANIFEST, MAX_MANIFEST_BYTES, Manifest};

use super::is_litter;
use crate::{Content, Entry, Error, Files, Kind, RelPath, Text};

/// A search ends here, which also ends a circle of links.
const MAX_FOLDERS: usize = 1000;
const MAX_DEPTH: usize = 6;

pub struct FoundSkill {
    pub folder: RelPath,
    pub manifest: Manifest,
    /// Its whole `SKILL.md`.
    pub text: String,
}

impl FoundSkill {
    /// Stands in for a version.
    pub fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(&self.text)[..4])
    }
}

/// The skills at any depth of `top`, shallow ones first. What lies in a skill is a part of it.
pub fn find(tree: &dyn Files, top: &RelPath) -> Vec<Result<FoundSkill, Broken>> {
    let (mut found, mut ahead) = (Vec::new(), VecDeque::from([(top.clone(), 0)]));
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = ahead.pop_front() else { return found };
        let entries = match sorted(tree, &folder) {
            Ok(entries) => entries,
            Err(Error::NotFound | Error::NotFolder) => continue,
            Err(error) => {
                found.push(Err(Broken::new(folder.as_str(), error)));
                continue;
            }
        };
        if let Some(entry) = entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(MANIFEST)) {
            found.push(load(tree, folder, &entry.name));
        } else if depth < MAX_DEPTH {
            let inner = entries.iter().filter(|entry| matches!(entry.kind, Kind::Folder | Kind::Link));
            ahead.extend(inner.map(|entry| (folder.join(&entry.name), depth + 1)));
        }
    }
    let why = format!("only its first {MAX_FOLDERS} folders are searched for skills");
    found.extend((!ahead.is_empty()).then(|| Err(Broken::new(top.as_str(), why))));
    found
}

fn load(tree: &dyn Files, folder: RelPath, name: &str) -> Result<FoundSkill, Broken> {
    let path = folder.join(name);
    let text = tree.read(&path).and_then(manifest_text).map_err(|error| Broken::new(path.as_str(), error))?;
    Ok(FoundSkill { manifest: Manifest::parse(path.as_str(), &text)?, folder, text })
}

pub fn manifest_text(content: Content) -> Result<String, Error> {
    let Text { text, truncated } = Text::read(content, MAX_MANIFEST_BYTES)?;
    let most = MAX_MANIFEST_BYTES >> 10;
    let too_long = || Error::Declined(format!("it is over {most} KB; move details into files beside it"));
    if truncated { Err(too_long()) } else { Ok(text) }
}

/// The first `most` files below a folder, by their paths from there. Shallow ones come first.
pub fn paths(tree: &dyn Files, top: &RelPath, most: usize) -> Result<Vec<String>, Error> {
    let (mut paths, mut ahead) = (Vec::new(), VecDeque::from([RelPath::default()]));
    while let Some(folder) = ahead.pop_front().filter(|_| paths.len() < most) {
        for Entry { name, kind } in sorted(tree, &top.join(folder.as_str()))? {
            match kind {
                Kind::Folder => ahead.push_back(folder.join(&name)),
                Kind::File => paths.push(folder.join(&name).as_str().to_owned()),
                Kind::Link | Kind::Special => {}
            }
        }
    }
    paths.truncate(most);
    Ok(paths)
}

fn sorted(tree: &dyn Files, folder: &RelPath) -> Result<Vec<Entry>, Error> {
    let mut entries = tree.list(folder)?;
    entries.retain(|entry| !is_litter(&entry.name));
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}
