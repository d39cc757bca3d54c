//! Turns text into search terms, in any script, so that both databases need only match whole terms.

use std::collections::HashSet;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::event::Body;

const MAX_TERM_BYTES: usize = 64;
/// PostgreSQL indexes up to a megabyte for one row.
const MAX_TERMS_BYTES: usize = 500_000;
const MAX_QUERY_TERMS: usize = 32;
const SNIPPET_CHARS: usize = 180;
const LEAD_CHARS: usize = 50;

/// What a person or an agent said in an event. Tool calls and their results are not searched.
pub fn said(body: &Body) -> Option<String> {
    let text = match body {
        Body::Message(message) => {
            let names = message.attachments.iter().map(|attachment| attachment.name.as_str());
            [message.text.as_str()].into_iter().chain(names).collect::<Vec<_>>().join(" ")
        }
        Body::Reply(reply) => reply.text(),
        _ => return None,
    };
    Some(text).filter(|text| !text.trim().is_empty())
}

/// Every term that a text can be found by, once, separated by spaces.
pub fn terms(text: &str) -> String {
    let (folded, mut seen, mut terms) =
        (fold(text), HashSet::with_capacity(text.len().min(MAX_TERMS_BYTES) / 8), String::new());
    for (word, is_spaced) in words(&folded) {
        let mut add = |term| {
            let term = clipped(term);
            if terms.len() < MAX_TERMS_BYTES && seen.insert(term) {
                terms.extend([if terms.is_empty() { "" } else { " " }, term]);
            }
        };
        if is_spaced {
            add(word);
            if word.ends_with(SIGNS) {
                add(word.trim_end_matches(SIGNS));
            }
        } else {
            grams(word, 1).chain(grams(word, 2)).for_each(add);
        }
    }
    terms
}

/// The terms that a text must all have. They hold no quote or operator of either database.
pub fn query(typed: &str) -> Vec<String> {
    let folded = fold(typed);
    let terms = words(&folded).flat_map(|(word, is_spaced)| {
        let pairs: Vec<_> = grams(word, 2).filter(|_| !is_spaced).collect();
        if pairs.is_empty() { vec![word] } else { pairs }
    });
    terms.take(MAX_QUERY_TERMS).map(|term| clipped(term).to_owned()).collect()
}

/// One line of a text, from a little before the first place where a term occurs.
pub fn snippet(text: &str, terms: &[String]) -> String {
    let chars: Vec<_> = text.split_whitespace().flat_map(|word| word.chars().chain([' '])).collect();
    let (mut folded, mut starts) = (String::new(), Vec::with_capacity(chars.len()));
    for c in &chars {
        starts.push(folded.len());
        folded += &fold(c.encode_utf8(&mut [0; 4]));
    }
    let longest_first = terms
        .iter()
        .filter_map(|term| Some((term.len(), folded.find(term)?)))
        .max_by_key(|(length, at)| (*length, usize::MAX - at));
    let found = longest_first.map_or(0, |(_, at)| starts.partition_point(|start| *start < at));
    let from = found.saturating_sub(LEAD_CHARS);
    let from = (from..found).find(|at| *at == 0 || chars[at - 1] == ' ').unwrap_or(from);
    let to = chars.len().min(from + SNIPPET_CHARS);
    let line: String = chars[from..to].iter().collect();
    format!(
        "{}{}{}",
        if from > 0 { "…" } else { "" },
        line.trim_end(),
        if to + 1 < chars.len() { "…" } else { "" }
    )
}

/// What makes `C++` and `C#` other words than `C`.
pub(crate) const SIGNS: [char; 2] = ['+', '#'];

/// Case, accents and width make no difference.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    // By way of upper case, so that ß meets ss and both sigmas meet.
    plain.nfc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// The runs of letters and digits, and whether each is in a script that puts spaces between words.
pub(crate) fn words(mut rest: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_letter = |c: char| c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c));
    std::iter::from_fn(move || {
        rest = &rest[rest.find(is_letter)?..];
        let is_spaced = !rest.starts_with(is_unspaced);
        let end = rest.find(|c| !is_letter(c) || is_unspaced(c) == is_spaced).unwrap_or(rest.len());
        let after_signs = rest[end..].trim_start_matches(SIGNS);
        let keeps_signs = is_spaced && !after_signs.starts_with(|c| is_letter(c) && !is_unspaced(c));
        let word;
        (word, rest) = rest.split_at(if keeps_signs { rest.len() - after_signs.len() } else { end });
        Some((word, is_spaced))
    })
}

/// Thai, Lao, Tibetan, Burmese, Khmer, kana and Han, and Hangul, whose particles join the word before.
fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(u32::from(c), 0xE00..=0x109F | 0x1780..=0x17FF | 0x3005..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0x20000..=0x323AF)
}

/// Every stretch of `n` characters.
pub(crate) fn grams(word: &str, n: usize) -> impl Iterator<Item = &str> {
    let edges = || word.char_indices().map(|(at, _)| at).chain([word.len()]);
    edges().zip(edges().skip(n)).map(|(from, to)| &word[from..to])
}

pub(crate) fn clipped(term: &str) -> &str {
    &term[..term.floor_char_boundary(MAX_TERM_BYTES)]
}
