//! The workers of a scaled-out install, and their seats. Only PostgreSQL has any, and its clock times their leases.

use std::time::Duration;

use uuid::Uuid;
use workstead_core::{
    errand::Errand,
    id::{ProcessId, RunId},
    record::Owner,
};

use crate::{Db, Result, query::sql, row::Row};

macro_rules! now {
    () => {
        "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::BIGINT"
    };
}

pub struct WorkerRecord {
    pub id: ProcessId,
    pub name: Option<String>,
    pub address: String,
    pub sealed_token: String,
}

fn worker(row: &Row) -> Result<WorkerRecord> {
    Ok(WorkerRecord {
        id: row.id("id")?,
        name: row.maybe_text("name")?,
        address: row.text("address")?,
        sealed_token: row.text("sealed_token")?,
    })
}

fn millis(lease: Duration) -> i64 {
    lease.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Db {
    /// Enters a worker, or renews its lease.
    pub async fn put_worker(&mut self, worker: &WorkerRecord, lease: Duration) -> Result<()> {
        let upsert = concat!(
            "INSERT INTO workers (id, name, address, sealed_token, until) VALUES ($1, $2, $3, $4, ",
            now!(),
            " + $5) ON CONFLICT (id) DO UPDATE SET sealed_token = $4, until = excluded.until"
        );
        let WorkerRecord { id, name, address, sealed_token } = worker;
        let upsert = sql!(upsert, id.to_string(), name.clone(), address, sealed_token, millis(lease));
        upsert.execute(self.link()).await.map(drop)
    }

    /// The live ones, oldest first.
    pub async fn workers(&mut self) -> Result<Vec<WorkerRecord>> {
        let select = concat!("SELECT * FROM workers WHERE until > ", now!(), " ORDER BY id");
        sql!(select).fetch_all(self.link()).await?.iter().map(worker).collect()
    }

    /// Forgets a worker with its seats, and all leases that ran out a day ago.
    pub async fn retire_worker(&mut self, id: ProcessId) -> Result<()> {
        let delete = concat!(
            "WITH old AS (SELECT ",
            now!(),
            " - 86400000 AS at), freed AS (DELETE FROM seats USING old WHERE worker_id = $1 OR until < at)
             DELETE FROM workers USING old WHERE id = $1 OR until < at"
        );
        sql!(delete, id.to_string()).execute(self.link()).await.map(drop)
    }

    pub async fn seated_worker(&mut self, owner: Owner) -> Result<Option<WorkerRecord>> {
        let select = concat!(
            "SELECT w.* FROM seats s JOIN workers w ON w.id = s.worker_id
             WHERE s.owner_id = $1 AND LEAST(s.until, w.until) > ",
            now!()
        );
        sql!(select, owner.id().to_string())
            .fetch_optional(self.link())
            .await?
            .as_ref()
            .map(worker)
            .transpose()
    }

    /// False if another worker has it.
    pub async fn take_seat(&mut self, owner: Owner, worker: ProcessId, lease: Duration) -> Result<bool> {
        let upsert = concat!(
            "INSERT INTO seats (owner_id, worker_id, until) VALUES ($1, $2, ",
            now!(),
            " + $3) ON CONFLICT (owner_id) DO UPDATE SET worker_id = $2, until = excluded.until
             WHERE seats.worker_id = $2 OR seats.until <= ",
            now!()
        );
        let upsert = sql!(upsert, owner.id().to_string(), worker.to_string(), millis(lease));
        Ok(upsert.execute(self.link()).await?.rows_affected() > 0)
    }

    /// Returns those of them that the worker still had.
    pub async fn renew_seats(
        &mut self,
        owners: &[Owner],
        worker: ProcessId,
        lease: Duration,
    ) -> Result<Vec<Uuid>> {
        let update = concat!(
            "UPDATE seats SET until = ",
            now!(),
            " + $3 WHERE owner_id = ANY(string_to_array($1, ',')) AND worker_id = $2 RETURNING owner_id"
        );
        let owners: Vec<_> = owners.iter().map(|owner| owner.id().to_string()).collect();
        let update = sql!(update, owners.join(","), worker.to_string(), millis(lease));
        update.fetch_all(self.link()).await?.iter().map(|row| row.id("owner_id")).collect()
    }

    /// Whoever may see it.
    pub async fn owner_of_run(&mut self, run: RunId) -> Result<Option<Owner>> {
        let select =
            "SELECT project_id, agent_id FROM chats WHERE id = (SELECT chat_id FROM runs WHERE id = $1)";
        self.owner_in(select, run.0).await
    }

    /// The project or the home whose folder an errand may touch.
    pub async fn owner_of_errand(&mut self, errand: Errand) -> Result<Option<Owner>> {
        let (select, id) = match errand {
            Errand::Task(id) => ("SELECT project_id, NULL AS agent_id FROM tasks WHERE id = $1", id.0),
            Errand::Proposal(id) => (
                "SELECT project_id, NULL AS agent_id FROM copies WHERE id = $1
                 UNION SELECT project_id, NULL FROM proposals WHERE copy_id = $1",
                id.0,
            ),
            Errand::Schedule(id) | Errand::Firing(id) => (
                "SELECT CASE WHEN in_project = 1 THEN owner_id END AS project_id, owner_id AS agent_id
                 FROM schedules WHERE id = $1",
                id.0,
            ),
            Errand::Cues(_) | Errand::Schedules | Errand::Deliveries => return Ok(None),
        };
        self.owner_in(select, id).await
    }

    async fn owner_in(&mut self, select: &'static str, id: Uuid) -> Result<Option<Owner>> {
        let Some(row) = sql!(select, id.to_string()).fetch_optional(self.link()).await? else {
            return Ok(None);
        };
        Ok(row.maybe_id("project_id")?.map(Owner::Project).or(row.maybe_id("agent_id")?.map(Owner::Agent)))
    }
}
