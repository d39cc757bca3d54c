use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{ProjectId, TaskId},
    record::{Caller, Cursor},
    task::{Next, Request, TaskRecord},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    sharing::{checked_user, open_to},
    users,
};

/// What stands behind a task's runs, as things are now.
#[derive(Debug, Clone, Copy)]
pub struct Backing {
    /// Its member, in its workspace, even if they may no longer enter that.
    pub caller: Caller,
    pub takes_part: bool,
    pub has_project: bool,
    pub is_archived: bool,
}

/// A project's open tasks.
#[derive(Debug, Clone, Copy)]
pub struct TaskCounts {
    pub open: i64,
    pub at_work: i64,
}

/// What is left for an errand.
const DUE: i64 = 1;
const QUEUED: i64 = 2;

macro_rules! tasks {
    ($more_columns:literal, $rest:literal) => {
        concat!(
            "SELECT t.id, t.workspace_id, t.project_id, t.user_id, t.title, t.source, t.version, t.flow,
                 t.created_at, t.updated_at",
            $more_columns,
            " FROM tasks t JOIN projects p ON p.id = t.project_id AND p.workspace_id = $1
              WHERE t.workspace_id = $1 AND ",
            open_to!("$2", "$1", "t.project_id"),
            $rest
        )
    };
}

fn task(row: &Row) -> Result<TaskRecord> {
    Ok(TaskRecord {
        id: row.id("id")?,
        workspace: row.id("workspace_id")?,
        project: row.id("project_id")?,
        user: row.id("user_id")?,
        title: row.text("title")?,
        source: row.word("source")?,
        version: row.integer("version")?,
        flow: row.json("flow")?,
        created_at: row.time("created_at")?,
        updated_at: row.time("updated_at")?,
    })
}

fn with_request(row: Option<Row>) -> Result<Option<(TaskRecord, Request)>> {
    row.map(|row| Ok((task(&row)?, row.json("request")?))).transpose()
}

fn pending(task: &TaskRecord) -> i64 {
    match task.flow.next(Timestamp::MAX) {
        Next::Nothing => 0,
        Next::Queue => QUEUED,
        Next::At(_) | Next::Start(_) | Next::Chore(_) => DUE,
    }
}

impl Db {
    pub async fn insert_task(&mut self, caller: &Caller, task: &TaskRecord, request: &Request) -> Result<()> {
        sql!(
            "INSERT INTO tasks (id, org_id, workspace_id, project_id, user_id, title, source, version, flow,
                 is_open, has_turn, pending, created_at, updated_at, request)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 1, 0, $10, $11, $11, $12)",
            task.id.to_string(),
            caller.org.to_string(),
            task.workspace.to_string(),
            task.project.to_string(),
            task.user.to_string(),
            &task.title,
            word(task.source)?,
            task.version,
            json(&task.flow)?,
            pending(task),
            task.created_at.as_millisecond(),
            json(request)?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// In the transaction that has locked it.
    pub async fn update_task(&mut self, task: &TaskRecord) -> Result<()> {
        sql!(
            "UPDATE tasks SET user_id = $2, flow = $3, is_open = $4, has_turn = $5, pending = $6, updated_at = $7
             WHERE id = $1",
            task.id.to_string(),
            task.user.to_string(),
            json(&task.flow)?,
            i64::from(task.flow.status().is_open()),
            i64::from(task.flow.has_turn()),
            pending(task),
            task.updated_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// In a transaction: others who would change it wait their turn.
    pub async fn lock_task(&mut self, id: TaskId) -> Result<Option<(TaskRecord, Request)>> {
        let update = sql!("UPDATE tasks SET version = version WHERE id = $1 RETURNING *", id.to_string());
        with_request(update.fetch_optional(self.link()).await?)
    }

    /// For an errand, which has no caller.
    pub async fn task_record(&mut self, id: TaskId) -> Result<Option<TaskRecord>> {
        let select = sql!("SELECT * FROM tasks WHERE id = $1", id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(task).transpose()
    }

    pub async fn task(&mut self, caller: &Caller, id: TaskId) -> Result<Option<(TaskRecord, Request)>> {
        let select = tasks!(", t.request", " AND t.id = $3");
        let select = sql!(select, caller.workspace.to_string(), checked_user(caller), id.to_string());
        with_request(select.fetch_optional(self.link()).await?)
    }

    /// The newest first.
    pub async fn tasks(
        &mut self,
        caller: &Caller,
        project: ProjectId,
        is_open: bool,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<TaskRecord>> {
        let select = sql!(
            tasks!(
                "",
                " AND t.project_id = $3 AND t.is_open = $4 AND (t.created_at, t.id) < ($5, $6)
                  ORDER BY t.created_at DESC, t.id DESC LIMIT $7"
            ),
            caller.workspace.to_string(),
            checked_user(caller),
            project.to_string(),
            i64::from(is_open),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
        );
        select.fetch_all(self.link()).await?.iter().map(task).collect()
    }

    pub async fn is_task_open(&mut self, id: TaskId) -> Result<bool> {
        let select = sql!("SELECT 1 FROM tasks WHERE id = $1 AND is_open = 1", id.to_string());
        Ok(select.fetch_optional(self.link()).await?.is_some())
    }

    pub async fn task_counts(&mut self, project: ProjectId) -> Result<TaskCounts> {
        let select = "SELECT COUNT(*) AS open, COUNT(NULLIF(has_turn, 0)) AS at_work FROM tasks
                      WHERE project_id = $1 AND is_open = 1";
        let row = sql!(select, project.to_string()).fetch_one(self.link()).await?;
        Ok(TaskCounts { open: row.integer("open")?, at_work: row.integer("at_work")? })
    }

    pub async fn tasks_at_work(&mut self, project: ProjectId) -> Result<Vec<TaskId>> {
        let select = "SELECT id FROM tasks WHERE project_id = $1 AND is_open = 1 AND has_turn = 1";
        sql!(select, project.to_string())
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.id("id"))
            .collect()
    }

    /// The oldest that wait for a turn.
    pub async fn queued_tasks(&mut self, project: ProjectId, limit: i64) -> Result<Vec<TaskId>> {
        let select = "SELECT id FROM tasks WHERE pending > 0 AND pending = $2 AND project_id = $1 ORDER BY id LIMIT $3";
        let rows = sql!(select, project.to_string(), QUEUED, limit).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.id("id")).collect()
    }

    /// Those of every organization with work left for an errand. Of a project's queue, only the first.
    pub async fn pending_tasks(&mut self) -> Result<Vec<TaskId>> {
        let select = "SELECT id FROM tasks WHERE pending > 0 AND pending = $1
                      UNION ALL SELECT MIN(id) FROM tasks WHERE pending > 0 AND pending = $2 GROUP BY project_id";
        sql!(select, DUE, QUEUED).fetch_all(self.link()).await?.iter().map(|row| row.id("id")).collect()
    }

    /// In a shared workspace others steer its runs too, so it has none of the install owner's rights.
    pub async fn backing(&mut self, task: &TaskRecord) -> Result<Backing> {
        let select = concat!(
            "SELECT u.id, u.org_id, u.role, u.owns_install * (1 - w.is_shared) AS owns_install,
                 w.id AS workspace_id, w.is_personal, w.is_shared, COALESCE(p.archived, -1) AS archived,
                 CAST(CASE WHEN u.removed_at IS NULL AND ",
            open_to!("$1", "$2", "$3"),
            " THEN 1 ELSE 0 END AS BIGINT) AS takes_part
             FROM users u JOIN workspaces w ON w.id = $2
             LEFT JOIN projects p ON p.id = $3 AND p.workspace_id = w.id AND w.deleted_at IS NULL
             WHERE u.id = $1"
        );
        let select =
            sql!(select, task.user.to_string(), task.workspace.to_string(), task.project.to_string());
        let row = select.fetch_one(self.link()).await?;
        Ok(Backing {
            caller: users::caller(&row)?,
            takes_part: row.flag("takes_part")?,
            has_project: row.integer("archived")? >= 0,
            is_archived: row.flag("archived")?,
        })
    }

    pub async fn purge_tasks(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM tasks WHERE project_id = $1", project.to_string())
            .slow()
            .execute(self.link())
            .await?;
        Ok(())
    }
}
