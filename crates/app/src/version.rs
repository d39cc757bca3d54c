//! Which version has last used a data folder. The database says so too, but opening it already writes beside it.

use std::{fs, path::Path};

use workstead_store::VERSION;

use crate::Result;

pub(crate) const FILE: &str = "version";

/// Call it before anything else in the folder is opened, the settings included.
pub fn refuse_newer(data: &Path) -> Result<()> {
    if written(data) > VERSION { Err(workstead_store::Error::Newer.into()) } else { Ok(()) }
}

/// On a full disk the server must still start, and the database's own word is then enough.
pub(crate) fn mark(data: &Path) {
    if written(data) < VERSION {
        let _ = fs::write(data.join(FILE), format!("{VERSION}\n"));
    }
}

fn written(data: &Path) -> usize {
    fs::read_to_string(data.join(FILE)).ok().and_then(|text| text.trim().parse().ok()).unwrap_or(0)
}
