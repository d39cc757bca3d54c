//! Changes that are no run's, such as a person's save. A command under way must not be credited with them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io;
use std::time::SystemTime;

use super::history::{Record, Step, Tree, parents};
use super::log::{Log, hash, open_private};
use super::scan::contents;
use super::state::State;
use super::{Checkpoints, now};
use crate::{Folder, RelPath};

impl Checkpoints {
    /// Runs `change`, which changes `paths` in the working folder of `owner`, or what is in or above them. If a
    /// command is under way there, this leaves a journal of hashes for it to find, as another run would.
    pub fn unclaimed<T, E: From<io::Error>>(
        &self,
        owner: &str,
        folder: &Folder,
        paths: &[RelPath],
        change: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let commands = self.commands(owner)?;
        match commands.try_lock() {
            // None is, and none starts until this is done.
            Ok(()) => return change(),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        // No scan may fall between the change and its record.
        let baseline = open_private(&self.baseline(folder, owner))?;
        baseline.lock()?;
        let (at, before) = (now(), states(folder, paths));
        let outcome = change();
        let after = states(folder, paths);

        let step = |path: &String| {
            let [before, after] = [&before, &after].map(|side| side.get(path).copied().unwrap_or_default());
            (before != after).then(|| Step { path: path.clone(), before, after })
        };
        let steps = before.keys().chain(after.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(step);
        let record =
            Record::Unclaimed(at, Tree { prefix: String::new(), owner: owner.into() }, steps.collect());
        // The change is made, so a full disk must not report it as failed.
        let _ = Log::open(&self.0.join(format!("{owner}.{}", at.as_nanos()))).and_then(|mut log| {
            log.append(&record)?;
            log.sync()
        });
        outcome
    }

    /// Says that a command is under way, until the file is closed or the process dies.
    pub(super) fn note_command(&self, owner: &str) -> io::Result<File> {
        let commands = self.commands(owner)?;
        commands.lock_shared()?;
        commands.set_modified(SystemTime::now())?;
        Ok(commands)
    }

    fn commands(&self, owner: &str) -> io::Result<File> {
        open_private(&self.0.join(format!("{owner}.commands")))
    }
}

/// Those of the paths, of all in them, and of the folders on the way. What cannot be looked at is left out.
fn states(folder: &Folder, paths: &[RelPath]) -> BTreeMap<String, State> {
    let (mut states, keep) = (BTreeMap::new(), |bytes: &[u8]| Ok(hash(bytes)));
    // A save goes through links, and a scan knows its file by the real name.
    let real = paths.iter().flat_map(|path| folder.real_names(path));
    for path in real.collect::<BTreeSet<_>>() {
        if states.contains_key(path.as_str()) {
            continue;
        }
        for name in parents(path.as_str()).chain([path.as_str()]) {
            if let Ok((state, _)) = folder.look(&RelPath::default().join(name), keep) {
                states.insert(name.to_owned(), state);
            }
        }
        if states.get(path.as_str()).is_some_and(|state| state.is_folder()) {
            let inside =
                folder.root.open_dir(path.as_path()).and_then(|dir| contents(folder, dir, path, &keep));
            states.extend(inside.unwrap_or_default());
        }
    }
    states
}
