//! The trees that a chat works in, and the context and tools that come from them. All of it blocks.

use std::{fs, path::Path, sync::Arc};

use workstead_agent::tools::Toolbox;
use workstead_core::{
    context::{self, MAX_LISTED_ASSETS},
    id::RunId,
    piece::{self, ContextFile, INSTRUCTIONS, NOTES, Piece, Topic},
    record::{Agent, Caller, Ground, HomeKind, Owner, ProjectRecord},
    write_limit::WriteLimit,
};
use workstead_files::{
    Access, Files, Folder, Roots,
    checkpoint::{Journal, Tree},
};
use workstead_sandbox::{GrantedFolder, Grants, git_controlled};

use crate::{
    App, Error, Result, boundary::Tenancy, config::Record, library::Vantage, nowhere::Nowhere,
    private_copy::OnCopy, quota::OldVersions, setup::Setup, skill::Kit, tree,
};

const PROJECT: &str = "project:";
const HOME: &str = "home:";
const DRIVE: &str = "drive:";
/// What a project's chats may write in the home of the agent that it is linked to.
const WRITABLE_AT_HOME: &[&str] = &["MEMORY.md", "memory/"];
/// Absolute paths that mean a folder of the home, or under `project:/`, and never one of a repository.
const FILING_FOLDERS: [&str; 2] = ["memory", "account-management"];

/// A project or a home.
#[derive(Clone)]
pub(crate) struct Place {
    pub owner: Owner,
    pub ground: Ground,
    pub record: Record,
    /// The private copy that `ground` is.
    pub copy: Option<OnCopy>,
    /// The one whose home it is, or that the project is linked to.
    agent: Option<Agent>,
    /// A project's `drive:` switch.
    reaches_drive: bool,
    pub tenancy: Tenancy,
    pub vantage: Vantage,
    /// That of a chat's agent. People and guests have none.
    pub write_limit: WriteLimit,
    app: App,
    caller: Caller,
}

/// The run that will change a tree, and where it enters what it changes.
pub(crate) type Recording<'a> = Option<(RunId, &'a Journal)>;

impl App {
    /// Fails if the folder is gone: nothing runs elsewhere instead.
    pub(crate) fn place(&self, caller: &Caller, setup: &Setup) -> Result<Place> {
        if setup.chat.project_id.is_some() && self.require_projects().is_err() {
            let detail =
                "Projects are switched off on this server, so this chat is read-only. Move it to a home.";
            return Err(Error::conflict("unbound", detail));
        }
        if setup.project.is_some() && setup.chat.own_agent().is_some() && setup.agent.is_none() {
            let (is_here, instead) = if setup.is_placed() {
                ("is placed here", "place another")
            } else {
                ("has this chat", "start a new chat")
            };
            let detail = format!(
                "The agent that {is_here} was deleted, or lives on the drive, which people outside this project can \
                 write to. Restore it, or {instead}."
            );
            return Err(Error::conflict("no-agent", detail));
        }
        let place = self.place_of(caller, setup.project.as_ref(), setup.agent.as_ref())?;
        let (vantage, write_limit) = (Vantage::of(&setup.chat), setup.write_limit.clone());
        self.onto_copy(caller, Place { vantage, write_limit, ..place }, setup.chat.copy_id)
    }

    pub(crate) fn place_of(
        &self,
        caller: &Caller,
        project: Option<&ProjectRecord>,
        agent: Option<&Agent>,
    ) -> Result<Place> {
        let (owner, ground) = match (project, agent) {
            (Some(project), _) => {
                self.require_projects()?;
                (Owner::Project(project.id), Ground::Folder(self.config.present_folder(caller, project)?))
            }
            (None, Some(agent)) => {
                let mut ground = self.ground_at_home(caller, agent);
                if let Ground::Folder(folder) | Ground::Scratch(folder) = &mut ground {
                    fs::create_dir_all(&*folder)?;
                    *folder = folder.canonicalize()?;
                }
                (Owner::Agent(agent.id), ground)
            }
            (None, None) => return Err(unbound()),
        };
        Ok(Place {
            owner,
            ground,
            record: self.config.record(caller, owner.id()),
            copy: None,
            agent: agent.cloned(),
            reaches_drive: project.is_some_and(|project| project.rights.drive),
            tenancy: self.tenancy(caller),
            vantage: Vantage::default(),
            write_limit: WriteLimit::default(),
            app: self.clone(),
            caller: *caller,
        })
    }
}

pub(crate) fn unbound() -> Error {
    let detail = "This chat's project or agent was deleted, so it is read-only. Move it, or restore that from the trash.";
    Error::conflict("unbound", detail)
}

impl Place {
    /// The real path of the folder that commands run in.
    pub fn folder(&self) -> Result<&Path> {
        let detail =
            "This agent has no folder, so no command can run in its home. Give it one, or work in a project.";
        self.ground.folder().ok_or_else(|| Error::conflict("no-folder", detail))
    }

    /// As the model knows it.
    pub fn shown_ground(&self) -> Ground {
        match &self.ground {
            Ground::Folder(real) => Ground::Folder(
                self.tenancy.folder(self.copy.as_ref().map_or(real, |copy| &copy.seen_at)).into(),
            ),
            Ground::Scratch(real) => Ground::Scratch(self.tenancy.folder(real).into()),
            other => other.clone(),
        }
    }

    /// Adds to a person's grants the folders that the operator allows a chat with no project. The drive's agent
    /// gets none, as others steer it.
    pub fn widen(&self, mut grants: Grants) -> Grants {
        if self.ground.folder().is_none() {
            // They are from a time when its agent had a folder, and cannot be seen or taken away until it has again.
            grants = Grants::default();
        }
        grants.folders.retain(|granted| !self.is_allowed(&granted.path));
        let allowed = self.allowed().map(|path| GrantedFolder { path: path.into(), is_writable: true });
        grants.folders.extend(allowed);
        grants
    }

    fn allowed(&self) -> impl Iterator<Item = &Path> {
        let is_given = self.owner.project().is_none() && self.ground != Ground::Drive;
        self.app.allowed_directories(&self.caller).filter(move |_| is_given)
    }

    fn is_allowed(&self, folder: &Path) -> bool {
        self.allowed().any(|allowed| allowed == folder)
    }

    /// The pieces of context that lie in files. Home files come from the home, never from a project's folder.
    pub fn pieces(&self) -> Result<Vec<Piece>> {
        let (mut pieces, is_project) = (Vec::new(), self.owner.project().is_some());
        if is_project {
            let assets = tree::made(&self.record.assets())?;
            let paths = tree::paths(&assets, "")?;
            let total = paths.len();
            let listed: Vec<_> = tree::entries(&assets, paths).take(MAX_LISTED_ASSETS).collect();
            pieces.push(context::manifest(&listed, total));
            pieces.extend(self.copy_piece());
            pieces.extend(read(&Folder::open(self.folder()?)?, "", [INSTRUCTIONS])?);
            pieces.extend(read(&Folder::open(&self.record.kept())?, "project:/", [NOTES])?);
        }
        if let (Some(agent), Some(home)) = (&self.agent, self.home(None)?) {
            let root = match self.ground {
                _ if is_project => "home:/",
                Ground::Drive => "/",
                _ => "",
            };
            let files = piece::home_files(agent.home, self.caller.in_shared);
            pieces.extend(read(
                &*home,
                root,
                files.filter(|file| !is_project || file.topic != Topic::Bootstrap),
            )?);
        }
        Ok(pieces)
    }

    /// The folder that a journal means by a tree of this place's owner.
    pub fn tree(&self, journal: &Journal, tree: Tree) -> Result<Folder> {
        let kept = if tree.prefix == PROJECT { self.kept(None)? } else { None };
        Ok(kept.map_or_else(|| self.working(None), Ok)?.recording(journal, tree))
    }

    pub fn working(&self, run: Recording<'_>) -> Result<Folder> {
        let (folder, owner) = match &self.copy {
            Some(copy) => (copy.files.open()?, copy.tree_owner()),
            None => (Folder::open(self.folder()?)?, self.owner.id().to_string()),
        };
        Ok(recording(folder.guarding(git_controlled), run, "", owner))
    }

    fn kept(&self, run: Recording<'_>) -> Result<Option<Folder>> {
        let kept = self.owner.project().map(|_| tree::made(&self.record.kept())).transpose()?;
        Ok(kept.map(|kept| recording(kept.keeping(&["assets"]), run, PROJECT, self.owner.id().to_string())))
    }

    fn home(&self, run: Recording<'_>) -> Result<Option<Arc<dyn Files>>> {
        let Some(agent) = &self.agent else { return Ok(None) };
        Ok(match agent.home {
            HomeKind::Folder => {
                let home = tree::made(&self.app.config.home(&self.caller, agent))?.guarding(git_controlled);
                Some(
                    self.tenancy.meter(
                        Arc::new(recording(home, run, HOME, agent.id.to_string())),
                        OldVersions::Dropped,
                    ),
                )
            }
            HomeKind::Drive => Some(self.drive(run)),
            HomeKind::None => None,
        })
    }

    fn drive(&self, run: Recording<'_>) -> Arc<dyn Files> {
        match run {
            Some((run, journal)) => self.tenancy.meter(
                Arc::new(self.app.open_drive(&self.caller, Some(run)).counting(journal)),
                OldVersions::Kept,
            ),
            None => self.app.drive(&self.caller, None),
        }
    }

    /// `shown` are the notes and memory index that the model has before it, and `grants` have been widened.
    pub fn file_tools(
        &self,
        reaches_home: bool,
        shown: &[&Piece],
        grants: &Grants,
        skills: &Arc<Kit>,
        run: Recording<'_>,
    ) -> Result<Toolbox> {
        let mut tools = Toolbox::default();
        let Some(mut roots) = self.own_roots(reaches_home, run)? else { return Ok(tools) };
        if self.ground.folder().is_some() {
            fs::create_dir_all(self.record.assets())?;
        }
        // A home that needs no disk has the folder only once something has been attached.
        if let Ok(assets) = Folder::open(&self.record.assets()) {
            roots =
                roots.with_read_only("$ASSETS", Arc::new(assets), self.tenancy.assets(&self.record.assets()));
        }
        for granted in &grants.folders {
            // One that has just gone is left out, as if it had gone a moment earlier.
            let Ok(folder) = Folder::open_real(&granted.path) else { continue };
            let mut files: Arc<dyn Files> = Arc::new(folder.guarding(git_controlled));
            if !self.is_allowed(&granted.path) {
                files = self.app.ledger(&self.caller, self.owner).lease(granted, files);
            }
            roots = roots.with_absolute(files, &granted.path, granted.is_writable);
        }
        let shown: Vec<_> = shown.iter().map(|piece| (piece.source.as_str(), piece.text.as_str())).collect();
        let roots = skills.add_roots(roots, &self.ground).writing_only(self.write_limit.only());
        tools.add_file_tools(&roots, &shown);
        Ok(tools)
    }

    fn own_roots(&self, reaches_home: bool, run: Recording<'_>) -> Result<Option<Roots>> {
        let metered = |files: Arc<dyn Files>| self.tenancy.meter(files, OldVersions::Dropped);
        let mut roots = match &self.shown_ground() {
            Ground::Folder(folder) => Roots::new(metered(Arc::new(self.working(run)?)), folder),
            Ground::Drive => return Ok(Some(Roots::new(self.drive(run), Path::new("/")))),
            Ground::Scratch(folder) => return Ok(Some(Roots::new(Arc::new(Nowhere), folder))),
            Ground::Nothing => return Ok(None),
        };
        if let Some(path) = self.second_path() {
            roots = roots.with_absolute(Arc::new(self.working(run)?), &path, true);
        }
        let mut filing = "";
        if let Some(kept) = self.kept(run)? {
            filing = "project:/";
            roots = roots.with(PROJECT, metered(Arc::new(kept)), Access::Write);
            if let Some(home) = self.home(run)?.filter(|_| reaches_home) {
                roots = roots.with(HOME, home, Access::WriteOnly(WRITABLE_AT_HOME));
            }
        }
        if let Some(project) = self.owner.project() {
            roots = self.app.add_library(roots, &self.caller, project, &self.vantage, run);
        }
        if self.reaches_drive {
            roots = roots.with(DRIVE, self.drive(run), Access::Write);
        }
        for folder in FILING_FOLDERS {
            roots = roots.with_alias(&format!("/{folder}"), &format!("{filing}{folder}"));
        }
        Ok(Some(roots))
    }
}

fn recording(folder: Folder, run: Recording<'_>, prefix: &str, owner: String) -> Folder {
    match run {
        Some((_, journal)) => folder.recording(journal, Tree { prefix: prefix.into(), owner }),
        None => folder,
    }
}

/// A file that is there but cannot be read is an error: working without it could be working against it.
fn read(tree: &dyn Files, root: &str, files: impl IntoIterator<Item = ContextFile>) -> Result<Vec<Piece>> {
    let piece = |file: ContextFile| match tree.read_text(file.name, file.enough_bytes()) {
        Ok(found) => file.piece(root, &found?.text).map(Ok),
        // Any chat can write these, and must not be able to lock all the others out.
        Err(error) if matches!(file.topic, Topic::Notes | Topic::Memory) => {
            Some(Ok(file.unreadable(root, &error.to_string())))
        }
        Err(error) => Some(Err(Error::of_file(&format!("{root}{}", file.name), error))),
    };
    files.into_iter().filter_map(piece).collect()
}
