"""The command line. It parses, calls public names and prints.

`oddone` loads a name when it is first used, and commands import the terminal when they run, so that
`--help` loads no numerical library.
"""

from oddone._cli import catalogue, compressing, evaluating, explaining, fitting, scanning, scoring
from oddone._cli.group import main

for _command in (
    fitting.run,
    scanning.scan,
    fitting.fit,
    scoring.score,
    explaining.explain,
    explaining.info,
    evaluating.evaluate,
    compressing.compress,
    catalogue.plugins,
    catalogue.recipes,
    catalogue.new_plugin,
):
    main.add_command(_command)

__all__ = ["main"]
