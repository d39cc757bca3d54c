//! One module per command.

mod action;
mod agent;
mod backup;
mod budget;
mod channel;
mod chat;
mod company;
mod completions;
mod connector;
mod context;
mod doctor;
mod document;
mod embeddings;
mod export;
mod files;
mod grant;
mod import;
mod inbox;
mod job;
mod library;
mod media;
mod memory;
mod memory_connector;
mod mode;
mod place;
mod playbook;
mod process;
mod project;
mod proposal;
mod publish;
mod removal;
mod rights;
mod routine;
mod run;
mod schedule;
mod search;
mod serve;
mod skill;
mod sub_agents;
mod task;
mod token;
mod tools;
mod transcript;
mod trash;
mod undo;
mod user;
mod worker;
mod workspace;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use serde::de::DeserializeOwned;
use workstead_app::Page;

use crate::{
    arguments::{ClientCommand, Command},
    client::Client,
    settings,
    terminal::{self, NOTICE, Terminal},
};

pub async fn run(command: Option<Command>, workspace: Option<&str>, terminal: Terminal) -> Result<ExitCode> {
    match command {
        None => serve::serve_and_open(&data()?, terminal).await?,
        Some(Command::Serve { listen }) => serve::serve(&data()?, listen, terminal).await?,
        Some(Command::Worker) => worker::run(&data()?, terminal).await?,
        Some(Command::Open) => serve::open(&data()?, terminal).await?,
        Some(Command::Backup { file }) => backup::make(&data()?, &file, terminal).await?,
        Some(Command::Restore { file }) => backup::restore(&data()?, &file, terminal).await?,
        Some(Command::Migrate { to }) => backup::migrate(&data()?, to.as_deref(), terminal).await?,
        Some(Command::Completions { shell }) => completions::run(shell, terminal)?,
        Some(Command::Client(command)) => {
            if matches!(command, ClientCommand::Run(_)) {
                workstead_models::warm_up();
            }
            let client = Client::connect(&data()?).await?;
            if let Some(workspace) = workspace {
                client.enter(workspace);
            }
            let code = as_client(&client, command, terminal).await;
            client.close().await;
            return code;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The data folder, unless a newer version has written to it.
fn data() -> Result<PathBuf> {
    let data = settings::data_folder()?;
    workstead_app::version::refuse_newer(&data)?;
    Ok(data)
}

async fn as_client(client: &Client, command: ClientCommand, terminal: Terminal) -> Result<ExitCode> {
    match command {
        ClientCommand::Run(task) => return run::run(client, task, terminal).await,
        ClientCommand::Chat(command) => return chat::run(client, command, terminal).await,
        ClientCommand::Task(command) => return task::run(client, command, terminal).await,
        ClientCommand::Process(command) => return process::run(client, command, terminal).await,
        ClientCommand::Connector(command) => return connector::run(client, command, terminal).await,
        ClientCommand::Routine(command) => return routine::run(client, *command, terminal).await,
        ClientCommand::Proposal(command) => return proposal::run(client, command, terminal).await,
        ClientCommand::Doctor => return doctor::run(client, terminal).await,
        ClientCommand::Undo(command) => undo::run(client, command, terminal).await?,
        ClientCommand::Project(command) => project::run(client, command, terminal).await?,
        ClientCommand::Agent(command) => agent::run(client, *command, terminal).await?,
        ClientCommand::Publish(command) => publish::run(client, command, terminal).await?,
        ClientCommand::Skill(command) => skill::run(client, command, terminal).await?,
        ClientCommand::Search { words, project } => {
            search::run(client, &words, project.as_deref(), terminal).await?
        }
        ClientCommand::Memory(command) => memory::run(client, command, terminal).await?,
        ClientCommand::Mode(command) => mode::run(client, command, terminal).await?,
        ClientCommand::Tools(command) => tools::run(client, command, terminal).await?,
        ClientCommand::Access(command) => grant::run(client, command, terminal).await?,
        ClientCommand::Job(command) => job::run(client, command, terminal).await?,
        ClientCommand::Company(command) => company::run(client, command, terminal).await?,
        ClientCommand::Embeddings(command) => embeddings::run(client, command, terminal).await?,
        ClientCommand::Media(command) => media::run(client, command, terminal).await?,
        ClientCommand::Budget(command) => budget::run(client, command, terminal).await?,
        ClientCommand::Usage(command) => budget::usage(client, command, terminal).await?,
        ClientCommand::Workspace(command) => workspace::run(client, command, terminal).await?,
        ClientCommand::Trash(command) => trash::run(client, command, terminal).await?,
        ClientCommand::Delegate(command) => rights::delegate(client, command, terminal).await?,
        ClientCommand::Network(command) => rights::network(client, command, terminal).await?,
        ClientCommand::Import(command) => import::run(client, command, terminal).await?,
        ClientCommand::Inbox => inbox::list(client, terminal).await?,
        ClientCommand::Dismiss(which) => inbox::dismiss(client, which, terminal).await?,
        ClientCommand::Channel(command) => channel::run(client, command, terminal).await?,
        ClientCommand::Mail(command) => channel::mail(client, command, terminal).await?,
        ClientCommand::Decide(command) => return inbox::decide(client, command, terminal).await,
        ClientCommand::Token(command) => token::run(client, command, terminal).await?,
        ClientCommand::User(command) => user::run(client, command, terminal).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The first page of a list that grows without end, or with `all` the whole.
async fn latest<T: DeserializeOwned>(
    client: &Client,
    path: &str,
    filter: &str,
    all: bool,
) -> Result<Page<T>> {
    if all {
        return client.list(path, filter).await;
    }
    let page: Page<T> = client.get(&format!("{path}?{filter}")).await?;
    if page.next.is_some() {
        terminal::remark(
            NOTICE,
            &format!("These are the latest {}. `--all` lists every one.\n", page.items.len()),
        );
    }
    Ok(page)
}
