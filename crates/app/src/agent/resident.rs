//! The agent that lives on the drive. The whole organization reads its memory, and can edit who it is.

use workstead_core::record::{Agent, Caller, HomeKind, ProjectRecord};
use workstead_store::Db;

use crate::{App, Error, Result, audit};

impl App {
    /// Whether others than the caller can steer the agent through the drive, and read what it keeps there. Such an
    /// agent is given nothing that is the caller's alone. It costs a query only for the drive's agent.
    pub(crate) async fn is_open_to_others(&self, caller: &Caller, agent: &Agent) -> Result<bool> {
        Ok(agent.home == HomeKind::Drive && self.store.read().await?.has_colleague(caller, None).await?)
    }

    /// Whether a project must do without the agent that it is linked to. People join and projects are restricted
    /// after a link is made, so this is asked for each message.
    pub(crate) async fn is_withheld(
        &self,
        caller: &Caller,
        agent: Option<&Agent>,
        project: &ProjectRecord,
    ) -> Result<bool> {
        self.is_open_to_outsiders(caller, agent, project.is_restricted).await
    }

    /// Whether someone can steer the agent who may be shut out of the caller's workspace, or of a project there.
    pub(crate) async fn is_open_to_outsiders(
        &self,
        caller: &Caller,
        agent: Option<&Agent>,
        is_restricted: bool,
    ) -> Result<bool> {
        Ok(agent.is_some_and(|agent| agent.home == HomeKind::Drive)
            && shuts_someone_out(&mut self.store.read().await?, caller, is_restricted).await?)
    }
}

/// Refuses a link that would be withheld.
pub(crate) async fn require_may_serve(
    db: &mut Db,
    caller: &Caller,
    agent: &Agent,
    is_restricted: bool,
) -> Result<()> {
    if agent.home == HomeKind::Drive && shuts_someone_out(db, caller, is_restricted).await? {
        let detail = format!(
            "{} lives on the drive, where the whole organization reads its memory and can change its character. \
             So it works only in projects that are open to everyone. Choose another agent, or give this one a folder.",
            agent.name
        );
        return Err(Error::invalid("agent-on-drive", detail));
    }
    Ok(())
}

/// Whether a project of the caller's workspace may be closed to someone in the organization.
async fn shuts_someone_out(db: &mut Db, caller: &Caller, is_restricted: bool) -> Result<bool> {
    Ok(db.has_colleague(caller, (!is_restricted).then_some(caller.workspace)).await?)
}

/// Enters that an agent has come onto the drive or has left it.
pub(super) async fn record_move(db: &mut Db, caller: &Caller, agent: &Agent, comes: bool) -> Result<()> {
    let (action, detail) = if comes {
        ("home.put-on-drive", "Made the drive its home")
    } else {
        ("home.taken-off-drive", "Took it off the drive")
    };
    audit::About::agent(caller, agent).record(db, caller, action, detail).await
}

/// Frees the drive of an agent whose workspace nobody can enter any more.
pub(super) async fn evict_abandoned(db: &mut Db, caller: &Caller) -> Result<()> {
    if db.vacate_abandoned_drive(caller).await? {
        let detail = "Took an agent off the drive whose workspace or member had gone";
        audit::record(db, caller, "home.taken-off-drive", detail).await?;
    }
    Ok(())
}
