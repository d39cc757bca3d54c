//! A whole database as rows that either kind can read and write: a [`Snapshot`] gives them, a [`Loader`] takes them.

mod loader;
mod snapshot;
mod table;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::{
    loader::Loader,
    snapshot::{Outside, Snapshot},
};
pub use crate::migrate::Schema;

/// Some rows of one table, as a JSON array on each line.
pub struct Rows {
    pub table: String,
    pub lines: Vec<u8>,
}

/// What a database holds, by table.
pub type Sums = BTreeMap<String, Sum>;

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sum {
    pub rows: u64,
    /// The rows' digests added up, as the databases give rows in different orders.
    pub checksum: u128,
}

impl Sum {
    fn add(&mut self, line: &[u8]) {
        let digest = Sha256::digest(line).first_chunk().copied().unwrap_or_default();
        self.rows += 1;
        self.checksum = self.checksum.wrapping_add(u128::from_be_bytes(digest));
    }
}
