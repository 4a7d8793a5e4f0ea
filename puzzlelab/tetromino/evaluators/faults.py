"""What went wrong in an evaluator's function, and on which of its lines."""

import linecache
import re
import traceback
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.tetromino.evaluators.snapshot import Snapshot, nested_code
from puzzlelab.tetromino.players import After

Place = tuple[str, int]  # a file and a line

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "(.+)", line (\d+)')
_PREAMBLE = re.compile(r"Failed in \w+ mode|During:|\s*$")
# numba's words for the usual mistakes, and ours.
_MISTAKES = {
    r"setitem\(readonly|Cannot modify readonly": (
        "`after`, the weights and globals are read-only, so change a .copy()"
    ),
    r"No conversion from .* to float64": "it must return one number",
    r"yield in a closure": "numba can't compile a generator here, so put it in [brackets]",
    r"unsupported dtype for <BLAS|only supported on float": (
        "numba's @ and dot need floats, so use .astype(np.float64)"
    ),
    r"Unknown attribute .* of type After": f"`after` has only {', '.join(After._fields)}",
}


def _lines_of(function: Snapshot) -> dict[Place, str]:
    """Each line of the function and its helpers, and the name of the function that it is in."""
    functions: list[Any] = []
    function.rebuilt(functions.append)
    return {
        (code.co_filename, line): each.__name__
        for each in functions
        for code in nested_code(each.__code__)
        for line in [code.co_firstlineno, *(line for *_, line in code.co_lines() if line)]
    }


def _fault(function: Snapshot, places: list[Place], cause: str) -> InputError:
    """It names the first of the places that is the user's, or else the function's first line."""
    lines = _lines_of(function)
    code = function.__wrapped__.__code__
    first = code.co_filename, code.co_firstlineno
    resolved = {(Path(file).resolve(), line): (file, line) for file, line in lines}
    known = (resolved.get((Path(file).resolve(), line)) for file, line in places)
    file, line = next(filter(None, known), first)
    source = linecache.getline(file, line).strip()
    quoted = f"\n    {source}" if source else ""
    return InputError(f"{lines[file, line]}, line {line}: {cause}{quoted}")


def not_compiled(function: Snapshot, error: Exception) -> InputError:
    text = _COLOURS.sub("", str(error))
    places = [(file, int(line)) for file, line in _PLACE.findall(text)]
    said = [line.strip() for line in text.splitlines() if not _PREAMBLE.match(line)]
    cause = " ".join(said[:2] if said and said[0].endswith(":") else said[:1])
    ours = (words for theirs, words in _MISTAKES.items() if re.search(theirs, text))
    return _fault(function, places, next(ours, f"numba can't compile this. {cause}"))


def no_score(function: Snapshot, after: After, weights: NDArray[np.float64]) -> InputError:
    """Compiled code keeps no line numbers, so the call that failed is made again in Python."""
    given = f"heights {after.heights.tolist()} and weights {checks.brief(weights.tolist())}"
    try:
        with np.errstate(divide="raise", invalid="raise"):
            score = function(after, weights)
    except Exception as error:
        frames = reversed(traceback.extract_tb(error.__traceback__))
        places = [(frame.filename, frame.lineno or 0) for frame in frames]
        return _fault(function, places, f"{type(error).__name__}: {error}, with {given}")
    what = "None" if score is None else "NaN"
    return _fault(function, [], f"it must return a number, and gave {what} with {given}")
