//! Whom a project is for, and which project each member has picked for new chats.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::{ProjectId, UserId},
    member::Member,
    record::{Caller, ProjectRecord},
};
use workstead_store::Db;

use crate::{
    App, Error, Result, audit,
    sharing::{self, Participant},
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProjectPeople {
    /// Whether it is for named people, and not for all members of its workspace.
    pub restricted: bool,
    /// Those who take part.
    pub items: Vec<Participant>,
    /// The members of its workspace who do not.
    pub others: Vec<Participant>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPeople {
    /// Members of the workspace. Null is all of them, now and later.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    pub people: Option<Vec<UserId>>,
}

/// It preselects the project of a member's new chats in the web app, and bounds nothing.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ActiveProject {
    pub project_id: Option<ProjectId>,
}

impl App {
    pub async fn project_people(&self, caller: &Caller, key: &str) -> Result<ProjectPeople> {
        let project = self.project_record(caller, key).await?;
        people(&mut self.store.read().await?, caller, &project).await
    }

    /// Whoever takes part may change it, as they may every other setting of the project.
    pub async fn set_project_people(&self, caller: &Caller, key: &str, new: NewPeople) -> Result<()> {
        let (mut db, project) = self.lock_project(caller, key).await?;
        let before = people(&mut db, caller, &project).await?.items.into_iter().map(|person| person.id);
        name_people(&mut db, caller, &project, new.people.as_deref()).await?;
        let gone = before.filter(|user| new.people.as_ref().is_some_and(|named| !named.contains(user)));
        self.commit_people(caller, db, gone.collect()).await
    }

    /// None while the project is archived or closed to the caller.
    pub async fn active_project(&self, caller: &Caller) -> Result<ActiveProject> {
        let mut db = self.store.read().await?;
        let project = match db.active_project(caller).await? {
            Some(id) => db.project(caller, &id.to_string()).await?,
            None => None,
        };
        Ok(ActiveProject {
            project_id: project.filter(|project| !project.archived).map(|project| project.id),
        })
    }

    pub async fn set_active_project(&self, caller: &Caller, active: ActiveProject) -> Result<ActiveProject> {
        let mut db = match active.project_id {
            Some(id) => self.lock_project(caller, &id.to_string()).await?.0,
            None => self.store.begin().await?,
        };
        db.set_active_project(caller, active.project_id).await?;
        db.commit().await?;
        Ok(active)
    }
}

pub(super) async fn people(db: &mut Db, caller: &Caller, project: &ProjectRecord) -> Result<ProjectPeople> {
    let ((members, _), named) =
        (sharing::in_and_out(db, caller).await?, db.project_members(project.id).await?);
    let restricted = project.is_restricted;
    let (items, others) = members.into_iter().partition(|person| !restricted || named.contains(&person.id));
    Ok(ProjectPeople { restricted, items, others })
}

/// The whole records of those who take part.
pub(crate) async fn members_of(db: &mut Db, caller: &Caller, project: &ProjectRecord) -> Result<Vec<Member>> {
    let (inside, mut members) = (people(db, caller, project).await?.items, db.members(caller.org).await?);
    members.retain(|member| inside.iter().any(|person| person.id == member.id));
    Ok(members)
}

/// `db` holds the workspace's lock.
pub(super) async fn name_people(
    db: &mut Db,
    caller: &Caller,
    project: &ProjectRecord,
    named: Option<&[UserId]>,
) -> Result<()> {
    if !caller.in_shared {
        return Err(sharing::not_shared());
    }
    let whom = match named {
        None => "all members of its workspace".into(),
        Some([]) => return Err(Error::invalid("invalid", "Name at least one person.")),
        Some(named) => {
            let (mut members, _) = sharing::in_and_out(db, caller).await?;
            members.retain(|person| named.contains(&person.id));
            if named.iter().any(|user| members.iter().all(|person| person.id != *user)) {
                let detail = "Only members of the workspace can be named. Add them to the workspace first.";
                return Err(Error::invalid("not-a-member", detail));
            }
            members.into_iter().map(|person| person.name).collect::<Vec<_>>().join(", ")
        }
    };
    db.set_project_members(caller, project.id, named).await?;
    let about = audit::About::project(&project.name, named.is_some());
    about.record(db, caller, "project.people-changed", &format!("Is now for {whom}")).await
}
