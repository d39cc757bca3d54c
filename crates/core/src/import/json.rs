//! JSON that another program wrote: keys in any casing, values that may be absent, and lists too long to hold.

use std::{
    io::{self, BufRead, BufReader, Read},
    sync::LazyLock,
};

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

/// For one chat or one project.
const MAX_RECORD_BYTES: u64 = 128 << 20;
/// As seconds this lies three thousand years ahead, and as milliseconds in 1973.
const LEAST_MILLISECONDS: f64 = 1e11;

/// A value that reads as empty wherever it is absent or of another type.
#[derive(Clone, Copy)]
pub(super) struct Json<'a>(pub &'a Value);

impl<'a> Json<'a> {
    /// `created_at` also finds `createdAt` and `Created-At`.
    pub fn get(self, key: &str) -> Self {
        let find = || self.entries().find(|(name, _)| letters(name).eq(letters(key))).map(|(_, value)| value);
        self.0.get(key).map(Self).or_else(find).unwrap_or(Self(&Value::Null))
    }

    pub fn has(self, key: &str) -> bool {
        !self.get(key).0.is_null()
    }

    pub fn text(self) -> &'a str {
        self.0.as_str().unwrap_or_default()
    }

    /// The first of these fields that holds any text.
    pub fn first_text(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().map(|key| self.get(key).text().trim()).find(|text| !text.is_empty())
    }

    pub fn is(self, word: &str) -> bool {
        self.text().trim().eq_ignore_ascii_case(word)
    }

    pub fn is_true(self) -> bool {
        self.0.as_bool() == Some(true) || self.is("true")
    }

    pub fn list(self) -> impl DoubleEndedIterator<Item = Self> {
        self.0.as_array().into_iter().flatten().map(Self)
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.0.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), Self(value)))
    }

    /// From RFC 3339, in UTC if it names no zone, or from seconds or milliseconds since 1970.
    pub fn time(self) -> Option<Timestamp> {
        let text = self.text().trim();
        let millis = if let Some(number) = self.0.as_f64().or_else(|| text.parse().ok()) {
            #[allow(clippy::cast_possible_truncation, reason = "it saturates, and is then out of range")]
            let millis = if number < LEAST_MILLISECONDS { number * 1000.0 } else { number }.round() as i64;
            millis
        } else {
            let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
            text.parse::<Timestamp>().ok().or_else(in_utc)?.as_millisecond()
        };
        Timestamp::from_millisecond(millis).ok().filter(|_| millis > 0)
    }
}

pub(super) fn letters(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

/// The objects in a file, with only one in memory at a time. It holds a list or an object, or several that were joined.
pub struct Records<R> {
    reader: BufReader<R>,
    count: usize,
    /// Unknown before the first sign.
    is_in_list: Option<bool>,
    is_over: bool,
}

impl<R: Read> Records<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 << 10, reader),
            count: 0,
            is_in_list: None,
            is_over: false,
        }
    }

    fn read(&mut self) -> io::Result<Option<Value>> {
        loop {
            match (self.is_in_list, self.reader.fill_buf()?.first().copied()) {
                (_, Some(b'{')) => break,
                (Some(false), None) => return Ok(None),
                (_, None) => return Err(io::Error::other("it ends too soon")),
                (_, Some(blank)) if blank.is_ascii_whitespace() => {}
                (None | Some(false), Some(b'[')) => self.is_in_list = Some(true),
                (Some(true), Some(b',')) => {}
                (Some(true), Some(b']')) => self.is_in_list = Some(false),
                (Some(true), _) => return Err(io::Error::other("an entry is no JSON object")),
                _ => return Err(io::Error::other("it is no JSON list or object")),
            }
            self.reader.consume(1);
        }
        self.is_in_list.get_or_insert(false);
        let mut limited = self.reader.by_ref().take(MAX_RECORD_BYTES);
        let raw = Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut limited));
        let raw = raw.map_err(|error| match limited.limit() {
            0 => io::Error::other(format!("an entry is over {} MB", MAX_RECORD_BYTES >> 20)),
            _ => error.into(),
        })?;
        self.count += 1;
        let value = serde_json::from_str(raw.get());
        Ok(Some(value.or_else(|_| serde_json::from_str(&without_half_pairs(raw.get())))?))
    }
}

impl<R: Read> Iterator for Records<R> {
    /// An error says why the file cannot be read, and is the last.
    type Item = Result<Value, String>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let record = self.read().transpose();
        self.is_over |= !matches!(record, Some(Ok(_)));
        let place = |error| match self.count {
            0 => format!("{error}"),
            count => format!("after entry {count}, {error}"),
        };
        Some(record?.map_err(place))
    }
}

/// JavaScript writes half of an emoji where it has cut a text short, and that is no character.
fn without_half_pairs(json: &str) -> String {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(?<half>\\ud[89a-f]..)").ok());
    let mend = |found: &Captures<'_>| found.name("half").map_or(&found[0], |_| "\u{fffd}").to_owned();
    ESCAPES.as_ref().map_or(json.into(), |escapes| escapes.replace_all(json, mend).into())
}
