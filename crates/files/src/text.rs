use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Content, Error};

/// Drops a byte-order mark, and turns the UTF-16 that one announces into UTF-8. Other bytes pass as they are.
pub fn decoded(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// The start of a text file, the same however an editor saved it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    /// Whether the file goes on.
    pub truncated: bool,
}

impl Text {
    pub(crate) fn read(content: Content, max_bytes: usize) -> Result<Self, Error> {
        // Still more than `max_bytes` if every line end shrinks and the last character is cut.
        let enough = (max_bytes as u64).saturating_add(4).saturating_mul(2);
        let mut bytes = Vec::new();
        decoded(content.reader).take(enough).read_to_end(&mut bytes)?;

        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let mut text = valid.replace("\r\n", "\n").replace('\r', "\n");
        let truncated = text.len() > max_bytes;
        if text.contains('\0') || (valid.len() < bytes.len() && !truncated) {
            return Err(Error::Encoding);
        }
        text.truncate(text.floor_char_boundary(max_bytes));
        Ok(Self { text, truncated })
    }
}
