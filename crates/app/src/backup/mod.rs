//! Copying a whole install: into a backup, out of one, and from SQLite to PostgreSQL.
//!
//! These are the operator's, who needs no caller and no [`App`](crate::App): they work on the settings alone, so
//! reading an install never upgrades it. They block, and belong in a process that does nothing else.

mod folders;
mod make;
mod migrate;
mod restore;

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use workstead_store::{
    BlobName, Blobs,
    dump::{Schema, Sums},
};

pub use self::{
    folders::{OLD_SETTINGS, SETTINGS},
    make::make,
    migrate::migrate,
    restore::restore,
};
use crate::Result;

/// Raised when an earlier version could no longer read a backup.
const FORMAT: u32 = 1;
/// What a backup holds, in this order. The folders come before the summary.
const MANIFEST: &str = "manifest.json";
const DATABASE: &str = "database";
const BLOBS: &str = "blobs";
const SUMMARY: &str = "summary.json";

const BLOBS_AT_ONCE: usize = 8;

/// What a restore must know before it begins.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    format: u32,
    workstead: String,
    made_at: Timestamp,
    schema: Schema,
    /// Which of `agent_home` and `projects_root` were set.
    folders: Vec<String>,
}

/// What has been copied.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub tables: Sums,
    pub blobs: u64,
    pub files: u64,
    pub left_out: Vec<LeftOut>,
}

#[derive(Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub why: String,
}

/// Those that are still there when their turn comes.
async fn all_blobs(blobs: &Blobs) -> Result<impl Stream<Item = Result<(BlobName, Bytes)>>> {
    let read = stream::iter(blobs.list().await?).map(move |name| async move {
        Ok(blobs.get(name.org, name.chat, &name.id).await?.map(|bytes| (name, bytes)))
    });
    Ok(read.buffered(BLOBS_AT_ONCE).try_filter_map(|found| async { Ok(found) }))
}
