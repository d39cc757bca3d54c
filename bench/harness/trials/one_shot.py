"""One task from the command line, with no server running."""

from ..figures import Figure, Sample
from ..memory import Peak
from ..model import Model
from ..process import Process
from ..products import Product
from ..task import Overhead, Task

SAMPLE_SECONDS = 0.005


def timing(product: Product, model: Model) -> Sample:
    task = Task(product, model)
    with Process(product, product.one_shot(task.prompt)) as process:
        process.wait()
        wall_ms = process.elapsed_ms()
    exchanges = task.verify(process.output())
    first, overhead = exchanges[0], Overhead.between(exchanges)
    return {
        Figure.WALL_MS: wall_ms,
        Figure.FIRST_REQUEST_MS: (first.received - process.started) * 1000,
        Figure.STEP_MS: overhead.step,
        Figure.WRITE_STEP_MS: overhead.write,
        Figure.READ_STEP_MS: overhead.read,
        Figure.REQUEST_BYTES: first.size,
        Figure.TOOLS: first.tools,
    }


def memory(product: Product, model: Model) -> Sample:
    """Apart from `timing`, which the sampling would slow."""
    task = Task(product, model)
    with (
        Process(product, product.one_shot(task.prompt)) as process,
        Peak(process.pid, SAMPLE_SECONDS) as peak,
    ):
        task.script.on_request = peak.sample
        process.wait()
    task.verify(process.output())
    return {Figure.RSS_MIB: peak.mib}
