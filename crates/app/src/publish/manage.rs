//! Rolling a link back, changing when it ends, and revoking it.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::PublicationId,
    publish::{PublicationRecord, Target},
    record::Caller,
};
use workstead_store::Db;

use super::{LinkTemplate, Publication, owner_of, what};
use crate::{App, Error, Result, audit, blocking, trash};

/// What is left out stays as it is.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PublicationChange {
    /// The number of the version that visitors get from now on.
    pub version: Option<u32>,
    /// Null is never, and a time that has passed closes the link now.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Option<Timestamp>>,
}

/// Tells a null from a field that was left out.
pub(super) fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

impl App {
    /// Only its maker can, since it is published in their name.
    pub async fn change_publication(
        &self,
        caller: &Caller,
        id: PublicationId,
        change: PublicationChange,
        links: &LinkTemplate,
    ) -> Result<Publication> {
        let (mut db, caller, mut record) = self.lock_publication(caller, id).await?;
        if record.target == Target::Remote {
            return Err(Error::invalid("invalid", "Only a link has versions and an end."));
        } else if record.user != caller.user {
            return Err(Error::forbidden(
                "Only the person who published this can change it. You can revoke it.",
            ));
        }
        if let Some(number) = change.version {
            if record.versions.iter().all(|version| version.number != number) {
                return Err(Error::invalid("invalid", format_args!("This link has no version {number}.")));
            }
            record.shown = number;
        }
        record.expires_at = change.expires_at.unwrap_or(record.expires_at);
        let end = record.expires_at.map_or("no end".into(), |end| format!("an end at {end:.0}"));
        let detail =
            format!("Set the link to {} to version {}, with {end}", what(&record.source), record.shown);
        let owner = owner_of(&mut db, &caller, &record.source).await?;
        audit::record_in(&mut db, &caller, owner, "publish.changed", &detail).await?;
        links.commit(db, &caller, record).await
    }

    /// Anyone who works there can. A remote site keeps its copy: its protocol has no way to take one back.
    pub async fn revoke_publication(&self, caller: &Caller, id: PublicationId) -> Result<()> {
        let (mut db, caller, record) = self.lock_publication(caller, id).await?;
        db.delete_publication(id).await?;
        let deed =
            if record.target == Target::Link { "Revoked the link to" } else { "Forgot the address of" };
        let owner = owner_of(&mut db, &caller, &record.source).await?;
        let detail = format!("{deed} {}", what(&record.source));
        audit::record_in(&mut db, &caller, owner, "publish.revoked", &detail).await?;
        db.commit().await?;
        let folder = self.published_shelf(record.workspace).publication(id);
        blocking(move || Ok(trash::remove(&folder)?)).await?;
        self.count_anew(&caller).await
    }

    /// With the caller in its workspace.
    async fn lock_publication(
        &self,
        caller: &Caller,
        id: PublicationId,
    ) -> Result<(Db, Caller, PublicationRecord)> {
        let missing = || Error::not_found("such publication");
        let found = self.store.read().await?.publication(caller, id).await?;
        let caller = self.enter_holder(caller, found.ok_or_else(missing)?.source.subject).await?;
        let mut db = self.store.begin_in(&caller).await?;
        let record = db.publication(&caller, id).await?.ok_or_else(missing)?;
        Ok((db, caller, record))
    }
}
