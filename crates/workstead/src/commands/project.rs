use anyhow::Result;
use workstead_app::project::{NewProject, Project};

use crate::{arguments::ProjectCommand, client::Client, terminal::Terminal};

pub async fn run(client: &Client, command: ProjectCommand, terminal: Terminal) -> Result<()> {
    match command {
        ProjectCommand::Create { name, dir, description, instructions } => {
            // The server has a current folder of its own. It expands `~` itself.
            let dir = dir
                .map(|dir| if dir.starts_with("~") { Ok(dir) } else { std::path::absolute(dir) })
                .transpose()?;
            let working_directory = dir.map(|dir| dir.display().to_string());
            let new =
                NewProject { name, description, instructions, working_directory, ..NewProject::default() };
            terminal.result(&client.post::<Project>("/projects", &new).await?, |project| {
                let verb = if project.linked { "Linked" } else { "Made" };
                format!(
                    "{verb} {} at {}\nNext: workstead run --project {0} \"your task\"",
                    project.slug,
                    folder(project)
                )
            })
        }
        ProjectCommand::List => {
            terminal.result(&client.list::<Project>("/projects", "").await?, |projects| {
                let Some(width) = projects.items.iter().map(|project| project.slug.len()).max() else {
                    return "No projects yet. `workstead project create NAME` makes one.".into();
                };
                let row = |project: &Project| {
                    let (Project { slug, chat_count, .. }, day) =
                        (project, project.last_activity_at.strftime("%F"));
                    format!("{slug:width$}  {day}  {chat_count:>4} chats  {}", folder(project))
                };
                projects.items.iter().map(row).collect::<Vec<_>>().join("\n")
            })
        }
    }
}

fn folder(project: &Project) -> String {
    let path = project.path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    if project.missing { path + " (missing)" } else { path }
}
