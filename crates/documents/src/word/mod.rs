//! Word files, as text in the manner of Markdown.

mod lists;
mod styles;
mod writer;

use std::collections::HashMap;
use std::io::Cursor;

use cfb::CompoundFile;

use self::lists::Lists;
use self::styles::Styles;
use self::writer::Writer;
use crate::package::{Element, Package, parse};
use crate::{Error, Section};

/// What stands for a part that a file lacks.
const EMPTY_PART: &str = "<empty/>";

pub(crate) fn section(bytes: &[u8]) -> Result<Section, Error> {
    if let Ok(container) = CompoundFile::open(Cursor::new(bytes)) {
        return Err(match ["EncryptedPackage", "WordDocument"].map(|stream| container.exists(stream)) {
            [true, _] => Error::PasswordProtected,
            [_, true] => Error::OldWord,
            _ => Error::Damaged,
        });
    }
    let mut package = Package::open(bytes)?;
    let main = Relations::of(&mut package, "")?.paths("officeDocument").next().ok_or(Error::Damaged)?;
    let relations = Relations::of(&mut package, &main)?;
    let body = package.part(&main)?.ok_or(Error::Damaged)?;
    let mut parts = |role| -> Result<Vec<String>, Error> {
        relations.paths(role).filter_map(|path| package.part(&path).transpose()).collect()
    };
    let (styles, numbering) = (parts("styles")?.pop(), parts("numbering")?.pop());
    let styles = parse(styles.as_deref().unwrap_or(EMPTY_PART))?;
    let numbering = parse(numbering.as_deref().unwrap_or(EMPTY_PART))?;

    let mut writer = Writer::new(Styles::new(&styles), Lists::new(&numbering), relations.links());
    writer.body(parse(&body)?.root_element().child("body").ok_or(Error::Damaged)?);
    for role in ["footnotes", "endnotes", "comments"] {
        for part in parts(role)? {
            writer.notes(parse(&part)?.root_element());
        }
    }
    for role in ["header", "footer"] {
        for part in parts(role)? {
            writer.margin(role, parse(&part)?.root_element());
        }
    }
    Ok(Section { label: String::new(), text: writer.finish() })
}

/// The other parts and the web addresses that a part refers to.
struct Relations {
    /// The part's folder, with its slash.
    folder: String,
    all: Vec<Relation>,
}

struct Relation {
    id: String,
    role: String,
    target: String,
}

impl Relations {
    fn of(package: &mut Package<'_>, path: &str) -> Result<Self, Error> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let xml = package.part(&format!("{folder}_rels/{name}.rels"))?;
        let xml = parse(xml.as_deref().unwrap_or(EMPTY_PART))?;
        let all = xml.root_element().children().filter_map(|node| {
            let role = node.get("Type")?.rsplit('/').next()?;
            Some(Relation {
                id: node.get("Id")?.into(),
                role: role.into(),
                target: node.get("Target")?.into(),
            })
        });
        Ok(Self { folder: folder.into(), all: all.collect() })
    }

    fn with_role(&self, role: &'static str) -> impl Iterator<Item = &Relation> {
        self.all.iter().filter(move |relation| relation.role == role)
    }

    fn paths(&self, role: &'static str) -> impl Iterator<Item = String> {
        self.with_role(role).map(|Relation { target, .. }| {
            target.strip_prefix('/').map_or_else(|| format!("{}{target}", self.folder), str::to_owned)
        })
    }

    /// Web addresses by id.
    fn links(&self) -> HashMap<&str, &str> {
        self.with_role("hyperlink").map(|link| (link.id.as_str(), link.target.as_str())).collect()
    }
}
