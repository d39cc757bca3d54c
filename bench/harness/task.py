"""The work that every product is given, and the proof that it was done."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Self

from .errors import InvalidRunError
from .model import ANSWER, Exchange, Model, Script
from .products import Product


def _random_text() -> str:
    """2,048 bytes, in 32 lines."""
    return "".join(secrets.token_hex(32)[1:] + "\n" for _ in range(32))


class Task:
    """Write each file and read it back, one call per step, then answer."""

    def __init__(self, product: Product, model: Model, steps: int = 10, folder: Path | None = None) -> None:
        self._folder = folder or product.files
        self.script = Script()
        self.prompt = f"Do task {self.script.id}"
        self._files = {f"{self.script.id}-{number}.txt": _random_text() for number in range(steps // 2)}
        for name, text in self._files.items():
            self.script.calls += [product.write(name, text), product.read(name)]
        model.scripts[self.script.id] = self.script

    def verify(self, output: str) -> list[Exchange]:
        """Returns the exchanges, indexed by step, and removes the files for the next run."""
        exchanges = list(self.script.exchanges)
        seen, last = [exchange.step for exchange in exchanges], len(self.script.calls)
        if seen != list(range(last + 1)):
            raise InvalidRunError(
                f"expected steps 0 to {last} once each, but got {len(seen)} requests, "
                f"ending with steps {seen[-12:]}: {output[-300:]}"
            )
        for (name, text), wrote, read in zip(
            self._files.items(), exchanges[1::2], exchanges[2::2], strict=True
        ):
            path = self._folder / name
            if not path.is_file() or path.read_bytes() != text.encode():
                raise InvalidRunError(f"{name} is not on disk as written: {wrote.last_result[:500]}")
            if any(line not in read.last_result for line in text.splitlines()):
                raise InvalidRunError(f"reading {name} did not return its text: {read.last_result[:500]}")
            path.unlink()
        if ANSWER not in output:
            raise InvalidRunError(f"the output lacks the whole answer: {output[-300:]}")
        return exchanges


@dataclass(frozen=True)
class Overhead:
    """Median milliseconds from the end of a reply to the end of the next request."""

    step: float
    write: float
    read: float

    @classmethod
    def between(cls, exchanges: Sequence[Exchange]) -> Self:
        gaps = {old.step: (new.received - old.replied) * 1000 for old, new in pairwise(exchanges)}
        return cls(
            step=median(gaps.values()),
            write=median(gap for step, gap in gaps.items() if step % 2 == 0),
            read=median(gap for step, gap in gaps.items() if step % 2 == 1),
        )
