"""Small jobs as whole processes, beside `python -c "import pandas"`.

The scan is of the first 250 rows of adult. The commands run in turn, eleven times, after one run
that compiles and caches whatever they need.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _timing import ODDONE, process

from shared_data import SHARED

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def run():
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, "small.csv")
        pd.read_csv(SHARED / "data" / "tables" / "adult.csv", nrows=250).to_csv(small, index=False)
        commands = {
            "import pandas": ["import pandas"],
            "scan of 250 rows": [ODDONE, "scan", small],
            **{
                f"the {name} example": [ODDONE, "run", EXAMPLES / f"{name}.toml", "--out", folder]
                for name in ("payments", "screening")
            },
        }
        runs = [[process(*command)[0] for command in commands.values()] for _ in range(12)]
    medians = np.median(runs[1:], axis=0)
    return [
        {"job": job, "seconds": own, "times the import": own / medians[0]}
        for job, own in zip(commands, medians, strict=True)
    ]
