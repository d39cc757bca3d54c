//! The archive as it is being written, and the list of what is left out of it.

use std::{fmt::Write as _, io::Write};

use serde::Serialize;
use workstead_core::archive;
use workstead_files::{
    Content, Folder, RelPath,
    portable::{self, Rules, TarGz},
    unpack::Item,
};

use super::{ArchiveContents, LeftOut};
use crate::{Error, Result, archive::is_made_anew};

const USUAL_MODE: u32 = 0o644;
const MAX_LISTED: usize = 500;

pub(super) struct Packing<'a> {
    /// The one folder that holds all.
    top: String,
    tar: Option<TarGz<&'a mut dyn Write>>,
    bytes: u64,
    left_out: Vec<LeftOut>,
    committed: Vec<String>,
}

impl<'a> Packing<'a> {
    pub fn new(top: String, tar: Option<TarGz<&'a mut dyn Write>>) -> Self {
        Self { top, tar, bytes: 0, left_out: Vec::new(), committed: Vec::new() }
    }

    /// If not, things are only counted.
    pub fn is_writing(&self) -> bool {
        self.tar.is_some()
    }

    pub fn leave_out(&mut self, path: &str, why: &str) {
        self.left_out.push(LeftOut { path: path.into(), why: why.into() });
    }

    pub fn file(&mut self, path: &str, mut file: Content) -> Result<()> {
        let (modified, size, content) = (Some(file.modified), file.size, &mut *file.reader);
        Ok(self.put(path, Item::File { mode: USUAL_MODE, modified, size, content })?)
    }

    pub fn bytes(&mut self, path: &str, mut bytes: &[u8]) -> Result<()> {
        let size = bytes.len() as u64;
        Ok(self.put(path, Item::File { mode: USUAL_MODE, modified: None, size, content: &mut bytes })?)
    }

    pub fn json(&mut self, path: &str, value: &impl Serialize) -> Result<()> {
        self.bytes(path, (serde_json::to_string_pretty(value).map_err(Error::internal)? + "\n").as_bytes())
    }

    /// A line of JSON for each. With none, there is no file.
    pub fn lines(&mut self, path: &str, values: &[impl Serialize]) -> Result<()> {
        let mut bytes = Vec::new();
        for value in values {
            serde_json::to_writer(&mut bytes, value).map_err(Error::internal)?;
            bytes.push(b'\n');
        }
        if bytes.is_empty() { Ok(()) } else { self.bytes(path, &bytes) }
    }

    /// Puts a folder under `top`, and counts its files.
    pub fn tree(&mut self, top: &str, folder: &Folder, rules: Rules<'_>) -> Result<u64> {
        let is_wanted = |path: &RelPath| top != archive::KEPT || !is_made_anew(path);
        let mut files = 0;
        let walked = portable::walk(folder, rules, &mut |path, item| {
            if !is_wanted(&path) {
                return Ok(());
            }
            files += u64::from(!matches!(item, Item::Folder));
            self.put(&format!("{top}/{}", path.as_str()), item)
        })?;
        for (path, why) in walked.left_out.iter().filter(|(path, _)| is_wanted(path)) {
            self.leave_out(&format!("{top}/{}", path.as_str()), why);
        }
        self.committed.extend(walked.committed.iter().map(|path| format!("{top}/{}", path.as_str())));
        Ok(files)
    }

    pub fn finish(mut self, contents: ArchiveContents) -> Result<ArchiveContents> {
        let mut text = format!("No archive holds:\n- {}\n", archive::NEVER.join("\n- "));
        if !self.left_out.is_empty() {
            text += "\nLeft out of this one:\n";
        }
        for LeftOut { path, why } in &self.left_out {
            let _ = writeln!(text, "- {}", format!("{path}: {why}").replace(char::is_control, " "));
        }
        let bytes = self.bytes;
        self.bytes(archive::LEFT_OUT, text.as_bytes())?;
        self.tar.map(TarGz::finish).transpose()?;
        let more_left_out = self.left_out.len().saturating_sub(MAX_LISTED) as u64;
        self.left_out.truncate(MAX_LISTED);
        self.committed.truncate(MAX_LISTED);
        let (left_out, committed) = (self.left_out, self.committed);
        let never = archive::NEVER.map(Into::into).into();
        Ok(ArchiveContents { bytes, left_out, more_left_out, committed, never, ..contents })
    }

    fn put(&mut self, path: &str, item: Item<'_>) -> std::io::Result<()> {
        if let Item::File { size, .. } = item {
            self.bytes += size;
        }
        self.tar.as_mut().map_or(Ok(()), |tar| tar.put(&format!("{}/{path}", self.top), item))
    }
}
