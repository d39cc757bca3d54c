//! The department and job role whose company memory an agent reads in a project.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    company::{Audience, AudienceKind},
    id::AgentId,
    record::{Caller, Owner, ProjectRecord},
};
use workstead_store::Db;

use super::people::members_of;
use crate::{App, Error, Result, agent, audit};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentAudiences {
    pub department: AudienceChoice,
    pub job_role: AudienceChoice,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AudienceChoice {
    pub chosen: Option<String>,
    /// No member of the project has the chosen one any more.
    pub ignored: bool,
    /// Those of the project's members.
    pub options: Vec<String>,
}

/// What is left out stays as it is. Empty chooses none.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AudiencesChange {
    pub department: Option<String>,
    pub job_role: Option<String>,
}

impl App {
    pub async fn agent_audiences(
        &self,
        caller: &Caller,
        project: &str,
        agent: &str,
    ) -> Result<AgentAudiences> {
        let (project, agent) =
            (self.project_record(caller, project).await?, self.agent(caller, agent).await?);
        let present = present(&mut self.store.read().await?, caller, &project).await?;
        let choice = |kind| {
            let chosen = chosen(&project, agent.id).iter().find(|audience| audience.kind == kind);
            let as_now = present.iter().find(|audience| Some(*audience) == chosen);
            AudienceChoice {
                chosen: as_now.or(chosen).map(|audience| audience.name.clone()),
                ignored: chosen.is_some() && as_now.is_none(),
                options: present.iter().filter(|it| it.kind == kind).map(|it| it.name.clone()).collect(),
            }
        };
        Ok(AgentAudiences {
            department: choice(AudienceKind::Department),
            job_role: choice(AudienceKind::JobRole),
        })
    }

    /// Whoever takes part may choose, as they may every other setting of the project.
    pub async fn choose_audiences(
        &self,
        caller: &Caller,
        project: &str,
        agent: &str,
        change: AudiencesChange,
    ) -> Result<AgentAudiences> {
        let (mut db, mut project) = self.lock_project(caller, project).await?;
        let agent = agent::find(&db.agents(caller).await?, agent)?.clone();
        let (present, owner) = (present(&mut db, caller, &project).await?, Owner::Project(project.id));
        let chosen = project.audiences.entry(agent.id).or_default();
        let wishes =
            [(AudienceKind::Department, change.department), (AudienceKind::JobRole, change.job_role)];
        for (kind, typed) in wishes.into_iter().filter_map(|(kind, typed)| Some((kind, typed?))) {
            let wish = (!typed.trim().is_empty()).then(|| Audience::named(kind, &typed)).transpose()?;
            if chosen.iter().find(|audience| audience.kind == kind) == wish.as_ref() {
                continue;
            }
            let new = wish.map(|wish| offered(&present, &wish)).transpose()?;
            let whose = new.as_ref().map_or_else(|| format!("no {}", kind.label()), Audience::label);
            let detail = format!("Chose for an agent the company memory of {whose}");
            audit::record_in(&mut db, caller, owner, "company-memory.chosen", &detail).await?;
            chosen.retain(|audience| audience.kind != kind);
            chosen.extend(new);
        }
        self.commit_project(caller, db, &project).await?;
        self.agent_audiences(caller, &project.id.to_string(), &agent.id.to_string()).await
    }
}

/// Those that are chosen for the agent at work, else for the project's, and that a member still has.
pub(crate) async fn audiences_in_force(
    db: &mut Db,
    caller: &Caller,
    project: &ProjectRecord,
    at_work: Option<AgentId>,
) -> Result<Vec<Audience>> {
    let mut audiences =
        at_work.or(project.agent).map(|agent| chosen(project, agent).to_vec()).unwrap_or_default();
    if !audiences.is_empty() {
        let present = present(db, caller, project).await?;
        audiences.retain(|audience| present.contains(audience));
    }
    Ok(audiences)
}

fn chosen(project: &ProjectRecord, agent: AgentId) -> &[Audience] {
    project.audiences.get(&agent).map_or(&[], Vec::as_slice)
}

async fn present(db: &mut Db, caller: &Caller, project: &ProjectRecord) -> Result<Vec<Audience>> {
    Ok(Audience::among(&members_of(db, caller, project).await?))
}

fn offered(present: &[Audience], wish: &Audience) -> Result<Audience> {
    present.iter().find(|audience| *audience == wish).cloned().ok_or_else(|| {
        let detail = format!("No member of this project has {}. Choose one that a member has.", wish.label());
        Error::invalid("no-such-audience", detail)
    })
}
