//! Where the pictures and videos in projects' folders came from.

use uuid::Uuid;
use workstead_core::{
    id::{MediaId, OrgId, ProjectId},
    media::GalleryItem,
    record::Cursor,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    usage::{count, signed},
};

/// The items of the project `$1`. A chat is named only while it is in that project, and so open to the same people.
macro_rules! items {
    ($rest:literal) => {
        concat!(
            "SELECT g.*, c.id AS open_chat FROM gallery g
             LEFT JOIN chats c ON c.id = g.chat_id AND c.project_id = g.project_id AND c.deleted_at IS NULL
             WHERE g.project_id = $1 AND ",
            $rest
        )
    };
}

fn item(row: &Row) -> Result<GalleryItem> {
    Ok(GalleryItem {
        id: row.id("id")?,
        project_id: row.id("project_id")?,
        path: row.text("path")?,
        kind: row.word("kind")?,
        media_type: row.text("media_type")?,
        size: count(row, "size")?,
        prompt: row.json("prompt")?,
        model: row.text("model")?,
        chat_id: row.maybe_id("open_chat")?,
        created_at: row.time("created_at")?,
    })
}

impl Db {
    /// It takes the place of one that would pass for the same file.
    pub async fn put_gallery_item(&mut self, org: OrgId, new: &GalleryItem) -> Result<()> {
        let (project, size) = (new.project_id.to_string(), signed(new.size));
        let delete = "DELETE FROM gallery WHERE project_id = $1 AND path = $2 AND size = $3";
        sql!(delete, &project, &new.path, size).execute(self.link()).await?;
        sql!(
            "INSERT INTO gallery (id, org_id, project_id, path, kind, media_type, size, prompt, model, chat_id,
                 created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
            new.id.to_string(),
            org.to_string(),
            &project,
            &new.path,
            word(new.kind)?,
            &new.media_type,
            size,
            json(&new.prompt)?,
            &new.model,
            new.chat_id.map(|id| id.to_string()),
            new.created_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// The newest first.
    pub async fn gallery(
        &mut self,
        project: ProjectId,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<GalleryItem>> {
        let select = items!("(g.created_at, g.id) < ($2, $3) ORDER BY g.created_at DESC, g.id DESC LIMIT $4");
        let select = sql!(select, project.to_string(), after.millis, after.id.to_string(), i64::from(limit));
        select.fetch_all(self.link()).await?.iter().map(item).collect()
    }

    pub async fn gallery_item(&mut self, project: ProjectId, id: MediaId) -> Result<Option<GalleryItem>> {
        let select = sql!(items!("g.id = $2"), project.to_string(), id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(item).transpose()
    }

    /// Follows a file, or a folder with all that is in it.
    pub async fn move_in_gallery(&mut self, project: ProjectId, from: &str, to: &str) -> Result<()> {
        let update = "UPDATE gallery SET path = $3 || substr(path, length($2) + 1)
                      WHERE project_id = $1 AND substr(path || '/', 1, length($2) + 1) = $2 || '/'";
        sql!(update, project.to_string(), from, to).execute(self.link()).await?;
        Ok(())
    }

    pub async fn purge_gallery(&mut self, project: Uuid) -> Result<()> {
        sql!("DELETE FROM gallery WHERE project_id = $1", project.to_string()).execute(self.link()).await?;
        Ok(())
    }
}
