//! What a person has granted a boundary, beyond its working folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::Image;
use crate::environment::Variables;
use crate::mask::Masker;

const GITHUB: &str = "github.com";

/// What a person has granted, beyond the working folder.
#[derive(Clone, Default)]
pub struct Grants {
    /// Their values are masked in output.
    pub variables: BTreeMap<String, SecretString>,
    pub folders: Vec<GrantedFolder>,
    /// A token that `gh` and `git` use for this host.
    pub github: Option<(String, SecretString)>,
    /// The SSH agent of the account that the server runs as.
    pub ssh_agent: bool,
    /// Where commands run in containers, this one in place of the default.
    pub image: Option<Image>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrantedFolder {
    /// Its real path, at which commands see it.
    pub path: PathBuf,
    pub is_writable: bool,
}

impl Grants {
    /// `text` with `[masked]` in place of the variables' values and the token.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.masker().whole(text)
    }

    /// Has `gh` and `git` log in to the granted host with the token, which no file ever holds. It returns
    /// the settings that git needs for that.
    pub(crate) fn log_in(&self, variables: &mut Variables) -> Vec<(String, String)> {
        let Some((host, token)) = &self.github else { return Vec::new() };
        let is_hosted = host == GITHUB || host.ends_with(".ghe.com");
        let holder = if is_hosted { "GH_TOKEN" } else { "GH_ENTERPRISE_TOKEN" };
        variables.insert(holder.into(), token.expose_secret().into());
        variables.extend((host != GITHUB).then(|| ("GH_HOST".into(), host.clone())));

        let helper = format!("credential.https://{host}.helper");
        let answer = format!(r#"!f() {{ printf 'username=x-access-token\npassword=%s\n' "${holder}"; }}; f"#);
        // The empty value turns other helpers off, which might store the token.
        let mut settings = vec![(helper.clone(), String::new()), (helper, answer)];
        if !self.ssh_agent {
            let remotes = [format!("git@{host}:"), format!("ssh://git@{host}/")];
            settings.extend(remotes.map(|remote| (format!("url.https://{host}/.insteadOf"), remote)));
        }
        settings
    }

    pub(crate) fn masker(&self) -> Masker {
        let token = self.github.iter().map(|(_, token)| token);
        Masker::new(self.variables.values().chain(token).map(ExposeSecret::expose_secret))
    }
}
