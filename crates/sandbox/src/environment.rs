//! The variables that a command gets: an allow-list of the server's, and the boundary's own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use secrecy::ExposeSecret;

use crate::layout::{Layout, is_systems};
use crate::toolchains::Toolchains;
use crate::wire::Kind;
use crate::{Grants, Mode};

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Passed as they are, as is every `LC_*`.
const LOCALE: &str = "LANG LANGUAGE TZ";
/// The same, but not into a container.
const SETTINGS: &str = "PATH USER LOGNAME RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL \
    PYENV_VERSION RBENV_VERSION GOTOOLCHAIN DEVELOPER_DIR SDKROOT";
/// Passed unless they hold a login.
const REGISTRIES: &str = "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX \
    NPM_CONFIG_REGISTRY npm_config_registry COREPACK_NPM_REGISTRY GOPROXY";
/// Passed, and the files that they name are shown, but not in a container.
const CERTIFICATES: &str = "SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO \
    REQUESTS_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS CARGO_HTTP_CAINFO AWS_CA_BUNDLE";
const PROXIES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy";
const PROXY_EXCEPTIONS: &str = "NO_PROXY no_proxy";
/// How the variables begin that a container engine is given.
const ENGINES: [&str; 7] = ["HOME", "USER", "TMPDIR", "XDG_", "DBUS_", "DOCKER_", "CONTAINER"];
/// An image points these into itself, where nothing can be written. Without them, the tools use `HOME`.
const CACHES: &str = "CARGO_HOME GOPATH GEM_HOME";

/// Set by the boundary, which would not work as it says with other values.
const OWN: &str = "PATH HOME ASSETS LIBRARY SKILLS TMPDIR SHELL NODE_USE_ENV_PROXY SSH_AUTH_SOCK";
const OWN_PREFIXES: [&str; 3] = ["GIT_CONFIG", "BASH_FUNC_", "WORKSTEAD_"];

/// An hour, in each tool's unit: a connection may wait that long for a person.
const PATIENT: [(&str, &str); 5] = [
    ("NPM_CONFIG_FETCH_TIMEOUT", "3600000"),
    ("PIP_TIMEOUT", "3600"),
    ("UV_HTTP_TIMEOUT", "3600"),
    ("UV_HTTP_CONNECT_TIMEOUT", "3600"),
    ("CARGO_HTTP_TIMEOUT", "3600"),
];

const INTERACTIVE: [(&str, &str); 4] = [
    ("TERM", "xterm-256color"),
    ("COLORTERM", "truecolor"),
    ("PS1", r"\W $ "),
    ("BASH_SILENCE_DEPRECATION_WARNING", "1"),
];
/// For a terminal on a server that has no locale: without one, Bash garbles what is typed.
const UTF_8: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

/// Nobody is there to answer a prompt, close an editor or page.
const UNATTENDED: [(&str, &str); 10] = [
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("EDITOR", "false"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PIP_NO_INPUT", "1"),
    ("PYTHONUNBUFFERED", "1"),
    ("DEBIAN_FRONTEND", "noninteractive"),
];

/// A check for updates would ask for the network on behalf of a command that does not need it.
const NO_UPDATE_CHECKS: [(&str, &str); 2] =
    [("PIP_DISABLE_PIP_VERSION_CHECK", "1"), ("NPM_CONFIG_UPDATE_NOTIFIER", "false")];

pub type Variables = BTreeMap<String, String>;

/// Whether the boundary sets this variable itself, so that a grant may not.
pub fn is_reserved_variable(name: &str) -> bool {
    [OWN, PROXIES, PROXY_EXCEPTIONS].iter().any(|names| is_among(name, names))
        || OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}

/// Settings that overrule git's files.
pub fn configure_git(variables: &mut Variables, settings: Vec<(String, String)>) {
    variables.extend((!settings.is_empty()).then(|| ("GIT_CONFIG_COUNT".into(), settings.len().to_string())));
    for (number, (key, value)) in settings.into_iter().enumerate() {
        variables.insert(format!("GIT_CONFIG_KEY_{number}"), key);
        variables.insert(format!("GIT_CONFIG_VALUE_{number}"), value);
    }
}

/// Adds to a boundary's variables those that may differ from one job to the next.
pub fn for_job(mut variables: Variables, kind: Kind, grants: &Grants) -> Variables {
    let manners: &[_] = if kind == Kind::Terminal {
        variables.entry("LANG".into()).or_insert_with(|| UTF_8.into());
        &INTERACTIVE
    } else {
        &UNATTENDED
    };
    variables.extend(manners.iter().map(|&(name, value)| (name.into(), value.into())));
    let granted = grants.variables.iter().filter(|(name, _)| !is_reserved_variable(name));
    variables.extend(granted.map(|(name, value)| (name.clone(), value.expose_secret().into())));
    variables
}

/// The server's environment, or an image's.
pub struct Environment(Variables);

impl From<Environment> for Variables {
    fn from(environment: Environment) -> Self {
        environment.0
    }
}

impl Environment {
    pub fn new(variables: &[(OsString, OsString)]) -> Self {
        let text =
            |(name, value): &(OsString, OsString)| Some((name.to_str()?.into(), value.to_str()?.into()));
        let mut variables: BTreeMap<String, String> = variables.iter().filter_map(text).collect();
        variables.entry("PATH".into()).or_insert_with(|| DEFAULT_PATH.into());
        Self(variables)
    }

    /// The absolute paths that a variable lists.
    pub fn paths(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.0.get(name).into_iter().flat_map(std::env::split_paths).filter(|path| path.is_absolute())
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.paths(name).next()
    }

    pub fn search_path(&self) -> &str {
        &self.0["PATH"]
    }

    pub fn certificates(&self) -> impl Iterator<Item = PathBuf> {
        CERTIFICATES.split_whitespace().flat_map(|name| self.paths(name))
    }

    pub fn program(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        self.paths("PATH").map(|folder| folder.join(&name)).find(|program| program.is_file())
    }

    /// Bash, or the system's shell where there is none.
    pub fn shell(&self) -> PathBuf {
        let usual = ["/bin/bash", "/usr/bin/bash"].into_iter().map(PathBuf::from).find(|bash| bash.is_file());
        usual.or_else(|| self.program("bash")).unwrap_or_else(|| "/bin/sh".into())
    }

    /// An engine runs outside any fence, so it finds no program in a folder that may be some project's.
    pub fn for_engine(&self) -> Self {
        let mut variables = self.0.clone();
        variables.retain(|name, _| ENGINES.iter().any(|start| name.starts_with(start)));
        let folders = self.paths("PATH").filter(|folder| is_systems(folder));
        let folders =
            folders.map(|folder| folder.to_string_lossy().into_owned()).chain([DEFAULT_PATH.into()]);
        variables.insert("PATH".into(), folders.collect::<Vec<_>>().join(":"));
        Self(variables)
    }

    /// All of the account's own, without Workstead's settings and the providers' keys.
    pub fn for_outside(&self, layout: &Layout) -> Variables {
        let mut variables = self.0.clone();
        variables.retain(|name, _| !name.starts_with("WORKSTEAD_") && !name.ends_with("_API_KEY"));
        variables.insert("ASSETS".into(), layout.assets.to_string_lossy().into());
        variables.extend(layout.skills.iter().map(|path| ("SKILLS".into(), path.to_string_lossy().into())));
        variables
    }

    pub fn for_commands(&self, inside: &Inside) -> Variables {
        let mut variables = self.0.clone();
        variables.retain(|name, value| {
            let among = |names: &str| is_among(name, names);
            let own_proxy = inside.mode == Mode::Host && (among(PROXIES) || among(PROXY_EXCEPTIONS));
            let address = (among(REGISTRIES) || own_proxy) && !value.contains(['@', '?']);
            let machines = inside.image.is_none() && (among(SETTINGS) || among(CERTIFICATES));
            (name.starts_with("LC_") || among(LOCALE) || machines || address)
                && !inside.toolchains.withholds(value)
        });
        // An engine adds the proxies of its own settings, which may hold a login.
        let is_kept = |name: &str| !is_among(name, CACHES) && !name.to_ascii_lowercase().ends_with("_proxy");
        variables.extend(inside.image.cloned().into_iter().flatten().filter(|(name, _)| is_kept(name)));
        let mut set = |name: &str, value: &str| variables.insert(name.into(), value.into());
        for (name, value) in NO_UPDATE_CHECKS {
            set(name, value);
        }
        let own = [
            ("HOME", inside.layout.home.as_path()),
            ("ASSETS", &inside.layout.assets),
            ("TMPDIR", inside.temp),
            ("SHELL", inside.shell),
        ];
        let toolchains = inside.toolchains.variables.iter().map(|(name, path)| (*name, path.as_path()));
        let skills = inside.layout.skills.as_deref().map(|path| ("SKILLS", path));
        for (name, path) in toolchains.chain(own).chain(skills) {
            set(name, &path.to_string_lossy());
        }
        // What `pip install --user` and `cargo install` put in the private home can be run by name.
        let home = inside.layout.home.display();
        let path = inside.image.and_then(|image| image.get("PATH")).unwrap_or(&inside.toolchains.path);
        set("PATH", &format!("{path}:{home}/.local/bin:{home}/.cargo/bin"));
        if inside.mode != Mode::Host
            && inside.toolchains.variables.iter().any(|(name, _)| *name == "PYENV_ROOT")
        {
            // After each install pyenv's pip rewrites the shims, and fails if they are read-only.
            set("BASH_FUNC_pyenv-rehash%%", "() { :; }");
        }
        if inside.mode != Mode::Host && (inside.image.is_some() || rustix::process::geteuid().is_root()) {
            // As root, tar restores owners, which takes a capability that no command has.
            set("TAR_OPTIONS", "--no-same-owner");
        }
        if let Some(port) = inside.proxy_port {
            for name in PROXIES.split_whitespace() {
                let scheme = if name.eq_ignore_ascii_case("ALL_PROXY") { "socks5h" } else { "http" };
                set(name, &format!("{scheme}://127.0.0.1:{port}"));
            }
            for name in PROXY_EXCEPTIONS.split_whitespace() {
                set(name, "localhost,127.0.0.1,::1,0.0.0.0");
            }
            set("NODE_USE_ENV_PROXY", "1");
            for (name, value) in PATIENT {
                set(name, value);
            }
        }
        variables
    }
}

/// The facts of a started boundary that its commands are told.
pub struct Inside<'a> {
    pub mode: Mode,
    pub layout: &'a Layout,
    pub toolchains: &'a Toolchains,
    /// Those that a container starts with.
    pub image: Option<&'a Variables>,
    pub shell: &'a Path,
    pub temp: &'a Path,
    pub proxy_port: Option<u16>,
}
