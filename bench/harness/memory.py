"""The resident memory of a process and its descendants, in MiB."""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self


def _read(path: Path) -> str:
    """Empty if the process or thread has gone."""
    try:
        return path.read_text()
    except OSError:
        return ""


def tree(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in _read(thread / "children").split():
                yield from tree(int(child))


def _statuses(pid: int) -> Iterator[str]:
    return (_read(Path(f"/proc/{each}/status")) for each in tree(pid))


def _mib(status: str, field: str) -> float:
    found = re.search(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)
    return int(found[1]) / 1024 if found else 0.0


def resident(pid: int) -> float:
    return sum(_mib(status, "VmRSS") for status in _statuses(pid))


class Peak:
    """Samples the tree at an interval, inside a `with` block."""

    def __init__(self, pid: int, interval: float) -> None:
        self._pid, self._interval = pid, interval
        self._samples: list[float] = []
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
        self.sample()

    @property
    def mib(self) -> float:
        return max(self._samples)

    def sample(self) -> None:
        statuses = list(_statuses(self._pid))
        self._samples.append(sum(_mib(status, "VmRSS") for status in statuses))
        # The kernel's high-water marks catch a spike that fell between two samples.
        self._samples.extend(_mib(status, "VmHWM") for status in statuses)

    def _watch(self) -> None:
        while not self._done.wait(self._interval):
            self.sample()
