"""The command line. It parses, calls the API and prints.

Commands import the API when they run, so that `--help` loads no numerical library.
"""

from oddone._cli import catalogue, compressing, explaining, fitting, scoring
from oddone._cli.group import main

for _command in (
    fitting.run,
    fitting.fit,
    scoring.score,
    explaining.explain,
    compressing.compress,
    catalogue.plugins,
    catalogue.recipes,
    catalogue.new_plugin,
):
    main.add_command(_command)

__all__ = ["main"]
