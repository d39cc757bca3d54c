//! What a member signs in with.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    member::{self, Member},
    record::Caller,
};

use crate::{
    App, Error, Result,
    access::Credential,
    audit,
    member::{is_member, record_of, require_install_owner},
    now,
};

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    /// Null for the install's owner, until they give one.
    pub email: Option<String>,
    pub has_password: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEmail {
    pub email: String,
}

impl App {
    pub async fn account(&self, caller: &Caller) -> Result<Account> {
        let mut db = self.store.read().await?;
        let email = record_of(&mut db, caller).await?.email;
        Ok(Account { email, has_password: db.password_hash(caller.user).await?.is_some() })
    }

    /// Only for the install's owner. Anyone else's address was given by whoever let them in.
    pub async fn set_email(&self, caller: &Caller, with: &Credential, new: NewEmail) -> Result<()> {
        require_install_owner(caller)?;
        with.require_own()?;
        let email = member::email(&new.email)?;
        let mut db = self.store.begin().await?;
        db.lock_organization(caller.org).await?;
        let me = record_of(&mut db, caller).await?;
        if me.email.as_ref() == Some(&email) {
            return Ok(());
        }
        if is_member(&mut db, caller.org, &email).await? || db.vouched_member(&email).await?.is_some() {
            return Err(Error::conflict("email-taken", "Someone else has that email address."));
        }
        let detail = format!("Set their email address to {email}");
        let changed = Member { email: Some(email), ..me };
        db.put_member(&changed, now()).await?;
        db.vouch_for(caller.user).await?;
        db.delete_identities(caller.user).await?;
        audit::record(&mut db, caller, "email.changed", &detail).await?;
        Ok(db.commit().await?)
    }
}
