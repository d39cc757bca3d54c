//! Placed glyphs as words, lines and paragraphs.
//!
//! Programs nearly always draw text in the order in which it is read, one column after another, so that
//! order is kept. The exception is a block that is drawn after one that lies wholly below it, as a page's
//! body often is after its footer.

use unicode_bidi::ParagraphBidiInfo;

use super::glyphs::Glyph;

// Distances between one glyph and the next, in font sizes.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 1.5;
/// More than a superscript is raised.
const LINE_STEP: f64 = 0.6;
const PARAGRAPH_STEP: f64 = 1.9;
/// The cosine of the most that a line may slope and still be upright.
const UPRIGHT: f64 = 0.9;

/// Lines that follow each other down the page.
struct Block {
    text: String,
    /// The highest and lowest baselines.
    top: f64,
    bottom: f64,
}

pub(super) fn text(glyphs: &[Glyph], page_height: f64) -> String {
    let mut blocks: Vec<Block> = Vec::new();
    for glyphs in glyphs.chunk_by(|last, next| continues(last, next, page_height)) {
        let block = Block::new(glyphs);
        if !block.text.is_empty() {
            let place =
                blocks.iter().rposition(|earlier| earlier.top <= block.bottom).map_or(0, |index| index + 1);
            blocks.insert(place, block);
        }
    }
    let text = blocks.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n\n");
    text.lines().map(in_logical_order).collect::<Vec<_>>().join("\n")
}

/// Whether two glyphs are in one block. Text that is turned or vertical may run up the page.
fn continues(last: &Glyph, next: &Glyph, page_height: f64) -> bool {
    let is_turned = |glyph: &Glyph| glyph.direction.x < UPRIGHT;
    let descents = -last.size.max(next.size) * LINE_STEP..page_height / 2.0;
    is_turned(last) && is_turned(next) || descents.contains(&(next.start.y - last.start.y))
}

impl Block {
    fn new(glyphs: &[Glyph]) -> Self {
        let mut block = Self { text: String::new(), top: f64::MAX, bottom: f64::MIN };
        let mut last: Option<&Glyph> = None;
        let mut spaced = false;
        for glyph in glyphs {
            if !glyph.text.is_empty() && glyph.text.trim().is_empty() {
                spaced = true;
                continue;
            }
            // A glyph with no text continues the one before.
            if let Some(last) = last.filter(|_| !glyph.text.is_empty()) {
                block.text.push_str(separator(last, glyph, spaced));
            }
            block.text.push_str(&glyph.text);
            (block.top, block.bottom) = (block.top.min(glyph.start.y), block.bottom.max(glyph.start.y));
            (last, spaced) = (Some(glyph), false);
        }
        block
    }
}

fn separator(last: &Glyph, next: &Glyph, spaced: bool) -> &'static str {
    let step = (next.start - last.end) / last.size.max(next.size);
    let (along, across) = (last.direction.dot(step), last.direction.cross(step).abs());
    if across > PARAGRAPH_STEP {
        "\n\n"
    } else if across > LINE_STEP {
        "\n"
    } else if along.abs() > COLUMN_GAP {
        "\t"
    } else if spaced || along > WORD_GAP {
        " "
    } else {
        ""
    }
}

/// Hebrew and Arabic are drawn from the left like all else. Reordering them for display undoes that.
fn in_logical_order(line: &str) -> String {
    ParagraphBidiInfo::new(line, None).reorder_line(0..line.len()).into_owned()
}
