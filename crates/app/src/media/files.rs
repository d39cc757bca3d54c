//! Reading the pictures to start from and saving a result, by the same roots as the file tools. All of it blocks.

use workstead_core::media::{MediaFormat, MediaKind};
use workstead_files::{Error as FileError, Location, RelPath, Roots};
use workstead_models::Medium;

use crate::{Error, Result};

const MAX_SOURCE_BYTES: usize = 20 << 20;
const MAX_PATH_BYTES: usize = 1000;
/// Leaves room for a number and another extension.
const MAX_NAME_BYTES: usize = 200;

pub fn source(roots: &Roots, typed: &str) -> Result<Medium> {
    let read = || {
        let at = roots.resolve(typed)?;
        let mut content = at.files().read(&at.path)?;
        if content.size > MAX_SOURCE_BYTES as u64 {
            return Err(FileError::Declined(format!("is over {} MB", MAX_SOURCE_BYTES >> 20)));
        }
        Medium::new(MediaKind::Picture, content.read_up_to(MAX_SOURCE_BYTES)?.into())
            .ok_or_else(|| FileError::Declined("is not a PNG, JPEG, WebP or GIF picture".into()))
    };
    read().map_err(|error| Error::of_file(typed, error))
}

/// A new file's place in the working folder, once a write there has been rehearsed up to its first byte.
pub fn target(roots: &Roots, typed: &str, kind: MediaKind) -> Result<Location> {
    let check = || {
        let at = roots.resolve_writable(typed)?;
        let decline = |reason: &str| Err(FileError::Declined(reason.into()));
        if !at.is_in_working_folder() {
            return decline("is not a plain path in the working folder; save there, and copy it afterwards");
        }
        if at.path.as_str().len() > MAX_PATH_BYTES || at.path.name().len() > MAX_NAME_BYTES {
            return decline("is too long a name");
        }
        if MediaFormat::named(typed).is_none_or(|format| format.kind != kind) {
            return decline(if kind == MediaKind::Video { "must end in .mp4" } else { "must end in .png" });
        }
        let mut is_free = false;
        let rehearsal = at.files().update(&at.path, &mut |old| {
            is_free = old.is_none();
            Err(FileError::Declined("exists, and is never replaced; choose another name".into()))
        });
        if is_free { Ok(at) } else { rehearsal.map(|()| at) }
    };
    check().map_err(|error| Error::of_file(typed, error))
}

/// What has been paid for is kept: under its true extension, and with a number if the name was taken meanwhile.
pub fn save(at: &Location, Medium { format, bytes }: &Medium) -> Result<RelPath> {
    for path in format.paths_like(at.path.as_str()) {
        let path = RelPath::new(&path)?;
        let mut create =
            |old: Option<_>| if old.is_some() { Err(FileError::Exists) } else { Ok(bytes.to_vec()) };
        match at.files().update(&path, &mut create) {
            Ok(()) => return Ok(path),
            Err(FileError::Exists | FileError::IsFolder) => {}
            Err(error) => return Err(Error::of_file(path.as_str(), error)),
        }
    }
    Err(Error::of_file(at.path.as_str(), FileError::Exists))
}
