"""A small dense net, and the optimiser that trains it."""

from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


@njit(cache=True, fastmath=True)
def activate(sums: Matrix, biases: Matrix) -> Matrix:
    """Applies, in place, a rectifier whose corner is rounded from -1 to 1. Returns its slopes."""
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    slopes = np.empty_like(sums)
    for row in range(sums.shape[0]):
        for column in range(sums.shape[1]):
            value = sums[row, column] + biases[column]
            slope = min(max(half * value + half, zero), one)
            slopes[row, column] = slope
            sums[row, column] = slope * slope + max(value - one, zero)
    return slopes


class Soap:
    """Adam in the eigenbasis of the gradient's row and column covariances (Vyas et al., arXiv:2409.11321)."""

    MOMENTUM = 0.9
    MEMORY = 0.997
    STEPS_PER_BASIS = 40

    def __init__(self, weights: Matrix) -> None:
        self.weights = weights
        self.steps = 0
        self.mean = np.zeros_like(weights)
        self.square = np.zeros_like(weights)
        self.covariances = [np.zeros((size, size), np.float32) for size in weights.shape]
        self.bases = [np.eye(size, dtype=np.float32) for size in weights.shape]

    def climb(self, gradient: Matrix, rate: float) -> None:
        for covariance, side in zip(self.covariances, (gradient, gradient.T), strict=True):
            covariance += (1 - self.MEMORY) * (side @ side.T - covariance)
        if self.steps % self.STEPS_PER_BASIS == 0:
            self.renew_bases()
        self.steps += 1
        left, right = self.bases
        self.mean += (1 - self.MOMENTUM) * (gradient - self.mean)
        self.square += (1 - self.MEMORY) * ((left.T @ gradient @ right) ** 2 - self.square)
        spread = np.sqrt(self.square / (1 - self.MEMORY**self.steps)) + 1e-6
        self.weights += rate * (left @ (left.T @ self.mean @ right / spread) @ right.T)

    def renew_bases(self) -> None:
        bases = [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
        left, right = ((new.T @ old) ** 2 for new, old in zip(bases, self.bases, strict=True))
        self.square = left @ self.square @ right.T
        self.bases = bases


class Network:
    """Each layer is a matrix with a row per input, and the biases in one more row."""

    def __init__(self, layers: list[Matrix]) -> None:
        self.layers = layers
        self.optimisers = [Soap(layer) for layer in layers]
        self.inputs: list[Matrix] = []
        self.slopes: list[Matrix] = []

    @classmethod
    def untrained(cls, random: np.random.Generator, widths: list[int]) -> "Network":
        layers = [random.normal(0, rows**-0.5, (rows + 1, columns)) for rows, columns in pairwise(widths)]
        layers[-1] *= 0
        return cls([layer.astype(np.float32) for layer in layers])

    def __call__(self, values: Matrix, *, will_learn: bool = False) -> Matrix:
        inputs = [values]
        slopes = []
        for layer in self.layers[:-1]:
            values = values @ layer[:-1]
            slopes.append(activate(values, layer[-1]))
            inputs.append(values)
        if will_learn:
            self.inputs = inputs
            self.slopes = slopes
        outputs: Matrix = values @ self.layers[-1][:-1] + self.layers[-1][-1]
        return outputs

    def learn(self, pulls: Matrix, rate: float) -> None:
        """Moves the first rows of outputs of the latest call with `will_learn` in the direction of `pulls`."""
        rows = len(pulls)
        pulls = pulls.astype(np.float32)
        for depth in reversed(range(len(self.layers))):
            gradient = np.vstack([self.inputs[depth][:rows].T @ pulls, np.ones(rows, np.float32) @ pulls])
            if depth > 0:
                pulls = np.dot(pulls, self.layers[depth][:-1].T)
                pulls *= self.slopes[depth - 1][:rows]
            self.optimisers[depth].climb(gradient, rate)
