//! Fetches a repository. Git runs in a boundary of its own, whose proxy lets it reach that one host.

use std::{fs, net::SocketAddr, sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use url::Url;
use workstead_core::{record::Caller, skill::MANIFEST};
use workstead_files::{Files, Folder, RelPath, skill::MAX_SOURCE_BYTES};
use workstead_sandbox::{End, Finished, Gate, Grants, Spec};

use super::leftovers::scratch;
use crate::{App, Error, Result, blocking, boundary::is_tenant};

const PATIENCE: Duration = Duration::from_mins(3);
const MAX_URL_BYTES: usize = 2000;
const ARCHIVE: &str = "skills.tar";
/// A branch's name may hold slashes, so each way to part `$WHERE` into a ref and a path is tried.
const SCRIPT: &str = r#"
set -e
export LC_ALL=C no_proxy= NO_PROXY= GIT_ALLOW_PROTOCOL=http:https GIT_LITERAL_PATHSPECS=1
ulimit -f 1000000 2>/dev/null || true
# Git fetches only between repositories of one hash, whatever its own default is.
id=$(git ls-remote -- "$REPOSITORY" HEAD)
id=${id%%[!0-9a-f]*}
[ ${#id} = 64 ] && hash=sha256 || hash=sha1
GIT_DEFAULT_HASH=$hash git init -q --bare repository
cd repository
mkdir -p info
echo '* -export-ignore -export-subst' > info/attributes
ref=${WHERE%%/*} path=${WHERE#*/}
until said=$(git fetch -q --depth 1 -- "$REPOSITORY" "$ref" 2>&1); do
    case $said in *"remote ref"*) ;; *) path= ;; esac
    [ -n "$path" ] || { echo "$said"; exit 1; }
    ref=$ref/${path%%/*} path=${path#*/}
done
git archive -o ../skills.tar FETCH_HEAD -- "${path:-.}"
"#;

struct OneHost {
    host: String,
    port: u16,
    may_be_private: bool,
}

#[async_trait]
impl Gate for OneHost {
    async fn admits(&self, host: &str, _: u16) -> Result<(), String> {
        if host == self.host { Ok(()) } else { Err("the address leads on to it; give the final one".into()) }
    }

    async fn lists(&self, address: SocketAddr) -> bool {
        self.may_be_private && address.port() == self.port
    }
}

impl App {
    /// Gives a tar, and the address without any login.
    pub(super) async fn fetch_repository(&self, caller: &Caller, typed: &str) -> Result<(Bytes, String)> {
        let mut url = address(typed)?;
        let (repository, within) = parted(&url);
        self.shell_availability(caller)
            .map_err(|why| failed(&format!("{why} Download it, and upload that.")))?;
        let all = self.config.skills(caller);
        let scratch = blocking(move || Ok(scratch(&all)?)).await?;
        let [folder, home, assets] = ["work", "home", "assets"].map(|name| scratch.path().join(name));
        fs::create_dir(&folder)?;
        let gate = OneHost {
            host: url.host_str().unwrap_or_default().trim_matches(['[', ']']).into(),
            port: url.port_or_known_default().unwrap_or_default(),
            may_be_private: !is_tenant(caller),
        };
        let spec = Spec {
            folder: folder.clone(),
            original: None,
            home,
            assets,
            skills: None,
            library: None,
            gate: Arc::new(gate),
            grants: Grants::default(),
            limits: self.config.limits.of_commands(is_tenant(caller)),
            tenant: self.tenant(caller).await?,
        };
        let script = format!("REPOSITORY={} WHERE={}{SCRIPT}", quoted(repository.as_str()), quoted(&within));
        let finished = self.boundaries.run(&spec, &script, PATIENCE, &|_| {}).await;
        self.boundaries.end(&folder).await;
        check(finished.map_err(|error| failed(&error.to_string()))?)?;

        let archive = blocking(move || {
            let mut archive = Folder::open(&folder)?.read(&RelPath::new(ARCHIVE)?)?;
            let bytes = archive.read_up_to(MAX_SOURCE_BYTES)?;
            drop(scratch);
            if archive.size > bytes.len() as u64 {
                let most = MAX_SOURCE_BYTES >> 20;
                return Err(failed(&format!(
                    "It holds over {most} MB. Give the skill's own folder, as …/tree/REF/PATH."
                )));
            }
            Ok(bytes)
        });
        let _ = (url.set_username(""), url.set_password(None));
        Ok((archive.await?.into(), url.into()))
    }
}

/// As a browser's address bar, or a "Clone" button, gives it.
fn address(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let spelled = match typed.strip_prefix("git@") {
        Some(rest) => format!("https://{}", rest.replacen(':', "/", 1)),
        None if typed.contains("://") => typed.into(),
        None => format!("https://{typed}"),
    };
    let url = Url::parse(&spelled).ok().filter(|url| {
        ["http", "https"].contains(&url.scheme())
            && typed.len() <= MAX_URL_BYTES
            && !typed.starts_with(['/', '.'])
    });
    let detail = "Give a repository's web address, such as https://github.com/owner/name.";
    let mut url = url.ok_or_else(|| Error::invalid("invalid", detail))?;
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

/// The repository, and the ref and path in it with a slash after each name.
fn parted(url: &Url) -> (Url, String) {
    let names: Vec<_> = url.path().split('/').filter(|name| !name.is_empty()).collect();
    let marker = (2..names.len().saturating_sub(1)).find(|&at| ["tree", "blob"].contains(&names[at]));
    let (own, within) = marker.map_or((&names[..], &["HEAD"][..]), |at| (&names[..at], &names[at + 1..]));
    let mut repository = url.clone();
    repository.set_path(&own.strip_suffix(&["-"]).unwrap_or(own).join("/"));
    let within = within.strip_suffix(&[MANIFEST]).unwrap_or(within).join("/") + "/";
    (repository, percent_encoding::percent_decode_str(&within).decode_utf8_lossy().into())
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn check(Finished { end, output, notes, .. }: Finished) -> Result<()> {
    let blocked = notes.iter().find(|note| note.starts_with("The boundary blocked"));
    Err(failed(&match (end, blocked) {
        (End::Exited(0), _) => return Ok(()),
        (_, Some(note)) => note.clone(),
        (End::TimedOut, _) => "It took too long. Download it, and upload the skill's folder.".into(),
        _ => format!(
            "Git said: {} Check the address. If the repository is private, clone it and add the folder.",
            output.trim().lines().last().unwrap_or_default()
        ),
    }))
}

fn failed(why: &str) -> Error {
    Error::invalid("fetch-failed", format_args!("The repository could not be fetched. {why}"))
}
