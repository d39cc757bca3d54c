"""A server's start, its memory at rest, and its first 50 chats."""

from concurrent.futures import ThreadPoolExecutor
from time import perf_counter, sleep

from ..client import Client
from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..install import run
from ..memory import Peak, resident
from ..model import Model
from ..process import Process
from ..products import Server
from ..task import Task

CHATS = 50
POLL_SECONDS = 0.001
SETTLE_SECONDS = 2
SAMPLE_SECONDS = 0.05


def start_and_burst(product: Server, model: Model) -> Sample:
    port = free_port()
    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        ready_ms = process.elapsed_ms()
        sleep(SETTLE_SECONDS)
        idle_mib = resident(process.pid)

        product.prepare(port)
        tasks = [Task(product, model) for _ in range(CHATS)]
        with Peak(process.pid, SAMPLE_SECONDS) as peak, ThreadPoolExecutor(CHATS) as pool:
            started = perf_counter()
            chats = [pool.submit(product.chat, port, task.prompt) for task in tasks]
            outputs = [chat.result() for chat in chats]
            burst_ms = (perf_counter() - started) * 1000
    for task, output in zip(tasks, outputs, strict=True):
        task.verify(output)
    return {
        Figure.READY_MS: ready_ms,
        Figure.IDLE_RSS_MIB: idle_mib,
        Figure.BURST_MS: burst_ms,
        Figure.BURST_RSS_MIB: peak.mib,
    }


def wait_until_ready(product: Server, process: Process, port: int, path: str | None = None) -> None:
    while not _answers(port, path or product.ready_path):
        process.require_alive()
        sleep(POLL_SECONDS)


def free_port() -> int:
    return int(run("bash", "-c", ". scripts/lib.sh && free_ports 1"))


def _answers(port: int, path: str) -> bool:
    try:
        Client(port, timeout=1).send(path)
    except (OSError, InvalidRunError):
        return False
    return True
