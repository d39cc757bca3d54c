"""How many more runs three workers get through than one, scaled out."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from tempfile import mkdtemp

from ..client import Client
from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..install import REPOSITORY
from ..model import Model
from ..process import Process
from ..products import Workstead
from .crowd import Crowd
from .server import free_port, wait_until_ready

RUNS_AT_ONCE = 8
WAVES = 6
STEPS = 2
CALL_SECONDS = 1


def one_and_three(default: Workstead, model: Model) -> Sample:
    product, port = copy(default), free_port()
    with _services() as settings, ExitStack() as running:
        product.env = default.env | settings | {"WORKSTEAD_DATA": mkdtemp(dir=default.root)}
        server = running.enter_context(Process(product, product.serve(port)))
        wait_until_ready(product, server, port, "/readyz")
        client = Client(port, json.loads(product.command("token", "create", "--json"))["token"])

        sample, workers = {}, 0
        for figure, wanted in (Figure.ONE_WORKER_RATE, 1), (Figure.THREE_WORKERS_RATE, 3):
            for _ in range(wanted - workers):
                _start_worker(product, running)
            workers, places = wanted, wanted * RUNS_AT_ONCE
            crowd = Crowd(places * WAVES, places * WAVES, STEPS, CALL_SECONDS)
            seconds, together = crowd.send(product, model, client)
            if together > places:
                raise InvalidRunError(f"{together} runs were under way at once, with places for {places}")
            sample[figure] = crowd.runs / seconds * 60
    return sample


def _start_worker(product: Workstead, running: ExitStack) -> None:
    port = free_port()
    product.env["WORKSTEAD_WORKER__LISTEN"] = f"127.0.0.1:{port}"
    product.env["WORKSTEAD_WORKER__RUNS"] = str(RUNS_AT_ONCE)
    wait_until_ready(product, running.enter_context(Process(product, ["worker"])), port, "/readyz")


@contextmanager
def _services() -> Iterator[dict[str, str]]:
    """The settings that name them. They end when their command's input does, so also if this process dies."""
    report = "import json, os, sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.read()"
    command = [str(REPOSITORY / "scripts/with-services"), sys.executable, "-c", report]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as services:
        if not (line := services.stdout and services.stdout.readline()):
            raise InvalidRunError("PostgreSQL, Temporal and S3 did not start; run scripts/setup")
        given = json.loads(line)
        yield {
            "WORKSTEAD_DATABASE_URL": given["TEST_DATABASE_URL"],
            "WORKSTEAD_TEMPORAL__ADDRESS": given["TEST_TEMPORAL_ADDRESS"],
            "WORKSTEAD_BLOBS__URL": "s3://workstead/bench",
            "WORKSTEAD_BLOBS__ENDPOINT": given["TEST_S3_ENDPOINT"],
            "AWS_ACCESS_KEY_ID": given["AWS_ACCESS_KEY_ID"],
            "AWS_SECRET_ACCESS_KEY": given["AWS_SECRET_ACCESS_KEY"],
        }
