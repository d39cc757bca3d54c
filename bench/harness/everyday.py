"""Records under Valgrind which functions ordinary work runs: a chat in the terminal, and many served."""

import os
import re
import signal
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from .install import REPOSITORY, build_release, run
from .model import Model, Script, serving
from .process import Process
from .products import Locations, Workstead
from .task import Task
from .trials.server import free_port, wait_until_ready
from .wire import Call

LIST = REPOSITORY / "crates/workstead/everyday-code.txt"
CALLS = [
    Call("write", {"path": "notes/a.txt", "content": "one\n"}),
    Call("read", {"path": "notes/a.txt"}),
    Call("edit", {"path": "notes/a.txt", "old_string": "one", "new_string": "two"}),
    Call("ls", {}),
    Call("bash", {"command": "cat notes/a.txt"}),
]
FIRST_SCREEN = ["me", "workspaces", "projects", "agents", "chats", "inbox"]
CHATS_AT_ONCE = 40
HOUSEKEEPING_SECONDS = 3

_NAME = re.compile(r"^c?fn=\(\d+\) ([\w$.]+)", re.MULTILINE)
_HASHED = re.compile(r"(.*17h)([0-9a-f]{16})E")


def main() -> None:
    """Builds with other features have other symbols, so it takes several."""
    binaries = [Path(binary).resolve() for binary in sys.argv[1:]] or [build_release()]
    LIST.write_text(_listing(set().union(*map(_used_by, binaries))))


def _used_by(binary: Path) -> set[str]:
    with TemporaryDirectory() as root, serving() as model:
        product = Workstead(Locations(binary, Path(root)), Path(root), model.url)
        product.program = Path("valgrind")
        watched = ["--tool=callgrind", "--demangle=no", f"--callgrind-out-file={root}/calls.%p", str(binary)]

        with Process(product, watched + product.one_shot(_prompt(model))) as one_shot:
            one_shot.wait()
        port = free_port()
        with Process(product, watched + product.serve(port)) as server:
            wait_until_ready(product, server, port)
            for path in FIRST_SCREEN:
                product.client(port).send(f"/api/v1/{path}")
            product.chat(port, _prompt(model))
            prompts = [Task(product, model).prompt for _ in range(CHATS_AT_ONCE)]
            with ThreadPoolExecutor(CHATS_AT_ONCE) as pool:
                list(pool.map(lambda prompt: product.chat(port, prompt), prompts))
            sleep(HOUSEKEEPING_SECONDS)
            os.kill(server.pid, signal.SIGTERM)
            server.wait()

        calls = "".join(file.read_text() for file in Path(root).glob("calls.*"))
    return _with_aliases(binary, set(_NAME.findall(calls)))


def _with_aliases(binary: Path, symbols: set[str]) -> set[str]:
    """The compiler merges equal functions, and the linker knows the result by only one of their names."""
    at: defaultdict[str, set[str]] = defaultdict(set)
    for address, _, symbol in map(str.split, run("nm", "--defined-only", binary).splitlines()):
        at[address].add(symbol)
    return set().union(*(names for names in at.values() if names & symbols))


def _listing(symbols: set[str]) -> str:
    """A generic function has one symbol for each use, and they differ only in a hash."""
    hashes: dict[str, list[str]] = {}
    for symbol in sorted(symbols):
        if hashed := _HASHED.match(symbol):
            hashes.setdefault(hashed[1], []).append(hashed[2])
        elif not symbol.startswith("0x"):
            hashes[symbol] = []
    return "".join(" ".join([name, *its]) + "\n" for name, its in hashes.items())


def _prompt(model: Model) -> str:
    script = Script(calls=CALLS)
    model.scripts[script.id] = script
    return f"Do task {script.id}"
