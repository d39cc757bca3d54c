"""Rounds of mixed work on one server, with a count of what it holds after each."""

import argparse
import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic, sleep

from .errors import InvalidRunError
from .install import build_release
from .memory import resident, tree
from .model import Model, Script, serving
from .process import Process
from .products import Locations, Workstead
from .trials.server import free_port, wait_until_ready
from .wire import Call, Json

CALLS = [
    Call("write", {"path": "notes/a.txt", "content": "one\n" * 5000}),
    Call("edit", {"path": "notes/a.txt", "old_string": "one", "new_string": "two", "replace_all": True}),
    Call("grep", {"pattern": "two"}),
    Call("read", {"path": "missing.txt"}),
    Call("bash", {"command": "seq 100000 | tee numbers.txt; sleep 0.5 &"}),
    Call("remember", {"text": "The notes are in notes/a.txt."}),
]
PARTS = 6
"""The time is cut into these. The first warms up, and the second is what the last is held against."""
LEEWAY = 1.1
REST_SECONDS = 1


class Rounds:
    def __init__(self, product: Workstead, model: Model, port: int) -> None:
        self.model, self.port, self.client = model, port, product.client(port)
        self.lasting = product.project_id
        self.agent = self.post("agents", {"name": "Worker", "goal": "Do the step."})

    def post(self, path: str, body: Json) -> str:
        return self.client.field("id", f"/api/v1/{path}", body)

    def work(self) -> None:
        jobs = [self.chat_and_undo, self.stopped_run, self.workflow, self.passing_project]
        with ThreadPoolExecutor(len(jobs)) as pool:
            for job in [pool.submit(job) for job in jobs]:
                job.result()
        self.model.scripts.clear()

    def chat_and_undo(self) -> None:
        run = self.start(self.lasting, Script(calls=CALLS))
        self.ends(f"runs/{run}", "done")
        self.post(f"runs/{run}/undo", {})
        for path in ["chats", "projects", "inbox", "usage", "search?q=task", f"runs/{run}/changes"]:
            self.client.send(f"/api/v1/{path}")

    def stopped_run(self) -> None:
        project, asked = self.project(), threading.Event()
        run = self.start(
            project, Script(calls=[Call("bash", {"command": "sleep 600"})], on_request=asked.set)
        )
        asked.wait(60)
        sleep(0.2)
        self.post(f"runs/{run}/stop", {})
        self.ends(f"runs/{run}", "stopped")
        self.delete(project)

    def workflow(self) -> None:
        project, script = self.project(), Script(calls=CALLS[:3])
        self.model.scripts[script.id] = script
        steps = [{"name": name, "placements": [{"agent": self.agent}]} for name in ("Draft", "Check")]
        self.client.send(f"/api/v1/projects/{project}/process", {"type": "workflow", "steps": steps}, "PUT")
        task = self.post(f"projects/{project}/tasks", {"text": f"Do task {script.id}"})
        self.ends(f"tasks/{task}", "done")
        self.delete(project)

    def passing_project(self) -> None:
        """It is deleted with a job running."""
        project = self.project()
        job = Call("bash", {"command": "sleep 600", "background": True})
        self.ends(f"runs/{self.start(project, Script(calls=[job]))}", "done")
        self.delete(project)

    def project(self) -> str:
        return self.post("projects", {"name": secrets.token_hex(6)})

    def delete(self, project: str) -> None:
        self.client.send(f"/api/v1/projects/{project}?chats=delete&discard=1", {}, "DELETE")

    def start(self, project: str, script: Script) -> str:
        """With a listener that hangs up at once, as a closed tab does."""
        self.model.scripts[script.id] = script
        chat = self.post("chats", {"projectId": project})
        with closing(HTTPConnection("127.0.0.1", self.port)) as tab:
            tab.request("GET", f"/api/v1/chats/{chat}/events", headers=self.client.headers())
            tab.getresponse()
            return self.post(f"chats/{chat}/messages", {"text": f"Do task {script.id}"})

    def ends(self, path: str, status: str) -> None:
        ended = json.loads(self.client.send(f"/api/v1/{path}?wait=60"))
        if ended["status"] != status:
            raise InvalidRunError(f"{path} should be {status}: {json.dumps(ended)[:500]}")


def _held(pid: int) -> dict[str, float]:
    return {
        "Memory (MiB)": resident(pid),
        "Open files": len(list(Path(f"/proc/{pid}/fd").iterdir())),
        "Threads": len(list(Path(f"/proc/{pid}/task").iterdir())),
        "Processes": len(list(tree(pid))),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/soak", description=__doc__)
    parser.add_argument("--binary", type=Path, metavar="PATH", help="use this instead of building a release")
    parser.add_argument("--minutes", type=float, default=30, help="(default: 30)")
    options = parser.parse_args()
    binary, seconds = options.binary.resolve() if options.binary else build_release(), options.minutes * 60

    parts: list[list[dict[str, float]]] = []
    with TemporaryDirectory() as root, serving() as model:
        product, port = Workstead(Locations(binary, Path(root)), Path(root), model.url), free_port()
        with Process(product, product.serve(port), int(2 * seconds) + 60) as server:
            wait_until_ready(product, server, port)
            rounds = Rounds(product, model, port)
            for _ in range(PARTS):
                parts.append([])
                end = monotonic() + seconds / PARTS
                while monotonic() < end:
                    rounds.work()
                    sleep(REST_SECONDS)
                    parts[-1].append(_held(server.pid))

    print(f"{sum(map(len, parts))} rounds. Medians of each {options.minutes / PARTS:g} minutes:")
    grew = False
    for name in parts[0][0]:
        medians = [median(count[name] for count in part) for part in parts]
        is_flat = medians[-1] <= medians[1] * LEEWAY
        grew |= not is_flat
        print(f"{name:14}", *(f"{each:7.1f}" for each in medians), " flat" if is_flat else " GREW")
    return int(grew)
