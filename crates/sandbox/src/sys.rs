//! The system calls that have no safe wrapper. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::process::Pid;
use tokio::io::unix::AsyncFd;

fn checked<T: From<i8> + PartialEq>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Runs `child` in a new process that has only the standard descriptors and those in `keep`.
///
/// The caller has a single thread, and `child` uses no other descriptor of its parent.
pub fn fork(keep: &[RawFd], child: impl FnOnce() -> io::Result<()>) -> io::Result<Pid> {
    // SAFETY: the helper forks only while it has one thread, so the child inherits no held lock.
    if let Some(pid) = Pid::from_raw(checked(unsafe { libc::fork() })?) {
        return Ok(pid);
    }
    ALARM.store(-1, Ordering::Relaxed);
    let outcome = catch_unwind(AssertUnwindSafe(|| close_all_but(keep).and_then(|()| child())));
    // SAFETY: leaving at once keeps the parent's frames, whose descriptors are closed, from running on.
    unsafe { libc::_exit(i32::from(!matches!(outcome, Ok(Ok(()))))) }
}

/// Closes what this process inherited. Only for the start of a process, when nothing owns those.
pub fn close_all_but(keep: &[RawFd]) -> io::Result<()> {
    let listing = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let open: Vec<RawFd> = std::fs::read_dir(listing)?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2 && !keep.contains(descriptor)) {
        // SAFETY: no code that will still run owns it. The listing's own is closed already: EBADF.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// Has the runtime say when a descriptor is ready. Callers never replace it through `get_mut`.
pub fn watched(descriptor: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an owned descriptor stays open, and the same, until its owner drops it.
    Ok(unsafe { AsyncFd::register(descriptor) }?)
}

/// Starts `command` in a session of its own, controlled by the terminal that is its input.
pub fn control_terminal(command: &mut Command) {
    let take = || {
        rustix::process::setsid()?;
        Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
    };
    // SAFETY: two system calls, which neither allocate nor lock.
    unsafe { command.pre_exec(take) };
}

fn setting(name: libc::c_int) -> u64 {
    // SAFETY: it takes and gives a number.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(u64::MAX)
}

pub fn page_bytes() -> u64 {
    setting(libc::_SC_PAGESIZE)
}

/// In bytes.
pub fn physical_memory() -> u64 {
    setting(libc::_SC_PHYS_PAGES).saturating_mul(page_bytes())
}

/// Where the signal handler writes.
static ALARM: AtomicI32 = AtomicI32::new(-1);

extern "C" fn ring(_signal: libc::c_int) {
    let alarm = ALARM.load(Ordering::Relaxed);
    if alarm >= 0 {
        // SAFETY: a stored descriptor stays open for the life of the process.
        let _ = rustix::io::write(unsafe { BorrowedFd::borrow_raw(alarm) }, &[0]);
    }
}

/// Becomes readable when a child ends or stops. Polite signals no longer end this process: it ends
/// when its socket closes, having cleaned up.
pub struct ChildAlarm(UnixStream);

impl ChildAlarm {
    pub fn install() -> io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        ALARM.store(writer.into_raw_fd(), Ordering::Relaxed);
        for signal in [libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            // SAFETY: the handler only loads an atomic and writes, which is safe in a signal.
            unsafe { libc::signal(signal, ring as extern "C" fn(libc::c_int) as libc::sighandler_t) };
        }
        Ok(Self(reader))
    }

    pub fn reset(&self) {
        let _ = (&self.0).read(&mut [0; 256]);
    }
}

impl AsFd for ChildAlarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

#[cfg(target_os = "macos")]
pub fn processes() -> impl Iterator<Item = Pid> {
    /// Process ids stay below this.
    const MAX_PROCESSES: libc::c_int = 100_000;
    let mut pids: Vec<libc::pid_t> = vec![0; MAX_PROCESSES as usize];
    // SAFETY: it writes at most the given number of bytes, and an id has four.
    unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), MAX_PROCESSES * 4) };
    pids.into_iter().filter_map(Pid::from_raw)
}

#[cfg(target_os = "macos")]
pub fn facts(pid: Pid) -> Option<crate::census::Facts> {
    // SAFETY: all zeroes is a valid `proc_bsdinfo`.
    let mut facts: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
    let size = size_of_val(&facts).try_into().ok()?;
    // SAFETY: it writes at most `size` bytes. If it fails, the parent stays 0.
    unsafe { libc::proc_pidinfo(pid.as_raw_pid(), libc::PROC_PIDTBSDINFO, 0, (&raw mut facts).cast(), size) };
    // SAFETY: all zeroes is a valid `proc_taskinfo`.
    let mut task: libc::proc_taskinfo = unsafe { std::mem::zeroed() };
    let size = size_of_val(&task).try_into().ok()?;
    // SAFETY: it writes at most `size` bytes. If it fails, the process seems to use nothing.
    unsafe { libc::proc_pidinfo(pid.as_raw_pid(), libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size) };
    Some(crate::census::Facts {
        pid,
        parent: Pid::from_raw(facts.pbi_ppid.try_into().ok()?)?,
        threads: task.pti_threadnum.try_into().ok()?,
        resident: task.pti_resident_size,
    })
}

#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::CStr;
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::path::PathBuf;
    use std::{mem, ptr};

    use rustix::thread::UnshareFlags;

    use super::{AsFd, BorrowedFd, OwnedFd, Pid, RawFd, checked, io};

    pub fn unshare_namespaces() -> io::Result<()> {
        let namespaces = UnshareFlags::NEWUSER
            | UnshareFlags::NEWNS
            | UnshareFlags::NEWPID
            | UnshareFlags::NEWNET
            | UnshareFlags::NEWIPC;
        // SAFETY: the hazard is unsharing the descriptor table, which these flags do not.
        Ok(unsafe { rustix::thread::unshare_unsafe(namespaces) }?)
    }

    /// The shared libraries of this process and their loader, by the paths at which they were found.
    pub fn loaded_libraries() -> Vec<PathBuf> {
        unsafe extern "C" fn note(
            object: *mut libc::dl_phdr_info,
            _: usize,
            all: *mut libc::c_void,
        ) -> libc::c_int {
            // SAFETY: the loader passes a valid object, and the list that it was given below.
            let (name, all) = unsafe { ((*object).dlpi_name, &mut *all.cast::<Vec<PathBuf>>()) };
            // SAFETY: a name ends in NUL.
            let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) });
            all.extend(name.and_then(|name| name.to_str().ok()).map(PathBuf::from));
            0
        }
        let mut all: Vec<PathBuf> = Vec::new();
        // SAFETY: the list outlives the call, and nothing else uses it meanwhile.
        unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut all).cast()) };
        // The program itself comes first, and the kernel's own object is in no file.
        all.into_iter().skip(1).filter(|path| path.is_absolute()).collect()
    }

    /// The process at the other end of a socket, unless it is out of sight. `rustix` cannot say that.
    pub fn peer(socket: impl AsFd) -> io::Result<Option<Pid>> {
        let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
        let mut size = libc::socklen_t::try_from(size_of_val(&peer)).map_err(io::Error::other)?;
        let socket = socket.as_fd().as_raw_fd();
        // SAFETY: it writes at most `size` bytes.
        checked(unsafe {
            libc::getsockopt(
                socket,
                libc::SOL_SOCKET,
                libc::SO_PEERCRED,
                (&raw mut peer).cast(),
                &raw mut size,
            )
        })?;
        Ok(Pid::from_raw(peer.pid))
    }

    /// The version of Landlock that the kernel offers, or 0.
    pub fn landlock_version() -> i64 {
        const ASK_VERSION: libc::c_uint = 1;
        // SAFETY: with this flag the call reads no memory.
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, ASK_VERSION) }
            .max(0)
    }

    /// Sets `MOUNT_ATTR_*` flags on a mount and all mounts below it.
    pub fn restrict_mounts(tree: impl AsFd, flags: u64) -> io::Result<()> {
        let change = libc::mount_attr { attr_set: flags, attr_clr: 0, propagation: 0, userns_fd: 0 };
        let (tree, reach) = (tree.as_fd().as_raw_fd(), libc::AT_EMPTY_PATH | libc::AT_RECURSIVE);
        // SAFETY: both pointers outlive the call, and the size is the structure's.
        checked(unsafe {
            libc::syscall(
                libc::SYS_mount_setattr,
                tree,
                c"".as_ptr(),
                reach,
                &raw const change,
                size_of_val(&change),
            )
        })
        .map(drop)
    }

    pub fn raise_loopback(socket: impl AsFd) -> io::Result<()> {
        const UP: libc::c_short = 1;
        // SAFETY: all zeroes is a valid `ifreq`.
        let mut request: libc::ifreq = unsafe { mem::zeroed() };
        for (slot, letter) in request.ifr_name.iter_mut().zip(b"lo") {
            *slot = libc::c_char::from_ne_bytes([*letter]);
        }
        request.ifr_ifru.ifru_flags = UP;
        // SAFETY: this request reads one `ifreq`.
        checked(unsafe {
            libc::ioctl(socket.as_fd().as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request)
        })
        .map(drop)
    }

    /// Installs a seccomp filter, and returns the listener for the calls that it refers.
    pub fn refer_calls(program: &[seccompiler::sock_filter]) -> io::Result<OwnedFd> {
        let program = libc::sock_fprog {
            len: program.len().try_into().map_err(io::Error::other)?,
            filter: program.as_ptr().cast_mut().cast(),
        };
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the instructions have the kernel's layout, and are only read, during the call.
        let listener = checked(unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program)
        })?;
        let listener = RawFd::try_from(listener).map_err(io::Error::other)?;
        // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
        Ok(unsafe { OwnedFd::from_raw_fd(listener) })
    }

    pub fn next_referral(listener: BorrowedFd) -> io::Result<libc::seccomp_notif> {
        // SAFETY: all zeroes is a valid `seccomp_notif`, and what the kernel asks for.
        let mut call: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`.
        checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) })?;
        Ok(call)
    }

    /// Fails if the caller has gone, in which case its process id may be another's by now.
    pub fn confirm_referral(listener: BorrowedFd, id: u64) -> io::Result<()> {
        // SAFETY: this request reads one `u64`.
        checked(unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const id)
        })
        .map(drop)
    }

    pub fn answer_referral(listener: BorrowedFd, mut answer: libc::seccomp_notif_resp) -> io::Result<()> {
        // SAFETY: this request reads one `seccomp_notif_resp`.
        checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) })
            .map(drop)
    }
}
