//! Files. The digest of each is remembered, so a later import can tell whether a person has changed it.

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use sha2::{Digest, Sha256};
use uuid::Uuid;
use workstead_core::{
    import::{Content, File, Item, Kind, Role, Verdict, beside},
    memory::text::mask_shapes,
    record::Tree,
};
use workstead_files::{Error as FileError, Files, Folder, RelPath};

use super::job::{Job, digest};
use crate::{Error, Result, blocking, feed::Change, tree};

const MAX_CONTEXT_BYTES: usize = 16 << 20;
/// How many are remembered in one commit. Those that a crash forgets are found to be the same the next time.
const BATCH: usize = 256;

/// A file of the source, ready to be written.
struct Ready {
    digest: String,
    size: u64,
    origin: Origin,
    is_masked: bool,
}

#[derive(Clone)]
enum Origin {
    Source(RelPath),
    Memory(Bytes),
}

/// One tree of a project or an agent, and the keys and digests that are yet to be remembered of it.
struct Target {
    tree: Tree,
    pending: Vec<(String, String)>,
}

impl Job<'_> {
    /// With no `owner`, the tree is yet to be made.
    pub async fn files(
        &mut self,
        owner: Option<Uuid>,
        tree: fn(String) -> Tree,
        label: &str,
        files: Vec<File>,
    ) -> Result<()> {
        let mut target = owner.map(|id| Target { tree: tree(id.to_string()), pending: Vec::new() });
        for batch in files.chunks(BATCH) {
            for file in batch {
                let name = format!("{label}: {}", file.path);
                match self.file(target.as_mut(), file).await {
                    Ok((verdict, note)) => {
                        self.report.add(verdict.told().0, Kind::File, Item::named(name).noting(note));
                    }
                    Err(error) if ["bad-file", "folder-missing"].contains(&&*error.code) => {
                        self.report.skip(Kind::File, name, error.detail);
                    }
                    Err(error) => return Err(error),
                }
            }
            if let Some((owner, target)) = owner.zip(target.as_mut()).filter(|(_, it)| !it.pending.is_empty())
            {
                let mut db = self.app.store.begin().await?;
                for (key, digest) in target.pending.drain(..) {
                    self.remember(&mut db, &key, owner, digest).await?;
                }
                db.commit().await?;
                let is_home = matches!(target.tree, Tree::Home(_));
                let change = if is_home {
                    Change::Agent { id: owner.into() }
                } else {
                    Change::Project { id: owner.into() }
                };
                self.app.live.announce(self.caller, change);
            }
        }
        Ok(())
    }

    async fn file(&self, target: Option<&mut Target>, file: &File) -> Result<(Verdict, String)> {
        if file.role == Role::Personal && self.caller.in_shared {
            return Err(Error::invalid("bad-file", "It is about one person, and this workspace is shared."));
        }
        let (source, wanted) = (self.source.clone(), file.clone());
        let ready =
            blocking(move || ready(&source, &wanted).map_err(|error| Error::of_file(&wanted.path, error)))
                .await?;
        let (mut verdict, mut placed) = (Verdict::Create, String::new());
        if let Some(target) = target {
            verdict = self.place(target, &file.path, &ready).await?;
            if verdict == Verdict::Conflict && file.role != Role::Work {
                let other = beside(&file.path);
                verdict = self.place(target, &other, &ready).await?;
                placed = format!("The one that is here stays. The source's goes beside it, as {other}.");
            }
        }
        let masked = if ready.is_masked { "What looks like a key in it is masked." } else { "" };
        let notes = [&placed, verdict.told().1, masked, file.note];
        Ok((verdict, notes.into_iter().filter(|note| !note.is_empty()).collect::<Vec<_>>().join(" ")))
    }

    async fn place(&self, target: &mut Target, path: &str, ready: &Ready) -> Result<Verdict> {
        let spot = self.app.spot(self.caller, &target.tree, path).await?;
        let key = self.key(Kind::File, &serde_json::json!([target.tree, path]).to_string());
        let imported = self.earlier(&key).await?.map(|earlier| earlier.state);
        let here = spot.work(|files, path| {
            Ok(tree::present(files.read(path))?.map(|it| digest_of(it.reader)).transpose()?)
        });
        let verdict = Verdict::of(&ready.digest, here.await?.as_deref(), imported.as_deref());
        if !self.writes() {
            return Ok(verdict);
        }
        if verdict.writes() {
            let _room = self.app.reserve(self.caller, ready.size.try_into().unwrap_or(usize::MAX)).await?;
            if verdict == Verdict::Replace {
                self.app.keep_in_trash(self.caller, &spot).await?;
            }
            let (source, origin) = (self.source.clone(), ready.origin.clone());
            spot.change(move |files, path| match origin {
                Origin::Memory(bytes) => files.write_stream(path, &mut Cursor::new(bytes), false),
                Origin::Source(from) => {
                    let mut content = source.read(&from)?;
                    files.write_stream(path, &mut content.reader, content.executable)
                }
            })
            .await?;
        }
        if (verdict.writes() || verdict == Verdict::Same) && imported.as_ref() != Some(&ready.digest) {
            target.pending.push((key, ready.digest.clone()));
        }
        Ok(verdict)
    }
}

fn ready(source: &Folder, file: &File) -> Result<Ready, FileError> {
    let text = match (&file.content, file.role) {
        (Content::At(path), Role::Work) => {
            let path = RelPath::new(path)?;
            let content = source.read(&path)?;
            let (size, digest) = (content.size, digest_of(content.reader)?);
            return Ok(Ready { digest, size, origin: Origin::Source(path), is_masked: false });
        }
        (Content::At(path), _) => {
            let whole = source.read_text(path, MAX_CONTEXT_BYTES)?.filter(|text| !text.truncated);
            whole.ok_or_else(|| FileError::Declined(format!("is over {} MB", MAX_CONTEXT_BYTES >> 20)))?.text
        }
        (Content::Text(text), Role::Work) => text.clone(),
        (Content::Text(text), _) => text.replace("\r\n", "\n").replace('\0', ""),
    };
    let masked = Some(&text).filter(|_| file.role != Role::Work).map(|text| mask_shapes(text));
    let is_masked = masked.as_ref().is_some_and(|masked| *masked != text);
    let text = masked.unwrap_or(text);
    Ok(Ready {
        digest: digest(&text),
        size: text.len() as u64,
        origin: Origin::Memory(text.into()),
        is_masked,
    })
}

fn digest_of(mut reader: impl Read) -> io::Result<String> {
    let (mut all, mut buffer) = (Sha256::new(), vec![0; 64 << 10]);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(hex::encode(all.finalize())),
            read => all.update(&buffer[..read]),
        }
    }
}
