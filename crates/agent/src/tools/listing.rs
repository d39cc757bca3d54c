//! How `ls`, `find` and `grep` answer: a line for each result, and a word on what is left out.

use workstead_files::{Found, Kind, Location};

use super::Output;

const MAX_LISTING_BYTES: usize = 50_000;

/// What follows a name to show its kind, as in `ls -F`.
pub fn mark(kind: Kind) -> &'static str {
    match kind {
        Kind::Folder => "/",
        Kind::Link => "@",
        Kind::File | Kind::Special => "",
    }
}

/// Each hit is the text that follows its path.
pub fn of_hits(at: &Location, found: &Found<impl AsRef<str>>) -> Output {
    if found.hits.is_empty() {
        return String::from("No matches. Ignored paths are searched only when `path` names them.").into();
    }
    let lines = found.hits.iter().map(|(path, hit)| match hit {
        Ok(text) => at.spell(path) + text.as_ref(),
        Err(error) => format!("[{}: {error}]", at.spell(path)),
    });
    of_lines(lines, found.capped, "Narrow the pattern or the path")
}

pub fn of_lines(lines: impl Iterator<Item = String>, mut capped: bool, advice: &str) -> Output {
    let (mut shown, mut bytes) = (Vec::new(), 0);
    for line in lines {
        bytes += line.len() + 1;
        if bytes > MAX_LISTING_BYTES {
            capped = true;
            break;
        }
        shown.push(line);
    }
    if capped {
        shown.push(format!("[Only the first {} are shown. {advice}.]", shown.len()));
    }
    shown.join("\n").into()
}
