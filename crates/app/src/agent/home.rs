//! The files that make an agent who it is.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    piece::HOME_FILES,
    record::{Agent, Caller},
};
use workstead_files::{Files, RelPath};

use crate::{App, Result, blocking, feed::Change, tree};

/// In the order of [`HOME_FILES`].
const STARTERS: [&str; HOME_FILES.len()] = [
    include_str!("starter/SOUL.md"),
    include_str!("starter/IDENTITY.md"),
    include_str!("starter/PrimaryUser.md"),
    include_str!("starter/MEMORY.md"),
    include_str!("starter/BOOTSTRAP.md"),
];

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SetUp {
    /// The files that were absent and have been written.
    pub created: Vec<String>,
}

impl App {
    /// Writes the starter files, each only if it is absent.
    pub async fn set_up_agent(&self, caller: &Caller, key: &str) -> Result<SetUp> {
        let agent = self.agent(caller, key).await?;
        let home = self.config.home(caller, &agent);
        let created = blocking(move || {
            let (home, mut created) = (tree::made(&home)?, Vec::new());
            for (file, text) in HOME_FILES.iter().zip(STARTERS) {
                if tree::create(&home, file.name, text)? {
                    created.push(file.name.into());
                }
            }
            Ok(created)
        })
        .await?;
        self.live.announce(caller, Change::Agent { id: agent.id });
        Ok(SetUp { created })
    }

    /// Copies the home files and `memory/`. Other work that lies in the home stays with the original.
    pub(super) async fn copy_home(&self, caller: &Caller, from: &Agent, to: &Agent) -> Result<()> {
        let (from, to) = (self.config.home(caller, from), self.config.home(caller, to));
        blocking(move || {
            let (from, to) = (tree::made(&from)?, tree::made(&to)?);
            for path in HOME_FILES.iter().map(|file| file.name.into()).chain(tree::paths(&from, "memory")?) {
                let path = RelPath::new(&path)?;
                if let Some(mut content) = tree::present(from.read(&path))? {
                    to.write_from(&path, &mut content.reader)?;
                }
            }
            Ok(())
        })
        .await
    }
}
