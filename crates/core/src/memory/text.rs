//! What may stand in an entry: visible text, and no secret.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

pub const MAX_ENTRY_CHARS: usize = 4_000;
const MAX_CUES: usize = 12;
const MAX_CUE_CHARS: usize = 60;
const MASK: &str = "[masked]";

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadText {
    #[error("The entry is empty. Write what should be remembered.")]
    Empty,
    #[error("An entry has {MAX_ENTRY_CHARS} characters at most. Split it, or keep it in a file.")]
    TooLong,
    #[error(
        "An entry has {MAX_CUES} cues at most, of up to {MAX_CUE_CHARS} characters each. Give fewer or shorter ones."
    )]
    Cues,
}

/// Without what a person who reads the entry could not see, but a model would obey.
pub fn visible(text: &str) -> String {
    // The colours and links of text that was copied from a terminal.
    static CODES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)").ok());
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n')) {
        return text.trim().into();
    }
    let text = CODES.as_ref().map_or(text.into(), |codes| codes.replace_all(text, ""));
    let shown = |c: char| match c {
        '\r' | '\n' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\t' => Some(' '),
        '\u{200b}'
        | '\u{feff}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{e0000}'..='\u{e007f}' => None,
        c => Some(c).filter(|c| !c.is_control()),
    };
    text.replace("\r\n", "\n").chars().filter_map(shown).collect::<String>().trim().into()
}

pub fn check(text: &str) -> Result<(), BadText> {
    match text.chars().count() {
        0 => Err(BadText::Empty),
        1..=MAX_ENTRY_CHARS => Ok(()),
        _ => Err(BadText::TooLong),
    }
}

/// The cues in a text, which commas or lines keep apart.
pub fn cues(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '\n']).map(str::trim).filter(|cue| !cue.is_empty())
}

/// As many of a text's cues as an entry can have.
pub fn fitting_cues(text: &str) -> String {
    cues(text)
        .filter(|cue| cue.chars().count() <= MAX_CUE_CHARS)
        .take(MAX_CUES)
        .collect::<Vec<_>>()
        .join(", ")
}

/// All of a text's cues, or none.
pub fn all_cues(text: &str) -> Result<String, BadText> {
    let fitting = fitting_cues(text);
    if cues(&fitting).eq(cues(text)) { Ok(fitting) } else { Err(BadText::Cues) }
}

/// In each, the group that is named `secret` is hidden, or with none the whole match.
const SHAPES: [&str; 5] = [
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]*-----|\z)",
    r"(?x-u) \b (?:
        (?: sk- | [spr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[abeprs]- | xapp- | AIza
          | ya29\. | pypi-AgE | GOCSPX- ) [\w-]{16,}
        | (?: hf_ | npm_ | gsk_ | xai- | wst_ | dop_v1_ | shpat_ ) [[:alnum:]]{30,}
        | (?: AKIA | ASIA ) [A-Z0-9]{16}
        | SG\. [\w-]{16,} \. [\w-]{16,}
        | eyJ [\w-]{8,} \. [\w-]{8,} \. [\w-]*
        | hooks\.slack\.com/services/ [\w/]+ )",
    r"://[^ \t\n/:@]*:(?<secret>[^ \t\n/]+)@",
    r"(?i-u:bearer|authorization: *(?:basic|token)) +(?<secret>[A-Za-z0-9._~+/-]{16,}=*)",
    // After a name, a value is a secret if it is assigned or holds a digit. `$NAME` and `<name>` only stand for one.
    r#"(?x) (?i-u: password | passwd | passphrase | secret | token | (?:api|access|secret|private|account)[_\ -]?key )
        (?: ["']? \ * [:=] \ * | \ is\  ) ["'`]? (?<secret> [^\ \t\n"'`$<\[{] [^\ \t\n"'`]{4,} [^\ \t\n"'`.,;] )"#,
];

/// Hides what has the common shape of a key, a token or a password.
pub fn mask_shapes(text: &str) -> String {
    static COMPILED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| SHAPES.iter().filter_map(|shape| Regex::new(shape).ok()).collect());
    COMPILED.iter().fold(text.into(), |text, shape| match shape.replace_all(&text, masked) {
        Cow::Owned(changed) => changed,
        Cow::Borrowed(_) => text,
    })
}

fn masked(found: &Captures<'_>) -> String {
    let whole = found.get_match();
    let Some(secret) = found.name("secret") else { return MASK.into() };
    let (before, after) =
        (&found[0][..secret.start() - whole.start()], &found[0][secret.end() - whole.start()..]);
    let may_be_prose = after.is_empty() && !before.contains('=');
    if may_be_prose && !secret.as_str().contains(|c: char| c.is_ascii_digit()) {
        return found[0].into();
    }
    format!("{before}{MASK}{after}")
}
