"""What the papers' experiments share: the code of `oddone evaluate`, on the public data."""

from oddone._api.training import read
from oddone._evaluation.contest import Entrant
from oddone._fitting.tasks import working
from oddone._recipes.plan import make_plan
from oddone._recipes.registry import installed
from oddone.contracts import Context, Monitor
from shared_data import SHARED

# AUC needs no threshold, so these skip the folds that would calibrate one.
UNCALIBRATED = {"calibrate.folds": 0}


def all_cores():
    return working(0, None, Monitor())


def load(path, labels=None, **options):
    """A file under the data folder, read with these options of [data]."""
    plan = make_plan("oc3", {f"data.{key}": value for key, value in options.items()}, installed())
    return read(SHARED / "data" / path, plan, labels, Context())[0]


def transactions(name):
    labels = SHARED / "data" / "transactions" / f"{name}.labels"
    return load(f"transactions/{name}.dat", label_file=str(labels))


def entrant(name, recipe, data, settings):
    return Entrant(name, make_plan(recipe, settings, installed()), data)


def percent(share, digits=1):
    return round(100 * float(share), digits)
