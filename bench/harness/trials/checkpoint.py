"""What a checkpoint of a large folder costs, beside git doing the same in a shadow repository."""

import json
import secrets
import subprocess
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter

from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model, Script
from ..process import Process
from ..products import Product
from ..wire import Call

FILES = [f"{top}/{inner}/{name}.txt" for top in range(50) for inner in range(40) for name in range(25)]
CHANGED = FILES[:: len(FILES) // 10]
ROUNDS = 5


def large_folder(product: Product, model: Model) -> Sample:
    """A command's step holds two checkpoints, and ten files change before each."""
    if not (product.files / FILES[0]).exists():
        fill(product.files)

    script = Script(on_request=lambda: change(product.files))
    append = f"for name in {' '.join(CHANGED)}; do echo $RANDOM >> $name; done"
    # The first step also loads the baseline, or makes it.
    script.calls = [Call("bash", {"command": f"{append}; echo {number}"}) for number in range(1 + ROUNDS)]
    model.scripts[script.id] = script
    with Process(product, product.one_shot(f"Do task {script.id}")) as process:
        process.wait()
    changes = json.loads(product.command("changes", "--project", "bench", "--json"))
    listed = [file["path"] for file in changes["files"]]
    if len(script.exchanges) != len(script.calls) + 1 or sorted(listed) != sorted(CHANGED):
        raise InvalidRunError(f"the run's changes are not the ten files: {listed[:20]}")
    first, *steps = ((new.received - old.replied) * 1000 for old, new in pairwise(script.exchanges))

    _, *gits = (_git(product) for _ in range(1 + ROUNDS))
    return {
        Figure.CHECKPOINT_MS: median(steps) / 2,
        Figure.FIRST_COMMAND_MS: first,
        Figure.GIT_CHECKPOINT_MS: median(gits),
    }


def fill(folder: Path) -> None:
    for name in FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(secrets.token_hex(512))


def change(folder: Path) -> None:
    for name in CHANGED:
        (folder / name).write_text(secrets.token_hex(512))


def _git(product: Product) -> float:
    env = product.env | {"GIT_DIR": str(product.root / "shadow"), "GIT_WORK_TREE": str(product.files)}

    def git(*arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=product.files, env=env, check=True, capture_output=True)

    git("init")
    change(product.files)
    start = perf_counter()
    git("add", "-A")
    git("write-tree")
    return (perf_counter() - start) * 1000
