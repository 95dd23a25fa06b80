"""Generates docs/reference/ from the code: `python tests/reference.py`."""

import inspect
import re
from pathlib import Path

import attrs
import click

import oddone
from oddone._cli import main
from oddone._recipes.catalogue import components, named_recipes, option_facts
from oddone._recipes.components import summary_of
from oddone._recipes.recipe import OutputOptions
from oddone._recipes.registry import installed
from oddone._recipes.validation import OPTION_TABLES
from oddone.sklearn import OddOneDetector

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Generated from the code by `python tests/reference.py`. -->"
KINDS = {
    "compressor": "Compressors",
    "boundary": "Boundary learners",
    "membership": "Membership generators",
    "threshold": "Threshold strategies",
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
    )


def options_table(options):
    rows = [[f"`{o['name']}`", o["type"], f"`{o['shown']}`", o["help"]] for o in options]
    return table(["Option", "Takes", "Default", "Meaning"], rows)


def bundled(entries):
    return [entry for entry in entries if entry["distribution"] == "oddone"]


def recipes_page():
    yield "# Recipe reference"
    yield "[Recipes](../recipes.md) says how the tables combine, and [components](components.md) lists the options of the others."  # noqa: E501
    for name, options in (OPTION_TABLES | {"output": OutputOptions}).items():
        yield from (f"## `[{name}]`", summary_of(options), options_table(option_facts(options)))
    yield "## Named recipes"
    rows = [[f"`{r['name']}`", r["summary"]] for r in bundled(named_recipes(installed()))]
    yield table(["Name", "What it is"], rows)


def components_page():
    yield "# Components"
    for kind, heading in KINDS.items():
        yield f"## {heading}: `[{kind}]`"
        for one in bundled(components(installed())):
            if one["kind"] == kind:
                yield from (f"### `{one['name']}`", one["summary"], options_table(one["options"]))


def cli_page():
    yield "# Command line"
    yield (
        "Results go to standard output; progress and notes go to standard error. Exit status 0 is\n"
        "done, 2 is a fault in the input, and 1 is anything else."
    )
    root = click.Context(main, info_name="oddone", terminal_width=96, **main.context_settings)
    for name, command in main.commands.items():
        text = command.get_help(click.Context(command, root, name))
        yield from (f"## `oddone {name}`", f"```text\n{text}\n```")


def signature(function):
    whole = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in whole.parameters.values() if p.name != "self"]
    return str(inspect.Signature(bare))


def members(name, cls):
    for attribute, value in vars(cls).items():
        if attribute.startswith("_"):
            continue
        if isinstance(value, property):
            yield f"- `{name}.{attribute}`: {summary_of(value)}"
        elif inspect.isfunction(value) and value.__doc__:
            yield f"- `{name}.{attribute}{signature(value)}`: {summary_of(value)}"


def api_page():
    yield "# Python API"
    yield "These, [the plugin contracts and `oddone.testing`](../plugins.md) are public. All else is private."  # noqa: E501
    for name in sorted(oddone.__all__, key=lambda name: (name[0].isupper(), name)):
        thing = getattr(oddone, name)
        if inspect.isfunction(thing):
            yield from (f"## `oddone.{name}`", f"`oddone.{name}{signature(thing)}`")
            yield inspect.getdoc(thing)
            continue
        yield from (f"## `oddone.{name}`", inspect.getdoc(thing))
        if thing is oddone.Explanation:
            fields = ", ".join(f"`{field.name}`" for field in attrs.fields(thing))
            yield f"Its fields, told in [explanations](../explanations.md): {fields}."
        if listed := "\n".join(members(name.lower(), thing)):
            yield listed
    yield "## `oddone.sklearn.OddOneDetector`"
    yield f"`OddOneDetector{signature(OddOneDetector.__init__)}`"
    story, rest = re.split(r"\n(?=Parameters\n)", inspect.getdoc(OddOneDetector))
    yield from (story.strip(), f"```text\n{rest}\n```")
    yield "\n".join(members("detector", OddOneDetector))


def pages():
    makers = {
        "recipes": recipes_page,
        "components": components_page,
        "cli": cli_page,
        "api": api_page,
    }
    return {FOLDER / f"{k}.md": "\n\n".join([NOTICE, *make()]) + "\n" for k, make in makers.items()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, "utf-8")
