//! What must never reach an entry, since none can be deleted.

use secrecy::{ExposeSecret, SecretString};
use workstead_core::{
    memory::text,
    record::{Caller, Owner},
};
use workstead_sandbox::{Grants, Masker};

use crate::{App, Result};

/// A local server's key is often a mere word, such as `ollama`.
const MIN_KEY_BYTES: usize = 8;

#[derive(Clone)]
pub(crate) struct Secrets {
    pub grants: Vec<Grants>,
    keys: Masker,
}

impl App {
    pub(crate) async fn secrets(&self, caller: &Caller, owners: &[Owner]) -> Result<Secrets> {
        let mut grants = Vec::new();
        for &owner in owners {
            grants.push(self.grants(caller, owner).await?);
        }
        let mut keys = self.provider_keys(caller.org).await?;
        keys.extend(self.connector_secrets(caller).await?);
        let keys = keys.iter().map(SecretString::expose_secret).filter(|key| key.len() >= MIN_KEY_BYTES);
        Ok(Secrets { grants, keys: Masker::new(keys) })
    }
}

impl Secrets {
    /// Known values are looked for twice, as dropping what is invisible can both break and join them.
    pub fn mask(&self, text: &str) -> String {
        text::mask_shapes(&self.mask_known(&text::visible(&self.mask_known(text))))
    }

    pub fn entry_text(&self, typed: &str) -> Result<String, text::BadText> {
        text::check(&text::visible(typed))?;
        Ok(self.mask(typed))
    }

    /// A model's cues, of which those that do not fit are dropped.
    pub fn fitting_cues(&self, cues: Option<&[String]>) -> String {
        text::fitting_cues(&self.mask(&cues.unwrap_or_default().join("\n")))
    }

    pub fn mask_known(&self, text: &str) -> String {
        let text = self.keys.clone().whole(text).into_owned();
        self.grants.iter().fold(text, |text, grants| grants.mask(&text).into_owned())
    }
}
