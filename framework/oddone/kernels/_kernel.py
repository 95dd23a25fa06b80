"""The three kernels, computed by matrix products."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from attrs import field, frozen, validators

from oddone.contracts import FloatArray, InputError, above, at_least, within

KernelName: TypeAlias = Literal["rbf", "poly", "linear"]
Tiles: TypeAlias = Callable[[slice, slice], FloatArray]

MAX_DEGREE = 10
_TILE_ROWS, _TILE_COLUMNS = 128, 512  # A tile stays in the processor's cache.
_REMOTE = 1e4  # Beyond this squared length, in units of 2 sigma^2, a product loses too many digits.
_LOWEST_EXPONENT = -600.0  # Arithmetic that underflows is many times slower.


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
            diagonal = self._of_products(_squares(x))
        if not np.isfinite(diagonal).all():
            raise InputError(
                f"The {self.name} kernel overflows on these numbers. "
                "Scale them, raise sigma or lower the degree."
            )
        return diagonal

    def matrix(self, x: FloatArray, z: FloatArray) -> FloatArray:
        """K(x_i, z_j) for every pair."""
        return self._tiles(x, z)(slice(None), slice(None))

    def squared_distances(self, x: FloatArray, z: FloatArray) -> FloatArray:
        """Squared distances in kernel space for every pair: K_ii + K_jj - 2 K_ij."""
        row_terms, column_terms = self.diagonal(x), self.diagonal(z)
        distances = self.matrix(x, z)
        distances *= -2
        distances += row_terms[:, None]
        distances += column_terms
        return np.maximum(distances, 0, out=distances)

    def products(self, x: FloatArray, z: FloatArray, weights: FloatArray) -> FloatArray:
        """`matrix(x, z) @ weights`, a tile at a time. The weights are a vector or a matrix."""
        if self.name == "linear":
            return x @ (z.T @ weights)
        tile = self._tiles(x, z)
        sums = np.zeros((len(x), *weights.shape[1:]))
        height = _TILE_ROWS * max(1, _TILE_COLUMNS // max(1, len(z)))
        for top in range(0, len(x), height):
            rows = slice(top, top + height)
            for left in range(0, len(z), _TILE_COLUMNS):
                columns = slice(left, left + _TILE_COLUMNS)
                sums[rows] += tile(rows, columns) @ weights[columns]
        return sums

    def _of_products(self, products: FloatArray) -> FloatArray:
        if self.name == "linear":
            return products
        base = products * self.gamma + 1
        power = base.copy()
        for _ in range(self.degree - 1):
            power *= base
        return power

    def _tiles(self, x: FloatArray, z: FloatArray) -> Tiles:
        if self.name != "rbf":
            return lambda rows, columns: self._of_products(x[rows] @ z[columns].T)
        return _rbf_tiles(x, z, self.gamma, self.gamma * self.offset)


def _squares(x: FloatArray) -> FloatArray:
    squares: FloatArray = np.einsum("ij,ij->i", x, x)
    return squares


def _rbf_tiles(x: FloatArray, z: FloatArray, gamma: float, constant: float) -> Tiles:
    """One product gives the exponent: [x, -|x|^2, 1] . [2 z, 1, -|z|^2] = -|x - z|^2."""
    few = z[:: max(1, len(z) // 15)]
    middle = np.sort(few, axis=0)[len(few) // 2] if len(z) else 0.0
    x, z = (x - middle) * gamma**0.5, (z - middle) * gamma**0.5
    x_squares, z_squares = _squares(x), _squares(z)
    left = np.column_stack([x, -x_squares, np.ones(len(x))])
    right = np.column_stack([2 * z, np.ones(len(z)), -z_squares])
    x_reach, z_reach = x_squares.max(initial=0), z_squares.max(initial=0)

    def tile(rows: slice, columns: slice) -> FloatArray:
        exponents = left[rows] @ right[columns].T
        if min(x_reach, z_reach) > _REMOTE:
            from scipy.spatial.distance import cdist

            i = np.flatnonzero(x_squares[rows] > _REMOTE)
            j = np.flatnonzero(z_squares[columns] > _REMOTE)
            exponents[np.ix_(i, j)] = -cdist(x[rows][i], z[columns][j], "sqeuclidean")
        if (x_reach**0.5 + z_reach**0.5) ** 2 > -_LOWEST_EXPONENT:
            np.clip(exponents, _LOWEST_EXPONENT, 0, out=exponents)
        values = np.exp(exponents, out=exponents)
        if constant:
            values += constant
        return values

    return tile
