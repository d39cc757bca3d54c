//! How much members and organizations may store, and their commands may use.
//!
//! A workspace is counted as a whole, in the background, and counts against whoever made it and against the
//! organization. The workspaces that the install's owner has to themselves are never counted.

mod count;
mod files;
mod gauge;
mod limits;
mod meter;
mod pinned;
mod terms;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;
use workstead_core::{
    id::{OrgId, UserId},
    member::{Member, Role},
    record::{Caller, Cursor},
};

pub use self::limits::Limits;
use self::terms::{Books, size};
pub(crate) use self::{files::OldVersions, gauge::Gauge, meter::Usage};
use crate::{
    App, Error, Result, audit, blocking,
    boundary::is_tenant,
    cluster::Order,
    member::{require, require_install_owner},
    now,
};

/// A petabyte, which a browser still holds exactly.
const MAX_QUOTA_BYTES: u64 = 1 << 50;

#[derive(Debug, Serialize, ToSchema)]
pub struct Storage {
    /// With its drive.
    pub organization: StorageUse,
    /// All of them for an admin, and otherwise the caller.
    pub members: Vec<StorageUse>,
    /// The other organizations, for the install's owner.
    pub others: Vec<StorageUse>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StorageUse {
    /// The member's or the organization's.
    pub id: Uuid,
    pub name: String,
    /// In bytes, as last counted.
    pub used: u64,
    /// In bytes. The install's owner has none.
    pub quota: Option<u64>,
    /// The quota follows the server's settings.
    pub is_default: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewQuota {
    /// Null follows the server's settings.
    pub bytes: Option<u64>,
}

impl App {
    /// The caller's own workspaces are counted anew for it.
    pub async fn storage(&self, caller: &Caller) -> Result<Storage> {
        for there in self.paid_workspaces(caller).await? {
            self.count(there.org, there.workspace).await?;
        }
        let (mut db, limits) = (self.store.read().await?, &self.config.limits);
        let (mut own, mut others) = (None, Vec::new());
        for org in db.organizations().await? {
            if org.id == caller.org {
                own = Some((Books::read(&mut db, org.id, limits).await?, org.name));
            } else if caller.owns_install {
                others.push(Books::read(&mut db, org.id, limits).await?.of_organization(org.name));
            }
        }
        let (books, name) = own.ok_or_else(|| Error::not_found("such organization"))?;
        let mut members = db.members(caller.org).await?;
        members.retain(|member| caller.role >= Role::Admin || member.id == caller.user);
        let members = members.iter().map(|member| books.of_member(member.id, Some(member))).collect();
        Ok(Storage { organization: books.of_organization(name), members, others })
    }

    /// An admin sets a member's, and the install's owner an organization's.
    pub async fn set_quota(&self, caller: &Caller, holder: Uuid, NewQuota { bytes }: NewQuota) -> Result<()> {
        require(caller, Role::Admin)?;
        if bytes.is_some_and(|bytes| bytes > MAX_QUOTA_BYTES) {
            return Err(Error::invalid("invalid", "A quota is a petabyte at most."));
        }
        let mut db = self.store.begin().await?;
        let org = db.organization(&holder.to_string()).await?;
        let org = org.filter(|org| org.id == OrgId(holder) && (caller.owns_install || org.id == caller.org));
        let (org, name) = match (org, db.member_record(caller.org, UserId(holder)).await?) {
            (Some(org), _) => require_install_owner(caller).map(|()| (org.id, org.name))?,
            (_, Some(Member { owns_install: true, .. })) => {
                return Err(Error::invalid("invalid", "The install's owner has no quota."));
            }
            (_, Some(member)) => (caller.org, member.label()),
            _ => return Err(Error::not_found("such member or organization")),
        };
        db.put_quota(org, holder, bytes).await?;
        let detail =
            format!("Set the storage quota of {name} to {}", bytes.map_or("the default".into(), size));
        audit::record(&mut db, &Caller { org, ..*caller }, "quota.changed", &detail).await?;
        db.commit().await?;
        self.everywhere(Order::CountStorageAfresh(org)).await?;
        Ok(())
    }

    /// Empties the trash and forgets what undo needs, in the workspaces that count against the caller, but for
    /// the projects that are closed to them. An admin also empties the history of the drive.
    pub async fn free_up_space(&self, caller: &Caller) -> Result<()> {
        let active = self.active_runs().await?;
        let mut all = Vec::new();
        for there in self.paid_workspaces(caller).await? {
            let holdings = self.store.read().await?.holdings(there.workspace, None).await?;
            if active.iter().any(|run| holdings.chats.contains(&run.chat)) {
                let detail = "An agent is at work in one of your workspaces. Stop it or let it finish, then try again.";
                return Err(Error::conflict("busy", detail));
            }
            all.push((there, self.store.read().await?.holdings(there.workspace, Some(&there)).await?.ids));
        }
        if caller.role >= Role::Admin {
            let mut db = self.store.begin().await?;
            db.prune_drive_versions(Some(caller.org), now()).await?;
            audit::record(
                &mut db,
                caller,
                "drive.pruned",
                "Removed the earlier versions of the drive's files",
            )
            .await?;
            db.commit().await?;
            self.everywhere(Order::CountStorageAfresh(caller.org)).await?;
        }
        for (there, ids) in all {
            let trash = self.store.read().await?.trash(&there, Cursor::START, u32::MAX).await?;
            for item in trash {
                self.purge(&there, item.id).await?;
            }
            self.prune_libraries(&there, &ids).await?;
            let (checkpoints, skills) = (self.checkpoints.clone(), self.config.skills(&there));
            let folder = self.config.workspace_folder(there.workspace);
            blocking(move || {
                crate::private_copy::remove_spares(&folder, std::time::SystemTime::now());
                crate::skill::remove_abandoned(&skills);
                crate::import::remove_stale_uploads(&folder, true);
                Ok(checkpoints.purge(&ids)?)
            })
            .await?;
            self.count(there.org, there.workspace).await?;
        }
        Ok(())
    }

    /// The caller in each workspace that they made, and that is counted.
    async fn paid_workspaces(&self, caller: &Caller) -> Result<Vec<Caller>> {
        let (mut db, mut paid) = (self.store.read().await?, Vec::new());
        for workspace in db.workspaces(caller).await? {
            let there = caller.within(&workspace);
            if is_tenant(&there) && db.payer(workspace.id).await? == caller.user {
                paid.push(there);
            }
        }
        Ok(paid)
    }
}
