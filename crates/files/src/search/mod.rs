//! A parallel walk whose result does not depend on how its threads ran.

mod bulk;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::LazyLock;
use std::{io, thread};

use parking_lot::Mutex;
use rayon_core::{Scope, ThreadPool, ThreadPoolBuilder};

pub(crate) use self::bulk::Batch;
pub use self::bulk::Scan;
use crate::ignores::Ignores;
use crate::{Content, Entry, Error, Files, Kind, RelPath, Stop};

const MAX_THREADS: usize = 12;
/// Entries that one thread visits in a row, so that a single large folder is shared out too.
const BATCH: usize = 64;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS));

/// Each walk has a pool to itself, so that a long one never holds up another chat's. One is kept for the next.
pub(crate) fn with_pool(walk: impl FnOnce(&ThreadPool)) -> io::Result<()> {
    static IDLE: Mutex<Option<ThreadPool>> = Mutex::new(None);
    let idle = || IDLE.lock();
    let kept = idle().take();
    let pool = kept
        .map_or_else(|| ThreadPoolBuilder::new().num_threads(*THREADS).build(), Ok)
        .map_err(io::Error::other)?;
    walk(&pool);
    *idle() = Some(pool);
    Ok(())
}

/// Something that a visitor found at a path, or the reason why that path could not be searched.
pub type Hit<T> = Result<T, Error>;

/// The first hits of a search, in the order of their paths.
pub struct Found<T> {
    pub hits: Vec<(RelPath, Hit<T>)>,
    /// Whether there are more.
    pub capped: bool,
}

/// Visits the file `start`, or all below the folder `start` that is not ignored, for the first
/// `limit` hits. Links below `start` are visited but not followed.
///
/// `visitor` is called once per batch of entries, so what it returns may keep buffers.
pub fn search<T: Send, V: FnMut(&RelPath, Kind) -> Vec<Hit<T>>>(
    files: &dyn Files,
    start: &RelPath,
    limit: usize,
    stop: &Stop,
    visitor: impl Fn() -> V + Sync,
) -> Result<Found<T>, Error> {
    walk(files, start, false, limit, stop, || {
        let mut visitor = visitor();
        move |entry: &mut Scanned| visitor(&entry.path, entry.kind)
    })
}

/// A [`search`] that visits regular files alone, and opens them.
pub fn search_content<T: Send, V: FnMut(&RelPath, Content) -> Vec<Hit<T>>>(
    files: &dyn Files,
    start: &RelPath,
    limit: usize,
    stop: &Stop,
    visitor: impl Fn() -> V + Sync,
) -> Result<Found<T>, Error> {
    walk(files, start, true, limit, stop, || {
        let mut visitor = visitor();
        move |Scanned { path, kind, content }: &mut Scanned| {
            if *kind != Kind::File {
                return Vec::new();
            }
            let content = content.take().map_or_else(|| files.read(path), Ok);
            content.map_or_else(|error| vec![Err(error)], |content| visitor(path, content))
        }
    })
}

/// What a search meets.
pub(crate) struct Scanned {
    pub path: RelPath,
    pub kind: Kind,
    /// If the tree gave it unasked.
    pub content: Option<Content>,
}

fn walk<T: Send, V: FnMut(&mut Scanned) -> Vec<Hit<T>>>(
    files: &dyn Files,
    start: &RelPath,
    reads: bool,
    limit: usize,
    stop: &Stop,
    visitor: impl Fn() -> V + Sync,
) -> Result<Found<T>, Error> {
    let first = Mutex::new(First { limit, count: 0, by_path: BTreeMap::new() });
    let walk = Walk { files, stop, visitor, first };
    match walk.below(start, reads) {
        Ok(()) => {}
        Err(Error::NotFolder) => {
            files.read(start)?;
            walk.visit(vec![Scanned { path: start.clone(), kind: Kind::File, content: None }]);
        }
        Err(error) => return Err(error),
    }
    stop.check()?;
    Ok(walk.first.into_inner().finish())
}

struct Walk<'a, T, F> {
    files: &'a dyn Files,
    stop: &'a Stop,
    visitor: F,
    first: Mutex<First<T>>,
}

impl<T: Send, V: FnMut(&mut Scanned) -> Vec<Hit<T>>, F: Fn() -> V + Sync> Walk<'_, T, F> {
    fn below(&self, start: &RelPath, reads: bool) -> Result<(), Error> {
        if let Some(scan) = self.files.scan(start, reads)? {
            return self.go_through(scan);
        }
        let (entries, above) = (self.files.list(start)?, Ignores::above(self.files, start));
        Ok(with_pool(|pool| pool.scope(|scope| self.share_out(scope, start, entries, above)))?)
    }

    fn enter<'s>(&'s self, scope: &Scope<'s>, folder: RelPath, ignores: Ignores) {
        if self.is_wanted(&folder) {
            match self.files.list(&folder) {
                Ok(entries) => self.share_out(scope, &folder, entries, ignores),
                Err(error) => self.first.lock().add(folder, vec![Err(error)]),
            }
        }
    }

    fn share_out<'s>(&'s self, scope: &Scope<'s>, folder: &RelPath, entries: Vec<Entry>, above: Ignores) {
        let ignores = above.enter(self.files, folder, &entries);
        let mut kept: Vec<_> = (entries.into_iter())
            .map(|entry| Scanned { path: folder.join(&entry.name), kind: entry.kind, content: None })
            .filter(|entry| !ignores.skips(&entry.path, entry.kind))
            .collect();
        kept.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        // A thread takes its newest job first, so this meets early paths early and can skip the rest.
        while !kept.is_empty() {
            let batch = kept.split_off(kept.len().saturating_sub(BATCH));
            for Scanned { path, .. } in batch.iter().rev().filter(|entry| entry.kind == Kind::Folder) {
                let (path, ignores) = (path.clone(), ignores.clone());
                scope.spawn(move |scope| self.enter(scope, path, ignores));
            }
            scope.spawn(move |_| self.visit(batch));
        }
    }

    fn visit(&self, batch: Vec<Scanned>) {
        let mut visitor = (self.visitor)();
        // Asked at the start and after a hit, not for each entry, to keep threads off the lock.
        let mut must_ask = true;
        for mut entry in batch {
            if must_ask && !self.is_wanted(&entry.path) {
                break;
            }
            let hits = visitor(&mut entry);
            must_ask = !hits.is_empty();
            if must_ask {
                self.first.lock().add(entry.path, hits);
            }
        }
    }

    fn is_wanted(&self, path: &RelPath) -> bool {
        self.stop.check().is_ok() && self.first.lock().has_room_for(path)
    }
}

/// The hits with the earliest paths so far: just enough of them to exceed the limit.
struct First<T> {
    limit: usize,
    count: usize,
    by_path: BTreeMap<RelPath, Vec<Hit<T>>>,
}

impl<T> First<T> {
    /// What a folder holds sorts after it, so the answer for a folder covers all of that.
    fn has_room_for(&self, path: &RelPath) -> bool {
        self.count <= self.limit || self.by_path.last_key_value().is_some_and(|(last, _)| path <= last)
    }

    fn add(&mut self, path: RelPath, hits: Vec<Hit<T>>) {
        self.count += hits.len();
        self.by_path.entry(path).or_default().extend(hits);
        while let Some(last) = self.by_path.last_entry()
            && self.count - last.get().len() > self.limit
        {
            self.count -= last.remove().len();
        }
    }

    fn finish(self) -> Found<T> {
        let hits = (self.by_path.into_iter())
            .flat_map(|(path, hits)| hits.into_iter().map(move |hit| (path.clone(), hit)))
            .take(self.limit);
        Found { hits: hits.collect(), capped: self.count > self.limit }
    }
}
