//! The Inbox: listing it, dismissing news, deciding an approval, and putting one to the person at the terminal.

use std::{collections::HashMap, process::ExitCode, time::Duration};

use anyhow::{Result, bail};
use workstead_app::{
    inbox::{Approval, Inbox, NewDecision},
    notice::{Dismissal, Notice},
    task::Task,
};
use workstead_core::{
    approval::{Choice, Request},
    id::{ApprovalId, TaskId},
    notice::{Subject, Topic},
    rights::Purpose,
};
use workstead_server::Problem;

use super::{run::see_through, task};
use crate::{
    arguments::{DecideCommand, Dismissed},
    client::Client,
    layout::{count, word},
    terminal::{self, Keyboard, NOTICE, QUIET, Terminal},
};

/// How often a question looks whether it has been answered elsewhere.
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub async fn list(client: &Client, terminal: Terminal) -> Result<()> {
    let (inbox, mut reviews) = (client.get::<Inbox>("/inbox").await?, HashMap::new());
    for notice in inbox.notices.iter().filter(|_| !terminal.json) {
        // One in another workspace may be out of reach from here.
        if let Subject::Review { task: id } = notice.subject
            && let Ok(task @ Task { review: Some(_), .. }) = client.get::<Task>(&format!("/tasks/{id}")).await
        {
            reviews.insert(id, task::how_to_decide(&task));
        }
    }
    terminal.result(&inbox, |inbox| {
        let item = |approval: &Approval| {
            format!("In {}. {}\n{}", approval.folder_name, describe(approval), how_to_decide(approval))
        };
        let notices = inbox.notices.iter().map(|notice| tell(notice, &reviews));
        let items: Vec<_> = inbox.items.iter().map(item).chain(notices).collect();
        if items.is_empty() { "Nothing waits for you.".into() } else { items.join("\n") }
    })
}

pub async fn dismiss(client: &Client, Dismissed { ids, all }: Dismissed, terminal: Terminal) -> Result<()> {
    let Inbox { notices, .. } = client.get("/inbox").await?;
    if let Some(unknown) = ids.iter().find(|id| notices.iter().all(|notice| notice.id != **id)) {
        bail!("Your Inbox has no notice {unknown}. `workstead inbox` lists them.");
    }
    let news = notices.iter().filter(|notice| notice.topic != Topic::Decisions).map(|notice| notice.id);
    let dismissal = Dismissal { ids: if all { news.collect() } else { ids } };
    client.post::<()>("/inbox/dismissals", &dismissal).await?;
    terminal
        .result(&dismissal, |Dismissal { ids }| format!("Dismissed {}.", count(ids.len() as u64, "notice")))
}

/// `reviews` has the command that decides each.
fn tell(notice: &Notice, reviews: &HashMap<TaskId, String>) -> String {
    let Notice { id, subject, title, text, path, folder_name, count, .. } = notice;
    let place = folder_name.as_ref().map(|name| format!("In {name}. ")).unwrap_or_default();
    let times = if *count > 1 { format!(" ({count} times)") } else { String::new() };
    let quoted: String = text.lines().flat_map(|line| ["  │ ", line, "\n"]).collect();
    let next = match subject {
        Subject::Review { task } => match reviews.get(task) {
            Some(command) => format!("To decide: {command}"),
            None => format!("To read it: workstead task show {task}"),
        },
        Subject::FailedPlacement { task } => format!("To decide: workstead task retry|skip|stop {task}"),
        Subject::Decision { decision } => {
            format!("To decide: workstead process decide {decision} approve|reject|answer")
        }
        Subject::Proposal { proposal } => {
            format!("To decide: workstead proposal show|accept|reject {proposal}")
        }
        Subject::ProposedRoutine { routine } => {
            format!("To decide: workstead routine show|accept|decline {routine}")
        }
        Subject::Budget { .. } => "To raise it: workstead budget set".into(),
        Subject::ProposedEdits => format!("To decide: open {path} in the web app"),
        Subject::FailedRun { .. } | Subject::Word { .. } | Subject::SignIn { .. } => {
            format!("To dismiss: workstead dismiss {id}")
        }
    };
    format!("{place}{title}{times}\n{quoted}{next}\n")
}

/// The run that waited goes on, and is followed.
pub async fn decide(client: &Client, command: DecideCommand, terminal: Terminal) -> Result<ExitCode> {
    let DecideCommand { id, choice, reason } = command;
    let approval = send(client, id, &NewDecision { choice, reason }).await?;
    match approval.run_id {
        Some(run) => see_through(client, client.get(&format!("/runs/{run}")), terminal).await,
        None => terminal.result(&approval, |_| "Decided.".into()).map(|()| ExitCode::SUCCESS),
    }
}

/// `None` once it is settled.
pub async fn waiting(client: &Client, id: ApprovalId) -> Result<Option<Approval>> {
    let inbox: Inbox = client.get("/inbox").await?;
    Ok(inbox.items.into_iter().find(|approval| approval.id == id))
}

/// Asks until the person answers, here or elsewhere. False if their input has ended.
pub async fn put_to_person(client: &Client, approval: &Approval, keyboard: &mut Keyboard) -> Result<bool> {
    let elsewhere = async {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            if waiting(client, approval.id).await?.is_none() {
                terminal::remark(QUIET, "\nIt was settled elsewhere.\n");
                return Ok(true);
            }
        }
    };
    let decision = tokio::select! {
        settled = elsewhere => return settled,
        decision = read_decision(approval, keyboard) => decision?,
    };
    let Some(decision) = decision else { return Ok(false) };
    if let Err(error) = send(client, approval.id, &decision).await {
        terminal::remark(NOTICE, &format!("{}\n", error.downcast::<Problem>()?.detail));
    }
    Ok(true)
}

async fn read_decision(approval: &Approval, keyboard: &mut Keyboard) -> Result<Option<NewDecision>> {
    let offers: Vec<_> = approval.choices.iter().map(|choice| offer(*choice, &approval.request)).collect();
    let labels: Vec<_> = offers.iter().map(|(key, label)| format!("[{key}] {label}")).collect();
    let choice = loop {
        let Some(typed) = keyboard.ask(&labels.join("  ")).await? else { return Ok(None) };
        let typed = typed.to_lowercase();
        let is_meant = |(choice, (key, _)): &(&Choice, &(&str, &str))| {
            typed == *key || typed == word(choice) || (typed == "yes" && **choice == Choice::Once)
        };
        if let Some((choice, _)) = approval.choices.iter().zip(&offers).find(is_meant) {
            break *choice;
        }
    };
    let reason = if choice == Choice::No { keyboard.ask("Why not? (optional)").await? } else { None };
    Ok(Some(NewDecision { choice, reason }))
}

fn offer(choice: Choice, request: &Request) -> (&'static str, &'static str) {
    match (choice, request) {
        (Choice::Once, Request::Host { .. }) => ("y", "for this run"),
        (Choice::Once, _) => ("y", "once"),
        (Choice::Always, Request::Host { .. }) => ("a", "always this host"),
        (Choice::Always, Request::Connector { .. }) => ("a", "always this tool"),
        (Choice::Always, Request::Command { .. }) => ("a", "always this command"),
        (Choice::Always, _) => ("a", "all file changes here"),
        (Choice::Registries, _) => ("r", "all package registries"),
        (Choice::PublicReading, _) => ("p", "reading any public site"),
        (Choice::No, _) => ("n", "no"),
    }
}

async fn send(client: &Client, id: ApprovalId, decision: &NewDecision) -> Result<Approval> {
    client.post(&format!("/approvals/{id}/decision"), decision).await
}

pub fn how_to_decide(approval: &Approval) -> String {
    let choices: Vec<_> = approval.choices.iter().map(word).collect();
    format!("To answer: workstead decide {} {}\n", approval.id, choices.join("|"))
}

/// All of it, with nothing that a terminal would hide or reorder.
pub fn describe(Approval { request, sub_agent, .. }: &Approval) -> String {
    let (wish, detail) = match request {
        Request::Change { summary, diff } => {
            ("make this change", format!("{summary}\n{}", diff.as_deref().unwrap_or_default()))
        }
        Request::Command { command } => ("run", command.clone()),
        Request::Connector { tool, arguments, .. } => ("call", format!("{tool} {arguments}")),
        Request::Outside { command } => {
            ("run this OUTSIDE the boundary, with all your rights", command.clone())
        }
        Request::Host { host, purpose: Purpose::Command, .. } => ("connect to", host.clone()),
        Request::Host { host, purpose: Purpose::Reading, .. } => ("read from", host.clone()),
        Request::Report { text } => ("send this to the organization's admins", text.clone()),
        Request::Project { name, folder: None } => ("set up the project", name.clone()),
        Request::Project { name, folder: Some(folder) } => {
            ("set up a project whose agents can change all of a folder", format!("{name}\n{folder}"))
        }
    };
    let is_hidden = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let who = sub_agent.as_ref().map_or_else(|| "agent".into(), |its| format!("sub-agent {}", its.name));
    let mut text = format!("The {who} wants to {wish}:");
    for line in detail.split_terminator('\n') {
        text += "\n  │ ";
        line.chars().for_each(|c| if is_hidden(c) { text.extend(c.escape_default()) } else { text.push(c) });
    }
    text
}
