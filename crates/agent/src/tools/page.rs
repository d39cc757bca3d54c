//! Text as numbered lines, a bounded page at a time.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{BufRead, Read as _};

use workstead_files::Error;

pub const MAX_PAGE_BYTES: usize = 50_000;
const MAX_LINE_BYTES: usize = 10_000;

/// Which lines are wanted.
#[derive(Clone, Copy)]
pub struct Lines {
    /// From 1.
    pub first: usize,
    pub limit: usize,
}

pub struct Page {
    pub text: String,
    /// Whether the text ends by saying how to get more.
    pub is_cut: bool,
}

/// Reads no further than the page needs, so the cost does not depend on the size of the file.
pub fn page(mut text: impl BufRead, Lines { first, limit }: Lines) -> Result<Page, Error> {
    for passed in 0..first - 1 {
        let skipped = text.skip_until(b'\n')?;
        if text.fill_buf()?.is_empty() {
            let last = passed + usize::from(skipped > 0);
            return Err(Error::Declined(format!("offset {first} is past the last line, which is {last}")));
        }
    }

    let (mut page, mut bytes, mut lossy, mut is_cut) = (String::new(), Vec::new(), false, true);
    for number in first.. {
        bytes.clear();
        // The line's end does not count, and may take two bytes.
        if text.by_ref().take(MAX_LINE_BYTES as u64 + 2).read_until(b'\n', &mut bytes)? == 0 {
            is_cut = false;
            break;
        }
        if number - first == limit || page.len() + bytes.len() > MAX_PAGE_BYTES {
            let _ = writeln!(page, "[More follows: continue with offset={number}.]");
            break;
        }
        let line = bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(&bytes);
        let shown = String::from_utf8_lossy(line);
        if line.len() > MAX_LINE_BYTES {
            let start = &shown[..shown.floor_char_boundary(MAX_LINE_BYTES - 2)];
            lossy |= !line.starts_with(start.as_bytes());
            let _ = writeln!(
                page,
                "{number}\t{start}\n[Line {number} is cut at {MAX_LINE_BYTES} bytes: grep or bash can show \
                 the rest. For later lines, continue with offset={}.]",
                number + 1
            );
            break;
        }
        lossy |= matches!(shown, Cow::Owned(_));
        let _ = writeln!(page, "{number}\t{shown}");
    }

    if lossy {
        page.push_str("[Not UTF-8, perhaps Windows-1252: \u{fffd} marks what is unreadable. iconv in bash converts it.]");
    } else if page.is_empty() {
        page.push_str("[The file is empty.]");
    }
    Ok(Page { text: page, is_cut })
}
