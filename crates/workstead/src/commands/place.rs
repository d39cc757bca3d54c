//! Which project a command means.

use std::{env, path::Path};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use workstead_app::{
    Page,
    project::{NewProject, Project},
};
use workstead_core::{
    name,
    record::{Agent, Chat, Network},
};

use crate::{
    WrongUsage,
    client::{Client, encoded},
    terminal::{self, QUIET, Terminal},
};

pub enum Place {
    Home,
    Project(Box<Project>),
}

impl Place {
    /// The one that is named, else the project that holds the current folder, else Home.
    pub async fn choose(client: &Client, named: Option<&str>, terminal: Terminal) -> Result<Self> {
        if let Some(key) = named {
            return Self::named(client, key).await;
        }
        let here = env::current_dir().context("The current folder is gone")?;
        let holding: Page<_> =
            client.get(&format!("/projects?holding={}", encoded(&here.to_string_lossy()))).await?;
        if let Some(project) = holding.items.into_iter().next() {
            return Ok(Self::Project(project));
        }
        // A home folder under version control holds dotfiles, and is no place for an agent.
        let home = env::home_dir().and_then(|home| home.canonicalize().ok());
        let mut folders = here.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        if let Some(repository) =
            folders.find(|folder| folder.join(".git/HEAD").exists() || folder.join(".git").is_file())
        {
            return Ok(Self::Project(offer_to_link(client, repository, terminal).await?));
        }
        terminal::remark(QUIET, "This folder is in no project, so this happens in Home.\n");
        Ok(Self::Home)
    }

    pub async fn named(client: &Client, key: &str) -> Result<Self> {
        match name::slug(key).as_str() {
            "home" => Ok(Self::Home),
            "" => {
                Err(WrongUsage(format!("\"{key}\" names no project. `workstead project list` shows them."))
                    .into())
            }
            slug => Ok(Self::Project(client.get(&format!("/projects/{slug}")).await?)),
        }
    }

    pub async fn of(client: &Client, chat: &Chat) -> Result<Self> {
        Self::named(client, &chat.project_id.map_or_else(|| "home".into(), |id| id.to_string())).await
    }

    pub fn name(&self) -> &str {
        self.project().map_or("Home", |project| &project.name)
    }

    pub fn slug(&self) -> &str {
        self.project().map_or("home", |project| &project.slug)
    }

    pub fn project(&self) -> Option<&Project> {
        match self {
            Self::Home => None,
            Self::Project(project) => Some(project),
        }
    }

    /// The query that lists its chats.
    pub async fn filter(&self, client: &Client) -> Result<String> {
        Ok(match self {
            Self::Home => format!("agentId={}", first_agent(client).await?.id),
            Self::Project(project) => format!("projectId={}", project.id),
        })
    }

    pub async fn set_network(&self, client: &Client, network: Network) -> Result<Value> {
        let path = match self {
            Self::Home => format!("/agents/{}", first_agent(client).await?.id),
            Self::Project(project) => format!("/projects/{}", project.id),
        };
        client.patch(&path, &json!({ "network": network })).await
    }
}

async fn first_agent(client: &Client) -> Result<Agent> {
    client.get::<Page<Agent>>("/agents").await?.items.into_iter().next().context("There is no Home")
}

async fn offer_to_link(client: &Client, repository: &Path, terminal: Terminal) -> Result<Box<Project>> {
    let (name, folder) =
        (repository.file_name().unwrap_or_default().to_string_lossy(), repository.to_string_lossy());
    let question = format!("{folder} is not a project yet. Link it, so that agents can change its files?");
    if !(terminal.is_attended() && terminal::confirm(&question).await?) {
        let command = shlex::try_join(["workstead", "project", "create", &name, "--dir", &folder])?;
        return Err(
            WrongUsage(format!("This repository is not a project. Link it with:\n  {command}")).into()
        );
    }
    let new =
        NewProject { name: name.into(), working_directory: Some(folder.into()), ..NewProject::default() };
    client.post("/projects", &new).await
}
