//! The SSH grant: `ssh` signs with the account's agent, and connects through the proxy.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tokio::io::AsyncWriteExt;
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;

use crate::container::Container;
use crate::environment::{Environment, Variables};
use crate::{helper, wire};

/// In the boundary's temp folder.
const FOLDER: &str = ".ssh-grant";
/// They find their settings by the account's home and not by `$HOME`, so each is told where to look.
const PROGRAMS: [&str; 3] = ["ssh", "scp", "sftp"];
/// Connections to the agent at once. More wait their turn.
const MAX_CONNECTIONS: usize = 64;

const FAILURE: u8 = 5;
const LIST_KEYS: u8 = 11;
const SIGN: u8 = 13;
/// The extension that says which host a signature is for. Keys may be limited by it.
const BIND_SESSION: &[u8] = b"\x1b\0\0\0\x18session-bind@openssh.com";

pub struct Ssh {
    agent: PathBuf,
    known_hosts: Option<PathBuf>,
    /// The words that start it.
    helper: Vec<PathBuf>,
    programs: Vec<PathBuf>,
}

/// Those of SSH's programs that are installed.
pub fn programs(environment: &Environment) -> Vec<PathBuf> {
    PROGRAMS.iter().filter_map(|name| environment.program(name)).collect()
}

impl Ssh {
    /// `None` if the account has no agent.
    pub fn find(environment: &Environment, helper: &Path) -> Option<Self> {
        let known_hosts = environment.path("HOME").map(|home| home.join(".ssh/known_hosts"));
        Some(Self {
            agent: environment.path("SSH_AUTH_SOCK")?,
            known_hosts: known_hosts.and_then(|file| file.canonicalize().ok()),
            helper: vec![helper.canonicalize().ok()?],
            programs: programs(environment),
        })
    }

    pub fn within(&mut self, container: &Container) {
        self.helper.clone_from(&container.helper);
        self.programs.clone_from(&container.contents.ssh_programs);
    }

    /// What commands must be able to read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.known_hosts.iter().chain(&self.helper)
    }

    /// With no fence, `ssh` needs nothing else.
    pub fn pass_agent(&self, variables: &mut Variables) {
        variables.insert("SSH_AUTH_SOCK".into(), self.agent.to_string_lossy().into());
    }

    /// Furnishes a boundary in which nothing has run yet, and gives the work of serving its agent.
    /// `temp` is the temp folder as commands name it, and `root` is where the server finds their `/`.
    pub fn install(
        self,
        root: &Path,
        temp: &Path,
        variables: &mut Variables,
    ) -> io::Result<impl Future<Output = ()> + use<>> {
        let inside = temp.join(FOLDER);
        let outside = root.join(inside.strip_prefix("/").unwrap_or(&inside));
        fs::create_dir_all(outside.join("bin"))?;
        fs::write(outside.join("config"), self.settings())?;
        for program in &self.programs {
            let script =
                format!("#!/bin/sh\nexec {} -F {} \"$@\"\n", quoted(program), quoted(&inside.join("config")));
            let wrapper = outside.join("bin").join(program.file_name().unwrap_or_default());
            fs::write(&wrapper, script)?;
            fs::set_permissions(wrapper, PermissionsExt::from_mode(0o755))?;
        }
        variables.entry("PATH".into()).or_default().insert_str(0, &format!("{}/bin:", inside.display()));
        variables.insert("SSH_AUTH_SOCK".into(), inside.join("agent").to_string_lossy().into());
        Ok(serve(UnixListener::bind(outside.join("agent"))?, self.agent))
    }

    fn settings(&self) -> String {
        let word = |path: &Path| quoted(path).replace('%', "%%");
        format!(
            "ProxyCommand {} {} '%h' %p\nProxyUseFdpass yes\nUserKnownHostsFile \"${{HOME}}/.ssh_known_hosts\" {}\n\
             UpdateHostKeys no\n",
            self.helper.iter().map(|part| word(part)).collect::<Vec<_>>().join(" "),
            helper::CONNECTOR,
            self.known_hosts.as_deref().map(word).unwrap_or_default(),
        )
    }
}

/// One word, for a shell and for ssh's settings alike.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}

async fn serve(listener: UnixListener, agent: PathBuf) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((client, _)) => _ = connections.spawn(relay(client, agent.clone())),
                Err(_) => tokio::time::sleep(crate::proxy::ACCEPT_PAUSE).await,
            },
        }
    }
}

/// Lets a command use the keys, but not remove them, lock the agent or have it load a library.
/// The agent's protocol frames its messages as the helper's does.
async fn relay(mut client: UnixStream, agent: PathBuf) -> io::Result<()> {
    let mut agent = UnixStream::connect(agent).await?;
    loop {
        let request = wire::next_frame(&mut client).await?;
        let answer = if matches!(request[..], [LIST_KEYS | SIGN, ..]) || request.starts_with(BIND_SESSION) {
            agent.write_all(&wire::frame(&request)?).await?;
            wire::next_frame(&mut agent).await?
        } else {
            vec![FAILURE]
        };
        client.write_all(&wire::frame(&answer)?).await?;
    }
}
