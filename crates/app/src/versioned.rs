//! A run's changes to the trees that keep versions instead of checkpoints: the drive and the Library.

use workstead_core::{id::RunId, library::Standpoint, record::Caller};
use workstead_files::{
    checkpoint::{Changed, Direction, Review, UndoError},
    drive::DriveChanges,
    library::LibraryChanges,
};

use crate::{App, Result};

/// Its methods block, and do for both what each does for itself.
pub(crate) struct Versioned {
    drive: Option<DriveChanges>,
    library: Option<LibraryChanges>,
}

impl App {
    /// `None` if the run has changed neither. A Library counts only while the caller can see its project.
    pub(crate) async fn versioned(
        &self,
        caller: &Caller,
        run: RunId,
        prefix: &'static str,
    ) -> Result<Option<Versioned>> {
        let (drive, mut library) = (self.open_drive(caller, None).changes(run, prefix).await?, None);
        let saved = self.store.read().await?.library_versions_of(run).await?;
        if let Some((project, versions)) = saved
            && self.project_record(caller, &project.to_string()).await.is_ok()
        {
            library =
                Some(self.library(caller, project, Standpoint::default()).changes(run, &versions).await?);
        }
        Ok((drive.is_some() || library.is_some()).then_some(Versioned { drive, library }))
    }
}

impl Versioned {
    /// Adds to `review` as many files as `limit` leaves room for.
    pub fn review<T>(
        &self,
        review: &mut Review<T>,
        next: Direction,
        limit: usize,
        mut show: impl FnMut(Changed) -> T,
    ) -> Result<(), UndoError> {
        if let Some(library) = &self.library {
            let part = library.review(next, limit - review.files.len(), &mut show)?;
            add(review, part);
        }
        if let Some(drive) = &self.drive {
            let part = drive.review(next, limit - review.files.len(), show)?;
            add(review, part);
        }
        Ok(())
    }

    pub fn clashes(&self, direction: Direction) -> Result<(Vec<String>, bool), UndoError> {
        let (one, other) =
            self.both(|drive| drive.clashes(direction), |library| library.clashes(direction))?;
        Ok(([one.0, other.0].concat(), one.1 || other.1))
    }

    pub fn growth(&self, direction: Direction) -> Result<u64, UndoError> {
        self.both(|drive| drive.growth(direction), |library| library.growth(direction))
            .map(|(one, other)| one + other)
    }

    pub fn take_back(&self, direction: Direction, skip_clashes: bool) -> Result<Vec<String>, UndoError> {
        let (one, other) = self.both(
            |drive| drive.take_back(direction, skip_clashes),
            |library| library.take_back(direction, skip_clashes),
        )?;
        Ok([one, other].concat())
    }

    fn both<T: Default>(
        &self,
        on_drive: impl FnOnce(&DriveChanges) -> Result<T, UndoError>,
        in_library: impl FnOnce(&LibraryChanges) -> Result<T, UndoError>,
    ) -> Result<(T, T), UndoError> {
        let first = self.drive.as_ref().map(on_drive).transpose()?.unwrap_or_default();
        Ok((first, self.library.as_ref().map(in_library).transpose()?.unwrap_or_default()))
    }
}

fn add<T>(review: &mut Review<T>, part: Review<T>) {
    review.files.extend(part.files);
    review.more += part.more;
}
