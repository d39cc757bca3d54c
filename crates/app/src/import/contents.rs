//! Unpacking an upload, and reading what it holds.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    path::Path,
};

use workstead_core::import::{self, Found, LONE_FILE, Listing, Plan};
use workstead_files::{
    Files, Folder, Kind, RelPath, decoded,
    unpack::{self, Limits, Refusal},
};

use super::bad_import;
use crate::{Error, Result};

pub(super) const FILES: &str = "files";
/// It is written last, so an upload that has it is whole.
pub(super) const LINKS_OUT: &str = "links-out.json";

pub(super) struct Contents {
    pub files: Folder,
    pub found: Found,
    pub plan: Plan,
    pub links: Vec<String>,
    pub links_out: Vec<String>,
}

pub(super) fn unpack_into(folder: &Path, mut upload: File, limits: Limits) -> Result<(), Refusal> {
    let files = folder.join(FILES);
    fs::create_dir_all(&files)?;
    upload.rewind()?;
    let links_out = match unpack::to_folder(&mut upload, &files, limits) {
        Err(Refusal::NoArchive) => {
            upload.rewind()?;
            io::copy(&mut upload, &mut File::create(files.join(LONE_FILE))?)?;
            Vec::new()
        }
        unpacked => {
            let unpacked = unpacked?;
            let mut links_out: Vec<_> = unpacked.links_out.iter().map(|it| it.as_str().to_owned()).collect();
            links_out.extend(unpack_parts(&files, unpacked.bytes, limits)?);
            links_out
        }
    };
    Ok(fs::write(folder.join(LINKS_OUT), serde_json::json!(links_out).to_string())?)
}

/// Turns each zip that is a part of an export into a folder of its name, with all of them under one limit.
/// Returns the links that lead out of them.
fn unpack_parts(top: &Path, mut bytes: u64, limits: Limits) -> Result<Vec<String>, Refusal> {
    let survey = |at: &Path| Survey::of(at).map_err(|error| io::Error::other(error.detail));
    let Survey { files, listing, mut entries, .. } = survey(top)?;
    let mut links_out = Vec::new();
    for part in import::parts(listing, &|path| open_boxed(&files, path)) {
        // The listing holds no link, so this is inside.
        let path = top.join(&part);
        let zip = File::open(&path)?;
        fs::remove_file(&path)?;
        fs::create_dir(&path)?;
        bytes = bytes.saturating_sub(zip.metadata()?.len());
        let left = Limits {
            bytes: limits.bytes.saturating_sub(bytes),
            entries: limits.entries.saturating_sub(entries),
        };
        let unpacked = unpack::to_folder(zip, &path, left).map_err(|refusal| match refusal {
            Refusal::TooLarge(_) => Refusal::TooLarge(limits),
            Refusal::NoArchive => Refusal::Damaged(format!("{part} is no zip")),
            Refusal::Damaged(why) => Refusal::Damaged(format!("{part}: {why}")),
            other => other,
        })?;
        bytes += unpacked.bytes;
        entries += survey(&path)?.entries;
        links_out.extend(unpacked.links_out.iter().map(|link| format!("{part}/{}", link.as_str())));
    }
    Ok(links_out)
}

/// The names in a folder, at any depth.
struct Survey {
    files: Folder,
    listing: Listing,
    links: Vec<String>,
    entries: usize,
}

impl Survey {
    fn of(top: &Path) -> Result<Self> {
        let mut all =
            Self { files: Folder::open(top)?, listing: Listing::default(), links: Vec::new(), entries: 0 };
        let mut ahead = vec![RelPath::default()];
        while let Some(at) = ahead.pop() {
            for entry in all.files.list(&at)? {
                let path = RelPath::new(&format!("./{}/{}", at.as_str(), entry.name))?;
                all.entries += 1;
                match entry.kind {
                    Kind::File => all.listing.add_file(path.as_str()),
                    Kind::Folder => {
                        all.listing.add_folder(path.as_str());
                        ahead.push(path);
                    }
                    Kind::Link | Kind::Special => all.links.push(path.as_str().to_owned()),
                }
            }
        }
        all.links.sort_unstable();
        Ok(all)
    }
}

pub(super) fn read(folder: &Path) -> Result<Contents> {
    let Survey { files, listing, links, .. } = Survey::of(&folder.join(FILES))?;
    let open = |path: &str| open_boxed(&files, path);
    let found = import::detect(&listing, &open).map_err(bad_import)?;
    let plan = found.plan(listing, &open).map_err(bad_import)?;
    let links_out = serde_json::from_slice(&fs::read(folder.join(LINKS_OUT))?).map_err(Error::internal)?;
    Ok(Contents { files, found, plan, links, links_out })
}

fn open_boxed(files: &Folder, path: &str) -> Result<Box<dyn Read>, String> {
    Ok(Box::new(open_text(files, path)?))
}

pub(super) fn open_text(files: &Folder, path: &str) -> Result<impl Read + Send + use<>, String> {
    let content = RelPath::new(path).and_then(|path| files.read(&path));
    content.map(|content| decoded(content.reader)).map_err(|error| error.to_string())
}
