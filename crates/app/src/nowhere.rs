//! What plain paths mean in a chat that has folders to reach, but no working folder.

use std::{io::Read, sync::Arc};

use workstead_files::{Change, Content, Entry, Error, Files, RelPath, Writable, Written};

pub(crate) struct Nowhere;

fn refusal<T>() -> Result<T, Error> {
    Err(Error::Declined(
        "there is no working folder; give a full path in a folder that you were granted".into(),
    ))
}

impl Files for Nowhere {
    fn read(&self, _: &RelPath) -> Result<Content, Error> {
        refusal()
    }

    fn list(&self, _: &RelPath) -> Result<Vec<Entry>, Error> {
        refusal()
    }

    fn update(&self, _: &RelPath, _: Change<'_>) -> Result<(), Error> {
        refusal()
    }

    fn write_stream(&self, _: &RelPath, _: &mut dyn Read, _: bool) -> Result<Written, Error> {
        refusal()
    }

    fn make_folder(&self, _: &RelPath) -> Result<(), Error> {
        refusal()
    }

    fn writable_only(&self, _: &Writable) -> Arc<dyn Files> {
        Arc::new(Self)
    }

    fn delete(&self, _: &RelPath, _: bool) -> Result<(), Error> {
        refusal()
    }
}
