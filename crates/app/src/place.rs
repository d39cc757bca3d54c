//! Where a chat works, in a project or a home, and what that gives its runs.

use std::{fs, path::PathBuf, sync::Arc};

use async_trait::async_trait;
use workstead_agent::tools::{Bash, Toolbox};
use workstead_core::{
    event::Note,
    id::{AgentId, ProjectId},
    prompt::{self, Instructions, MAX_INSTRUCTIONS_BYTES, Setting},
    record::{Caller, Chat, Network, ProjectRecord},
};
use workstead_files::{Files, Folder, Roots};
use workstead_sandbox::{Gate, Spec};
use workstead_store::Store;

use crate::{App, Error, Result, project::INSTRUCTIONS_FILE};

#[derive(Clone)]
pub(crate) struct Place {
    project: Option<ProjectRecord>,
    owner: Owner,
    /// A real path.
    folder: PathBuf,
    /// Holds the assets and the commands' `HOME`.
    record_folder: PathBuf,
}

#[derive(Clone, Copy)]
enum Owner {
    Project(ProjectId),
    Agent(AgentId),
}

impl App {
    /// Fails if the folder is gone: nothing runs elsewhere instead.
    pub(crate) async fn place(&self, caller: &Caller, chat: &Chat) -> Result<Place> {
        match (chat.project_id, chat.agent_id) {
            (Some(id), _) => {
                let project = self.project_record(caller, &id.to_string()).await?;
                let folder = self.config.present_folder(caller, &project).ok_or_else(|| {
                    let detail =
                        format!("The folder of \"{}\" is missing. Put it back where it was.", project.name);
                    Error::conflict("folder-missing", detail)
                })?;
                let record_folder = self.config.record_folder(caller, id.0);
                Ok(Place { project: Some(project), owner: Owner::Project(id), folder, record_folder })
            }
            (None, Some(id)) => {
                let home = self.config.home(caller);
                fs::create_dir_all(&home)?;
                let record_folder = self.config.record_folder(caller, id.0);
                Ok(Place {
                    project: None,
                    owner: Owner::Agent(id),
                    folder: home.canonicalize()?,
                    record_folder,
                })
            }
            (None, None) => {
                Err(Error::conflict("unbound", "This chat is in no project or home, so it is read-only."))
            }
        }
    }

    /// The tools, and a note for the model if the shell cannot be had.
    pub(crate) fn toolbox(&self, caller: &Caller, place: &Place) -> Result<(Toolbox, Option<Note>)> {
        let (mut tools, mut note) = (Toolbox::default(), None);
        let assets = place.record_folder.join("assets");
        if self.config.tools.filesystem {
            let roots = Roots::new(Arc::new(Folder::open(&place.folder)?), &place.folder);
            tools.add_file_tools(&roots.with_read_only("$ASSETS", Arc::new(place.assets()?), &assets));
        }
        if self.config.tools.code_execution {
            match self.boundaries.availability() {
                Ok(()) => {
                    let gate = Arc::new(NetworkSetting {
                        store: self.store.clone(),
                        caller: *caller,
                        owner: place.owner,
                    });
                    let spec = Spec {
                        folder: place.folder.clone(),
                        home: place.record_folder.join("home"),
                        assets,
                        gate,
                    };
                    tools.add(Bash { boundaries: Arc::clone(&self.boundaries), spec });
                }
                Err(why) => note = Some(prompt::shell_is_off(&why.to_string())),
            }
        }
        Ok((tools, note))
    }
}

impl Place {
    pub fn assets(&self) -> Result<Folder> {
        let assets = self.record_folder.join("assets");
        fs::create_dir_all(&assets)?;
        Ok(Folder::open(&assets)?)
    }

    pub fn system_prompt(&self) -> Result<String> {
        let folder = &self.folder.display().to_string();
        let Some(ProjectRecord { name, description, .. }) = &self.project else {
            return Ok(prompt::system(Setting::Home { folder }));
        };
        // Working without instructions that are there would be working against them.
        let unreadable =
            |why| Error::invalid("bad-instructions", format!("The project's {INSTRUCTIONS_FILE}: {why}."));
        let found = Folder::open(&self.folder)?
            .read_text(INSTRUCTIONS_FILE, MAX_INSTRUCTIONS_BYTES)
            .map_err(unreadable)?;
        let instructions =
            found.as_ref().map(|found| Instructions { text: &found.text, truncated: found.truncated });
        Ok(prompt::system(Setting::Project { name, description, folder, instructions }))
    }
}

/// Reads the setting for each connection, so that a change holds at once, for running commands too.
struct NetworkSetting {
    store: Store,
    caller: Caller,
    owner: Owner,
}

impl NetworkSetting {
    async fn current(&self) -> Result<Option<Network>> {
        let mut db = self.store.read().await?;
        Ok(match self.owner {
            Owner::Project(id) => {
                db.project(&self.caller, &id.to_string()).await?.map(|project| project.network)
            }
            Owner::Agent(id) => {
                db.agents(&self.caller).await?.iter().find(|agent| agent.id == id).map(|agent| agent.network)
            }
        })
    }
}

#[async_trait]
impl Gate for NetworkSetting {
    async fn admits(&self, _host: &str, _port: u16) -> bool {
        matches!(self.current().await, Ok(Some(Network::On)))
    }
}
