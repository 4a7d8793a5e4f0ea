"""CMA-ES: a normal distribution of weights that moves and stretches towards its best samples.

The rates are those of N. Hansen, "The CMA Evolution Strategy: A Tutorial" (2016), with no negative
weights for the worst samples.
"""

import math

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float64]

MOST_FORGETTING = 0.15  # of the covariance in a generation: any more, and noisy scores collapse it


class Evolution:
    """Call `ask` and `tell` in turn. `centre` is the best guess."""

    def __init__(self, centre: Vectors, step: float, size: int, seed: int) -> None:
        self.centre = centre
        self._step, self._size = step, size
        self._random = np.random.default_rng(seed)
        self._covariance = np.eye(len(centre))
        self._step_path = np.zeros(len(centre))
        self._shape_path = np.zeros(len(centre))
        self._normals = self._offsets = np.zeros((size, len(centre)))
        shares = math.log((size + 1) / 2) - np.log(np.arange(1, size // 2 + 1))
        self._shares = shares / shares.sum()  # of the better half, from the best

    def ask(self) -> Vectors:
        """A generation of samples, one in each row."""
        variances, axes = np.linalg.eigh(self._covariance)
        root = axes * np.sqrt(variances.clip(0)) @ axes.T
        self._normals = self._random.standard_normal((self._size, len(self.centre)))
        self._offsets = self._normals @ root
        return np.asarray(self.centre + self._step * self._offsets)

    def tell(self, scores: Vectors) -> None:
        """Learn from the samples' scores, of which the highest is the best."""
        count, shares = len(self.centre), self._shares
        parents = 1 / np.square(shares).sum()
        best = np.argsort(-scores, kind="stable")[: len(shares)]
        offsets = self._offsets[best]
        self.centre = self.centre + self._step * shares @ offsets

        def extended(path: Vectors, rate: float, moves: Vectors) -> Vectors:
            move: Vectors = shares @ moves
            return (1 - rate) * path + math.sqrt(rate * (2 - rate) * parents) * move

        # Steps that keep one direction were too short, and steps that cancel out too long.
        rate = (parents + 2) / (count + parents + 5)
        damping = 1 + rate + 2 * max(0, math.sqrt((parents - 1) / (count + 1)) - 1)
        self._step_path = extended(self._step_path, rate, self._normals[best])
        by_chance = math.sqrt(count) * (1 - 1 / (4 * count) + 1 / (21 * count**2))
        self._step *= math.exp(rate / damping * (math.hypot(*self._step_path) / by_chance - 1))

        rate = (4 + parents / count) / (count + 4 + 2 * parents / count)
        self._shape_path = extended(self._shape_path, rate, offsets)
        by_path = 2 / ((count + 1.3) ** 2 + parents)
        by_samples = 2 * (parents - 2 + 1 / parents) / ((count + 2) ** 2 + parents)
        by_samples = min(by_samples, MOST_FORGETTING)
        self._covariance *= 1 - by_path - by_samples
        self._covariance += by_path * np.outer(self._shape_path, self._shape_path)
        self._covariance += by_samples * (offsets.T * shares) @ offsets
