//! Says when it was the boundary that made a command fail, going by the command's own errors.

use std::path::{Component, Path, PathBuf};

use crate::boundary::Boundary;
use crate::layout::is_systems;
use crate::{Grants, Mode};

const ACCESS: &str = "under the project's Access tab";
const MAX_NAMED_PATHS: usize = 3;
const DENIALS: [&str; 4] =
    ["permission denied", "operation not permitted", "read-only file system", "resource busy"];
const ABSENCE: &str = "no such file or directory";
const NETWORK_FAILURES: [&str; 6] = [
    "resolve host",
    "name resolution",
    "eai_again",
    "couldn't connect",
    "failed to connect",
    "network is unreachable",
];
const HTTPS_LOGIN_FAILURES: [&str; 3] =
    ["fatal: could not read Username for", "fatal: Authentication failed for", "please run:  gh auth login"];
const SSH_FAILURES: [&str; 3] = [
    "ssh: Could not resolve hostname",
    "ssh: connect to host",
    "Could not open a connection to your authentication agent",
];

pub fn explain(output: &str, boundary: &Boundary, grants: &Grants) -> Vec<String> {
    let (layout, mode, temp) = (&boundary.layout.renamed(), boundary.ready.mode, &*boundary.ready.temp);
    if mode == Mode::Host {
        return Vec::new();
    }
    let (neighbourhood, container) = (layout.neighbourhood(temp), boundary.ready.container.as_ref());
    let is_own = |path: &Path| {
        [temp, "/var/tmp".as_ref(), "/proc".as_ref(), "/dev".as_ref()].iter().any(|own| path.starts_with(own))
            && !neighbourhood.is_some_and(|neighbours| path.starts_with(neighbours))
            || (container.is_some() && is_systems(path))
    };
    let (mut outside, mut denied, mut frozen, mut offline) = (Vec::new(), false, false, false);
    let mut read_only = None;
    for line in output.lines() {
        let lower = line.to_ascii_lowercase();
        let denial = DENIALS.iter().any(|words| lower.contains(words));
        denied |= denial;
        frozen |= denial && (line.contains(".git/hooks") || line.contains("'.git'"));
        offline |= NETWORK_FAILURES.iter().any(|words| lower.contains(words));
        if denial {
            let mut paths =
                paths_in(line, &layout.folder).filter(|path| layout.shows(path) && !layout.can_write(path));
            let granted = |path: PathBuf| {
                grants.folders.iter().find(|one| !one.is_writable && path.starts_with(&one.path))
            };
            read_only = read_only.or(paths.find_map(granted).map(|granted| &granted.path));
        }
        if denial || lower.contains(ABSENCE) {
            let paths = paths_in(line, &layout.folder).filter(|path| !layout.shows(path) && !is_own(path));
            outside.extend(paths.map(|path| path.display().to_string()));
        }
    }
    outside.sort();
    outside.dedup();

    let mut notes: Vec<_> = outside
        .iter()
        .take(MAX_NAMED_PATHS)
        .map(|path| {
            let fix = if layout.is_tenants {
                String::new()
            } else {
                format!(" A person can grant a folder {ACCESS}.")
            };
            format!(
                "{path} lies outside the boundary: commands cannot reach it, whether or not it exists.{fix}"
            )
        })
        .collect();
    notes.extend(read_only.map(|folder| {
        format!("{} is granted for reading only. A person can allow writing {ACCESS}.", folder.display())
    }));
    let missed = |line: &str| {
        let lower = line.to_ascii_lowercase();
        let has_failed = DENIALS.iter().chain([&ABSENCE]).any(|words| lower.contains(words));
        layout.names().map(|(_, name)| name).find(|name| has_failed && line.contains(name))
    };
    if !boundary.has_namespaces()
        && let Some(name) = output.lines().find_map(missed)
    {
        notes.push(format!(
            "On this machine, commands cannot use names such as {name}. Use relative paths, $HOME, $ASSETS and $SKILLS."
        ));
    }
    if frozen {
        notes.push(
            "The boundary keeps .git in its place and its hooks read-only. Only a person can change them."
                .into(),
        );
    }
    if let Some(container) = container.filter(|_| output.contains(": command not found")) {
        notes.push(format!(
            "Commands run in the image {}, which is read-only. Install a program under $HOME, or a person can \
             choose another image {ACCESS}.",
            container.image
        ));
    }
    if mode == Mode::Reduced && (denied || offline) {
        notes.push(
            "This machine allows only the reduced boundary, which has no network, no sockets (not even on \
             localhost) and no /tmp: use $TMPDIR. `workstead doctor` prints the fix."
                .into(),
        );
    }
    notes
}

/// Says which grant a failed login lacks, or why the one that it has did not do.
pub fn logins(output: &str, grants: &Grants) -> Option<String> {
    let has = |words: &[&str]| words.iter().any(|words| output.contains(words));
    if has(&HTTPS_LOGIN_FAILURES) {
        Some(match &grants.github {
            Some((host, _)) => {
                format!("The granted GitHub login is for {host} alone. A person can renew it {ACCESS}.")
            }
            None => format!(
                "Commands have none of a person's logins. A person can grant their GitHub login {ACCESS}."
            ),
        })
    } else if !grants.ssh_agent {
        has(&SSH_FAILURES).then(|| {
            format!("ssh works only once a person grants their SSH agent {ACCESS}. For git, their GitHub login also does.")
        })
    } else {
        has(&["Host key verification failed"]).then(|| {
            "ssh trusts only known hosts. A person can accept this one by connecting once in the project's terminal.".into()
        })
    }
}

fn paths_in<'a>(line: &'a str, folder: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    line.split(|letter: char| letter.is_whitespace() || "'\"`‘’:,()".contains(letter))
        .filter(|word| (word.starts_with('/') && !word.starts_with("//")) || word.starts_with("../"))
        .map(|word| {
            let mut path = folder.to_owned();
            for part in Path::new(word).components() {
                match part {
                    Component::ParentDir => _ = path.pop(),
                    part => path.push(part),
                }
            }
            path
        })
        // A name with a space in it is cut there, and what is left is above the folder.
        .filter(move |path| {
            !folder.as_os_str().as_encoded_bytes().starts_with(path.as_os_str().as_encoded_bytes())
        })
}
