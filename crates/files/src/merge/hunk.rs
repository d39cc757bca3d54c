//! Taking some of a text's changes and not the others.

use std::ops::Range;

use similar::DiffableStr;

/// Old lines, and the new ones that take their place. It says so itself, so no diff has to come out the same twice.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

impl Hunk {
    /// From its header in a unified diff, such as `@@ -1,4 +1,5 @@`.
    pub fn parse(header: &str) -> Option<Self> {
        let (old, new) = header.strip_prefix("@@ -")?.strip_suffix(" @@")?.split_once(" +")?;
        Some(Self { old: lines(old)?, new: lines(new)? })
    }
}

/// Lines count from 1, and an empty range names the line before it.
fn lines(text: &str) -> Option<Range<usize>> {
    let (first, count) = text.split_once(',').unwrap_or((text, "1"));
    let (first, count): (usize, usize) = (first.parse().ok()?, count.parse().ok()?);
    let start = first.checked_sub(count.min(1))?;
    Some(start..start.checked_add(count)?)
}

/// `old` with only these hunks. `None` if they overlap, or lie outside the texts.
pub fn with_only(old: &[u8], new: &[u8], hunks: &[Hunk]) -> Option<Vec<u8>> {
    let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
    let mut hunks: Vec<_> = hunks.iter().collect();
    hunks.sort_by_key(|hunk| hunk.old.start);
    hunks.dedup();
    let (mut lines, mut done) = (Vec::<&[u8]>::new(), 0);
    for hunk in hunks {
        lines.extend(old.get(done..hunk.old.start)?);
        lines.extend(new.get(hunk.new.clone())?);
        done = hunk.old.end;
    }
    lines.extend(old.get(done..)?);
    Some(lines.concat())
}
