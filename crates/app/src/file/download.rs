//! A file's bytes, or a folder's as a zip, in flat memory.

use std::io::{self, BufWriter, Read, Write};

use bytes::Bytes;
use futures::{StreamExt, stream::BoxStream};
use tokio::sync::mpsc;
use workstead_core::record::{Caller, Tree};
use workstead_files::{Error as FileError, Kind};

use crate::{App, Result};

const CHUNK_BYTES: usize = 64 * 1024;
const CHUNKS_AHEAD: usize = 4;

/// Ends in an error if reading fails half way, so that a part is never taken for the whole.
pub type Download = BoxStream<'static, io::Result<Bytes>>;

impl App {
    /// With its size in bytes.
    pub async fn read_file(&self, caller: &Caller, tree: &Tree, path: &str) -> Result<(u64, Download)> {
        let content = self.spot(caller, tree, path).await?.work(|files, path| files.read(path)).await?;
        let (size, reader) = (content.size, content.reader);
        Ok((size, download(move |out| io::copy(&mut reader.take(size), out).map(drop))))
    }

    pub async fn zip_folder(&self, caller: &Caller, folder: &str, path: &str) -> Result<Download> {
        let spot = self.spot_in(caller, folder, path).await?;
        spot.work(|files, path| match files.stat(path)?.kind {
            Kind::Folder => Ok(()),
            _ => Err(FileError::NotFolder),
        })
        .await?;
        let top = if spot.path.is_root() { top_name(&spot.owner_name) } else { spot.path.name().into() };
        Ok(download(move |out| {
            workstead_files::zip(&*spot.root.open().map_err(io::Error::other)?, &spot.path, &top, out)
        }))
    }
}

/// A project's or an agent's name, as that of one folder.
fn top_name(name: &str) -> String {
    let name = name.replace(['/', '\\'], "-");
    if name.trim_matches('.').is_empty() { "files".into() } else { name }
}

/// Runs `write` on a thread of its own, no faster than the bytes are taken, and no longer than they are wanted.
pub(crate) fn download(
    write: impl FnOnce(&mut BufWriter<Pipe>) -> io::Result<()> + Send + 'static,
) -> Download {
    let (sender, mut receiver) = mpsc::channel(CHUNKS_AHEAD);
    tokio::task::spawn_blocking(move || {
        let mut out = BufWriter::with_capacity(CHUNK_BYTES, Pipe(sender.clone()));
        if let Err(error) = write(&mut out).and_then(|()| out.flush()) {
            drop(sender.blocking_send(Err(error)));
        }
    });
    futures::stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
}

pub(crate) struct Pipe(mpsc::Sender<io::Result<Bytes>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes))).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
