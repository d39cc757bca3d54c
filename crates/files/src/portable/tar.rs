//! A tar.gz that is written as its files are read.

use std::io::{self, Read, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use flate2::{Compression, write::GzEncoder};
use tar::{Builder, EntryType, Header};

use crate::unpack::Item;

/// It names no owner of any file.
pub struct TarGz<W: Write>(Builder<GzEncoder<W>>);

impl<W: Write> TarGz<W> {
    /// With the quickest compression, as someone waits for it.
    pub fn new(out: W) -> Self {
        Self(Builder::new(GzEncoder::new(out, Compression::fast())))
    }

    pub fn put(&mut self, path: &str, item: Item<'_>) -> io::Result<()> {
        match item {
            Item::Folder => {
                self.0.append_data(&mut header(EntryType::Directory, 0o755, None, 0), path, io::empty())
            }
            Item::Link(target) => {
                self.0.append_link(&mut header(EntryType::Symlink, 0o777, None, 0), path, target)
            }
            Item::File { mode, modified, size, content } => {
                // A log that keeps growing must not keep the archive from ending.
                let mut content = content.take(size);
                self.0.append_data(
                    &mut header(EntryType::Regular, mode, modified, size),
                    path,
                    &mut content,
                )?;
                match content.limit() {
                    0 => Ok(()),
                    _ => Err(io::Error::other(format!("{path} changed while it was being packed"))),
                }
            }
        }
    }

    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner()?.finish()
    }
}

fn header(kind: EntryType, mode: u32, modified: Option<SystemTime>, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header.set_uid(0);
    header.set_gid(0);
    let modified = modified.unwrap_or_else(SystemTime::now);
    header.set_mtime(modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
    header
}
