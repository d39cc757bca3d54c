//! A project as one archive of plain files, and back.

mod export;
mod import;

use std::collections::BTreeMap;

use workstead_core::archive::HOME_FILES;
use workstead_files::{Files, RelPath, portable::Rules};

pub use self::export::{ArchiveContents, ArchiveQuery, LeftOut};
use crate::{Error, Result, attachment};

/// Far more than a model is given of one.
const MAX_HOME_FILE_BYTES: usize = 1 << 20;

/// All of a tree but what git would run or obey, and links that lead out of it.
const WHOLE: Rules<'static> = Rules {
    keys: None,
    with_ignored: true,
    with_history: Some(true),
    git_settings: workstead_sandbox::portable_git_settings,
};

/// The text of each home file that travels, by its name.
type Character = BTreeMap<&'static str, String>;

/// `folder` is empty or ends in a slash.
fn character(files: &dyn Files, folder: &str) -> Result<Character> {
    let mut character = Character::new();
    for name in HOME_FILES {
        let path = format!("{folder}{name}");
        let found =
            files.read_text(&path, MAX_HOME_FILE_BYTES).map_err(|error| Error::of_file(&path, error))?;
        character.extend(found.map(|found| (name, found.text)));
    }
    Ok(character)
}

/// Of the paths under `project:/`: the folder of the assets itself, and the copies of the chats' attachments.
fn is_made_anew(path: &RelPath) -> bool {
    let mut names = path.as_str().split('/');
    names.next() == Some("assets") && names.next().is_none_or(|name| name == attachment::FOLDER)
}
