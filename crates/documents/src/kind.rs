//! Which files are documents.

use serde::{Deserialize, Serialize};

const PDF_SIGNATURE: &[u8] = b"%PDF-";
pub(crate) const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

const EXTENSIONS: [(&str, Kind); 8] = [
    ("pdf", Kind::Pdf),
    ("docx", Kind::Word),
    // Known only so that the error can name the format.
    ("doc", Kind::Word),
    ("docm", Kind::Word),
    ("xlsx", Kind::Excel),
    ("xlsm", Kind::Excel),
    ("xls", Kind::Excel),
    ("ods", Kind::Excel),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Pdf,
    Word,
    Excel,
}

impl Kind {
    /// The kind of the file with this name or path, whose first bytes are `head`. With an empty
    /// `head`, the name decides alone.
    pub fn of(name: &str, head: &[u8]) -> Option<Self> {
        let name = name.rsplit_once('/').map_or(name, |(_, name)| name);
        // Office keeps such a lock file beside each document that is open.
        if name.starts_with("~$") {
            return None;
        }
        if head.starts_with(PDF_SIGNATURE) {
            return Some(Self::Pdf);
        }
        let (_, extension) = name.rsplit_once('.')?;
        let (_, kind) = EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension))?;
        (!is_plain_text(head)).then_some(*kind)
    }
}

/// Many programs export CSV or HTML under the name `.xls`, and a failed download is often a web page.
fn is_plain_text(head: &[u8]) -> bool {
    let head = &head[..head.len().min(1024)];
    let has_bom = encoding_rs::Encoding::for_bom(head).is_some();
    let is_binary =
        !has_bom && head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    !(head.is_empty() || is_binary || head.windows(PDF_SIGNATURE.len()).any(|bytes| bytes == PDF_SIGNATURE))
}
