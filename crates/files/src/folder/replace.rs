//! Replacing a file in one step, one writer at a time.

use std::fs::{File, Metadata, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cap_std::fs::MetadataExt as _;
use cap_tempfile::TempFile;
use rustix::fs::OFlags;

use super::place::Place;
use super::{require_file, sync};
use crate::{Change, Content, Error};

/// Any program may hold a file's lock, for as long as it likes, so the wait has an end.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const LOCK_RETRY: Duration = Duration::from_millis(1);
/// Leaves out set-user-id and set-group-id, which new contents must not inherit.
const MODE_BITS: u32 = 0o777;

pub fn replace(mut place: Place<'_>, change: Change<'_>) -> Result<(), Error> {
    let old = place.kind.map(|kind| require_file(kind).and_then(|()| lock(&place))).transpose()?;
    let content = |(file, metadata): &(Arc<File>, Metadata)| Content {
        size: metadata.len(),
        reader: Box::new(Arc::clone(file)),
    };
    let bytes = change(old.as_ref().map(content))?;

    place.make_parents()?;
    let mut new = TempFile::new(place.parent())?;
    if let Some((_, metadata)) = &old {
        // Only a privileged process may give a file away; for any other, the new file is its own.
        let _ = fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        let mode = Permissions::from_mode(metadata.mode() & MODE_BITS);
        new.as_file().set_permissions(cap_std::fs::Permissions::from_std(mode))?;
    }
    new.write_all(&bytes)?;
    new.as_file().sync_all()?;
    new.replace(&place.name)?;
    Ok(sync(place.parent())?)
}

/// Opens the file with a lock that holds between processes too, and lasts until it is closed.
fn lock(place: &Place<'_>) -> Result<(Arc<File>, Metadata), Error> {
    let deadline = Instant::now() + LOCK_PATIENCE;
    while Instant::now() < deadline {
        // Opened for writing, so that a file which may not be written is not replaced either.
        let file = place.open(&place.name, OFlags::RDWR)?;
        match file.try_lock() {
            Ok(()) => {
                let (held, named) = (file.metadata()?, place.parent().symlink_metadata(&place.name)?);
                require_file(named.file_type().into())?;
                // The lock's last holder may have put a new file under the name.
                if (held.dev(), held.ino()) == (named.dev(), named.ino()) {
                    return Ok((Arc::new(file), held));
                }
            }
            Err(TryLockError::WouldBlock) => thread::sleep(LOCK_RETRY),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
    Err(Error::Locked)
}
