use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::UserId,
    record::Caller,
    sign_in::{TokenKind, TokenRecord},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, word},
    users::{caller, callers, holder_or_personal},
};

fn token(row: &Row) -> Result<TokenRecord> {
    let maybe_time = |column| row.maybe(column, Row::integer)?.map(|_| row.time(column)).transpose();
    Ok(TokenRecord {
        id: row.id("token_id")?,
        kind: row.word("kind")?,
        name: row.text("name")?,
        project_id: row.maybe_id("project_id")?,
        created_at: row.time("created_at")?,
        used_at: maybe_time("used_at")?,
        expires_at: maybe_time("expires_at")?,
    })
}

impl Db {
    pub async fn insert_token(&mut self, holder: &Caller, hash: &str, token: &TokenRecord) -> Result<()> {
        sql!(
            "INSERT INTO tokens (hash, id, org_id, user_id, kind, name, created_at, used_at, expires_at, project_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            hash,
            token.id.to_string(),
            holder.org.to_string(),
            holder.user.to_string(),
            word(token.kind)?,
            &token.name,
            token.created_at.as_millisecond(),
            token.used_at.map(Timestamp::as_millisecond),
            token.expires_at.map(Timestamp::as_millisecond),
            token.project_id.map(|id| id.to_string()),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    /// Who a token stands for, placed as by [`Self::member`].
    pub async fn token(
        &mut self,
        hash: &str,
        holding: Option<Uuid>,
        now: Timestamp,
    ) -> Result<Option<(Caller, TokenRecord)>> {
        let select = callers!(
            ", t.id AS token_id, t.kind, t.name, t.project_id, t.created_at, t.used_at, t.expires_at",
            "JOIN tokens t ON t.user_id = u.id WHERE t.hash = $2 AND (t.expires_at IS NULL OR t.expires_at > $3)",
            holder_or_personal!()
        );
        let select = sql!(select, holding.map(String::from), hash, now.as_millisecond());
        let row = select.fetch_optional(self.link()).await?;
        row.map(|row| Ok((caller(&row)?, token(&row)?))).transpose()
    }

    /// A member's sessions and API tokens, newest first.
    pub async fn tokens(&mut self, user: UserId, now: Timestamp) -> Result<Vec<TokenRecord>> {
        let select = sql!(
            "SELECT *, id AS token_id FROM tokens
             WHERE user_id = $1 AND kind <> $2 AND (expires_at IS NULL OR expires_at > $3) ORDER BY id DESC",
            user.to_string(),
            word(TokenKind::Link)?,
            now.as_millisecond(),
        );
        select.fetch_all(self.link()).await?.iter().map(token).collect()
    }

    /// In any organization.
    pub async fn token_holder(&mut self, id: Uuid) -> Result<Option<(Caller, TokenRecord)>> {
        let select = callers!(
            ", t.id AS token_id, t.kind, t.name, t.project_id, t.created_at, t.used_at, t.expires_at",
            "JOIN tokens t ON t.user_id = u.id WHERE t.id = $2",
            holder_or_personal!()
        );
        let row = sql!(select, None::<String>, id.to_string()).fetch_optional(self.link()).await?;
        row.map(|row| Ok((caller(&row)?, token(&row)?))).transpose()
    }

    pub async fn mark_token_used(&mut self, id: Uuid, now: Timestamp) -> Result<()> {
        let update = "UPDATE tokens SET used_at = $2 WHERE id = $1";
        sql!(update, id.to_string(), now.as_millisecond()).execute(self.link()).await?;
        Ok(())
    }

    /// Whether it was there to delete, which is true for only one of any who try at once.
    pub async fn delete_token(&mut self, id: Uuid) -> Result<bool> {
        let delete = sql!("DELETE FROM tokens WHERE id = $1", id.to_string());
        Ok(delete.execute(self.link()).await?.rows_affected() == 1)
    }

    /// A member's sessions and sign-in links, but for the one with the hash `except`.
    pub async fn delete_sessions(&mut self, user: UserId, except: Option<&str>) -> Result<()> {
        let delete = "DELETE FROM tokens WHERE user_id = $1 AND kind <> $2 AND hash <> $3";
        sql!(delete, user.to_string(), word(TokenKind::Api)?, except.unwrap_or_default())
            .execute(self.link())
            .await?;
        Ok(())
    }

    pub async fn delete_expired_tokens(&mut self, now: Timestamp) -> Result<()> {
        sql!("DELETE FROM tokens WHERE expires_at <= $1", now.as_millisecond()).execute(self.link()).await?;
        Ok(())
    }
}
