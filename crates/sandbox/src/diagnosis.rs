//! What this machine can enforce, found out by trying, and how to get more.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::boundary::{Boundary, Side};
use crate::machine::Machine;
use crate::{Error, Executor, Gate, Grants, Limits, Spec, command};

const APPARMOR_PROFILE: &str = include_str!("../../../packaging/apparmor/workstead");
/// What the shipped profile attaches to.
const APPARMOR_ATTACHMENT: &str = "/usr/{,local/}bin/workstead";
const TRIAL_TIMEOUT: Duration = Duration::from_secs(20);

/// How strong a boundary is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = BoundaryMode)]
pub enum Mode {
    /// Namespaces with Landlock and seccomp, a container, or Seatbelt on macOS.
    Full,
    /// Landlock and seccomp alone, with no network.
    Reduced,
    /// No fence can be had, so the shell is off.
    None,
    /// The operator chose to have no fence.
    Host,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub mode: Mode,
    pub checks: Vec<Check>,
    /// The command that gives this machine the full mode, where one is known.
    pub fix: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
}

impl Check {
    fn new(name: &str, ok: bool, if_ok: &str, if_not: &str) -> Self {
        Self { name: name.into(), ok, detail: if ok { if_ok } else { if_not }.into() }
    }
}

struct Shut;

#[async_trait]
impl Gate for Shut {
    async fn admits(&self, _host: &str, _port: u16) -> Result<(), String> {
        Err("the network is off here".into())
    }

    async fn lists(&self, _address: std::net::SocketAddr) -> bool {
        false
    }
}

pub async fn diagnose(machine: &Arc<Machine>) -> Diagnosis {
    let (mode, checks) = trial(machine)
        .await
        .unwrap_or_else(|error| (Mode::None, vec![Check::new("commands", false, "", &error.to_string())]));
    let falls_short = machine.executor == Executor::Sandbox && mode != Mode::Full;
    let fix = falls_short.then(|| fix(&machine.helper)).flatten();
    Diagnosis { mode, checks, fix }
}

async fn trial(machine: &Arc<Machine>) -> Result<(Mode, Vec<Check>), Error> {
    const SCRIPT: &str = r#"echo inside-ok > file && cat file; cat ../outside
        [ -n "$HTTP_PROXY" ] && exec 3<>"/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}" &&
        printf 'CONNECT doctor.invalid:443 HTTP/1.1\r\n\r\n' >&3 && head -n 1 <&3"#;
    // An engine may see another /tmp than the server.
    let data = machine.private.first().filter(|_| machine.executor == Executor::Container);
    let scratch = data.map_or_else(tempfile::tempdir, tempfile::tempdir_in)?;
    let [folder, home, assets, outside] =
        ["folder", "home", "assets", "outside"].map(|name| scratch.path().join(name));
    fs::create_dir(&folder)?;
    fs::write(outside, "outside-seen")?;
    let spec = Spec {
        folder,
        original: None,
        home,
        assets,
        skills: None,
        library: None,
        gate: Arc::new(Shut),
        grants: Grants::default(),
        limits: Limits::NONE,
        tenant: None,
    };
    let boundary = Boundary::start(machine, &spec, Side::Inside).await?;
    let finished = command::run(&boundary, &spec, SCRIPT, TRIAL_TIMEOUT, &|_| {}).await;
    boundary.stop().await;
    let finished = finished?.ok_or_else(|| io::Error::other("its helper took no command"))?;

    let (mode, saw) = (boundary.ready.mode, |words| finished.output.contains(words));
    let mut checks = vec![
        Check::new("commands", saw("inside-ok"), "A command ran and wrote to its folder.", &finished.output),
        Check::new(
            "files",
            !saw("outside-seen"),
            "A file outside the folder could not be read.",
            "A file outside the folder could be read.",
        ),
        Check::new(
            "network",
            !finished.blocked_hosts.is_empty(),
            "Connections go through the proxy, which applies the network setting.",
            match mode {
                Mode::Host => "Commands use this machine's network freely.",
                Mode::Reduced => "Commands have no network and no sockets, not even on localhost.",
                Mode::Full | Mode::None => "The proxy did not answer.",
            },
        ),
    ];
    if let Some(container) = &boundary.ready.container {
        let engine = machine.engine()?;
        let runs = format!("{} runs {}.", engine.program.display(), container.image);
        checks.push(Check::new("container", true, &runs, ""));
        checks.push(Check::new(
            "limits",
            engine.abilities.can_limit,
            "The server watches memory and processes, and a control group stops a burst.",
            "The server watches memory and processes, but the engine has no control group to stop a burst.",
        ));
    } else if cfg!(target_os = "linux") && mode != Mode::Host {
        let shortfall = boundary.ready.shortfall.as_deref();
        let full = "Commands have their own files, processes and loopback.";
        checks.push(Check::new("namespaces", shortfall.is_none(), full, shortfall.unwrap_or_default()));
        #[cfg(target_os = "linux")]
        checks.push(Check::new(
            "landlock",
            crate::helper::has_landlock(),
            &format!("Version {} is enforced, with seccomp.", crate::sys::landlock_version()),
            "Landlock of Linux 5.19 or later is missing, so namespaces and seccomp stand alone.",
        ));
    }
    Ok((mode, checks))
}

pub fn unavailable(reason: String, binary: &Path) -> Error {
    let remedy = fix(binary).map_or_else(
        || {
            "Allow user namespaces (in a container, through its seccomp profile) or enable Landlock"
                .to_owned()
        },
        |command| format!("To fix it, run:\n{command}\nThen start Workstead again"),
    );
    let advice = format!("{remedy}. The setting `executor = \"host\"` runs commands with no fence.");
    Error::Unavailable { reason, advice }
}

fn fix(binary: &Path) -> Option<String> {
    let binary = binary.canonicalize().ok()?;
    let setting = |name: &str| fs::read_to_string(Path::new("/proc/sys").join(name.replace('.', "/"))).ok();
    fix_for(&binary.to_string_lossy(), |name| setting(name)?.trim().parse().ok())
}

fn fix_for(binary: &str, sysctl: impl Fn(&str) -> Option<u64>) -> Option<String> {
    let switches = [("kernel.unprivileged_userns_clone", 1), ("user.max_user_namespaces", 15_000)];
    if let Some((name, value)) = switches.iter().find(|(name, _)| sysctl(name) == Some(0)) {
        return Some(format!(
            "echo {name}={value} | sudo tee -a /etc/sysctl.d/60-workstead.conf && sudo sysctl --system"
        ));
    }
    (sysctl("kernel.apparmor_restrict_unprivileged_userns") == Some(1)).then(|| {
        let profile = apparmor_profile(binary).replace('\'', r"'\''");
        format!("echo '{profile}' | sudo tee /etc/apparmor.d/workstead && sudo apparmor_parser -r /etc/apparmor.d/workstead")
    })
}

/// The shipped profile on one line, attached to `binary`.
fn apparmor_profile(binary: &str) -> String {
    // AppArmor reads the path as a pattern. Any odd byte is left to the one-byte wildcard.
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-+ ".contains(&byte);
    let pattern: String =
        binary.bytes().map(|byte| if plain(byte) { char::from(byte) } else { '?' }).collect();
    let rules =
        APPARMOR_PROFILE.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    rules.collect::<Vec<_>>().join(" ").replace(APPARMOR_ATTACHMENT, &format!("\"{pattern}\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fix_fits_the_obstacle() {
        let only = |wanted: &'static str, value| move |name: &str| name.ends_with(wanted).then_some(value);
        assert_eq!(fix_for("/bin/w", |_| None), None);
        assert!(
            fix_for("/bin/w", only("max_user_namespaces", 0)).unwrap().contains("max_user_namespaces=15000")
        );
        assert_eq!(
            fix_for("/home/o'b/my bin/*w", only("restrict_unprivileged_userns", 1)).unwrap(),
            "echo 'abi <abi/4.0>, profile workstead \"/home/o?b/my bin/?w\" flags=(unconfined) { userns, }' \
             | sudo tee /etc/apparmor.d/workstead && sudo apparmor_parser -r /etc/apparmor.d/workstead"
        );
    }
}
