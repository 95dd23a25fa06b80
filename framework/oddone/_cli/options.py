"""The options that commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from oddone._recipes.plan import Plan
    from oddone.contracts import Context

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]

# Not checked here: the readers give one kind of message for every unreadable file.
PATH = click.Path(path_type=Path, readable=False)

_OPTIONS: dict[str, dict[str, Any]] = {
    "recipe": {"metavar": "NAME|PATH", "help": "A named recipe or a TOML file."},
    "set": {"metavar": "TABLE.KEY=VALUE", "multiple": True, "help": "Change the recipe. Repeats."},
    "label": {"metavar": "COLUMN", "help": "The column of labels."},
    "label-file": {"metavar": "PATH", "help": "A file of labels, one a line."},
    "normal": {"metavar": "VALUE", "multiple": True, "help": "A label of normal rows. Repeats."},
    "ignore": {"metavar": "COLUMN", "multiple": True, "help": "A column to leave out. Repeats."},
    "encoding": {"metavar": "NAME", "help": "The text encoding, if it is not UTF-8."},
    "report": {"metavar": "HTML", "type": PATH, "help": "Write a report."},
    "seed": {"type": int, "default": 0, "help": "Seeds every random choice."},
    "jobs": {"type": int, "help": "Threads to use. Default: all cores."},
    "scheduler": {"metavar": "ADDRESS", "help": "Do the work on this Dask scheduler."},
    "json": {"is_flag": True, "help": "Print JSON."},
}
READING = "label label-file normal ignore encoding"


def shared(names: str) -> Callable[[F], F]:
    """Add the named options, which reach the command as keyword arguments."""

    def decorate(command: F) -> F:
        for name in reversed(names.split()):
            command = click.option(f"--{name}", **_OPTIONS[name])(command)
        return command

    return decorate


def settings_of(flags: Flags) -> dict[str, Any]:
    """`--set`, together with the flags that are short for a setting of `[data]`."""
    from oddone._recipes.settings import parse_value, split_setting

    settings = {key: parse_value(text) for key, text in map(split_setting, flags.get("set", ()))}
    keys = (name.replace("-", "_") for name in READING.split())
    return settings | {f"data.{key}": flags[key] for key in keys if flags.get(key)}


def plan_of(recipe: str, flags: Flags) -> "Plan":
    from oddone._recipes.plan import make_plan
    from oddone._recipes.registry import installed

    return make_plan(recipe, settings_of(flags), installed())


@contextmanager
def job(flags: Flags) -> Iterator["Context"]:
    """A context that shows progress, on the threads or the cluster that the flags ask for."""
    from oddone._api.cluster import cluster
    from oddone._cli.terminal import Bars
    from oddone._fitting.tasks import working

    with (
        cluster(flags.get("scheduler")),
        Bars() as bars,
        working(flags.get("seed", 0), flags.get("jobs"), bars) as context,
    ):
        yield context
