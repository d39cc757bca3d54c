//! The files of an unpacked archive. All of it blocks.

use std::{
    fmt::Display,
    fs,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};
use workstead_core::archive::{self, FORMAT, Manifest};
use workstead_files::{
    Content, Files, Folder, Kind, RelPath, decoded,
    portable::{self, Walked},
    unpack::{Filling, Item, Refusal},
};
use workstead_sandbox::ENTRY_BYTES;

use crate::{
    Error, Result,
    archive::{WHOLE, is_made_anew},
    now, tree,
};

const MAX_TEXT_BYTES: usize = 32 << 20;
/// For one chat's log, or the memory.
const MAX_LINES_BYTES: u64 = 512 << 20;
/// How far another machine's clock may be ahead.
const SKEW: SignedDuration = SignedDuration::from_hours(24);
const TOP: [&str; 12] = [
    archive::AGENTS,
    archive::CHATS,
    archive::FOLDER,
    archive::GALLERY,
    archive::KEPT,
    archive::LEFT_OUT,
    "library",
    archive::MANIFEST,
    archive::MEMORY,
    archive::PROCESS,
    archive::ROUTINES,
    archive::SKILLS,
];

#[derive(Clone)]
pub(super) struct Source {
    path: PathBuf,
    pub files: Folder,
}

#[derive(Default)]
pub(super) struct Survey {
    /// Of all that would be read.
    pub digest: String,
    /// In the folder and under `project:/`.
    pub files: usize,
    /// The room that all takes on a disk.
    pub bytes: u64,
    /// Paths, and why.
    pub left_out: Vec<(String, String)>,
}

pub(super) fn bad(path: &str, why: impl Display) -> Error {
    let why = why.to_string();
    Error::invalid(
        "bad-archive",
        format!("The archive's {path}: {}. Nothing was imported.", why.trim_end_matches('.')),
    )
}

/// As the store keeps it, and never so late that it would stay the newest for good.
pub(super) fn past(time: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(time.as_millisecond().clamp(0, (now() + SKEW).as_millisecond()))
        .unwrap_or_default()
}

impl Source {
    pub fn open(path: PathBuf) -> Result<Self> {
        Ok(Self { files: Folder::open(&path)?, path })
    }

    pub fn manifest(&self) -> Result<Manifest> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            format: u64,
        }
        let Versioned { format } = self.required(archive::MANIFEST)?;
        if format > FORMAT {
            let detail = format!(
                "This archive has format {format}, and this Workstead reads up to format {FORMAT}. Upgrade it to import the archive."
            );
            return Err(Error::invalid("newer-archive", detail));
        }
        self.required(archive::MANIFEST)
    }

    /// Links stand only among the project's own files, so nothing else is read more often than it is counted.
    pub fn survey(&self) -> Result<Survey> {
        let (mut survey, mut digest) = (Survey::default(), Hashing(Sha256::new()));
        let mut entries = self.files.list(&RelPath::default())?;
        entries.retain(|entry| !portable::is_litter(&entry.name));
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for entry in entries {
            let (top, mut link) = (&*entry.name, (entry.kind == Kind::Link).then(|| entry.name.clone()));
            let is_tree = [archive::FOLDER, archive::KEPT].contains(&top);
            let mut see = |path: &str, item: Item<'_>| {
                survey.files += usize::from(is_tree && !matches!(item, Item::Folder));
                let (size, mark) = match item {
                    Item::Folder => (0, String::new()),
                    Item::Link(target) => {
                        link = link.take().or_else(|| (!is_tree).then(|| format!("{top}/{path}")));
                        (0, target)
                    }
                    Item::File { mode, content, .. } => {
                        (io::copy(content, &mut digest)?, (mode & 0o100).to_string())
                    }
                };
                survey.bytes += size.max(ENTRY_BYTES);
                digest.0.update(format!("\0{top}/{path}\0{mark}\0{size}\0"));
                Ok(())
            };
            match entry.kind {
                _ if !TOP.contains(&top) => {
                    survey.left_out.push((top.into(), "It is no part of a project's archive".into()));
                    continue;
                }
                Kind::Folder => {
                    let Walked { left_out, .. } =
                        portable::walk(&Folder::open(&self.path.join(top))?, WHOLE, &mut |path, item| {
                            see(path.as_str(), item)
                        })?;
                    survey.left_out.extend(
                        left_out.into_iter().map(|(path, why)| (format!("{top}/{}", path.as_str()), why)),
                    );
                }
                Kind::File if top != archive::LEFT_OUT => {
                    let Content { size, mut reader, .. } = self.read(top)?;
                    see("", Item::File { mode: 0, modified: None, size, content: &mut reader })?;
                }
                _ => {}
            }
            if let Some(link) = link {
                return Err(bad(&link, "it is a link. Put what it leads to in its place"));
            }
        }
        Ok(Survey { digest: hex::encode(digest.0.finalize()), ..survey })
    }

    /// Copies one of its two trees to a folder, which is made.
    pub fn copy(&self, top: &str, to: &Path) -> Result<()> {
        fs::create_dir_all(to)?;
        let Some(from) = tree::present(Folder::open(&self.path.join(top)))? else { return Ok(()) };
        let mut filling = Filling::new(to)?;
        portable::walk(&from, WHOLE, &mut |path, item| {
            // A link in the place of the assets would have the chats' attachments land elsewhere.
            if top == archive::KEPT && is_made_anew(&path) {
                return Ok(());
            }
            // Git needs these even when they are empty, and a browser or a zip may have dropped them then.
            if matches!(item, Item::Folder) && path.name() == ".git" {
                for name in ["objects", "refs"] {
                    let needed =
                        RelPath::new(&format!("{}/{name}", path.as_str())).map_err(io::Error::other)?;
                    filling.put(needed, Item::Folder).map_err(unwritten)?;
                }
            }
            filling.put(path, item).map_err(unwritten)
        })?;
        Ok(filling.finish().map(drop).map_err(unwritten)?)
    }

    pub fn read(&self, path: &str) -> Result<Content> {
        RelPath::new(path).and_then(|path| self.files.read(&path)).map_err(|why| bad(path, why))
    }

    /// The names of the folders in one, in order.
    pub fn folders(&self, path: &str) -> Result<Vec<String>> {
        let entries = tree::present(self.files.list(&RelPath::new(path)?)).map_err(|why| bad(path, why))?;
        let folders = entries
            .into_iter()
            .flatten()
            .filter(|it| it.kind == Kind::Folder && !portable::is_litter(&it.name));
        let mut names: Vec<_> = folders.map(|entry| entry.name).collect();
        names.sort_unstable();
        Ok(names)
    }

    pub fn text(&self, path: &str) -> Result<Option<String>> {
        match self.files.read_text(path, MAX_TEXT_BYTES).map_err(|why| bad(path, why))? {
            Some(text) if text.truncated => {
                Err(bad(path, format_args!("it is over {} MB", MAX_TEXT_BYTES >> 20)))
            }
            text => Ok(text.map(|text| text.text)),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        self.text(path)?.map(|text| parse(&text).map_err(|why| bad(path, why))).transpose()
    }

    pub fn required<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.json(path)?.ok_or_else(|| bad(path, "it is missing"))
    }

    /// A value for each line that is not blank, and none if there is no such file.
    pub fn lines<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let found = tree::present(self.files.read(&RelPath::new(path)?)).map_err(|why| bad(path, why))?;
        let Some(Content { size, reader, .. }) = found else { return Ok(Vec::new()) };
        if size > MAX_LINES_BYTES {
            return Err(bad(path, format_args!("it is over {} MB", MAX_LINES_BYTES >> 20)));
        }
        let mut values = Vec::new();
        for (number, line) in (1..).zip(BufReader::new(decoded(reader)).lines()) {
            let at = |why: &dyn Display| bad(&format!("{path}, line {number}"), why);
            let line = line.map_err(|why| at(&why))?;
            if !line.trim().is_empty() {
                values.push(parse(&line).map_err(|why| at(&why))?);
            }
        }
        Ok(values)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    archive::typed(serde_json::from_str::<Value>(text)?)
}

/// What has been unpacked once can fail only for the disk's reasons.
fn unwritten(refusal: Refusal) -> io::Error {
    if let Refusal::Io(error) = refusal { error } else { io::Error::other(refusal) }
}

struct Hashing(Sha256);

impl io::Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
