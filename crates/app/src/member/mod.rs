//! Organizations, their members, and what each role may do.

mod departure;
mod manage;
mod me;
mod organization;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    id::OrgId,
    member::{self, Intent, Member, Organization, Role, Unnamed},
    name::Name,
    record::{Caller, Workspace},
};
use workstead_store::Db;

pub use self::{
    departure::{AccessWatch, Subject},
    manage::MemberChange,
    me::Me,
    organization::OrganizationName,
};
use crate::{App, Error, ErrorKind, Result, audit, new_id, now, workspace};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub email: String,
    /// An organization's name, which is made if it is new. Null is the caller's own.
    pub org: Option<String>,
    pub role: Role,
}

impl App {
    /// For the install's owner, who alone makes organizations.
    pub async fn add_user(&self, caller: &Caller, new: NewUser) -> Result<Member> {
        require_install_owner(caller)?;
        let email = member::email(&new.email)?;
        let mut db = self.store.begin().await?;
        db.lock_organization(caller.org).await?;
        let org = match new.org.as_deref().map(Name::parse).transpose()? {
            Some(Name { name, slug }) => {
                if let Some(known) = organization::named(&mut db, &slug).await? {
                    known.id
                } else {
                    let org = Organization { id: new_id(), slug, name };
                    db.insert_organization(&org, now()).await?;
                    org.id
                }
            }
            None => caller.org,
        };
        let detail = format!("Added {email} as {}", new.role);
        let member = Member::new(new_id(), org, Some(email), new.role);
        admit(&mut db, &member, true).await?;
        audit::record(&mut db, &Caller { org, ..*caller }, "member.added", &detail).await?;
        db.commit().await?;
        Ok(member)
    }
}

/// Stores a new member with their personal workspace, and returns them in it. An address that nobody has vouched
/// for keeps no other organization from having it.
pub(crate) async fn admit(db: &mut Db, member: &Member, is_vouched: bool) -> Result<Caller> {
    let taken = || Error::conflict("email-taken", "That email address has an account already.");
    db.put_member(member, now()).await.map_err(|error| match error {
        workstead_store::Error::Duplicate => taken(),
        other => other.into(),
    })?;
    if is_vouched && !db.vouch_for(member.id).await? {
        return Err(taken());
    }
    let personal = Workspace::personal(new_id());
    let Member { id: user, org_id: org, role, owns_install, .. } = *member;
    let caller =
        Caller { user, org, workspace: personal.id, in_personal: true, in_shared: false, role, owns_install };
    workspace::furnish(db, &caller, &personal).await?;
    Ok(caller)
}

pub(crate) async fn record_of(db: &mut Db, caller: &Caller) -> Result<Member> {
    db.member_record(caller.org, caller.user).await?.ok_or_else(|| Error::not_found("such member"))
}

pub(crate) async fn is_member(db: &mut Db, org: OrgId, email: &str) -> Result<bool> {
    Ok(db.members_by_email(email).await?.iter().any(|member| member.org_id == org))
}

/// Whom the install's owner means by an address or an id, in any organization.
pub(crate) async fn named_member(db: &mut Db, typed: &str) -> Result<Member> {
    member::named(db.everyone().await?, typed).map_err(|error| match error {
        Unnamed::Nobody(_) => Error::new(ErrorKind::NotFound, "not-found", error),
        Unnamed::Several(_) => Error::conflict("several-accounts", error),
    })
}

/// The check that every request passes before its use case, so that none of them can forget about viewers.
pub fn permit(caller: &Caller, intent: Intent) -> Result<()> {
    require(caller, intent.least_role())
}

pub(crate) fn require(caller: &Caller, role: Role) -> Result<()> {
    let who = match role {
        _ if caller.role >= role => return Ok(()),
        Role::Owner => "an owner of the organization",
        Role::Admin => "an admin",
        Role::Member | Role::Viewer => "a member, and you are a viewer. Ask an admin to change your role",
    };
    Err(Error::forbidden(format_args!("This takes {who}.")))
}

pub(crate) fn require_install_owner(caller: &Caller) -> Result<()> {
    if caller.owns_install { Ok(()) } else { Err(Error::forbidden("Only the install's owner can do this.")) }
}
