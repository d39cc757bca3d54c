//! Shows proposals, and decides them.

use std::process::ExitCode;

use anyhow::{Context, Error, Result, bail};
use serde::Serialize;
use workstead_app::{
    Page,
    log::Log,
    proposal::{ChatProposal, Proposal, ProposalConflict, ProposalFile, Rejection, SendingBack},
    run::MAX_WAIT,
    undo::Redo,
};
use workstead_core::{
    id::{ChatId, ProposalId},
    proposal::{Acceptance, Check, CheckStatus, Cost, ProposalSettings, ProposalStatus},
    record::Chat,
};
use workstead_server::Problem;

use super::{place::Place, run::see_through};
use crate::{
    WrongUsage,
    arguments::{Accepting, ProposalCommand, ProposalFlags, TakingBack, Where},
    client::Client,
    layout::{count, listing, table, word},
    terminal::{self, NOTICE, Terminal},
};

#[derive(Serialize)]
struct Whole {
    #[serde(flatten)]
    proposal: Proposal,
    changes: Vec<ProposalFile>,
    conflicts: Vec<ProposalConflict>,
}

pub async fn run(client: &Client, command: ProposalCommand, terminal: Terminal) -> Result<ExitCode> {
    let path = |id: ProposalId, action: &str| format!("/proposals/{id}/{action}");
    let decided: Proposal = match command {
        ProposalCommand::List { project } => {
            return list(client, project, terminal).await.map(|()| ExitCode::SUCCESS);
        }
        ProposalCommand::Settings(flags) => {
            return settings(client, flags, terminal).await.map(|()| ExitCode::SUCCESS);
        }
        ProposalCommand::SendBack { id, comment } => return send_back(client, id, comment, terminal).await,
        ProposalCommand::Show { id, diff } => {
            let proposal = client.get(&format!("/proposals/{id}")).await?;
            let conflicts = client.list(&path(id, "conflicts"), "").await?.items;
            let whole =
                Whole { proposal, changes: client.list(&path(id, "files"), "").await?.items, conflicts };
            return terminal.result(&whole, |whole| shown(whole, diff)).map(|()| ExitCode::SUCCESS);
        }
        ProposalCommand::Accept { id, how } => client
            .post(&path(id, "accept"), &acceptance(client, id, how).await?)
            .await
            .map_err(naming_keep)?,
        ProposalCommand::Reject { id } => client.post(&path(id, "reject"), &Rejection::default()).await?,
        ProposalCommand::Renew { id } => {
            client.post::<Proposal>(&path(id, "renew"), &()).await?;
            client.get(&format!("/proposals/{id}?wait={}", MAX_WAIT.as_secs())).await?
        }
        ProposalCommand::Undo(TakingBack { id, skip_clashes }) => {
            client.post(&path(id, "undo"), &Redo { skip_clashes }).await?
        }
        ProposalCommand::Redo(TakingBack { id, skip_clashes }) => {
            client.post(&path(id, "redo"), &Redo { skip_clashes }).await?
        }
    };
    terminal.result(&decided, state).map(|()| ExitCode::SUCCESS)
}

/// The server's words for a conflict name no flag.
pub fn naming_keep(mut error: Error) -> Error {
    if let Some(problem) = error.downcast_mut::<Problem>().filter(|problem| problem.code == "conflicts") {
        problem.detail +=
            "\nAdd --keep FILE=folder|proposal|both. `workstead proposal show` says what each offers.";
    }
    error
}

/// After any run. With no server, its proposal is made only while this process waits.
pub async fn announce(client: &Client, id: ChatId) -> Result<()> {
    // A chat that has been deleted meanwhile has nothing to say.
    let chat = client.get::<Chat>(&format!("/chats/{id}")).await;
    if !chat.is_ok_and(|chat| chat.wants_copy() && chat.active_run_id.is_none()) {
        return Ok(());
    }
    let found = loop {
        let ChatProposal { proposal } =
            client.get(&format!("/chats/{id}/proposal?wait={}", MAX_WAIT.as_secs())).await?;
        if proposal.as_ref().is_none_or(|found| found.status != ProposalStatus::Checking) {
            break proposal;
        }
    };
    let said = match found.filter(|found| !found.status.is_decided()) {
        Some(proposal) => state(&proposal),
        None => "No changes wait as a proposal.".into(),
    };
    terminal::remark(NOTICE, &format!("{said}\n"));
    Ok(())
}

async fn project_path(client: &Client, project: Option<String>) -> Result<String> {
    match Place::named_or_here(client, &Where { project, agent: None }).await? {
        Some(project @ Place::Project(_)) => Ok(project.path()),
        _ => bail!(WrongUsage("Only a project has proposals. Name one with --project.".into())),
    }
}

async fn list(client: &Client, project: Option<String>, terminal: Terminal) -> Result<()> {
    let all: Page<Proposal> =
        client.list(&format!("{}/proposals", project_path(client, project).await?), "").await?;
    let row = |it: &Proposal| {
        [
            it.id.to_string(),
            word(it.status),
            count(it.files as u64, "file"),
            checked(&it.checks),
            it.title.clone(),
        ]
    };
    terminal.result(&all, |all| listing(&all.items, "There is no proposal yet.", row))
}

async fn settings(client: &Client, flags: ProposalFlags, terminal: Terminal) -> Result<()> {
    let path = format!("{}/proposal-settings", project_path(client, flags.project).await?);
    let old: ProposalSettings = client.get(&path).await?;
    let new = ProposalSettings {
        checks: if flags.check.is_empty() { old.checks.clone() } else { flags.check },
        check_seconds: flags.check_seconds.unwrap_or(old.check_seconds),
        unattended: flags.unattended.unwrap_or(old.unattended),
    };
    let now = if new == old { old } else { client.put(&path, &new).await? };
    terminal.result(&now, |now| {
        let checks = now.checks.iter().map(|command| ["Check".into(), command.clone()]);
        let rest = [
            ["Time limit".into(), format!("{} s each", now.check_seconds)],
            ["Unattended".into(), word(now.unattended)],
        ];
        table(checks.chain(rest))
    })
}

async fn send_back(client: &Client, id: ProposalId, comment: String, terminal: Terminal) -> Result<ExitCode> {
    let start = async {
        let sent: Proposal =
            client.post(&format!("/proposals/{id}/send-back"), &SendingBack { comment }).await?;
        let chat = sent.chat_id.context("It has no chat.")?;
        let log: Log = client.get(&format!("/chats/{chat}/log?limit=1")).await?;
        client.get(&format!("/runs/{}", log.items.last().context("Its chat is empty.")?.run_id)).await
    };
    see_through(client, start, terminal).await
}

pub async fn acceptance(
    client: &Client,
    id: ProposalId,
    Accepting { files, hunk, keep, revision, as_shown }: Accepting,
) -> Result<Acceptance> {
    let named = files.into_iter().chain(hunk.iter().map(|(path, _)| path.clone())).collect();
    let mut acceptance = Acceptance {
        revision,
        as_shown,
        only: Some(named),
        keep: keep.into_iter().collect(),
        ..Acceptance::default()
    };
    acceptance.only.take_if(|named| named.is_empty());
    if hunk.is_empty() {
        return Ok(acceptance);
    }
    let changes: Vec<ProposalFile> = client.list(&format!("/proposals/{id}/files"), "").await?.items;
    for (path, number) in hunk {
        let diff =
            changes.iter().find(|file| file.path == path).and_then(|file| file.difference.diff.as_deref());
        let header = diff
            .zip(number.checked_sub(1))
            .and_then(|(diff, at)| diff.lines().filter(|line| is_header(line)).nth(at));
        let header = header.ok_or_else(|| {
            WrongUsage(format!("{path} has no hunk {number}. See: workstead proposal show {id} --diff"))
        })?;
        acceptance.hunks.entry(path).or_default().push(header.into());
    }
    Ok(acceptance)
}

fn is_header(line: &str) -> bool {
    line.starts_with("@@ ")
}

fn checked(checks: &[Check]) -> String {
    match checks.iter().filter(|check| check.status == CheckStatus::Passed).count() {
        _ if checks.is_empty() => "no checks".into(),
        passed => format!("{passed} of {} passed", count(checks.len() as u64, "check")),
    }
}

/// Its files and checks, in a few words.
pub fn size(proposal: &Proposal) -> String {
    format!("{}, {}", count(proposal.files as u64, "file"), checked(&proposal.checks))
}

/// Where it stands, and what can be done next.
fn state(proposal: &Proposal) -> String {
    let Proposal { id, revision, .. } = proposal;
    let size = size(proposal);
    let seen = if *revision > 1 { format!(" --revision {revision}") } else { String::new() };
    let state = match proposal.status {
        ProposalStatus::Checking | ProposalStatus::Open if proposal.at_review => {
            format!("A proposal waits at its task's review: {size}.")
        }
        ProposalStatus::Checking | ProposalStatus::Open => format!(
            "A proposal waits: {size}.\nTo read it: workstead proposal show {id} --diff\nTo accept it: workstead proposal accept {id}{seen}"
        ),
        ProposalStatus::Working => "Its agent is at work, and it will be renewed.".into(),
        ProposalStatus::Accepting => "It is being written to the folder.".into(),
        ProposalStatus::Accepted => format!("Accepted. To take it back: workstead proposal undo {id}"),
        ProposalStatus::Rejected => "Rejected.".into(),
        ProposalStatus::Undone => format!("Undone. To bring it back: workstead proposal redo {id}"),
        ProposalStatus::Withdrawn => "Withdrawn, as its copy has no changes any more.".into(),
    };
    let branches = proposal.branches.iter().map(|name| format!("Its commits are on the branch {name}."));
    proposal.problem.iter().cloned().chain(branches).chain([state]).collect::<Vec<_>>().join("\n")
}

fn shown(Whole { proposal, changes, conflicts }: &Whole, with_diffs: bool) -> String {
    let row = |ProposalFile { path, difference }: &ProposalFile| {
        [word(difference.change), path.clone(), difference.note.clone().unwrap_or_default()]
    };
    let mut parts = vec![proposal.title.clone(), proposal.summary.clone()];
    if with_diffs {
        let with_diff = |file: &ProposalFile| {
            format!(
                "{}\n{}",
                table([row(file)]),
                numbered(file.difference.diff.as_deref().unwrap_or_default())
            )
        };
        parts.extend(changes.iter().map(with_diff));
    } else {
        parts.push(table(changes.iter().map(row)));
    }
    let left_out = proposal.left_out.iter().map(|it| format!("Left out: {} ({})", it.path, it.why));
    let held_back = proposal.held_back.iter().map(|path| format!("Held back: {path}"));
    let commits = proposal.commits.iter().map(|commit| format!("Commit {:.7} {}", commit.id, commit.subject));
    parts.push(left_out.chain(held_back).chain(commits).collect::<Vec<_>>().join("\n"));
    parts.extend(proposal.checks.iter().map(|Check { command, status, output, .. }| {
        format!(
            "Check {}: {command}\n{}",
            word(status),
            if *status == CheckStatus::Passed { "" } else { output }
        )
    }));
    parts.extend(conflicts.iter().map(|ProposalConflict { path, why, offers, .. }| {
        let offers: Vec<_> = offers.iter().map(word).collect();
        format!("Conflict in {path}: {why}\nSettle it with: --keep {path}={}", offers.join("|"))
    }));
    let Cost { usage, usd } = proposal.cost;
    let price = usd.map_or_else(|| "price unknown".into(), |usd| format!("${usd:.2}"));
    parts.push(format!("Cost: {}, {price}\n{}", count(usage.input + usage.output, "token"), state(proposal)));
    parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn numbered(diff: &str) -> String {
    let mut numbers = 1..;
    let line = |line: &str| match is_header(line).then(|| numbers.next()).flatten() {
        Some(number) => format!("{line} hunk {number}\n"),
        None => format!("{line}\n"),
    };
    diff.lines().map(line).collect()
}
