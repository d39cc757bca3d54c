//! Making a backup.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
    pin::pin,
};

use futures::TryStreamExt;
use serde::Serialize;
use workstead_files::backup::{Omission, Packer};
use workstead_store::dump::{Outside, Rows, Snapshot};

use super::{BLOBS, DATABASE, FORMAT, LeftOut, MANIFEST, Manifest, SUMMARY, Summary, all_blobs};
use crate::{Config, Error, Result, blobs, now};

/// The file appears whole or not at all, and for its owner alone.
///
/// The database is read first. Files are written before the records that name them, so it names none that is
/// still to come.
pub async fn make(config: &Config, file: &Path) -> Result<Summary> {
    let failed = |error: io::Error| {
        Error::internal(format_args!("The backup {} cannot be made: {error}", file.display()))
    };
    let sqlite = config.sqlite_file();
    let mut snapshot = Snapshot::open(config.database(&sqlite)).await?;
    let outside = snapshot.outside().await?;
    let folder = std::path::absolute(file).and_then(|file| file.parent().unwrap_or(&file).canonicalize());
    let folder = folder.map_err(failed)?;
    check_place(config, &outside, &folder, file)?;

    let partial = tempfile::Builder::new().prefix("workstead-").suffix(".partial").tempfile_in(&folder);
    let mut packer = Packer::new(io::BufWriter::new(partial.map_err(failed)?));
    let manifest = Manifest {
        format: FORMAT,
        workstead: env!("CARGO_PKG_VERSION").into(),
        made_at: now(),
        schema: snapshot.schema.clone(),
        folders: config.folders().map(|(name, _)| name.into()).collect(),
    };
    json(&mut packer, MANIFEST, &manifest).map_err(failed)?;
    let mut number = 0;
    let tables = snapshot.read(async |Rows { table, lines }| {
        number += 1;
        packer.piece(&format!("{DATABASE}/{table}/{number:06}.jsonl"), &lines).map_err(failed)
    });
    let mut summary = Summary { tables: tables.await?, ..Summary::default() };

    let blobs = blobs::open(&config.data, config.bucket.as_ref())?;
    let mut blobs = pin!(all_blobs(&blobs).await?);
    while let Some((name, bytes)) = blobs.try_next().await? {
        packer.piece(&format!("{BLOBS}/{name}"), &bytes).map_err(failed)?;
        summary.blobs += 1;
    }
    for (name, real) in config.folders() {
        packer.folder(name, real, &|path| config.is_skipped(path)).map_err(failed)?;
    }
    summary.files = packer.files;
    summary.left_out =
        outside.into_iter().map(Into::into).chain(packer.omissions.drain(..).map(Into::into)).collect();

    let finish = || {
        json(&mut packer, SUMMARY, &summary)?;
        let whole = packer.finish()?.into_inner()?;
        whole.as_file().sync_all()?;
        whole.persist_noclobber(file)?;
        File::open(folder)?.sync_all()
    };
    finish().map_err(failed)?;
    Ok(summary)
}

/// A backup holds every key of the install.
fn check_place(config: &Config, outside: &[Outside], folder: &Path, file: &Path) -> Result<()> {
    if file.symlink_metadata().is_ok() {
        let detail = format!("{} exists. Name a new file: a backup replaces nothing.", file.display());
        return Err(Error::conflict("exists", detail));
    }
    let linked = outside.iter().map(|it| &it.folder).filter(|folder| folder.is_absolute());
    let shared = linked.chain(&config.allowed_directories).map(|folder| &**folder);
    match config.folders().map(|(_, folder)| folder).chain(shared).find(|reached| folder.starts_with(reached))
    {
        None => Ok(()),
        Some(reached) => Err(Error::invalid(
            "bad-folder",
            format_args!("Workstead and its agents work in {}. Name a file outside it.", reached.display()),
        )),
    }
}

fn json(packer: &mut Packer<impl Write>, path: &str, value: &impl Serialize) -> io::Result<()> {
    packer.piece(path, &serde_json::to_vec_pretty(value)?)
}

impl From<Outside> for LeftOut {
    fn from(Outside { project, folder, worker }: Outside) -> Self {
        let why = match worker {
            Some(worker) => format!("The folder of \"{project}\" lies on the dedicated worker {worker}"),
            None => format!("It is the linked folder of \"{project}\""),
        };
        Self { path: folder.display().to_string(), why }
    }
}

impl From<Omission> for LeftOut {
    fn from(Omission { path, why }: Omission) -> Self {
        Self { path: path.display().to_string(), why: why.into() }
    }
}
