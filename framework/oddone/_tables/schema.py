"""What a model remembers of its training file's shape."""

from typing import Literal, TypeAlias

from attrs import frozen

Role: TypeAlias = Literal["number", "category", "date", "identifier", "ignored"]


@frozen
class Column:
    """A column as it was spelled in training, and the part that it plays."""

    name: str
    role: Role
    categories: tuple[str, ...] = ()
    unit: str = ""
    """What was written beside each number, such as kg or $."""


@frozen
class Schema:
    """The columns of a table, or the items of baskets. The label column is "ignored"."""

    columns: tuple[Column, ...] = ()
    items: tuple[str, ...] = ()
    baskets: bool = False

    @property
    def modelled(self) -> tuple[Column, ...]:
        """The columns that `Cells` holds, in its order."""
        return tuple(c for c in self.columns if c.role not in ("identifier", "ignored"))
