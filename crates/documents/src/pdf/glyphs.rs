//! A drawing device that notes only which characters are drawn where.

use std::mem;

use hayro_interpret::font::{self, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Vec2};
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};

/// The font size, in the units of a glyph's outline.
const EM: f64 = 1000.0;
/// Stands for a glyph whose font does not say what it means.
const UNKNOWN: &str = "\u{FFFD}";

/// Positions are in points from the page's top left corner.
pub(super) struct Glyph {
    pub text: String,
    pub start: Point,
    pub end: Point,
    /// The way that its line runs, of length 1.
    pub direction: Vec2,
    pub size: f64,
}

#[derive(Default)]
pub(super) struct Glyphs {
    drawn: Vec<Glyph>,
    /// Where the latest run starts in `drawn`.
    last_run: usize,
    /// For each open span, the text that the file says its glyphs stand for. The first glyph takes it all.
    replacements: Vec<Option<String>>,
}

impl Glyphs {
    /// None if most are unknown, since such a page is better looked at, like a scan.
    pub fn legible(self) -> Vec<Glyph> {
        let unknown = self.drawn.iter().filter(|glyph| glyph.text == UNKNOWN).count();
        if unknown * 2 > self.drawn.len() { Vec::new() } else { self.drawn }
    }

    fn text_of(&mut self, glyph: &font::Glyph<'_>) -> String {
        match self.replacements.iter_mut().flatten().next() {
            Some(replacement) => mem::take(replacement),
            None => match glyph.as_unicode() {
                Some(BfString::Char(c)) => c.into(),
                Some(BfString::String(text)) => text,
                None => UNKNOWN.into(),
            },
        }
    }

    fn place(&mut self, glyph: &font::Glyph<'_>, transform: Affine, mode: WritingMode) -> Glyph {
        let width = match glyph {
            font::Glyph::Outline(glyph) => glyph.advance_width(),
            font::Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let (way, advance) = match mode {
            WritingMode::Horizontal => (Vec2::new(1.0, 0.0), width.map_or(EM / 2.0, f64::from)),
            WritingMode::Vertical => (Vec2::new(0.0, -1.0), EM),
        };
        let at = |offset: Vec2| transform * offset.to_point();
        let start = at(Vec2::ZERO);
        Glyph {
            text: self.text_of(glyph),
            start,
            end: at(way * advance),
            direction: (at(way) - start).normalize(),
            size: at(Vec2::new(0.0, EM)).distance(start),
        }
    }
}

impl Device<'_> for Glyphs {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        let glyphs = run.glyphs().iter();
        let glyphs: Vec<_> = glyphs
            .map(|glyph| self.place(glyph, props.transform * glyph.transform(), run.writing_mode()))
            .collect();
        // Outlined, shadowed and falsely bold text is drawn twice.
        let before = &self.drawn[self.last_run..];
        let repeats =
            |(a, b): (&Glyph, &Glyph)| a.text == b.text && a.start.distance(b.start) < a.size / 10.0;
        if before.len() != glyphs.len() || !before.iter().zip(&glyphs).all(repeats) {
            self.last_run = self.drawn.len();
            self.drawn.extend(glyphs);
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|properties| properties.get::<object::String<'_>>(b"ActualText"));
        // It is Unicode with a byte order mark, or in an encoding that has this one's letters.
        self.replacements
            .push(text.map(|text| encoding_rs::WINDOWS_1252.decode(text.as_bytes()).0.into_owned()));
    }

    fn end_marked_content(&mut self) {
        self.replacements.pop();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}
    fn pop_transparency_group(&mut self) {}
}
