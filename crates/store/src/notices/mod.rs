//! Notices, and their ways to people.

use workstead_core::{id::OrgId, notice::NoticeRecord, record::Owner};

use crate::{
    Db, Result,
    row::{json, sql},
};

impl Db {
    /// False if its subject has one already.
    pub async fn insert_notice(&mut self, org: OrgId, notice: &NoticeRecord) -> Result<bool> {
        let insert = sql!(
            "INSERT INTO notices (key, id, org_id, workspace_id, project_id, agent_id, subject, recipients, title,
                 text, count, at, sent_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12) ON CONFLICT DO NOTHING",
            notice.subject.key(),
            notice.id.to_string(),
            org.to_string(),
            notice.workspace.to_string(),
            notice.owner.and_then(Owner::project).map(|id| id.to_string()),
            notice.owner.and_then(Owner::agent).map(|id| id.to_string()),
            json(&notice.subject)?,
            json(&notice.to)?,
            &notice.title,
            &notice.text,
            notice.count,
            notice.at.as_millisecond(),
        );
        Ok(insert.execute(self.link()).await?.rows_affected() == 1)
    }

    /// With what has not been sent of it.
    pub async fn delete_notice(&mut self, key: &str) -> Result<()> {
        if sql!("DELETE FROM notices WHERE key = $1", key).execute(self.link()).await?.rows_affected() == 1 {
            sql!("DELETE FROM deliveries WHERE about = $1", key).execute(self.link()).await?;
        }
        Ok(())
    }
}
