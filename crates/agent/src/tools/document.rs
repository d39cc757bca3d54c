//! PDF, Word and Excel files, as `read` and `grep` see them.

use std::fmt::Write as _;
use std::io::Read;
use std::ops::RangeInclusive;
use std::sync::Arc;

use workstead_documents::{Document, Kind, MAX_BYTES, MAX_EXCERPT_BYTES, Section};
use workstead_files::{Content, Error, Stop};

use super::page::{Lines, MAX_PAGE_BYTES, page};
use super::{Image, Output};

/// Each costs as much as an image, and stays in the context.
const MAX_SCANNED_PAGES: usize = 10;

pub struct Opened {
    pub kind: Kind,
    document: Arc<Document>,
    bytes: Vec<u8>,
}

impl Opened {
    /// `head` has been read from `rest` already.
    pub fn new(kind: Kind, head: Vec<u8>, rest: Content, stop: &Stop) -> Result<Self, Error> {
        if rest.size > MAX_BYTES as u64 {
            return Err(declined(&workstead_documents::Error::TooLarge));
        }
        let mut bytes = head;
        stop.watch(rest.reader).take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let document = workstead_documents::text(kind, &bytes).map_err(|error| declined(&error))?;
        Ok(Self { kind, document, bytes })
    }

    /// Each section, with how many lines `read` numbers before its first: a PDF's pages start at 1,
    /// and the lines of other documents run on, headings included.
    pub fn sections(&self) -> impl Iterator<Item = (&Section, usize)> {
        self.document.sections.iter().scan(0, |passed, section| {
            let before = if self.kind == Kind::Pdf { 0 } else { *passed + heading(section).lines().count() };
            *passed = before + section.text.split('\n').count();
            Some((section, before))
        })
    }

    pub fn read(&self, pages: Option<&str>, lines: Lines) -> Result<Output, Error> {
        if self.kind == Kind::Pdf {
            return self.read_pdf(range(pages, self.document.sections.len())?, lines);
        }
        let sections = self.document.sections.iter().map(|section| heading(section) + &section.text + "\n");
        Ok(page(sections.collect::<String>().as_bytes(), lines)?.text.into())
    }

    /// As many whole pages as fit, or the start of the first. `lines.first` counts within the first.
    fn read_pdf(&self, pages: RangeInclusive<usize>, mut lines: Lines) -> Result<Output, Error> {
        let (count, (first, last)) = (self.document.sections.len(), pages.into_inner());
        let text_of = |number: usize| self.document.sections[number - 1].text.as_bytes();
        let (mut output, mut next, mut scanned) = (Output::default(), first, 0);
        while next <= last {
            let blank = (next..=last).take_while(|number| text_of(*number).is_empty()).count();
            if blank > 0 {
                let shown = self.show_scans(next, blank.min(MAX_SCANNED_PAGES - scanned), &mut output);
                (next, scanned) = (next + shown, scanned + shown);
                if shown < blank {
                    break;
                }
            } else {
                let page = page(text_of(next), lines).map_err(|error| {
                    Error::Declined(format!("page {next}: {error}. Choose a PDF's pages with `pages`"))
                })?;
                if next > first && output.text.len() + page.text.len() > MAX_PAGE_BYTES {
                    break;
                }
                let _ = write!(output.text, "[Page {next} of {count}]\n{}", page.text);
                if page.is_cut {
                    let _ = write!(output.text, "[That offset goes with pages=\"{next}-{last}\".]");
                    return Ok(output);
                }
                next += 1;
            }
            lines.first = 1;
        }
        if next <= last {
            let _ = write!(output.text, "[More follows: continue with pages=\"{next}-{last}\".]");
        }
        Ok(output)
    }

    /// Attaches up to `wanted` pages from `first`, as many as fit, and says how many it has dealt with.
    fn show_scans(&self, first: usize, wanted: usize, output: &mut Output) -> usize {
        let count = self.document.sections.len();
        let room = MAX_EXCERPT_BYTES - output.images.iter().map(|image| image.bytes.len()).sum::<usize>();
        let mut taken = wanted;
        while taken > 0 {
            let last = first + taken - 1;
            let pages = if taken == 1 { format!("Page {first}") } else { format!("Pages {first}-{last}") };
            let outcome = match workstead_documents::pdf_pages(&self.bytes, first..=last) {
                Ok(pdf) if pdf.len() <= room => {
                    output.images.push(Image { media_type: "application/pdf".into(), bytes: pdf.into() });
                    "Attached as a PDF for you to look at.".into()
                }
                Err(error) if taken == 1 => error.to_string(),
                _ => {
                    taken /= 2;
                    continue;
                }
            };
            let _ = writeln!(output.text, "[{pages} of {count}: no text, probably a scan. {outcome}]");
            break;
        }
        taken
    }
}

fn heading(section: &Section) -> String {
    if section.label.is_empty() { String::new() } else { format!("[{}]\n", section.label) }
}

/// Reads `3`, `3-7` or `3-`. A range may run past the end.
fn range(typed: Option<&str>, count: usize) -> Result<RangeInclusive<usize>, Error> {
    let typed = typed.unwrap_or("1-");
    let (first, last) = typed.split_once(['-', '–']).unwrap_or((typed, typed));
    let last = if last.trim().is_empty() { Ok(count) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first), Ok(last)) if (1..=count.min(last)).contains(&first) => Ok(first..=count.min(last)),
        _ => Err(Error::Declined(format!(
            "has pages 1-{count}; `pages` takes one of them or one range, such as \"1-{count}\""
        ))),
    }
}

fn declined(error: &workstead_documents::Error) -> Error {
    Error::Declined(error.to_string())
}
