//! The decisions that sweeps raise. The use cases reach them through their project.

use workstead_core::{
    id::{DecisionId, PlacementId, ProjectId},
    process::decision::{DecisionRecord, Ruling},
    record::{Caller, Cursor},
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json},
};

fn decision(row: &Row) -> Result<DecisionRecord> {
    Ok(DecisionRecord {
        id: row.id("id")?,
        project: row.id("project_id")?,
        placement: row.id("placement_id")?,
        raised: row.json("raised")?,
        raised_at: row.time("raised_at")?,
        ruling: row.maybe_json("ruling")?,
    })
}

impl Db {
    pub async fn insert_decision(&mut self, caller: &Caller, new: &DecisionRecord) -> Result<()> {
        sql!(
            "INSERT INTO decisions (id, org_id, project_id, version, placement_id, raised, raised_at)
             VALUES ($1, $2, $3, (SELECT MAX(version) FROM processes WHERE project_id = $3), $4, $5, $6)",
            new.id.to_string(),
            caller.org.to_string(),
            new.project.to_string(),
            new.placement.to_string(),
            json(&new.raised)?,
            new.raised_at.as_millisecond(),
        )
        .execute(self.link())
        .await?;
        Ok(())
    }

    pub async fn decision(&mut self, id: DecisionId) -> Result<Option<DecisionRecord>> {
        let select = sql!("SELECT * FROM decisions WHERE id = $1", id.to_string());
        select.fetch_optional(self.link()).await?.as_ref().map(decision).transpose()
    }

    /// Those that are decided, or those that wait. The newest first.
    pub async fn decisions(
        &mut self,
        project: ProjectId,
        decided: bool,
        after: Cursor,
        limit: u32,
    ) -> Result<Vec<DecisionRecord>> {
        let select = sql!(
            "SELECT * FROM decisions WHERE project_id = $1 AND (ruling IS NOT NULL) = ($2 = 1) AND (raised_at, id) < ($3, $4)
             ORDER BY raised_at DESC, id DESC LIMIT $5",
            project.to_string(),
            i64::from(decided),
            after.millis,
            after.id.to_string(),
            i64::from(limit),
        );
        select.fetch_all(self.link()).await?.iter().map(decision).collect()
    }

    /// A placement's: those that wait, then those that were decided last.
    pub async fn decisions_of(
        &mut self,
        project: ProjectId,
        placement: PlacementId,
        limit: u32,
    ) -> Result<Vec<DecisionRecord>> {
        let select = "SELECT * FROM decisions WHERE project_id = $1 AND placement_id = $2
                      ORDER BY decided_at DESC NULLS FIRST, id DESC LIMIT $3";
        let select = sql!(select, project.to_string(), placement.to_string(), i64::from(limit));
        select.fetch_all(self.link()).await?.iter().map(decision).collect()
    }

    pub async fn delete_decisions(&mut self, project: ProjectId) -> Result<()> {
        sql!("DELETE FROM decisions WHERE project_id = $1", project.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// False if it was decided already.
    pub async fn rule_on(&mut self, id: DecisionId, ruling: &Ruling) -> Result<bool> {
        let update = "UPDATE decisions SET ruling = $2, decided_at = $3 WHERE id = $1 AND ruling IS NULL";
        let update = sql!(update, id.to_string(), json(ruling)?, ruling.at.as_millisecond());
        Ok(update.execute(self.link()).await?.rows_affected() == 1)
    }
}
