//! Removing a tree that a command may have filled.

use std::io;
use std::path::Path;

use cap_std::{ambient_authority, fs::Dir};

use crate::private::entry;

/// Removes whatever is at `path`, however deep it goes. A link is not followed, and nothing there is no error.
pub fn remove(path: &Path) -> io::Result<()> {
    let (Some(parent), Some(name), Ok(_)) = (path.parent(), path.file_name(), path.symlink_metadata()) else {
        return Ok(());
    };
    entry::remove_unforced(&Dir::open_ambient_dir(parent, ambient_authority())?, name)
}
