use std::{
    collections::BTreeSet,
    fs,
    io::{self, IsTerminal},
    path::Path,
    pin::pin,
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use futures::TryStreamExt;

use workstead_app::{
    attachment::MAX_ATTACHMENT_BYTES,
    chat::{ChatChange, NewChat},
    feed::Frame,
    log::Log,
    message::NewMessage,
    run::{MAX_WAIT, Run},
};
use workstead_core::{event::Body, id::ChatId, record::Chat, rights::Network, run::RunStatus};

use workstead_server::Problem;

use super::{
    action, budget, chat::reload, context, inbox, place::Place, proposal, sub_agents::SubAgents,
    transcript::Transcript,
};
use crate::{
    WrongUsage,
    arguments::Task,
    client::{Client, SERVER_GONE, encoded},
    input,
    signals::Signals,
    terminal::{self, Keyboard, NOTICE, PLAIN, QUIET, Terminal},
};

/// A prompt that is meant for Workstead, not for the model.
#[derive(Clone, Copy)]
enum Slash {
    Reload,
    New,
}

impl Slash {
    fn parse(prompt: &str) -> Option<Self> {
        match prompt.trim().to_lowercase().as_str() {
            "/reload" => Some(Self::Reload),
            "/new" | "/clear" => Some(Self::New),
            _ => None,
        }
    }
}

pub async fn run(client: &Client, task: Task, terminal: Terminal) -> Result<ExitCode> {
    let Task { prompt, place, chat, mut with, model, mode, private_copy, attach } = task;
    let mut private_copy = private_copy.then_some(true);
    let text = if prompt == input::STANDARD { input::text(prompt.as_ref())? } else { prompt };
    ensure!(
        !text.trim().is_empty() || !attach.is_empty(),
        WrongUsage("The prompt is empty. Say what to do.".into())
    );
    let slash = Slash::parse(&text);
    ensure!(
        slash.is_none() || attach.is_empty(),
        WrongUsage(format!("{} sends no message, so nothing can be attached to it.", text.trim()))
    );
    let files = attach.iter().map(|path| read_attachment(path)).collect::<Result<Vec<_>>>()?;

    let id = match (chat, slash) {
        (None, Some(Slash::Reload)) => bail!(WrongUsage("Say which chat to reload, with --chat.".into())),
        (Some(id), None | Some(Slash::Reload)) => {
            let change = ChatChange { with_agent: with, model, mode, private_copy, ..ChatChange::default() };
            client.patch::<Chat>(&format!("/chats/{id}"), &change).await?;
            if slash.is_some() {
                return reload(client, id, terminal).await.map(|()| ExitCode::SUCCESS);
            }
            // If the context cannot be had, sending the message says why.
            context::read(client, id).await.ok();
            id
        }
        (None, None) | (_, Some(Slash::New)) => {
            let (place, mode) = match chat {
                // A read-only chat must not turn into one that can write.
                Some(id) => {
                    let old: Chat = client.get(&format!("/chats/{id}")).await?;
                    private_copy = private_copy.or(Some(old.wants_copy()));
                    with = with.or(old.project_id.and(old.own_agent()).map(|agent| agent.to_string()));
                    (Place::of(client, &old).await?, mode.or(Some(old.mode)))
                }
                None => (Place::choose(client, &place, terminal).await?, mode),
            };
            let (project_id, agent) = place.keys();
            ensure!(
                with.is_none() || project_id.is_some(),
                WrongUsage("--with brings an agent into a project. Name one with --project.".into())
            );
            let new = NewChat {
                project_id,
                agent: with.or(agent),
                mode,
                model,
                private_copy,
                ..NewChat::default()
            };
            let fresh: Chat = client.post("/chats", &new).await?;
            if slash.is_some() {
                terminal.result(&fresh, |_| {
                    format!("A fresh chat in {}. {}", place.name(), to_go_on(fresh.id))
                })?;
                return Ok(ExitCode::SUCCESS);
            }
            fresh.id
        }
    };
    let start = async {
        let started = send(client, id, text, files, terminal).await;
        if started.as_ref().is_err_and(anyhow::Error::is::<Problem>) && chat.is_none() {
            client.delete::<()>(&format!("/chats/{id}")).await.ok();
        }
        started
    };
    see_through(client, start, terminal).await
}

/// Starts a run and follows it to its end, or until it waits and nobody is here to ask.
pub async fn see_through(
    client: &Client,
    start: impl Future<Output = Result<Run>>,
    terminal: Terminal,
) -> Result<ExitCode> {
    // Listening first leaves no moment in which Ctrl-C would abandon a run to go on unseen.
    let mut signals = Signals::listen()?;
    let (started, mut transcript) = (start.await?, Transcript::default());
    let run = tokio::select! {
        run = follow(client, &started, &mut transcript, terminal) => run?,
        error = client.stalled() => return Err(error),
        () = signals.next() => {
            client.post::<Run>(&format!("/runs/{}/stop", started.id), &()).await?;
            follow(client, &started, &mut transcript, terminal).await?
        }
    };
    if terminal.json {
        terminal.result(&run, |_| String::new())?;
    } else {
        offer_hosts(client, run.chat_id, transcript.blocked_hosts()).await?;
        if io::stderr().is_terminal() && run.outcome.status != RunStatus::Waiting {
            terminal::remark(QUIET, &to_go_on(run.chat_id));
            terminal::remark(QUIET, &action::hints(client, run.chat_id).await.unwrap_or_default());
        }
    }
    tokio::select! {
        announced = proposal::announce(client, run.chat_id) => announced?,
        () = signals.next() => {}
    }
    Ok(if matches!(run.outcome.status, RunStatus::Done) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Shows a chat's latest run from its start, and follows it. Ctrl-C leaves it going.
pub async fn watch(client: &Client, chat: ChatId, terminal: Terminal) -> Result<()> {
    let log: Log = client.get(&format!("/chats/{chat}/log?limit=1")).await?;
    let latest = log.items.last().context("That chat has no message yet.")?.run_id;
    let run = client.get(&format!("/runs/{latest}")).await?;
    terminal.result(&follow(client, &run, &mut Transcript::default(), terminal).await?, |_| String::new())
}

fn to_go_on(chat: ChatId) -> String {
    format!("To go on: workstead run --chat {chat} \"…\"\n")
}

async fn follow(client: &Client, run: &Run, transcript: &mut Transcript, terminal: Terminal) -> Result<Run> {
    if !terminal.json {
        show(client, run, transcript, terminal).await?;
    }
    loop {
        let run: Run = client.get(&format!("/runs/{}?wait={}", run.id, MAX_WAIT.as_secs())).await?;
        if !matches!(run.outcome.status, RunStatus::Queued | RunStatus::Running) {
            return Ok(run);
        }
    }
}

async fn show(client: &Client, run: &Run, transcript: &mut Transcript, terminal: Terminal) -> Result<()> {
    let after = transcript.last_seq().max(run.first_seq - 1);
    let path = format!("/chats/{}/events?after={after}", run.chat_id);
    let (mut frames, mut keyboard) = (pin!(client.events(&path).await?), Keyboard::new());
    let mut sub_agents = SubAgents::default();
    while !transcript.has_ended() && !sub_agents.all_wait() {
        // A run does nothing while its sub-agents are going, so this keeps the lines in order.
        let frame = if sub_agents.are_going() {
            sub_agents.next().await.context(SERVER_GONE)??
        } else {
            frames.try_next().await?.inspect(|frame| transcript.show(frame)).context(SERVER_GONE)?
        };
        let Frame::Event(event) = frame else { continue };
        sub_agents.show(&event);
        if let Body::Handed(handover) = &event.body {
            sub_agents.follow(client, &handover.sub_agents).await?;
        }
        if matches!(event.body, Body::Held(_))
            && budget::explain_hold(client, event.run_id).await?
            && !terminal.is_attended()
        {
            if event.run_id == run.id {
                break;
            }
            sub_agents.leave_waiting(event.run_id);
        }
        if let Body::Asked { approval, .. } = event.body
            && let Some(approval) = inbox::waiting(client, approval).await?
        {
            terminal::remark(PLAIN, &format!("{}\n", inbox::describe(&approval)));
            if !(terminal.is_attended() && inbox::put_to_person(client, &approval, &mut keyboard).await?) {
                terminal::remark(NOTICE, &inbox::how_to_decide(&approval));
                if event.run_id == run.id {
                    break;
                }
                sub_agents.leave_waiting(event.run_id);
            }
        }
    }
    Ok(())
}

/// Names the command that lets the next run reach what this one could not.
async fn offer_hosts(client: &Client, chat: ChatId, hosts: &BTreeSet<String>) -> Result<()> {
    if hosts.is_empty() {
        return Ok(());
    }
    let place = Place::of(client, &client.get(&format!("/chats/{chat}")).await?).await?;
    let lifting = (place.rights().network == Network::Off).then_some("list");
    let words = lifting.into_iter().chain(hosts.iter().flat_map(|host| ["--allow", host]));
    let command = format!("workstead network {} {}", shlex::try_join(words)?, place.option());
    terminal::remark(NOTICE, &format!("The boundary blocked some hosts. To allow them: {command}\n"));
    Ok(())
}

async fn send(
    client: &Client,
    chat: ChatId,
    text: String,
    files: Vec<(String, Vec<u8>)>,
    terminal: Terminal,
) -> Result<Run> {
    let mut attachments = Vec::new();
    for (name, bytes) in files {
        attachments.push(
            client.post_bytes(&format!("/chats/{chat}/attachments?name={}", encoded(&name)), bytes).await?,
        );
    }
    client
        .post(
            &format!("/chats/{chat}/messages"),
            &NewMessage { text, attachments, replaces: None, unattended: !terminal.is_attended() },
        )
        .await
}

fn read_attachment(path: &Path) -> Result<(String, Vec<u8>)> {
    let bytes = input::check_upload(path, MAX_ATTACHMENT_BYTES)
        .and_then(|()| Ok(fs::read(path)?))
        .with_context(|| format!("{} cannot be attached", path.display()))?;
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), bytes))
}
