//! Organizations and their members.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::{OrgId, UserId, WorkspaceId},
    member::{InUse, Member, Organization},
    record::Caller,
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, word},
    users::caller,
};

fn member(row: &Row) -> Result<Member> {
    Ok(Member {
        id: row.id("id")?,
        org_id: row.id("org_id")?,
        email: row.maybe_text("email")?,
        name: row.text("name")?,
        role: row.word("role")?,
        department: row.text("department")?,
        job_role: row.text("job_role")?,
        owns_install: row.flag("owns_install")?,
    })
}

fn organization(row: &Row) -> Result<Organization> {
    Ok(Organization { id: row.id("id")?, slug: row.text("slug")?, name: row.text("name")? })
}

impl Db {
    pub async fn insert_organization(&mut self, org: &Organization, now: Timestamp) -> Result<()> {
        let insert = "INSERT INTO organizations (id, slug, name, created_at) VALUES ($1, $2, $3, $4)";
        sql!(insert, org.id.to_string(), &org.slug, &org.name, now.as_millisecond())
            .execute(self.link())
            .await?;
        Ok(())
    }

    /// By id or slug.
    pub async fn organization(&mut self, key: &str) -> Result<Option<Organization>> {
        let select =
            sql!("SELECT * FROM organizations WHERE id = $1 OR slug = $1 ORDER BY id = $1 DESC", key);
        select.fetch_optional(self.link()).await?.as_ref().map(organization).transpose()
    }

    /// As they were made.
    pub async fn organizations(&mut self) -> Result<Vec<Organization>> {
        sql!("SELECT * FROM organizations ORDER BY id")
            .fetch_all(self.link())
            .await?
            .iter()
            .map(organization)
            .collect()
    }

    pub async fn rename_organization(&mut self, org: OrgId, name: &str) -> Result<()> {
        sql!("UPDATE organizations SET name = $2 WHERE id = $1", org.to_string(), name)
            .execute(self.link())
            .await?;
        Ok(())
    }

    /// Until this transaction ends, others who ask the same wait. A workspace's lock is taken before this one.
    pub async fn lock_organization(&mut self, org: OrgId) -> Result<()> {
        let update = "UPDATE organizations SET created_at = created_at WHERE id = $1";
        sql!(update, org.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Inserts or updates them. It fails as a duplicate if another of their organization has their address.
    pub async fn put_member(&mut self, member: &Member, now: Timestamp) -> Result<()> {
        sql!(
            "INSERT INTO users (id, org_id, owns_install, created_at, email, name, role, department, job_role)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (id) DO UPDATE SET email = $5, name = $6, role = $7, department = $8, job_role = $9",
            member.id.to_string(),
            member.org_id.to_string(),
            i64::from(member.owns_install),
            now.as_millisecond(),
            member.email.as_deref(),
            &member.name,
            word(member.role)?,
            &member.department,
            &member.job_role,
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// In all organizations, each of which has one at most.
    pub async fn members_by_email(&mut self, email: &str) -> Result<Vec<Member>> {
        let select = sql!("SELECT * FROM users WHERE email = $1 AND removed_at IS NULL ORDER BY id", email);
        select.fetch_all(self.link()).await?.iter().map(member).collect()
    }

    /// The one member of the install whose address this is known to be.
    pub async fn vouched_member(&mut self, email: &str) -> Result<Option<Member>> {
        let select = "SELECT * FROM users WHERE email = $1 AND removed_at IS NULL AND is_vouched = 1";
        sql!(select, email).fetch_optional(self.link()).await?.as_ref().map(member).transpose()
    }

    /// Notes that a member's address is theirs. False if it is known to be anyone's already.
    pub async fn vouch_for(&mut self, user: UserId) -> Result<bool> {
        let update = "UPDATE users SET is_vouched = 1 WHERE id = $1 AND NOT EXISTS (
             SELECT 1 FROM users o WHERE o.email = users.email AND o.removed_at IS NULL AND o.is_vouched = 1)";
        Ok(sql!(update, user.to_string()).execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn member_record(&mut self, org: OrgId, id: UserId) -> Result<Option<Member>> {
        let select = "SELECT * FROM users WHERE org_id = $1 AND id = $2 AND removed_at IS NULL";
        let row = sql!(select, org.to_string(), id.to_string()).fetch_optional(self.link()).await?;
        row.as_ref().map(member).transpose()
    }

    /// Those of every organization, as they joined.
    pub async fn everyone(&mut self) -> Result<Vec<Member>> {
        let select = sql!("SELECT * FROM users WHERE removed_at IS NULL ORDER BY id");
        select.fetch_all(self.link()).await?.iter().map(member).collect()
    }

    pub async fn organization_of(&mut self, user: UserId) -> Result<Option<OrgId>> {
        let select = sql!("SELECT org_id FROM users WHERE id = $1", user.to_string());
        select.fetch_optional(self.link()).await?.map(|row| row.id("org_id")).transpose()
    }

    pub async fn mark_removed(&mut self, user: UserId, now: Timestamp) -> Result<()> {
        let update = "UPDATE users SET removed_at = $2 WHERE id = $1";
        sql!(update, user.to_string(), now.as_millisecond()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn delete_tokens_of(&mut self, user: UserId) -> Result<()> {
        sql!("DELETE FROM tokens WHERE user_id = $1", user.to_string()).execute(self.link()).await?;
        Ok(())
    }

    pub async fn delete_approvals_for(&mut self, user: UserId) -> Result<()> {
        sql!("DELETE FROM approvals WHERE user_id = $1", user.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// For clearing up after someone: them, in the workspace of this chat or item in the trash, whether or not
    /// they may still enter it. It counts as not shared, so that nothing in it is kept from them.
    pub async fn on_behalf_of(&mut self, user: UserId, holding: Uuid) -> Result<Caller> {
        let select = "SELECT u.id, u.org_id, u.role, u.owns_install, w.id AS workspace_id, w.is_personal,
                 CAST(0 AS BIGINT) AS is_shared
             FROM users u, workspaces w WHERE u.id = $1 AND w.id IN
                 (SELECT workspace_id FROM chats WHERE id = $2 UNION ALL SELECT workspace_id FROM trash WHERE id = $2)";
        caller(&sql!(select, user.to_string(), holding.to_string()).fetch_one(self.link()).await?)
    }

    /// Whether anyone else is on the install.
    pub async fn has_company(&mut self, user: UserId) -> Result<bool> {
        let select = "SELECT 1 FROM users WHERE id <> $1 AND removed_at IS NULL LIMIT 1";
        Ok(sql!(select, user.to_string()).fetch_optional(self.link()).await?.is_some())
    }

    /// Whether the caller's organization has an admin or an owner besides them.
    pub async fn has_other_admin(&mut self, caller: &Caller) -> Result<bool> {
        let select = "SELECT 1 FROM users WHERE org_id = $1 AND id <> $2 AND removed_at IS NULL
                      AND role IN ('admin', 'owner') LIMIT 1";
        let select = sql!(select, caller.org.to_string(), caller.user.to_string());
        Ok(select.fetch_optional(self.link()).await?.is_some())
    }

    /// Whether the caller's organization has anyone besides them and the members of `but_for`.
    pub async fn has_colleague(&mut self, caller: &Caller, but_for: Option<WorkspaceId>) -> Result<bool> {
        let select =
            "SELECT 1 FROM users u WHERE org_id = $1 AND id <> $2 AND removed_at IS NULL AND NOT EXISTS (
             SELECT 1 FROM workspace_members m WHERE m.user_id = u.id AND m.workspace_id = $3) LIMIT 1";
        let workspace = but_for.map(|id| id.to_string());
        let select = sql!(select, caller.org.to_string(), caller.user.to_string(), workspace);
        Ok(select.fetch_optional(self.link()).await?.is_some())
    }

    pub async fn in_use(&mut self, org: OrgId) -> Result<InUse> {
        let select = "SELECT 'drive' AS part WHERE EXISTS (SELECT 1 FROM drive_entries WHERE org_id = $1 AND path <> '/')
                                               OR EXISTS (SELECT 1 FROM agents WHERE org_id = $1 AND home = 'drive')
            UNION ALL SELECT 'feedback' WHERE EXISTS (SELECT 1 FROM feedback WHERE org_id = $1)
            UNION ALL SELECT 'edits' WHERE EXISTS (SELECT 1 FROM proposed_edits WHERE org_id = $1)";
        let rows = sql!(select, org.to_string()).fetch_all(self.link()).await?;
        let parts = rows.iter().map(|row| row.text("part")).collect::<Result<Vec<_>>>()?;
        let has = |part| parts.iter().any(|other| other == part);
        Ok(InUse { drive: has("drive"), feedback: has("feedback"), proposed_edits: has("edits") })
    }

    /// As they joined.
    pub async fn members(&mut self, org: OrgId) -> Result<Vec<Member>> {
        let select = "SELECT * FROM users WHERE org_id = $1 AND removed_at IS NULL ORDER BY id";
        sql!(select, org.to_string()).fetch_all(self.link()).await?.iter().map(member).collect()
    }
}
