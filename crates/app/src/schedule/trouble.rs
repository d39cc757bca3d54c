//! Telling people of a firing that could not start.

use workstead_core::{
    member::Role,
    notice::{Recipients, Subject},
    record::Caller,
    schedule::{Firing, FiringStatus, ScheduleRecord, Target},
};
use workstead_store::Db;

use super::{fire::LEFT, work::name};
use crate::{
    Result,
    notice::{self, NewNotice},
};

/// A failure goes to whoever it fired as. That they have left goes, once, to those who can take it over. Returns
/// who the notice was raised as.
pub(super) async fn report(
    db: &mut Db,
    firer: Result<Caller, &str>,
    schedule: &ScheduleRecord,
    firing: &Firing,
) -> Result<Option<Caller>> {
    let (caller, to) = match firer {
        Ok(caller) if firing.status == FiringStatus::Failed => (caller, Recipients::person(caller.user)),
        Err(LEFT) if firing.detail == LEFT && firing.times == 1 => {
            let Some(colleague) = colleague(db, schedule).await? else { return Ok(None) };
            (colleague, Recipients::role(Role::Admin))
        }
        _ => return Ok(None),
    };
    let mut title = format!("Could not start: {}", name(&schedule.target));
    if let (&Target::Sweep { placement }, Some(project)) = (&schedule.target, schedule.owner.project()) {
        let (_, process) = db.process(project).await?.unwrap_or_default();
        title.extend(process.placement(placement).map(|(step, _)| format!(" on {}", step.name)));
    }
    let subject = Subject::FailedRun { source: schedule.target.id(), chat: None };
    let new = NewNotice { subject, owner: Some(schedule.owner), to, title, text: firing.detail.clone() };
    notice::raise(db, &caller, new).await?;
    Ok(Some(caller))
}

/// Anyone in its workspace, if that is a shared one.
async fn colleague(db: &mut Db, schedule: &ScheduleRecord) -> Result<Option<Caller>> {
    for member in db.members(schedule.org).await? {
        let caller = db.member(member.id, Some(schedule.owner.id())).await?;
        if caller.in_shared {
            return Ok(Some(caller));
        }
    }
    Ok(None)
}
