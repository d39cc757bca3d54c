use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde_json::json;
use workstead_app::{
    Page,
    skill::{
        AddedSkill, MAX_SOURCE_BYTES, OfferedSkills, SkillAddition, SkillChange, SkillDifference, SkillPin,
        Skills, SkillsFromGit, pack,
    },
};
use workstead_core::{
    record::Agent,
    skill::{Broken, Skill, SkillVersion},
    trash::Trashed,
};

use super::trash;
use crate::{
    WrongUsage,
    arguments::{SkillCommand, SkillSource},
    client::{Client, encoded},
    input,
    layout::{fields, listing, shortened, table, word},
    terminal::{self, NOTICE, Terminal},
};

const SHOWN_DESCRIPTION_CHARS: usize = 70;

pub async fn run(client: &Client, command: SkillCommand, terminal: Terminal) -> Result<()> {
    match command {
        SkillCommand::List { project: Some(project) } => list_for(client, &project, terminal).await,
        SkillCommand::List { project: None } => list(client, terminal).await,
        SkillCommand::Add { source, agent } => {
            let whose =
                agent.map_or("everyProject=true".into(), |agent| format!("agent={}", encoded(&agent)));
            add(client, source, &whose, terminal).await
        }
        SkillCommand::Update(source) => add(client, source, "", terminal).await,
        SkillCommand::Show { skill } => show(client, &skill, terminal).await,
        SkillCommand::Diff { skill, from, to } => {
            let asked = format!("{}/diff?{}&{}", path(&skill), number("from", from), number("to", to));
            terminal.result(&client.get(&asked).await?, diff)
        }
        SkillCommand::Download { skill, version, output } => {
            download(client, &skill, version, output, terminal).await
        }
        SkillCommand::Attach { skill, agent: Some(agent), pin } => {
            let at = format!("/agents/{}{}", encoded(&agent), path(&skill));
            let skill: Skill = client.put(&at, &SkillPin { pinned: pin }).await?;
            terminal.result(&skill, |skill| format!("{agent} has {} from the next message.", skill.name))
        }
        SkillCommand::Detach { skill, agent: Some(agent) } => {
            client.delete::<()>(&format!("/agents/{}{}", encoded(&agent), path(&skill))).await?;
            let skill: Skill = client.get(&path(&skill)).await?;
            terminal.result(&skill, |skill| format!("Took {} from {agent}.", skill.name))
        }
        SkillCommand::Attach { skill, agent: None, .. } => mark(client, &skill, true, terminal).await,
        SkillCommand::Detach { skill, agent: None } => mark(client, &skill, false, terminal).await,
        SkillCommand::Delete { skill } => {
            let trashed: Trashed = client.delete(&path(&skill)).await?;
            terminal.result(&trashed, |trashed| trash::receipt(&trashed.name, trashed.id))
        }
    }
}

async fn add(client: &Client, source: SkillSource, whose: &str, terminal: Terminal) -> Result<()> {
    let SkillSource { path, only, all } = source;
    let only = if all { Some("*".into()) } else { only };
    let query = format!(
        "{whose}{}",
        only.as_ref().map(|only| format!("&only={}", encoded(only))).unwrap_or_default()
    );
    let typed = path.to_string_lossy();
    let addition: SkillAddition = if typed.contains("://") || typed.starts_with("git@") {
        client.post(&format!("/skills-from-git?{query}"), &SkillsFromGit { url: typed.into() }).await?
    } else {
        let bytes = bytes_of(&path).with_context(|| format!("{typed} cannot be added"))?;
        client.post_bytes(&format!("/skills?{query}"), bytes).await?
    };
    warn_of(&addition.broken);
    if addition.added.is_empty() {
        let choices = table(addition.choices.iter().map(|one| [one.name.clone(), brief(&one.description)]));
        bail!(WrongUsage(format!(
            "That holds several skills. Choose with --only NAME,NAME, or take --all.\n{choices}"
        )));
    }
    let line = |AddedSkill { skill, is_new }: &AddedSkill| {
        let (name, version) = (&skill.name, skill.content.version);
        if *is_new {
            format!("Added {name}, version {version}.")
        } else {
            format!("{name} is unchanged, at version {version}.")
        }
    };
    match &addition.added[..] {
        [one] if !all => terminal.result(one, line),
        _ => terminal.result(&addition.added.into_iter().collect::<Page<_>>(), |page| {
            page.items.iter().map(line).collect::<Vec<_>>().join("\n")
        }),
    }
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    if path.is_dir() {
        return Ok(pack(path)?);
    }
    input::check_upload(path, MAX_SOURCE_BYTES)?;
    Ok(fs::read(path)?)
}

async fn list(client: &Client, terminal: Terminal) -> Result<()> {
    let agents: Page<Agent> = client.get("/agents").await?;
    terminal.result(&client.get::<Skills>("/skills").await?, |skills| {
        let own = skills.page.items.iter().map(|skill| {
            let version = format!("v{}", skill.content.version);
            [skill.name.clone(), version, holders(skill, &agents.items), brief(&skill.content.description)]
        });
        let core = skills
            .core
            .iter()
            .map(|core| [core.name.clone(), "core".into(), String::new(), brief(&core.description)]);
        table(own.chain(core))
    })
}

async fn list_for(client: &Client, project: &str, terminal: Terminal) -> Result<()> {
    let offered: OfferedSkills = client.get(&format!("/projects/{}/skills", encoded(project))).await?;
    warn_of(&offered.broken);
    terminal.result(&offered, |offered| {
        listing(&offered.items, "This project has no skills.", |one| {
            [one.skill.to_string(), word(one.skill.origin), brief(&one.description)]
        })
    })
}

async fn show(client: &Client, key: &str, terminal: Terminal) -> Result<()> {
    let skill: Skill = client.get(&path(key)).await?;
    let versions: Page<SkillVersion> = client.get(&format!("{}/versions", path(key))).await?;
    let agents: Page<Agent> = client.get("/agents").await?;
    terminal.result(&skill, |skill| {
        let row = |one: &SkillVersion| {
            [format!("v{}", one.version), one.created_at.strftime("%F").to_string(), one.source.clone()]
        };
        let facts = [
            ("Name", &*skill.name),
            ("Description", &skill.content.description),
            ("For", &holders(skill, &agents.items)),
        ];
        format!("{}\n\n{}", fields(&facts).trim_end(), table(versions.items.iter().map(row)))
    })
}

async fn download(
    client: &Client,
    key: &str,
    version: Option<u32>,
    to: Option<PathBuf>,
    terminal: Terminal,
) -> Result<()> {
    let zip = client.get_bytes(&format!("{}/zip?{}", path(key), number("version", version))).await?;
    let to = to.unwrap_or_else(|| format!("{key}.zip").into());
    let written = File::create_new(&to).and_then(|mut file| file.write_all(&zip));
    written.with_context(|| format!("{} cannot be made. Name a new file with --output", to.display()))?;
    terminal.result(&json!({"path": to.to_string_lossy(), "size": zip.len()}), |_| {
        format!("Saved {}", to.display())
    })
}

async fn mark(client: &Client, key: &str, every_project: bool, terminal: Terminal) -> Result<()> {
    let skill: Skill = client.patch(&path(key), &SkillChange { every_project }).await?;
    let is = if every_project { "is" } else { "is no longer" };
    terminal.result(&skill, |skill| format!("{} {is} for every project.", skill.name))
}

fn diff(files: &Page<SkillDifference>) -> String {
    let one = |SkillDifference { path, difference }: &SkillDifference| {
        let shown: Vec<_> =
            difference.note.iter().chain(&difference.diff).map(|text| text.trim_end()).collect();
        format!("{path} ({})\n{}", word(difference.change), shown.join("\n"))
    };
    let all: Vec<_> = files.items.iter().map(one).collect();
    if all.is_empty() { "They are the same.".into() } else { all.join("\n\n") }
}

fn holders(skill: &Skill, agents: &[Agent]) -> String {
    let attached = skill.agents.iter().filter_map(|has| {
        let name = &agents.iter().find(|agent| agent.id == has.agent)?.name;
        Some(has.pinned.map_or_else(|| name.clone(), |version| format!("{name} (v{version})")))
    });
    skill
        .every_project
        .then(|| "every project".into())
        .into_iter()
        .chain(attached)
        .collect::<Vec<_>>()
        .join(", ")
}

fn warn_of(broken: &[Broken]) {
    for broken in broken {
        terminal::remark(NOTICE, &format!("Left out {broken}\n"));
    }
}

fn brief(description: &str) -> String {
    shortened(description, SHOWN_DESCRIPTION_CHARS)
}

fn path(key: &str) -> String {
    format!("/skills/{}", encoded(key))
}

fn number(name: &str, value: Option<u32>) -> String {
    value.map(|value| format!("{name}={value}")).unwrap_or_default()
}
