//! The numbers of list items. A file does not hold them, yet its text refers to them: "see clause 4.2".

use std::collections::{HashMap, HashSet};

use roxmltree::{Document, Node};

use crate::package::Element;

const LEVELS: usize = 9;

pub(super) struct Lists<'a> {
    by_id: HashMap<u32, Node<'a, 'a>>,
    schemes: HashMap<&'a str, Node<'a, 'a>>,
    /// The latest number at each depth. Lists with the same scheme count on from each other.
    counts: HashMap<&'a str, [Option<u16>; LEVELS]>,
    /// The lists and depths that have had an item.
    begun: HashSet<(u32, usize)>,
}

impl<'a> Lists<'a> {
    pub fn new(part: &'a Document<'a>) -> Self {
        let root = part.root_element();
        let lists = root.all("num").filter_map(|list| Some((list.get("numId")?.parse().ok()?, list)));
        let schemes =
            root.all("abstractNum").filter_map(|scheme| Some((scheme.get("abstractNumId")?, scheme)));
        Self {
            by_id: lists.collect(),
            schemes: schemes.collect(),
            counts: HashMap::new(),
            begun: HashSet::new(),
        }
    }

    /// Counts an item, and returns what stands before it, such as `-` or `2.1`.
    pub fn next(&mut self, id: u32, depth: usize) -> Option<String> {
        let list = *self.by_id.get(&id).filter(|_| depth < LEVELS)?;
        let scheme_id = list.property("abstractNumId")?;
        let scheme = *self.schemes.get(scheme_id)?;
        let level = |depth| {
            let own = at_depth(list, "lvlOverride", depth).and_then(|changes| changes.child("lvl"));
            own.or_else(|| at_depth(scheme, "lvl", depth))
        };
        let property = |depth, name| level(depth)?.property(name);
        let start = |depth| property(depth, "start").and_then(|start| start.parse().ok()).unwrap_or(1);

        let is_first = self.begun.insert((id, depth));
        let restart = at_depth(list, "lvlOverride", depth)
            .and_then(|changes| changes.property("startOverride")?.parse().ok())
            .filter(|_| is_first);
        let counts = self.counts.entry(scheme_id).or_default();
        counts[depth] = restart.or(counts[depth].map(|count| count.saturating_add(1))).or(Some(start(depth)));
        counts[depth + 1..].fill(None);

        let pattern = property(depth, "lvlText").filter(|_| property(depth, "numFmt") != Some("bullet"));
        Some((0..=depth).fold(pattern.unwrap_or("-").to_owned(), |marker, depth| {
            let number =
                numeral(counts[depth].unwrap_or(start(depth)), property(depth, "numFmt").unwrap_or_default());
            marker.replace(&format!("%{}", depth + 1), &number)
        }))
    }
}

fn at_depth<'a>(parent: Node<'a, 'a>, name: &'static str, depth: usize) -> Option<Node<'a, 'a>> {
    parent.all(name).find(|level| level.get("ilvl").and_then(|own| own.parse().ok()) == Some(depth))
}

fn numeral(number: u16, format: &str) -> String {
    let numeral = match format {
        "none" => String::new(),
        "decimalZero" => format!("{number:02}"),
        "lowerLetter" | "upperLetter" if number > 0 => {
            let index = usize::from(number - 1);
            ('a'..='z').nth(index % 26).into_iter().cycle().take(index / 26 + 1).collect()
        }
        "lowerRoman" | "upperRoman" => roman(number),
        _ => number.to_string(),
    };
    if format.starts_with("upper") { numeral.to_uppercase() } else { numeral }
}

fn roman(mut number: u16) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut numeral = String::new();
    for (value, letters) in values.into_iter().zip("m cm d cd c xc l xl x ix v iv i".split(' ')) {
        numeral.push_str(&letters.repeat(usize::from(number / value)));
        number %= value;
    }
    numeral
}
