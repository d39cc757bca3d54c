//! The audit log's entries, and their wording. Admins read it, so it holds no secret and no server path.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    approval::{Choice, Request},
    grant::{GrantKind, GrantRecord},
    id::UserId,
    rights::{Delegation, Network, Purpose, Rights},
    tools::Switches,
};

const MAX_OUTLINE_WORDS: usize = 40;
/// A longer run of letters, or a word with more digits, may be a key.
const MAX_PLAIN_LETTERS: usize = 14;
const MAX_PLAIN_DIGITS: usize = 2;
const HIDDEN: &str = "…";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    pub id: Uuid,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// Who did it. They may have been removed since.
    pub by: UserId,
    /// Their name, else their email address. Null for the install's owner, if they have neither or are of
    /// another organization.
    pub by_name: Option<String>,
    /// For programs, such as `member.added`.
    pub action: String,
    pub detail: String,
}

/// A command with only its plain words: `curl -H "Key: sk-4711" /srv/a` is `curl -H …`.
pub fn outline(command: &str) -> String {
    let mut words: Vec<_> =
        command.split_whitespace().map(|word| if is_plain(word) { word } else { HIDDEN }).collect();
    words.dedup_by(|next, last| *next == HIDDEN && *last == HIDDEN);
    if words.len() > MAX_OUTLINE_WORDS {
        words.splice(MAX_OUTLINE_WORDS.., [HIDDEN]);
    }
    words.join(" ")
}

/// A name, an option, a relative path or one of the shell's operators.
fn is_plain(word: &str) -> bool {
    let is_name =
        |part: &str| part.len() <= MAX_PLAIN_LETTERS && part.chars().all(|c| c.is_ascii_alphanumeric());
    // As in `-I/usr/include`, an option may hold a path.
    let holds_absolute_path = word.starts_with(['/', '-']) && word.contains('/');
    word.chars().all(|c| "&|;<>".contains(c))
        || (!holds_absolute_path
            && word.chars().filter(char::is_ascii_digit).count() <= MAX_PLAIN_DIGITS
            && word.trim_end_matches(';').split(['-', '_', '.', '/']).all(is_name))
}

pub fn decision(request: &Request, choice: Choice) -> String {
    let what = match request {
        Request::Change { summary, .. } => format!("the change `{}`", outline(summary)),
        Request::Command { command } => format!("the command `{}`", outline(command)),
        Request::Connector { tool, .. } => format!("a call of {tool}"),
        Request::Outside { command } => format!("the command `{}` outside the boundary", outline(command)),
        Request::Host { host, port, purpose: Purpose::Command } => format!("connecting to {host}:{port}"),
        Request::Host { host, purpose: Purpose::Reading, .. } => format!("reading {host}"),
        Request::Project { folder: None, .. } => "a new project".into(),
        Request::Project { folder: Some(_), .. } => "a new project on a server folder".into(),
        Request::Report { .. } => "a report to the admins".into(),
    };
    match choice {
        Choice::Once => format!("Allowed {what} once"),
        Choice::Always => format!("Allowed {what} from now on"),
        Choice::Registries => format!("Allowed {what} and all package registries"),
        Choice::PublicReading => format!("Allowed {what} and any public site"),
        Choice::No => format!("Refused {what}"),
    }
}

pub fn grant(GrantRecord { kind, name, is_writable, .. }: &GrantRecord) -> String {
    match kind {
        GrantKind::Variable => format!("the variable {name}"),
        GrantKind::Folder => format!("a server folder to {}", if *is_writable { "write" } else { "read" }),
        GrantKind::Github => format!("a login to {name}"),
        GrantKind::SshAgent => "the SSH agent".into(),
        GrantKind::Image => format!("the image {name}"),
    }
}

/// What differs, if anything.
pub fn rights(old: &Rights, new: &Rights) -> Option<String> {
    let delegation = match new.delegation {
        Delegation::ReadOnly => "agents only read",
        Delegation::Ask => "agents ask first",
        Delegation::Free => "agents work freely",
    };
    let network = match new.network {
        Network::Off => "network off",
        Network::Ask => "network on approval",
        Network::List => "network to listed hosts only",
        Network::On => "network on",
    };
    let allowed = |rights: &Rights| {
        let flags = [
            (rights.file_changes, "file changes"),
            (rights.registries, "package registries"),
            (rights.public_reading, "reading public sites"),
            (rights.drive, "the drive"),
        ];
        let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, what)| what.to_owned());
        flags.chain(rights.hosts.iter().map(ToString::to_string)).collect::<BTreeSet<_>>()
    };
    let only_in = |one: &Rights, other: &Rights| {
        let commands = one.commands.difference(&other.commands).map(|it| format!("`{}`", outline(it)));
        (&allowed(one) - &allowed(other)).into_iter().chain(commands).collect::<Vec<_>>()
    };
    clauses([
        (old.delegation != new.delegation).then(|| delegation.into()),
        (old.network != new.network).then(|| network.into()),
        list("allowed", only_in(new, old)),
        list("no longer allowed", only_in(old, new)),
    ])
}

/// What differs, if anything.
pub fn switches(old: &Switches, new: &Switches) -> Option<String> {
    clauses([
        list("on", &new.on - &old.on),
        list("off", &new.off - &old.off),
        list("reset", &(&old.on | &old.off) - &(&new.on | &new.off)),
    ])
}

fn list(label: &str, items: impl IntoIterator<Item = String>) -> Option<String> {
    let items: Vec<_> = items.into_iter().collect();
    (!items.is_empty()).then(|| format!("{label} {}", items.join(", ")))
}

fn clauses(all: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(all.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
}
