//! Finds git directories, and opens them without trusting what is in them.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use rustix::fs::{Mode, OFlags};

use super::Result;

/// For files that are read whole: pointers to other directories, and ignore rules.
const MAX_SMALL_FILE_BYTES: u64 = 16 << 20;
/// Git's own limit on object stores that borrow from each other.
const MAX_ALTERNATE_DEPTH: usize = 5;
/// The parts of a git directory, besides its top level, in which `gix` opens files.
const READ_FOLDERS: [&str; 5] = ["info", "logs", "objects", "refs", "worktrees"];
/// Settings by which a repository could point the reader elsewhere or exhaust its memory.
const FIXED_SETTINGS: [&str; 4] = [
    "core.useReplaceRefs=false",
    "gitoxide.core.indexFile=index",
    "gitoxide.core.shallowFile=shallow",
    "gitoxide.objects.allocLimit=1g",
];

/// Whether `dir` has a `.git`, sound or not. An empty one holds nothing, and git passes over it too.
pub fn is_checkout(dir: &Path) -> bool {
    let dot_git = dir.join(".git");
    dot_git.symlink_metadata().is_ok() && !fs::read_dir(dot_git).is_ok_and(|mut names| names.next().is_none())
}

/// Both paths are real. They differ for a linked worktree.
pub struct GitDir {
    /// Holds `HEAD` and the index.
    pub own: PathBuf,
    /// Holds the objects, branches and stashes.
    pub common: PathBuf,
}

impl GitDir {
    pub fn of_checkout(root: &Path) -> Result<Self> {
        let dot_git = root.join(".git");
        if dot_git.is_dir() {
            return Self::at(&dot_git);
        }
        let pointer = read_small(&dot_git)?.unwrap_or_default();
        Self::at(&resolve(root, pointer.strip_prefix(b"gitdir: ").ok_or("not a pointer to a git directory")?))
    }

    pub fn at(path: &Path) -> Result<Self> {
        let own = path.canonicalize()?;
        let common = match read_small(&own.join("commondir"))? {
            Some(pointer) => resolve(&own, &pointer).canonicalize()?,
            None => own.clone(),
        };
        Ok(Self { own, common })
    }

    pub fn is_linked(&self) -> bool {
        self.own != self.common
    }

    /// Reads no environment variable and follows no `include`, which could name any file.
    pub fn open(&self) -> Result<gix::Repository> {
        refuse_endless_files(&self.common, |name| READ_FOLDERS.iter().any(|folder| name == *folder))?;
        if self.is_linked() {
            refuse_endless_files(&self.own, |name| name == "refs")?;
        }
        check_alternates(&self.common.join("objects"), 0)?;

        // Full trust only keeps the settings of another user's repository from being left out.
        let mut repo = gix::open::Options::isolated()
            .with_enforced_trust(gix::sec::Trust::Full)
            .config_overrides(FIXED_SETTINGS)
            .open_path_as_is(true)
            .open(&self.own)?;
        repo.clear_namespace();
        // To `gix`, references that are kept any other way look like none at all.
        if repo.config_snapshot().string("extensions.refStorage").is_some_and(|format| format != "files") {
            return Err("references are not kept in files".into());
        }
        Ok(repo)
    }

    /// The git directories of the linked worktrees, whether or not their checkouts still exist.
    pub fn worktrees(&self) -> Result<Vec<Self>> {
        subfolders(&self.common.join("worktrees"))?.iter().map(|dir| Self::at(dir)).collect()
    }

    pub fn linked_checkout(&self) -> Option<PathBuf> {
        let dot_git = resolve(&self.own, &read_small(&self.own.join("gitdir")).ok()??);
        dot_git.parent()?.canonicalize().ok().filter(|root| is_checkout(root))
    }

    /// The git directories under `modules`, which outlive their submodules' checkouts.
    pub fn submodules(&self) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let mut waiting = subfolders(&self.own.join("modules"))?;
        while let Some(dir) = waiting.pop() {
            // A submodule's name may have slashes, so a folder here can be a mere step on the way.
            if ["HEAD", "config"].iter().any(|name| dir.join(name).metadata().is_ok_and(|it| !it.is_dir())) {
                found.push(dir);
            } else {
                waiting.extend(subfolders(&dir)?);
            }
        }
        Ok(found)
    }
}

/// Opens a regular file, and does not wait if it turns out to be a pipe.
pub fn open_regular(path: &Path) -> io::Result<fs::File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = fs::File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a regular file")) }
}

/// `None` if there is no such file.
pub fn read_small(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(file) = if_present(open_regular(path))? else { return Ok(None) };
    let mut bytes = Vec::new();
    if file.take(MAX_SMALL_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_SMALL_FILE_BYTES {
        return Err("file too large".into());
    }
    Ok(Some(bytes))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn resolve(base: &Path, line: &[u8]) -> PathBuf {
    base.join(OsStr::from_bytes(line.trim_ascii_end()))
}

fn subfolders(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in if_present(fs::read_dir(dir))?.into_iter().flatten() {
        let entry = entry?;
        found.extend(entry.file_type()?.is_dir().then(|| entry.path()));
    }
    Ok(found)
}

/// `gix` would wait for ever on a pipe, and read a device without end. A socket merely fails to open.
fn refuse_endless_files(dir: &Path, enter: fn(&OsStr) -> bool) -> Result<()> {
    let mut waiting = vec![(dir.to_owned(), enter)];
    while let Some((dir, enter)) = waiting.pop() {
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let listed = entry.file_type()?;
            let kind = if listed.is_symlink() {
                entry.path().metadata().map_or(listed, |target| target.file_type())
            } else {
                listed
            };
            if kind.is_fifo() || kind.is_char_device() || kind.is_block_device() {
                return Err("a pipe or device among git's files".into());
            }
            if kind.is_dir() && enter(&entry.file_name()) {
                if listed.is_symlink() {
                    return Err("a link in place of one of git's folders".into());
                }
                waiting.push((entry.path(), |_| true));
            }
        }
    }
    Ok(())
}

fn check_alternates(objects: &Path, depth: usize) -> Result<()> {
    let list = read_small(&objects.join("info/alternates"))?.unwrap_or_default();
    for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#")) {
        if depth == MAX_ALTERNATE_DEPTH {
            return Err("object stores nested too deeply".into());
        }
        let lender = resolve(objects, line);
        refuse_endless_files(&lender, |name| name.len() == 2 || name == "info" || name == "pack")?;
        check_alternates(&lender, depth + 1)?;
    }
    Ok(())
}
