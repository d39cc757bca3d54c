//! Reading a backup.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use cap_std::fs::{DirBuilder, DirBuilderExt, OpenOptions};
use flate2::read::GzDecoder;
use tar::{Archive, Entry, EntryType};

use super::seal;
use crate::Folder;

pub struct Unpacker(Archive<GzDecoder<File>>);

impl Unpacker {
    /// `None` unless it is a backup with every byte as it was written.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let file = File::open(path)?;
        Ok(seal::is_whole(&file)?.then(|| Self(Archive::new(GzDecoder::new(file)))))
    }

    /// In the order that they were packed in.
    pub fn entries(&mut self) -> io::Result<impl Iterator<Item = io::Result<Packed<'_>>>> {
        Ok(self.0.entries()?.map(|entry| {
            let entry = entry?;
            let (top, path) = split(&entry.path()?);
            Ok(Packed { top, path, entry })
        }))
    }
}

/// A piece, or a part of a folder.
pub struct Packed<'a> {
    /// The first name in its path.
    pub top: String,
    /// The rest.
    pub path: PathBuf,
    entry: Entry<'a, GzDecoder<File>>,
}

impl Packed<'_> {
    pub fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.entry.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Makes it at its path. Nothing is replaced, and nothing lands outside the folder.
    pub fn lay_out(mut self, folder: &Folder) -> io::Result<()> {
        let (dir, header) = (&folder.root, self.entry.header());
        let (mode, modified) =
            (header.mode()? & 0o777, UNIX_EPOCH.checked_add(Duration::from_secs(header.mtime()?)));
        match (header.entry_type(), self.entry.link_name()?) {
            // Its owner can always fill it.
            (EntryType::Directory, _) => {
                dir.create_dir_with(&self.path, DirBuilder::new().mode(mode | 0o700))
            }
            (EntryType::Symlink, Some(target)) => dir.symlink_contents(target, &self.path),
            (EntryType::Link, Some(first)) => dir.hard_link(split(&first).1, dir, &self.path),
            (EntryType::Regular, _) => {
                let mut file =
                    dir.open_with(&self.path, OpenOptions::new().write(true).create_new(true))?.into_std();
                io::copy(&mut self.entry, &mut file)?;
                file.set_permissions(Permissions::from_mode(mode))?;
                file.set_modified(modified.unwrap_or(UNIX_EPOCH))
            }
            _ => Err(ErrorKind::InvalidData.into()),
        }
    }
}

fn split(path: &Path) -> (String, PathBuf) {
    let mut names = path.iter();
    (names.next().unwrap_or_default().to_string_lossy().into(), names.collect())
}
