//! An organization's providers and settings.

use workstead_core::{id::OrgId, provider::Wire};

use crate::{Db, Result, query::sql, row::word};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredProvider {
    pub name: String,
    pub wire: Wire,
    pub base_url: String,
    /// Encrypted before it gets here.
    pub sealed_key: Option<String>,
    /// The install's owner set it.
    pub may_be_private: bool,
}

impl Db {
    pub async fn providers(&mut self, org: OrgId) -> Result<Vec<StoredProvider>> {
        let select = "SELECT * FROM providers WHERE org_id = $1 ORDER BY name";
        let rows = sql!(select, org.to_string()).fetch_all(self.link()).await?;
        rows.iter()
            .map(|row| {
                Ok(StoredProvider {
                    name: row.text("name")?,
                    wire: row.word("wire")?,
                    base_url: row.text("base_url")?,
                    sealed_key: row.maybe_text("sealed_key")?,
                    may_be_private: row.flag("may_be_private")?,
                })
            })
            .collect()
    }

    pub async fn put_provider(&mut self, org: OrgId, provider: &StoredProvider) -> Result<()> {
        sql!(
            "INSERT INTO providers (org_id, name, wire, base_url, sealed_key, may_be_private)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (org_id, name) DO UPDATE SET wire = $3, base_url = $4, sealed_key = $5, may_be_private = $6",
            org.to_string(),
            &provider.name,
            word(provider.wire)?,
            &provider.base_url,
            provider.sealed_key.clone(),
            i64::from(provider.may_be_private),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn delete_provider(&mut self, org: OrgId, name: &str) -> Result<bool> {
        let delete = sql!("DELETE FROM providers WHERE org_id = $1 AND name = $2", org.to_string(), name);
        Ok(delete.execute(self.link()).await?.rows_affected() == 1)
    }

    pub async fn setting(&mut self, org: OrgId, name: &str) -> Result<Option<String>> {
        let select =
            sql!("SELECT value FROM settings WHERE org_id = $1 AND name = $2", org.to_string(), name);
        select.fetch_optional(self.link()).await?.map(|row| row.text("value")).transpose()
    }

    pub async fn organizations_with(&mut self, setting: &str) -> Result<Vec<OrgId>> {
        let rows =
            sql!("SELECT org_id FROM settings WHERE name = $1", setting).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.id("org_id")).collect()
    }

    /// `None` removes it.
    pub async fn put_setting(&mut self, org: OrgId, name: &str, value: Option<&str>) -> Result<()> {
        let upsert = "INSERT INTO settings (org_id, name, value) VALUES ($1, $2, $3)
                      ON CONFLICT (org_id, name) DO UPDATE SET value = $3";
        let change = match value {
            Some(value) => sql!(upsert, org.to_string(), name, value),
            None => sql!("DELETE FROM settings WHERE org_id = $1 AND name = $2", org.to_string(), name),
        };
        change.execute(self.link()).await?;
        Ok(())
    }
}
