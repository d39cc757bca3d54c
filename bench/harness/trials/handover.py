"""The hand-over from one step of a workflow to the next, beside the file-tool steps in between."""

import json
import secrets
from itertools import pairwise
from statistics import median

from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import ANSWER, Model, Script
from ..process import Process
from ..products import Workstead
from .server import free_port, wait_until_ready

STEPS = 16
FILES = 5
"""Written and read back on each step."""


def between_steps(product: Workstead, model: Model) -> Sample:
    script = Script(keep_bodies=range(1), answers_at_once=True)
    model.scripts[script.id] = script

    def new_files() -> None:
        if script.exchanges[-1].step == 0:
            names = [f"{secrets.token_hex(6)}.txt" for _ in range(FILES)]
            pairs = [(product.write(name, secrets.token_hex(1024)), product.read(name)) for name in names]
            script.calls = [call for pair in pairs for call in pair]

    script.on_request = new_files
    port = free_port()
    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        client, project = product.client(port), f"/api/v1/projects/{product.project_id}"
        agent = client.field("id", "/api/v1/agents", {"name": script.id, "goal": "Do the step."})
        steps = [{"name": f"Step {number}", "placements": [{"agent": agent}]} for number in range(STEPS)]
        client.send(f"{project}/process", {"type": "workflow", "steps": steps}, "PUT")
        task = client.field("id", f"{project}/tasks", {"text": f"Do task {script.id}"})
        ended = json.loads(client.send(f"/api/v1/tasks/{task}?wait=60"))

    exchanges = script.exchanges
    if ended["status"] != "done" or [each.step for each in exchanges] != [*range(2 * FILES + 1)] * STEPS:
        raise InvalidRunError(f"the workflow did not take each step once: {json.dumps(ended)[:500]}")
    if any(each.body and ANSWER.encode() not in each.body for each in exchanges[1:]):
        raise InvalidRunError("a step was not handed the answer of the one before")
    if not ended["history"][-1]["proposalId"]:
        raise InvalidRunError("the steps' files did not become a proposal")

    gaps = [(new.step, (new.received - old.replied) * 1000) for old, new in pairwise(exchanges)]
    return {
        Figure.HANDOVER_MS: median(gap for step, gap in gaps if step == 0),
        Figure.WORKFLOW_STEP_MS: median(gap for step, gap in gaps if step > 0),
    }
