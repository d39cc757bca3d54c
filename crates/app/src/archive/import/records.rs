//! The memory, the Library and the gallery of an archive.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, OpenOptions},
    io,
    os::unix::fs::OpenOptionsExt,
};

use tokio::runtime::Handle;
use workstead_core::{
    archive::{self, EntryLine, GalleryLine, VersionLine},
    id::ProjectId,
    import::{Fate, Kind, Report},
    library::{Cause, Standpoint, Stored, Version, View},
    media::{GalleryItem, MediaFormat},
    memory::{EntryRecord, Retirement, Scope, text},
    name::{self, MAX_NAME_CHARS},
    record::Caller,
};
use workstead_files::{RelPath, drive::normalized, portable::is_litter};
use workstead_store::Db;

use super::{
    chats::Chats,
    source::{Source, bad, past},
};
use crate::{App, Result, config::Record, memory::MAX_ENTRIES, new_id, now, tree};

#[derive(Default)]
pub(super) struct Records {
    entries: Vec<EntryRecord>,
    versions: Vec<Version>,
    /// The bytes of the versions, by where they are in the archive.
    contents: BTreeMap<RelPath, Stored>,
    gallery: Vec<GalleryItem>,
}

impl Records {
    pub fn read(
        app: &App,
        caller: &Caller,
        source: &Source,
        project: ProjectId,
        chats: &Chats,
        report: &mut Report,
    ) -> Result<Self> {
        let mut records = Self { entries: entries(app, caller, source, project)?, ..Self::default() };
        report.count(Fate::New, Kind::Entry, records.entries.len());
        report.count(Fate::New, Kind::File, records.read_library(source)?);
        for GalleryLine { path, size, prompt, model, chat, at } in source.lines(archive::GALLERY)? {
            let path =
                RelPath::new(&path).map_err(|why| bad(archive::GALLERY, format_args!("{path}: {why}")))?;
            let Some(MediaFormat { kind, media_type, .. }) = MediaFormat::named(path.as_str()) else {
                continue;
            };
            records.gallery.push(GalleryItem {
                id: new_id(),
                project_id: project,
                path: path.as_str().into(),
                kind,
                media_type: media_type.into(),
                size,
                prompt,
                model: text::visible(&model),
                chat_id: chat.and_then(|number| chats.id(number)),
                created_at: past(at),
            });
        }
        Ok(records)
    }

    pub fn stage(&self, source: &Source, record: &Record) -> Result<()> {
        for (file, stored) in &self.contents {
            fs::create_dir_all(record.library())?;
            // Commands are shown links to it, also where no fence makes those read-only.
            let mut copy = OpenOptions::new()
                .write(true)
                .create_new(true)
                .mode(0o400)
                .open(record.library().join(stored.id.to_string()))?;
            io::copy(&mut source.read(file.as_str())?.reader, &mut copy)?;
        }
        Ok(())
    }

    pub async fn store(&self, db: &mut Db, caller: &Caller, project: ProjectId) -> Result<()> {
        for entry in &self.entries {
            db.add_entry(caller.org, entry).await?;
        }
        for entry in &self.entries {
            if let Some(how) = &entry.retirement {
                db.retire_entry(entry, how).await?;
            }
        }
        for version in &self.versions {
            db.add_library_version(caller, project, version).await?;
        }
        for item in &self.gallery {
            db.put_gallery_item(caller.org, item).await?;
        }
        Ok(())
    }

    /// How many files it has at present. One that no version names has been added by hand.
    fn read_library(&mut self, source: &Source) -> Result<usize> {
        let mut lines: Vec<VersionLine> = source.lines(archive::VERSIONS)?;
        let named: BTreeSet<_> = lines.iter().filter_map(|line| line.file.clone()).collect();
        let is_added = |file: &String| !named.contains(file) && !file.split('/').any(is_litter);
        for file in tree::paths(&source.files, archive::LIBRARY)?.into_iter().filter(is_added) {
            lines.push(VersionLine {
                path: file[archive::LIBRARY.len() + 1..].into(),
                at: now(),
                file: Some(file),
            });
        }
        let (mut view, library) = (View::default(), RelPath::new("library")?);
        for (number, VersionLine { path, at, file }) in (1..).zip(lines) {
            let at_fault =
                |why: &dyn std::fmt::Display| bad(archive::VERSIONS, format_args!("\"{path}\": {why}"));
            let checked =
                RelPath::new(&path).and_then(|path| normalized(&path)).map_err(|why| at_fault(&why))?;
            if checked.is_root() || checked.as_str().split('/').any(|name| name.eq_ignore_ascii_case(".git"))
            {
                return Err(at_fault(&"a Library can have no such file"));
            }
            let mut content = None;
            if let Some(file) = file {
                let file = RelPath::new(&file).ok().filter(|file| file.below(&library).is_some());
                let file = file.ok_or_else(|| at_fault(&"its bytes must lie in library/"))?;
                let size = source.read(file.as_str())?.size;
                content = Some(*self.contents.entry(file).or_insert_with(|| Stored { id: new_id(), size }));
            }
            let version = Version {
                number,
                previous: view.file(checked.as_str()).map(|old| old.number),
                path: checked.as_str().into(),
                alias: None,
                content,
                from: Standpoint::default(),
                run: None,
                cause: Cause::Edit,
                at: past(at),
            };
            view.apply(version.clone());
            self.versions.push(version);
        }
        match view.below("").find(|(path, _)| view.is_blocked(path)) {
            Some((path, _)) => {
                Err(bad(archive::VERSIONS, format_args!("a file stands where \"{path}\" needs a folder")))
            }
            None => Ok(view.below("").count()),
        }
    }
}

/// Each keeps its kind of author, and is put down to the caller. None can be deleted, so secrets are masked again.
fn entries(app: &App, caller: &Caller, source: &Source, project: ProjectId) -> Result<Vec<EntryRecord>> {
    let lines: Vec<EntryLine> = source.lines(archive::MEMORY)?;
    if lines.len() > MAX_ENTRIES as usize {
        return Err(bad(archive::MEMORY, format_args!("a memory has {MAX_ENTRIES} entries at most")));
    }
    let at_fault =
        |at: usize, why: &dyn std::fmt::Display| bad(&format!("{}, entry {}", archive::MEMORY, at + 1), why);
    let (secrets, mut entries) = (Handle::current().block_on(app.secrets(caller, &[]))?, Vec::new());
    for (at, line) in lines.iter().enumerate() {
        let text = secrets.mask(&line.text);
        // Masks can make a text longer than it was typed.
        if text.chars().count() > 2 * text::MAX_ENTRY_CHARS {
            return Err(at_fault(at, &text::BadText::TooLong));
        }
        entries.push(EntryRecord {
            id: new_id(),
            scope: Scope::Project(project),
            text,
            cues: text::fitting_cues(&secrets.mask(&line.cues)),
            later_cues: String::new(),
            author: line.author,
            user: caller.user,
            agent: name::line("name", &line.agent, MAX_NAME_CHARS).unwrap_or_default().into(),
            run: None,
            original: None,
            created_at: past(line.at),
            retirement: None,
        });
    }
    let mut retirements = Vec::new();
    for (at, line) in
        lines.iter().enumerate().filter(|(_, line)| line.retired_at.is_some() || line.retired_by.is_some())
    {
        let find = |number: usize| entries.get(number.wrapping_sub(1)).filter(|_| number != at + 1);
        let successor = line
            .retired_by
            .map(|number| find(number).ok_or_else(|| at_fault(at, &"`retiredBy` names no other entry")));
        let successor = successor.transpose()?;
        entries[at].check_retirement(successor).map_err(|why| at_fault(at, &why))?;
        let when = line.retired_at.map(past).or(successor.map(|it| it.created_at)).unwrap_or_default();
        retirements
            .push((at, Retirement { by: successor.map(|it| it.id), run: None, is_undo: false, at: when }));
    }
    for (at, how) in retirements {
        entries[at].retirement = Some(how);
    }
    Ok(entries)
}
