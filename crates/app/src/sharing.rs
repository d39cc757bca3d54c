//! Who takes part in a shared workspace, and in each of its projects.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::UserId,
    member::{Member, Role},
    record::{Caller, Workspace},
};
use workstead_store::Db;

use crate::{App, Error, Result, audit, cluster::Order, feed::Change, member, notice, run::Ending};

/// A member, as those who work with them see them.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Participant {
    pub id: UserId,
    /// Their name, else their email address.
    pub name: String,
    pub email: Option<String>,
    pub role: Role,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceMembers {
    pub items: Vec<Participant>,
    /// Whether the caller may add and remove members: its maker and admins may.
    pub may_manage: bool,
    /// The rest of the organization, for those who may add them.
    pub others: Vec<Participant>,
    /// For admins: how many projects name nobody who is still here, and so are open to nobody.
    pub abandoned: usize,
}

impl From<Member> for Participant {
    fn from(member: Member) -> Self {
        Self { id: member.id, name: member.label(), email: member.email, role: member.role }
    }
}

impl App {
    pub async fn workspace_members(&self, caller: &Caller, key: &str) -> Result<WorkspaceMembers> {
        let inside = caller.within(&self.shared_workspace(caller, key).await?);
        let mut db = self.store.read().await?;
        let (items, others) = in_and_out(&mut db, &inside).await?;
        let may_manage = manages(&mut db, &inside).await?;
        let abandoned =
            if caller.role >= Role::Admin { db.abandoned_projects(&inside).await?.len() } else { 0 };
        Ok(WorkspaceMembers {
            items,
            may_manage,
            others: if may_manage { others } else { Vec::new() },
            abandoned,
        })
    }

    /// An admin joins by adding themself.
    pub async fn add_to_workspace(&self, caller: &Caller, key: &str, user: UserId) -> Result<()> {
        let workspace = self.shared_workspace(caller, key).await?;
        let inside = caller.within(&workspace);
        let mut db = self.store.begin_in(&inside).await?;
        require_manager(&mut db, &inside).await?;
        let added = participant(&mut db, caller, user).await?;
        if db.add_to_workspace(&inside, user).await? {
            let (action, deed) = if user == caller.user {
                ("workspace.joined", "Joined".into())
            } else {
                ("workspace.member-added", format!("Added {} to", added.name))
            };
            audit::record(&mut db, caller, action, &format!("{deed} the workspace \"{}\"", workspace.name))
                .await?;
        }
        self.commit_people(&inside, db, Vec::new()).await
    }

    /// Anyone may remove themself.
    pub async fn remove_from_workspace(&self, caller: &Caller, key: &str, user: UserId) -> Result<()> {
        let workspace = self.shared_workspace(caller, key).await?;
        let inside = caller.within(&workspace);
        let mut db = self.store.begin_in(&inside).await?;
        let (action, deed) = if user == caller.user {
            ("workspace.left", "Left".into())
        } else {
            require_manager(&mut db, &inside).await?;
            let removed = participant(&mut db, caller, user).await?;
            ("workspace.member-removed", format!("Removed {} from", removed.name))
        };
        if !db.remove_from_workspace(&inside, user).await? {
            return Err(Error::not_found("such member of this workspace"));
        }
        audit::record(&mut db, caller, action, &format!("{deed} the workspace \"{}\"", workspace.name))
            .await?;
        self.commit_people(&inside, db, vec![user]).await
    }

    /// Names an admin, who must have joined, in each project whose people have all gone.
    pub async fn take_over_projects(&self, caller: &Caller, key: &str) -> Result<()> {
        let inside = self.enter(caller, key).await?;
        member::require(caller, Role::Admin)?;
        let mut db = self.store.begin_in(&inside).await?;
        for (project, name) in db.abandoned_projects(&inside).await? {
            db.set_project_members(&inside, project, Some(&[caller.user])).await?;
            let about = audit::About::project(&name, true);
            about.record(&mut db, caller, "project.taken-over", "Took it over, as it named nobody").await?;
        }
        self.commit_people(&inside, db, Vec::new()).await
    }

    /// Commits a change of who takes part, and stops the runs, jobs and terminals of those `gone` wherever they
    /// no longer do. Their streams hear of it and end by themselves.
    pub(crate) async fn commit_people(&self, caller: &Caller, mut db: Db, gone: Vec<UserId>) -> Result<()> {
        let members = db.workspace_members(caller).await?;
        notice::pass_on(&mut db, caller).await?;
        db.commit().await?;
        self.deliver_soon();
        for &user in members.iter().chain(&gone) {
            self.live.announce(&Caller { user, ..*caller }, Change::People);
        }
        let (app, caller) = (self.clone(), *caller);
        // In a task, so that it is finished even if the request is given up.
        let stopping = tokio::spawn(async move {
            for user in gone {
                let person = Caller { user, ..caller };
                app.stop_shut_out_runs(&person).await?;
                app.everywhere(Order::EndShutOutJobs(person)).await?;
            }
            Ok(())
        });
        stopping.await.map_err(Error::internal)?
    }

    async fn stop_shut_out_runs(&self, person: &Caller) -> Result<()> {
        loop {
            let Some(run) = self.store.read().await?.shut_out_runs(person).await?.pop() else {
                return Ok(());
            };
            self.end_run(person, &run, Ending::Stopped).await?;
        }
    }

    /// Whether a chat, a project, a home or the workspace itself is still open to the caller.
    pub(crate) async fn takes_part(&self, caller: &Caller, id: Uuid) -> Result<bool> {
        Ok(!caller.in_shared || self.store.read().await?.takes_part(caller, id).await?)
    }

    /// One that the caller is a member of or, for an admin, any of the organization's.
    async fn shared_workspace(&self, caller: &Caller, key: &str) -> Result<Workspace> {
        let mut known = self.store.read().await?.workspaces(caller).await?;
        known.extend(self.joinable(caller, &known).await?);
        let workspace = crate::workspace::find(known, key)?;
        if workspace.is_shared { Ok(workspace) } else { Err(not_shared()) }
    }
}

/// The members of the caller's workspace, and the rest of the organization.
pub(crate) async fn in_and_out(db: &mut Db, caller: &Caller) -> Result<(Vec<Participant>, Vec<Participant>)> {
    let inside = db.workspace_members(caller).await?;
    let all = db.members(caller.org).await?.into_iter().map(Participant::from);
    Ok(all.partition(|person| inside.contains(&person.id)))
}

pub(crate) async fn participant(db: &mut Db, caller: &Caller, user: UserId) -> Result<Participant> {
    let found = db.member_record(caller.org, user).await?;
    found.map(Participant::from).ok_or_else(|| Error::not_found("such member of this organization"))
}

async fn manages(db: &mut Db, caller: &Caller) -> Result<bool> {
    Ok(match caller.role {
        Role::Viewer => false,
        Role::Member => db.workspace_maker(caller).await? == caller.user,
        Role::Admin | Role::Owner => true,
    })
}

pub(crate) async fn require_manager(db: &mut Db, caller: &Caller) -> Result<()> {
    if manages(db, caller).await? {
        Ok(())
    } else {
        Err(Error::forbidden("This takes the person who made the workspace, or an admin."))
    }
}

pub(crate) fn not_shared() -> Error {
    let detail =
        "That workspace is private, and stays so. To share a project, move it to a shared workspace.";
    Error::conflict("not-shared", detail)
}
