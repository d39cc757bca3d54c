use workstead_core::{
    id::AgentId,
    record::{Agent, Caller, LinkedProject},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    sharing::{checked_user, open_to},
};

fn agent(row: &Row) -> Result<Agent> {
    Ok(Agent {
        id: row.id("id")?,
        slug: row.text("slug")?,
        name: row.text("name")?,
        avatar: row.text("avatar")?,
        voice: row.text("voice")?,
        goal: row.text("goal")?,
        guardrails: row.text("guardrails")?,
        playbook: row.json("playbook")?,
        actions: row.json("actions")?,
        write_limit: row.json("write_limit")?,
        memory: row.json("memory")?,
        model: row.maybe_text("model")?,
        home: row.word("home")?,
        rights: row.json("rights")?,
        tools: row.json("tools")?,
        is_first: row.flag("is_first")?,
        is_default: row.flag("is_default")?,
    })
}

impl Db {
    /// Inserts or updates it.
    pub async fn put_agent(&mut self, caller: &Caller, agent: &Agent) -> Result<()> {
        sql!(
            "INSERT INTO agents (id, org_id, workspace_id, slug, is_first,
                 name, avatar, goal, guardrails, model, rights, tools, is_default, home, playbook, memory, voice,
                 actions, write_limit)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
             ON CONFLICT (id) DO UPDATE SET name = $6, avatar = $7, goal = $8, guardrails = $9, model = $10,
                 rights = $11, tools = $12, is_default = $13, home = $14, playbook = $15, memory = $16, voice = $17,
                 actions = $18, write_limit = $19
             WHERE agents.workspace_id = $3",
            agent.id.to_string(),
            caller.org.to_string(),
            caller.workspace.to_string(),
            &agent.slug,
            i64::from(agent.is_first),
            &agent.name,
            &agent.avatar,
            &agent.goal,
            &agent.guardrails,
            agent.model.as_deref(),
            json(&agent.rights)?,
            json(&agent.tools)?,
            i64::from(agent.is_default),
            word(agent.home)?,
            json(&agent.playbook)?,
            json(&agent.memory)?,
            &agent.voice,
            json(&agent.actions)?,
            json(&agent.write_limit)?,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// The first agent, then the others by age.
    pub async fn agents(&mut self, caller: &Caller) -> Result<Vec<Agent>> {
        let select = "SELECT * FROM agents WHERE workspace_id = $1 ORDER BY is_first DESC, id";
        sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?.iter().map(agent).collect()
    }

    /// The projects that are linked to it or place it, archived ones too, by name. `None` stands for one that is
    /// closed to the caller.
    pub async fn projects_with(
        &mut self,
        caller: &Caller,
        agent: AgentId,
    ) -> Result<Vec<Option<LinkedProject>>> {
        let select = concat!(
            "SELECT id, slug, name, archived, agent_id, is_placed, CAST(CASE WHEN ",
            open_to!("$3", "$1", "p.id"),
            " THEN 1 ELSE 0 END AS BIGINT) AS is_open
             FROM (SELECT *, CAST(CASE WHEN (SELECT definition FROM processes WHERE project_id = projects.id
                                             ORDER BY version DESC LIMIT 1) LIKE '%\"agent\":\"' || $2 || '%'
                                  THEN 1 ELSE 0 END AS BIGINT) AS is_placed
                   FROM projects WHERE workspace_id = $1) p
             WHERE agent_id = $2 OR is_placed = 1 ORDER BY name_slug"
        );
        let project = |row: &Row| {
            let (slug, name, archived) = (row.text("slug")?, row.text("name")?, row.flag("archived")?);
            let (linked, placed) = (row.maybe_id("agent_id")? == Some(agent), row.flag("is_placed")?);
            let project = LinkedProject { id: row.id("id")?, slug, name, archived, linked, placed };
            Ok(row.flag("is_open")?.then_some(project))
        };
        let select = sql!(select, caller.workspace.to_string(), agent.to_string(), checked_user(caller));
        select.fetch_all(self.link()).await?.iter().map(project).collect()
    }

    /// Leaves with no home the drive's agent, if its workspace was deleted or was that of a removed member.
    /// False if there is none such.
    pub async fn vacate_abandoned_drive(&mut self, caller: &Caller) -> Result<bool> {
        let update = "UPDATE agents SET home = 'none' WHERE org_id = $1 AND home = 'drive' AND EXISTS (
             SELECT 1 FROM workspaces w JOIN users u ON u.id = w.owner_id WHERE w.id = agents.workspace_id
                 AND (w.deleted_at IS NOT NULL OR (w.is_personal = 1 AND u.removed_at IS NOT NULL)))";
        Ok(sql!(update, caller.org.to_string()).execute(self.link()).await?.rows_affected() == 1)
    }

    /// In any workspace of the organization.
    pub async fn agent_on_drive(&mut self, caller: &Caller) -> Result<Option<AgentId>> {
        let select = "SELECT id FROM agents WHERE org_id = $1 AND home = 'drive'";
        sql!(select, caller.org.to_string())
            .fetch_optional(self.link())
            .await?
            .map(|row| row.id("id"))
            .transpose()
    }

    /// Its projects become blank slates. Its home's chats must have been unbound.
    pub async fn delete_agent(&mut self, caller: &Caller, id: AgentId) -> Result<()> {
        let delete = "DELETE FROM agents WHERE workspace_id = $1 AND id = $2";
        sql!(delete, caller.workspace.to_string(), id.to_string()).execute(self.link()).await?;
        Ok(())
    }
}
