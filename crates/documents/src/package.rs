//! The zip archives of XML parts that office programs save.

use std::io::{Cursor, Read};

use roxmltree::{Document, Node};
use zip::ZipArchive;
use zip::result::ZipError;

use crate::Error;

/// A larger part would not fit in memory once parsed.
const MAX_PART_BYTES: u64 = 256 << 20;

pub(crate) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        ZipArchive::new(Cursor::new(bytes)).map(Self).map_err(|_| Error::Damaged)
    }

    /// The text of the part at `path`, if there is one.
    pub fn part(&mut self, path: &str) -> Result<Option<String>, Error> {
        let file = match self.0.by_name(path) {
            Ok(file) if file.size() > MAX_PART_BYTES => return Err(Error::TooMuchMemory),
            Ok(file) => file,
            Err(ZipError::FileNotFound) => return Ok(None),
            Err(_) => return Err(Error::Damaged),
        };
        let mut bytes = Vec::new();
        file.take(MAX_PART_BYTES).read_to_end(&mut bytes).map_err(|_| Error::Damaged)?;
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }
}

pub(crate) fn parse(xml: &str) -> Result<Document<'_>, Error> {
    Document::parse(xml).map_err(|_| Error::Damaged)
}

/// Look-ups by local name, since each format has several versions of its namespaces.
pub(crate) trait Element<'a>: Sized {
    fn name(self) -> &'a str;
    fn get(self, attribute: &str) -> Option<&'a str>;
    fn all(self, name: &'static str) -> impl Iterator<Item = Self>;

    fn child(self, name: &'static str) -> Option<Self> {
        self.all(name).next()
    }

    /// The `val` of a child, which is how Word stores a property.
    fn property(self, name: &'static str) -> Option<&'a str> {
        self.child(name)?.get("val")
    }
}

impl<'a> Element<'a> for Node<'a, '_> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|found| found.name() == attribute).map(|found| found.value())
    }

    fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }
}

/// A table's cell, as it stands in a row that is one line with ` | ` between cells.
pub(crate) fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}
