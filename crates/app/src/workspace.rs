//! Workspaces: projects that share agents, modes, statuses and tool defaults.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;
use workstead_core::{
    id::WorkspaceId,
    member::Role,
    name::{self, MAX_NAME_CHARS, Name, NameError},
    record::{Agent, Caller, Workspace},
    trash::Remains,
};
use workstead_store::Db;

use crate::{
    App, Error, Page, Paging, Result, audit, cluster::Order, feed::Change, new_id, now,
    project::ProjectQuery, sharing,
};

/// For each member.
const MAX_WORKSPACES: usize = 200;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceName {
    pub name: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkspace {
    pub name: String,
    /// Whether others can be added to it. This cannot be changed later.
    #[serde(default)]
    #[schema(required = false)]
    pub shared: bool,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct WorkspaceQuery {
    /// Only the one that this id, or this real path in a project's folder, belongs to. If none, the personal one.
    pub holding: Option<String>,
    /// Instead, the shared ones that the caller is not in and may join, as admins may.
    pub joinable: Option<bool>,
}

impl App {
    /// The same member, in the workspace with this id, slug or name.
    pub async fn enter(&self, caller: &Caller, key: &str) -> Result<Caller> {
        if caller.in_personal && key == Workspace::PERSONAL {
            return Ok(*caller);
        }
        Ok(caller.within(&self.workspace(caller, key).await?))
    }

    /// The same member, in the workspace that an id belongs to, and with none in their personal one.
    pub async fn enter_holder(&self, caller: &Caller, id: Uuid) -> Result<Caller> {
        Ok(self.store.read().await?.member(caller.user, Some(id)).await?)
    }

    /// The personal one, then the others as they were made.
    pub async fn workspaces(&self, caller: &Caller, query: &WorkspaceQuery) -> Result<Page<Workspace>> {
        let all = self.store.read().await?.workspaces(caller).await?;
        if query.joinable == Some(true) {
            return Ok(self.joinable(caller, &all).await?.into_iter().collect());
        }
        let Some(key) = &query.holding else { return Ok(all.into_iter().collect()) };
        let holder = match key.parse() {
            Ok(id) => self.enter_holder(caller, id).await?.workspace,
            Err(_) => self.holder_of_path(caller, &all, key).await?,
        };
        Ok(all.into_iter().filter(|workspace| workspace.id == holder).collect())
    }

    pub async fn create_workspace(&self, caller: &Caller, new: NewWorkspace) -> Result<Workspace> {
        let workspace = named(new_id(), checked(&new.name)?, new.shared);
        let mut db = self.store.begin().await?;
        refuse_if_taken(&rivals(&mut db, caller, &workspace).await?, &workspace)?;
        if db.workspaces(caller).await?.len() >= MAX_WORKSPACES {
            let detail =
                format!("You have {MAX_WORKSPACES} workspaces, which is the most. Delete one first.");
            return Err(Error::conflict("too-many", detail));
        }
        furnish(&mut db, caller, &workspace).await?;
        self.commit_workspace(caller, db, &workspace, ("workspace.created", "Made")).await?;
        Ok(workspace)
    }

    /// Its slug stays, so that links and scripts go on working.
    pub async fn rename_workspace(&self, caller: &Caller, key: &str, to: WorkspaceName) -> Result<Workspace> {
        let workspace = Workspace { name: checked(&to.name)?.name, ..self.workspace(caller, key).await? };
        let mut db = self.store.begin_in(&caller.within(&workspace)).await?;
        sharing::require_manager(&mut db, &caller.within(&workspace)).await?;
        refuse_if_taken(&rivals(&mut db, caller, &workspace).await?, &workspace)?;
        db.rename_workspace(&workspace).await?;
        self.commit_workspace(caller, db, &workspace, ("workspace.renamed", "Named")).await?;
        Ok(workspace)
    }

    /// It goes to the personal trash with all that is left in it, such as its agents and their homes.
    pub async fn delete_workspace(&self, caller: &Caller, key: &str) -> Result<()> {
        let workspace = self.workspace(caller, key).await?;
        if workspace.is_personal {
            return Err(Error::conflict("personal-workspace", "Your personal workspace cannot be deleted."));
        }
        let inside = caller.within(&workspace);
        self.adopt_folders(&inside).await?;
        let mut db = self.store.begin_in(&inside).await?;
        sharing::require_manager(&mut db, &inside).await?;
        if !db.delete_workspace(workspace.id, now()).await? {
            return Err(missing(key));
        }
        if db.holds_work(workspace.id).await? {
            let detail = format!(
                "\"{}\" still has projects or chats, which may be archived{}. Delete those first.",
                workspace.name,
                if workspace.is_shared { " or for other people" } else { "" }
            );
            return Err(Error::conflict("not-empty", detail));
        }
        let (personal, agents) = (db.member(caller.user, None).await?, db.agents(&inside).await?);
        let remains = Remains::Workspace(workspace.clone());
        db.put_in_trash(&personal, workspace.id.0, &workspace.name, &remains, now()).await?;
        self.commit_workspace(caller, db, &workspace, ("workspace.deleted", "Deleted")).await?;
        self.everywhere(Order::EndConnectorsOf(workspace.id)).await?;
        for agent in &agents {
            self.end_commands_at_home(&inside, agent).await;
        }
        Ok(())
    }

    /// Returns the name that it now has.
    pub(crate) async fn restore_workspace(
        &self,
        caller: &Caller,
        mut db: Db,
        old: Workspace,
    ) -> Result<String> {
        let others = rivals(&mut db, caller, &old).await?;
        let is_free = |key: &str| others.iter().all(|other| !goes_by(other, key));
        let renamed = Name::like(&old.name).map(|name| named(old.id, name, old.is_shared));
        let workspace = [old.clone()]
            .into_iter()
            .chain(renamed)
            .find(|workspace| is_free(&workspace.slug) && is_free(&workspace.name))
            .ok_or_else(|| Error::name_taken("workspace", &old.slug))?;
        db.put_workspace(caller, &workspace).await?;
        self.commit_workspace(caller, db, &workspace, ("workspace.restored", "Restored")).await?;
        Ok(workspace.name)
    }

    /// By id, slug or name.
    pub async fn workspace(&self, caller: &Caller, key: &str) -> Result<Workspace> {
        find(self.store.read().await?.workspaces(caller).await?, key)
    }

    /// For an admin, the organization's shared workspaces that are not among their `own`.
    pub(crate) async fn joinable(&self, caller: &Caller, own: &[Workspace]) -> Result<Vec<Workspace>> {
        if caller.role < Role::Admin {
            return Ok(Vec::new());
        }
        let shared = self.store.read().await?.shared_workspaces(caller).await?;
        Ok(shared.into_iter().filter(|workspace| !own.contains(workspace)).collect())
    }

    async fn holder_of_path(&self, caller: &Caller, all: &[Workspace], path: &str) -> Result<WorkspaceId> {
        let query = ProjectQuery { holding: Some(path.into()), archived: None, agent_id: None };
        // The personal one is first, and is the answer anyway if no other is.
        for workspace in all.iter().skip(1) {
            if !self.projects(&caller.within(workspace), &query, &Paging::default()).await?.items.is_empty() {
                return Ok(workspace.id);
            }
        }
        Ok(all.first().map_or(caller.workspace, |personal| personal.id))
    }

    /// What is done to a private one is nobody else's business, and stays out of the audit log.
    async fn commit_workspace(
        &self,
        caller: &Caller,
        mut db: Db,
        workspace: &Workspace,
        (action, deed): (&str, &str),
    ) -> Result<()> {
        if workspace.is_shared {
            audit::record(
                &mut db,
                caller,
                action,
                &format!("{deed} the shared workspace \"{}\"", workspace.name),
            )
            .await?;
        }
        let members = db.workspace_members(&caller.within(workspace)).await?;
        db.commit().await?;
        for user in members {
            self.live.announce(&Caller { user, ..*caller }, Change::Workspaces);
        }
        Ok(())
    }
}

/// Stores a new workspace with its first agent, whose home is its Home.
pub(crate) async fn furnish(db: &mut Db, owner: &Caller, workspace: &Workspace) -> Result<()> {
    let agent = Agent { is_first: true, is_default: true, ..Agent::new(new_id(), Name::parse("Assistant")?) };
    db.put_workspace(owner, workspace).await?;
    Ok(db.put_agent(&owner.within(workspace), &agent).await?)
}

/// Those whose names a workspace must not take. They change for nobody else until `db` ends.
async fn rivals(db: &mut Db, caller: &Caller, workspace: &Workspace) -> Result<Vec<Workspace>> {
    db.lock_organization(caller.org).await?;
    let mut rivals = db.workspaces(caller).await?;
    if workspace.is_shared {
        rivals.extend(db.shared_workspaces(caller).await?);
    }
    Ok(rivals)
}

fn named(id: WorkspaceId, Name { name, slug }: Name, is_shared: bool) -> Workspace {
    let slug = if is_shared { [Workspace::SHARED, &slug].concat() } else { slug };
    Workspace { id, slug, name, is_personal: false, is_shared }
}

/// A slug or an id means one workspace, always. A name may be that of a private one and of a shared one too.
pub(crate) fn find(mut all: Vec<Workspace>, key: &str) -> Result<Workspace> {
    if let Some(exact) =
        all.iter().position(|workspace| workspace.slug == key || key.parse() == Ok(workspace.id))
    {
        return Ok(all.swap_remove(exact));
    }
    all.retain(|workspace| !key.starts_with(Workspace::SHARED) && goes_by(workspace, key));
    if let [one, other, ..] = &all[..] {
        let detail = format!("Two workspaces are called \"{key}\". Say {} or {}.", one.slug, other.slug);
        return Err(Error::conflict("ambiguous", detail));
    }
    all.pop().ok_or_else(|| missing(key))
}

/// Unlike a project, a workspace may be called Home.
fn checked(typed: &str) -> Result<Name, NameError> {
    let name = name::line("name", typed, MAX_NAME_CHARS)?;
    let slug = name::slug(name);
    if slug.is_empty() { Err(NameError::NoLetters) } else { Ok(Name { name: name.into(), slug }) }
}

fn goes_by(workspace: &Workspace, key: &str) -> bool {
    let key = name::slug(key.trim_start_matches(Workspace::SHARED));
    key == workspace.slug.trim_start_matches(Workspace::SHARED)
        || key == workspace.id.to_string()
        || key == name::slug(&workspace.name)
}

fn refuse_if_taken(all: &[Workspace], workspace: &Workspace) -> Result<()> {
    if all.iter().any(|other| other.id != workspace.id && goes_by(other, &workspace.name)) {
        return Err(Error::name_taken("workspace", &name::slug(&workspace.name)));
    }
    Ok(())
}

fn missing(key: &str) -> Error {
    Error::not_found(format_args!("workspace \"{key}\""))
}
