use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{AgentId, SkillId},
    record::Caller,
    skill::{Skill, SkillAttachment, SkillVersion},
};

use crate::{Db, Result, query::sql, row::Row};

fn number(value: i64) -> u32 {
    value.try_into().unwrap_or_default()
}

fn version(row: &Row) -> Result<SkillVersion> {
    Ok(SkillVersion {
        version: number(row.integer("version")?),
        description: row.text("description")?,
        is_manual: row.flag("is_manual")?,
        digest: row.text("digest")?,
        source: row.text("source")?,
        created_at: row.time("created_at")?,
    })
}

fn skill(row: &Row) -> Result<Skill> {
    Ok(Skill {
        id: row.id("id")?,
        name: row.text("name")?,
        every_project: row.flag("every_project")?,
        follows_core: row.flag("follows_core")?,
        content: version(row)?,
        agents: Vec::new(),
    })
}

impl Db {
    /// By name, each as of its newest version, and with the agents that are not in the trash.
    pub async fn skills(&mut self, caller: &Caller) -> Result<Vec<Skill>> {
        let select = "SELECT s.id, s.name, s.every_project, s.follows_core, v.*, a.agent_id, a.pinned FROM skills s
             JOIN skill_versions v ON v.skill_id = s.id AND v.version = s.newest
             LEFT JOIN agent_skills a ON a.skill_id = s.id AND EXISTS (SELECT 1 FROM agents WHERE id = a.agent_id)
             WHERE s.workspace_id = $1 AND s.deleted_at IS NULL ORDER BY s.name, a.agent_id";
        let mut skills = Vec::<Skill>::new();
        for row in sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await? {
            let id = row.id("id")?;
            let mut one = skills.pop_if(|last| last.id == id).map_or_else(|| skill(&row), Ok)?;
            let pinned = row.maybe("pinned", Row::integer)?.map(number);
            one.agents.extend(row.maybe_id("agent_id")?.map(|agent| SkillAttachment { agent, pinned }));
            skills.push(one);
        }
        Ok(skills)
    }

    /// The agent's, and `with_marked` those for every project, each as of the version that holds. `agents` is left
    /// empty.
    pub async fn skills_in_force(
        &mut self,
        caller: &Caller,
        agent: Option<AgentId>,
        with_marked: bool,
    ) -> Result<Vec<Skill>> {
        let select = "SELECT s.id, s.name, s.every_project, s.follows_core, v.* FROM skills s
             LEFT JOIN agent_skills a ON a.skill_id = s.id AND a.agent_id = $2
             JOIN skill_versions v ON v.skill_id = s.id AND v.version = COALESCE(a.pinned, s.newest)
             WHERE s.workspace_id = $1 AND s.deleted_at IS NULL
               AND (a.agent_id IS NOT NULL OR (s.every_project = 1 AND $3 = 1))";
        let select = sql!(
            select,
            caller.workspace.to_string(),
            agent.map(|id| id.to_string()),
            i64::from(with_marked)
        );
        select.fetch_all(self.link()).await?.iter().map(skill).collect()
    }

    /// Newest first.
    pub async fn skill_versions(&mut self, id: SkillId) -> Result<Vec<SkillVersion>> {
        let select =
            sql!("SELECT * FROM skill_versions WHERE skill_id = $1 ORDER BY version DESC", id.to_string());
        select.fetch_all(self.link()).await?.iter().map(version).collect()
    }

    /// Inserts or updates it, and adds its version unless that is there.
    pub async fn put_skill(&mut self, caller: &Caller, skill: &Skill) -> Result<()> {
        let (id, org, content) = (skill.id.to_string(), caller.org.to_string(), &skill.content);
        sql!(
            "INSERT INTO skills (id, org_id, workspace_id, name, newest, every_project, follows_core)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE SET newest = $5, every_project = $6, follows_core = $7",
            &id,
            &org,
            caller.workspace.to_string(),
            &skill.name,
            i64::from(content.version),
            i64::from(skill.every_project),
            i64::from(skill.follows_core),
        )
        .execute(self.link())
        .await?;
        sql!(
            "INSERT INTO skill_versions (skill_id, org_id, version, description, is_manual, digest, source, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            &id,
            &org,
            i64::from(content.version),
            &content.description,
            i64::from(content.is_manual),
            &content.digest,
            &content.source,
            content.created_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn attach_skill(&mut self, caller: &Caller, id: SkillId, to: SkillAttachment) -> Result<()> {
        let upsert = "INSERT INTO agent_skills (agent_id, skill_id, org_id, pinned) VALUES ($1, $2, $3, $4)
                      ON CONFLICT (agent_id, skill_id) DO UPDATE SET pinned = $4";
        sql!(upsert, to.agent.to_string(), id.to_string(), caller.org.to_string(), to.pinned.map(i64::from))
            .execute(self.link())
            .await?;
        Ok(())
    }

    pub async fn detach_skill(&mut self, id: SkillId, agent: AgentId) -> Result<()> {
        let delete = "DELETE FROM agent_skills WHERE agent_id = $1 AND skill_id = $2";
        sql!(delete, agent.to_string(), id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Gives a new agent all the skills of another, with their pins.
    pub async fn copy_skill_attachments(&mut self, from: AgentId, to: AgentId) -> Result<()> {
        let insert = "INSERT INTO agent_skills (agent_id, skill_id, org_id, pinned)
                      SELECT $2, skill_id, org_id, pinned FROM agent_skills WHERE agent_id = $1";
        sql!(insert, from.to_string(), to.to_string()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn set_skill_deleted(&mut self, id: SkillId, at: Option<Timestamp>) -> Result<()> {
        let update = "UPDATE skills SET deleted_at = $2 WHERE id = $1";
        sql!(update, id.to_string(), at.map(Timestamp::as_millisecond)).execute(self.link()).await?;
        Ok(())
    }

    /// For an item of the trash: a skill with its versions, or an agent's attachments.
    pub async fn purge_skills(&mut self, item: Uuid) -> Result<()> {
        for delete in ["DELETE FROM skills WHERE id = $1", "DELETE FROM agent_skills WHERE agent_id = $1"] {
            sql!(delete, item.to_string()).execute(self.link()).await?;
        }
        Ok(())
    }
}
