//! The memory, the Library and the gallery of an export.

use std::collections::{BTreeMap, HashMap};

use tokio::runtime::Handle;
use workstead_core::{
    archive::{self, EntryLine, GalleryLine, VersionLine},
    library::Standpoint,
    record::Cursor,
};
use workstead_files::portable::secret;

use super::{Export, Packing};
use crate::Result;

const ENTRIES_AT_ONCE: u32 = 500;

impl Export {
    /// How many entries there are.
    pub(super) fn write_memory(&self, out: &mut Packing<'_>) -> Result<u64> {
        let (store, scope, is_writing) = (&self.app.store, self.project.id.0, out.is_writing());
        let (count, entries) = Handle::current().block_on(async {
            let count = store.read().await?.recall_index(scope).await?.map_or(0, |index| index.entries);
            let mut entries = Vec::new();
            for from in (0..count).step_by(ENTRIES_AT_ONCE as usize).filter(|_| is_writing) {
                let places = from..count.min(from + ENTRIES_AT_ONCE);
                entries.extend(store.read().await?.entries_between(scope, places).await?);
            }
            Result::<_>::Ok((count, entries))
        })?;
        let numbers: HashMap<_, _> = entries.iter().map(|entry| entry.id).zip(1..).collect();
        let lines = entries.into_iter().map(|entry| {
            let retired_by = entry.retirement.and_then(|how| numbers.get(&how.by?).copied());
            // One that was corrected just now has its successor in the next export.
            let retirement = entry.retirement.filter(|how| how.by.is_none() || retired_by.is_some());
            EntryLine {
                // It may hold what has become a secret since.
                text: (self.mask)(&entry.text),
                cues: (self.mask)(if entry.cues.is_empty() { &entry.later_cues } else { &entry.cues }),
                author: entry.author,
                agent: entry.agent,
                at: entry.created_at,
                retired_at: retirement.map(|how| how.at),
                retired_by,
            }
        });
        out.lines(archive::MEMORY, &lines.collect::<Vec<_>>())?;
        Ok(count.into())
    }

    /// How many files it has at present.
    pub(super) fn write_library(&self, out: &mut Packing<'_>) -> Result<u64> {
        let Self { app, caller, project, .. } = self;
        let library = app.library(caller, project.id, Standpoint::default());
        let mut versions = Handle::current()
            .block_on(async { app.store.read().await?.library_versions(project.id).await })?;
        let (mut withheld, mut last) = (BTreeMap::new(), BTreeMap::new());
        for version in &versions {
            last.insert(version.path.clone(), version.number);
            if version.content.is_some() {
                let why = secret(&self.keys, &version.path, &mut library.content(version)?)?;
                withheld.extend(why.map(|why| (version.number, why)));
            }
        }
        // A file that has been cleaned of a key goes without the versions that held it.
        versions.retain(|version| {
            let (path, last) = (format!("{}/{}", archive::LIBRARY, version.path), last[&version.path]);
            match (withheld.get(&last), withheld.get(&version.number)) {
                (None, None) => return true,
                (None, Some(why)) => out.leave_out(&format!("{path}, an earlier version"), why),
                (Some(why), _) if version.number == last => out.leave_out(&path, why),
                (Some(_), _) => {}
            }
            false
        });

        let latest: BTreeMap<_, _> = versions.iter().map(|version| (&version.path, version)).collect();
        // Versions with the same bytes share a file.
        let (mut written, mut present) = (HashMap::new(), 0);
        for (path, version) in &latest {
            let Some(stored) = version.content else { continue };
            let file = format!("{}/{path}", archive::LIBRARY);
            out.file(&file, library.content(version)?)?;
            written.entry(stored.id).or_insert(file);
            present += 1;
        }
        let mut lines = Vec::new();
        for (number, version) in (1..).zip(&versions) {
            let file = match version.content {
                None => None,
                Some(_) if latest[&version.path].number == version.number => {
                    Some(format!("{}/{}", archive::LIBRARY, version.path))
                }
                Some(stored) if written.contains_key(&stored.id) => written.get(&stored.id).cloned(),
                Some(stored) => {
                    let file = format!("{}/{number}", archive::EARLIER);
                    out.file(&file, library.content(version)?)?;
                    written.insert(stored.id, file.clone());
                    Some(file)
                }
            };
            lines.push(VersionLine { path: version.path.clone(), at: version.at, file });
        }
        out.lines(archive::VERSIONS, &lines)?;
        Ok(present)
    }

    pub(super) fn write_gallery(&self, out: &mut Packing<'_>) -> Result<()> {
        let reading =
            async { self.app.store.read().await?.gallery(self.project.id, Cursor::START, u32::MAX).await };
        let numbers = self.chat_numbers();
        let lines = Handle::current().block_on(reading)?.into_iter().rev().map(|item| GalleryLine {
            prompt: (self.mask)(&item.prompt),
            chat: item.chat_id.and_then(|chat| numbers.get(&chat).copied()),
            path: item.path,
            size: item.size,
            model: item.model,
            at: item.created_at,
        });
        out.lines(archive::GALLERY, &lines.collect::<Vec<_>>())
    }
}
