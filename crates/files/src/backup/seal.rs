//! The SHA-256 of a file, at its end. It lies in a gzip member with no content, which `tar` passes over.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use sha2::{Digest, Sha256};

/// A header whose extra field has 36 bytes: the name `WS`, the length 32, and then the digest.
const BEFORE: [u8; 16] = [0x1f, 0x8b, 8, 4, 0, 0, 0, 0, 0, 0xff, 36, 0, b'W', b'S', 32, 0];
/// An empty last block, and the CRC and the length of nothing.
const AFTER: [u8; 10] = [3, 0, 0, 0, 0, 0, 0, 0, 0, 0];
const SEAL_BYTES: usize = BEFORE.len() + 32 + AFTER.len();

pub(super) struct Sealing<W>(W, Sha256);

impl<W: Write> Sealing<W> {
    pub fn new(out: W) -> Self {
        Self(out, Sha256::new())
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.0.write_all(&seal(self.1))?;
        Ok(self.0)
    }
}

impl<W: Write> Write for Sealing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Reads all of a file, and goes back to its start.
pub(super) fn is_whole(mut file: &File) -> io::Result<bool> {
    let Some(sealed) = file.metadata()?.len().checked_sub(SEAL_BYTES as u64) else { return Ok(false) };
    let (mut sealing, mut found) = (Sealing::new(io::sink()), Vec::new());
    io::copy(&mut file.take(sealed), &mut sealing)?;
    file.take(SEAL_BYTES as u64).read_to_end(&mut found)?;
    file.rewind()?;
    Ok(found == seal(sealing.1))
}

fn seal(hasher: Sha256) -> Vec<u8> {
    [&BEFORE[..], &hasher.finalize(), &AFTER].concat()
}
