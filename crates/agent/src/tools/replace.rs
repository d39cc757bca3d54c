//! The rule behind `edit`: what matches, and what takes its place. No other byte changes.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt::Write;

use memchr::{memchr, memchr_iter, memmem};

pub const MAX_EDITED_BYTES: usize = 32_000_000;
/// How much of the file and of `old` is compared, and shown, when there is no match.
const HINT_FILE_LINES: usize = 50_000;
const HINT_LINES: usize = 20;
const HINT_LINE_BYTES: usize = 300;

pub struct Replaced {
    pub bytes: Vec<u8>,
    pub count: usize,
    /// Where the first match began.
    pub line: usize,
}

/// Replaces the one occurrence of `old`, or `all` of them.
///
/// `\n` stands for either line end, unless one of the strings spells out a `\r`.
pub fn replace(file: &[u8], old: &str, new: &str, all: bool) -> Result<Replaced, String> {
    if old.is_empty() {
        return Err("old_string is empty; to create or replace a whole file, use write".into());
    }
    if old == new {
        return Err("old_string and new_string are the same".into());
    }
    let view = if old.contains('\r') || new.contains('\r') { View::exact(file) } else { View::with_lf(file) };
    let starts = || memmem::find_iter(&view.text, old);
    let first = starts().next().ok_or_else(|| no_match(&view.text, old))?;
    let (count, line) = (starts().count(), memchr_iter(b'\n', &view.text[..first]).count() + 1);
    // Searched from the next byte, as `aa` is in `aaa` twice.
    if !all && memmem::find(&view.text[first + 1..], old.as_bytes()).is_some() {
        return Err(format!(
            "old_string occurs {} times, first at line {line}; add neighbouring lines to make it unique, \
             or set replace_all",
            count.max(2)
        ));
    }
    if count.saturating_mul(new.len().saturating_sub(old.len())) > MAX_EDITED_BYTES {
        return Err(format!("the edit would add over {MAX_EDITED_BYTES} bytes"));
    }

    // What the strings share at either end stays in place, with the line ends that it has.
    let head = shared(old.bytes(), new.bytes());
    let tail = shared(old.as_bytes()[head..].iter().rev(), new.as_bytes()[head..].iter().rev());
    let lines: Vec<_> = new.as_bytes()[head..new.len() - tail].split(|byte| *byte == b'\n').collect();
    let (with_lf, with_crlf) = (lines.join(&b"\n"[..]), lines.join(&b"\r\n"[..]));

    let (mut bytes, mut copied, mut line_end) = (Vec::with_capacity(file.len() + new.len()), 0, None);
    for start in starts() {
        let (from, to) = (start + head, start + old.len() - tail);
        if line_end.is_none_or(|end| end < from) {
            line_end = Some(memchr(b'\n', &view.text[from..]).map_or(view.text.len(), |ahead| from + ahead));
        }
        bytes.extend(&file[copied..view.in_file(from)]);
        bytes.extend(if line_end.is_some_and(|end| view.is_crlf(end)) { &with_crlf } else { &with_lf });
        copied = view.in_file(to);
    }
    bytes.extend(&file[copied..]);
    Ok(Replaced { bytes, count, line })
}

fn shared<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// A file as it is matched, and the way back to its bytes.
struct View<'a> {
    text: Cow<'a, [u8]>,
    /// Where in `text` a `\n` stands for `\r\n`.
    crlfs: Vec<usize>,
    last_line_end: Option<usize>,
}

impl<'a> View<'a> {
    fn exact(file: &'a [u8]) -> Self {
        Self { text: file.into(), crlfs: Vec::new(), last_line_end: None }
    }

    fn with_lf(file: &[u8]) -> Self {
        let (mut text, mut crlfs, mut copied) = (Vec::with_capacity(file.len()), Vec::new(), 0);
        for at in memmem::find_iter(file, "\r\n") {
            text.extend(&file[copied..at]);
            crlfs.push(text.len());
            copied = at + 1;
        }
        text.extend(&file[copied..]);
        Self { last_line_end: memchr::memrchr(b'\n', &text), text: text.into(), crlfs }
    }

    fn in_file(&self, at: usize) -> usize {
        at + self.crlfs.partition_point(|crlf| *crlf < at)
    }

    /// A last line with no end of its own takes after the line before.
    fn is_crlf(&self, line_end: usize) -> bool {
        self.last_line_end.is_some_and(|last| self.crlfs.binary_search(&line_end.min(last)).is_ok())
    }
}

/// Shows the lines that are most like `old`, so that the model can correct itself without a `read`.
fn no_match(text: &[u8], old: &str) -> String {
    let text = String::from_utf8_lossy(text);
    let clip = |line: &str| line[..line.floor_char_boundary(HINT_LINE_BYTES)].to_owned();
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().take(HINT_FILE_LINES).map(clip).collect();
    let wanted: Vec<_> = old.lines().take(HINT_LINES).map(clip).collect();
    let Some(start) = nearest(&lines, &wanted) else {
        return "old_string was not found, nor anything like it; read the file again".into();
    };
    let mut hint = String::from("old_string was not found; it must match exactly. The nearest lines:");
    for (index, line) in lines.iter().enumerate().skip(start).take(wanted.len()) {
        let _ = write!(hint, "\n{}\t{line}", index + 1);
    }
    hint
}

/// Where most of the wanted lines recur but for spaces and punctuation, or else the longest resembles one.
fn nearest(lines: &[String], wanted: &[String]) -> Option<usize> {
    const ALIKE: f64 = 0.5;
    let words = |line: &String| line.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (lines, wanted): (Vec<_>, Vec<_>) =
        (lines.iter().map(words).collect(), wanted.iter().map(words).collect());

    let recurring = |start: usize| {
        lines[start..]
            .iter()
            .zip(&wanted)
            .filter(|(line, want)| !want.is_empty() && line.contains(*want))
            .count()
    };
    let (most, Reverse(start)) = (0..lines.len()).map(|start| (recurring(start), Reverse(start))).max()?;
    if most > 0 {
        return Some(start);
    }
    let (offset, longest) = wanted.iter().enumerate().max_by_key(|(_, line)| line.len())?;
    let likeness = lines.iter().map(|line| strsim::sorensen_dice(line, longest)).enumerate();
    let (index, best) = likeness.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (best >= ALIKE && !longest.is_empty()).then_some(index.saturating_sub(offset))
}
