//! Passwords, the links that reset them, and identities at a single sign-on provider.

use jiff::Timestamp;
use workstead_core::{
    id::{OrgId, UserId},
    member::Member,
    record::Caller,
};

use crate::{Db, Result, query::sql, row::json};

impl Db {
    pub async fn password_hash(&mut self, user: UserId) -> Result<Option<String>> {
        let select = sql!("SELECT hash FROM passwords WHERE user_id = $1", user.to_string());
        select.fetch_optional(self.link()).await?.map(|row| row.text("hash")).transpose()
    }

    /// In all organizations, the oldest account first. One query, so that it takes as long whether or not the
    /// address is known.
    pub async fn passwords_by_email(&mut self, email: &str) -> Result<Vec<(OrgId, UserId, String)>> {
        let select = "SELECT p.* FROM passwords p JOIN users u ON u.id = p.user_id
                      WHERE u.email = $1 AND u.removed_at IS NULL ORDER BY u.id";
        let rows = sql!(select, email).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.id("org_id")?, row.id("user_id")?, row.text("hash")?))).collect()
    }

    /// Whether a second person has joined, or the first has a password.
    pub async fn expects_passwords(&mut self) -> Result<bool> {
        let select = "SELECT id FROM users WHERE removed_at IS NULL
                      AND (owns_install = 0 OR id IN (SELECT user_id FROM passwords)) LIMIT 1";
        Ok(sql!(select).fetch_optional(self.link()).await?.is_some())
    }

    /// It also ends the link that would have reset the one before.
    pub async fn put_password(&mut self, holder: &Caller, hash: &str) -> Result<()> {
        sql!(
            "INSERT INTO passwords (user_id, org_id, hash) VALUES ($1, $2, $3)
             ON CONFLICT (user_id) DO UPDATE SET hash = $3",
            holder.user.to_string(),
            holder.org.to_string(),
            hash,
        )
        .execute(self.link())
        .await?;
        let delete = "DELETE FROM password_resets WHERE user_id = $1";
        sql!(delete, holder.user.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// It takes the place of the member's earlier one.
    pub async fn put_password_reset(
        &mut self,
        member: &Member,
        hash: &str,
        expires: Timestamp,
    ) -> Result<()> {
        sql!(
            "INSERT INTO password_resets (user_id, org_id, hash, expires_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (user_id) DO UPDATE SET hash = $3, expires_at = $4",
            member.id.to_string(),
            member.org_id.to_string(),
            hash,
            expires.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Whom it is for, while they are a member.
    pub async fn password_reset(&mut self, hash: &str, now: Timestamp) -> Result<Option<Member>> {
        let select = "SELECT * FROM password_resets WHERE hash = $1 AND expires_at > $2";
        let row = sql!(select, hash, now.as_millisecond()).fetch_optional(self.link()).await?;
        let Some(row) = row else { return Ok(None) };
        self.member_by_id(row.id("user_id")?).await
    }

    /// In any organization.
    pub async fn member_by_id(&mut self, id: UserId) -> Result<Option<Member>> {
        let Some(org) = self.organization_of(id).await? else { return Ok(None) };
        self.member_record(org, id).await
    }

    /// The member that a provider's subject has been matched to, unless they were removed.
    pub async fn member_by_identity(&mut self, issuer: &str, subject: &str) -> Result<Option<Member>> {
        let select = "SELECT * FROM identities WHERE issuer = $1 AND subject = $2";
        let row = sql!(select, issuer, json(&subject)?).fetch_optional(self.link()).await?;
        let Some(row) = row else { return Ok(None) };
        self.member_by_id(row.id("user_id")?).await
    }

    /// It fails as a duplicate if the member has another identity at this issuer.
    pub async fn put_identity(&mut self, holder: &Caller, issuer: &str, subject: &str) -> Result<()> {
        sql!(
            "INSERT INTO identities (issuer, subject, org_id, user_id) VALUES ($1, $2, $3, $4)
             ON CONFLICT (issuer, subject) DO UPDATE SET org_id = $3, user_id = $4",
            issuer,
            json(&subject)?,
            holder.org.to_string(),
            holder.user.to_string(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn delete_identities(&mut self, user: UserId) -> Result<()> {
        sql!("DELETE FROM identities WHERE user_id = $1", user.to_string()).execute(self.link()).await?;
        Ok(())
    }
}
