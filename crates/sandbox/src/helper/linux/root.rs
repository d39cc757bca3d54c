//! Builds a root file system that holds the layout and nothing else.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use libc::{MOUNT_ATTR_NODEV, MOUNT_ATTR_NOSUID, MOUNT_ATTR_RDONLY};
use rustix::fs::{CWD, FileType, fstat};
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MountFlags, MoveMountFlags, OpenTreeFlags, UnmountFlags,
    fsconfig_create, fsmount, fsopen, mount, mount_remount, move_mount, open_tree, unmount,
};

use super::shown::{self, Shown};
use crate::layout::{Layout, SCRATCH};
use crate::{Doing, sys};

pub const TEMP: &str = "/tmp";
pub const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/ptmx", "pts/ptmx"),
];
/// The new root is put together over this folder, once all that it will show is in hand.
const STAGE: &str = "/dev";
const WRITABLE: u64 = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;
const READ_ONLY: u64 = WRITABLE | MOUNT_ATTR_RDONLY;

enum Mount {
    /// A detached copy of part of the old root.
    Tree(OwnedFd),
    /// A new file system: its kind and options.
    New(&'static str, String),
    /// An empty folder, read-only once the deeper mounts are in it.
    Blank,
}

/// Read-only, because root could otherwise write to `/proc/sys`. It also shows that the kernel has
/// the mount calls of Linux 5.12, and that no container masks parts of `/proc`.
pub fn own_proc() -> io::Result<OwnedFd> {
    let make = || {
        let context = fsopen("proc", FsOpenFlags::FSOPEN_CLOEXEC)?;
        fsconfig_create(&context)?;
        let proc = fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, MountAttrFlags::MOUNT_ATTR_NOEXEC)?;
        sys::restrict_mounts(&proc, READ_ONLY).map(|()| proc)
    };
    make().doing("mounting a new /proc")
}

/// The temp folders are in memory, and each holds `scratch_bytes` at most.
pub fn enter(layout: &Layout, proc: OwnedFd, scratch_bytes: u64) -> io::Result<()> {
    let mounts = gather(layout, proc, scratch_bytes)?;
    for (path, what) in &mounts {
        attach(&staged(path), what).doing(format_args!("mounting {}", path.display()))?;
    }
    let links = layout.links.iter().map(|(link, target)| (link.as_path(), target.as_path()));
    for (link, target) in
        DEVICE_LINKS.iter().map(|(link, target)| (link.as_ref(), target.as_ref())).chain(links)
    {
        // Where this fails, a folder that is shown has the link already.
        let _ = make_parent(&staged(link)).and_then(|()| symlink(target, staged(link)));
    }
    for (path, _) in mounts.iter().filter(|(_, what)| matches!(what, Mount::Blank)) {
        mount_remount(
            staged(path),
            MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV,
            "",
        )?;
    }
    std::env::set_current_dir(STAGE)?;
    rustix::process::pivot_root(".", ".").doing("entering the new root")?;
    unmount(".", UnmountFlags::DETACH)?;
    std::env::set_current_dir("/")
}

/// `/proc/PID/mountinfo` tells where each mount really lies on the server, but only of those under the process's
/// root that belong to its namespace. A detached copy of the root has none such.
///
/// The originals stay, and are what keeps a mount point from being renamed or removed.
pub fn leave_mount_table() -> io::Result<()> {
    let flags =
        OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::AT_RECURSIVE | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    let detached = open_tree(CWD, "/", flags)?;
    rustix::process::fchdir(&detached)?;
    rustix::process::chroot(".")?;
    // The copy falls apart when this is closed, so it stays open for as long as init lives.
    std::mem::forget(detached);
    Ok(())
}

/// Every mount by its path, so that a folder comes before what is in it. A later entry overrules.
fn gather(layout: &Layout, proc: OwnedFd, scratch_bytes: u64) -> io::Result<BTreeMap<PathBuf, Mount>> {
    let mut mounts = BTreeMap::from([
        ("/".into(), Mount::Blank),
        ("/proc".into(), Mount::Tree(proc)),
        ("/dev/pts".into(), Mount::New("devpts", "newinstance,ptmxmode=0666,mode=0620".into())),
    ]);
    for scratch in SCRATCH {
        mounts.insert(scratch.into(), Mount::New("tmpfs", format!("mode=1777,size={scratch_bytes}")));
    }
    let device = |path: &str| copy(path.as_ref(), MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY);
    mounts.extend(DEVICES.iter().filter_map(|path| Some((path.into(), device(path).ok()?))));
    for (path, shown) in shown::all(layout) {
        let mount = match shown {
            Shown::Blank => Some(Mount::Blank),
            // A device on a mount that allows none cannot be opened.
            Shown::Sealed => Some(copy("/dev/null".as_ref(), READ_ONLY)?),
            Shown::IfThere(real) => copy(&real, READ_ONLY).ok(),
            Shown::ReadOnly(real) => Some(copy(&real, READ_ONLY)?),
            Shown::Writable(real) => Some(copy(&real, WRITABLE)?),
        };
        mounts.extend(mount.map(|mount| (path, mount)));
    }
    Ok(mounts)
}

fn copy(path: &Path, restrictions: u64) -> io::Result<Mount> {
    let make = || {
        let source = shown::open(path)?;
        let whole =
            OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::AT_RECURSIVE | OpenTreeFlags::AT_EMPTY_PATH;
        let tree = open_tree(source, "", whole | OpenTreeFlags::OPEN_TREE_CLOEXEC)?;
        sys::restrict_mounts(&tree, restrictions).map(|()| Mount::Tree(tree))
    };
    make().doing(format_args!("taking {}", path.display()))
}

fn attach(target: &Path, what: &Mount) -> io::Result<()> {
    let (kind, options) = match what {
        Mount::New(kind, options) => (*kind, options.as_str()),
        Mount::Blank => ("tmpfs", "mode=755"),
        Mount::Tree(tree) => {
            if FileType::from_raw_mode(fstat(tree)?.st_mode).is_dir() {
                fs::create_dir_all(target)?;
            } else if !target.exists() {
                make_parent(target).and_then(|()| File::create_new(target))?;
            }
            return Ok(move_mount(tree, "", CWD, target, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?);
        }
    };
    fs::create_dir_all(target)?;
    Ok(mount(kind, target, kind, MountFlags::NOSUID, CString::new(options)?.as_c_str())?)
}

fn staged(path: &Path) -> PathBuf {
    Path::new(STAGE).join(path.strip_prefix("/").unwrap_or(path))
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
