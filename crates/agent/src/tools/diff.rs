//! What a write or an edit changed, for people to see.

use std::time::Duration;

use encoding_rs::UTF_8;
use similar::TextDiff;

pub const MAX_COMPARED_BYTES: usize = 4_000_000;
const MAX_DIFF_BYTES: usize = 64_000;
/// After this long, a correct diff will do in place of the shortest one.
const PATIENCE: Duration = Duration::from_millis(100);

/// Unified hunks with no file header. `None` if nothing differs, or a side is binary or too large.
pub fn hunks(old: &[u8], new: &[u8]) -> Option<String> {
    let text = |bytes| Some(UTF_8.decode(bytes).0).filter(|text| !text.contains('\0'));
    if old.len().max(new.len()) > MAX_COMPARED_BYTES {
        return None;
    }
    let (old, new) = (text(old)?, text(new)?);
    let mut hunks =
        TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &*new).unified_diff().to_string();
    if hunks.len() > MAX_DIFF_BYTES {
        hunks.truncate(hunks[..hunks.floor_char_boundary(MAX_DIFF_BYTES)].rfind('\n')?);
        hunks.push_str("\n\\ The rest of this change is too long to show\n");
    }
    Some(hunks).filter(|hunks| !hunks.is_empty())
}
