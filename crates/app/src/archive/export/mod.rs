//! Exporting a project. Its settings are read first, and all that can be large while the archive is being sent.

mod chats;
mod gather;
mod packing;
mod records;

use std::{io, path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use workstead_core::{
    archive::{self, AgentFile, Manifest, RoutineFile},
    member::Role,
    name,
    publish::screen::Keys,
    record::{Agent, Caller, Chat, Owner, ProjectRecord},
};
use workstead_files::{
    Files, Folder,
    portable::{Rules, TarGz},
};

use self::packing::Packing;
use super::{WHOLE, character};
use crate::{
    App, Result, audit, blocking,
    file::{Download, download},
    member, tree,
};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ArchiveQuery {
    /// Also what the folder's ignore files name, and `node_modules`.
    pub ignored: Option<bool>,
    /// Whether git's history comes along. Unless this says, it does if none of the secrets that are left out is committed.
    pub history: Option<bool>,
}

/// What an export holds, and what it does not.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArchiveContents {
    /// A name to save it under.
    pub file_name: String,
    /// Of its files before they are compressed, without the memory.
    pub bytes: u64,
    /// In the project's folder, with git's own.
    pub files: u64,
    /// The notes, the assets and all else under `project:/`.
    pub kept_files: u64,
    pub chats: u64,
    /// With the retired ones.
    pub entries: u64,
    pub library_files: u64,
    pub has_process: bool,
    pub routines: u64,
    pub agents: Vec<String>,
    pub skills: Vec<String>,
    /// The first 500. The archive's `left-out.txt` names all.
    pub left_out: Vec<LeftOut>,
    pub more_left_out: u64,
    /// The first 500 of the secrets that are left out and that git tracks, so that its history holds them.
    pub committed: Vec<String>,
    /// The kinds of thing that no archive holds.
    pub never: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = LeftOutOfArchive)]
pub struct LeftOut {
    /// As it would be in the archive.
    pub path: String,
    pub why: String,
}

/// Hides secrets and the server's paths in a text.
type Mask = Box<dyn Fn(&str) -> String + Send + Sync>;

type Home = Option<Arc<dyn Files>>;

/// All that is known of an export before its first byte. Its methods block.
struct Export {
    app: App,
    caller: Caller,
    project: ProjectRecord,
    folder: PathBuf,
    query: ArchiveQuery,
    keys: Arc<Keys>,
    mask: Mask,
    manifest: Manifest,
    /// Oldest first, which gives them their numbers.
    chats: Vec<(Chat, archive::ChatFile)>,
    agents: Vec<(Agent, AgentFile, Home)>,
    /// The slugs of the connectors that hold any agent's memory.
    memory_connectors: Vec<String>,
    /// Each one's name and folder.
    skills: Vec<(String, PathBuf)>,
    /// Its YAML, or why it has none although there is a process.
    process: Option<Result<String, String>>,
    routines: Vec<RoutineFile>,
}

impl App {
    /// What [`Self::export_project`] would give.
    pub async fn archive_contents(
        &self,
        caller: &Caller,
        key: &str,
        query: ArchiveQuery,
    ) -> Result<ArchiveContents> {
        member::require(caller, Role::Member)?;
        let export = self.gather_export(caller, key, query).await?;
        blocking(move || export.write(None)).await
    }

    /// A file name, and a tar.gz.
    pub async fn export_project(
        &self,
        caller: &Caller,
        key: &str,
        query: ArchiveQuery,
    ) -> Result<(String, Download)> {
        member::require(caller, Role::Member)?;
        let export = self.gather_export(caller, key, query).await?;
        let mut db = self.store.begin().await?;
        audit::record_in(
            &mut db,
            caller,
            Owner::Project(export.project.id),
            "project.exported",
            "Exported it",
        )
        .await?;
        db.commit().await?;
        let file_name = export.file_name();
        Ok((
            file_name,
            download(move |out| export.write(Some(TarGz::new(out))).map(drop).map_err(io::Error::other)),
        ))
    }
}

impl Export {
    fn file_name(&self) -> String {
        format!("{}.workstead.tar.gz", name::slug(&self.project.name))
    }

    /// With no `tar`, it only looks.
    fn write(&self, tar: Option<TarGz<&mut dyn io::Write>>) -> Result<ArchiveContents> {
        let mut out = Packing::new(name::slug(&self.project.name), tar);
        out.json(archive::MANIFEST, &self.manifest)?;
        let kept = tree::made(&self.app.config.record(&self.caller, self.project.id.0).kept())?;
        let of_records = Rules { keys: Some(&self.keys), with_history: self.query.history, ..WHOLE };
        let of_folder = Rules { with_ignored: self.query.ignored.unwrap_or(false), ..of_records };
        let contents = ArchiveContents {
            file_name: self.file_name(),
            files: out.tree(archive::FOLDER, &Folder::open(&self.folder)?, of_folder)?,
            kept_files: out.tree(archive::KEPT, &kept, of_records)?,
            chats: self.write_chats(&mut out)?,
            entries: self.write_memory(&mut out)?,
            library_files: self.write_library(&mut out)?,
            has_process: matches!(self.process, Some(Ok(_))),
            routines: self.routines.len() as u64,
            agents: self.agents.iter().map(|(agent, ..)| agent.name.clone()).collect(),
            skills: self.skills.iter().map(|(name, _)| name.clone()).collect(),
            ..ArchiveContents::default()
        };
        self.write_gallery(&mut out)?;
        match &self.process {
            Some(Ok(yaml)) => out.bytes(archive::PROCESS, yaml.as_bytes())?,
            Some(Err(why)) => out.leave_out(archive::PROCESS, why),
            None => {}
        }
        if !self.routines.is_empty() {
            out.json(archive::ROUTINES, &self.routines)?;
        }
        for (agent, file, home) in &self.agents {
            let folder = format!("{}/{}", archive::AGENTS, AgentFile::key(agent));
            out.json(&format!("{folder}/{}", archive::AGENT), file)?;
            for (name, text) in
                home.as_deref().map(|home| character(home, "")).transpose()?.unwrap_or_default()
            {
                out.bytes(&format!("{folder}/{name}"), (self.mask)(&text).as_bytes())?;
            }
        }
        for (name, folder) in &self.skills {
            out.tree(&format!("{}/{name}", archive::SKILLS), &Folder::open(folder)?, of_records)?;
        }
        out.finish(contents)
    }
}
