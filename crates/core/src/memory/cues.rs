//! Cues for the entries that came without any, which a model writes later.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{EntryRecord, note::json, selection::listed_in};
use crate::{compaction::ends, prompt};

/// How many entries one call is about.
pub const AT_ONCE: u32 = 20;
const MAX_TEXT_BYTES: usize = 1_000;

pub const INSTRUCTIONS: &str = include_str!("cues.md");

#[derive(Serialize)]
struct Asked {
    number: usize,
    text: String,
}

#[derive(Deserialize)]
struct Answered {
    number: usize,
    cues: Vec<String>,
}

pub fn question<'a>(entries: impl Iterator<Item = &'a EntryRecord>) -> String {
    let line = |(number, entry): (usize, &EntryRecord)| {
        json(&Asked { number, text: ends(&entry.text, MAX_TEXT_BYTES) })
    };
    prompt::tagged("memory", &(1..).zip(entries).map(line).collect::<Vec<_>>().join("\n"))
}

/// By each entry's number in the question, from 1.
pub fn answers(answer: &str) -> HashMap<usize, Vec<String>> {
    listed_in::<Answered>(answer).map(|answered| (answered.number, answered.cues)).collect()
}
