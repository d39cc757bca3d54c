//! What people set for a project's proposals. It lies in the database, and no tool reaches it.

use uuid::Uuid;
use workstead_core::{
    audit::outline,
    id::{CopyId, ProjectId},
    proposal::{Landing, ProposalSettings},
    record::{Caller, Owner, ProjectRecord},
};
use workstead_store::Db;

use crate::{App, Error, Result, audit, feed::Change};

fn name(project: Uuid) -> String {
    format!("proposals {project}")
}

/// For a project that is gone for good. Its patches go with its record.
pub(crate) async fn purge(db: &mut Db, caller: &Caller, project: Uuid) -> Result<()> {
    db.put_setting(caller.org, &name(project), None).await?;
    Ok(db.purge_proposals(project).await?)
}

/// For a project that moves to another workspace. Its chats and copies do not, so neither can a proposal.
pub(crate) async fn leave_behind(db: &mut Db, project: ProjectId) -> Result<()> {
    if db.has_undecided_proposals(project).await? {
        return Err(Error::conflict(
            "busy",
            "This project has a proposal that waits. Accept or reject it first.",
        ));
    }
    Ok(())
}

impl App {
    pub async fn proposal_settings(&self, caller: &Caller, key: &str) -> Result<ProposalSettings> {
        self.proposal_settings_of(caller, self.project_record(caller, key).await?.id.0).await
    }

    pub async fn set_proposal_settings(
        &self,
        caller: &Caller,
        key: &str,
        new: ProposalSettings,
    ) -> Result<ProposalSettings> {
        let owner = Owner::Project(self.project_record(caller, key).await?.id);
        let new = new.checked().map_err(|error| Error::invalid("invalid", error))?;
        let checks: Vec<_> = new.checks.iter().map(|command| format!("`{}`", outline(command))).collect();
        let landing = match new.unattended {
            Landing::Propose => "make proposals",
            Landing::AcceptIfChecksPass => "are accepted when the checks pass",
            Landing::InPlace => "work in place",
        };
        let detail = format!(
            "Unattended runs {landing}. Checks: {}",
            if checks.is_empty() { "none".into() } else { checks.join(", ") }
        );

        let mut db = self.store.begin().await?;
        db.put_setting(
            caller.org,
            &name(owner.id()),
            Some(&serde_json::to_string(&new).map_err(Error::internal)?),
        )
        .await?;
        audit::record_in(&mut db, caller, owner, "proposals.changed", &detail).await?;
        db.commit().await?;
        self.live.announce(caller, Change::Work { owner });
        Ok(new)
    }

    /// The copy that an unattended run is to work on. `None` if the project lets it work in place.
    pub(crate) async fn copy_for_unattended(
        &self,
        caller: &Caller,
        project: &ProjectRecord,
    ) -> Result<Option<CopyId>> {
        match self.proposal_settings_of(caller, project.id.0).await?.unattended {
            Landing::InPlace => Ok(None),
            Landing::Propose | Landing::AcceptIfChecksPass => {
                self.make_copy(caller, project.id, None).await.map(Some)
            }
        }
    }

    pub(super) async fn proposal_settings_of(
        &self,
        caller: &Caller,
        project: Uuid,
    ) -> Result<ProposalSettings> {
        let stored = self.store.read().await?.setting(caller.org, &name(project)).await?;
        stored.map_or(Ok(ProposalSettings::default()), |text| {
            serde_json::from_str(&text).map_err(Error::internal)
        })
    }
}
