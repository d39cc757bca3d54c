//! Copying what may be published out of a folder.
//!
//! Each path is followed name by name, and what is opened is what was judged, whatever changes meanwhile.

use std::fs::File;
use std::io::{self, Read, Write};

use flate2::{Compression, write::GzEncoder};
use rustix::fs::OFlags;
use workstead_core::publish::{
    LeftOut, Taken,
    screen::{self, Keys, MAX_KEY_BYTES, Reason},
};

use super::place::{LastLink, Place};
use super::{Folder, flush};
use crate::{Entry, Error, Files, Kind, RelPath};

/// Files, folders and what is left out, together.
const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES: u64 = 500 << 20;
const MAX_DEPTH: usize = 64;
const CHUNK_BYTES: u64 = 256 * 1024;

/// A copy that is being made. Its lists are in the order of their paths.
pub struct Snapshot<'a, E> {
    pub files: Vec<Taken>,
    pub left_out: Vec<LeftOut>,
    from: &'a Folder,
    to: &'a Folder,
    keys: &'a Keys,
    make_room: &'a mut dyn FnMut(u64) -> Result<(), E>,
    entries: usize,
    bytes: u64,
}

/// What a path leads to, with its path from the root through no link.
enum Found {
    File(RelPath, File),
    Folder(RelPath),
}

impl<'a, E: From<Error> + From<io::Error>> Snapshot<'a, E> {
    /// `make_room` is told each file's size before it is copied, and may refuse it.
    pub fn new(
        from: &'a Folder,
        to: &'a Folder,
        keys: &'a Keys,
        make_room: &'a mut dyn FnMut(u64) -> Result<(), E>,
    ) -> Self {
        Self { files: Vec::new(), left_out: Vec::new(), from, to, keys, make_room, entries: 0, bytes: 0 }
    }

    /// Takes what is in a folder.
    pub fn of_folder(mut self, path: &RelPath) -> Result<Self, E> {
        let Found::Folder(root) = self.chosen(path)? else { return Err(declined(path, Error::NotFolder)) };
        self.walk(&root, &root, &RelPath::default(), false)?;
        Ok(self)
    }

    /// Takes one file, under its own name.
    pub fn of_file(mut self, path: &RelPath) -> Result<Self, E> {
        let Found::File(_, file) = self.chosen(path)? else { return Err(declined(path, Error::IsFolder)) };
        let name = RelPath::default().join(path.name());
        match screen::by_name(path.name()).map_or_else(|| self.copy(file, &name), |why| Ok(Some(why)))? {
            Some(reason) => Err(refused(path, reason)),
            None => Ok(self),
        }
    }

    fn chosen(&self, path: &RelPath) -> Result<Found, E> {
        let found = self.find(path).map_err(|error| declined::<E>(path, error))?;
        let (Found::File(real, _) | Found::Folder(real)) = &found;
        screen::by_choice(real.as_str()).map_or(Ok(found), |reason| Err(refused(path, reason)))
    }

    fn find(&self, path: &RelPath) -> Result<Found, Error> {
        let place = Place::find(self.from, path.as_path(), LastLink::Follow)?;
        let real = RelPath::new(place.path().to_str().ok_or(Error::NotFound)?)?;
        match place.kind.ok_or(Error::NotFound)? {
            Kind::Folder => Ok(Found::Folder(real)),
            Kind::File => match place.open(&place.name, OFlags::RDONLY)? {
                file if file.metadata()?.is_file() => Ok(Found::File(real, file)),
                _ => Err(Error::Special),
            },
            Kind::Link | Kind::Special => Err(Error::Special),
        }
    }

    /// Takes `folder`, which lies in `root`, as `name`. Below one link to a folder, no other is followed.
    fn walk(&mut self, root: &RelPath, folder: &RelPath, name: &RelPath, is_linked: bool) -> Result<(), E> {
        let mut entries = self.from.list(folder).map_err(|error| declined::<E>(folder, error))?;
        self.entries += entries.len();
        if self.entries > MAX_ENTRIES || name.names().count() > MAX_DEPTH {
            return Err(too_much(&format!("{MAX_ENTRIES} files and folders, {MAX_DEPTH} deep")));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for entry in entries {
            let (name, is_link) = (name.join(&entry.name), entry.kind == Kind::Link);
            let reason = match self.judge(root, folder, &entry) {
                Ok(Found::File(_, file)) => self.copy(file, &name)?,
                Ok(Found::Folder(real)) if is_link && (is_linked || folder.below(&real).is_some()) => {
                    Some(Reason::Circle)
                }
                Ok(Found::Folder(real)) => {
                    self.walk(root, &real, &name, is_linked || is_link).map(|()| None)?
                }
                Err(reason) => Some(reason),
            };
            self.left_out.extend(reason.map(|reason| LeftOut::new(name.as_str(), reason)));
        }
        Ok(())
    }

    fn judge(&self, root: &RelPath, folder: &RelPath, entry: &Entry) -> Result<Found, Reason> {
        screen::by_name(&entry.name).map_or(Ok(()), Err)?;
        let found = self.find(&folder.join(&entry.name)).map_err(|error| match error {
            Error::Outside => Reason::LeadsOut,
            _ => Reason::Unreadable,
        })?;
        let (Found::File(real, _) | Found::Folder(real)) = &found;
        if real.below(root).ok_or(Reason::LeadsOut)?.split('/').any(|name| screen::by_name(name).is_some()) {
            return Err(Reason::LeadsToLeftOut);
        }
        Ok(found)
    }

    /// The bytes that are searched for keys are the ones that are kept. Says why, if the file was not.
    fn copy(&mut self, file: File, name: &RelPath) -> Result<Option<Reason>, E> {
        let size = file.metadata()?.len();
        if self.bytes + size > MAX_BYTES {
            return Err(too_much(&format!("{} MB", MAX_BYTES >> 20)));
        }
        (self.make_room)(size)?;
        self.to.root.create_dir_all(name.parents().next().unwrap_or_default().as_path())?;
        let (mut file, mut copy) = (file.take(size), self.to.root.create(name.as_path())?);
        let mut window = Vec::new();
        loop {
            let seen = window.len();
            if Read::by_ref(&mut file).take(CHUNK_BYTES).read_to_end(&mut window)? == 0 {
                break;
            }
            if self.keys.are_in(&window) {
                self.to.root.remove_file(name.as_path())?;
                return Ok(Some(Reason::HoldsKey));
            }
            copy.write_all(&window[seen..])?;
            window.drain(..window.len().saturating_sub(MAX_KEY_BYTES));
        }
        let size = size - file.limit();
        self.bytes += size;
        self.files.push(Taken { path: name.as_str().into(), size });
        Ok(None)
    }
}

impl Folder {
    /// Makes a snapshot that lies here survive a power cut. Most are only looked at, so taking one does not.
    pub fn sync_snapshot(&self) -> Result<(), Error> {
        Ok(flush(&self.root)?)
    }

    /// Writes a snapshot that lies here as a `.tar.gz`, with no folder around it and nothing of this machine.
    pub fn pack_snapshot(&self, files: &[Taken], seconds: u64, out: impl Write) -> io::Result<()> {
        let mut archive = tar::Builder::new(GzEncoder::new(out, Compression::default()));
        for Taken { path, size } in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(*size);
            header.set_mode(0o644);
            header.set_mtime(seconds);
            header.set_uid(0);
            header.set_gid(0);
            archive.append_data(&mut header, path, self.root.open(path)?)?;
        }
        archive.into_inner()?.finish()?.flush()
    }
}

fn declined<E: From<Error>>(path: &RelPath, why: impl std::fmt::Display) -> E {
    Error::Declined(format!("/{} cannot be published: {why}.", path.as_str())).into()
}

fn refused<E: From<Error>>(path: &RelPath, reason: Reason) -> E {
    declined(path, format_args!("it is always left out ({reason})"))
}

fn too_much<E: From<Error>>(most: &str) -> E {
    Error::Declined(format!("That is too much to publish. The limit is {most}. Choose less.")).into()
}
