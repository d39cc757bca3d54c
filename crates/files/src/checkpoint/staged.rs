//! Many changes that are made together or not at all. They enter a journal as if undone, and a redo makes them.

use std::{fs, slice};

use super::history::{Record, Step};
use super::journal::{Journal, Recorder};
use super::log::Hash;
use super::undo::{Direction, UndoError};
use crate::Folder;

impl Recorder {
    /// Does nothing if the journal has changes already.
    pub fn stage(
        &self,
        steps: Vec<Step>,
        content: impl Fn(&Hash) -> Result<Vec<u8>, UndoError>,
    ) -> Result<(), UndoError> {
        let mut turn = self.journal.turn()?;
        if turn.book.history.run.is_empty() {
            for hash in
                steps.iter().flat_map(|step| [step.before, step.after]).filter_map(super::State::content)
            {
                turn.book.log.keep(&content(&hash)?)?;
            }
            // The content is on the disk before a record calls for it.
            turn.enter(Record::Redoing)?;
            turn.book.log.sync()?;
            turn.enter(Record::Staged(self.tree.clone(), steps))?;
        }
        Ok(turn.book.log.sync()?)
    }
}

impl Journal {
    /// If some cannot be made, those that were are taken back, and the journal is as new.
    pub(crate) fn make_staged(&self, folder: &Folder) -> Result<(), UndoError> {
        let (trees, history) = (slice::from_ref(folder), self.peek()?.history);
        let failure = match history.staging {
            Staging::None => return Ok(()),
            Staging::Making => match self.take_back(trees, Direction::Redo, false) {
                Ok(_) => return Ok(()),
                Err(failure) => failure,
            },
            Staging::GivenUp => {
                std::io::Error::other("an earlier attempt failed, and has been taken back").into()
            }
        };
        if history.staging == Staging::Making {
            self.turn()?.enter(Record::GivenUp)?;
        }
        match self.take_back(trees, Direction::Undo, true) {
            Ok(_) | Err(UndoError::OnlyClashes(_)) => fs::remove_file(&self.0.path)?,
            Err(error) => return Err(error),
        }
        Err(failure)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Staging {
    #[default]
    None,
    Making,
    GivenUp,
}
