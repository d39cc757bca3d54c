//! Notices, and their ways to people.

mod channels;

use jiff::Timestamp;
use workstead_core::{
    id::{OrgId, UserId},
    name::Name,
    notice::{Folder, NoticeRecord},
    record::{Agent, Caller, Owner},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
    sharing::open_to,
};

/// Those whose project or home, if they have one, is neither deleted nor archived.
macro_rules! notices {
    ($($rest:expr),+) => {
        concat!(
            "SELECT n.*, w.id AS now_in, COALESCE(p.slug, a.slug) AS slug, COALESCE(p.name, a.name) AS name,
                 COALESCE(a.is_first, 0) AS is_first, r.project_id AS restricted
             FROM notices n
             LEFT JOIN projects p ON p.id = n.project_id AND p.archived = 0
             LEFT JOIN agents a ON a.id = n.agent_id
             LEFT JOIN restricted_projects r ON r.project_id = p.id
             LEFT JOIN workspaces w ON w.id = COALESCE(p.workspace_id, a.workspace_id) AND w.deleted_at IS NULL
             WHERE (w.id IS NOT NULL OR COALESCE(n.project_id, n.agent_id) IS NULL) AND ",
            $($rest),+
        )
    };
}

fn notice(row: &Row) -> Result<(NoticeRecord, Option<Folder>)> {
    let owner =
        row.maybe_id("project_id")?.map(Owner::Project).or(row.maybe_id("agent_id")?.map(Owner::Agent));
    let record = NoticeRecord {
        id: row.id("id")?,
        subject: row.json("subject")?,
        owner,
        to: row.json("recipients")?,
        title: row.text("title")?,
        text: row.text("text")?,
        workspace: row.id("workspace_id")?,
        count: row.integer("count")?,
        at: row.time("at")?,
    };
    Ok((record, owner.map(|owner| folder(row, owner)).transpose()?))
}

fn folder(row: &Row, owner: Owner) -> Result<Folder> {
    let (slug, name) = (row.text("slug")?, row.text("name")?);
    let name = match owner {
        Owner::Project(_) => name,
        Owner::Agent(id) => {
            let named = Name { name, slug: slug.clone() };
            Agent { is_first: row.flag("is_first")?, ..Agent::new(id, named) }.home_name()
        }
    };
    let is_restricted = row.maybe_text("restricted")?.is_some();
    Ok(Folder { owner, workspace: row.id("now_in")?, slug, name, is_restricted })
}

impl Db {
    /// False if its subject has one already.
    pub async fn insert_notice(&mut self, org: OrgId, notice: &NoticeRecord) -> Result<bool> {
        let insert = sql!(
            "INSERT INTO notices (key, id, org_id, workspace_id, project_id, agent_id, subject, recipients, title,
                 text, topic, count, at, sent_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $13) ON CONFLICT DO NOTHING",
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
            word(notice.subject.topic())?,
            notice.count,
            notice.at.as_millisecond(),
        );
        Ok(insert.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Counts one more on a subject's notice, and shows it again to those who dismissed it.
    pub async fn repeat_notice(&mut self, notice: &NoticeRecord) -> Result<()> {
        let update = sql!(
            "UPDATE notices SET workspace_id = $2, project_id = $3, agent_id = $4, subject = $5, recipients = $6,
                 title = $7, text = $8, at = $9, count = CASE dismissed_by WHEN '' THEN count + 1 ELSE 1 END,
                 dismissed_by = ''
             WHERE key = $1",
            notice.subject.key(),
            notice.workspace.to_string(),
            notice.owner.and_then(Owner::project).map(|id| id.to_string()),
            notice.owner.and_then(Owner::agent).map(|id| id.to_string()),
            json(&notice.subject)?,
            json(&notice.to)?,
            &notice.title,
            &notice.text,
            notice.at.as_millisecond(),
        );
        update.execute(self.link()).await?;
        Ok(())
    }

    /// Notes that it is sent again now. False if it has been since that time.
    pub async fn resend_notice(&mut self, key: &str, unless_since: Timestamp) -> Result<bool> {
        let update = "UPDATE notices SET sent_at = at WHERE key = $1 AND sent_at < $2";
        Ok(sql!(update, key, unless_since.as_millisecond()).execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn notice(&mut self, key: &str) -> Result<Option<(NoticeRecord, Option<Folder>)>> {
        sql!(notices!("n.key = $1"), key).fetch_optional(self.link()).await?.as_ref().map(notice).transpose()
    }

    /// Those that the caller may see and has not dismissed, whomever they are for. In any workspace, oldest first.
    pub async fn notices(&mut self, caller: &Caller) -> Result<Vec<(NoticeRecord, Option<Folder>)>> {
        let select = notices!(
            "n.org_id = $2 AND n.dismissed_by NOT LIKE '%' || $1 || '%' AND (w.id IS NULL OR ",
            open_to!("$1", "w.id", "p.id"),
            ") ORDER BY n.at, n.id"
        );
        let select = sql!(select, caller.user.to_string(), caller.org.to_string());
        select.fetch_all(self.link()).await?.iter().map(notice).collect()
    }

    /// Those that wait for a decision, and have not been sent to anyone in their recipients' place.
    pub async fn notices_to_pass_on(&mut self, org: OrgId) -> Result<Vec<(NoticeRecord, Option<Folder>)>> {
        let select = notices!("n.org_id = $1 AND n.topic = 'decisions' AND n.is_passed_on = 0");
        sql!(select, org.to_string()).fetch_all(self.link()).await?.iter().map(notice).collect()
    }

    pub async fn mark_passed_on(&mut self, key: &str) -> Result<()> {
        sql!("UPDATE notices SET is_passed_on = 1 WHERE key = $1", key).execute(self.link()).await?;
        Ok(())
    }

    pub async fn dismiss_notice(&mut self, key: &str, user: UserId) -> Result<()> {
        let update = "UPDATE notices SET dismissed_by = dismissed_by || $2 || ' ' WHERE key = $1";
        sql!(update, key, user.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// With what has not been sent of it.
    pub async fn delete_notice(&mut self, key: &str) -> Result<()> {
        if sql!("DELETE FROM notices WHERE key = $1", key).execute(self.link()).await?.rows_affected() == 1 {
            sql!("DELETE FROM deliveries WHERE about = $1", key).execute(self.link()).await?;
        }
        Ok(())
    }

    /// Keeps so many of the newest of what agents have said in a project or a home.
    pub async fn trim_words(&mut self, org: OrgId, owner: Owner, kept: i64) -> Result<()> {
        let delete = "DELETE FROM notices WHERE key IN (
                          SELECT key FROM notices
                          WHERE org_id = $1 AND topic = 'words' AND COALESCE(project_id, agent_id) = $2
                          ORDER BY id DESC LIMIT 1000 OFFSET $3)";
        sql!(delete, org.to_string(), owner.id().to_string(), kept).execute(self.link()).await?;
        Ok(())
    }

    /// Removes old news, the notices of what is gone for good, and the channels of those who have left.
    pub async fn tidy_notices(&mut self, news_before: Timestamp) -> Result<()> {
        let delete = "DELETE FROM notices WHERE (topic <> 'decisions' AND at < $1) OR (
                          COALESCE(project_id, agent_id) IS NOT NULL
                          AND NOT EXISTS (SELECT 1 FROM projects p WHERE p.id = notices.project_id)
                          AND NOT EXISTS (SELECT 1 FROM agents a WHERE a.id = notices.agent_id)
                          AND NOT EXISTS (SELECT 1 FROM trash t WHERE t.id IN (notices.project_id, notices.agent_id)))";
        sql!(delete, news_before.as_millisecond()).execute(self.link()).await?;
        let delete =
            "DELETE FROM channels WHERE user_id IN (SELECT id FROM users WHERE removed_at IS NOT NULL)";
        sql!(delete).execute(self.link()).await?;
        Ok(())
    }
}
