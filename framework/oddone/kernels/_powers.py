"""Powers of two, several times as fast as NumPy's on processors without AVX-512."""

import math

import numba
import numpy as np

from oddone.contracts import FloatArray
from oddone.jit import compiled

_LOWEST = -850.0  # The least exponent. Arithmetic that underflows is many times slower.
# Added to a number, this rounds it to a whole one and leaves that in the sum's lowest bits.
_ROUNDER = 1.5 * 2**52
_BIAS, _MANTISSA_BITS = 1023, 52
# Taylor's series of 2^x. From -1/2 to 1/2 it is exact to the last bit or two.
_SERIES = tuple(math.log(2) ** n / math.factorial(n) for n in range(13))


@numba.njit(fastmath={"contract"})  # type: ignore[untyped-decorator]
def _multiply_add(a: float, b: float, c: float) -> float:
    """One instruction, on processors that have it."""
    return a * b + c


@compiled
def exp2_in_place(exponents: FloatArray) -> None:
    """2^x for each x of a flat array, held between 2^-850 and 1.

    With x = n + r for the nearest whole n, 2^r comes from the series and 2^n from a float's bits.
    """
    for at in range(len(exponents)):
        exponent = min(max(exponents[at], _LOWEST), 0.0)
        rounded = np.float64(exponent + _ROUNDER)
        rest = exponent - (rounded - _ROUNDER)
        # Horner's rule takes two terms at a time, which halves the steps that wait on each other.
        power = _SERIES[12]
        for n in range(10, -1, -2):
            terms = _multiply_add(_SERIES[n + 1], rest, _SERIES[n])
            power = _multiply_add(power, rest * rest, terms)
        whole = np.int64((rounded.view(np.int64) + _BIAS) << _MANTISSA_BITS)
        exponents[at] = power * whole.view(np.float64)
