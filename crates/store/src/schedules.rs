//! Schedules and their firings. They name no workspace: the use cases reach them through their project or home.

use jiff::Timestamp;
use uuid::Uuid;
use workstead_core::{
    id::ScheduleId,
    record::Owner,
    schedule::{Firing, KEPT_FIRINGS, ScheduleRecord, Watch},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
};

fn schedule(row: &Row) -> Result<ScheduleRecord> {
    Ok(ScheduleRecord {
        id: row.id("id")?,
        org: row.id("org_id")?,
        owner: if row.flag("in_project")? {
            Owner::Project(row.id("owner_id")?)
        } else {
            Owner::Agent(row.id("owner_id")?)
        },
        user: row.id("user_id")?,
        target: row.json("target")?,
        timing: row.json("timing")?,
        is_on: row.flag("is_on")?,
        due_at: row.maybe("due_at", Row::time)?,
        wake_at: row.maybe("wake_at", Row::time)?,
        revision: row.integer("revision")?,
    })
}

impl Db {
    /// Stores a new one, or replaces the one with its target, whose id stays.
    pub async fn put_schedule(&mut self, schedule: &ScheduleRecord) -> Result<()> {
        sql!(
            "INSERT INTO schedules (id, org_id, owner_id, in_project, target_id, user_id, target, timing, is_on,
                 due_at, wake_at, revision)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0)
             ON CONFLICT (owner_id, target_id) DO UPDATE SET user_id = $6, target = $7, timing = $8, is_on = $9,
                 due_at = $10, wake_at = $11, revision = schedules.revision + 1",
            schedule.id.to_string(),
            schedule.org.to_string(),
            schedule.owner.id().to_string(),
            i64::from(schedule.owner.project().is_some()),
            schedule.target.id().to_string(),
            schedule.user.to_string(),
            json(&schedule.target)?,
            json(&schedule.timing)?,
            i64::from(schedule.is_on),
            schedule.due_at.map(Timestamp::as_millisecond),
            schedule.wake_at.map(Timestamp::as_millisecond),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn schedule(&mut self, id: ScheduleId) -> Result<Option<ScheduleRecord>> {
        let select = sql!("SELECT * FROM schedules WHERE id = $1", id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(schedule).transpose()
    }

    pub async fn schedule_of(&mut self, owner: Owner, target: Uuid) -> Result<Option<ScheduleRecord>> {
        let select = "SELECT * FROM schedules WHERE owner_id = $1 AND target_id = $2";
        let select = sql!(select, owner.id().to_string(), target.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(schedule).transpose()
    }

    /// [`Self::schedule_of`], which also keeps it from firing until the transaction ends.
    pub async fn lock_schedule(&mut self, owner: Owner, target: Uuid) -> Result<Option<ScheduleRecord>> {
        let update =
            "UPDATE schedules SET revision = revision + 1 WHERE owner_id = $1 AND target_id = $2 RETURNING *";
        let update = sql!(update, owner.id().to_string(), target.to_string());
        update.fetch_optional(self.link()).await?.as_ref().map(schedule).transpose()
    }

    /// As they were made.
    pub async fn schedules(&mut self, owner: Owner) -> Result<Vec<ScheduleRecord>> {
        let select = sql!("SELECT * FROM schedules WHERE owner_id = $1 ORDER BY id", owner.id().to_string());
        select.fetch_all(self.link()).await?.iter().map(schedule).collect()
    }

    /// Those of every organization that are to be looked at soonest, with when.
    pub async fn next_schedules(&mut self, limit: u32) -> Result<Vec<(ScheduleId, Timestamp)>> {
        let select = "SELECT id, wake_at FROM schedules WHERE wake_at IS NOT NULL ORDER BY wake_at LIMIT $1";
        let rows = sql!(select, i64::from(limit)).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.id("id")?, row.time("wake_at")?))).collect()
    }

    /// Stores its `due_at` and `wake_at`. False if it has changed since it was read, and nothing was written.
    pub async fn move_schedule_on(&mut self, schedule: &ScheduleRecord) -> Result<bool> {
        let update = sql!(
            "UPDATE schedules SET due_at = $3, wake_at = $4, revision = $2 + 1 WHERE id = $1 AND revision = $2",
            schedule.id.to_string(),
            schedule.revision,
            schedule.due_at.map(Timestamp::as_millisecond),
            schedule.wake_at.map(Timestamp::as_millisecond),
        );
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }

    /// With its history.
    pub async fn delete_schedule(&mut self, id: ScheduleId) -> Result<()> {
        sql!("DELETE FROM schedules WHERE id = $1", id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Those of a project or an agent that is gone for good.
    pub async fn purge_schedules(&mut self, owner: Uuid) -> Result<()> {
        sql!("DELETE FROM schedules WHERE owner_id = $1", owner.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Whether a project or an agent is there for anyone.
    pub async fn owner_exists(&mut self, owner: Owner) -> Result<bool> {
        let select = "SELECT id FROM projects WHERE id = $1 UNION ALL SELECT id FROM agents WHERE id = $1";
        Ok(sql!(select, owner.id().to_string()).fetch_optional(self.link()).await?.is_some())
    }

    /// Adds or replaces the one with its number, and forgets the oldest. With a watch it is open, as one at most can be.
    pub async fn put_firing(
        &mut self,
        schedule: &ScheduleRecord,
        firing: &Firing,
        watch: Option<&Watch>,
    ) -> Result<()> {
        let id = schedule.id.to_string();
        sql!(
            "INSERT INTO firings (schedule_id, number, org_id, firing, watch) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (schedule_id, number) DO UPDATE SET firing = $4, watch = $5",
            &id,
            firing.number,
            schedule.org.to_string(),
            json(firing)?,
            watch.map(json).transpose()?,
        )
        .execute(self.link())
        .await?;
        let delete = "DELETE FROM firings WHERE schedule_id = $1 AND number <= $2 AND watch IS NULL";
        sql!(delete, &id, firing.number - KEPT_FIRINGS).execute(self.link()).await?;
        Ok(())
    }

    pub async fn delete_firings(&mut self, schedule: ScheduleId) -> Result<()> {
        sql!("DELETE FROM firings WHERE schedule_id = $1", schedule.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// The newest first.
    pub async fn firings(&mut self, schedule: ScheduleId, limit: i64) -> Result<Vec<Firing>> {
        let select = "SELECT firing FROM firings WHERE schedule_id = $1 ORDER BY number DESC LIMIT $2";
        let rows = sql!(select, schedule.to_string(), limit).fetch_all(self.link()).await?;
        rows.iter().map(|row| row.json("firing")).collect()
    }

    pub async fn open_firing(&mut self, schedule: ScheduleId) -> Result<Option<(Firing, Watch)>> {
        let select = "SELECT firing, watch FROM firings WHERE schedule_id = $1 AND watch IS NOT NULL";
        let row = sql!(select, schedule.to_string()).fetch_optional(self.link()).await?;
        row.map(|row| Ok((row.json("firing")?, row.json("watch")?))).transpose()
    }

    /// The schedules of every organization that have an open firing.
    pub async fn firing_schedules(&mut self) -> Result<Vec<ScheduleId>> {
        let select = sql!("SELECT schedule_id FROM firings WHERE watch IS NOT NULL");
        select.fetch_all(self.link()).await?.iter().map(|row| row.id("schedule_id")).collect()
    }
}
