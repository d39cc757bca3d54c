//! Which project or home a thing is in.

use uuid::Uuid;
use workstead_core::record::{Caller, Owner};

use crate::{
    Db, Result,
    query::sql,
    sharing::{checked_user, open_to},
};

impl Db {
    /// By its own id, or that of a chat, a run, a private copy, a task, a proposal or an item of the trash.
    pub async fn owner_holding(&mut self, caller: &Caller, id: Uuid) -> Result<Option<Owner>> {
        let select = concat!(
            "SELECT project_id, agent_id FROM (
                           SELECT workspace_id, project_id, agent_id FROM chats WHERE id = $2
                 UNION ALL SELECT workspace_id, project_id, agent_id FROM chats
                               WHERE id = (SELECT chat_id FROM runs WHERE id = $2)
                 UNION ALL SELECT workspace_id, id, NULL FROM projects WHERE id = $2
                 UNION ALL SELECT workspace_id, NULL, id FROM agents WHERE id = $2
                 UNION ALL SELECT workspace_id, project_id, NULL FROM copies WHERE id = $2
                 UNION ALL SELECT workspace_id, project_id, NULL FROM tasks WHERE id = $2
                 UNION ALL SELECT workspace_id, project_id, NULL FROM proposals WHERE id = $2
                 UNION ALL SELECT workspace_id, id, NULL FROM projects
                               WHERE id = (SELECT project_id FROM trash WHERE id = $2)
             ) AS held WHERE workspace_id = $1 AND ",
            open_to!("$3", "$1", "held.project_id"),
            " LIMIT 1"
        );
        let select = sql!(select, caller.workspace.to_string(), id.to_string(), checked_user(caller));
        let Some(row) = select.fetch_optional(self.link()).await? else { return Ok(None) };
        Ok(row.maybe_id("project_id")?.map(Owner::Project).or(row.maybe_id("agent_id")?.map(Owner::Agent)))
    }
}
