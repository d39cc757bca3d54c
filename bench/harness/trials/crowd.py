"""A thousand runs at once in one server, with a model that takes its time."""

import json
import resource
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from pathlib import Path
from time import perf_counter

from ..client import Client
from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..memory import Peak
from ..model import Model
from ..process import Process
from ..products import Workstead
from ..task import Task
from .server import free_port, wait_until_ready

CLIENTS = 16
SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Crowd:
    """Runs that are all sent at once, each in a new chat."""

    runs: int
    projects: int
    steps: int
    call_seconds: float

    def send(self, product: Workstead, model: Model, client: Client) -> tuple[float, int]:
        """The seconds until all were done, and the most that were under way at one moment."""
        projects = [
            json.loads(client.send("/api/v1/projects", {"name": secrets.token_hex(6)}))
            for _ in range(self.projects)
        ]
        chats, tasks = [], []
        for project in islice(cycle(projects), self.runs):
            chats.append(client.field("id", "/api/v1/chats", {"projectId": project["id"]}))
            task = Task(product, model, self.steps, Path(project["path"]))
            task.script.seconds, task.script.answers_at_once = self.call_seconds, True
            tasks.append(task)

        def start(chat: str, task: Task) -> str:
            return client.field("id", f"/api/v1/chats/{chat}/messages", {"text": task.prompt})

        def end(run: str) -> str:
            while True:
                answer = client.send(f"/api/v1/runs/{run}?wait=60")
                if json.loads(answer)["status"] not in ("queued", "running"):
                    return answer

        with ThreadPoolExecutor(CLIENTS) as pool:
            started = perf_counter()
            outputs = list(pool.map(end, list(pool.map(start, chats, tasks))))
            seconds = perf_counter() - started

        changes = []
        for task, output in zip(tasks, outputs, strict=True):
            exchanges = task.verify(output)
            changes += [(exchanges[0].received, 1), (exchanges[-1].replied, -1)]
        return seconds, max(accumulate(change for _, change in sorted(changes)))


THOUSAND = Crowd(runs=1_000, projects=100, steps=10, call_seconds=2)


def at_once(product: Workstead, model: Model) -> Sample:
    port = free_port()
    with Process(product, product.serve(port)) as process:
        # The model has a connection for each run.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        wait_until_ready(product, process, port)
        with Peak(process.pid, SAMPLE_SECONDS) as peak:
            seconds, together = THOUSAND.send(product, model, product.client(port))
    if together < THOUSAND.runs:
        raise InvalidRunError(f"only {together:,} runs were under way at once")
    return {
        Figure.CROWD_MS: seconds * 1000,
        Figure.CROWD_MODEL_MS: (THOUSAND.steps + 1) * THOUSAND.call_seconds * 1000,
        Figure.CROWD_RSS_MIB: peak.mib,
    }
