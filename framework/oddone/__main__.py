"""The command line as a process of its own."""

import gc
import os
import sys


def run() -> None:
    # Imports make many objects that all live to the end. Searching them for garbage again and
    # again, and once more at the exit, would take a quarter of a small job.
    gc.set_threshold(1_000_000)
    from oddone._cli import main

    try:
        main(prog_name="oddone")
    finally:
        gc.freeze()
        # If standard output is full, that was said. Python would try it once more, and complain.
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


if __name__ == "__main__":
    run()
