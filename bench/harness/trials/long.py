"""What a step costs late in a long run, beside the cost of only sending its request."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from multiprocessing import get_context

from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model
from ..process import LIMIT_SECONDS, Process
from ..products import Product
from ..task import Overhead, Task

STEP = 500
WINDOW = range(STEP - 10, STEP + 11)
"""21 requests, with 10 writes and 10 reads between them."""


def late_steps(product: Product, model: Model) -> Sample:
    task = Task(product, model, steps=WINDOW[-1])
    task.script.keep_bodies = WINDOW
    with Process(product, product.one_shot(task.prompt)) as process:
        process.wait()
    exchanges = task.verify(process.output())
    late = exchanges[WINDOW.start :]

    task.script.exchanges.clear()
    # Like the product, the bare client has its own process: a thread would share the model's interpreter.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(_send, model.server_port, [each.body for each in late if each.body]).result()
    replayed = task.script.exchanges
    if [each.body for each in replayed] != [each.body for each in late]:
        raise InvalidRunError("the model did not get the product's requests from the bare client")

    overhead = Overhead.between(late)
    return {
        Figure.LATE_STEP_MS: overhead.step,
        Figure.LATE_WRITE_STEP_MS: overhead.write,
        Figure.LATE_READ_STEP_MS: overhead.read,
        Figure.BARE_STEP_MS: Overhead.between(replayed).step,
        Figure.LATE_REQUEST_BYTES: exchanges[STEP].size,
    }


def _send(port: int, bodies: Sequence[bytes]) -> None:
    """The bare client: one connection, bodies ready in memory, replies read and dropped."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=LIMIT_SECONDS)) as connection:
        for body in bodies:
            connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
            connection.getresponse().read()
