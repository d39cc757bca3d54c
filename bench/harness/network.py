"""Cuts the benchmark off from the network, since llms.py serves a shell on every interface."""

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path

from .errors import SetupError

CLONE_NEWUSER = 0x1000_0000
CLONE_NEWNET = 0x4000_0000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def isolate() -> None:
    """Moves this process, which must have one thread, to a new namespace with only loopback."""
    uid, gid = os.geteuid(), os.getegid()
    try:
        if uid == 0:
            _unshare(CLONE_NEWNET)
        else:
            _unshare(CLONE_NEWUSER | CLONE_NEWNET)
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
            Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    except OSError as error:
        raise SetupError(
            f"cannot make a network namespace ({error}); allow unprivileged user namespaces, or run as root"
        ) from error


def _unshare(flags: int) -> None:
    # `os.unshare` needs Python 3.12.
    if ctypes.CDLL(None, use_errno=True).unshare(flags) != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
