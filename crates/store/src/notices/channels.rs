//! People's channels, and what is yet to be sent to each.

use std::collections::BTreeSet;

use jiff::Timestamp;
use workstead_core::{
    id::{ChannelId, OrgId, UserId},
    notice::{
        Topic,
        channel::{ChannelRecord, Pace, Try},
    },
};

use crate::{
    Db, Result,
    query::sql,
    row::{Row, json, word},
};

fn channel(row: &Row) -> Result<ChannelRecord> {
    Ok(ChannelRecord {
        id: row.id("id")?,
        org: row.id("org_id")?,
        user: row.id("user_id")?,
        kind: row.word("kind")?,
        label: row.text("label")?,
        sealed: row.text("sealed")?,
        topics: row.json("topics")?,
        last_try: row.maybe_json("last_try")?,
        pace: Pace { rest_until: row.time("rest_until")?, paced_to: row.time("paced_to")? },
    })
}

impl Db {
    pub async fn insert_channel(&mut self, channel: &ChannelRecord) -> Result<()> {
        let insert = sql!(
            "INSERT INTO channels (id, org_id, user_id, kind, label, sealed, topics)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            channel.id.to_string(),
            channel.org.to_string(),
            channel.user.to_string(),
            word(channel.kind)?,
            &channel.label,
            &channel.sealed,
            json(&channel.topics)?,
        );
        insert.execute(self.link()).await?;
        Ok(())
    }

    /// Those of one member or of all, as they were added.
    pub async fn channels(&mut self, org: OrgId, of: Option<UserId>) -> Result<Vec<ChannelRecord>> {
        let select =
            "SELECT * FROM channels WHERE org_id = $1 AND user_id = COALESCE($2, user_id) ORDER BY id";
        let select = sql!(select, org.to_string(), of.map(|user| user.to_string()));
        select.fetch_all(self.link()).await?.iter().map(channel).collect()
    }

    pub async fn set_channel_topics(&mut self, id: ChannelId, topics: &BTreeSet<Topic>) -> Result<()> {
        let update = sql!("UPDATE channels SET topics = $2 WHERE id = $1", id.to_string(), json(topics)?);
        update.execute(self.link()).await?;
        Ok(())
    }

    pub async fn set_channel_state(&mut self, id: ChannelId, last: Option<&Try>, pace: Pace) -> Result<()> {
        let update = sql!(
            "UPDATE channels SET last_try = $2, rest_until = $3, paced_to = $4 WHERE id = $1",
            id.to_string(),
            last.map(json).transpose()?,
            pace.rest_until.as_millisecond(),
            pace.paced_to.as_millisecond(),
        );
        update.execute(self.link()).await?;
        Ok(())
    }

    pub async fn delete_channel(&mut self, id: ChannelId) -> Result<()> {
        sql!("DELETE FROM channels WHERE id = $1", id.to_string()).execute(self.link()).await?;
        Ok(())
    }

    /// Unless the same is yet to be sent there.
    pub async fn insert_delivery(&mut self, about: &str, to: ChannelId, due: Timestamp) -> Result<()> {
        let insert = "INSERT INTO deliveries (about, channel_id, org_id, due_at)
                      SELECT $1, id, org_id, $3 FROM channels WHERE id = $2 ON CONFLICT DO NOTHING";
        sql!(insert, about, to.to_string(), due.as_millisecond()).execute(self.link()).await?;
        Ok(())
    }

    /// The channels of every organization that have something to be sent, each with the time that it may be.
    pub async fn owed_channels(&mut self) -> Result<Vec<(ChannelId, Timestamp)>> {
        let select = "SELECT c.id, c.rest_until, MIN(d.due_at) AS due_at
                      FROM deliveries d JOIN channels c ON c.id = d.channel_id GROUP BY c.id, c.rest_until";
        let owed = |row: &Row| Ok((row.id("id")?, row.time("due_at")?.max(row.time("rest_until")?)));
        sql!(select).fetch_all(self.link()).await?.iter().map(owed).collect()
    }

    /// Keeps all others from sending to it until then. `None` if it is at rest, or another has it.
    pub async fn claim_channel(
        &mut self,
        id: ChannelId,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<Option<ChannelRecord>> {
        let update = "UPDATE channels SET rest_until = $3 WHERE id = $1 AND rest_until <= $2 RETURNING *";
        let update = sql!(update, id.to_string(), now.as_millisecond(), until.as_millisecond());
        update.fetch_optional(self.link()).await?.as_ref().map(channel).transpose()
    }

    /// Counts an attempt at each delivery that is due. Returns what each is about, and its attempts.
    pub async fn attempt_deliveries(&mut self, to: ChannelId, now: Timestamp) -> Result<Vec<(String, i64)>> {
        let update = "UPDATE deliveries SET attempts = attempts + 1 WHERE channel_id = $1 AND due_at <= $2
                      RETURNING about, attempts";
        let rows = sql!(update, to.to_string(), now.as_millisecond()).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.text("about")?, row.integer("attempts")?))).collect()
    }

    /// Those that have had at least so many attempts.
    pub async fn delete_deliveries(&mut self, to: ChannelId, attempts: i64) -> Result<()> {
        let delete = "DELETE FROM deliveries WHERE channel_id = $1 AND attempts >= $2";
        sql!(delete, to.to_string(), attempts).execute(self.link()).await?;
        Ok(())
    }
}
