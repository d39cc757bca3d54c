//! Copying an install's records to PostgreSQL, and its blobs to a bucket.

use futures::TryStreamExt;
use workstead_store::{
    Blobs, Location,
    dump::{Loader, Snapshot},
};

use super::{BLOBS_AT_ONCE, Summary, all_blobs};
use crate::{Config, Error, Result, blobs};

/// Nothing may be writing to the install. All is read back before the one commit, so after a failure the database
/// is still empty and this can be run again.
pub async fn migrate(config: &Config, url: &str) -> Result<Summary> {
    let snapshot = Snapshot::open(Location::Sqlite(&config.sqlite_file())).await?;
    let mut loader = Loader::open(Location::Postgres(url), &snapshot.schema).await?;
    let blobs = match &config.bucket {
        Some(bucket) => {
            copy(&blobs::open(&config.data, None)?, &blobs::open(&config.data, Some(bucket))?).await?
        }
        None => 0,
    };
    let tables = snapshot.read(async |rows| loader.add(&rows).await).await?;
    loader.verify(&tables).await?;
    loader.commit().await?;
    Ok(Summary { tables, blobs, ..Summary::default() })
}

async fn copy(from: &Blobs, to: &Blobs) -> Result<u64> {
    let copies = all_blobs(from).await?.map_ok(|(name, bytes)| async move {
        to.put(name.org, name.chat, bytes.clone()).await?;
        if to.get(name.org, name.chat, &name.id).await? == Some(bytes) {
            return Ok(());
        }
        Err(Error::internal(format_args!("The blob {name} is damaged, in the data folder or in its copy.")))
    });
    copies.try_buffer_unordered(BLOBS_AT_ONCE).try_fold(0, |count, ()| async move { Ok(count + 1) }).await
}
