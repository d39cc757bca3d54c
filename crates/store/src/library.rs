//! The versions of each project's Library. Their bytes lie in the project's record.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, ProjectId, RunId, TaskId},
    library::{self, Save, Seat, Standpoint, Stored, Version},
    record::Caller,
};

use crate::{
    Db, Result,
    drive::user_name,
    query::sql,
    row::{Row, word},
};

fn version(row: &Row) -> Result<Version> {
    let (size, step) = (row.integer("size")?.cast_unsigned(), row.maybe("step", Row::integer)?);
    let seat = step.and_then(|step| step.try_into().ok()).zip(row.maybe_id("placement_id")?);
    Ok(Version {
        number: row.integer("number")?,
        path: row.text("path")?,
        alias: row.maybe_text("alias")?,
        content: row.maybe_id("content")?.map(|id| Stored { id, size }),
        previous: row.maybe("previous", Row::integer)?,
        from: Standpoint {
            task: row.maybe_id("task_id")?,
            seat: seat.map(|(step, placement)| Seat { step, placement }),
        },
        run: row.maybe_id("run_id")?,
        cause: row.word("cause")?,
        at: row.time("at")?,
    })
}

fn versions(rows: &[Row]) -> Result<Vec<Version>> {
    rows.iter().map(version).collect()
}

/// A version as people are shown it.
pub struct Attributed {
    pub version: Version,
    /// Of what was written, or else of what went.
    pub size: u64,
    pub user_name: String,
    /// Its run's chat with its title, while that is in the project.
    pub chat: Option<(ChatId, String)>,
}

/// The versions of the project `$1` before the number `$2` that meet a condition: the newest `$3`.
macro_rules! select_attributed {
    ($condition:expr) => {
        concat!(
            "SELECT v.*, replaced.size AS replaced_size, chats.id AS chat_id, chats.title, ",
            user_name!(),
            " FROM library_versions AS v JOIN users ON users.id = v.user_id
             LEFT JOIN library_versions AS replaced ON replaced.project_id = $1 AND replaced.number = v.previous
             LEFT JOIN runs ON runs.id = v.run_id
             LEFT JOIN chats ON chats.id = runs.chat_id AND chats.project_id = $1 AND chats.deleted_at IS NULL
             WHERE v.project_id = $1 AND v.number < $2 AND ",
            $condition,
            " ORDER BY v.number DESC LIMIT $3"
        )
    };
}

fn attributed(row: &Row) -> Result<Attributed> {
    let (version, replaced) = (version(row)?, row.maybe("replaced_size", Row::integer)?);
    let title = row.maybe_text("title")?.unwrap_or_default();
    Ok(Attributed {
        size: version.content.map_or(replaced.unwrap_or_default().cast_unsigned(), |stored| stored.size),
        version,
        user_name: row.text("user_name")?,
        chat: row.maybe_id("chat_id")?.map(|chat| (chat, title)),
    })
}

/// The number of each path's latest version in the project `$1`.
macro_rules! latest {
    () => {
        "(SELECT MAX(number) FROM library_versions WHERE project_id = $1 GROUP BY path)"
    };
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

    /// All of them, oldest first.
    pub async fn library_versions(&mut self, project: ProjectId) -> Result<Vec<Version>> {
        let select = "SELECT * FROM library_versions WHERE project_id = $1 ORDER BY number";
        versions(&sql!(select, project.to_string()).slow().fetch_all(self.link()).await?)
    }

    /// What a task's runs and reviewers have saved, oldest first.
    pub async fn library_saves(&mut self, project: ProjectId, task: TaskId) -> Result<Vec<Save>> {
        let select = "SELECT * FROM library_versions WHERE project_id = $1 AND task_id = $2 ORDER BY number";
        let rows = sql!(select, project.to_string(), task.to_string()).fetch_all(self.link()).await?;
        Ok(library::saves(&versions(&rows)?))
    }

    pub async fn library_version(&mut self, project: ProjectId, number: i64) -> Result<Option<Version>> {
        let select = "SELECT * FROM library_versions WHERE project_id = $1 AND number = $2";
        sql!(select, project.to_string(), number)
            .fetch_optional(self.link())
            .await?
            .as_ref()
            .map(version)
            .transpose()
    }

    /// Those of a file, newest first.
    pub async fn library_history(
        &mut self,
        project: ProjectId,
        path: &str,
        before: i64,
        limit: u32,
    ) -> Result<Vec<Attributed>> {
        let select =
            sql!(select_attributed!("v.path = $4"), project.to_string(), before, i64::from(limit), path);
        select.fetch_all(self.link()).await?.iter().map(attributed).collect()
    }

    /// The deletions after which no file has had the path, newest first.
    pub async fn deleted_from_library(
        &mut self,
        project: ProjectId,
        before: i64,
        limit: u32,
    ) -> Result<Vec<Attributed>> {
        let select = select_attributed!(concat!(
            "v.content IS NULL AND replaced.content IS NOT NULL AND v.number IN ",
            latest!()
        ));
        let rows = sql!(select, project.to_string(), before, i64::from(limit)).fetch_all(self.link());
        rows.await?.iter().map(attributed).collect()
    }

    /// The numbers of all that went in the last deletion of a file or a folder, up to a time.
    pub async fn library_deletion(
        &mut self,
        project: ProjectId,
        path: &str,
        up_to: Timestamp,
    ) -> Result<Vec<i64>> {
        let select = "WITH gone AS (
                          SELECT number, at FROM library_versions WHERE project_id = $1 AND content IS NULL AND at <= $3
                          AND run_id IS NULL AND (path = $2 OR substr(path, 1, length($2) + 1) = $2 || '/')
                      ) SELECT number FROM gone WHERE at = (SELECT MAX(at) FROM gone)";
        let rows = sql!(select, project.to_string(), path, up_to.as_millisecond()).fetch_all(self.link());
        rows.await?.iter().map(|row| row.integer("number")).collect()
    }

    /// Removes all but each path's latest version, unless a task is open. It returns the contents that they named.
    pub async fn prune_library(&mut self, project: ProjectId) -> Result<Vec<String>> {
        let delete = concat!(
            "DELETE FROM library_versions WHERE project_id = $1 AND number NOT IN ",
            latest!(),
            " AND NOT EXISTS (SELECT 1 FROM tasks WHERE project_id = $1 AND is_open = 1) RETURNING content"
        );
        let rows = sql!(delete, project.to_string()).slow().fetch_all(self.link()).await?;
        rows.iter().filter_map(|row| row.maybe_text("content").transpose()).collect()
    }

    pub async fn library_contents(&mut self, project: ProjectId) -> Result<Vec<String>> {
        let select = "SELECT content FROM library_versions WHERE project_id = $1 AND content IS NOT NULL";
        sql!(select, project.to_string())
            .slow()
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| row.text("content"))
            .collect()
    }

    pub async fn purge_library(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM library_versions WHERE project_id = $1", project.to_string())
            .slow()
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
