"""`evaluator`: a player from the user's own scoring function."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.tetromino.evaluators.checking import refuse_differences, refuse_failures
from puzzlelab.tetromino.evaluators.snapshot import Snapshot, plain_function
from puzzlelab.tetromino.players import Evaluator
from puzzlelab.tetromino.rules import STANDARD

# While a function lives so does its compilation, for the next weights that it is given.
_latest_of = WeakKeyDictionary[Any, Evaluator]()


def evaluator(f: Callable[[Any, Any], Any], weights: Iterable[float] = ()) -> Evaluator:
    """A player that takes the placement which your function scores highest, at compiled speed.

    It avoids losing moves, and breaks ties by rotation and then from the left. `after` has these,
    all read-only:

        heights    each column's height, as signed integers
        lines      how many rows the placement cleared
        features   the first nine of `heuristic`, in its order
        field      the cells as bools, `field[row, x]`, with the top row first
        cells      the piece's four x and y, where it came to rest

    With a preview, `after` is what both pieces leave, and `cells` is the first one's.

    The function is tried on a few dozen boards, both in Python and compiled. If it fails, or the
    two differ, an `InputError` names the line.

    Args:
        f: A function `f(after, weights)` that returns a number, in the Python and NumPy that numba
            compiles. It may call your other functions and read globals, as they all are now.
        weights: Numbers that it is given as an array. New ones need no new compilation, and
            `tune` can find them.

    Returns:
        The player, for `simulate` and the other calls.

    Example:
        >>> from puzzlelab import tetromino
        >>> def low_and_whole(after, weights):
        ...     return weights[0] * after.heights.max() + weights[1] * after.features[4]
        >>> player = tetromino.evaluator(low_and_whole, [-1, -4])
        >>> tetromino.simulate(player, games=100, seed=1).mean
        26 (23 to 31)
    """
    function = plain_function(f)
    if not inspect.isfunction(function):
        raise InputError(f"f must be a function made by def or lambda, not {checks.brief(f)}")
    code = function.__code__
    needed = code.co_argcount - len(function.__defaults__ or ())
    if not needed <= 2 <= code.co_argcount or code.co_kwonlyargcount:
        raise InputError(f"{function.__name__} must take two arguments: (after, weights)")
    if isinstance(weights, Mapping):
        raise InputError("an evaluator's weights have no names: give a list of numbers")
    player = Evaluator(tuple(checks.collection("weights", weights)), Snapshot(function))
    refuse_differences(player, STANDARD)
    refuse_failures(player)
    _latest_of[function] = player
    return player
