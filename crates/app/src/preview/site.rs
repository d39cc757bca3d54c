//! The files of a site in a working folder or a snapshot, and whether those that it loaded have changed.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use bytes::Bytes;
use futures::Stream;
use parking_lot::Mutex;
use workstead_core::publish::{reroot, screen::WELL_KNOWN};
use workstead_files::{Content, Error as FileError, Files, Folder, RelPath};

use crate::{Error, Result, blocking};

const INDEX: &str = "index.html";
/// Where tools put a finished site. Its pages mean this folder by `/`, whatever lies above it.
const BUILD_FOLDERS: [&str; 7] = ["_site", "build", "dist", "out", "public", "site", "www"];
/// A change to a file that was loaded after so many others goes unseen.
const MAX_WATCHED: usize = 2000;
const CHUNK_BYTES: usize = 256 * 1024;
/// The files whose paths are moved with their site, if they are no larger than this.
const REROOTED: [&str; 6] = ["css", "htm", "html", "js", "mjs", "webmanifest"];
const MAX_REROOTED_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Site {
    /// The working folder's real path.
    pub(super) folder: PathBuf,
    pub(super) root: RelPath,
    pub(super) loaded: Arc<Mutex<Loaded>>,
    /// The path at which its `/` is served, if its files are to be told so.
    pub(super) moved_to: Option<String>,
}

/// What has been asked for since the version last rose, also in vain, and how it was then.
#[derive(Default)]
pub(super) struct Loaded {
    version: u64,
    files: BTreeMap<RelPath, Stamp>,
}

/// `None` for what is not a file.
type Stamp = Option<(u64, SystemTime)>;

pub enum Found {
    File(SiteFile),
    /// It was named without its last slash, which its page's relative links need.
    Folder,
}

pub struct SiteFile {
    pub name: String,
    content: Content,
}

/// The root of the site that a page belongs to, and the page's address in it.
pub(super) fn around(folder: &Path, path: &str) -> Result<(RelPath, String)> {
    let refused = |error| Error::of_file(path, error);
    let (files, page) = (Folder::open(folder)?, RelPath::new(path).map_err(refused)?);
    if is_hidden(Path::new(page.as_str())) {
        return Err(Error::invalid("bad-file", "A preview shows nothing whose name starts with a dot."));
    }
    files.read(&page).map_err(refused)?;

    let names: Vec<_> = page.as_str().split('/').collect();
    let (parent, above) = (names.len() - 1, |depth: usize| names[..depth].join("/"));
    let has_index = |depth| within(&above(depth), INDEX).is_ok_and(|index| files.read(&index).is_ok());
    let depth = (1..=parent)
        .rfind(|depth| BUILD_FOLDERS.contains(&names[depth - 1]))
        .or_else(|| (0..=parent).find(|depth| has_index(*depth)))
        .unwrap_or(parent);
    // Routers in pages expect the address of the folder.
    let last = if page.name() == INDEX { "" } else { page.name() };
    Ok((RelPath::new(&above(depth))?, [&names[depth..parent], &[last]].concat().join("/")))
}

impl Site {
    pub(crate) fn published(folder: PathBuf, moved_to: Option<&str>) -> Self {
        Self { folder, root: RelPath::default(), loaded: Arc::default(), moved_to: moved_to.map(Into::into) }
    }

    /// `path` starts with a slash. A page that `is_navigation` goes to may be a route of the site's own.
    pub async fn find(&self, path: &str, is_navigation: bool) -> Result<Found> {
        let (site, path) = (self.clone(), path.to_owned());
        blocking(move || {
            let files = Folder::open(&site.folder)?;
            let missing = || Error::not_found(format_args!("file \"{path}\" in this site"));
            let asked = within("", &path).ok().filter(|asked| !is_hidden(Path::new(asked.as_str())));
            let asked = asked.ok_or_else(missing)?;
            let (name, is_folder) = (asked.as_str(), path.ends_with('/'));

            let mut candidates = vec![if is_folder { format!("{name}/{INDEX}") } else { name.into() }];
            if is_navigation && !asked.name().contains('.') {
                candidates.extend([format!("{name}.html"), INDEX.into()]);
            }
            for name in candidates {
                match site.open(&files, &name) {
                    Ok(content) => return site.moved(&files, SiteFile { name, content }).map(Found::File),
                    Err(FileError::IsFolder) if !is_folder => return Ok(Found::Folder),
                    Err(_) => {}
                }
            }
            Err(missing())
        })
        .await
    }

    /// Rises whenever a file that was loaded has changed.
    pub async fn version(&self) -> Result<u64> {
        let site = self.clone();
        blocking(move || {
            let (files, mut loaded) = (Folder::open(&site.folder)?, site.loaded.lock());
            if loaded.files.iter().any(|(path, was)| stamp(files.read(path).as_ref()) != *was) {
                *loaded = Loaded { version: loaded.version + 1, ..Loaded::default() };
            }
            Ok(loaded.version)
        })
        .await
    }

    fn moved(&self, files: &Folder, mut file: SiteFile) -> Result<SiteFile> {
        let is_text = file.name.rsplit_once('.').is_some_and(|(_, extension)| REROOTED.contains(&extension));
        if let Some(root) =
            self.moved_to.as_ref().filter(|_| is_text && file.size() <= MAX_REROOTED_BYTES as u64)
        {
            let text = file.content.read_up_to(MAX_REROOTED_BYTES)?;
            let text = reroot(&text, root, |path| self.open(files, path).is_ok()).into_owned();
            (file.content.size, file.content.reader) = (text.len() as u64, Box::new(io::Cursor::new(text)));
        }
        Ok(file)
    }

    fn open(&self, files: &Folder, name: &str) -> Result<Content, FileError> {
        let path = within(self.root.as_str(), name)?;
        let (opened, mut loaded) = (files.read(&path), self.loaded.lock());
        if loaded.files.len() < MAX_WATCHED {
            loaded.files.entry(path.clone()).or_insert(stamp(opened.as_ref()));
        }
        drop(loaded);
        // `files` keeps a link inside the working folder, but it could still lead to `.env`.
        let real = self.folder.join(path.as_str()).canonicalize()?;
        match real.strip_prefix(self.folder.join(self.root.as_str())) {
            Ok(inside) if !is_hidden(inside) => opened,
            _ => Err(FileError::Outside),
        }
    }
}

impl SiteFile {
    pub fn size(&self) -> u64 {
        self.content.size
    }

    pub fn bytes(self, range: Range<u64>) -> impl Stream<Item = Result<Bytes>> {
        let mut content = self.content;
        async_stream::try_stream! {
            content = blocking(move || {
                io::copy(&mut content.reader.by_ref().take(range.start), &mut io::sink())?;
                Ok(Content { reader: Box::new(content.reader.take(range.end - range.start)), ..content })
            })
            .await?;
            loop {
                let (chunk, rest) = blocking(move || Ok((content.read_up_to(CHUNK_BYTES)?, content))).await?;
                let is_last = chunk.len() < CHUNK_BYTES;
                yield chunk.into();
                if is_last {
                    break;
                }
                content = rest;
            }
        }
    }
}

fn within(folder: &str, path: &str) -> Result<RelPath, FileError> {
    RelPath::new(&format!("./{folder}/{path}"))
}

fn is_hidden(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b".") && name != WELL_KNOWN)
}

fn stamp(opened: Result<&Content, &FileError>) -> Stamp {
    opened.ok().map(|content| (content.size, content.modified))
}
