"""The three kernels, computed by matrix products."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from attrs import field, frozen, validators

from oddone.contracts import FloatArray, InputError, above, at_least, within

KernelName: TypeAlias = Literal["rbf", "poly", "linear"]

MAX_DEGREE = 10
_TILE = 256  # A square of this side stays in the processor's cache.
_REMOTE = 1e4  # Between two rows with squared lengths beyond this, a product loses too many digits.


@frozen
class Kernel:
    """A kernel with its parameters settled. With g = 1 / (2 sigma^2):

    rbf     K(x, z) = exp(-g |x - z|^2) + g offset
    poly    K(x, z) = (g x.z + 1)^degree
    linear  K(x, z) = x.z
    """

    name: KernelName = field(default="rbf", validator=validators.in_(("rbf", "poly", "linear")))
    sigma: float = field(default=1.0, validator=above(0))
    degree: int = field(default=2, validator=within(1, MAX_DEGREE))
    offset: float = field(default=0.0, validator=at_least(0))

    @property
    def gamma(self) -> float:
        """1 / (2 sigma^2)."""
        return 0.5 / self.sigma**2

    def diagonal(self, x: FloatArray) -> FloatArray:
        """K(x_i, x_i) for each row."""
        if self.name == "rbf":
            return np.full(len(x), 1 + self.gamma * self.offset)
        with np.errstate(over="ignore"):
            diagonal = _of_products(self, _squares(x))
        if not np.isfinite(diagonal).all():
            raise InputError(
                f"The {self.name} kernel overflows on these numbers. "
                "Scale them, raise sigma or lower the degree."
            )
        return diagonal

    def matrix(self, x: FloatArray, z: FloatArray) -> FloatArray:
        """K(x_i, z_j) for every pair."""
        if self.name != "rbf":
            return _of_products(self, x @ z.T)
        middle = _middle(z)
        return _rbf(self, _lift(self, x, middle), _turn(_lift(self, z, middle)))

    def squared_distances(self, x: FloatArray, z: FloatArray) -> FloatArray:
        """Squared distances in kernel space for every pair: K_ii + K_jj - 2 K_ij."""
        row_terms, column_terms = self.diagonal(x), self.diagonal(z)
        distances = self.matrix(x, z)
        distances *= -2
        distances += row_terms[:, None]
        distances += column_terms
        return np.maximum(distances, 0, out=distances)

    def weighted_sum(
        self, z: FloatArray, weights: FloatArray
    ) -> Callable[[FloatArray], FloatArray]:
        """The function x -> `matrix(x, z) @ weights`, which works a tile at a time.

        The weights are a vector or a matrix. All that depends on z alone is done here, once.
        """
        if self.name == "linear":
            direction = z.T @ weights
            return lambda x: x @ direction

        rbf, middle = self.name == "rbf", _middle(z)
        lifted = _lift(self, z, middle) if rbf else z
        # Remote rows need extra care, so they share their tiles.
        order = np.argsort(lifted[:, -2]) if rbf else np.arange(len(z))
        tiles = [
            (_turn(lifted[rows]) if rbf else z[rows].T, weights[rows])
            for rows in np.array_split(order, 1 + len(z) // _TILE)
        ]

        def total(x: FloatArray) -> FloatArray:
            sums = np.zeros((len(x), *weights.shape[1:]))
            height = _TILE**2 // max(1, len(tiles[0][1]))
            for top in range(0, len(x), height):
                rows = slice(top, top + height)
                left = _lift(self, x[rows], middle) if rbf else x[rows]
                for right, part in tiles:
                    tile = _rbf(self, left, right) if rbf else _of_products(self, left @ right)
                    sums[rows] += tile @ part
            return sums

        return total


def _squares(x: FloatArray) -> FloatArray:
    squares: FloatArray = np.einsum("ij,ij->i", x, x)
    return squares


def _of_products(kernel: Kernel, products: FloatArray) -> FloatArray:
    if kernel.name == "linear":
        return products
    base = products * kernel.gamma + 1
    power = base.copy()
    for _ in range(kernel.degree - 1):
        power *= base
    return power


def _middle(z: FloatArray) -> FloatArray:
    """A rough median. Measured from there, most rows are short, and products lose few digits."""
    few = z[:: 1 + len(z) // 32]
    return np.sort(few, axis=0)[len(few) // 2] if len(z) else np.zeros(z.shape[1])


def _lift(kernel: Kernel, x: FloatArray, middle: FloatArray) -> FloatArray:
    """[u, |u|^2, 1] for each row, in units in which the RBF kernel is 2^-|u - v|^2."""
    scaled = (x - middle) * (kernel.gamma / np.log(2)) ** 0.5
    return np.column_stack([scaled, _squares(scaled), np.ones(len(x))])


def _turn(lifted: FloatArray) -> FloatArray:
    """The columns [2 v, -1, -|v|^2], whose product with a lifted row is -|u - v|^2."""
    return np.ascontiguousarray(np.vstack([2 * lifted.T[:-2], -lifted.T[-1], -lifted.T[-2]]))


def _rbf(kernel: Kernel, left: FloatArray, right: FloatArray) -> FloatArray:
    from oddone.kernels._powers import exp2_in_place

    exponents = left @ right
    left_reach, right_reach = left[:, -2].max(initial=0), -right[-1].min(initial=0)
    if min(left_reach, right_reach) > _REMOTE:
        from scipy.spatial.distance import cdist

        i, j = np.flatnonzero(left[:, -2] > _REMOTE), np.flatnonzero(-right[-1] > _REMOTE)
        exponents[np.ix_(i, j)] = -cdist(left[i, :-2], right[:-2, j].T / 2, "sqeuclidean")
    values = np.ascontiguousarray(exponents)
    exp2_in_place(values.reshape(-1))
    if kernel.offset:
        values += kernel.gamma * kernel.offset
    return values
