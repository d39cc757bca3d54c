//! A workspace's connectors.

use workstead_core::{
    connector::{Catalog, ConnectorRecord, Problem, belongs_to, group},
    record::{Agent, Caller, ProjectRecord},
    rights::Rights,
    tools::Switches,
    trash::Remains,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
};

/// The queries that find and rewrite a JSON column which may name a connector.
macro_rules! mentions {
    ($table:literal, $workspace:literal, $column:literal) => {
        (
            concat!(
                "SELECT id, ",
                $column,
                " AS it FROM ",
                $table,
                " WHERE ",
                $workspace,
                " = $1 AND ",
                $column,
                " LIKE $2"
            ),
            concat!("UPDATE ", $table, " SET ", $column, " = $2 WHERE id = $1"),
        )
    };
}

impl Db {
    pub async fn connectors(&mut self, caller: &Caller) -> Result<Vec<ConnectorRecord>> {
        let select = "SELECT * FROM connectors WHERE workspace_id = $1 ORDER BY slug";
        sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?.iter().map(record).collect()
    }

    /// By id or slug.
    pub async fn connector(&mut self, caller: &Caller, key: &str) -> Result<Option<ConnectorRecord>> {
        let select = "SELECT * FROM connectors WHERE workspace_id = $1 AND (id = $2 OR slug = $2)";
        let row = sql!(select, caller.workspace.to_string(), key).fetch_optional(self.link()).await?;
        row.as_ref().map(record).transpose()
    }

    pub async fn put_connector(&mut self, caller: &Caller, connector: &ConnectorRecord) -> Result<()> {
        sql!(
            "INSERT INTO connectors (id, org_id, workspace_id, user_id, slug, name, description, revision, server,
                                     reach, timeout, sealed_secrets, sealed_sign_in, catalog, problem)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
             ON CONFLICT (id) DO UPDATE
             SET name = $6, description = $7, revision = $8, server = $9, reach = $10, timeout = $11,
                 sealed_secrets = $12, sealed_sign_in = $13, catalog = $14, problem = $15",
            connector.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            connector.made_by.to_string(),
            &connector.slug,
            &connector.name,
            &connector.description,
            connector.revision,
            json(&connector.server)?,
            json(&connector.reach)?,
            i64::from(connector.timeout),
            connector.sealed_secrets.clone(),
            connector.sealed_sign_in.clone(),
            json(&connector.catalog)?,
            json(&connector.problem)?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// This and the next two enter what a connection has learnt, unless the connector has changed since.
    pub async fn set_catalog(&mut self, connector: &ConnectorRecord, catalog: &Catalog) -> Result<()> {
        let update = "UPDATE connectors SET catalog = $3 WHERE id = $1 AND revision = $2";
        self.enter(update, connector, json(catalog)?).await
    }

    pub async fn set_problem(
        &mut self,
        connector: &ConnectorRecord,
        problem: Option<&Problem>,
    ) -> Result<()> {
        let update = "UPDATE connectors SET problem = $3 WHERE id = $1 AND revision = $2";
        self.enter(update, connector, json(&problem)?).await
    }

    pub async fn renew_sign_in(&mut self, connector: &ConnectorRecord, sealed: String) -> Result<()> {
        let update = "UPDATE connectors SET sealed_sign_in = $3 WHERE id = $1 AND revision = $2";
        self.enter(update, connector, sealed).await
    }

    async fn enter(
        &mut self,
        update: &'static str,
        connector: &ConnectorRecord,
        value: String,
    ) -> Result<()> {
        sql!(update, connector.id.to_string(), connector.revision, value).execute(self.link()).await?;
        Ok(())
    }

    pub async fn delete_connector(&mut self, connector: &ConnectorRecord) -> Result<()> {
        sql!("DELETE FROM connectors WHERE id = $1", connector.id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Removes a slug's switches from every layer, and its tools from what may run without asking, in the
    /// trash too.
    pub async fn forget_connector(&mut self, caller: &Caller, slug: &str) -> Result<()> {
        let (workspace, pattern) = (caller.workspace.to_string(), format!("%{}%", group(slug)));
        let stays = |name: &String| !belongs_to(name, slug);
        for (select, update) in [
            mentions!("workspaces", "id", "tools"),
            mentions!("projects", "workspace_id", "tools"),
            mentions!("agents", "workspace_id", "tools"),
            mentions!("modes", "workspace_id", "tools"),
            mentions!("chats", "workspace_id", "tools"),
        ] {
            for row in sql!(select, &workspace, &pattern).slow().fetch_all(self.link()).await? {
                let mut switches: Switches = row.json("it")?;
                switches.on.retain(stays);
                switches.off.retain(stays);
                sql!(update, row.text("id")?, json(&switches)?).slow().execute(self.link()).await?;
            }
        }
        for (select, update) in
            [mentions!("projects", "workspace_id", "rights"), mentions!("agents", "workspace_id", "rights")]
        {
            for row in sql!(select, &workspace, &pattern).slow().fetch_all(self.link()).await? {
                let mut rights: Rights = row.json("it")?;
                rights.commands.retain(stays);
                sql!(update, row.text("id")?, json(&rights)?).slow().execute(self.link()).await?;
            }
        }
        let (select, update) = mentions!("trash", "workspace_id", "remains");
        for row in sql!(select, &workspace, &pattern).slow().fetch_all(self.link()).await? {
            let mut remains: Remains = row.json("it")?;
            if let Remains::Project(ProjectRecord { tools, rights, .. })
            | Remains::Agent(Agent { tools, rights, .. }) = &mut remains
            {
                tools.on.retain(stays);
                tools.off.retain(stays);
                rights.commands.retain(stays);
                sql!(update, row.text("id")?, json(&remains)?).slow().execute(self.link()).await?;
            }
        }
        Ok(())
    }
}

fn record(row: &Row) -> Result<ConnectorRecord> {
    Ok(ConnectorRecord {
        id: row.id("id")?,
        slug: row.text("slug")?,
        name: row.text("name")?,
        description: row.text("description")?,
        made_by: row.id("user_id")?,
        revision: row.integer("revision")?,
        server: row.json("server")?,
        reach: row.json("reach")?,
        timeout: row.integer("timeout")?.try_into().unwrap_or(u32::MAX),
        sealed_secrets: row.maybe_text("sealed_secrets")?,
        sealed_sign_in: row.maybe_text("sealed_sign_in")?,
        catalog: row.json("catalog")?,
        problem: row.json("problem")?,
    })
}
