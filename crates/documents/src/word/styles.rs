//! What a paragraph is, by its own properties or those of its style.

use std::collections::HashMap;
use std::iter;

use roxmltree::{Document, Node};

use crate::package::Element;

/// Styles can be based on each other in a circle.
const MAX_ANCESTORS: usize = 32;

pub(super) struct Styles<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> Styles<'a> {
    pub fn new(part: &'a Document<'a>) -> Self {
        Self(
            part.root_element()
                .all("style")
                .filter_map(|style| Some((style.get("styleId")?, style)))
                .collect(),
        )
    }

    /// A heading's level, from 1.
    pub fn heading(&self, paragraph: Node<'_, '_>) -> Option<usize> {
        let level = self.inherited(paragraph, |holder| {
            // A style's id is translated into the author's language, but its name is not.
            let by_name = || match holder.property("name")?.to_lowercase().as_str() {
                "title" => Some(1),
                name => name.strip_prefix("heading ")?.parse().ok(),
            };
            let outline = holder.child("pPr").and_then(|own| own.property("outlineLvl")?.parse::<u8>().ok());
            outline.map(|level| usize::from(level) + 1).or_else(by_name)
        });
        level.filter(|level| (1..=9).contains(level))
    }

    /// A list item's list, and its depth from 0.
    pub fn list(&self, paragraph: Node<'_, '_>) -> Option<(u32, usize)> {
        let number = |name| {
            self.inherited(paragraph, |holder| {
                holder.child("pPr")?.child("numPr")?.property(name)?.parse::<u32>().ok()
            })
        };
        Some((number("numId")?, number("ilvl").unwrap_or(0) as usize))
    }

    /// What `find` first finds in the paragraph, its style, or a style on which that is based.
    fn inherited<T>(&self, paragraph: Node<'_, '_>, find: impl Fn(Node<'_, '_>) -> Option<T>) -> Option<T> {
        let style = paragraph.child("pPr").and_then(|own| self.0.get(own.property("pStyle")?));
        let styles = iter::successors(style, |style| self.0.get(style.property("basedOn")?));
        find(paragraph).or_else(|| styles.take(MAX_ANCESTORS).find_map(|style| find(*style)))
    }
}
