"""What a server costs while 10,000 schedules wait for their time."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from time import perf_counter, sleep

from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model
from ..process import Process
from ..products import Workstead
from .server import SETTLE_SECONDS, free_port, wait_until_ready

PROJECTS = 200
ROUTINES_PER_PROJECT = 50
WATCHED_SECONDS = 30
"""Twice the longest that the server sleeps between two looks at its schedules."""


def idle(product: Workstead, _: Model) -> Sample:
    _fill(product)
    port = free_port()
    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        sleep(SETTLE_SECONDS)
        started, used = perf_counter(), _cpu_seconds(process.pid)
        sleep(WATCHED_SECONDS)
        used, passed = _cpu_seconds(process.pid) - used, perf_counter() - started
    if _waiting(product) != PROJECTS * ROUTINES_PER_PROJECT:
        raise InvalidRunError(f"{_waiting(product):,} schedules wait for their time")
    return {Figure.IDLE_SCHEDULES_CPU_MS: used * 1000, Figure.IDLE_SCHEDULES_WALL_MS: passed * 1000}


def _fill(product: Workstead) -> None:
    """Through the API. They are due at various times on the next 29 February."""
    if _waiting(product):
        return
    port = free_port()
    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        client = product.client(port)
        for project in range(PROJECTS):
            folder = client.field("id", "/api/v1/projects", {"name": f"Project {project}"})
            for number in range(ROUTINES_PER_PROJECT):
                timing = {"cron": f"{number} {project % 24} 29 2 *", "timeZone": "Europe/Berlin"}
                routine = {"name": f"Routine {number}", "prompt": "Sum up the day.", "timing": timing}
                if not json.loads(client.send(f"/api/v1/folders/{folder}/routines", routine))["nextAt"]:
                    raise InvalidRunError("a routine has no next time")


def _waiting(product: Workstead) -> int:
    with closing(sqlite3.connect(product.data / "workstead.db")) as db:
        return int(db.execute("SELECT COUNT(*) FROM schedules WHERE wake_at IS NOT NULL").fetchone()[0])


def _cpu_seconds(pid: int) -> float:
    """User and system time, of all its threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
