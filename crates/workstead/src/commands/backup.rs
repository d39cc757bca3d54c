//! `backup`, `restore` and `migrate`. They go to the database and the folders themselves, with or without a server.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use figment::{
    Figment,
    providers::{Format, Toml},
};
use secrecy::ExposeSecret;
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};
use workstead_app::backup::{self, LeftOut, OLD_SETTINGS, SETTINGS, Summary};

use crate::{
    WrongUsage,
    layout::count,
    rendezvous::Claim,
    settings::Settings,
    terminal::{self, NOTICE, Terminal},
};

/// The settings that tie an install to places which another must not share.
const PLACES: [&str; 5] = ["database_url", "blobs", "temporal", "agent_home", "projects_root"];

pub async fn make(data: &Path, file: &Path, terminal: Terminal) -> Result<()> {
    let summary = quietly(backup::make(&Settings::read(data)?.app, file)).await?;
    terminal.result(&summary, |summary| {
        format!("Backed up {} to {}.\n{}", counts(summary), file.display(), left_out(summary))
    })
}

pub async fn restore(data: &Path, file: &Path, terminal: Terminal) -> Result<()> {
    let summary = quietly(backup::restore(&Settings::read(data)?.app, file)).await?;
    take_over_settings(data)?;
    terminal.result(&summary, |summary| {
        let (counts, data, left_out) = (counts(summary), data.display(), left_out(summary));
        format!(
            "Restored {counts} into {data}.\n{left_out}\
             Stop the install that was backed up before you serve this one, or runs and routines go on in both."
        )
    })
}

pub async fn migrate(data: &Path, to: Option<&str>, terminal: Terminal) -> Result<()> {
    let config = Settings::read(data)?.app;
    let url = to.or(config.database_url.as_ref().map(ExposeSecret::expose_secret));
    let Some(url) = url.filter(|url| url.starts_with("postgres://") || url.starts_with("postgresql://"))
    else {
        return Err(
            WrongUsage("Name the database with `--to postgres://…`, or in `database_url`.".into()).into()
        );
    };
    let _claim =
        Claim::take(data)?.context("Stop the server first: what it stored meanwhile would stay behind.")?;
    let summary = quietly(backup::migrate(&config, url)).await?;
    terminal.result(&summary, |summary| {
        format!(
            "Copied {} rows and {} blobs, and checked each table's count and checksum.\n\
             With `database_url` set to that database, start the server. workstead.db is as it was.",
            rows(summary),
            summary.blobs
        )
    })
}

/// The database's driver would warn of each large table as a slow query.
fn quietly<F: Future>(work: F) -> impl Future<Output = F::Output> {
    work.with_subscriber(NoSubscriber::new())
}

/// Those of the backup hold again, unless there are others or they would lead back to the old install.
fn take_over_settings(data: &Path) -> Result<()> {
    let (old, new) = (data.join(OLD_SETTINGS), data.join(SETTINGS));
    if !old.exists() {
        return Ok(());
    }
    let written = Figment::from(Toml::file_exact(&old));
    if new.exists() || PLACES.iter().any(|key| written.contains(key)) {
        let (old, new) = (old.display(), new.display());
        terminal::remark(
            NOTICE,
            &format!(
                "The backup's settings are not in force. Copy those that should be from {old} to {new}.\n"
            ),
        );
        return Ok(());
    }
    Ok(fs::rename(old, new)?)
}

fn rows(summary: &Summary) -> u64 {
    summary.tables.values().map(|sum| sum.rows).sum()
}

fn counts(summary: &Summary) -> String {
    format!(
        "{}, {} and {}",
        count(rows(summary), "row"),
        count(summary.blobs, "blob"),
        count(summary.files, "file")
    )
}

fn left_out(summary: &Summary) -> String {
    let line = |LeftOut { path, why }: &LeftOut| format!("Left out: {path}. {why}.\n");
    summary.left_out.iter().map(line).collect()
}
