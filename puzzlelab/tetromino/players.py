"""Who can play: a program, a heuristic, an evaluator, a compiled strategy, or a function."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate
from puzzlelab.tetromino.evaluators.snapshot import Snapshot
from puzzlelab.tetromino.programs.program import Program
from puzzlelab.tetromino.rules import Cells, Field, Rules

FEATURES = (
    "landing_height",
    "eroded_cells",
    "row_transitions",
    "column_transitions",
    "holes",
    "wells",
    "hole_depth",
    "rows_with_holes",
    "diversity",
    "deep_wells",
    "aggregate_height",
    "lines",
    "bumpiness",
    "max_height",
)
NINE = 9  # the features of the literature come first; evaluators and `outcomes` are given these
# As listed by Scherrer, Ghavamzadeh, Gabillon, Lesner and Geist (JMLR, 2015). By their footnote 12,
# DT-10 and DT-20 were learned with the other wells feature of mdptetris, which is deep_wells.
PUBLISHED_WEIGHTS = {
    "dellacherie": (-1, 1, -1, -1, -4, -1),
    "bcts": (-12.63, 6.60, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04),
    "dt10": (-2.18, 2.42, -2.17, -3.31, 0.95, 0, -0.81, -9.65, 1.27, -2.22),
    "dt20": (-2.68, 1.38, -2.41, -6.32, 2.03, 0, -0.43, -9.48, 0.89, -2.71),
}
FEWEST_LISTED = 6  # a shorter list is far likelier to be meant for other features
MAX_WEIGHT = 1e100  # keeps every score finite


@dataclass(frozen=True, repr=False)
class Weighted:
    """A player that scores each placement, and takes the best that doesn't lose.

    Attributes:
        weights: The numbers that its score depends on.
        curve, mean, seed: If `tune` made it, what that found. Otherwise None.
    """

    weights: tuple[float, ...]
    _: KW_ONLY
    curve: pd.DataFrame | None = field(default=None, compare=False)
    mean: Estimate | None = field(default=None, compare=False)
    seed: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        given = checks.collection("weights", self.weights)
        weights = tuple(checks.number("each weight", w, -MAX_WEIGHT, MAX_WEIGHT) for w in given)
        object.__setattr__(self, "weights", weights)

    @property
    def free_weights(self) -> tuple[float, ...]:
        """The weights that `tune` may change."""
        return self.weights

    def with_free_weights(self, weights: Iterable[float]) -> Self:
        return replace(self, weights=tuple(weights), curve=None, mean=None, seed=None)


@dataclass(frozen=True, repr=False)
class Heuristic(Weighted):
    """A player whose score is a weighted sum of features. `heuristic` makes one.

    Attributes:
        weights: One for each of the fourteen features, in the order that `heuristic` lists.
        features: The names of those that it was given.
    """

    features: tuple[str, ...] = field(compare=False)

    @property
    def free_weights(self) -> tuple[float, ...]:
        return tuple(self.weights[FEATURES.index(name)] for name in self.features)

    def with_free_weights(self, weights: Iterable[float]) -> Self:
        named = dict(zip(self.features, weights, strict=True))
        return super().with_free_weights(named.get(name, 0.0) for name in FEATURES)

    def __repr__(self) -> str:
        return f"heuristic({dict(zip(self.features, self.free_weights, strict=True))})"


class After(NamedTuple):
    """What a placement leaves, as an evaluator sees it. `evaluator` describes the members."""

    heights: NDArray[np.int64]
    lines: int
    features: NDArray[np.float64]
    field: NDArray[np.bool_]
    cells: NDArray[np.int64]


@dataclass(frozen=True, repr=False)
class Evaluator(Weighted):
    """A player whose score is the user's own. `evaluator` makes one.

    Attributes:
        function: The user's function as it then was, in plain Python.
    """

    function: Snapshot

    def __repr__(self) -> str:
        return f"Evaluator({self.function.__wrapped__.__name__}, weights={self.weights})"


class Chooser(NamedTuple):
    """A kernel that chooses placements, and what to give it. `engine.choosers` says how."""

    kernel: Callable[..., tuple[int, int]]
    data: NDArray[Any]
    short_call: int  # the pieces that it places in about 20 ms
    setting: int = 0
    gauge: Callable[..., int] | None = None


class Strategy(ABC):
    """A player that brings its own compiled chooser. It must pickle, and must not be callable."""

    @abstractmethod
    def chooser(self, rules: Rules) -> Chooser:
        """How it plays under these rules. It raises `InputError` for rules that it can't play."""


Function = Callable[..., Cells]
Player = Program | Weighted | Strategy | Function


def heuristic(weights: str | Mapping[str, float] | Iterable[float]) -> Heuristic:
    """A player that takes the placement with the highest weighted sum of features.

    It avoids losing moves, and breaks ties by rotation and then from the left. The features are
    landing_height, eroded_cells, row_transitions, column_transitions, holes, wells, hole_depth,
    rows_with_holes, diversity, deep_wells, aggregate_height, lines, bumpiness and max_height.

    A well cell is empty, between two filled ones. For `wells` each counts itself and the empty
    cells right under it. For `deep_wells` those are well cells too, so a shaft of k cells counts
    1 + … + k.

    Args:
        weights: A published player ("dellacherie", "bcts", "dt10" or "dt20"), or your own
            weights: by name, or a list of at least six in the order above. Missing ones are 0.

    Returns:
        The player, for `simulate` and the other calls. Its `weights` has all fourteen.

    Example:
        >>> from puzzlelab import tetromino
        >>> player = tetromino.heuristic({"holes": -4, "landing_height": -1})
        >>> tetromino.simulate(player, games=100, seed=1).mean
        65 (53 to 80)
    """
    if isinstance(weights, str):
        name = checks.choice("the heuristic", weights, PUBLISHED_WEIGHTS)
        weights = {f: w for f, w in zip(FEATURES, PUBLISHED_WEIGHTS[name], strict=False) if w}
    if isinstance(weights, pd.Series) and not pd.api.types.is_integer_dtype(weights.index):
        weights = dict(weights)  # its labels name the features
    if not isinstance(weights, Mapping):
        listed = checks.collection("weights", weights)
        weights = dict(zip(FEATURES, listed, strict=False))
        if not FEWEST_LISTED <= len(listed) <= len(FEATURES):
            raise InputError(
                f"a list needs from {FEWEST_LISTED} up to {len(FEATURES)} weights, for "
                f"{', '.join(FEATURES)} in that order; got {len(listed)}. Name them instead, as in "
                "{'aggregate_height': -0.51, 'lines': 0.76, 'holes': -0.36, 'bumpiness': -0.18}"
            )
    for name in weights:
        checks.choice("a feature", name, FEATURES)
    given = tuple(name for name in FEATURES if name in weights)
    return Heuristic(tuple(weights.get(name, 0.0) for name in FEATURES), given)


def check_player(player: Player) -> Player:
    if not isinstance(player, Program | Weighted | Strategy) and not callable(player):
        raise InputError(
            "the player must be a Program (see load), a heuristic(...), an evaluator(...) or a "
            f"function, not {checks.brief(player)}"
        )
    return player


def with_next_piece(function: Function) -> Callable[[Field, str, list[Cells], str | None], Cells]:
    """A function player that takes the next piece, and passes it on only if it is asked for.

    A function asks by a parameter called `next_piece`, or by a fourth one that has no default.
    """
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return lambda *move: function(*move[:3])
    if "next_piece" in signature.parameters:
        return lambda *move: function(*move[:3], next_piece=move[3])
    for count in (3, 4):
        with suppress(TypeError):
            signature.bind(*range(count))
            return lambda *move: function(*move[:count])
    raise InputError(
        "a function player must take (field, piece, options). One that scores a board, as "
        "f(after, weights), goes through tetromino.evaluator(f) first"
    )
