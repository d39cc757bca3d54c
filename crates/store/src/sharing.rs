//! Who takes part in a workspace or a project.

use uuid::Uuid;
use workstead_core::{
    id::{ProjectId, UserId},
    record::Caller,
};

use crate::{Db, Result, query::sql, row::Row};

/// The one rule of who sees what: the user is a member of the workspace and, if the project is restricted, is
/// named in it. The project may be null, or an agent's id. A null user, as [`checked_user`] gives, passes at once.
macro_rules! open_to {
    ($user:literal, $workspace:literal, $project:expr) => {
        concat!(
            "(CAST(",
            $user,
            " AS TEXT) IS NULL OR (
                 EXISTS (SELECT 1 FROM workspace_members wm
                         WHERE wm.user_id = ",
            $user,
            " AND wm.workspace_id = ",
            $workspace,
            ")
                 AND NOT EXISTS (SELECT 1 FROM restricted_projects rp WHERE rp.project_id = ",
            $project,
            "
                     AND NOT EXISTS (SELECT 1 FROM project_members pm
                                     WHERE pm.project_id = rp.project_id AND pm.user_id = ",
            $user,
            "))))"
        )
    };
}

/// [`open_to`] for the chat `c`. An unbound one stays with the people of the project that it was in.
macro_rules! chat_open_to {
    ($user:literal) => {
        $crate::sharing::open_to!($user, "c.workspace_id", "COALESCE(c.project_id, c.unbound_from)")
    };
}

pub(crate) use {chat_open_to, open_to};

/// The user for [`open_to`]. Outside a shared workspace there is nobody to keep out.
pub(crate) fn checked_user(caller: &Caller) -> Option<String> {
    caller.in_shared.then(|| caller.user.to_string())
}

fn users(rows: &[Row]) -> Result<Vec<UserId>> {
    rows.iter().map(|row| row.id("user_id")).collect()
}

impl Db {
    /// Whether a chat, a project or a home is open to the caller, also while it is in the trash. With any other
    /// id, whether their workspace is.
    pub async fn takes_part(&mut self, caller: &Caller, id: Uuid) -> Result<bool> {
        let select = concat!(
            "SELECT id FROM workspaces WHERE id = $1 AND deleted_at IS NULL AND ",
            open_to!(
                "$3",
                "$1",
                "COALESCE((SELECT COALESCE(project_id, unbound_from) FROM chats WHERE id = $2), $2)"
            )
        );
        let select = sql!(select, caller.workspace.to_string(), id.to_string(), checked_user(caller));
        Ok(select.fetch_optional(self.link()).await?.is_some())
    }

    /// Those of the caller's workspace. Some may have left the organization.
    pub async fn workspace_members(&mut self, caller: &Caller) -> Result<Vec<UserId>> {
        let select = "SELECT user_id FROM workspace_members WHERE workspace_id = $1";
        users(&sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?)
    }

    /// False if they were a member already.
    pub async fn add_to_workspace(&mut self, caller: &Caller, user: UserId) -> Result<bool> {
        let insert = "INSERT INTO workspace_members (org_id, workspace_id, user_id) VALUES ($1, $2, $3)
                      ON CONFLICT DO NOTHING";
        let insert = sql!(insert, caller.org.to_string(), caller.workspace.to_string(), user.to_string());
        Ok(insert.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Its projects cease to name them too. False if they were no member.
    pub async fn remove_from_workspace(&mut self, caller: &Caller, user: UserId) -> Result<bool> {
        let delete = "DELETE FROM workspace_members WHERE workspace_id = $1 AND user_id = $2";
        let delete = sql!(delete, caller.workspace.to_string(), user.to_string());
        Ok(delete.execute(self.link()).await?.rows_affected() == 1)
    }

    /// Those whom a restricted project names.
    pub async fn project_members(&mut self, project: ProjectId) -> Result<Vec<UserId>> {
        let select = sql!("SELECT user_id FROM project_members WHERE project_id = $1", project.to_string());
        users(&select.fetch_all(self.link()).await?)
    }

    /// Restricts a project to these members of its workspace, or with `None` opens it to all of them.
    pub async fn set_project_members(
        &mut self,
        caller: &Caller,
        project: ProjectId,
        named: Option<&[UserId]>,
    ) -> Result<()> {
        let (org, workspace, project) =
            (caller.org.to_string(), caller.workspace.to_string(), project.to_string());
        sql!("DELETE FROM restricted_projects WHERE project_id = $1", &project).execute(self.link()).await?;
        let Some(named) = named else { return Ok(()) };
        let insert = "INSERT INTO restricted_projects (org_id, workspace_id, project_id) VALUES ($1, $2, $3)";
        sql!(insert, &org, &workspace, &project).execute(self.link()).await?;
        for user in named {
            let insert = "INSERT INTO project_members (org_id, workspace_id, project_id, user_id)
                          VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
            sql!(insert, &org, &workspace, &project, user.to_string()).execute(self.link()).await?;
        }
        Ok(())
    }

    /// The restricted projects of the caller's workspace whose people have all gone, with their names.
    pub async fn abandoned_projects(&mut self, caller: &Caller) -> Result<Vec<(ProjectId, String)>> {
        let select = "SELECT p.id, p.name FROM projects p JOIN restricted_projects r ON r.project_id = p.id
                      WHERE p.workspace_id = $1 AND NOT EXISTS (
                          SELECT 1 FROM project_members m JOIN users u ON u.id = m.user_id
                          WHERE m.project_id = p.id AND u.removed_at IS NULL)";
        let rows = sql!(select, caller.workspace.to_string()).fetch_all(self.link()).await?;
        rows.iter().map(|row| Ok((row.id("id")?, row.text("name")?))).collect()
    }

    pub async fn active_project(&mut self, caller: &Caller) -> Result<Option<ProjectId>> {
        let select = "SELECT active_project FROM workspace_members WHERE workspace_id = $1 AND user_id = $2";
        let select = sql!(select, caller.workspace.to_string(), caller.user.to_string());
        select.fetch_optional(self.link()).await?.map_or(Ok(None), |row| row.maybe_id("active_project"))
    }

    pub async fn set_active_project(&mut self, caller: &Caller, project: Option<ProjectId>) -> Result<()> {
        sql!(
            "UPDATE workspace_members SET active_project = $3 WHERE workspace_id = $1 AND user_id = $2",
            caller.workspace.to_string(),
            caller.user.to_string(),
            project.map(|id| id.to_string())
        )
        .execute(self.link())
        .await?;
        Ok(())
    }
}
