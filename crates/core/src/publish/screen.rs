//! What must not leave, by its name or by what it holds.

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The one hidden name that belongs to a site.
pub const WELL_KNOWN: &str = ".well-known";
/// No key needs more to be recognised, so a file can be read in pieces that overlap by this much.
pub const MAX_KEY_BYTES: usize = 1024;
/// A shorter value, such as `production`, is in many a harmless script.
const MIN_KNOWN_BYTES: usize = 16;

const KEY_NAMES: [&str; 12] = [
    ".aws",
    ".gnupg",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".ssh",
    "credentials.json",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const KEY_EXTENSIONS: [&str; 8] = ["jks", "kdbx", "key", "keystore", "p12", "pem", "pfx", "ppk"];

/// Fewer than memory masks. A site rightly holds keys that are made for browsers, class names such as
/// `sk-fading-circle`, and libraries that spell the first line of a PEM file.
const KEY_SHAPES: &str = r"(?x-u:
      -----BEGIN\ [A-Z\ ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?----- (?: \s | \\[rn] ){1,20}
        (?: [[:alnum:]+/]{40} | Proc-Type: | Version: | Comment: )
    | \b (?: sk-(?:proj|svcacct|admin|ant|or)-[\w-]{40} | sk-[[:alnum:]]{32}
           | (?: [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ ) [[:alnum:]]{20}
           | (?: glpat- | xox[abeprs]- | GOCSPX- | pypi-AgE ) [\w-]{20}
           | (?: hf_ | npm_ | gsk_ | xai- | wst_ | dop_v1_ | shpat_ ) [[:alnum:]]{32}
           | AKIA[A-Z2-7]{16}\b ))";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
#[schema(as = LeftOutReason)]
pub enum Reason {
    #[error("environment file")]
    Environment,
    #[error("git's own files")]
    Git,
    #[error("named like a key")]
    KeyName,
    #[error("holds a key")]
    HoldsKey,
    #[error("hidden")]
    Hidden,
    #[error("installed packages")]
    Packages,
    #[error("a backslash or control character in its name")]
    OddName,
    #[error("a link that leads out")]
    LeadsOut,
    #[error("a link to something that is left out")]
    LeadsToLeftOut,
    #[error("a link that may lead in a circle")]
    Circle,
    #[error("not a file that can be read")]
    Unreadable,
    #[error("attached to a message")]
    Attachment,
}

/// Why a file or folder of this name stays, if it does.
pub fn by_name(name: &str) -> Option<Reason> {
    let lower = name.to_lowercase();
    let extension = lower.rsplit_once('.').map(|(_, extension)| extension);
    Some(match lower.as_str() {
        ".git" => Reason::Git,
        "node_modules" => Reason::Packages,
        name if name.starts_with(".env") || extension == Some("env") => Reason::Environment,
        name if KEY_NAMES.contains(&name) => Reason::KeyName,
        _ if extension.is_some_and(|extension| KEY_EXTENSIONS.contains(&extension)) => Reason::KeyName,
        _ if name.starts_with('.') && name != WELL_KNOWN => Reason::Hidden,
        _ if name.contains(|c: char| c == '\\' || c.is_control()) => Reason::OddName,
        _ => return None,
    })
}

/// [`by_name`] for a path that a person chose. Tools build into folders such as `.output/public`.
pub fn by_choice(path: &str) -> Option<Reason> {
    path.split('/').filter_map(by_name).find(|reason| *reason != Reason::Hidden)
}

/// A granted variable is often just the address of an API. A webhook's has its key in its path.
fn is_plain_address(value: &str) -> bool {
    let address = value.strip_prefix("https://").or_else(|| value.strip_prefix("http://"));
    address.is_some_and(|address| {
        !address.contains(['@', '?']) && address.split('/').skip(1).all(|name| name.len() < MIN_KNOWN_BYTES)
    })
}

/// Finds keys: those of a well-known shape, and those that Workstead has been given.
pub struct Keys(Regex);

impl Keys {
    pub fn new<'a>(known: impl IntoIterator<Item = &'a str>) -> Result<Self, regex::Error> {
        let is_secret = |value: &&str| value.len() >= MIN_KNOWN_BYTES && !is_plain_address(value);
        let known = known.into_iter().map(str::trim).filter(is_secret);
        let known = known.map(|value| regex::escape(&value[..value.floor_char_boundary(MAX_KEY_BYTES)]));
        Regex::new(&known.chain([KEY_SHAPES.into()]).collect::<Vec<_>>().join("|")).map(Self)
    }

    pub fn are_in(&self, bytes: &[u8]) -> bool {
        self.0.is_match(bytes)
    }
}
