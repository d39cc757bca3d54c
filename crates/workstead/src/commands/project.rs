use anyhow::Result;
use workstead_app::project::{AgentLink, NewAgentLink, NewProject, Project, ProjectChange};
use workstead_core::{record::Agent, tools::Switches};

use super::{agent, document, export, files, latest, library, place, removal, tools};
use crate::{
    arguments::{AssetsCommand, Creation, LibraryCommand, ProjectCommand, ProjectText},
    client::Client,
    layout::{count, fields, listing, marks, word},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: ProjectCommand, terminal: Terminal) -> Result<()> {
    let path_of = async |key: Option<&str>| {
        place::project(client, key).await.map(|project| format!("/projects/{}", project.id))
    };
    let change = async |key: Option<&str>, change: ProjectChange| {
        show(client, &client.patch(&path_of(key).await?, &change).await?, terminal).await
    };
    let text = async |name: &str, ProjectText { which, change }| {
        document::run(client, &format!("{}/{name}", path_of(which.key()).await?), change, terminal).await
    };
    let archived = |archived| ProjectChange { archived: Some(archived), ..ProjectChange::default() };
    match command {
        ProjectCommand::Create(creation) => create(client, creation, terminal).await,
        ProjectCommand::List { archived, all } => list(client, archived, all, terminal).await,
        ProjectCommand::Show(which) => {
            show(client, &place::project(client, which.key()).await?, terminal).await
        }
        ProjectCommand::Edit { which, name, description, color } => {
            change(which.key(), ProjectChange { name, description, color, ..ProjectChange::default() }).await
        }
        ProjectCommand::Archive(which) => change(which.key(), archived(true)).await,
        ProjectCommand::Unarchive(which) => change(which.key(), archived(false)).await,
        ProjectCommand::LinkAgent { agent, memory, which } => {
            let memory = memory.map(|switch| switch == "on");
            link(client, which.key(), Some(agent::named(client, &agent).await?), memory, terminal).await
        }
        ProjectCommand::UnlinkAgent(which) => link(client, which.key(), None, None, terminal).await,
        ProjectCommand::Instructions(given) => text("instructions", given).await,
        ProjectCommand::Notes(given) => text("notes", given).await,
        ProjectCommand::Export(how) => export::run(client, how, terminal).await,
        ProjectCommand::Delete(removal) => removal::run(client, removal, terminal).await,
        ProjectCommand::Library { command, project } => {
            let project = place::project(client, project.as_deref()).await?.id;
            library::run(client, project, command.unwrap_or(LibraryCommand::List), terminal).await
        }
        ProjectCommand::Assets { command, project } => {
            let tree = format!("{}/assets", path_of(project.as_deref()).await?);
            match command.unwrap_or(AssetsCommand::List) {
                AssetsCommand::List => {
                    let none = "No assets yet. `workstead project assets add FILE` adds one.";
                    files::list(client, &tree, none, terminal).await
                }
                AssetsCommand::Add { paths } => files::add(client, &tree, &paths, terminal).await,
                AssetsCommand::Get { path, output } => {
                    files::get(client, &tree, &path, output, terminal).await
                }
                AssetsCommand::Remove { path } => files::remove(client, &tree, &path, terminal).await,
            }
        }
    }
}

async fn create(client: &Client, creation: Creation, terminal: Terminal) -> Result<()> {
    let Creation { name, dir, worker, description, instructions, agent, tools } = creation;
    // The server has a current folder of its own. It expands `~` itself.
    let dir =
        dir.map(|dir| if dir.starts_with("~") { Ok(dir) } else { std::path::absolute(dir) }).transpose()?;
    let agent = match agent {
        Some(key) => Some(agent::named(client, &key).await?.slug),
        None => None,
    };
    let new = NewProject {
        name,
        description,
        instructions,
        working_directory: dir.map(|dir| dir.display().to_string()),
        worker,
        rights: None,
        color: None,
        publish: None,
        agent,
        memory: None,
        people: None,
        tools_off: tools.off.into_iter().collect(),
        tools_on: tools.on.into_iter().collect(),
    };
    terminal.result(&client.post::<Project>("/projects", &new).await?, |project| {
        let verb = if project.linked { "Linked" } else { "Made" };
        format!(
            "{verb} {} at {}\nNext: workstead run --project {0} \"your task\"",
            project.slug,
            folder(project)
        )
    })
}

async fn list(client: &Client, archived: bool, all: bool, terminal: Terminal) -> Result<()> {
    let projects = latest::<Project>(client, "/projects", &format!("archived={archived}"), all).await?;
    let agents = agent::all(client).await?.items;
    let none = if archived {
        "No project is archived."
    } else {
        "No projects yet. `workstead project create NAME` makes one."
    };
    terminal.result(&projects, |projects| {
        listing(&projects.items, none, |project| {
            [
                project.slug.clone(),
                project.last_activity_at.strftime("%F").to_string(),
                count(project.chat_count, "chat"),
                agent_name(project, &agents).map(|name| format!("with {name}")).unwrap_or_default(),
                marks(&[(project.tools != Switches::default(), "own tools")]),
                folder(project),
            ]
        })
    })
}

async fn show(client: &Client, project: &Project, terminal: Terminal) -> Result<()> {
    let agents = agent::all(client).await?.items;
    terminal.result(project, |project| {
        fields(&[
            ("Name", &project.name),
            ("Slug", &project.slug),
            ("State", if project.archived { "archived" } else { "" }),
            ("Description", &project.description),
            (if project.linked { "Linked to" } else { "Folder" }, &folder(project)),
            ("Agent", agent_name(project, &agents).unwrap_or("none, so it is a blank slate")),
            ("Colour", &project.color),
            ("Network", &word(project.rights.network)),
            ("Tools", &tools::exceptions(&project.tools)),
            ("Chats", &project.chat_count.to_string()),
        ])
    })
}

async fn link(
    client: &Client,
    key: Option<&str>,
    agent: Option<Agent>,
    memory: Option<bool>,
    terminal: Terminal,
) -> Result<()> {
    let Project { id, name, .. } = place::project(client, key).await?;
    let new = NewAgentLink { agent: agent.as_ref().map(|agent| agent.slug.clone()), memory };
    terminal.result(&client.put::<AgentLink>(&format!("/projects/{id}/agent"), &new).await?, |link| {
        let state = agent.map_or_else(|| "a blank slate".into(), |agent| format!("with {}", agent.name));
        let holder = link.memory_connector.as_ref().filter(|_| link.memory);
        let held = holder.map(|holder| format!(" {holder} holds its memory.")).unwrap_or_default();
        format!("{name} is now {state}.{held}")
    })
}

fn agent_name<'a>(project: &Project, agents: &'a [Agent]) -> Option<&'a str> {
    agents.iter().find(|agent| Some(agent.id) == project.agent_id).map(|agent| agent.name.as_str())
}

fn folder(project: &Project) -> String {
    if let Some(worker) = &project.worker {
        return format!("the worker {worker}");
    }
    let path = project.path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    if project.missing { path + " (missing)" } else { path }
}
