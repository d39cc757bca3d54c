"""What a private copy of a large repository costs after the first, beside `git worktree add`."""

import json
import secrets
import subprocess
from statistics import median
from time import perf_counter

from ..client import Client
from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model, Script
from ..process import Process
from ..products import Workstead
from ..wire import Call
from .checkpoint import CHANGED, FILES, change, fill
from .server import free_port, wait_until_ready

ROUNDS = 5
BY_THE_RUN = FILES[1 :: len(FILES) // 10]


def after_the_first(product: Workstead, model: Model) -> Sample:
    if not (product.files / ".git").exists():
        fill(product.files)
        for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Start"], ["gc"]):
            _git(product, *arguments)
    port = free_port()
    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        _, *copies = (_copy(product, product.client(port), model) for _ in range(1 + ROUNDS))
    _, *worktrees = (_worktree(product) for _ in range(1 + ROUNDS))
    return {Figure.COPY_MS: median(copies), Figure.WORKTREE_MS: median(worktrees)}


def _copy(product: Workstead, client: Client, model: Model) -> float:
    """From asking for a chat on a copy to the model's first request. Its proposal is then rejected."""
    change(product.files)
    script = Script()
    script.calls = [Call("write", {"path": name, "content": secrets.token_hex(512)}) for name in BY_THE_RUN]
    script.calls.append(Call("bash", {"command": f"cat {CHANGED[0]}"}))
    model.scripts[script.id] = script

    started = perf_counter()
    chat = client.field("id", "/api/v1/chats", {"projectId": product.project_id, "privateCopy": True})
    run = client.field("id", f"/api/v1/chats/{chat}/messages", {"text": f"Do task {script.id}"})
    client.send(f"/api/v1/runs/{run}?wait=120")
    proposal = json.loads(client.send(f"/api/v1/chats/{chat}/proposal?wait=120"))["proposal"]
    if not proposal or proposal["files"] != len(BY_THE_RUN):
        raise InvalidRunError(f"the proposal is not the run's ten files: {proposal}")
    if (product.files / CHANGED[0]).read_text() not in script.exchanges[-1].last_result:
        raise InvalidRunError("the copy lacks the folder's latest change")
    client.send(f"/api/v1/proposals/{proposal['id']}/reject", {})
    return (script.exchanges[0].received - started) * 1000


def _worktree(product: Workstead) -> float:
    path = str(product.root / "worktree")
    started = perf_counter()
    _git(product, "worktree", "add", "--detach", path)
    took = (perf_counter() - started) * 1000
    _git(product, "worktree", "remove", "--force", path)
    return took


def _git(product: Workstead, *arguments: str) -> None:
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "maintenance.auto=false"]
    command = ["git", *settings, *arguments]
    subprocess.run(command, cwd=product.files, env=product.env, check=True, capture_output=True)
