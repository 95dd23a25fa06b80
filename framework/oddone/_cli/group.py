"""The `oddone` command itself, and its exit statuses."""

import errno
import logging
import signal
from typing import Any

import click


class _Refusal(click.ClickException):
    exit_code = 2


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from oddone._cli.terminal import warn

        warn(record.getMessage())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        from oddone.contracts import InputError, printable

        logger, handler = logging.getLogger("oddone"), _Stderr()
        level = logger.level
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        # A request to terminate tidies up as Ctrl-C does.
        on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal("\n".join(map(printable, str(error).split("\n")))) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(f"{error.strerror or error}. No output changed.") from error
        finally:
            signal.signal(signal.SIGTERM, on_terminate)
            logger.removeHandler(handler)
            logger.setLevel(level)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="oddone")
def main() -> None:
    """Find the odd rows in a table or transaction file, and say why they are odd."""
