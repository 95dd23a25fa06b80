"""The screening example with an empty cache of compiled code, beside its second run.

Wall seconds of whole processes, a median of three.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "screening.toml"


def two_runs():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        for _ in range(2):
            start = time.perf_counter()
            command = [sys.executable, "-m", "oddone", "run", EXAMPLE, "--out", folder]
            subprocess.run(command, env=environment, check=True, capture_output=True)
            yield time.perf_counter() - start


def run():
    first, second = map(statistics.median, zip(*(two_runs() for _ in range(3)), strict=True))
    return [{"first, s": first, "second, s": second, "ratio": first / second}]
