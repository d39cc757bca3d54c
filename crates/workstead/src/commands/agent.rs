use anyhow::{Context, Result};
use serde_json::{Value, json};
use workstead_app::{
    Page,
    agent::{AgentChange, AgentUse, NewAgent, SetUp},
    project::Project,
};
use workstead_core::{
    name,
    ready_made::ReadyMadeAgent,
    record::{Agent, HomeKind},
    tools::Switches,
};

use super::{action, document, files, memory_connector, place::HOME, playbook, schedule, tools, trash};
use crate::{
    arguments::{AgentCommand, AgentFields},
    client::{Client, encoded},
    layout::{fields, listing, marks, table, word},
    terminal::Terminal,
};

pub async fn run(client: &Client, command: AgentCommand, terminal: Terminal) -> Result<()> {
    let path_of = async |key: &str| named(client, key).await.map(|agent| path(&agent));
    match command {
        AgentCommand::List => terminal.result(&all(client).await?, |agents| {
            table(agents.items.iter().map(|agent| [agent.slug.clone(), roles(agent), title(agent)]))
        }),
        AgentCommand::Show { agent } => terminal.result(&named(client, &agent).await?, details),
        AgentCommand::Create { name, fields } => create(client, name, fields, terminal).await,
        AgentCommand::Edit { agent, name, fields } => {
            terminal.result(&edit(client, named(client, &agent).await?, name, fields).await?, details)
        }
        AgentCommand::Add { name } => add(client, name.as_deref(), terminal).await,
        AgentCommand::Actions { agent } => action::list(&named(client, &agent).await?, terminal),
        AgentCommand::Action { agent, label, flags } => {
            action::set(client, named(client, &agent).await?, label, flags, terminal).await
        }
        AgentCommand::Playbook { agent, set } => {
            playbook::run(client, &path_of(&agent).await?, set.as_deref(), terminal).await
        }
        AgentCommand::Memory { agent, holder } => {
            memory_connector::run(client, named(client, &agent).await?, holder, terminal).await
        }
        AgentCommand::Heartbeat { agent, flags } => {
            schedule::heartbeat(client, &path_of(&agent).await?, flags, terminal).await
        }
        AgentCommand::Projects { agent } => {
            terminal.result(&client.get(&format!("{}/use", path_of(&agent).await?)).await?, users)
        }
        AgentCommand::Duplicate { agent, relink } => {
            duplicate(client, &path_of(&agent).await?, &relink, terminal).await
        }
        AgentCommand::Delete { agent } => {
            let agent = named(client, &agent).await?;
            client.delete::<()>(&path(&agent)).await?;
            terminal.result(&agent, |agent| {
                format!("Projects that were with {} are blank slates now.\n", agent.name)
                    + &trash::receipt(&agent.name, agent.id)
            })
        }
        AgentCommand::Setup { agent } => {
            let agent = named(client, &agent).await?;
            let set_up: SetUp = client.post(&format!("{}/setup", path(&agent)), &()).await?;
            terminal.result(&set_up, |SetUp { created }| match created.join(", ").as_str() {
                "" => "The home has every starter file already.".into(),
                names => format!("Wrote {names}.\nNext: workstead run --agent {} \"Hello\"", agent.slug),
            })
        }
        AgentCommand::Default { agent } => {
            let change = AgentChange { is_default: Some(true), ..AgentChange::default() };
            let agent = match agent {
                Some(key) => client.patch(&path_of(&key).await?, &change).await?,
                None => default(client).await?,
            };
            terminal.result(&agent, |agent| format!("New chats outside a project are with {}.", agent.name))
        }
        AgentCommand::Files { agent } => {
            let none = "The home has no files. `workstead agent setup` writes the starter files.";
            files::list(client, &format!("{}/files", path_of(&agent).await?), none, terminal).await
        }
        AgentCommand::File { agent, path, remove: true, .. } => {
            files::remove(client, &format!("{}/files", path_of(&agent).await?), &path, terminal).await
        }
        AgentCommand::File { agent, path, change, .. } => {
            let path = format!("{}/documents/{}", path_of(&agent).await?, encoded(&path));
            document::run(client, &path, change, terminal).await
        }
    }
}

async fn create(client: &Client, name: String, fields: AgentFields, terminal: Terminal) -> Result<()> {
    let AgentFields { writing, avatar, voice, goal, guardrails, model, home, tools } = fields;
    let (tools, write_limit) = (Some(tools.over(Switches::default())), writing.limit());
    let new =
        NewAgent { actions: None, write_limit, name, avatar, voice, goal, guardrails, model, home, tools };
    terminal.result(&client.post("/agents", &new).await?, |Agent { slug, home, .. }| match home {
        HomeKind::Folder => format!("Made {slug}, with an empty home.\nNext: workstead agent setup {slug}"),
        HomeKind::Drive => {
            format!("Made {slug}, who lives on the drive.\nNext: workstead agent setup {slug}")
        }
        HomeKind::None => format!("Made {slug}, with no home.\nNext: workstead run --agent {slug} \"Hello\""),
    })
}

async fn edit(client: &Client, agent: Agent, name: Option<String>, fields: AgentFields) -> Result<Agent> {
    let AgentFields { writing, avatar, voice, goal, guardrails, model, home, tools } = fields;
    let (tools, write_limit) = (Some(tools.over(agent.tools.clone())), writing.limit());
    let change = AgentChange {
        write_limit,
        name,
        avatar,
        voice,
        goal,
        guardrails,
        model,
        home,
        tools,
        ..AgentChange::default()
    };
    client.patch(&path(&agent), &change).await
}

async fn add(client: &Client, name: Option<&str>, terminal: Terminal) -> Result<()> {
    let Some(name) = name else {
        return terminal.result(&client.get::<Page<ReadyMadeAgent>>("/ready-made-agents").await?, |left| {
            listing(&left.items, "There is none left to add.", |its| {
                [its.slug.clone(), its.description.clone()]
            })
        });
    };
    let added = client.post(&format!("/ready-made-agents/{}", encoded(name)), &()).await?;
    terminal.result(&added, |Agent { name, slug, .. }| {
        format!("{name} is here.\nNext, in a project: workstead run --with {slug} \"…\"")
    })
}

async fn duplicate(client: &Client, agent: &str, relink: &[String], terminal: Terminal) -> Result<()> {
    // A mistyped project must not leave a copy behind.
    let mut projects = Vec::<Project>::new();
    for key in relink {
        projects.push(client.get(&format!("/projects/{}", encoded(key))).await?);
    }
    let copy: Agent = client.post(&format!("{agent}/duplicate"), &()).await?;
    let mut lines = vec![format!("Made {}, with a copy of the home.", copy.slug)];
    for project in projects {
        client.put::<Value>(&format!("/projects/{}/agent", project.id), &json!({"agent": copy.id})).await?;
        lines.push(format!("{} uses it now. Its open chats do after a reload.", project.name));
    }
    terminal.result(&copy, |_| lines.join("\n"))
}

fn users(AgentUse { projects, hidden }: &AgentUse) -> String {
    let rows = projects.iter().map(|it| {
        [it.slug.clone(), marks(&[(it.placed, "placed"), (it.archived, "archived")]), it.name.clone()]
    });
    match (projects.len(), hidden) {
        (0, 0) => "No project uses it.".into(),
        (_, 0) => table(rows),
        _ => {
            format!("{}\nProjects that you may not see: {hidden}", table(rows).trim_end()).trim_start().into()
        }
    }
}

pub async fn all(client: &Client) -> Result<Page<Agent>> {
    client.get("/agents").await
}

/// By id, slug or name, or "home" for the first agent.
pub async fn named(client: &Client, key: &str) -> Result<Agent> {
    if name::slug(key) == HOME {
        all(client).await?.items.into_iter().find(|agent| agent.is_first).context("There is no Home.")
    } else {
        client.get(&format!("/agents/{}", encoded(key))).await
    }
}

pub async fn default(client: &Client) -> Result<Agent> {
    all(client).await?.items.into_iter().find(|agent| agent.is_default).context("No agent is the default.")
}

fn path(agent: &Agent) -> String {
    format!("/agents/{}", agent.id)
}

fn title(agent: &Agent) -> String {
    format!("{} {}", agent.name, agent.avatar).trim_end().into()
}

fn roles(agent: &Agent) -> String {
    marks(&[(agent.is_first, "Home"), (agent.is_default, "default")])
}

fn details(agent: &Agent) -> String {
    fields(&[
        ("Name", &title(agent)),
        ("Slug", &agent.slug),
        ("Role", &roles(agent)),
        ("Home", &word(agent.home)),
        ("Model", agent.model.as_deref().unwrap_or("the default")),
        ("Network", &word(agent.rights.network)),
        ("Tools", &tools::exceptions(&agent.tools)),
        ("Voice", &agent.voice),
        ("Changes", &agent.write_limit.words()),
        ("Goal", &agent.goal),
        ("Guardrails", &agent.guardrails),
    ])
}
