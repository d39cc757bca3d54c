//! The `blobs` settings.

use std::ffi::OsString;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use url::Url;
use workstead_store::Bucket;

/// What storage that has no regions expects.
const DEFAULT_REGION: &str = "us-east-1";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenBlobs {
    url: Option<String>,
    endpoint: Option<Url>,
    region: Option<String>,
    access_key_id: Option<String>,
    secret_access_key: Option<String>,
}

impl WrittenBlobs {
    /// Keys that it uses are taken out of `environment`, so that no command inherits them.
    pub fn bucket(self, environment: &mut Vec<(OsString, OsString)>) -> Result<Option<Bucket>> {
        let Some(url) = self.url else {
            ensure!(
                self.endpoint.is_none(),
                "`blobs.endpoint` needs `blobs.url`, such as s3://bucket/prefix."
            );
            return Ok(None);
        };
        let place = url.strip_prefix("s3://").map(|rest| rest.split_once('/').unwrap_or((rest, "")));
        let (name, prefix) = (place
            .filter(|(name, prefix)| is_plain(name) && prefix.split_terminator('/').all(is_plain)))
        .context("`blobs.url` must look like s3://bucket/prefix, in letters, digits, `.`, `-` and `_`.")?;
        ensure!(
            self.endpoint.as_ref().is_none_or(|endpoint| ["http", "https"].contains(&endpoint.scheme())),
            "`blobs.endpoint` must start with https:// or http://."
        );
        let region = self.region.unwrap_or_else(|| DEFAULT_REGION.into());
        ensure!(is_plain(&region), "`blobs.region` must look like {DEFAULT_REGION}.");

        let mut take = |variable: &str| {
            let (_, value) = environment.remove(environment.iter().position(|(name, _)| name == variable)?);
            value.into_string().ok().filter(|value| !value.is_empty())
        };
        let keys = match (self.access_key_id, self.secret_access_key) {
            (None, None) => {
                (take("AWS_ACCESS_KEY_ID"), take("AWS_SECRET_ACCESS_KEY"), take("AWS_SESSION_TOKEN"))
            }
            (id, secret) => (id, secret, None),
        };
        let (Some(access_key_id), Some(secret_access_key), session_token) = keys else {
            bail!(
                "`blobs.url` needs keys. Set both `blobs.access_key_id` and `blobs.secret_access_key`, or both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            );
        };
        // They go into a header.
        ensure!(
            session_token
                .iter()
                .chain([&access_key_id])
                .all(|key| key.bytes().all(|byte| byte.is_ascii_graphic())),
            "The keys for `blobs.url` hold a space or a line end. Remove it."
        );
        let (name, prefix, endpoint) = (name.into(), prefix.into(), self.endpoint.map(Into::into));
        Ok(Some(Bucket { name, prefix, endpoint, region, access_key_id, secret_access_key, session_token }))
    }
}

fn is_plain(word: &str) -> bool {
    !word.trim_matches('.').is_empty()
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
}
