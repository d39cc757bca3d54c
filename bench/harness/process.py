"""A product's process, from its start to the end of its whole group."""

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter
from typing import Self

from .errors import InvalidRunError
from .products import Product

LIMIT_SECONDS = 300


class Process:
    def __init__(
        self, product: Product, arguments: Sequence[str], limit_seconds: int = LIMIT_SECONDS
    ) -> None:
        logs = Path(mkdtemp(dir=product.root))
        self._stdout, self._stderr = logs / "stdout", logs / "stderr"
        command = [str(product.program), *arguments]
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.started = perf_counter()
            self._child = subprocess.Popen(
                command,
                cwd=product.cwd,
                env=product.env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.pid = self._child.pid
        # Waiting with a timeout would poll, and round short runs up.
        self._deadline = threading.Timer(limit_seconds, self._kill)
        self._deadline.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._deadline.cancel()
        self._kill()
        self._child.wait()

    def elapsed_ms(self) -> float:
        return (perf_counter() - self.started) * 1000

    def wait(self) -> None:
        if self._child.wait() != 0:
            raise self._failure()

    def require_alive(self) -> None:
        if self._child.poll() is not None:
            raise self._failure()

    def output(self) -> str:
        return self._stdout.read_text()

    def _failure(self) -> InvalidRunError:
        said = self._stderr.read_text(errors="replace") or self.output()
        return InvalidRunError(
            f"exited with {self._child.returncode} after {self.elapsed_ms():,.0f} ms: {said[-500:]}"
        )

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
