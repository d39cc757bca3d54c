"""The `grep` and `find` tools in a large tree, beside ripgrep."""

import random
import subprocess
from pathlib import Path
from time import perf_counter

from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model, Script
from ..process import Process
from ..products import Workstead
from ..wire import Call

FILES = 50_000
MARKED = [f"d{number // 50}/f{number}.rs" for number in range(1_234, FILES, 5_000)]
"""Too few to reach a tool's cap, so that both sides must look at every file."""


def grep_and_find(product: Workstead, model: Model) -> Sample:
    _fill(product.files)
    pattern, glob = r"needle_\d+", "f*234.rs"
    # The first call warms the process up, as any earlier step of a run would.
    script = Script(
        calls=[
            Call("ls", {"path": "d0"}),
            Call("grep", {"pattern": pattern}),
            Call("find", {"pattern": glob}),
        ]
    )
    model.scripts[script.id] = script
    with Process(product, product.one_shot(f"Do task {script.id}")) as process:
        process.wait()
    _, before, grepped, found = script.exchanges
    for output in (grepped.last_result, found.last_result):
        _verify(output)
    return {
        Figure.GREP_MS: (grepped.received - before.replied) * 1000,
        Figure.FIND_MS: (found.received - grepped.replied) * 1000,
        Figure.RIPGREP_MS: _ripgrep(product.files, "--line-number", pattern),
        Figure.RIPGREP_FILES_MS: _ripgrep(product.files, "--files", "--glob", glob),
    }


def _fill(folder: Path) -> None:
    if (folder / "d0").exists():
        return
    chance = random.Random(1)
    lines = [f"let value_{chance.getrandbits(32):x} = compute({chance.random()});\n" for _ in range(5_000)]
    (folder / ".ignore").write_text("target/\n*.log\n")
    for number in range(FILES):
        name = f"d{number // 50}/f{number}.rs"
        (folder / name).parent.mkdir(exist_ok=True)
        mark = f"needle_{number}\n" if name in MARKED else ""
        (folder / name).write_text("".join(chance.choices(lines, k=chance.randint(5, 100))) + mark)


def _ripgrep(folder: Path, *arguments: str) -> float:
    started = perf_counter()
    done = subprocess.run(["rg", "--no-config", *arguments, "."], cwd=folder, capture_output=True, check=True)
    took = (perf_counter() - started) * 1000
    _verify(done.stdout.decode())
    return took


def _verify(output: str) -> None:
    if any(name not in output for name in MARKED):
        raise InvalidRunError(f"a search missed a file: {output[:500]}")
