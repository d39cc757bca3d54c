//! A checkpoint cannot bring back a skipped file. So once a run has destroyed one, an undo must spare its copies.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;

use cap_std::fs::{Dir, Metadata};

use super::history::{History, Ran, Tree};
use super::journal::Book;
use super::known::Seen;
use super::log::{Hash, hash};
use super::state::{Skip, State, read_entry};
use super::touched::{Touch, Touched};

/// A larger skipped file is never read. Its size is enough to know a copy by.
const MAX_READ_BYTES: u64 = 64 << 10;

/// The start of a hash.
pub type Fingerprint = [u8; 8];

pub fn fingerprint(dir: &Dir, name: &OsStr, found: &Metadata) -> Option<Fingerprint> {
    if !found.is_file() || !(1..=MAX_READ_BYTES).contains(&found.len()) {
        return None;
    }
    read_entry(dir, name, found, |bytes| Ok(hash(bytes))).ok()?.content()?.first_chunk().copied()
}

#[derive(PartialEq, Eq, Hash)]
enum Mark {
    Small(Fingerprint),
    Large(u64),
}

impl Mark {
    fn of_skipped(seen: &Seen) -> Option<Self> {
        let large = || (seen.stamp.size > MAX_READ_BYTES).then_some(Self::Large(seen.stamp.size));
        seen.fingerprint.map(Self::Small).or_else(large)
    }

    fn of_kept(hash: &Hash, size: u64) -> Option<Self> {
        if size > MAX_READ_BYTES {
            Some(Self::Large(size))
        } else {
            hash.first_chunk().copied().map(Self::Small)
        }
    }
}

/// What a command destroyed of the skipped paths that its run did not write.
#[derive(Default)]
pub struct Lost {
    removed: Vec<String>,
    contents: HashSet<Mark>,
}

impl Lost {
    pub fn new(touched: &Touched, tree: &Tree, history: &History) -> Self {
        let present = touched.0.values().map(|touch| &touch.after).filter(|seen| seen.state != State::Absent);
        let present: BTreeMap<_, _> = present.map(|seen| (seen.stamp.identity(), seen)).collect();
        let mut lost = Self::default();
        for (path, Touch { before, after, .. }) in &touched.0 {
            if !matches!(before.state.skip(), Some(Skip::Ignored | Skip::Large | Skip::Overflow)) {
                continue;
            }
            let spot = (tree.clone(), path.clone());
            if history.own_skipped.contains(&spot) || history.run.contains_key(&spot) {
                continue;
            }
            let now = present.get(&before.stamp.identity());
            lost.removed.extend((now.is_none() && after.state == State::Absent).then(|| path.clone()));
            let is_intact = now.is_some_and(|now| {
                (now.stamp.size, now.stamp.modified) == (before.stamp.size, before.stamp.modified)
                    && now.fingerprint.is_none_or(|now| Some(now) == before.fingerprint)
            });
            lost.contents.extend(Mark::of_skipped(before).filter(|_| !is_intact));
        }
        lost
    }

    /// Names what was removed, and makes each copy clash, whichever of the run's calls made it.
    pub fn guard(self, ran: &mut Ran, Book { log, history }: &Book) {
        ran.skipped.extend(self.removed.into_iter().map(|path| (path, Skip::Removed)));
        if self.contents.is_empty() {
            return;
        }
        let chains = history.run.iter().filter(|((tree, _), _)| *tree == ran.tree);
        let earlier = chains.flat_map(|((_, path), chain)| chain.iter().map(move |change| (path, *change)));
        let mut ends = BTreeMap::new();
        for (path, [before, after]) in
            earlier.chain(ran.steps.iter().map(|it| (&it.path, [it.before, it.after])))
        {
            ends.entry(path).or_insert([before, after])[1] = after;
        }
        let restored: HashSet<_> = ends.values().filter_map(|[first, _]| first.content()).collect();
        for (path, [_, last]) in ends {
            let taken = last.content().filter(|hash| !restored.contains(hash));
            let mark = taken.and_then(|hash| Mark::of_kept(&hash, log.size_of(&hash)?));
            if mark.is_some_and(|mark| self.contents.contains(&mark)) {
                ran.doubtful.push(path.clone());
                ran.skipped.push((path.clone(), Skip::OnlyCopy));
            }
        }
    }
}
