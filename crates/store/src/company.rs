//! The audiences of company memory, whose ids are the scopes of its entries.

use workstead_core::{
    company::Audience,
    id::{AudienceId, EntryId, OrgId},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, word},
};

fn audience(row: &Row) -> Result<Audience> {
    Ok(Audience { kind: row.word("kind")?, name: row.text("name")? })
}

impl Db {
    pub async fn add_audience(&mut self, org: OrgId, id: AudienceId, new: &Audience) -> Result<()> {
        let insert = "INSERT INTO audiences (id, org_id, key, kind, name) VALUES ($1, $2, $3, $4, $5)";
        sql!(insert, id.to_string(), org.to_string(), new.key(), word(new.kind)?, &new.name)
            .execute(self.link())
            .await?;
        Ok(())
    }

    /// Those that have ever had an entry.
    pub async fn audiences(&mut self, org: OrgId) -> Result<Vec<Audience>> {
        let select = sql!("SELECT * FROM audiences WHERE org_id = $1", org.to_string());
        select.fetch_all(self.link()).await?.iter().map(audience).collect()
    }

    pub async fn audience_id(&mut self, org: OrgId, audience: &Audience) -> Result<Option<AudienceId>> {
        let select = "SELECT id FROM audiences WHERE org_id = $1 AND key = $2";
        let row = sql!(select, org.to_string(), audience.key()).fetch_optional(self.link()).await?;
        row.map(|row| row.id("id")).transpose()
    }

    pub async fn audience_of(&mut self, org: OrgId, entry: EntryId) -> Result<Option<Audience>> {
        let select = "SELECT a.* FROM entries e JOIN audiences a ON a.id = e.scope_id WHERE a.org_id = $1 AND e.id = $2";
        let row = sql!(select, org.to_string(), entry.to_string()).fetch_optional(self.link()).await?;
        row.as_ref().map(audience).transpose()
    }

    /// The texts of its live entries, the oldest first.
    pub async fn company_texts(&mut self, org: OrgId, audience: &Audience) -> Result<Vec<String>> {
        let select = "SELECT e.text FROM audiences a JOIN entries e ON e.scope_id = a.id
             WHERE a.org_id = $1 AND a.key = $2 AND e.text <> ''
                 AND NOT EXISTS (SELECT 1 FROM retirements WHERE entry_id = e.id)
             ORDER BY e.created_at, e.id";
        let rows = sql!(select, org.to_string(), audience.key()).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.text("text")).collect()
    }
}
