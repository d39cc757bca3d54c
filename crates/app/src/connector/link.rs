//! Works out how a connector's server is started or reached.

use std::{collections::BTreeMap, fs, io, path::Path, sync::Arc};

use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use url::Url;
use workstead_agent::connector::{Connection, Program, Remote, Route};
use workstead_core::{
    connector::{ConnectorRecord, Problem, Server},
    record::Caller,
};
use workstead_sandbox::{GrantedFolder, Grants, Spec};

use super::{
    reach::{Outbound, ProgramHosts},
    sign_in::Kept,
};
use crate::{
    App,
    boundary::{WorkingFolder, is_tenant},
};

impl App {
    /// A program's working folder is `folder`, or with none an empty one.
    pub(super) async fn open_connection(
        &self,
        caller: &Caller,
        record: &ConnectorRecord,
        folder: Option<&WorkingFolder>,
    ) -> Result<Connection, Problem> {
        let scratch = self.config.record(caller, record.id.0).scratch();
        let name = self.tenancy(caller).folder(&scratch).into();
        let scratch = WorkingFolder { real: scratch, original: None, name };
        let folder = folder.unwrap_or(&scratch);
        let named = folder.name.to_string_lossy();
        let (server, mask) = self.open_secrets(record).fill(&record.server, &named)?;
        let route = match server {
            Server::Http { url, headers, .. } => Route::Remote(self.remote(caller, record, &url, &headers)?),
            Server::Stdio { command, args, env, cwd } => {
                let quoted = |words: &[String]| {
                    shlex::try_join(words.iter().map(String::as_str)).map_err(Problem::new)
                };
                let enter = cwd.map(|cwd| quoted(&[cwd])).transpose()?.map(|cwd| format!("cd -- {cwd} && "));
                // Not in the working folder: `npx` would prefer a package that an agent has put there.
                let script = format!(
                    "cd && {}exec -- {} {}",
                    enter.unwrap_or_default(),
                    quoted(&[command])?,
                    quoted(&args)?
                );
                let spec = self.program_spec(caller, record, folder, env).await?;
                Route::Program(Program { boundaries: Arc::clone(&self.boundaries), spec, script })
            }
        };
        Connection::open(&route, mask).await.map_err(|problem| match &route {
            Route::Remote(remote)
                if problem.challenge.is_some() && remote.headers.contains_key(&AUTHORIZATION) =>
            {
                Problem::new("The server refused the key in the Authorization header. Enter a valid one.")
            }
            _ => problem,
        })
    }

    pub(super) fn remote(
        &self,
        caller: &Caller,
        record: &ConnectorRecord,
        url: &str,
        headers: &BTreeMap<String, String>,
    ) -> Result<Remote, Problem> {
        let url =
            Url::parse(url).map_err(|error| Problem::new(format!("Its address is not valid: {error}.")))?;
        let header = |(name, value): (&String, &String)| {
            let pair = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
            pair.ok_or_else(|| {
                Problem::new(format!("The header \"{name}\" holds characters that HTTP does not allow."))
            })
        };
        Ok(Remote {
            headers: headers.iter().map(header).collect::<Result<_, _>>()?,
            network: Arc::new(Outbound::new(self, caller, &url)),
            keeper: Arc::new(Kept { app: self.clone(), caller: *caller, connector: record.clone() }),
            url,
        })
    }

    async fn program_spec(
        &self,
        caller: &Caller,
        record: &ConnectorRecord,
        folder: &WorkingFolder,
        variables: BTreeMap<String, String>,
    ) -> Result<Spec, Problem> {
        if !self.config.tools.code_execution {
            return Err(Problem::new(
                "This server runs no programs: `tools.code_execution` is off in its settings.",
            ));
        }
        let (own, reach) = (self.config.record(caller, record.id.0), &record.reach);
        prepare(&own.scratch()).map_err(Problem::new)?;
        let folders = reach
            .folders
            .iter()
            .map(|it| GrantedFolder { path: (&it.path).into(), is_writable: it.writable });
        Ok(Spec {
            folder: folder.real.clone(),
            original: folder.original.clone(),
            // It lasts, and with it the caches of `npx` and `uvx`.
            home: own.commands_home(),
            assets: own.assets(),
            skills: None,
            library: None,
            gate: Arc::new(ProgramHosts { reach: reach.clone(), is_tenants: is_tenant(caller) }),
            grants: Grants {
                variables: variables.into_iter().map(|(name, value)| (name, value.into())).collect(),
                folders: folders.collect(),
                ..Grants::default()
            },
            limits: self.config.limits.of_commands(is_tenant(caller)),
            tenant: self.tenant(caller).await.map_err(Problem::new)?,
        })
    }
}

/// It may stand in for a project's folder, so it is an empty repository: a git server lists no tools without one.
fn prepare(scratch: &Path) -> io::Result<()> {
    // Once a program has run here, any name may be a link.
    if !scratch.exists() {
        let git = scratch.join(".git");
        ["objects", "refs"].iter().try_for_each(|name| fs::create_dir_all(git.join(name)))?;
        fs::write(git.join("HEAD"), "ref: refs/heads/main\n")?;
    }
    Ok(())
}
