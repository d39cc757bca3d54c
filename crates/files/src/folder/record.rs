//! Entering a change in the run's journal before it is made.

use std::io::{self, Read, Seek};
use std::path::Path;

use cap_std::fs::{Dir, File, MetadataExt};
use rustix::fs::OFlags;

use super::MODE_BITS;
use super::place::Place;
use crate::RelPath;
use crate::checkpoint::{Keep, MAX_FILE_BYTES, Skip, State, Step, contents, read_entry};

impl Place<'_> {
    /// `make` puts `new` under the name.
    pub fn replacing(&self, new: File, make: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let describe = |keep: Keep<'_>| {
            let (found, mut new, mut bytes) = (new.metadata()?, new, Vec::new());
            let after = if found.len() > MAX_FILE_BYTES {
                State::Skipped(Skip::Large)
            } else {
                new.rewind().and_then(|()| new.read_to_end(&mut bytes))?;
                State::File { mode: found.mode() & MODE_BITS, content: keep(&bytes)? }
            };
            Ok(vec![step(&self.path(), self.state(keep)?, after)])
        };
        self.recording(describe, make)
    }

    /// `make` removes what has the name, and all that is in it.
    pub fn removing(&self, make: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let describe = |keep: Keep<'_>| {
            let mut steps = vec![step(&self.path(), self.state(keep)?, State::Absent)];
            if steps[0].before.is_folder() {
                let dir = Dir::from_std_file(self.open(&self.name, OFlags::RDONLY | OFlags::DIRECTORY)?);
                let inside = contents(self.folder, dir, RelPath::default().join(&steps[0].path), keep)?;
                steps.extend(inside.into_iter().map(|(path, before)| Step {
                    path,
                    before,
                    after: State::Absent,
                }));
            }
            Ok(steps)
        };
        self.recording(describe, make)
    }

    /// `make` makes a folder at `path`.
    pub fn making(&self, path: &Path, make: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        self.recording(|_| Ok(vec![step(path, State::Absent, State::NEW_FOLDER)]), make)
    }

    /// What has the name now.
    pub fn state(&self, keep: Keep<'_>) -> io::Result<State> {
        let found = self.metadata(&self.name)?;
        found.map_or(Ok(State::Absent), |found| read_entry(self.parent(), &self.name, &found, keep))
    }

    fn recording(
        &self,
        describe: impl FnOnce(Keep<'_>) -> io::Result<Vec<Step>>,
        make: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        match &self.folder.recorder {
            Some(recorder) => recorder.record(describe, make),
            None => make(),
        }
    }
}

fn step(path: &Path, before: State, after: State) -> Step {
    let after = if path.to_str().is_some() { after } else { State::Skipped(Skip::Unreadable) };
    Step { path: path.to_string_lossy().into(), before, after }
}
