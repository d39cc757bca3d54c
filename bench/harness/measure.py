"""Takes one product through its trials."""

import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from .errors import InvalidRunError
from .figures import Figure
from .model import serving
from .products import Locations, Product
from .trials import GROUPS


@dataclass
class Result:
    name: str
    version: str = ""
    load: float = 0.0
    """The machine's one-minute load average when the product was done."""
    runs: dict[Figure, list[float]] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)

    def median(self, figure: Figure) -> float | None:
        return median(self.runs[figure]) if figure in self.runs else None


def measure(driver: type[Product], locations: Locations, groups: Iterable[str], runs: int) -> Result:
    """A trial with one invalid run yields an error and no figures."""
    result = Result(driver.name)
    trials = [(group, trial) for group in groups for trial in GROUPS[group] if driver in trial.products]
    for group, trial in trials:
        title = f"{driver.name}, {group}, {trial.run.__name__}"
        print(title, file=sys.stderr)
        with TemporaryDirectory(prefix="bench", ignore_cleanup_errors=True) as root, serving() as model:
            try:
                product = driver(locations, Path(root), model.url)
                result.version = product.version()
                warm_up, *samples = (trial.run(product, model) for _ in range(1 + runs))
            except (InvalidRunError, OSError, HTTPException, subprocess.SubprocessError) as error:
                result.errors.append(f"{title}: {error}")
            else:
                result.runs |= {figure: [sample[figure] for sample in samples] for figure in warm_up}
    result.load = os.getloadavg()[0]
    return result
