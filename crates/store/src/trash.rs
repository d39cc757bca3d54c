use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::UserId,
    record::{Caller, Cursor, Tree},
    trash::{Remains, Trashed},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
    sharing::{checked_user, open_to},
};

fn item(row: &Row) -> Result<(Trashed, Remains)> {
    let remains: Remains = row.json("remains")?;
    let (name, deleted_at) = (row.text("name")?, row.time("deleted_at")?);
    Ok((Trashed { id: row.id("id")?, kind: remains.kind(), name, deleted_at }, remains))
}

/// The project that an item is or was in. A chat's is in its own row.
fn project_of(remains: &Remains) -> Option<String> {
    match remains {
        Remains::Project(project) => Some(project.id.to_string()),
        Remains::Routine { folder, .. } => Some(folder.to_string()),
        Remains::File {
            tree: Tree::Working(id) | Tree::Kept(id) | Tree::Assets(id) | Tree::Library(id, _),
            ..
        }
        | Remains::Removed {
            tree: Tree::Working(id) | Tree::Kept(id) | Tree::Assets(id) | Tree::Library(id, _),
            ..
        } => Some(id.clone()),
        _ => None,
    }
}

impl Db {
    pub async fn put_in_trash(
        &mut self,
        caller: &Caller,
        id: Uuid,
        name: &str,
        remains: &Remains,
        now: Timestamp,
    ) -> Result<Trashed> {
        sql!(
            "INSERT INTO trash (id, org_id, workspace_id, user_id, name, remains, deleted_at, project_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7,
                     COALESCE($8, (SELECT COALESCE(project_id, unbound_from) FROM chats WHERE id = $1)))",
            id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            caller.user.to_string(),
            name,
            json(remains)?,
            now.as_millisecond(),
            project_of(remains),
        )
        .execute(self.link())
        .await?;
        Ok(Trashed { id, kind: remains.kind(), name: name.into(), deleted_at: now })
    }

    /// Most recently deleted first.
    pub async fn trash(&mut self, caller: &Caller, after: Cursor, limit: u32) -> Result<Vec<Trashed>> {
        let select = concat!(
            "SELECT * FROM trash t WHERE workspace_id = $1 AND (deleted_at, id) < ($2, $3) AND ",
            open_to!("$5", "$1", "t.project_id"),
            " ORDER BY deleted_at DESC, id DESC LIMIT $4"
        );
        let select = sql!(
            select,
            caller.workspace.to_string(),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
            checked_user(caller)
        );
        select.fetch_all(self.link()).await?.iter().map(|row| Ok(item(row)?.0)).collect()
    }

    pub async fn trashed(&mut self, caller: &Caller, id: Uuid) -> Result<Option<(Trashed, Remains)>> {
        let select = sql!(
            concat!(
                "SELECT * FROM trash t WHERE workspace_id = $1 AND id = $2 AND ",
                open_to!("$3", "$1", "t.project_id")
            ),
            caller.workspace.to_string(),
            id.to_string(),
            checked_user(caller)
        );
        select.fetch_optional(self.link()).await?.as_ref().map(item).transpose()
    }

    /// Whether it was there, which is true for only one of any who try at once.
    pub async fn take_from_trash(&mut self, caller: &Caller, id: Uuid) -> Result<bool> {
        let delete = sql!(
            "DELETE FROM trash WHERE workspace_id = $1 AND id = $2",
            caller.workspace.to_string(),
            id.to_string()
        );
        Ok(delete.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Of every organization, what was deleted before a time, and by whom.
    pub async fn old_trash(&mut self, before: Timestamp) -> Result<Vec<(Uuid, UserId)>> {
        let select = sql!("SELECT id, user_id FROM trash WHERE deleted_at < $1", before.as_millisecond());
        select
            .fetch_all(self.link())
            .await?
            .iter()
            .map(|row| Ok((row.id("id")?, row.id("user_id")?)))
            .collect()
    }
}
