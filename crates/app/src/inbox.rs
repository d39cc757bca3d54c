//! All that waits for a person, and their decisions.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    approval::{ApprovalRecord, Choice, Decision, Request, Scope},
    event::Body,
    id::{ApprovalId, ChatId, RunId, WorkspaceId},
    member::Role,
    name,
    record::{Caller, Owner},
    rights::{Rights, Verdict},
    sub_agent::SubAgent,
};
use workstead_store::Db;

use crate::{App, Error, ErrorKind, Result, agent, audit, feed::Change, notice::Notice, now, sharing};

const MAX_REASON_CHARS: usize = 10_000;
/// How long a once or a no holds where no run's end puts an end to it.
const WITHOUT_A_RUN: SignedDuration = SignedDuration::from_hours(1);

/// It spans the caller's workspaces, and is always given whole.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Inbox {
    /// The approvals, oldest first.
    pub items: Vec<Approval>,
    pub next: Option<String>,
    /// What else waits for a decision, oldest first, and then the news, newest first.
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: ApprovalId,
    pub request: Request,
    pub choices: Vec<Choice>,
    /// The name of the person whose run it is, unless that is the caller.
    pub asked_of: Option<String>,
    pub workspace_id: WorkspaceId,
    /// The id of its project, or of the agent whose home it is in.
    pub folder_id: Uuid,
    pub folder_name: String,
    /// The run that waits for it. Null for a host that a terminal, a job or an unattended run wanted.
    pub run_id: Option<RunId>,
    pub chat_id: Option<ChatId>,
    pub chat_title: Option<String>,
    /// The one that asks, if it is a sub-agent of that run.
    pub sub_agent: Option<SubAgent>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDecision {
    /// One of the approval's `choices`.
    pub choice: Choice,
    /// For the agent, with a no.
    pub reason: Option<String>,
}

impl App {
    pub async fn inbox(&self, caller: &Caller) -> Result<Inbox> {
        Ok(Inbox { items: self.approvals(caller).await?, next: None, notices: self.notices(caller).await? })
    }

    async fn approvals(&self, caller: &Caller) -> Result<Vec<Approval>> {
        if caller.role == Role::Viewer {
            return Ok(Vec::new());
        }
        let (waiting, mut items) = (self.store.read().await?.waiting_approvals(caller).await?, Vec::new());
        for approval in waiting {
            let there = self.enter_holder(caller, approval.id.0).await?;
            match self.show_approval(&there, approval).await {
                Ok((shown, rights)) if rights.judge(&shown.request) == Verdict::Ask => items.push(shown),
                // Its chat has been deleted, or the rights now answer it.
                Ok(_) | Err(Error { kind: ErrorKind::NotFound, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(items)
    }

    /// The first decision holds.
    pub async fn decide(&self, caller: &Caller, id: ApprovalId, new: NewDecision) -> Result<Approval> {
        let approval = self.store.read().await?.approval(caller, id).await?;
        let approval =
            approval.ok_or_else(|| Error::not_found("such approval. It is settled, or its run has ended"))?;
        let (caller, ApprovalRecord { scope, request, .. }) =
            (&self.enter_holder(caller, id.0).await?, &approval);
        if !request.choices().contains(&new.choice) {
            return Err(Error::invalid("invalid", "That is not one of this approval's choices."));
        }
        if request.reaches_the_server() && !caller.owns_install {
            return Err(Error::forbidden("Only the install's owner can allow this."));
        }
        let reason = name::prose("reason", &new.reason.unwrap_or_default(), MAX_REASON_CHARS)?;
        let decision = Decision { choice: new.choice, reason, by: caller.user };
        let (shown, _) = self.show_approval(caller, approval.clone()).await?;
        loop {
            let mut db = self.store.begin_in(caller).await?;
            if !db.decide_approval(id, &decision, scope.run.is_none().then(|| now() + WITHOUT_A_RUN)).await? {
                return Err(Error::conflict("decided", "This has been decided already."));
            }
            if !matches!(new.choice, Choice::Once | Choice::No) {
                grant(&mut db, caller, &approval, new.choice).await?;
            }
            let detail = workstead_core::audit::decision(request, new.choice);
            audit::record_in(&mut db, caller, scope.owner, "approval.decided", &detail).await?;
            let decided = Body::Decided { approval: id, decision: decision.clone() };
            if self.commit_with(caller, db, scope.run, decided).await? {
                break;
            }
        }
        self.live.announce(caller, Change::of(scope.owner));
        if let Some(run) = shown.run_id {
            // The process that asked may be gone. A parent sees to its sub-agents.
            self.dispatch.dispatch(self, self.run_record(caller, run).await?);
        }
        Ok(shown)
    }

    /// With the rights of its project or home.
    async fn show_approval(&self, caller: &Caller, approval: ApprovalRecord) -> Result<(Approval, Rights)> {
        let ApprovalRecord { id, workspace, scope: Scope { owner, run }, request, created_at, .. } = approval;
        let key = owner.id().to_string();
        let (folder_name, rights) = match owner {
            Owner::Project(_) => {
                self.project_record(caller, &key).await.map(|found| (found.name, found.rights))?
            }
            Owner::Agent(_) => {
                self.agent(caller, &key).await.map(|found| (found.home_name(), found.rights))?
            }
        };
        let (mut chat, mut asked_of, mut run_id, mut sub_agent) = (None, None, None, None);
        if let Some(run) = run {
            let run = self.run_record(caller, run).await?;
            let mut its = self.chat(caller, run.chat).await?;
            if let Some(parent) = run.parent {
                sub_agent = Some(SubAgent { name: its.title, chat_id: its.id, run_id: run.id });
                its = self.chat(caller, parent.chat).await?;
            }
            (chat, run_id) = (Some(its), Some(run.leader()));
            if run.user != caller.user {
                asked_of =
                    Some(sharing::participant(&mut self.store.read().await?, caller, run.user).await?.name);
            }
        }
        let (chat_id, chat_title) = chat.map(|chat| (chat.id, chat.title)).unzip();
        let shown = Approval {
            id,
            choices: request.choices(),
            asked_of,
            request,
            workspace_id: workspace,
            folder_id: owner.id(),
            folder_name,
            run_id,
            sub_agent,
            chat_id,
            chat_title,
            created_at,
        };
        Ok((shown, rights))
    }
}

/// Writes a choice that lasts into the rights.
async fn grant(db: &mut Db, caller: &Caller, approval: &ApprovalRecord, choice: Choice) -> Result<()> {
    let key = approval.scope.owner.id().to_string();
    if let Some(mut project) = db.project(caller, &key).await? {
        project.rights.grant(&approval.request, choice)?;
        db.put_project(caller, &project, now()).await?;
    } else {
        let mut agent = agent::find(&db.agents(caller).await?, &key)?.clone();
        agent.rights.grant(&approval.request, choice)?;
        db.put_agent(caller, &agent).await?;
    }
    if approval.call.is_none() {
        // Taking the host off the list again must take it away.
        db.delete_approval(approval.id).await?;
    }
    Ok(())
}
