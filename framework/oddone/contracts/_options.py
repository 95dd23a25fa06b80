"""A component's recipe options: default, help and bounds, written once beside the field."""

from collections.abc import Callable
from typing import Any, TypeAlias

import attrs

Validator: TypeAlias = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def option(default: Any, help: str, validator: Validator | None = None) -> Any:
    """Declare a recipe option. Its annotation is its type.

    The type may be bool, int, float, str, a Literal, or a union of them. TOML has no null, so None
    serves only as a default.
    """
    return attrs.field(default=default, validator=validator, metadata={"help": help})


def _bound(holds: Callable[[float], bool], wording: str) -> Validator:
    def check(_: object, attribute: "attrs.Attribute[Any]", value: object) -> None:
        # Words such as "auto" have no size.
        if isinstance(value, int | float) and not holds(value):
            raise ValueError(f"{attribute.name} must be {wording}, not {value}")

    return check


def above(low: float) -> Validator:
    """Allow numbers above `low`."""
    return _bound(lambda value: value > low, f"above {low}")


def at_least(low: float) -> Validator:
    """Allow numbers from `low` up."""
    return _bound(lambda value: value >= low, f"at least {low}")


def within(low: float, high: float, ends: str = "[]") -> Validator:
    """Allow an interval. `ends` is "[]", "(]", "[)" or "()"; a round bracket leaves its end out."""
    closed_low, closed_high = ends[0] == "[", ends[1] == "]"
    return _bound(
        lambda value: (
            low < value < high or (closed_low and value == low) or (closed_high and value == high)
        ),
        f"{'at least' if closed_low else 'above'} {low} and "
        f"{'at most' if closed_high else 'below'} {high}",
    )
