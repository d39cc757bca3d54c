"""Runs one of this folder's scripts, which read a job and print a line of JSON for each page."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from ..errors import InvalidRunError
from ..install import REPOSITORY
from ..process import LIMIT_SECONDS
from ..products import Product
from ..wire import Json

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


def drive(product: Product, script: str, job: Json) -> list[dict[str, float]]:
    browser = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not browser:
        raise InvalidRunError("put chromium on PATH, or set CHROMIUM to its path")
    done = subprocess.run(
        ["node", Path(__file__).with_name(f"{script}.mjs")],
        input=json.dumps({"web": str(REPOSITORY / "web/package.json"), "browser": browser, **job}),
        env=product.env,
        capture_output=True,
        text=True,
        timeout=LIMIT_SECONDS,
    )
    if done.returncode != 0:
        raise InvalidRunError(f"the browser failed (it needs `npm ci` in web/): {done.stderr[-800:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]
