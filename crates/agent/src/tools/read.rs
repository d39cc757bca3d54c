use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Read as _};
use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;
use workstead_files::{Content, Error, Roots, decoded};

use super::image::{self, Image, MAX_IMAGE_BYTES, MAX_IMAGE_SIDE, image_type};
use super::notes::Seen;
use super::{Effect, Output, Progress, Tool, ToolError, blocking};

const DEFAULT_LINES: usize = 2000;
const MAX_PAGE_BYTES: usize = 50_000;
const MAX_LINE_BYTES: usize = 10_000;
/// A NUL among this many first bytes marks a file as binary, as it does for git.
const SNIFF_BYTES: usize = 8000;

pub struct Read(pub Roots, pub Seen);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Relative to the working folder
    path: String,
    /// First line, from 1
    offset: Option<usize>,
    /// Number of lines, default 2000
    limit: Option<NonZeroUsize>,
}

impl Tool for Read {
    type Input = Input;
    const NAME: &str = "read";
    const DESCRIPTION: &str = "Read a text file as numbered lines, or see an image (PNG, JPEG, GIF, WebP). \
        A long file comes in pages.";
    const EFFECT: Effect = Effect::Reads;

    async fn run(&self, input: Input, _: Progress<'_>) -> Result<Output, ToolError> {
        let first = input.offset.unwrap_or(1).max(1);
        let limit = input.limit.map_or(DEFAULT_LINES, NonZeroUsize::get);
        let seen = self.1.clone();
        blocking::reading(&self.0, &input.path, move |at, stop| {
            let mut content = at.files().read(&at.path)?;
            let head = content.read_up_to(SNIFF_BYTES)?;
            if head.contains(&0) {
                if image::format(&head).is_some() {
                    return picture(head, content);
                }
                refuse_binary(&head, content.size)?;
            }
            let text = BufReader::new(decoded(head.chain(stop.watch(content.reader))));
            let page = page(text, first, limit)?;
            if let Some(notes) = seen.notes(at) {
                page.lines().filter_map(|line| line.split_once('\t')).for_each(|(_, line)| notes.saw(line));
            }
            Ok(page.into())
        })
        .await
    }
}

fn picture(mut bytes: Vec<u8>, mut rest: Content) -> Result<Output, Error> {
    bytes.extend(rest.read_up_to(MAX_IMAGE_BYTES)?);
    let media_type = image_type(&bytes).ok_or_else(|| {
        Error::Declined(format!(
            "the image is damaged, or over {MAX_IMAGE_BYTES} bytes or {MAX_IMAGE_SIDE} pixels a side; \
             make a smaller copy with bash"
        ))
    })?;
    let text = format!("An image ({media_type}, {} bytes).", bytes.len());
    Ok(Output { images: vec![Image { media_type: media_type.into(), bytes: bytes.into() }], ..text.into() })
}

/// UTF-16 is full of NULs too, but has none left once it is decoded.
fn refuse_binary(head: &[u8], size: u64) -> Result<(), Error> {
    let mut text = Vec::new();
    decoded(head).read_to_end(&mut text)?;
    if text.contains(&0) {
        return Err(Error::Declined(format!(
            "is binary, or UTF-16 with no byte-order mark ({size} bytes); inspect or convert it with bash"
        )));
    }
    Ok(())
}

/// Reads no further than the page needs, so the cost does not depend on the size of the file.
fn page(mut text: impl BufRead, first: usize, limit: usize) -> Result<String, Error> {
    for passed in 0..first - 1 {
        let skipped = text.skip_until(b'\n')?;
        if text.fill_buf()?.is_empty() {
            let last = passed + usize::from(skipped > 0);
            return Err(Error::Declined(format!("offset {first} is past the last line, which is {last}")));
        }
    }

    let (mut page, mut bytes, mut lossy) = (String::new(), Vec::new(), false);
    for number in first.. {
        bytes.clear();
        // The line's end does not count, and may take two bytes.
        if text.by_ref().take(MAX_LINE_BYTES as u64 + 2).read_until(b'\n', &mut bytes)? == 0 {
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
    Ok(page)
}
