//! Says when it was the boundary that made a command fail, going by the command's own errors.

use std::path::{Component, Path, PathBuf};

use crate::Mode;
use crate::layout::Layout;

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

pub fn explain(output: &str, layout: &Layout, mode: Mode, temp: &Path) -> Vec<String> {
    if mode == Mode::Host {
        return Vec::new();
    }
    let neighbourhood = layout.neighbourhood(temp);
    let is_own = |path: &Path| {
        [temp, "/var/tmp".as_ref(), "/proc".as_ref(), "/dev".as_ref()].iter().any(|own| path.starts_with(own))
            && !neighbourhood.is_some_and(|neighbours| path.starts_with(neighbours))
    };
    let (mut outside, mut denied, mut frozen, mut offline) = (Vec::new(), false, false, false);
    for line in output.lines() {
        let lower = line.to_ascii_lowercase();
        let denial = DENIALS.iter().any(|words| lower.contains(words));
        denied |= denial;
        frozen |= denial && (line.contains(".git/hooks") || line.contains("'.git'"));
        offline |= NETWORK_FAILURES.iter().any(|words| lower.contains(words));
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
            format!("{path} lies outside the boundary: commands cannot reach it, whether or not it exists.")
        })
        .collect();
    if frozen {
        notes.push(
            "The boundary keeps .git in its place and its hooks read-only. Only a person can change them."
                .into(),
        );
    }
    if mode == Mode::Reduced && (denied || offline) {
        notes.push(
            "This machine allows only the reduced boundary, which has no network, no sockets (not even on \
             localhost) and no /tmp: use $TMPDIR. `workstead doctor` prints the fix."
                .into(),
        );
    } else if cfg!(target_os = "macos") && denied && output.contains("listen") {
        notes.push(
            "On macOS a boundary has no loopback of its own, so commands cannot listen on a port.".into(),
        );
    } else if offline && output.contains("ssh:") {
        notes.push(
            "The only way out of the boundary is the proxy in $HTTPS_PROXY, which ssh does not use.".into(),
        );
    }
    notes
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
