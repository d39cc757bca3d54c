//! Paragraphs, tables and notes as lines.

use std::collections::{HashMap, HashSet};
use std::iter;

use roxmltree::Node;

use super::lists::Lists;
use super::styles::Styles;
use crate::package::{Element, cell};

/// The most columns that a table in Word has.
const MAX_COLUMNS: usize = 63;

pub(super) struct Writer<'a> {
    styles: Styles<'a>,
    lists: Lists<'a>,
    links: HashMap<&'a str, &'a str>,
    /// The marks of the notes that the text refers to, by element name and id.
    marks: HashMap<(String, String), usize>,
    margins: HashSet<String>,
    lines: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(styles: Styles<'a>, lists: Lists<'a>, links: HashMap<&'a str, &'a str>) -> Self {
        Self { styles, lists, links, marks: HashMap::new(), margins: HashSet::new(), lines: Vec::new() }
    }

    pub fn body(&mut self, body: Node<'_, '_>) {
        self.lines = self.blocks(body);
        self.lines.push(String::new());
        // Other parts have ids of their own.
        self.links.clear();
    }

    /// Adds the footnotes, endnotes or comments that the body refers to.
    pub fn notes(&mut self, part: Node<'_, '_>) {
        for note in part.children() {
            let key = (note.name().to_owned(), note.get("id").unwrap_or_default().to_owned());
            if let Some(&mark) = self.marks.get(&key) {
                let author =
                    note.get("author").map(|name| format!("Comment by {name}: ")).unwrap_or_default();
                let text = self.one_line(note);
                self.lines.push(format!("[^{mark}]: {author}{text}"));
            }
        }
    }

    /// Adds a header or a footer, unless an earlier one said the same.
    pub fn margin(&mut self, role: &str, part: Node<'_, '_>) {
        let text = self.one_line(part);
        if !text.is_empty() && self.margins.insert(text.clone()) {
            self.lines.push(format!("[{role}] {text}"));
        }
    }

    pub fn finish(mut self) -> String {
        self.lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        self.lines.join("\n").trim_start_matches('\n').to_owned()
    }

    fn one_line(&mut self, parent: Node<'_, '_>) -> String {
        cell(&self.blocks(parent).join(" "))
    }

    fn blocks(&mut self, parent: Node<'_, '_>) -> Vec<String> {
        let mut lines = Vec::new();
        for block in within(parent, &["p", "tbl"]) {
            if block.name() == "p" {
                lines.extend(self.paragraph(block));
            } else {
                lines.push(String::new());
                lines.extend(within(block, &["tr"]).into_iter().map(|row| self.row(row)));
                lines.push(String::new());
            }
        }
        lines
    }

    fn row(&mut self, row: Node<'_, '_>) -> String {
        let mut cells = Vec::new();
        for node in within(row, &["tc"]) {
            let span = node.child("tcPr").and_then(|own| own.property("gridSpan")?.parse().ok()).unwrap_or(1);
            cells.push(self.one_line(node));
            cells.extend(iter::repeat_n(String::new(), usize::clamp(span, 1, MAX_COLUMNS) - 1));
        }
        format!("| {} |", cells.join(" | "))
    }

    fn paragraph(&mut self, paragraph: Node<'_, '_>) -> Option<String> {
        let mut text = String::new();
        self.inline(paragraph, &mut text);
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let item =
            self.styles.list(paragraph).and_then(|(id, depth)| Some((self.lists.next(id, depth)?, depth)));
        let (marker, depth) = item.map(|(marker, depth)| (marker + " ", depth)).unwrap_or_default();
        Some(match self.styles.heading(paragraph) {
            Some(level) => format!("{} {marker}{text}", "#".repeat(level)),
            None => format!("{}{marker}{text}", "  ".repeat(depth)),
        })
    }

    fn inline(&mut self, parent: Node<'_, '_>, text: &mut String) {
        for node in parent.children().filter(|node| is_shown(*node)) {
            match node.name() {
                "t" => text.push_str(node.text().unwrap_or_default()),
                "tab" | "ptab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                "txbxContent" => text.extend(["\n", &self.blocks(node).join("\n"), "\n"]),
                name @ ("footnoteReference" | "endnoteReference" | "commentReference") => {
                    let key = (name.replace("Reference", ""), node.get("id").unwrap_or_default().to_owned());
                    let next = self.marks.len() + 1;
                    text.extend(["[^", &self.marks.entry(key).or_insert(next).to_string(), "]"]);
                }
                "hyperlink" => {
                    let start = text.len();
                    self.inline(node, text);
                    let address = node.get("id").and_then(|id| self.links.get(id));
                    if let Some(address) = address.filter(|address| !address.ends_with(&text[start..])) {
                        text.extend([" (", address, ")"]);
                    }
                }
                _ => self.inline(node, text),
            }
        }
    }
}

/// The outermost shown elements with these names. Content controls and tracked insertions may wrap them.
fn within<'a, 'x>(parent: Node<'a, 'x>, names: &[&str]) -> Vec<Node<'a, 'x>> {
    let shown = parent.children().filter(|node| is_shown(*node));
    shown
        .flat_map(|node| if names.contains(&node.name()) { vec![node] } else { within(node, names) })
        .collect()
}

fn is_shown(node: Node<'_, '_>) -> bool {
    match node.name() {
        // Tracked deletions; properties, among which are tab stops; a drawing's copy for older programs.
        "del" | "moveFrom" | "pPr" | "Fallback" => false,
        "tr" => node.child("trPr").and_then(|own| own.child("del")).is_none(),
        _ => node.is_element(),
    }
}
