//! Git's configuration format. A setting that git reads and this parser does not would go unchecked,
//! so whatever is doubtful is refused.

use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub section: String,
    pub subsection: Option<String>,
    pub name: String,
    /// A name that stands alone means `true`.
    pub value: String,
}

impl Setting {
    pub fn key(&self) -> String {
        let parts = [Some(&self.section), self.subsection.as_ref(), Some(&self.name)];
        parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(".")
    }
}

/// As lines of a file, under a header of its own.
impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
        };
        let subsection =
            self.subsection.as_deref().map(|name| format!(" {}", quoted(name))).unwrap_or_default();
        writeln!(out, "[{}{subsection}]\n\t{} = {}", self.section, self.name, quoted(&self.value))
    }
}

/// Each setting with the bytes that it takes up, or `None` for a file that git might read otherwise.
pub fn parse(text: &[u8]) -> Option<Vec<(Setting, Range<usize>)>> {
    if text.contains(&0) {
        return None;
    }
    let mut reader = Reader { text, at: if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 } };
    let (mut header, mut settings) = (None, Vec::new());
    while reader.at < text.len() {
        let start = reader.at;
        match reader.next() {
            b'#' | b';' => reader.skip_line(),
            b'[' => header = Some(reader.header()?),
            first if first.is_ascii_alphabetic() => {
                let (section, subsection) = header.clone()?;
                let (name, value) = reader.assignment(first)?;
                settings.push((Setting { section, subsection, name, value }, start..reader.at));
            }
            other if is_space(other) => {}
            _ => return None,
        }
    }
    Some(settings)
}

fn is_space(byte: u8) -> bool {
    b" \t\r\n".contains(&byte)
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    /// CRLF and the end of the text both read as a line feed.
    fn next(&mut self) -> u8 {
        let (byte, length) = match self.text[self.at..] {
            [] => (b'\n', 0),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [byte, ..] => (byte, 1),
        };
        self.at += length;
        byte
    }

    fn skip_line(&mut self) {
        while self.next() != b'\n' {}
    }

    /// Adds to `word` in lower case, and returns the first byte that does not belong.
    fn word(&mut self, word: &mut String, belongs: impl Fn(u8) -> bool) -> u8 {
        loop {
            match self.next() {
                byte if belongs(byte) => word.push(byte.to_ascii_lowercase().into()),
                other => return other,
            }
        }
    }

    fn skip_blanks(&mut self, mut byte: u8) -> u8 {
        while byte == b' ' || byte == b'\t' {
            byte = self.next();
        }
        byte
    }

    fn header(&mut self) -> Option<(String, Option<String>)> {
        let mut key = String::new();
        let after = self.word(&mut key, |byte| is_in_name(byte) || byte == b'.');
        if after != b']' {
            (after != b'"' && self.skip_blanks(after) == b'"').then_some(())?;
            let mut quoted = Vec::new();
            loop {
                let byte = match self.next() {
                    b'"' => break,
                    b'\\' => self.next(),
                    byte => byte,
                };
                quoted.push((byte != b'\n').then_some(byte)?);
            }
            (self.next() == b']').then_some(())?;
            key = format!("{key}.{}", String::from_utf8(quoted).ok()?);
        }
        match key.split_once('.') {
            Some((section, subsection)) => Some((section.into(), Some(subsection.into()))),
            None => (!key.is_empty()).then_some((key, None)),
        }
    }

    fn assignment(&mut self, first: u8) -> Option<(String, String)> {
        let mut name = char::from(first.to_ascii_lowercase()).to_string();
        let after = self.word(&mut name, is_in_name);
        match self.skip_blanks(after) {
            b'\n' => Some((name, "true".into())),
            b'=' => Some((name, self.value()?)),
            _ => None,
        }
    }

    fn value(&mut self) -> Option<String> {
        let (mut value, mut kept, mut quoted) = (Vec::new(), 0, false);
        loop {
            match self.next() {
                b'\n' if quoted => return None,
                b'\n' => break,
                b'#' | b';' if !quoted => {
                    self.skip_line();
                    break;
                }
                space if is_space(space) && !quoted => {
                    value.extend((!value.is_empty()).then_some(space));
                    continue;
                }
                b'"' => quoted = !quoted,
                b'\\' => match self.next() {
                    b'\n' => {}
                    b't' => value.push(b'\t'),
                    b'b' => value.push(8),
                    b'n' => value.push(b'\n'),
                    literal @ (b'\\' | b'"') => value.push(literal),
                    _ => return None,
                },
                byte => value.push(byte),
            }
            kept = value.len();
        }
        Some(String::from_utf8_lossy(&value[..kept]).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 22] = [
        "[core]",
        "[a \"B.c\"]",
        "[a.B]",
        "[a \"\\\"\"]",
        "\n",
        "\n",
        "\r\n",
        "\r",
        "\nkey = ",
        "\nKey=",
        "\nflag\n",
        "x",
        "y",
        " ",
        "\"q #\"",
        "\"",
        "\\\n",
        "\\n",
        "\\",
        "#",
        ";",
        "é",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn what_it_accepts_it_reads_as_git_does(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..10)) {
            let text = format!("[top]\nfirst = {}", pieces.concat());
            let Some(settings) = parse(text.as_bytes()) else { return Ok(()) };
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, &text).unwrap();
            let git = Command::new("git").args(["config", "--list", "-z", "--file"]).arg(file.path()).output().unwrap();
            // Versions of git differ in which blank they keep inside a value.
            let even = |text: &str| text.replace('\r', " ");
            let theirs = even(&String::from_utf8(git.stdout).unwrap());
            let ours: Vec<_> = settings.iter().map(|(setting, _)| format!("{}\n{}", setting.key(), setting.value)).collect();
            let theirs: Vec<_> = theirs.split_terminator('\0').map(|one| if one.contains('\n') { one.to_owned() } else { format!("{one}\ntrue") }).collect();
            prop_assert_eq!(ours.iter().map(|one| even(one)).collect::<Vec<_>>(), theirs);
            for (setting, _) in settings {
                prop_assert_eq!(&parse(setting.to_string().as_bytes()).unwrap()[0].0, &setting);
            }
        }
    }
}
