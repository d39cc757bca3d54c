"""The groups that `--only` chooses from. A new benchmark is a module here and an entry in `GROUPS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..figures import Sample
from ..model import Model
from ..products import PRODUCTS, Llms, Locations, Opencode, Product, Workstead
from . import (
    chat_search,
    checkpoint,
    crowd,
    drive,
    file_search,
    handover,
    large_install,
    long,
    one_shot,
    open_chat,
    private_copy,
    recall_quality,
    recall_speed,
    schedules,
    server,
    workers,
)

P = TypeVar("P", bound=Product)


@dataclass(frozen=True)
class Trial(Generic[P]):
    """One kind of run, and the products that take part. Its runs share one home."""

    run: Callable[[P, Model], Sample]
    products: Sequence[type[P]]
    provide: Callable[[Locations], None] | None = None
    """Fetches what it needs, while there is still a network."""


GROUPS: dict[str, list[Trial[Any]]] = {
    "one-shot": [Trial(one_shot.timing, PRODUCTS), Trial(one_shot.memory, PRODUCTS)],
    "server": [Trial(server.start_and_burst, [Workstead, Llms, Opencode])],
    "long": [Trial(long.late_steps, [Workstead])],
    "files": [Trial(file_search.grep_and_find, [Workstead])],
    "search": [Trial(chat_search.in_100_000, [Workstead]), Trial(chat_search.in_a_million, [Workstead])],
    "checkpoint": [Trial(checkpoint.large_folder, [Workstead])],
    "copy": [Trial(private_copy.after_the_first, [Workstead])],
    "drive": [Trial(drive.among_1_000, [Workstead]), Trial(drive.among_100_000, [Workstead])],
    "recall": [
        Trial(recall_speed.among_10_000, [Workstead], recall_speed.provide_model),
        Trial(recall_speed.among_100_000, [Workstead], recall_speed.provide_model),
    ],
    "recall-quality": [Trial(recall_quality.misses, [Workstead], recall_quality.provide)],
    "schedules": [Trial(schedules.idle, [Workstead])],
    "handover": [Trial(handover.between_steps, [Workstead])],
    "browser": [Trial(open_chat.long_and_short, [Workstead])],
    "large": [Trial(large_install.beside_a_small_one, [Workstead])],
    "crowd": [Trial(crowd.at_once, [Workstead])],
    "workers": [Trial(workers.one_and_three, [Workstead])],
}
