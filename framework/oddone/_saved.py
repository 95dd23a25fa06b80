"""The names under which the core's records stand in a model file."""

from collections.abc import Callable
from typing import TypeVar

import attrs

T = TypeVar("T", bound=type)

CLASSES: dict[str, type] = {}
LAYOUTS: dict[type, tuple[str, dict[str, str]]] = {}
"""Each class's tag, and the field that each of its keys fills."""


def saved(tag: str, keys: str) -> Callable[[T], T]:
    """Give an attrs class its tag in the file, and each of its fields, in order, its key.

    The class and its fields may then be renamed or moved. A released tag or key never changes.
    """

    def declare(cls: T) -> T:
        fields = [field.name for field in attrs.fields(cls) if field.init]
        CLASSES[tag], LAYOUTS[cls] = cls, (tag, dict(zip(keys.split(), fields, strict=True)))
        return cls

    return declare
