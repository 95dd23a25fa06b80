"""What the papers' experiments share: the code of `oddone evaluate`, on the public data."""

from contextlib import contextmanager

import oddone
from oddone._api.job import job
from oddone._evaluation.contest import Entrant
from oddone._recipes.plan import make_plan
from oddone._recipes.registry import installed
from oddone.contracts import Context, Monitor
from shared_data import SHARED

# AUC needs no threshold, so these skip the folds that would calibrate one.
UNCALIBRATED = {"calibrate.folds": 0}


@contextmanager
def all_cores():
    with oddone.using(Monitor()), job() as context:
        yield context


def load(path, labels=None, **options):
    """A file under the data folder, read with these options of [data]."""
    plan = make_plan("oc3", {f"data.{key}": value for key, value in options.items()}, installed())
    return plan.read(SHARED / "data" / path, labels, Context())


def transactions(name):
    labels = SHARED / "data" / "transactions" / f"{name}.labels"
    return load(f"transactions/{name}.dat", label_file=str(labels))


def entrant(name, recipe, data, settings):
    return Entrant(name, make_plan(recipe, settings, installed()), data)


def percent(share, digits=1):
    return round(100 * float(share), digits)
