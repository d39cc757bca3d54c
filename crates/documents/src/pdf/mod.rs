//! PDF files.

mod glyphs;
mod layout;

use std::ops::RangeInclusive;

use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page};

use self::glyphs::Glyphs;
use crate::{Error, MAX_EXCERPT_BYTES, MAX_EXCERPT_PAGES, Section};

pub(crate) fn sections(bytes: Vec<u8>) -> Result<Vec<Section>, Error> {
    let pdf = open(bytes)?;
    let cache = InterpreterCache::new();
    let sections = pdf.pages().iter().zip(1..).map(|(page, number): (_, usize)| {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let upright = page.initial_transform(true).to_kurbo();
        let mut context = Context::new(upright, area, &cache, pdf.xref(), InterpreterSettings::default());
        let mut glyphs = Glyphs::default();
        interpret_page(page, &mut context, &mut glyphs);
        Section { label: format!("page {number}"), text: layout::text(&glyphs.legible(), area.height()) }
    });
    Ok(sections.collect())
}

pub(crate) fn excerpt(bytes: Vec<u8>, pages: &RangeInclusive<usize>) -> Result<Vec<u8>, Error> {
    let pdf = open(bytes)?;
    let count = pdf.pages().len();
    let indices: Vec<_> = (0..count).filter(|index| pages.contains(&(index + 1))).collect();
    if indices.is_empty() {
        return Err(Error::NoSuchPages { count });
    }
    (indices.len() <= MAX_EXCERPT_PAGES)
        .then(|| hayro_write::extract_pages_to_pdf(&pdf, &indices))
        .filter(|excerpt| excerpt.len() <= MAX_EXCERPT_BYTES)
        .ok_or(Error::ExcerptTooLarge)
}

fn open(bytes: Vec<u8>) -> Result<Pdf, Error> {
    match Pdf::new(bytes) {
        Ok(pdf) if !pdf.pages().is_empty() => Ok(pdf),
        Err(LoadPdfError::Decryption(
            DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm,
        )) => Err(Error::PasswordProtected),
        _ => Err(Error::Damaged),
    }
}
