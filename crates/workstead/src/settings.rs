//! Reads `workstead.toml` and the environment, once. Nothing deeper reads either.

use std::{
    collections::BTreeSet,
    env,
    fs::DirBuilder,
    net::{Ipv4Addr, SocketAddr},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use directories::BaseDirs;
use figment::{
    Figment,
    error::Kind,
    providers::{Env, Format, Toml},
};
use secrecy::{ExposeSecret, SecretString};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IntoDeserializer},
};
use url::Url;
use workstead_app::{
    Config, cluster::ClusterRole, project::expand_home, quota::Limits, sign_in::SignInSettings,
};
use workstead_core::{name, part::Part, tools::Allowed};
use workstead_engine::Target;
use workstead_sandbox::{Containers, Executor, Image};
use workstead_server::PreviewUrl;

use crate::{
    scaling::{WorkerSettings, WrittenTemporal},
    telemetry::{LogSettings, MetricsSettings, TelemetrySettings, TraceSettings},
};

const PREFIX: &str = "WORKSTEAD_";
const DEFAULT_PORT: u16 = 7340;

/// What the operator wrote.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    model: Option<String>,
    listen: Option<SocketAddr>,
    public_url: Option<Url>,
    preview_url: Option<PreviewUrl>,
    agent_home: Option<PathBuf>,
    projects_root: Option<PathBuf>,
    executor: Executor,
    container: WrittenContainer,
    #[serde(deserialize_with = "list")]
    disable: Vec<Part>,
    tools: WrittenTools,
    publish: WrittenPublish,
    sign_in: SignInSettings,
    limits: Limits,
    database_url: Option<SecretString>,
    drain_seconds: u64,
    log: LogSettings,
    metrics: MetricsSettings,
    traces: TraceSettings,
    temporal: WrittenTemporal,
    worker: WorkerSettings,
    blobs: crate::bucket::WrittenBlobs,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenTools {
    filesystem: Option<bool>,
    code_execution: Option<bool>,
    #[serde(deserialize_with = "list")]
    allowed_directories: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenContainer {
    engine: Option<PathBuf>,
    image: Image,
    #[serde(deserialize_with = "list")]
    images: Vec<Image>,
}

impl From<WrittenContainer> for Containers {
    fn from(WrittenContainer { engine, image, images }: WrittenContainer) -> Self {
        Self { engine, image, images: images.into_iter().collect() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenPublish {
    enabled: bool,
}

pub struct Settings {
    pub app: Config,
    pub temporal: Option<Target>,
    pub worker: WorkerSettings,
    pub telemetry: TelemetrySettings,
    /// How long a server that is told to stop goes on serving, while it fails readiness.
    pub drain: Duration,
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    pub preview_url: Option<PreviewUrl>,
}

/// Where browsers reach a server that listens there.
pub fn origin(public_url: Option<&Url>, listen: SocketAddr) -> String {
    public_url.map_or_else(|| format!("http://{listen}"), |url| url.origin().ascii_serialization())
}

/// The real path of the data folder, which is made if it is missing.
pub fn data_folder() -> Result<PathBuf> {
    let chosen = env::var_os("WORKSTEAD_DATA").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(BaseDirs::new()?.data_dir().join("workstead")));
    let folder = folder.context("There is no home folder to keep data in. Set WORKSTEAD_DATA.")?;
    real_folder(&folder, Path::new("")).context("Set WORKSTEAD_DATA to a folder that you can write")
}

impl Settings {
    pub fn read(data: &Path) -> Result<Self> {
        let is_set = |key: &str| env::var_os(format!("{PREFIX}{key}")).is_none_or(|value| !value.is_empty());
        let variables =
            Env::prefixed(PREFIX).ignore(&["data"]).filter(move |key| is_set(key.as_str())).split("__");
        let file = data.join("workstead.toml");
        let sources = if file.exists() { Figment::from(Toml::file_exact(&file)) } else { Figment::new() };
        let written: Written = sources.merge(variables).extract().map_err(|error| explain(&error))?;

        if let Some(model) = &written.model {
            name::split_model(model).context("The `model` setting is wrong")?;
        }
        let database = written.database_url.as_ref().map(ExposeSecret::expose_secret);
        ensure!(
            database.is_none_or(|url| url.starts_with("postgres://") || url.starts_with("postgresql://")),
            "`database_url` must start with postgres://. Leave it out to use SQLite."
        );
        let temporal = written.temporal.target(database.is_some())?;
        let folder = |path: Option<PathBuf>| path.map(|path| real_folder(&path, data)).transpose();
        let (agent_home, projects_root) = (folder(written.agent_home)?, folder(written.projects_root)?);
        let user_home = env::home_dir().and_then(|home| home.canonicalize().ok());
        if let Some(home) = &agent_home {
            // Its agent can read and write all of it.
            let holds_too_much = [Some(data), user_home.as_deref(), projects_root.as_deref()]
                .into_iter()
                .flatten()
                .any(|other| other.starts_with(home));
            ensure!(
                !holds_too_much && projects_root.as_ref().is_none_or(|root| !home.starts_with(root)),
                "`agent_home` must be a folder of its own: outside `projects_root`, and holding neither that, the data folder nor your home folder."
            );
        }
        ensure!(
            projects_root.as_deref() != Some(data),
            "`projects_root` must not be the data folder itself."
        );
        let private = [Some(data), agent_home.as_deref(), projects_root.as_deref()];
        let allowed_directories = (written.tools.allowed_directories.iter())
            .map(|path| allowed_directory(real_folder(path, data)?, private, user_home.as_deref()))
            .collect::<Result<BTreeSet<_>>>()?;
        let tools = Allowed {
            filesystem: written.tools.filesystem.unwrap_or(true),
            code_execution: written.tools.code_execution.unwrap_or(true),
            projects: !written.disable.contains(&Part::Projects),
        };
        let listen = written.listen.unwrap_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into());
        let mut environment = env::vars_os().collect();
        let app = Config {
            bucket: written.blobs.bucket(&mut environment)?,
            data: data.into(),
            origin: origin(written.public_url.as_ref(), listen),
            database_url: written.database_url,
            model: written.model,
            providers: workstead_models::providers_from_env(|name| env::var(name).ok()),
            agent_home,
            projects_root,
            worker_folder: None,
            disabled: written
                .disable
                .into_iter()
                .chain((!written.publish.enabled).then_some(Part::Publish))
                .collect(),
            tools,
            allowed_directories,
            sign_in: written.sign_in,
            cluster: temporal.is_some().then_some(ClusterRole::Server),
            run_limits: written.limits.of_runs(temporal.is_some()),
            limits: written.limits,
            executor: written.executor,
            containers: written.container.into(),
            program: env::current_exe().context("Workstead cannot find its own program")?,
            user_home,
            environment,
        };
        let telemetry =
            TelemetrySettings { log: written.log, metrics: written.metrics, traces: written.traces };
        let drain = Duration::from_secs(written.drain_seconds);
        Ok(Self {
            app,
            telemetry,
            drain,
            temporal,
            worker: written.worker,
            listen,
            public_url: written.public_url,
            preview_url: written.preview_url,
        })
    }
}

/// A list, which a variable may also spell as `a,b`.
fn list<'de, D: Deserializer<'de>, T: DeserializeOwned>(written: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of texts")]
    enum Spelling {
        List(Vec<String>),
        Commas(String),
    }
    let items = match Spelling::deserialize(written)? {
        Spelling::List(items) => items,
        Spelling::Commas(text) => text.split_terminator(',').map(|item| item.trim().into()).collect(),
    };
    items.into_iter().map(|item| T::deserialize(item.into_deserializer())).collect()
}

/// Many people's agents can read and write all of it.
fn allowed_directory(
    folder: PathBuf,
    private: [Option<&Path>; 3],
    user_home: Option<&Path>,
) -> Result<PathBuf> {
    let mut others = private.into_iter().flatten().chain(["/proc", "/sys", "/dev"].map(Path::new));
    ensure!(
        !others.any(|other| other.starts_with(&folder) || folder.starts_with(other))
            && user_home.is_none_or(|home| !home.starts_with(&folder)),
        "`tools.allowed_directories` cannot have {}. Name a folder by its full path that is apart from the data folder, `agent_home`, `projects_root` and the system's, and does not hold your home folder.",
        folder.display()
    );
    Ok(folder)
}

/// Makes a folder that a setting names, which may start with `~` or be relative to `base`.
pub fn real_folder(written: &Path, base: &Path) -> Result<PathBuf> {
    let path = base.join(expand_home(written, env::home_dir().as_deref()));
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&path).and_then(|()| path.canonicalize());
    made.with_context(|| format!("The folder {} cannot be made", path.display()))
}

fn explain(error: &figment::Error) -> anyhow::Error {
    let source = error.metadata.as_ref().and_then(|metadata| metadata.source.as_ref());
    let source = source.map_or_else(|| format!("a {PREFIX} variable"), ToString::to_string);
    let Kind::UnknownField(unknown, known) = &error.kind else {
        // A syntax error quotes its line behind a gutter, and that line may hold a password.
        let text = error.kind.to_string().replace("``", "`");
        let lines = text.lines().filter(|line| {
            !line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|')
        });
        let key = if error.path.is_empty() {
            "A setting".into()
        } else {
            format!("`{}`", error.path.join(".").to_lowercase())
        };
        return anyhow!("{key} is wrong in {source}: {}", lines.collect::<Vec<_>>().join("\n"));
    };
    let section =
        error.path.split_last().map(|(_, section)| section.join(".")).filter(|section| !section.is_empty());
    let section = section.map(|section| section + ".").unwrap_or_default();
    let nearest =
        known.iter().min_by_key(|known| strsim::damerau_levenshtein(known, &unknown.to_lowercase()));
    anyhow!(
        "There is no setting `{section}{unknown}`, which {source} names. The nearest is `{section}{}`.",
        nearest.unwrap_or(&"")
    )
}
