//! A folder of this machine as a tar, for an upload.

use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// What a tar takes for one entry besides its content, at most.
const HEADER_BYTES: u64 = 2048;

/// Writes a folder under its own name, and says whether it had room. Links stay links. A file or folder whose name
/// `stays_behind` is an empty file, so that whoever reads the tar can tell that it was there.
pub fn pack(
    folder: &Path,
    out: impl Write,
    mut room: u64,
    stays_behind: impl Fn(&str) -> bool,
) -> Result<bool, Error> {
    let folder = folder.canonicalize()?;
    let mut tar = tar::Builder::new(out);
    tar.follow_symlinks(false);
    let mut ahead = vec![folder.clone()];
    while let Some(path) = ahead.pop() {
        let name = path.strip_prefix(folder.parent().unwrap_or(&folder)).map_err(io::Error::other)?;
        let unreadable = |error| Error::Declined(format!("{}: {error}", name.display()));
        let found = path.symlink_metadata().map_err(unreadable)?;
        let is_left = path != folder && stays_behind(&name.file_name().unwrap_or_default().to_string_lossy());
        let size = if found.is_file() && !is_left { found.len() } else { 0 };
        let Some(left) = room.checked_sub(size + HEADER_BYTES) else { return Ok(false) };
        room = left;
        if is_left {
            let mut header = tar::Header::new_gnu();
            header.set_size(0);
            tar.append_data(&mut header, name, io::empty())?;
        } else if found.is_dir() {
            tar.append_dir(Path::new(".").join(name), &path).map_err(unreadable)?;
            for entry in path.read_dir().map_err(unreadable)? {
                ahead.push(entry?.path());
            }
        } else if found.is_file() || found.is_symlink() {
            tar.append_path_with_name(&path, name).map_err(unreadable)?;
        }
    }
    tar.into_inner()?.flush()?;
    Ok(true)
}
