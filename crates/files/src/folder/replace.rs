//! Replacing a file in one step, one writer at a time.

use std::fs::{File, Metadata, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cap_std::fs::{MetadataExt as _, Permissions, PermissionsExt};
use cap_tempfile::TempFile;
use rustix::fs::OFlags;

use super::place::Place;
use super::{MODE_BITS, require_file, sync};
use crate::{Change, Content, Error, Written};

/// Any program may hold a file's lock, for as long as it likes, so the wait has an end.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const LOCK_RETRY: Duration = Duration::from_millis(1);
const STREAM_BUFFER_BYTES: usize = 256 << 10;

pub fn update(mut place: Place<'_>, change: Change<'_>) -> Result<(), Error> {
    // No folder is made for a change that fails.
    let first = place.kind.is_none().then(|| change(None)).transpose()?;
    place.make_parents()?;
    // A file that is not there yet takes its whole folder's turn, so the slow part is done ahead.
    let ahead = first.map(|bytes| written(&place, &bytes, None)).transpose()?;

    let turn = Turn::take(&place)?;
    let new = match (ahead, turn.content()) {
        (Some(new), None) => new,
        (_, content) => written(&place, &change(content)?, Some(&turn))?,
    };
    put_in_place(new, &place, turn)
}

fn written<'a>(place: &'a Place<'_>, bytes: &[u8], turn: Option<&Turn>) -> io::Result<TempFile<'a>> {
    let mut new = TempFile::new(place.parent())?;
    turn.map(|turn| turn.hand_down(&new)).transpose()?;
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    Ok(new)
}

pub fn stream(mut place: Place<'_>, from: &mut dyn Read, executable: bool) -> Result<Written, Error> {
    place.kind.map(require_file).transpose()?;
    place.make_parents()?;
    let mut new = TempFile::new(place.parent())?;
    let mut buffered = BufWriter::with_capacity(STREAM_BUFFER_BYTES, &mut new);
    let bytes = io::copy(from, &mut buffered)?;
    buffered.into_inner().map_err(io::Error::from)?.as_file().sync_data()?;

    // Only now, so that nobody waits for a long or slow stream.
    let turn = Turn::take(&place)?;
    turn.hand_down(&new)?;
    if executable {
        let mode = new.as_file().metadata()?.mode() & MODE_BITS;
        // Whoever may read it may run it.
        new.as_file().set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    new.as_file().sync_all()?;
    let replaced = turn.old.is_some();
    put_in_place(new, &place, turn)?;
    Ok(Written { bytes, replaced })
}

fn put_in_place(new: TempFile<'_>, place: &Place<'_>, turn: Turn) -> Result<(), Error> {
    place.replacing(new.as_file().try_clone()?, || new.replace(&place.name))?;
    drop(turn);
    Ok(sync(place.parent())?)
}

/// The right to put a file under a name. It holds between processes too, and lasts until it is dropped.
pub struct Turn {
    /// The file, or its folder while there is no file to lock.
    locked: Arc<File>,
    old: Option<Metadata>,
}

impl Turn {
    pub fn take(place: &Place<'_>) -> Result<Self, Error> {
        let deadline = Instant::now() + LOCK_PATIENCE;
        while Instant::now() < deadline {
            let present = place.metadata(&place.name)?;
            let locked = match &present {
                Some(present) => {
                    require_file(present.file_type().into())?;
                    // Opened for writing, so that a file which may not be written is not replaced either.
                    place.open(&place.name, OFlags::RDWR)?
                }
                None => place.open(".".as_ref(), OFlags::RDONLY | OFlags::DIRECTORY)?,
            };
            match locked.try_lock() {
                Ok(()) => {
                    let old = present.map(|_| locked.metadata()).transpose()?;
                    // The lock's last holder may have put a new file under the name.
                    let named = place.metadata(&place.name)?.map(|named| (named.dev(), named.ino(), true));
                    if named == old.as_ref().map(|old| (old.dev(), old.ino(), old.is_file())) {
                        return Ok(Self { locked: Arc::new(locked), old });
                    }
                }
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_RETRY),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Error::Locked)
    }

    fn content(&self) -> Option<Content> {
        let old = self.old.as_ref()?;
        Some(Content::of_file(old, Arc::clone(&self.locked)))
    }

    /// Gives the new file the old one's owner and permissions.
    pub fn hand_down(&self, new: &TempFile<'_>) -> io::Result<()> {
        let Some(old) = &self.old else { return Ok(()) };
        // Only a privileged process may give a file away; for any other, the new file is its own.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(Permissions::from_mode(old.mode() & MODE_BITS))
    }
}
