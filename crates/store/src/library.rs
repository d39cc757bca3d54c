//! The versions of each project's Library. Their bytes lie in the project's record.

use sqlx::{Row, any::AnyRow};
use uuid::Uuid;
use workstead_core::{
    id::{ProjectId, RunId, TaskId},
    library::{self, Save, Seat, Standpoint, Stored, Version},
    record::Caller,
};

use crate::{
    Db, Result,
    row::{Columns, sql, word},
};

fn version(row: &AnyRow) -> Result<Version> {
    let (size, step) = (row.integer("size")?.cast_unsigned(), row.try_get::<Option<i64>, _>("step")?);
    let seat = step.and_then(|step| step.try_into().ok()).zip(row.maybe_id("placement_id")?);
    Ok(Version {
        number: row.integer("number")?,
        path: row.text("path")?,
        alias: row.maybe_text("alias")?,
        content: row.maybe_id("content")?.map(|id| Stored { id, size }),
        previous: row.try_get("previous")?,
        from: Standpoint {
            task: row.maybe_id("task_id")?,
            seat: seat.map(|(step, placement)| Seat { step, placement }),
        },
        run: row.maybe_id("run_id")?,
        cause: row.word("cause")?,
        at: row.time("at")?,
    })
}

fn versions(rows: &[AnyRow]) -> Result<Vec<Version>> {
    rows.iter().map(version).collect()
}

impl Db {
    /// It fails with [`crate::Error::Duplicate`] if another has taken the number.
    pub async fn add_library_version(
        &mut self,
        by: &Caller,
        project: ProjectId,
        new: &Version,
    ) -> Result<()> {
        sql!(
            "INSERT INTO library_versions (org_id, project_id, number, path, alias, content, size, previous,
                                           task_id, step, placement_id, user_id, run_id, cause, at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
            by.org.to_string(),
            project.to_string(),
            new.number,
            &new.path,
            new.alias.as_deref(),
            new.content.map(|content| content.id.to_string()),
            new.content.map_or(0, |content| content.size.cast_signed()),
            new.previous,
            new.from.task.map(|task| task.to_string()),
            new.from.seat.map(|seat| i64::from(seat.step)),
            new.from.seat.map(|seat| seat.placement.to_string()),
            by.user.to_string(),
            new.run.map(|run| run.to_string()),
            word(new.cause)?,
            new.at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// What a view needs of the versions after one: all of the task's, and of the others each path's latest.
    pub async fn library_since(
        &mut self,
        project: ProjectId,
        task: Option<TaskId>,
        after: i64,
    ) -> Result<Vec<Version>> {
        let select = "SELECT * FROM library_versions WHERE project_id = $1 AND number > $3 AND (
                          task_id = $2 OR number IN (
                              SELECT MAX(number) FROM library_versions
                              WHERE project_id = $1 AND number > $3 AND COALESCE(task_id, '-') <> $2 GROUP BY path
                          )
                      ) ORDER BY number";
        let task = task.map(|task| task.to_string()).unwrap_or_default();
        versions(&sql!(select, project.to_string(), task, after).fetch_all(self.link()).await?)
    }

    /// What a task's runs and reviewers have saved, oldest first.
    pub async fn library_saves(&mut self, project: ProjectId, task: TaskId) -> Result<Vec<Save>> {
        let select = "SELECT * FROM library_versions WHERE project_id = $1 AND task_id = $2 ORDER BY number";
        let rows = sql!(select, project.to_string(), task.to_string()).fetch_all(self.link()).await?;
        Ok(library::saves(&versions(&rows)?))
    }

    pub async fn purge_library(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM library_versions WHERE project_id = $1", project.to_string())
            .execute(self.link())
            .await?;
        Ok(())
    }

    /// What a run did, and what undoing and redoing it did, oldest first.
    pub async fn library_versions_of(&mut self, run: RunId) -> Result<Option<(ProjectId, Vec<Version>)>> {
        let select =
            sql!("SELECT * FROM library_versions WHERE run_id = $1 ORDER BY number", run.to_string());
        let rows = select.fetch_all(self.link()).await?;
        rows.first().map(|first| Ok((first.id("project_id")?, versions(&rows)?))).transpose()
    }
}
