//! What things may be called.

use unicode_segmentation::UnicodeSegmentation;

pub const MAX_NAME_CHARS: usize = 100;
pub const MAX_TITLE_CHARS: usize = 200;
pub const MAX_DESCRIPTION_CHARS: usize = 2_000;
/// For a goal, guardrails, and a mode's prompt.
pub const MAX_BRIEF_CHARS: usize = 20_000;
const MAX_SLUG_BYTES: usize = 64;
const MAX_FILE_NAME_BYTES: usize = 255;
const MAX_PATH_CHARS: usize = 1_000;
const TITLE_GRAPHEMES: usize = 60;

/// A chat's title until its first message.
pub const UNTITLED: &str = "New chat";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("The {0} is empty.")]
    Empty(&'static str),
    #[error("The {0} is too long: it may have {1} characters at most.")]
    TooLong(&'static str, usize),
    #[error("The {0} holds a line break or another control character. Remove it.")]
    Control(&'static str),
    #[error("The name needs at least one letter or digit.")]
    NoLetters,
    #[error("\"Home\" is the name of your own space. Choose another name.")]
    Reserved,
    #[error(
        "\"{0}\" cannot be a file's name. Use one with no slashes and at most {MAX_FILE_NAME_BYTES} bytes."
    )]
    File(String),
    #[error("\"{0}\" is not a path inside the chat's folder. Write one like docs/PLAN.md, with no .. or *.")]
    Path(String),
    #[error("\"{0}\" is not a model. Write it as provider/name, such as ollama/qwen3.")]
    Model(String),
    #[error("A provider's name is made of lower-case letters, digits and hyphens, such as my-server.")]
    Provider,
    #[error("An avatar is one emoji or letter.")]
    Avatar,
    #[error("Write a colour in hex, such as #3b82f6.")]
    Color,
}

/// Checks one line that a person typed, and trims it. `what` names it in errors.
pub fn line<'a>(what: &'static str, text: &'a str, max_chars: usize) -> Result<&'a str, NameError> {
    let text = text.trim();
    if text.is_empty() {
        Err(NameError::Empty(what))
    } else if text.chars().nth(max_chars).is_some() {
        Err(NameError::TooLong(what, max_chars))
    } else if text.contains(char::is_control) {
        Err(NameError::Control(what))
    } else {
        Ok(text)
    }
}

/// Checks text that may have several lines or none, and tidies it.
pub fn prose(what: &'static str, text: &str, max_chars: usize) -> Result<String, NameError> {
    let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if text.chars().nth(max_chars).is_some() {
        Err(NameError::TooLong(what, max_chars))
    } else if text.contains('\0') {
        Err(NameError::Control(what))
    } else {
        Ok(text)
    }
}

/// A colour as `#rrggbb`, or empty for none.
pub fn color(typed: &str) -> Result<String, NameError> {
    let digits = typed.trim().trim_start_matches('#').to_ascii_lowercase();
    match digits.len() {
        0 => Ok(String::new()),
        _ if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => Err(NameError::Color),
        3 => Ok(['#'].into_iter().chain(digits.chars().flat_map(|digit| [digit, digit])).collect()),
        6 => Ok(format!("#{digits}")),
        _ => Err(NameError::Color),
    }
}

pub fn avatar(typed: &str) -> Result<String, NameError> {
    let typed = typed.trim();
    let is_one =
        typed.graphemes(true).nth(1).is_none() && typed.len() <= 64 && !typed.contains(char::is_control);
    if is_one { Ok(typed.into()) } else { Err(NameError::Avatar) }
}

/// The name of a speech model's voice, or nothing.
pub fn voice(typed: &str) -> Result<&str, NameError> {
    if typed.trim().is_empty() { Ok("") } else { line("voice", typed, MAX_NAME_CHARS) }
}

/// The name of a project, an agent or a mode, checked, with the slug that stands for it in paths and addresses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub name: String,
    pub slug: String,
}

impl Name {
    pub fn parse(typed: &str) -> Result<Self, NameError> {
        let name = line("name", typed, MAX_NAME_CHARS)?;
        match slug(name).as_str() {
            "" => Err(NameError::NoLetters),
            "home" => Err(NameError::Reserved),
            slug => Ok(Self { name: name.into(), slug: slug.into() }),
        }
    }

    /// For when nobody can be asked: valid names that resemble `wish`, with ever different slugs, best first.
    pub fn like(wish: &str) -> impl Iterator<Item = Self> + use<> {
        let short = slug(wish);
        let stem = match line("name", wish, MAX_NAME_CHARS / 2) {
            _ if short.is_empty() => "Untitled".into(),
            Ok(name) if short.len() <= MAX_SLUG_BYTES / 2 => name.into(),
            _ => short[..short.len().min(MAX_SLUG_BYTES / 2)].to_owned(),
        };
        let numbered = (2..u32::MAX).map(move |number| format!("{stem} {number}"));
        [wish.to_owned()].into_iter().chain(numbered).filter_map(|name| Self::parse(&name).ok())
    }
}

/// Lower-case ASCII letters and digits with single hyphens between them.
pub fn slug(name: &str) -> String {
    let mut slug = slug::slugify(name);
    slug.truncate(MAX_SLUG_BYTES);
    slug.trim_end_matches('-').into()
}

/// The title that a message gives its chat: its first line, shortened.
pub fn title(message: &str) -> Option<String> {
    let is_blank = |c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}';
    let first = message.trim_start_matches(is_blank).lines().next()?;
    let words = first.split(is_blank).filter(|word| !word.is_empty());
    let line: String =
        words.flat_map(|word| [" ", word]).flat_map(str::chars).skip(1).take(MAX_TITLE_CHARS).collect();
    let Some((end, _)) = line.grapheme_indices(true).nth(TITLE_GRAPHEMES) else { return Some(line) };
    let at_word = line[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
    Some(format!("{}…", &line[..at_word]))
}

/// The name of an attached file, which must not be a path.
pub fn file_name(typed: &str) -> Result<&str, NameError> {
    let name = line("file name", typed, MAX_FILE_NAME_BYTES)?;
    let is_special = [".", "..", ".git"].iter().any(|special| name.eq_ignore_ascii_case(special));
    if is_special || name.len() > MAX_FILE_NAME_BYTES || name.contains(['/', '\\']) {
        return Err(NameError::File(name.into()));
    }
    Ok(name)
}

/// A path in a chat's folder, as names with single slashes between them.
pub fn inner_path(typed: &str) -> Result<String, NameError> {
    let typed = line("path", typed, MAX_PATH_CHARS)?;
    let names: Vec<_> = typed.split('/').filter(|name| !["", "."].contains(name)).collect();
    let is_another_root =
        typed.starts_with('/') || names.first().is_none_or(|first| first.ends_with(':') || *first == "~");
    let path = names.join("/");
    // A blank at either end would be trimmed when it is checked again, which makes it another path.
    if is_another_root || names.contains(&"..") || typed.contains(['*', '\\']) || path.trim() != path {
        return Err(NameError::Path(typed.into()));
    }
    Ok(path)
}

pub fn provider_name(typed: &str) -> Result<&str, NameError> {
    if typed.is_empty() || slug(typed) != typed { Err(NameError::Provider) } else { Ok(typed) }
}

/// Splits `provider/name`. The name may hold slashes of its own.
pub fn split_model(typed: &str) -> Result<(&str, &str), NameError> {
    let model = line("model", typed, 500)?;
    let parts = model.split_once('/').filter(|(provider, name)| !provider.is_empty() && !name.is_empty());
    parts.ok_or_else(|| NameError::Model(model.into()))
}
