//! A stand-in for the server, which the tests start as another user, on a poorer machine, or to kill
//! it. It reads a line of set-up, and then answers each line of JSON with another.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs;
use std::io::{BufRead, Write, stdin};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Notify;
use workstead_sandbox::{
    Boundaries, Config, Containers, Executor, Gate, GrantedFolder, Grants, Happening, Image, Launch, Limits,
    Process, Quota, Size, Spec, Tenant, git_controlled, serve_if_helper,
};

#[derive(Deserialize)]
struct Setup {
    executor: Executor,
    engine: PathBuf,
    private: Vec<PathBuf>,
    /// System calls that this process and all below it are refused.
    #[cfg(target_os = "linux")]
    refused: Vec<i64>,
}

#[derive(Deserialize)]
struct Place {
    folder: PathBuf,
    original: Option<PathBuf>,
    home: PathBuf,
    assets: PathBuf,
    hosts: PathBuf,
    grants: Granted,
    limits: Option<Limits>,
    /// How much a tenant's boundary may hold out of sight. The owner has none.
    quota: Option<u64>,
}

struct Unseen(u64);

#[async_trait::async_trait]
impl Quota for Unseen {
    fn largest_file(&self) -> u64 {
        self.0 * 2
    }

    async fn check(&self, unseen: u64) -> Result<(), String> {
        if unseen > self.0 { Err("Over the quota.".into()) } else { Ok(()) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Granted {
    variables: BTreeMap<String, SecretString>,
    folders: Vec<GrantedFolder>,
    github: Option<(String, SecretString)>,
    ssh_agent: bool,
    image: Option<Image>,
}

impl From<Place> for Spec {
    fn from(Place { folder, original, home, assets, hosts, grants, limits, quota }: Place) -> Self {
        let Granted { variables, folders, github, ssh_agent, image } = grants;
        let grants = Grants { variables, folders, github, ssh_agent, image };
        let tenant = quota.map(|bytes| Tenant {
            name: "Ten Ant".into(),
            email: "tenant@example.com".into(),
            reaches_private_networks: false,
            quota: Arc::new(Unseen(bytes)),
        });
        let limits = limits.unwrap_or(Limits::NONE);
        Self {
            folder,
            original,
            home,
            assets,
            skills: None,
            library: None,
            gate: Arc::new(Listed(hosts)),
            grants,
            limits,
            tenant,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// The command is dropped as soon as it prints `DROP`.
    Run(Place, String, Duration),
    Outside(Place, String, Duration),
    /// Starts a process under a name: a terminal, if there is no script.
    Start(String, Place, Option<String>),
    Next(String),
    Write(String, String),
    Resize(String, u16, u16),
    Stop(String),
    Drop(String),
    Ports(PathBuf),
    /// Asks for `/page`.
    Dial(PathBuf, u16),
    Forbid(u16),
    Addresses(Place, String, u16),
    HasProcesses(PathBuf),
    End(PathBuf),
    Controlled(PathBuf),
    Availability,
    Diagnose,
    Shutdown,
}

/// A file with a host or an address a line, read afresh for each connection. A host waits while it is
/// there with a `?` after it. Each question is added to a file beside it.
struct Listed(PathBuf);

impl Listed {
    fn has(&self, line: &str) -> bool {
        fs::read_to_string(&self.0).is_ok_and(|lines| lines.lines().any(|listed| listed == line))
    }
}

#[async_trait::async_trait]
impl Gate for Listed {
    async fn admits(&self, host: &str, _port: u16) -> Result<(), String> {
        let asked = fs::File::options().create(true).append(true).open(self.0.with_extension("asked"));
        asked
            .and_then(|mut log| log.write_all(format!("{host}\n").as_bytes()))
            .map_err(|error| error.to_string())?;
        while self.has(&format!("{host}?")) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        self.has(host).then_some(()).ok_or_else(|| "it is not listed".into())
    }

    async fn lists(&self, address: SocketAddr) -> bool {
        self.has(&address.to_string())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    serve_if_helper();
    let mut lines = stdin().lock().lines();
    let setup: Setup = serde_json::from_str(&lines.next().ok_or("no set-up")??)?;
    #[cfg(target_os = "linux")]
    if !setup.refused.is_empty() {
        use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
        let rules = setup.refused.iter().map(|call| (*call, Vec::new())).collect();
        let refuse = SeccompAction::Errno(libc::EPERM.cast_unsigned());
        let filter =
            SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    }
    let boundaries = Boundaries::new(Config {
        executor: setup.executor,
        containers: Containers { engine: Some(setup.engine), ..Containers::default() },
        helper: std::env::current_exe()?,
        environment: std::env::vars_os().collect(),
        private: setup.private,
    });
    let (mut processes, runtime) = (HashMap::new(), tokio::runtime::Runtime::new()?);
    for line in lines {
        println!("{}", runtime.block_on(answer(&boundaries, &mut processes, serde_json::from_str(&line?)?)));
    }
    runtime.block_on(boundaries.shutdown());
    Ok(())
}

fn told(outcome: Result<impl serde::Serialize, impl ToString>) -> Value {
    json!(outcome.map_err(|error| error.to_string()))
}

async fn answer(
    boundaries: &Boundaries,
    processes: &mut HashMap<String, Process>,
    request: Request,
) -> Value {
    match request {
        Request::Run(place, script, timeout) => {
            let (spec, unwanted) = (place.into(), Notify::new());
            let on_output = |bytes: &[u8]| {
                if bytes.ends_with(b"DROP\n") {
                    unwanted.notify_one();
                }
            };
            tokio::select! {
                finished = boundaries.run(&spec, &script, timeout, &on_output) => told(finished),
                () = unwanted.notified() => json!({ "Err": "dropped" }),
            }
        }
        Request::Outside(place, script, timeout) => {
            told(boundaries.run_outside(&place.into(), &script, timeout, &|_| {}).await)
        }
        Request::Start(name, place, script) => {
            let launch = script.map_or(Launch::Terminal(Size { columns: 200, rows: 24 }), Launch::Script);
            told(
                boundaries
                    .start(&place.into(), launch)
                    .await
                    .map(|process| drop(processes.insert(name, process))),
            )
        }
        Request::Next(name) => {
            let Some(process) = processes.get_mut(&name) else { return Value::Null };
            match tokio::time::timeout(Duration::from_secs(30), process.output.next()).await {
                Ok(Happening::Output(bytes)) => json!({ "Ok": String::from_utf8_lossy(&bytes) }),
                Ok(Happening::Ended(end)) => json!({ "Err": end }),
                Err(_) => Value::Null,
            }
        }
        Request::Write(name, input) => json!(processes[&name].control.write(input.as_bytes()).await),
        Request::Resize(name, columns, rows) => {
            json!(processes[&name].control.resize(Size { columns, rows }).await)
        }
        Request::Stop(name) => json!(processes[&name].control.stop()),
        Request::Drop(name) => json!(drop(processes.remove(&name))),
        Request::Ports(folder) => json!(boundaries.ports(&folder).await),
        Request::Dial(folder, port) => {
            let fetch = async {
                let (mut stream, mut answer) = (boundaries.dial(&folder, port).await?, String::new());
                stream.write_all(b"GET /page HTTP/1.0\r\n\r\n").await?;
                stream.read_to_string(&mut answer).await.map(|_| answer)
            };
            told(fetch.await)
        }
        Request::Forbid(port) => json!(boundaries.forbid_port(port)),
        Request::Addresses(place, host, port) => {
            told(boundaries.public_addresses(&Listed(place.hosts), &host, port).await)
        }
        Request::HasProcesses(folder) => json!(boundaries.has_processes(&folder)),
        Request::End(folder) => json!(boundaries.end(&folder).await),
        Request::Controlled(folder) => {
            let opened = cap_std::fs::Dir::open_ambient_dir(&folder, cap_std::ambient_authority());
            json!(opened.ok().map(|opened| git_controlled(&opened, &folder)))
        }
        Request::Availability => told(boundaries.availability()),
        Request::Diagnose => json!(boundaries.diagnose().await),
        Request::Shutdown => json!(boundaries.shutdown().await),
    }
}
