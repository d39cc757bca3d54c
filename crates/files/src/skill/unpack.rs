//! What people bring, as a [`Source`]: a zip, a tar that may be gzipped, or a `SKILL.md` alone.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use workstead_core::skill::MANIFEST;

use super::source::{Node, Source};
use super::{BundledFile, is_litter};
use crate::unpack::{self, Item, Limits, Refusal};
use crate::{Error, RelPath};

/// Both packed and unpacked.
pub const MAX_SOURCE_BYTES: usize = 100 << 20;
const MAX_SOURCE_FILES: usize = 20_000;

impl Source {
    pub fn unpack(bytes: &[u8]) -> Result<Self, Error> {
        let mut nodes = BTreeMap::new();
        let limits = Limits { bytes: MAX_SOURCE_BYTES as u64, entries: MAX_SOURCE_FILES };
        let read = unpack::each(Cursor::new(bytes), limits, |path, item| {
            let node = match item {
                _ if path.names().any(is_litter) => return Ok(()),
                Item::Folder => return Ok(()),
                Item::Link(target) => Node::Link(target),
                Item::File { mode, content, .. } => {
                    let mut bytes = Vec::new();
                    content.read_to_end(&mut bytes)?;
                    Node::File(BundledFile { bytes: bytes.into(), executable: mode & 0o100 != 0 })
                }
            };
            nodes.insert(path, node);
            Ok(())
        });
        match read {
            Ok(()) => Ok(Self(nodes)),
            Err(Refusal::NoArchive) => {
                let alone = Node::File(BundledFile { bytes: bytes.into(), executable: false });
                Ok(Self([(RelPath::new(MANIFEST)?, alone)].into()))
            }
            Err(Refusal::TooLarge(_)) => Err(too_large()),
            Err(refusal) => Err(Error::Declined(refusal.to_string())),
        }
    }
}

/// A folder of this machine as a tar, under its own name. Links stay links.
pub fn pack(folder: &Path) -> Result<Vec<u8>, Error> {
    let mut tar = Vec::new();
    if crate::pack(folder, &mut tar, MAX_SOURCE_BYTES as u64, is_litter)? {
        Ok(tar)
    } else {
        Err(too_large())
    }
}

pub(super) fn too_large() -> Error {
    let most = MAX_SOURCE_BYTES >> 20;
    Error::Declined(format!(
        "That holds over {most} MB or {MAX_SOURCE_FILES} files. Give the skill's own folder alone"
    ))
}
