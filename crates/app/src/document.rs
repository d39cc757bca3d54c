//! Text files that people edit: instructions, notes, and any file of a folder. A save is checked against what
//! was opened.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use workstead_core::{
    piece::{Cap, ContextFile, HOME_FILES, INSTRUCTIONS, NOTES},
    record::{Caller, Tree},
};
use workstead_files::{Content, Error as FileError, Files, RelPath};

use crate::{App, Error, Result, file::Spot, tree};

const MAX_BYTES: usize = 1024 * 1024;
/// For a save as JSON, which spells a control character in six bytes.
pub const MAX_SAVE_BYTES: usize = 7 * MAX_BYTES;
const ABSENT: &str = "absent";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Document {
    /// Empty if there is no such file.
    pub text: String,
    pub version: String,
    /// How much of it the model is given.
    pub cap: Option<Cap>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DocumentChange {
    /// Empty text removes the file, except under `/folders`.
    pub text: String,
    /// The version that was opened. Without one, the save overwrites whatever is there.
    pub version: Option<String>,
}

/// Which document, with the id or slug of its project or agent.
pub enum DocumentName {
    Instructions(String),
    Notes(String),
    InHome { agent: String, path: String },
    InFolder { folder: String, path: String },
}

/// How a document's text relates to its file's bytes.
#[derive(Clone, Copy)]
enum Form {
    /// As a model is given it: with `\n` for line ends and no byte-order mark, and absent if it is blank.
    Context(Option<Cap>),
    /// The text is the bytes, which must be UTF-8.
    Exact,
}

impl App {
    pub async fn document(&self, caller: &Caller, name: DocumentName) -> Result<Document> {
        let (spot, form) = self.locate(caller, name).await?;
        read(&spot, form).await
    }

    pub async fn save_document(
        &self,
        caller: &Caller,
        name: DocumentName,
        change: DocumentChange,
    ) -> Result<Document> {
        let (spot, form) = self.locate(caller, name).await?;
        let (text, cap) = match form {
            Form::Context(cap) => (change.text.trim_start_matches('\u{feff}').replace("\r\n", "\n"), cap),
            Form::Exact => (change.text, None),
        };
        let is_context = matches!(form, Form::Context(_));
        if text.len() > MAX_BYTES || text.contains('\0') {
            return Err(Error::invalid("invalid", "The text may have 1 MB at most, and no NUL character."));
        }
        let overwrites = change.version.is_none();
        let is_stale =
            move |old: Option<&[u8]>| change.version.as_ref().is_some_and(|opened| *opened != version(old));
        let stale = || {
            Error::conflict(
                "stale",
                "The file has changed since it was opened. Load the new version, or save anyway.",
            )
        };

        if is_context && text.trim().is_empty() {
            if is_stale(spot.work(|folder, path| bytes(tree::present(folder.read(path))?)).await?.as_deref())
            {
                return Err(stale());
            }
            self.remove_file(caller, &spot).await?;
            return Ok(Document { text: String::new(), version: ABSENT.into(), cap });
        }
        let _room = self.reserve(caller, text.len()).await?;
        if overwrites && !read(&spot, form).await.is_ok_and(|old| old.text == text) {
            // Whoever saves this way has not seen what they replace.
            self.keep_in_trash(caller, &spot).await?;
        }
        let typed = text.clone();
        let saved = spot.change(move |folder, path| {
            let mut saved = None;
            let written = folder.update(path, &mut |old| {
                let old = bytes(old)?;
                // A file with Windows line ends keeps them, so that git shows only what was edited.
                let has_crlf =
                    is_context && old.as_ref().is_some_and(|old| old.windows(2).any(|pair| pair == b"\r\n"));
                let new = if has_crlf { typed.replace('\n', "\r\n") } else { typed.clone() }.into_bytes();
                saved = (!is_stale(old.as_deref())).then(|| version(Some(&new)));
                saved.as_ref().map(|_| new).ok_or(FileError::Declined(String::new()))
            });
            match written {
                Ok(()) => Ok(saved),
                Err(FileError::Declined(_)) if saved.is_none() => Ok(None),
                Err(error) => Err(error),
            }
        });
        let version = saved.await?.ok_or_else(stale)?;
        self.announce_file(caller, &spot);
        Ok(Document { text, version, cap })
    }

    async fn locate(&self, caller: &Caller, name: DocumentName) -> Result<(Spot, Form)> {
        let (tree, path, files): (_, _, &[ContextFile]) = match name {
            DocumentName::Instructions(project) => {
                (Tree::Working(project), INSTRUCTIONS.name.into(), &[INSTRUCTIONS])
            }
            DocumentName::Notes(project) => (Tree::Kept(project), NOTES.name.into(), &[NOTES]),
            DocumentName::InHome { agent, path } => (Tree::Home(agent), path, &HOME_FILES),
            DocumentName::InFolder { folder, path } => {
                return Ok((self.spot_in(caller, &folder, &path).await?, Form::Exact));
            }
        };
        let spot = self.spot(caller, &tree, &path).await?;
        let cap = files.iter().find(|file| file.name == spot.path.as_str()).map(|file| file.cap);
        Ok((spot, Form::Context(cap)))
    }
}

/// Enough for any file that can be edited, in UTF-16 with Windows line ends too.
fn bytes(content: Option<Content>) -> Result<Option<Vec<u8>>, FileError> {
    Ok(content.map(|mut content| content.read_up_to(4 * MAX_BYTES + 4)).transpose()?)
}

pub(crate) fn version(bytes: Option<&[u8]>) -> String {
    bytes.map_or_else(|| ABSENT.into(), |bytes| hex::encode(&Sha256::digest(bytes)[..16]))
}

async fn read(spot: &Spot, form: Form) -> Result<Document> {
    spot.work(move |files, path| match form {
        Form::Context(cap) => read_context(files, path, cap),
        Form::Exact => read_exact(files, path),
    })
    .await
}

fn read_context(files: &dyn Files, path: &RelPath, cap: Option<Cap>) -> Result<Document, FileError> {
    // The version is read first. If the file changes in between, a save is then stale, not wrong.
    let version = version(bytes(tree::present(files.read(path))?)?.as_deref());
    match files.read_text(path.as_str(), MAX_BYTES)? {
        Some(found) if found.truncated => Err(too_large()),
        found => Ok(Document { text: found.map(|found| found.text).unwrap_or_default(), version, cap }),
    }
}

fn read_exact(files: &dyn Files, path: &RelPath) -> Result<Document, FileError> {
    let bytes = bytes(tree::present(files.read(path))?)?;
    let (version, bytes) = (version(bytes.as_deref()), bytes.unwrap_or_default());
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        FileError::Declined(
            "is binary, or text in another encoding than UTF-8, so it cannot be edited here".into(),
        )
    })?;
    Ok(Document { text, version, cap: None })
}

fn too_large() -> FileError {
    FileError::Declined("is over 1 MB, too large to edit here".into())
}
