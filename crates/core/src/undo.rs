//! What the log and the model hear of an undo.

use crate::{
    event::{Body, Event},
    id::RunId,
    piece::{Piece, Topic},
};

const MAX_NAMED: usize = 20;

/// A rewind takes events out of the conversation, but changes no file, so all of the log counts.
pub fn is_undone(log: &[Event], id: RunId) -> bool {
    let latest = log.iter().rev().find_map(|event| match event.body {
        Body::Undone { run, redo } if run == id => Some(!redo),
        _ => None,
    });
    latest.unwrap_or(false)
}

/// Tells the model which files are no longer as it left them.
pub fn note(files: &[String], redo: bool) -> Piece {
    let did = if redo {
        "restored changes of yours that had been undone, in"
    } else {
        "undid earlier changes of yours to"
    };
    let text = format!("The person {did}: {}. Read these again before you rely on them.", some_of(files));
    Piece::new(Topic::Undo, "An undo", text)
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    let (first, rest) = names.split_at(names.len().min(MAX_NAMED));
    let first = first.join(", ");
    if rest.is_empty() { first } else { format!("{first} and {} more", rest.len()) }
}
