//! Showing a run's changes to a drive and taking them back, by the rules that hold for a folder.

use std::collections::BTreeMap;

use jiff::Timestamp;
use workstead_core::id::RunId;
use workstead_store::Db;
use workstead_store::drive::{Author, Cause, Change, Version};

use super::{Core, Drive, absolute, relative};
use crate::checkpoint::{Changed, Direction, Review, Side, UndoError, extend};
use crate::merge::merged;
use crate::roots::spell;
use crate::{Error, RelPath};

/// A drive has no permissions, so both sides of a change get the same.
const MODE: u32 = 0;

impl Side {
    /// A file of a drive, or none.
    pub fn of_bytes(bytes: Option<Vec<u8>>) -> Self {
        bytes.map_or(Self::Absent, |bytes| Self::File { mode: MODE, bytes })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Absent,
    Folder,
    /// As this version wrote it.
    File(i64),
}

/// For each path, its changes as `[before, after]`, oldest first.
type Chains = BTreeMap<RelPath, Vec<[State; 2]>>;

/// A run's changes to a drive.
pub struct DriveChanges {
    drive: Drive,
    prefix: &'static str,
    run: Chains,
    /// Those of the undo that stands.
    undo: Chains,
}

/// What taking changes back would do to the drive as it is now.
#[derive(Default)]
struct Plan {
    /// For each path to change, how it is now and how it will be.
    moves: BTreeMap<RelPath, [Side; 2]>,
    clashes: Vec<RelPath>,
}

impl Drive {
    /// `None` if the run has changed nothing here. An undo or redo is made in the name of this drive's user.
    /// Paths are spelled after `prefix`.
    pub async fn changes(&self, run: RunId, prefix: &'static str) -> Result<Option<DriveChanges>, Error> {
        let versions = self.store.read().await?.run_versions(run).await?;
        let since_redo = versions.rsplit(|version| version.cause == Cause::Redo).next().unwrap_or_default();
        Ok((!versions.is_empty()).then(|| DriveChanges {
            drive: Self { author: Author { run: Some(run), ..self.author }, ..self.clone() },
            prefix,
            run: chains(&versions, Cause::Edit),
            undo: chains(since_redo, Cause::Undo),
        }))
    }
}

impl DriveChanges {
    /// Gives the first `limit` changed files to `show`, one at a time. `next` is what would be done next.
    pub fn review<T>(
        &self,
        next: Direction,
        limit: usize,
        mut show: impl FnMut(Changed) -> T,
    ) -> Result<Review<T>, UndoError> {
        self.drive.runtime.block_on(async {
            let mut db = self.drive.store.read().await?;
            let (clashes, mut review) = (self.plan(&mut db, next).await?.clashes, Review::default());
            for (path, chain) in self.run.iter().filter(|(path, _)| !stands_for_others(&self.run, path)) {
                if review.files.len() == limit {
                    review.more += 1;
                    continue;
                }
                let (first, last) = (chain[0][0], chain[chain.len() - 1][1]);
                let after = self.side(&mut db, last).await?;
                let before = match self.without(&mut db, after.clone(), chain).await? {
                    Some(before) => before,
                    None => self.side(&mut db, first).await?,
                };
                if before != after {
                    let clashes = clashes.contains(path);
                    review.files.push(show(Changed { path: self.spell(path), before, after, clashes }));
                }
            }
            Ok(review)
        })
    }

    /// The paths that clash, and whether anything else is left to do.
    pub fn clashes(&self, direction: Direction) -> Result<(Vec<String>, bool), UndoError> {
        self.drive.runtime.block_on(async {
            let plan = self.plan(&mut self.drive.store.read().await?, direction).await?;
            Ok((plan.clashes.iter().map(|path| self.spell(path)).collect(), !plan.moves.is_empty()))
        })
    }

    /// The bytes that taking back would add. What it replaces stays, in the history.
    pub fn growth(&self, direction: Direction) -> Result<u64, UndoError> {
        self.drive.runtime.block_on(async {
            let plan = self.plan(&mut self.drive.store.read().await?, direction).await?;
            let size = |side: &Side| if let Side::File { bytes, .. } = side { bytes.len() as u64 } else { 0 };
            Ok(plan.moves.values().map(|[_, then]| size(then)).sum())
        })
    }

    /// All at once or not at all. It returns the files that it changed.
    pub fn take_back(&self, direction: Direction, skip_clashes: bool) -> Result<Vec<String>, UndoError> {
        let cause = if direction == Direction::Undo { Cause::Undo } else { Cause::Redo };
        let drive = Drive { author: Author { cause, ..self.drive.author }, ..self.drive.clone() };
        drive.writing(async |db| {
            let Plan { moves, clashes } = self.plan(db, direction).await?;
            if !(clashes.is_empty() || skip_clashes) {
                return Err(UndoError::Clash(clashes.iter().map(|path| self.spell(path)).collect()));
            }
            for (path, [now, then]) in &moves {
                let key = absolute(path);
                if !matches!((now, then), (Side::Absent, _) | (Side::File { .. }, Side::File { .. })) {
                    db.delete_from_drive(&drive.author, &key, Timestamp::now()).await?;
                }
                let old = db.drive_entry(drive.author.org, &key).await?;
                match then {
                    Side::File { bytes, .. } => drive.put(db, path, old, Some(bytes)).await?,
                    Side::Folder { .. } => drive.put(db, path, old, None).await?,
                    Side::Absent | Side::Link(_) => {}
                }
            }
            let is_file = |sides: &[Side; 2]| sides.iter().any(|side| matches!(side, Side::File { .. }));
            let named =
                moves.iter().filter(|(path, sides)| is_file(sides) || inside(&moves, path).next().is_none());
            Ok(named.map(|(path, _)| self.spell(path)).collect())
        })
    }

    fn spell(&self, path: &RelPath) -> String {
        spell(self.prefix, path.as_str())
    }

    async fn plan(&self, db: &mut Db, direction: Direction) -> Result<Plan, UndoError> {
        let (mut plan, org) = (Plan::default(), self.drive.author.org);
        let core = Core::load(db, self.drive.shipped).await?;
        for (path, chain) in if direction == Direction::Undo { &self.run } else { &self.undo } {
            let now = match db.drive_file(org, &absolute(path)).await? {
                None => Side::Absent,
                Some((row, _)) if row.is_folder => Side::Folder { mode: MODE },
                Some((_, bytes)) => Side::File { mode: MODE, bytes },
            };
            match self.without(db, now.clone(), chain).await? {
                Some(then) if then == now => {}
                Some(then) if self.is_free(db, &core, &plan, path).await? => {
                    plan.moves.insert(path.clone(), [now, then]);
                }
                _ => plan.clashes.push(path.clone()),
            }
        }
        // A folder stays if anything stays in it. That is a clash only if something else needs its name.
        let going = plan.moves.iter().rev().filter(|(_, [now, _])| matches!(now, Side::Folder { .. }));
        for folder in going.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            let goes = |path| plan.moves.get(&relative(path)).is_some_and(|[_, then]| *then == Side::Absent);
            if !db.drive_folder(org, &absolute(&folder)).await?.into_iter().all(|(path, _)| goes(path))
                && plan.moves.remove(&folder).is_some_and(|[_, then]| then != Side::Absent)
            {
                plan.clashes.push(folder);
            }
        }
        Ok(plan)
    }

    /// Whether no file stands in the way of a path, but for one that the plan turns into a folder.
    async fn is_free(&self, db: &mut Db, core: &Core, plan: &Plan, path: &RelPath) -> Result<bool, Error> {
        if core.hides(path) && !core.has_folder(path) {
            return Ok(false);
        }
        let is_made = |parent| matches!(plan.moves.get(&parent), Some([_, Side::Folder { .. }]));
        match self.drive.missing_parents(db, path).await {
            Err(Error::NotFolder) => Ok(path.parents().any(is_made)),
            other => other.map(|_| true),
        }
    }

    /// What is left of `side` without these changes. `None` for a clash.
    async fn without(
        &self,
        db: &mut Db,
        mut side: Side,
        chain: &[[State; 2]],
    ) -> Result<Option<Side>, UndoError> {
        for &[before, after] in chain.iter().rev() {
            side = match (self.side(db, before).await?, self.side(db, after).await?, side) {
                (before, after, side) if before == after => side,
                (before, after, side) if side == after || side == before => before,
                (
                    Side::File { bytes: old, .. },
                    Side::File { bytes: new, .. },
                    Side::File { bytes, mode },
                ) => {
                    let Some(bytes) = merged(&new, &bytes, &old) else { return Ok(None) };
                    Side::File { mode, bytes }
                }
                _ => return Ok(None),
            };
        }
        Ok(Some(side))
    }

    async fn side(&self, db: &mut Db, state: State) -> Result<Side, UndoError> {
        Ok(match state {
            State::Absent => Side::Absent,
            State::Folder => Side::Folder { mode: MODE },
            State::File(version) => Side::of_bytes(Some(
                db.version_bytes(self.drive.author.org, version).await?.ok_or(UndoError::Gone)?,
            )),
        })
    }
}

/// Changes with nobody else's between them count as one, and as none if they cancel out.
fn chains(versions: &[Version], cause: Cause) -> Chains {
    let mut chains = Chains::new();
    for version in versions.iter().filter(|version| version.cause == cause) {
        let replaced = version.previous.map_or(State::Absent, State::File);
        let change = match version.change {
            Change::Written => [replaced, State::File(version.id)],
            Change::Deleted | Change::Moved => [replaced, State::Absent],
            Change::FolderMade => [State::Absent, State::Folder],
            Change::FolderDeleted => [State::Folder, State::Absent],
        };
        extend(&mut chains, relative(version.path.clone()), change);
    }
    chains
}

/// A folder that other changes lie in is not shown, since those changes stand for it.
fn stands_for_others(chains: &Chains, path: &RelPath) -> bool {
    inside(chains, path).next().is_some()
        && !chains[path].iter().flatten().any(|state| matches!(state, State::File(_)))
}

fn inside<'a, T>(all: &'a BTreeMap<RelPath, T>, folder: &RelPath) -> impl Iterator<Item = &'a RelPath> {
    let paths = workstead_store::drive::inside(folder.as_str());
    all.range(RelPath::trusted(paths.start)..RelPath::trusted(paths.end)).map(|(path, _)| path)
}

impl From<workstead_store::Error> for UndoError {
    fn from(error: workstead_store::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<Error> for UndoError {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => Self::Io(error),
            other => Self::Io(std::io::Error::other(other)),
        }
    }
}
