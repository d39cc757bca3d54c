use workstead_core::{mode::Mode, record::Caller};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
};

fn mode(row: &Row) -> Result<Mode> {
    Ok(Mode {
        id: row.text("id")?,
        name: row.text("name")?,
        description: row.text("description")?,
        prompt: row.text("prompt")?,
        model: row.maybe_text("model")?,
        tools: row.json("tools")?,
        built_in: false,
    })
}

impl Db {
    /// Inserts or updates it.
    pub async fn put_mode(&mut self, caller: &Caller, mode: &Mode) -> Result<()> {
        sql!(
            "INSERT INTO modes (id, org_id, workspace_id, name, description, prompt, model, tools)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (id) DO UPDATE SET name = $4, description = $5, prompt = $6, model = $7, tools = $8
             WHERE modes.workspace_id = $3",
            &mode.id,
            caller.org.to_string(),
            caller.workspace.to_string(),
            &mode.name,
            &mode.description,
            &mode.prompt,
            mode.model.as_deref(),
            json(&mode.tools)?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Those that are not deleted, oldest first.
    pub async fn modes(&mut self, caller: &Caller) -> Result<Vec<Mode>> {
        let select = "SELECT * FROM modes WHERE workspace_id = $1 AND is_deleted = 0 ORDER BY id";
        sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?.iter().map(mode).collect()
    }

    /// Also one that is deleted.
    pub async fn mode(&mut self, caller: &Caller, id: &str) -> Result<Option<Mode>> {
        let select =
            sql!("SELECT * FROM modes WHERE workspace_id = $1 AND id = $2", caller.workspace.to_string(), id);
        select.fetch_optional(self.link()).await?.as_ref().map(mode).transpose()
    }

    pub async fn delete_mode(&mut self, caller: &Caller, id: &str) -> Result<()> {
        let update = "UPDATE modes SET is_deleted = 1 WHERE workspace_id = $1 AND id = $2";
        sql!(update, caller.workspace.to_string(), id).execute(self.link()).await?;
        Ok(())
    }
}
