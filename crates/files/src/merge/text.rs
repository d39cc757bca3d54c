//! Merging a text three ways, line by line.

use std::borrow::Cow;

use similar::TextMerge;

/// Longer texts are not merged.
pub const MAX_MERGED_BYTES: usize = 2 << 20;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub struct Merged {
    /// With markers around each conflict.
    pub bytes: Vec<u8>,
    pub is_clean: bool,
}

/// Applies to `ours` the change from `base` to `theirs`. `None` for a clash.
pub fn merged(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    merge(base, ours, theirs).filter(|merged| merged.is_clean).map(|merged| merged.bytes)
}

/// Whichever side has changed something that has only two values, or has been changed by one side only.
pub fn pick<T: PartialEq>(base: &T, ours: T, theirs: T) -> T {
    if ours == *base { theirs } else { ours }
}

/// `None` if a side is binary or too long. A byte-order mark and the kind of line end are merged apart from the
/// lines, so that a side which has changed them does not clash with every edit of the other.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Merged> {
    let texts = [base, ours, theirs];
    if texts.iter().any(|text| text.len() > MAX_MERGED_BYTES || text.contains(&0)) {
        return None;
    }
    let marks = texts.map(|text| text.starts_with(BOM));
    let texts = texts.map(|text| text.strip_prefix(BOM).unwrap_or(text));
    let uses_crlf = match texts.map(uses_crlf) {
        [Some(base), Some(ours), Some(theirs)] => Some(pick(&base, ours, theirs)),
        _ => None,
    };
    let [base, ours, theirs] =
        texts.map(|text| uses_crlf.map_or(Cow::Borrowed(text), |_| ending(text, b"\n").into()));

    let (mut merge, mut bytes) = (TextMerge::from_lines(&*base, &*ours, &*theirs), Vec::new());
    if pick(&marks[0], marks[1], marks[2]) {
        bytes.extend(BOM);
    }
    merge.labels("before", "folder", "proposal").to_writer(&mut bytes).ok()?;
    if uses_crlf == Some(true) {
        bytes = ending(&bytes, b"\r\n");
    }
    Some(Merged { bytes, is_clean: !merge.is_conflicted() })
}

/// `None` if it has both kinds of line end, which must stay as they are.
fn uses_crlf(text: &[u8]) -> Option<bool> {
    let ended = text.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let mut kinds = ended.map(|line| line.ends_with(b"\r\n"));
    let first = kinds.next().unwrap_or(false);
    (kinds.all(|kind| kind == first) && !text.windows(3).any(|three| three == b"\r\r\n")).then_some(first)
}

fn ending(text: &[u8], end: &[u8]) -> Vec<u8> {
    let lines = text.split_inclusive(|byte| *byte == b'\n').flat_map(|line| {
        line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).map_or([line, &[]], |bare| [bare, end])
    });
    lines.flatten().copied().collect()
}
