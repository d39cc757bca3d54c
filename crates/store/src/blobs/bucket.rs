//! Blobs in S3-compatible storage.

use std::{collections::HashSet, future::ready, time::Duration};

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt};
use object_store::{
    ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder},
    path::Path,
};
use workstead_core::id::{ChatId, OrgId};

use super::{BlobName, Bucket};
use crate::{Error, Result};

const COPIES_AT_ONCE: usize = 8;
const RETRIES: usize = 5;
/// No try begins after this long, as a person may be waiting.
const RETRY_FOR: Duration = Duration::from_secs(15);
/// For one request, which may carry the largest attachment over a slow line.
const PATIENCE: Duration = Duration::from_mins(2);

#[derive(Clone)]
pub(super) struct Client {
    s3: AmazonS3,
    prefix: Path,
}

impl Client {
    pub fn new(bucket: &Bucket) -> Result<Self> {
        let is_plain = bucket.endpoint.as_ref().is_some_and(|endpoint| endpoint.starts_with("http://"));
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(&bucket.name)
            .with_region(&bucket.region)
            // With no keys, the library would ask the cloud's metadata address for some.
            .with_access_key_id(&bucket.access_key_id)
            .with_secret_access_key(&bucket.secret_access_key)
            .with_client_options(ClientOptions::new().with_allow_http(is_plain).with_timeout(PATIENCE))
            .with_retry(RetryConfig {
                max_retries: RETRIES,
                retry_timeout: RETRY_FOR,
                ..RetryConfig::default()
            });
        if let Some(endpoint) = &bucket.endpoint {
            builder = builder.with_endpoint(endpoint);
        }
        if let Some(token) = &bucket.session_token {
            builder = builder.with_token(token);
        }
        Ok(Self {
            s3: builder.build()?,
            prefix: Path::parse(&bucket.prefix).map_err(object_store::Error::from)?,
        })
    }

    pub async fn put(&self, name: &BlobName, bytes: Bytes) -> Result<()> {
        self.s3.put(&self.path(name), bytes.into()).await?;
        Ok(())
    }

    pub async fn get(&self, name: &BlobName) -> Result<Option<Bytes>> {
        match self.s3.get(&self.path(name)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(found?.bytes().await?)),
        }
    }

    pub async fn share(&self, org: OrgId, from: ChatId, to: ChatId) -> Result<()> {
        let copy = async |(name, _): (BlobName, u64)| {
            self.s3.copy(&self.path(&name), &self.path(&BlobName { chat: to, ..name })).await
        };
        Ok(self.below(&self.of_chat(org, from)).try_for_each_concurrent(COPIES_AT_ONCE, copy).await?)
    }

    pub async fn remove_all(&self, org: OrgId, chat: ChatId) -> Result<()> {
        let paths = self.s3.list(Some(&self.of_chat(org, chat))).map_ok(|object| object.location);
        Ok(self.s3.delete_stream(paths.boxed()).try_for_each(|_| ready(Ok(()))).await?)
    }

    /// One listing of the organization's, since most chats have none and each would take a request.
    pub async fn size(&self, org: OrgId, chats: Vec<ChatId>, least: u64) -> Result<u64> {
        let chats: HashSet<_> = chats.into_iter().collect();
        let ours = self.below(&self.of_org(org)).try_filter(|(name, _)| ready(chats.contains(&name.chat)));
        Ok(ours.try_fold(0, |sum, (_, size)| ready(Ok(sum + size.max(least)))).await?)
    }

    pub async fn list(&self) -> Result<Vec<BlobName>> {
        Ok(self.below(&self.prefix).map_ok(|(name, _)| name).try_collect().await?)
    }

    /// With their sizes. Whatever else the bucket holds is passed over.
    fn below(&self, path: &Path) -> impl Stream<Item = object_store::Result<(BlobName, u64)>> + use<> {
        let prefix = self.prefix.clone();
        self.s3.list(Some(path)).try_filter_map(move |object| {
            let rest = object.location.prefix_match(&prefix).map(Path::from_iter);
            ready(Ok(rest.and_then(|rest| BlobName::parse(rest.as_ref())).map(|name| (name, object.size))))
        })
    }

    fn of_org(&self, org: OrgId) -> Path {
        self.prefix.clone().join(org.to_string())
    }

    fn of_chat(&self, org: OrgId, chat: ChatId) -> Path {
        self.of_org(org).join(chat.to_string())
    }

    fn path(&self, name: &BlobName) -> Path {
        self.of_chat(name.org, name.chat).join(name.id.as_str())
    }
}

impl From<object_store::Error> for Error {
    /// Any member may be shown it, so it quotes neither the address nor the answer, which can name the key.
    fn from(error: object_store::Error) -> Self {
        let said = error.to_string();
        let has = |codes: &[&str]| codes.iter().any(|code| said.contains(code));
        // The library sorts the errors of a listing no further.
        let why = if has(&["401 Unauthorized", "403 Forbidden"]) {
            "it refuses the keys. Check them, their rights and `blobs.region`."
        } else if has(&["404 Not Found"]) {
            "it has no such bucket. Make it, or correct `blobs.url`."
        } else {
            "it cannot be reached, or does not answer as S3 does. Check `blobs.endpoint` and `blobs.region`."
        };
        Self::Bucket(why)
    }
}
