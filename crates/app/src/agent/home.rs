//! The files that make an agent who it is.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    piece::{self, ContextFile, Topic},
    record::{Agent, Caller, HomeKind},
};
use workstead_files::{Files, RelPath};
use workstead_sandbox::ENTRY_BYTES;

use crate::{App, Error, Result, blocking, feed::Change, tree};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SetUp {
    /// The files that were absent and have been written.
    pub created: Vec<String>,
}

impl App {
    /// Writes the starter files, each only if it is absent.
    pub async fn set_up_agent(&self, caller: &Caller, key: &str) -> Result<SetUp> {
        let agent = self.agent(caller, key).await?;
        let (home, files) =
            (self.open_home(caller, &agent)?, piece::home_files(agent.home, caller.in_shared));
        let created = blocking(move || write_starters(&*home, files)).await?;
        self.live.announce(caller, Change::Agent { id: agent.id });
        Ok(SetUp { created })
    }

    /// Copies the home files and `memory/`. Other work that lies in the home stays with the original.
    pub(super) async fn copy_home(&self, caller: &Caller, from: &Agent, to: &Agent) -> Result<()> {
        if from.home == HomeKind::None {
            return Ok(());
        }
        let files = piece::home_files(from.home, caller.in_shared);
        let (from, to) = (self.open_home(caller, from)?, self.open_home(caller, to)?);
        let listed = Arc::clone(&from);
        let entries: Vec<_> = blocking(move || {
            let paths = files.map(|file| file.name.into()).chain(tree::paths(&*listed, "memory")?);
            Ok(tree::entries(&*listed, paths).collect())
        })
        .await?;
        let bytes: u64 = entries.iter().map(|entry| entry.size.max(ENTRY_BYTES)).sum();
        let _room = self.reserve(caller, bytes.try_into().unwrap_or(usize::MAX)).await?;
        blocking(move || {
            for entry in entries {
                let path = RelPath::new(&entry.path)?;
                if let Some(mut content) = tree::present(from.read(&path))? {
                    to.write_from(&path, &mut content.reader)?;
                }
            }
            Ok(())
        })
        .await
    }

    pub(crate) fn open_home(&self, caller: &Caller, agent: &Agent) -> Result<Arc<dyn Files>> {
        match agent.home {
            HomeKind::Folder => Ok(Arc::new(tree::made(&self.config.home(caller, agent))?)),
            HomeKind::Drive => Ok(self.drive(caller, None)),
            HomeKind::None => Err(no_home(agent)),
        }
    }
}

pub(crate) fn no_home(agent: &Agent) -> Error {
    Error::conflict(
        "no-home",
        format_args!("{} has no home, and so no files. Give it one first.", agent.name),
    )
}

/// Writes those that are absent, and returns their names.
pub(crate) fn write_starters(
    home: &dyn Files,
    files: impl Iterator<Item = ContextFile>,
) -> Result<Vec<String>> {
    let (files, mut created): (Vec<_>, _) = (files.collect(), Vec::new());
    let is_personal = files.iter().any(|file| file.topic == Topic::PrimaryUser);
    for file in files {
        let text = match file.topic {
            Topic::Soul => include_str!("starter/SOUL.md"),
            Topic::Identity => include_str!("starter/IDENTITY.md"),
            Topic::PrimaryUser => include_str!("starter/PrimaryUser.md"),
            Topic::Memory => include_str!("starter/MEMORY.md"),
            _ if is_personal => include_str!("starter/BOOTSTRAP.md"),
            _ => include_str!("starter/BOOTSTRAP.shared.md"),
        };
        if tree::create(home, file.name, text)? {
            created.push(file.name.into());
        }
    }
    Ok(created)
}
