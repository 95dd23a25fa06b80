"""What the kernels share: a way to compile their inner steps cheaply, and operations on bits."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

# Counting references to a table's many arrays would cost more than a trial does, and wrappers for
# Python would double the time to compile.
_BARE = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy", "no_rewrites": True}


def step(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing."""
    return cast(F, register_jitable(**_BARE)(function))


def inlined(function: F) -> F:
    """A step so short that calling it would cost more than running it."""
    return cast(F, register_jitable(forceinline=True, **_BARE)(function))


def pasted(function: F) -> F:
    """A step that is pasted into its caller as source.

    Only so may it return a slice; and each level of true calls compiles all below it again.
    """
    return cast(F, numba.njit(inline="always")(function))


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.int64), generate


def _unsigned(_: Any, index: Any) -> Any:
    return numba.uint64(numba.int64), lambda context, builder, signature, arguments: arguments[0]


def _take_ticket(_: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", first, context.get_constant(numba.int64, 1), "seq_cst")

    return numba.int64(counter), generate


take_ticket: Callable[[Array], int] = intrinsic(_take_ticket)
"""Add 1 to an array's first number and return what it was, safely from any thread."""

lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
"""The position of a word's lowest set bit."""

wide = cast(Callable[[Any], int], np.int64)
"""A narrow number in 64 bits, so that a step is compiled for one type only."""

at: Callable[[int], int] = intrinsic(_unsigned)
"""An index known not to be negative, which spares numba's test for counting from the end."""
