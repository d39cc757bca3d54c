use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{id::OrgId, sign_in::Invitation};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, word},
};

/// Those with `$1` in a column, newest first. One is void if its person has been a member there since it was
/// made, so that a spare invitation cannot undo a removal.
macro_rules! pending {
    ($column:literal) => {
        concat!(
            "SELECT * FROM invitations i WHERE ",
            $column,
            " = $1 AND expires_at > $2 AND NOT EXISTS (
                 SELECT 1 FROM users u WHERE u.org_id = i.org_id AND u.email = i.email
                 AND (u.removed_at IS NULL OR u.removed_at >= i.created_at))
             ORDER BY id DESC"
        )
    };
}

fn invitation(row: &Row) -> Result<Invitation> {
    Ok(Invitation {
        id: row.id("id")?,
        org_id: row.id("org_id")?,
        new_org: row.maybe_text("new_org")?,
        email: row.text("email")?,
        role: row.word("role")?,
        invited_by: row.id("invited_by")?,
        expires_at: row.time("expires_at")?,
    })
}

impl Db {
    /// It also clears away those that have expired.
    pub async fn insert_invitation(&mut self, new: &Invitation, hash: &str, now: Timestamp) -> Result<()> {
        let delete = "DELETE FROM invitations WHERE org_id = $1 AND expires_at <= $2";
        sql!(delete, new.org_id.to_string(), now.as_millisecond()).execute(self.link()).await?;
        sql!(
            "INSERT INTO invitations (id, hash, org_id, new_org, email, role, invited_by, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            new.id.to_string(),
            hash,
            new.org_id.to_string(),
            new.new_org.as_deref(),
            &new.email,
            word(new.role)?,
            new.invited_by.to_string(),
            now.as_millisecond(),
            new.expires_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn invitations(&mut self, org: OrgId, now: Timestamp) -> Result<Vec<Invitation>> {
        self.pending(pending!("org_id"), &org.to_string(), now).await
    }

    /// From any organization.
    pub async fn invitations_to(&mut self, email: &str, now: Timestamp) -> Result<Vec<Invitation>> {
        self.pending(pending!("email"), email, now).await
    }

    pub async fn invitation(&mut self, hash: &str, now: Timestamp) -> Result<Option<Invitation>> {
        Ok(self.pending(pending!("hash"), hash, now).await?.pop())
    }

    /// Whether it was there to delete, which is true for only one of any who try at once.
    pub async fn delete_invitation(&mut self, id: Uuid) -> Result<bool> {
        let delete = sql!("DELETE FROM invitations WHERE id = $1", id.to_string());
        Ok(delete.execute(self.link()).await?.rows_affected() == 1)
    }

    async fn pending(&mut self, select: &'static str, key: &str, now: Timestamp) -> Result<Vec<Invitation>> {
        sql!(select, key, now.as_millisecond()).fetch_all(self.link()).await?.iter().map(invitation).collect()
    }
}
