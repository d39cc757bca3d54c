//! Reads the files that a command names.

use std::{
    fs,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, ensure};

/// Stands for standard input or output in place of a file.
pub const STANDARD: &str = "-";

/// The text of a file or of standard input, however an editor has saved it.
pub fn text(path: &Path) -> Result<String> {
    let (name, bytes) = if path == STANDARD {
        let mut bytes = Vec::new();
        ("Standard input".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.to_string_lossy(), fs::read(path))
    };
    let bytes = bytes.with_context(|| format!("{name} cannot be read"))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{name} is not UTF-8 text. Save it as UTF-8.");
    Ok(text.into())
}

/// Refuses what the API would, before it is read into memory.
pub fn check_upload(path: &Path, max_bytes: usize) -> Result<()> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= max_bytes as u64, "it is over {} MB", max_bytes >> 20);
    Ok(())
}
