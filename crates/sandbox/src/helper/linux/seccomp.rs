//! The system calls that reach past namespaces and Landlock.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;

use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::supervisor;
use crate::{Doing, Mode, sys};

// Calls of recent kernels. Their numbers are the same on every architecture.
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
const FILE_SETATTR: i64 = 469;

/// Answered as if the kernel lacked them, so that programs fall back. A filter cannot see the flags
/// of `clone3`, nor anything that `io_uring` does.
const MISSING: &[i64] =
    &[libc::SYS_clone3, libc::SYS_io_uring_setup, libc::SYS_io_uring_enter, libc::SYS_io_uring_register];
const MISSING_WHEN_REDUCED: &[i64] = &[libc::SYS_openat2, libc::SYS_pidfd_send_signal, FILE_SETATTR];

/// The person's key rings, and parts of the kernel that no build needs.
const DENIED: &[i64] = &[
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_setns,
    libc::SYS_syslog,
];
/// With no namespaces, all sockets and all System V and POSIX IPC are the machine's.
const DENIED_WHEN_REDUCED: &[i64] = &[
    libc::SYS_socket,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
];
/// Landlock does not cover extended attributes. Programs cope with a file system that has none.
const UNSUPPORTED_WHEN_REDUCED: &[i64] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    SETXATTRAT,
    REMOVEXATTRAT,
];

/// `TIOCSTI` and `TIOCLINUX`, which type into a terminal.
const TYPING_IOCTLS: [i32; 2] = [0x5412, 0x541c];
/// The low half of `FS_IOC_SETFLAGS`, `FS_IOC_FSSETXATTR`, `FS_IOC_SETVERSION`, its ext4 twin,
/// `FS_IOC_ENABLE_VERITY` and `FS_IOC_SET_ENCRYPTION_POLICY`, which change a file that is only open
/// for reading, and of `FIOSETOWN` and `SIOCSPGRP`, which aim signals.
const REACHING_IOCTLS: [i32; 8] = [0x6602, 0x5820, 0x7602, 0x6604, 0x6685, 0x6613, 0x8901, 0x8902];
const F_SETOWN_EX: i32 = 15;

/// An argument's index, a comparison and a value.
type Condition = (u8, SeccompCmpOp, i32);
/// A call, and what must all hold for it to match.
type Rule = (i64, Vec<Condition>);

fn always(calls: &[i64]) -> impl Iterator<Item = Rule> {
    calls.iter().map(|call| (*call, Vec::new()))
}

fn masked(mask: i32) -> SeccompCmpOp {
    MaskedEq(mask.cast_unsigned().into())
}

pub fn restrict(mode: Mode) -> io::Result<()> {
    let mut missing: Vec<_> = always(MISSING).collect();
    let mut denied: Vec<_> = always(DENIED).collect();
    let new_user = (0, masked(libc::CLONE_NEWUSER), libc::CLONE_NEWUSER);
    denied.extend([libc::SYS_unshare, libc::SYS_clone].map(|call| (call, vec![new_user.clone()])));
    denied.extend(TYPING_IOCTLS.map(|request| (libc::SYS_ioctl, vec![(1, Eq, request)])));
    if mode == Mode::Full {
        // Other families, such as vsock, are not held in by a network namespace.
        let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
        denied.push((libc::SYS_socket, families.map(|family| (0, Ne, family)).into()));
    } else {
        missing.extend(always(MISSING_WHEN_REDUCED));
        denied.extend(always(DENIED_WHEN_REDUCED).chain(reaching_outside()));
        refuse(always(UNSUPPORTED_WHEN_REDUCED).collect(), libc::EOPNOTSUPP)?;
    }
    refuse(missing, libc::ENOSYS)?;
    refuse(denied, libc::EPERM)
}

fn reaching_outside() -> Vec<Rule> {
    // A datagram socket can send to any address, even if it was made as one of a pair.
    let kinds =
        [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| (libc::SYS_socketpair, vec![(1, masked(0xf), kind)]));
    let mut rules = Vec::from(kinds);
    rules.push((libc::SYS_socketpair, vec![(0, Ne, libc::AF_UNIX)]));
    rules.extend(REACHING_IOCTLS.map(|request| (libc::SYS_ioctl, vec![(1, masked(0xffff), request)])));
    rules.extend([libc::F_SETOWN, F_SETOWN_EX].map(|request| (libc::SYS_fcntl, vec![(1, Eq, request)])));
    // Priorities may be set for the caller alone.
    for (call, process) in [(libc::SYS_setpriority, 0), (libc::SYS_ioprio_set, 1)] {
        rules.extend([(call, vec![(0, Ne, process)]), (call, vec![(1, Ne, 0)])]);
    }
    if sys::landlock_version() < 3 {
        // Landlock does not cover truncation yet.
        let truncating = |index, access| vec![(index, masked(libc::O_TRUNC | 3), libc::O_TRUNC | access)];
        rules.push((libc::SYS_truncate, Vec::new()));
        for access in [libc::O_RDONLY, 3] {
            rules.push((libc::SYS_openat, truncating(2, access)));
            #[cfg(target_arch = "x86_64")]
            rules.push((libc::SYS_open, truncating(1, access)));
        }
    }
    rules
}

/// Refers the calls that need a look at their target, and returns the listener for them.
pub fn refer_to_supervisor() -> io::Result<OwnedFd> {
    let on_others = supervisor::PROCESS_CALLS.iter().map(|call| (*call, vec![(0, Ne, 0)]));
    let rules = always(supervisor::FILE_CALLS).chain(on_others).collect();
    // seccompiler has no such action, so another is compiled and then replaced.
    let mut program = compile(rules, SeccompAction::Trace(0))?;
    for instruction in
        program.iter_mut().filter(|step| (step.code, step.k) == (RETURN, libc::SECCOMP_RET_TRACE))
    {
        instruction.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    sys::refer_calls(&program).doing("installing the seccomp supervisor")
}

fn refuse(rules: Vec<Rule>, error: i32) -> io::Result<()> {
    let program = compile(rules, SeccompAction::Errno(error.cast_unsigned()))?;
    seccompiler::apply_filter(&program).map_err(io::Error::other).doing("installing a seccomp filter")
}

const LOAD: u16 = 0x20;
const JUMP_IF_AT_LEAST: u16 = 0x35;
const RETURN: u16 = 0x06;

/// x32 calls pass the architecture check under other numbers, and would match no rule.
const REFUSE_X32: [sock_filter; 3] = [
    sock_filter { code: LOAD, jt: 0, jf: 0, k: 0 },
    sock_filter { code: JUMP_IF_AT_LEAST, jt: 0, jf: 1, k: 0x4000_0000 },
    sock_filter { code: RETURN, jt: 0, jf: 0, k: libc::SECCOMP_RET_ERRNO | libc::EPERM.cast_unsigned() },
];

fn compile(rules: Vec<Rule>, action: SeccompAction) -> io::Result<BpfProgram> {
    let build = || -> Result<BpfProgram, BackendError> {
        let mut by_call: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
        for (call, conditions) in rules {
            let alternatives = by_call.entry(call).or_default();
            if !conditions.is_empty() {
                let conditions = conditions.into_iter().map(|(index, comparison, value)| {
                    SeccompCondition::new(
                        index,
                        SeccompCmpArgLen::Dword,
                        comparison,
                        value.cast_unsigned().into(),
                    )
                });
                alternatives.push(SeccompRule::new(conditions.collect::<Result<_, _>>()?)?);
            }
        }
        SeccompFilter::new(by_call, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?
            .try_into()
    };
    Ok(REFUSE_X32.into_iter().chain(build().map_err(io::Error::other)?).collect())
}
