//! Which processes of this machine are alive. Each holds a lock on a file of its own, which the kernel
//! releases however the process ends, so there is no heartbeat to wait out.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;
use uuid::Uuid;
use workstead_core::id::ProcessId;

/// The length of a file whose process hands no run to workers. Unlike a byte written, it needs no room on the disk.
const WORKS_ALONE: u64 = 1;

pub(crate) struct Presence {
    pub id: ProcessId,
    folder: PathBuf,
    _lock: File,
}

impl Presence {
    pub fn announce(folder: &Path, works_alone: bool) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let id = ProcessId(Uuid::now_v7());
        // Locked before it has its name, so nobody can take it for a dead one's.
        let file = NamedTempFile::new_in(folder)?;
        file.as_file().lock()?;
        if works_alone {
            file.as_file().set_len(WORKS_ALONE)?;
        }
        Ok(Self { id, folder: folder.into(), _lock: file.persist(folder.join(id.to_string()))? })
    }

    /// When in doubt a process counts as alive: two at work on one run would be worse than none.
    pub fn is_dead(&self, process: ProcessId) -> bool {
        match File::open(self.file(process)) {
            Ok(file) => file.try_lock_shared().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        }
    }

    /// Such as a command that was given the database but not Temporal's address.
    #[cfg(feature = "temporal")]
    pub fn is_at_work_alone(&self, process: ProcessId) -> bool {
        fs::metadata(self.file(process)).is_ok_and(|file| file.len() == WORKS_ALONE) && !self.is_dead(process)
    }

    pub fn forget_the_dead(&self) -> io::Result<()> {
        let known =
            fs::read_dir(&self.folder)?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        for process in known.filter(|&process| self.is_dead(process)) {
            // It may have removed its own file meanwhile.
            let _ = fs::remove_file(self.file(process));
        }
        Ok(())
    }

    fn file(&self, process: ProcessId) -> PathBuf {
        self.folder.join(process.to_string())
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.file(self.id));
    }
}
