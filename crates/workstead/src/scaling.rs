//! The settings `[temporal]` and `[worker]`.

use std::{
    net::{Ipv4Addr, SocketAddr},
    num::NonZero,
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use secrecy::SecretString;
use serde::Deserialize;
use url::Url;
use workstead_app::Config;
use workstead_engine::{Shift, Target};

use crate::settings::real_folder;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenTemporal {
    address: Option<String>,
    namespace: Option<String>,
    queue: Option<String>,
    api_key: Option<SecretString>,
}

impl WrittenTemporal {
    pub fn target(self, has_postgres: bool) -> Result<Option<Target>> {
        let Some(address) = self.address else { return Ok(None) };
        ensure!(
            cfg!(feature = "scale"),
            "`temporal.address` needs a build with `--features scale`, as releases are."
        );
        ensure!(has_postgres, "`temporal.address` needs `database_url` too: workers share PostgreSQL.");
        let address = web_address(&address)
            .context("`temporal.address` must be HOST:PORT, or https://HOST:PORT for TLS.")?;
        ensure!(
            self.api_key.is_none() || address.scheme() == "https",
            "`temporal.api_key` is sent only over TLS. Begin `temporal.address` with https://."
        );
        Ok(Some(Target {
            address,
            namespace: self.namespace.unwrap_or_else(|| "default".into()),
            queue: self.queue.unwrap_or_else(|| "workstead".into()),
            api_key: self.api_key,
        }))
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkerSettings {
    pub name: Option<String>,
    /// Holds the folders of the projects that are pinned to it.
    folder: Option<PathBuf>,
    pub listen: SocketAddr,
    address: Option<String>,
    runs: NonZero<u16>,
    grace_seconds: u64,
}

impl Default for WorkerSettings {
    fn default() -> Self {
        Self {
            name: None,
            folder: None,
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            address: None,
            runs: const { NonZero::new(100).unwrap() },
            grace_seconds: 20,
        }
    }
}

impl WorkerSettings {
    /// Its real path, for a dedicated worker. Others ignore the setting, which may be in the file that all read.
    pub fn own_folder(&self, app: &Config) -> Result<Option<PathBuf>> {
        let Some(name) = &self.name else { return Ok(None) };
        ensure!(
            !name.trim().is_empty(),
            "`worker.name` is empty. Give the worker a name, or leave the setting out."
        );
        let folder = self
            .folder
            .as_ref()
            .context("A dedicated worker needs `worker.folder`: where on its own disk its projects go.")?;
        let folder = real_folder(folder, &app.data)?;
        let mut shared = [&app.data]
            .into_iter()
            .chain(&app.agent_home)
            .chain(&app.projects_root)
            .chain(&app.allowed_directories);
        ensure!(
            !shared.any(|other| other.starts_with(&folder) || folder.starts_with(other)),
            "`worker.folder` must be a folder of its own, apart from the data folder and every other that the settings name."
        );
        Ok(Some(folder))
    }

    /// For a worker that listens on `socket`.
    pub fn shift(&self, socket: SocketAddr) -> Result<Shift> {
        let address =
            self.address.clone().or_else(|| (!socket.ip().is_unspecified()).then(|| socket.to_string()));
        let address = address.context(
            "A worker that listens on every address needs `worker.address`: where servers reach it.",
        )?;
        let address = web_address(&address).filter(|url| url.scheme() == "http");
        let address = address.context("`worker.address` must be HOST:PORT.")?.origin().ascii_serialization();
        Ok(Shift { address, runs: self.runs.get(), grace: Duration::from_secs(self.grace_seconds) })
    }
}

fn web_address(written: &str) -> Option<Url> {
    let url: Url =
        if written.contains("://") { written.parse() } else { format!("http://{written}").parse() }.ok()?;
    (matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.password().is_none()).then_some(url)
}
