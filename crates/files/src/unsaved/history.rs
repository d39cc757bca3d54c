//! Commits and stashes that would go with the folder.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::remote::Direction;

use super::Result;
use super::git_dir::{GitDir, read_small};

pub fn stashes(repo: &gix::Repository) -> Result<u64> {
    let Some(stash) = repo.try_find_reference("refs/stash")? else { return Ok(0) };
    let entries = stash.log_iter().all()?.map_or(0, Iterator::count);
    // The newest entry outlives its log.
    Ok(entries.max(1) as u64)
}

/// Commits on a branch or a detached `HEAD` that no remote outside `folder` had when last heard from.
///
/// A remote's relative address starts from `base`.
pub fn unpushed(repo: &gix::Repository, worktrees: &[GitDir], base: &Path, folder: &Path) -> Result<u64> {
    let mut local = tips(repo, "refs/heads/", |_| true)?;
    for dir in worktrees.iter().map(|dir| dir.own.as_path()).chain([repo.git_dir()]) {
        local.extend(detached_head(dir)?);
    }

    let remotes: Vec<_> = (repo.remote_names().iter())
        .map(|name| {
            ([b"refs/remotes/", name.as_bytes(), b"/"].concat(), survives(repo, name.as_ref(), base, folder))
        })
        .collect();
    let pushed = tips(repo, "refs/remotes/", |name| {
        // One remote's name can be the start of another's: `a` and `a/b`.
        let owners = remotes.iter().filter(|(prefix, _)| name.starts_with(prefix));
        owners.max_by_key(|(prefix, _)| prefix.len()).is_some_and(|(_, survives)| *survives)
    })?;
    count(repo, local, pushed)
}

/// For a repository that survives its checkout: the commits that only a detached `HEAD` keeps alive.
pub fn held_by_head_alone(repo: &gix::Repository) -> Result<u64> {
    let Some(head) = detached_head(repo.git_dir())? else { return Ok(0) };
    let mut kept = Vec::new();
    for prefix in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
        kept.extend(tips(repo, prefix, |_| true)?);
    }
    count(repo, vec![head], kept)
}

fn detached_head(git_dir: &Path) -> Result<Option<ObjectId>> {
    let head = read_small(&git_dir.join("HEAD"))?.ok_or("no HEAD")?;
    Ok(if head.starts_with(b"ref:") { None } else { Some(ObjectId::from_hex(head.trim_ascii_end())?) })
}

/// The commits that references point to. A symbolic one adds nothing to its target.
fn tips(repo: &gix::Repository, prefix: &str, wanted: impl Fn(&BStr) -> bool) -> Result<Vec<ObjectId>> {
    let mut tips = Vec::new();
    for reference in repo.references()?.prefixed(prefix)? {
        let reference = reference?;
        if let Some(id) = reference.try_id().filter(|_| wanted(reference.name().as_bstr())) {
            let target = id.object()?.peel_tags_to_end()?;
            tips.extend(target.kind.is_commit().then_some(target.id));
        }
    }
    Ok(tips)
}

fn count(repo: &gix::Repository, tips: Vec<ObjectId>, hidden: Vec<ObjectId>) -> Result<u64> {
    let mut count = 0;
    for commit in repo.rev_walk(tips).with_hidden(hidden).all()? {
        commit?;
        count += 1;
    }
    Ok(count)
}

/// Fetching and pushing both move a remote's branches, so both of its addresses must survive.
fn survives(repo: &gix::Repository, name: &BStr, base: &Path, folder: &Path) -> bool {
    let Ok(remote) = repo.find_remote(name) else { return false };
    [Direction::Fetch, Direction::Push].into_iter().all(|direction| {
        remote.url(direction).is_some_and(|url| {
            url.scheme != gix::url::Scheme::File
                || lies_outside(Path::new(OsStr::from_bytes(&url.path)), base, folder)
        })
    })
}

/// A path at which there is nothing any more keeps no commit safe.
fn lies_outside(address: &Path, base: &Path, folder: &Path) -> bool {
    let path = match (address.strip_prefix("~"), gix::path::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(address),
    };
    let Ok(real) = path.canonicalize().or_else(|_| path.with_added_extension("git").canonicalize()) else {
        return false;
    };
    // A linked worktree keeps its commits in its main repository.
    !GitDir::of_checkout(&real).map_or(real, |dir| dir.common).starts_with(folder)
}
