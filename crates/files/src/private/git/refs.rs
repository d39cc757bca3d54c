//! Reading, making and removing branches, as the plain files that they are.

use std::collections::BTreeMap;
use std::io::Write;

use cap_std::fs::OpenOptions;
use gix::ObjectId;

use super::{Branch, Repository};
use crate::private::put;
use crate::{Error, Files, Kind, RelPath};

pub const BRANCHES: &str = "refs/heads/";
const REMOTES: &str = "refs/remotes/";
const PACKED: &str = "packed-refs";
const MAX_TEXT_BYTES: usize = 64 << 20;

/// The commits of `HEAD`, and of branches by their full names, those of remotes too.
pub type Heads = BTreeMap<String, String>;

impl Repository {
    pub(crate) fn heads(&self) -> Heads {
        let packed = self.text(PACKED);
        let packed = packed.lines().filter_map(|line| line.split_once(' '));
        let packed = packed.filter(|(_, name)| name.starts_with(BRANCHES) || name.starts_with(REMOTES));
        let mut heads: Heads = packed.map(|(id, name)| (name.into(), id.into())).collect();
        let mut waiting = vec![BRANCHES.to_owned(), REMOTES.to_owned()];
        while let Some(folder) = waiting.pop() {
            for entry in RelPath::new(&folder).and_then(|path| self.0.list(&path)).unwrap_or_default() {
                let name = format!("{folder}{}", entry.name);
                match entry.kind {
                    Kind::Folder => waiting.push(name + "/"),
                    Kind::File => drop(heads.insert(name.clone(), self.line(&name))),
                    Kind::Link | Kind::Special => {}
                }
            }
        }
        let head = self.line("HEAD");
        let head = head.strip_prefix("ref: ").map_or(Some(&head), |name| heads.get(name)).cloned();
        heads.extend(head.map(|id| ("HEAD".into(), id)));
        heads.retain(|_, id| id.parse::<ObjectId>().is_ok());
        heads
    }

    /// Under `name`, or if that is another commit's, under a numbered one. No branch is ever moved.
    pub(super) fn add_branch(&self, name: &str, commit: &str) -> Result<Branch, Error> {
        let heads = self.heads();
        let is_below =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|it| it.starts_with('/'));
        // A branch is a file, so none can lie below another.
        let is_blocked = heads.keys().any(|other| is_below(&format!("{BRANCHES}{name}"), other));
        let stem = if is_blocked { name.replace('/', "-") } else { name.to_owned() };
        let mut name = stem.clone();
        for number in 2.. {
            let full = format!("{BRANCHES}{name}");
            gix::validate::reference::name(full.as_str().into())
                .map_err(|_| Error::Declined(format!("\"{name}\" cannot be the name of a branch")))?;
            if heads.get(&full).is_some_and(|id| id == commit) {
                break;
            }
            if !heads.keys().any(|other| *other == full || is_below(other, &full))
                && !self.0.root.is_file(&full)
            {
                put(&self.0.root, full.as_ref(), format!("{commit}\n").as_bytes())?;
                break;
            }
            name = format!("{stem}-{number}");
        }
        Ok(Branch { name, commit: commit.into() })
    }

    /// False if it is left alone, as somebody has committed on it or has it checked out. Its commits stay until
    /// git collects them.
    pub fn remove_branch(&self, branch: &Branch) -> Result<bool, Error> {
        let full = format!("{BRANCHES}{}", branch.name);
        let Some(commit) = self.heads().remove(&full) else { return Ok(true) };
        let worktrees = self.0.list(&RelPath::new("worktrees")?).unwrap_or_default();
        let mut heads =
            worktrees.iter().map(|it| format!("worktrees/{}/HEAD", it.name)).chain(["HEAD".into()]);
        if commit != branch.commit || heads.any(|head| self.line(&head) == format!("ref: {full}")) {
            return Ok(false);
        }
        self.unpack(&full)?;
        for path in [format!("logs/{full}"), full.clone()] {
            // Either may not exist.
            let _ = self.0.root.remove_file(path);
        }
        Ok(!self.0.root.exists(full))
    }

    /// Takes a branch out of the file that git gathers them in, under git's own lock.
    fn unpack(&self, full: &str) -> Result<(), Error> {
        let is_its = |line: &&str| line.trim_end().split_once(' ').is_some_and(|(_, name)| name == full);
        if !self.text(PACKED).lines().any(|line| is_its(&line)) {
            return Ok(());
        }
        let (root, lock) = (&self.0.root, format!("{PACKED}.lock"));
        let mut file = root
            .open_with(&lock, OpenOptions::new().write(true).create_new(true))
            .map_err(|_| Error::Locked)?;
        let mut replace = || {
            let old = self.bytes(PACKED)?;
            for line in old.split_inclusive(|byte| *byte == b'\n') {
                if !str::from_utf8(line).is_ok_and(|line| is_its(&line)) {
                    file.write_all(line)?;
                }
            }
            file.sync_all()?;
            Ok(root.rename(&lock, root, PACKED)?)
        };
        replace().inspect_err(|_| drop(root.remove_file(&lock)))
    }

    /// Empty if the file cannot be read.
    pub(super) fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(&self.bytes(path).unwrap_or_default()).into()
    }

    fn line(&self, path: &str) -> String {
        self.text(path).trim_end().into()
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, Error> {
        let mut content = self.0.read(&RelPath::new(path)?)?;
        if content.size > MAX_TEXT_BYTES as u64 {
            return Err(Error::Declined(format!("git's {path} is too large")));
        }
        Ok(content.read_up_to(MAX_TEXT_BYTES)?)
    }
}
