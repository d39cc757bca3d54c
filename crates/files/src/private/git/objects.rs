//! A repository's objects, read from inside its git directory alone: it lends from no other, whatever it says.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;

use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use gix::bstr::ByteSlice;
use gix::odb::pack::{Bundle, cache, data, index};
use gix::{ObjectId, objs, oid};

use super::{HASH, Repository, forged};
use crate::checkpoint::open_below;
use crate::private::{Room, put};
use crate::{Error, Files, Folder, RelPath};

/// An object is held in memory whole.
const MAX_OBJECT_BYTES: usize = 512 << 20;

pub struct Objects<'a> {
    git: &'a Folder,
    packs: Vec<Bundle>,
    /// The commits of a shallow clone whose parents it lacks.
    shallow: HashSet<ObjectId>,
}

impl<'a> Objects<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        let git = &repository.0;
        let names = git.list(&RelPath::trusted("objects/pack".into())).unwrap_or_default();
        let packs = names.iter().filter_map(|entry| pack(git, entry.name.strip_suffix(".idx")?)).collect();
        let shallow = repository.text("shallow");
        Self { git, packs, shallow: shallow.lines().filter_map(|line| line.parse().ok()).collect() }
    }

    pub fn has(&self, id: &oid) -> bool {
        self.packs.iter().any(|pack| pack.index.lookup(id).is_some()) || self.git.read(&loose(id)).is_ok()
    }

    /// Fails unless its bytes are those that its id stands for.
    pub fn get(&self, id: &oid) -> Result<(objs::Kind, Vec<u8>), Error> {
        let mut bytes = Vec::new();
        let kind = self.read(id, &mut bytes)?.ok_or_else(|| forged(id, "is missing"))?;
        objs::Data::new(&bytes, kind, HASH).verify_checksum(id).map_err(|_| forged(id, "is damaged"))?;
        Ok((kind, bytes))
    }

    pub fn put(&self, id: &oid, kind: objs::Kind, bytes: &[u8], room: Room<'_>) -> Result<(), Error> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&objs::encode::loose_header(kind, bytes.len() as u64))?;
        encoder.write_all(bytes)?;
        let packed = encoder.finish()?;
        room(packed.len() as u64)?;
        Ok(put(&self.git.root, loose(id).as_path(), &packed)?)
    }

    fn read(&self, id: &oid, bytes: &mut Vec<u8>) -> Result<Option<objs::Kind>, Error> {
        if let Some(pack) = self.packs.iter().find(|pack| pack.index.lookup(id).is_some()) {
            let mut buffer = Vec::new();
            let found = pack.find(id, &mut buffer, &mut gix::zlib::Inflate::default(), &mut cache::Never);
            let found = found.map_err(|_| forged(id, "is damaged or too large"))?;
            return Ok(found.map(|(object, _)| {
                object.data.clone_into(bytes);
                object.kind
            }));
        }
        let Ok(content) = self.git.read(&loose(id)) else { return Ok(None) };
        bytes.clear();
        let read = ZlibDecoder::new(content.reader).take(MAX_OBJECT_BYTES as u64).read_to_end(bytes);
        let header = read.ok().and_then(|_| objs::decode::loose_header(bytes).ok());
        let header = header.filter(|(_, size, start)| (bytes.len() - start) as u64 == *size);
        let (kind, _, start) = header.ok_or_else(|| forged(id, "is damaged or too large"))?;
        bytes.drain(..start);
        Ok(Some(kind))
    }
}

/// For walks through history, to which a shallow clone's first commits have no parents.
impl objs::Find for Objects<'_> {
    fn try_find<'b>(&self, id: &oid, buffer: &'b mut Vec<u8>) -> gix::Result<Option<objs::Data<'b>>> {
        if !self.has(id) {
            return Ok(None);
        }
        let kind;
        (kind, *buffer) = self.get(id).map_err(gix::Error::from_error)?;
        if self.shallow.contains(id) {
            let kept = buffer.lines_with_terminator().filter(|line| !line.starts_with(b"parent "));
            *buffer = kept.flatten().copied().collect();
        }
        Ok(Some(objs::Data::new(buffer, kind, HASH)))
    }
}

fn loose(id: &oid) -> RelPath {
    let hex = id.to_string();
    RelPath::trusted(format!("objects/{}/{}", &hex[..2], &hex[2..]))
}

/// `gix` takes a path, so it is given that of a file which is open already.
fn pack(git: &Folder, name: &str) -> Option<Bundle> {
    let dir = git.root.open_dir("objects/pack").ok()?;
    let open = |ending: &str| {
        let file = open_below(&dir, format!("{name}.{ending}").as_ref(), rustix::fs::OFlags::RDONLY)?;
        let path = format!("/dev/fd/{}", file.as_raw_fd());
        if file.metadata()?.is_file() { Ok((file, path)) } else { Err(io::Error::other("not a file")) }
    };
    let ((_index, index), (_data, data)) = (open("idx").ok()?, open("pack").ok()?);
    Some(Bundle {
        index: index::File::at(index, HASH).ok()?,
        pack: data::File::at(data, HASH).ok()?.with_alloc_limit_bytes(Some(MAX_OBJECT_BYTES)),
    })
}
