use jiff::Timestamp;
use sqlx::any::AnyRow;
use uuid::Uuid;
use workstead_core::{
    id::UserId,
    record::{Caller, Cursor},
    trash::{Remains, Trashed},
};

use crate::{
    Db, Result,
    row::{Columns, json, sql},
};

fn item(row: &AnyRow) -> Result<(Trashed, Remains)> {
    let remains: Remains = row.json("remains")?;
    let (name, deleted_at) = (row.text("name")?, row.time("deleted_at")?);
    Ok((Trashed { id: row.id("id")?, kind: remains.kind(), name, deleted_at }, remains))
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
            "INSERT INTO trash (id, org_id, workspace_id, user_id, name, remains, deleted_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            caller.user.to_string(),
            name,
            json(remains)?,
            now.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(Trashed { id, kind: remains.kind(), name: name.into(), deleted_at: now })
    }

    /// Most recently deleted first.
    pub async fn trash(&mut self, caller: &Caller, after: Cursor, limit: u32) -> Result<Vec<Trashed>> {
        let select = "SELECT * FROM trash WHERE workspace_id = $1 AND (deleted_at, id) < ($2, $3)
                      ORDER BY deleted_at DESC, id DESC LIMIT $4";
        let select =
            sql!(select, caller.workspace.to_string(), after.millis, after.id.to_string(), i64::from(limit));
        select.fetch_all(self.link()).await?.iter().map(|row| Ok(item(row)?.0)).collect()
    }

    pub async fn trashed(&mut self, caller: &Caller, id: Uuid) -> Result<Option<(Trashed, Remains)>> {
        let select = sql!(
            "SELECT * FROM trash WHERE workspace_id = $1 AND id = $2",
            caller.workspace.to_string(),
            id.to_string()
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
