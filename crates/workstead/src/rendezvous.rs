//! How a server claims a data folder, and how the command line finds it there.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const LOCK_FILE: &str = "server.lock";
const ADDRESS_FILE: &str = "server.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    /// On a shared volume, the server may be on another machine.
    pub host: String,
    pub socket: SocketAddr,
    /// Where a browser reaches the server.
    pub origin: String,
    pub token: String,
}

impl Address {
    /// The file counts only while its server holds a lock on it. One left by a crash would send the token to
    /// whatever has the port now.
    pub fn find(data: &Path) -> Result<Option<Self>> {
        let file = match File::open(data.join(ADDRESS_FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        match file.try_lock_shared() {
            Ok(()) => Ok(None),
            Err(TryLockError::WouldBlock) => {
                Ok(Some(serde_json::from_str::<Self>(&io::read_to_string(file)?)?)
                    .filter(|it| it.host == host()))
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

pub fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

/// The right to be the server that a data folder's command line calls. Unless it is scaled out, there is no other.
pub struct Claim {
    data: PathBuf,
    _lock: File,
    address: Option<File>,
}

impl Claim {
    /// `None` if another server has it.
    pub fn take(data: &Path) -> Result<Option<Self>> {
        let lock = File::create(data.join(LOCK_FILE))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { data: data.into(), _lock: lock, address: None })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// The file appears whole, locked, and readable by its owner alone.
    pub fn publish(&mut self, address: &Address) -> Result<()> {
        let mut file = NamedTempFile::new_in(&self.data)?;
        file.write_all(&serde_json::to_vec(address)?)?;
        file.as_file().lock()?;
        self.address = Some(file.persist(self.data.join(ADDRESS_FILE))?);
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.data.join(ADDRESS_FILE));
    }
}
