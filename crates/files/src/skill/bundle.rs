//! All of one skill's files, in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use sha2::{Digest, Sha256};
use workstead_core::skill::{Broken, MANIFEST, Manifest};

use super::find::{manifest_text, paths};
use crate::{Content, Error, Files, RelPath};

pub const MAX_SKILL_BYTES: usize = 50 << 20;
pub const MAX_SKILL_FILES: usize = 2000;
const MAX_PATH_BYTES: usize = 700;
const MAX_NAME_BYTES: usize = 255;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BundledFile {
    pub bytes: Arc<[u8]>,
    pub executable: bool,
}

/// It is within the limits, and any file system can hold its paths.
#[derive(Debug, Clone, Default)]
pub struct Bundle {
    files: BTreeMap<RelPath, BundledFile>,
    bytes: usize,
}

impl Bundle {
    pub fn read(tree: &dyn Files, folder: &RelPath) -> Result<Self, Error> {
        let mut bundle = Self::default();
        for path in paths(tree, folder, MAX_SKILL_FILES + 1)? {
            let mut content = tree.read(&folder.join(&path))?;
            let bytes = content.read_up_to(MAX_SKILL_BYTES + 1)?.into();
            bundle.put(RelPath::new(&path)?, BundledFile { bytes, executable: content.executable })?;
        }
        Ok(bundle)
    }

    /// Adds or replaces a file. Browsers and Windows lose the executable bit, so `#!` stands for it too.
    pub fn put(&mut self, path: RelPath, mut file: BundledFile) -> Result<(), Error> {
        let declined = |why: &str| Err(Error::Declined(why.into()));
        if path.as_str().len() > MAX_PATH_BYTES || path.names().any(|name| name.len() > MAX_NAME_BYTES) {
            return declined("its path is too long; shorten it");
        } else if path.as_str().contains(|c: char| c.is_control() || c == '\\') {
            return declined("its name holds a backslash or a control character; rename it");
        } else if path.names().any(super::is_litter) {
            return declined("a skill keeps no file of that name");
        } else if path.parents().any(|parent| self.files.contains_key(&parent)) {
            return Err(Error::NotFolder);
        }
        let inside = RelPath::trusted(format!("{}/", path.as_str()));
        if self.files.range(inside..).next().is_some_and(|(next, _)| next.below(&path).is_some()) {
            return Err(Error::IsFolder);
        }
        self.remove(&path);
        self.bytes += file.bytes.len();
        file.executable |= file.bytes.starts_with(b"#!");
        self.files.insert(path, file);
        if self.bytes > MAX_SKILL_BYTES || self.files.len() > MAX_SKILL_FILES {
            let most = MAX_SKILL_BYTES >> 20;
            return declined(&format!(
                "a skill holds {MAX_SKILL_FILES} files and {most} MB at most; leave some out"
            ));
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &RelPath) {
        self.bytes -= self.files.remove(path).map_or(0, |old| old.bytes.len());
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.bytes
    }

    pub fn files(&self) -> &BTreeMap<RelPath, BundledFile> {
        &self.files
    }

    /// `folder` is where it came from, which names it in errors.
    pub fn manifest(&self, folder: &RelPath) -> Result<Manifest, Broken> {
        let path = folder.join(MANIFEST);
        let file = self.files.get(&RelPath::default().join(MANIFEST)).ok_or(Error::NotFound);
        let text = file.and_then(|file| manifest_text(Content::of_bytes(file.bytes.to_vec(), UNIX_EPOCH)));
        Manifest::parse(path.as_str(), &text.map_err(|error| Broken::new(path.as_str(), error))?)
    }

    pub fn digest(&self) -> String {
        let mut all = Sha256::new();
        for (path, BundledFile { bytes, executable }) in &self.files {
            all.update(format!("{}\0{executable}\0{}\0", path.as_str(), bytes.len()));
            all.update(bytes);
        }
        hex::encode(all.finalize())
    }

    /// Fills an empty folder, durably. What `earlier` has in its folder already is not stored twice.
    pub fn write(&self, to: &Path, earlier: Option<(&Path, &Self)>) -> io::Result<()> {
        let open = |path| Dir::open_ambient_dir(path, ambient_authority());
        let (to, earlier) = (open(to)?, earlier.and_then(|(path, bundle)| Some((open(path).ok()?, bundle))));
        let folders: BTreeSet<_> = self.files.keys().flat_map(RelPath::parents).collect();
        for folder in folders.iter().filter(|folder| !folder.is_root()) {
            to.create_dir_all(folder.as_path())?;
        }
        for (path, file) in &self.files {
            let same = earlier.as_ref().filter(|(_, bundle)| bundle.files.get(path) == Some(file));
            if same.is_none_or(|(from, _)| from.hard_link(path.as_path(), &to, path.as_path()).is_err()) {
                let mode = if file.executable { 0o755 } else { 0o644 };
                let mut new =
                    to.open_with(path.as_path(), OpenOptions::new().write(true).create_new(true).mode(mode))?;
                new.write_all(&file.bytes)?;
                new.sync_all()?;
            }
        }
        folders.iter().try_for_each(|folder| to.open(folder.as_path())?.sync_all())
    }
}
