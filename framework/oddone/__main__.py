"""The command line as a process of its own."""

import gc


def run() -> None:
    # Imports make many objects that all live to the end. Searching them for garbage again and
    # again, and once more at the exit, would take a quarter of a small job.
    gc.set_threshold(1_000_000)
    from oddone._cli import main

    try:
        main(prog_name="oddone")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
