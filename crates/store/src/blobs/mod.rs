//! Bytes that events refer to, such as images, named by their content and kept with their chat.

#[cfg(feature = "s3")]
mod bucket;
mod folder;

use std::{fmt, path::PathBuf};

use bytes::Bytes;
use sha2::{Digest, Sha256};
use workstead_core::id::{ChatId, OrgId};

use crate::Result;

/// Where in S3-compatible storage blobs go. The keys are not optional, so none are ever looked for elsewhere.
pub struct Bucket {
    pub name: String,
    pub prefix: String,
    /// Amazon's own if there is none.
    pub endpoint: Option<String>,
    pub region: String,
    pub access_key_id: String,
    pub secret_access_key: String,
    pub session_token: Option<String>,
}

/// One blob among all of an install's. It is spelled `ORGANIZATION/CHAT/ID`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BlobName {
    pub org: OrgId,
    pub chat: ChatId,
    pub id: String,
}

impl BlobName {
    pub fn parse(text: &str) -> Option<Self> {
        let (org, rest) = text.split_once('/')?;
        let (chat, id) = rest.split_once('/')?;
        Self::new(org.parse().ok()?, chat.parse().ok()?, id)
    }

    fn new(org: OrgId, chat: ChatId, id: &str) -> Option<Self> {
        let is_digest =
            id.len() == 2 * Sha256::output_size() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_digest.then(|| Self { org, chat, id: id.into() })
    }
}

impl fmt::Display for BlobName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}/{}", self.org, self.chat, self.id)
    }
}

#[derive(Clone)]
pub struct Blobs(Place);

#[derive(Clone)]
enum Place {
    Folder(folder::Folder),
    #[cfg(feature = "s3")]
    Bucket(bucket::Client),
}

/// Calls the method that both places have.
macro_rules! at {
    ($blobs:ident.$method:ident($($argument:expr),*)) => {
        match &$blobs.0 {
            Place::Folder(folder) => folder.$method($($argument),*).await,
            // Boxed, or its large future would be part of every run's.
            #[cfg(feature = "s3")]
            Place::Bucket(client) => Box::pin(client.$method($($argument),*)).await,
        }
    };
}

impl Blobs {
    pub fn new(root: PathBuf) -> Self {
        Self(Place::Folder(folder::Folder(root)))
    }

    /// It sends nothing yet. The process must have chosen its cryptography for TLS.
    #[cfg(feature = "s3")]
    pub fn in_bucket(bucket: &Bucket) -> Result<Self> {
        Ok(Self(Place::Bucket(bucket::Client::new(bucket)?)))
    }

    #[cfg(not(feature = "s3"))]
    pub fn in_bucket(_: &Bucket) -> Result<Self> {
        Err(crate::Error::Bucket("this build has no S3. Use a release, or build with `--features scale`."))
    }

    /// Returns the blob's id once it would survive a power cut.
    pub async fn put(&self, org: OrgId, chat: ChatId, bytes: Bytes) -> Result<String> {
        let hashed = bytes.clone();
        let id = blocking(move || Ok(hex::encode(Sha256::digest(hashed)))).await?;
        let name = BlobName { org, chat, id };
        at!(self.put(&name, bytes))?;
        Ok(name.id)
    }

    pub async fn get(&self, org: OrgId, chat: ChatId, id: &str) -> Result<Option<Bytes>> {
        let Some(name) = BlobName::new(org, chat, id) else { return Ok(None) };
        at!(self.get(&name))
    }

    /// Gives a new chat all of another's blobs. A folder does not store them twice.
    pub async fn share(&self, org: OrgId, from: ChatId, to: ChatId) -> Result<()> {
        at!(self.share(org, from, to))
    }

    pub async fn remove_all(&self, org: OrgId, chat: ChatId) -> Result<()> {
        at!(self.remove_all(org, chat))
    }

    /// The room that these chats' blobs take, in bytes. None counts as less than `least`.
    pub async fn size(&self, org: OrgId, chats: Vec<ChatId>, least: u64) -> Result<u64> {
        at!(self.size(org, chats, least))
    }

    /// Those of all organizations.
    pub async fn list(&self) -> Result<Vec<BlobName>> {
        at!(self.list())
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(std::io::Error::other)?
}
