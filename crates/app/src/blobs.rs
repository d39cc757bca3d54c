//! Where the install's blobs lie.

use std::path::Path;

use workstead_store::{Blobs, Bucket};

use crate::Result;

/// In the data folder.
pub(crate) const FOLDER: &str = "blobs";

pub(crate) fn open(data: &Path, bucket: Option<&Bucket>) -> Result<Blobs> {
    let Some(bucket) = bucket else { return Ok(Blobs::new(data.join(FOLDER))) };
    // This fails only if the process has chosen its cryptography already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, which no storage requires")]
    drop(rustls::crypto::ring::default_provider().install_default());
    Ok(Blobs::in_bucket(bucket)?)
}
