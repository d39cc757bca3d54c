use jiff::Timestamp;
use workstead_core::{
    approval::{ApprovalRecord, Decision, Scope},
    id::{ApprovalId, RunId},
    record::{Caller, Owner},
    run::RunRecord,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, from_json, json},
    sharing::open_to,
};

/// Those of the projects and homes that are open to the user `$1`, in any workspace.
macro_rules! approvals {
    ($rest:literal) => {
        concat!(
            "SELECT a.* FROM workspace_members m JOIN approvals a ON a.workspace_id = m.workspace_id
             WHERE m.user_id = $1 AND ",
            open_to!("$1", "a.workspace_id", "a.project_id"),
            $rest
        )
    };
}

fn approval(row: &Row) -> Result<ApprovalRecord> {
    let owner = match row.maybe_id("project_id")? {
        Some(project) => Owner::Project(project),
        None => Owner::Agent(row.id("agent_id")?),
    };
    Ok(ApprovalRecord {
        id: row.id("id")?,
        workspace: row.id("workspace_id")?,
        scope: Scope { owner, run: row.maybe_id("run_id")? },
        call: row.maybe_text("call_id")?.as_deref().map(from_json).transpose()?,
        request: row.json("request")?,
        decision: row.maybe_text("decision")?.as_deref().map(from_json).transpose()?,
        created_at: row.time("created_at")?,
    })
}

impl Db {
    /// False if its scope has one on that subject already.
    pub async fn insert_approval(&mut self, caller: &Caller, approval: &ApprovalRecord) -> Result<bool> {
        let ApprovalRecord { id, workspace, scope, call, request, created_at, .. } = approval;
        let expired = "DELETE FROM approvals WHERE scope = $1 AND expires_at <= $2";
        sql!(expired, scope.id().to_string(), created_at.as_millisecond()).execute(self.link()).await?;
        let insert = sql!(
            "INSERT INTO approvals (id, org_id, workspace_id, user_id, project_id, agent_id, run_id, scope,
                 subject, call_id, request, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING",
            id.to_string(),
            caller.org.to_string(),
            workspace.to_string(),
            caller.user.to_string(),
            scope.owner.project().map(|id| id.to_string()),
            scope.owner.agent().map(|id| id.to_string()),
            scope.run.map(|id| id.to_string()),
            scope.id().to_string(),
            request.subject(),
            call.as_ref().map(json).transpose()?,
            json(request)?,
            created_at.as_millisecond(),
        );
        Ok(insert.execute(self.link()).await?.rows_affected() == 1)
    }

    /// One that the caller takes part in, in any workspace.
    pub async fn approval(&mut self, caller: &Caller, id: ApprovalId) -> Result<Option<ApprovalRecord>> {
        let select = approvals!(" AND a.id = $2");
        let row = sql!(select, caller.user.to_string(), id.to_string()).fetch_optional(self.link()).await?;
        row.as_ref().map(approval).transpose()
    }

    pub async fn approval_on(
        &mut self,
        scope: Scope,
        subject: &str,
        now: Timestamp,
    ) -> Result<Option<ApprovalRecord>> {
        let select = "SELECT * FROM approvals
                      WHERE scope = $1 AND subject = $2 AND (expires_at IS NULL OR expires_at > $3)";
        let select = sql!(select, scope.id().to_string(), subject, now.as_millisecond());
        select.fetch_optional(self.link()).await?.as_ref().map(approval).transpose()
    }

    /// Those that wait where the caller takes part, in any workspace, oldest first.
    pub async fn waiting_approvals(&mut self, caller: &Caller) -> Result<Vec<ApprovalRecord>> {
        let select = approvals!(" AND a.decision IS NULL ORDER BY a.id");
        sql!(select, caller.user.to_string()).fetch_all(self.link()).await?.iter().map(approval).collect()
    }

    /// True for only one of any who decide at once.
    pub async fn decide_approval(
        &mut self,
        id: ApprovalId,
        decision: &Decision,
        expires: Option<Timestamp>,
    ) -> Result<bool> {
        let update = "UPDATE approvals SET decision = $2, expires_at = $3 WHERE id = $1 AND decision IS NULL";
        let update = sql!(update, id.to_string(), json(decision)?, expires.map(Timestamp::as_millisecond));
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn delete_approval(&mut self, id: ApprovalId) -> Result<()> {
        sql!("DELETE FROM approvals WHERE id = $1", id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Removes what a run's call was waiting for. False if there is none, or the run has been taken over.
    pub async fn take_call_approval(&mut self, run: &RunRecord) -> Result<bool> {
        let delete = "DELETE FROM approvals
                      WHERE call_id IS NOT NULL AND scope = (SELECT id FROM runs WHERE id = $1 AND epoch = $2)";
        Ok(sql!(delete, run.id.to_string(), run.epoch).execute(self.link()).await?.rows_affected() == 1)
    }

    /// Whether the run had any.
    pub async fn delete_approvals_of(&mut self, run: RunId) -> Result<bool> {
        let delete = sql!("DELETE FROM approvals WHERE scope = $1", run.to_string());
        Ok(delete.execute(self.link()).await?.rows_affected() > 0)
    }
}
