"""Output files appear whole or not at all, and never over an input."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from oddone.contracts import InputError

StrPath = str | os.PathLike[str]


class Outputs:
    """Hands out drafts to write to. They take their real names together, if all goes well."""

    def __init__(self, inputs: Iterable[object] = ()) -> None:
        """Those of the `inputs` that are paths may not be written to."""
        self._inputs = [Path(path) for path in inputs if isinstance(path, str | os.PathLike)]
        self._drafts: dict[Path, Path] = {}
        self._new_folders: list[Path] = []

    def draft(self, path: StrPath) -> Path:
        """Claim a path, before the work, so that a bad one costs nothing."""
        target = Path(path)
        try:
            if target.is_dir():
                raise InputError(f"The output {path} is a folder. Name a file.")
            if target.exists() and any(i.exists() and target.samefile(i) for i in self._inputs):
                raise InputError(f"The output {path} is also an input. Choose another name.")
            if target.exists() and not target.is_file():
                return target  # A device or a pipe cannot be replaced, only written to.
            target = target.resolve()
            if target in self._drafts:
                raise InputError(f"Two outputs are both named {path}.")
            self._new_folders[:0] = [folder for folder in target.parents if not folder.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
            draft.touch()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
        self._drafts[target] = draft
        return draft

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self._publish()
        finally:
            for draft in self._drafts.values():
                # Workers write through drafts of their own, and a killed one leaves its draft.
                for stale in (draft, *draft.parent.glob(f".*.{glob.escape(draft.name)}")):
                    stale.unlink(missing_ok=True)
            for folder in self._new_folders:
                with suppress(OSError):  # It stays if it holds anything.
                    folder.rmdir()

    def _publish(self) -> None:
        for target, draft in self._drafts.items():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        for target, draft in self._drafts.items():
            draft.replace(target)
