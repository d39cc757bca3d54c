//! What has been published, at a link or to a remote site.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{PublicationId, WorkspaceId},
    publish::{PublicationRecord, Source, Target},
    record::{Caller, Cursor},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    sharing::open_to,
};

/// The project that decides who sees the publication `pb`, or the id of a home or of a chat in one.
macro_rules! project {
    () => {
        "COALESCE((SELECT project_id FROM chats WHERE id = pb.subject_id), pb.subject_id)"
    };
}

/// Those that their makers could still publish, and that are open to the user `$1`, who may be null.
macro_rules! standing {
    ($rest:literal) => {
        concat!(
            "SELECT pb.*, (SELECT COUNT(*) FROM projects WHERE id = ",
            project!(),
            ") AS is_of_project FROM publications pb
             JOIN users u ON u.id = pb.user_id AND u.removed_at IS NULL AND u.role <> 'viewer'
             JOIN workspaces w ON w.id = pb.workspace_id AND w.deleted_at IS NULL
             WHERE pb.workspace_id IN (
                       SELECT workspace_id FROM projects WHERE id = pb.subject_id
             UNION ALL SELECT workspace_id FROM agents WHERE id = pb.subject_id
             UNION ALL SELECT workspace_id FROM chats WHERE id = pb.subject_id AND deleted_at IS NULL
                           AND COALESCE(project_id, agent_id) IS NOT NULL) AND ",
            open_to!("pb.user_id", "pb.workspace_id", project!()),
            " AND ",
            open_to!("$1", "pb.workspace_id", project!()),
            $rest
        )
    };
}

fn publication(row: &Row) -> Result<PublicationRecord> {
    Ok(PublicationRecord {
        id: row.id("id")?,
        workspace: row.id("workspace_id")?,
        user: row.id("user_id")?,
        source: Source { kind: row.word("kind")?, subject: row.id("subject_id")?, file: row.text("file")? },
        target: row.word("target")?,
        address: row.text("address")?,
        title: row.text("title")?,
        versions: row.json("versions")?,
        shown: row.integer("shown")?.try_into().unwrap_or_default(),
        expires_at: row.maybe("expires_at", Row::time)?,
        published_at: row.time("published_at")?,
    })
}

impl Db {
    pub async fn put_publication(&mut self, caller: &Caller, record: &PublicationRecord) -> Result<()> {
        sql!(
            "INSERT INTO publications (id, org_id, workspace_id, user_id, kind, subject_id, file, target,
                 address, title, versions, shown, expires_at, published_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
             ON CONFLICT (id) DO UPDATE
             SET address = $9, title = $10, versions = $11, shown = $12, expires_at = $13, published_at = $14",
            record.id.to_string(),
            caller.org.to_string(),
            record.workspace.to_string(),
            record.user.to_string(),
            word(record.source.kind)?,
            record.source.subject.to_string(),
            &record.source.file,
            word(record.target)?,
            &record.address,
            &record.title,
            json(&record.versions)?,
            i64::from(record.shown),
            record.expires_at.map(Timestamp::as_millisecond),
            record.published_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// In whichever of the caller's workspaces.
    pub async fn publication(
        &mut self,
        caller: &Caller,
        id: PublicationId,
    ) -> Result<Option<PublicationRecord>> {
        let select = sql!(standing!(" AND pb.id = $2"), caller.user.to_string(), id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(publication).transpose()
    }

    /// The caller's own, at `address` if one is given.
    pub async fn publication_of(
        &mut self,
        caller: &Caller,
        source: &Source,
        target: Target,
        address: Option<&str>,
    ) -> Result<Option<PublicationRecord>> {
        let select = sql!(
            "SELECT * FROM publications
             WHERE subject_id = $1 AND user_id = $2 AND file = $3 AND target = $4 AND workspace_id = $5
               AND (address = $6 OR $6 IS NULL)",
            source.subject.to_string(),
            caller.user.to_string(),
            &source.file,
            word(target)?,
            caller.workspace.to_string(),
            address.map(String::from),
        );
        select.fetch_optional(self.link()).await?.as_ref().map(publication).transpose()
    }

    /// The link with this key, and whether it shows something of a project.
    pub async fn published_link(&mut self, key: &str) -> Result<Option<(PublicationRecord, bool)>> {
        let select = sql!(standing!(" AND pb.address = $2 AND pb.target = 'link'"), None::<String>, key);
        let row = select.fetch_optional(self.link()).await?;
        row.map(|row| Ok((publication(&row)?, row.flag("is_of_project")?))).transpose()
    }

    /// The most recently published first. `of` is a chat, or a project or home with its chats.
    pub async fn publications(
        &mut self,
        caller: &Caller,
        of: Option<Uuid>,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<PublicationRecord>> {
        let select = sql!(
            standing!(
                " AND pb.workspace_id = $2 AND (pb.published_at, pb.id) < ($3, $4)
                  AND (pb.subject_id = $6 OR $6 IS NULL
                       OR $6 = (SELECT COALESCE(project_id, agent_id) FROM chats WHERE id = pb.subject_id))
                  ORDER BY pb.published_at DESC, pb.id DESC LIMIT $5"
            ),
            caller.user.to_string(),
            caller.workspace.to_string(),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
            of.map(String::from),
        );
        select.slow().fetch_all(self.link()).await?.iter().map(publication).collect()
    }

    pub async fn delete_publication(&mut self, id: PublicationId) -> Result<()> {
        sql!("DELETE FROM publications WHERE id = $1", id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Deletes those of a workspace that nothing can bring back, or that expired before `long_ago`.
    /// Returns the others.
    pub async fn purge_publications(
        &mut self,
        workspace: WorkspaceId,
        long_ago: Timestamp,
    ) -> Result<Vec<PublicationId>> {
        let delete = "DELETE FROM publications WHERE workspace_id = $1 AND (
                expires_at < $2
                OR user_id IN (SELECT id FROM users WHERE removed_at IS NOT NULL)
                OR COALESCE((SELECT COALESCE(project_id, agent_id, unbound_from) FROM chats
                             WHERE chats.id = publications.subject_id), subject_id) NOT IN (
                              SELECT id FROM projects WHERE workspace_id = $1
                    UNION ALL SELECT id FROM agents WHERE workspace_id = $1
                    UNION ALL SELECT id FROM trash WHERE workspace_id = $1))";
        let workspace = workspace.to_string();
        sql!(delete, &workspace, long_ago.as_millisecond()).slow().execute(self.link()).await?;
        let select = sql!("SELECT id FROM publications WHERE workspace_id = $1", workspace);
        select.slow().fetch_all(self.link()).await?.iter().map(|row| row.id("id")).collect()
    }
}
