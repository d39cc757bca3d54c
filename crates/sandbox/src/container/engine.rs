//! Finds Podman or Docker, and what it can do here.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{getegid, geteuid};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::boundary::PATIENCE;
use crate::environment::{Environment, Variables};

const USUAL: [&str; 2] = ["podman", "docker"];
/// An engine that did not work is asked again after this long. Its service may start later than the server.
const RETRY_AFTER: Duration = Duration::from_secs(30);
const MAX_COMPLAINT_CHARS: usize = 1000;

#[derive(Default)]
pub struct Finder(Mutex<Option<(Instant, Result<Engine, String>)>>);

impl Finder {
    /// The engine, or why there is none. The first call blocks.
    pub fn find(&self, named: Option<&Path>, environment: &Environment) -> Result<Engine, String> {
        let mut last = self.0.lock();
        last.take_if(|(at, found)| found.is_err() && at.elapsed() > RETRY_AFTER);
        let look = || {
            let found = Engine::find(named, environment);
            (Instant::now(), found)
        };
        last.get_or_insert_with(look).1.clone()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Engine {
    pub program: PathBuf,
    variables: Variables,
    pub abilities: Abilities,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Abilities {
    is_rootless: bool,
    /// Whether it has a control group with which to limit memory and processes.
    pub can_limit: bool,
}

impl Engine {
    fn find(named: Option<&Path>, environment: &Environment) -> Result<Self, String> {
        if cfg!(not(target_os = "linux")) {
            return Err("containers need a server that runs on Linux".into());
        }
        let environment = environment.for_engine();
        let choices = named.map_or_else(|| USUAL.map(Path::new).into(), |named| vec![named]);
        let program = choices.iter().find_map(|name| environment.program(name)).ok_or_else(|| {
            let choices: Vec<_> = choices.iter().map(|name| name.to_string_lossy()).collect();
            format!("no container engine is installed as {}", choices.join(" or "))
        })?;
        let engine = Self { program, variables: environment.into(), abilities: Abilities::default() };
        let abilities = (engine.ask(&["info", "--format", "{{json .}}"]))
            .and_then(|info| Abilities::of(&serde_json::from_str(&info)?))
            .map_err(|error| format!("`{} info` failed: {error}", engine.program.display()))?;
        Ok(Self { abilities, ..engine })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().envs(&self.variables).current_dir("/").stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    /// Runs it, and gives what it printed.
    pub fn ask(&self, arguments: &[&str]) -> io::Result<String> {
        // Not pipes, which a process that it leaves behind would hold open.
        let (mut answer, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = self.command();
        let child =
            command.args(arguments).stdout(answer.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        if !wait(child)?.success() {
            return Err(io::Error::other(Self::complaint(errors)));
        }
        answer.rewind()?;
        io::read_to_string(answer)
    }

    /// What it wrote to a file as its errors, on one line.
    pub fn complaint(mut errors: File) -> String {
        let mut bytes = Vec::new();
        let _ = errors.rewind().and_then(|()| errors.read_to_end(&mut bytes));
        let line = String::from_utf8_lossy(&bytes).split_whitespace().collect::<Vec<_>>().join(" ");
        line.trim_end_matches('.').chars().take(MAX_COMPLAINT_CHARS).collect()
    }

    /// The user in a container who is the server's account outside it.
    pub fn user(&self) -> String {
        if self.abilities.is_rootless {
            "0:0".into()
        } else {
            format!("{}:{}", geteuid().as_raw(), getegid().as_raw())
        }
    }
}

fn wait(mut child: Child) -> io::Result<ExitStatus> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        sleep(Duration::from_millis(10));
    }
    child.kill().and_then(|()| child.wait())?;
    Err(io::Error::other("it gave no answer"))
}

impl Abilities {
    /// Goes by the shape of the answer, since `docker` may be another name for Podman.
    fn of(info: &Value) -> io::Result<Self> {
        let has =
            |list: &Value, wanted: &str| list.as_array().is_some_and(|all| all.contains(&wanted.into()));
        // Docker's client can succeed without having reached its service.
        if let Some(error) = info["ServerErrors"][0].as_str() {
            return Err(io::Error::other(error));
        }
        Ok(match info.get("host") {
            Some(podman) => Self {
                is_rootless: podman["security"]["rootless"] == true,
                can_limit: ["memory", "pids"].iter().all(|name| has(&podman["cgroupControllers"], name)),
            },
            None => Self {
                is_rootless: has(&info["SecurityOptions"], "name=rootless"),
                can_limit: info["MemoryLimit"] == true && info["PidsLimit"] == true,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_engines_are_understood() {
        let of = |info| Abilities::of(&info).map(|it| (it.is_rootless, it.can_limit)).ok();
        let podman = |rootless, controllers| json!({"host": {"security": {"rootless": rootless}, "cgroupControllers": controllers}});
        assert_eq!(of(podman(false, json!(["cpu", "memory", "pids"]))), Some((false, true)));
        assert_eq!(of(podman(true, json!([]))), Some((true, false)));
        let docker = json!({"SecurityOptions": ["name=rootless"], "MemoryLimit": true, "PidsLimit": true});
        assert_eq!(of(docker), Some((true, true)));
        assert_eq!(of(json!({"SecurityOptions": null, "ServerErrors": ["Cannot connect"]})), None);
    }
}
