//! An organization's drive, and the core layer under it.

mod review;

use std::{sync::Arc, time::Duration};

use workstead_core::{
    id::RunId,
    member::Role,
    piece::home_files,
    record::{Caller, HomeKind},
};
use workstead_files::{
    Browse, RelPath,
    drive::{Drive, Shipped, normalized},
};

pub use self::review::{CoreChange, EditDecision, ProposedEdit};
use crate::{
    App, Error, Result,
    agent::{SetUp, write_starters},
    blocking,
    member::require,
    now,
};

/// How long a version is kept after it was replaced or deleted. The trash and undo count on a part of this.
const HISTORY_KEPT_FOR: Duration = Duration::from_hours(90 * 24);

macro_rules! shipped {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("core/", $path)))),*] };
}

pub(crate) const SHIPPED: Shipped = shipped![
    "skills/account-management/SKILL.md",
    "skills/analytics-setup/SKILL.md",
    "skills/keyword-evaluation/SKILL.md",
    "skills/product-bible/SKILL.md",
    "skills/seo-debugging/SKILL.md",
    "skills/slide-deck/SKILL.md",
    "system/README.md"
];

impl App {
    /// The drive of the caller's organization, whose changes are entered as theirs and the run's. This does no
    /// I/O. Its methods block, so they are not for the async threads.
    pub fn drive(&self, caller: &Caller, run: Option<RunId>) -> Arc<dyn Browse> {
        Arc::new(self.open_drive(caller, run))
    }

    pub(crate) fn open_drive(&self, caller: &Caller, run: Option<RunId>) -> Drive {
        Drive::new(self.store.clone(), SHIPPED, caller, run)
    }

    /// Writes the drive's home files, each only if it is absent.
    pub async fn bootstrap(&self, caller: &Caller) -> Result<SetUp> {
        require(caller, Role::Admin)?;
        let drive = self.open_drive(caller, None);
        blocking(move || {
            let names = write_starters(&drive, home_files(HomeKind::Drive, true))?;
            Ok(SetUp { created: names.iter().map(|name| format!("/{name}")).collect() })
        })
        .await
    }

    pub(crate) async fn prune_histories(&self) -> Result<()> {
        let mut db = self.store.begin().await?;
        db.prune_drive_versions(None, now() - HISTORY_KEPT_FOR).await?;
        Ok(db.commit().await?)
    }
}

/// A path on the drive, with or without its first slash.
pub(crate) fn parsed(path: &str) -> Result<RelPath> {
    let checked = RelPath::new(path.trim_start_matches('/'));
    checked.and_then(|path| normalized(&path)).map_err(|error| Error::of_file(path, error))
}
