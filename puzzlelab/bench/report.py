"""A run of the benchmarks as ratios, and as text."""

import re
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.summary import require_columns, speedups, summarise
from puzzlelab.lab.units import seconds_text

RACE = ["puzzle", "task", "size"]
LEGEND = (
    "A ratio is a time over the last variant's in the same repeat. "
    "* marks a time scaled up from a sample."
)


def ratios(table: pd.DataFrame) -> pd.DataFrame:
    """Sum up a run of the benchmarks: how many times as long as the fast path each variant takes.

    Args:
        table: From `bench.run` or `lab.load_results`.

    Returns:
        A row for each puzzle, task, size and variant, with unit, share, note, seconds (the median),
        baseline (the task's fast path), ratio (of the times), and its low and high as in
        `lab.summarise`.

    Example:
        >>> from puzzlelab import bench, lab
        >>> shipped = bench.ratios(lab.load_results("bench"))
        >>> tickets = shipped.query("task == 'tickets' and size == 200_000")
        >>> tickets.sort_values("ratio")["variant"].tolist()
        ['uniform', 'housie', 'reference']
    """
    require_columns(table, [*RACE, "variant", "seconds", "unit", "share", "note"])
    keys = [*RACE, "variant"]
    if table.empty:
        raise InputError("the table has no rows")
    entrants = table.drop_duplicates(keys)[[*RACE, "unit", "variant", "share", "note"]]
    times = summarise(table).rename(columns={"value": "seconds"})[[*keys, "seconds"]]
    speeds = speedups(table, entrants.drop_duplicates(RACE, keep="last")[keys])
    inverses = {"ratio": 1 / speeds["value"], "low": 1 / speeds["high"], "high": 1 / speeds["low"]}
    return entrants.merge(times).merge(speeds[[*keys, "baseline"]].assign(**inverses))


def rounded(ratio: float) -> str:
    """To the two or three digits that a timing deserves."""
    digits = 3 if 1 <= ratio < 2 else 2
    shown = float(f"{ratio:.{digits}g}")
    return f"{shown:,.10g}"


def size_text(row: Any) -> str:
    return f"{row['size']:,} {row['unit']}".replace(" %", "%")


def text(table: pd.DataFrame) -> str:
    """The table of ratios, for a terminal. A task and a size are named once."""
    rows = ratios(table)
    is_rival = rows.variant != rows.baseline
    ratio, low, high = (rows[name].map(rounded) for name in ("ratio", "low", "high"))
    cells = {
        "time": rows.seconds.map(seconds_text) + np.where(rows.share < 1, "*", ""),
        "ratio": ratio[is_rival] + "×",
        "range": (low + "–" + high)[is_rival & (low != high)],
        "result": rows.note.fillna(""),
    }
    lines = pd.DataFrame(cells).set_index([rows.task, rows.apply(size_text, axis=1), rows.variant])
    return re.sub(r"(?m) +$", "", lines.to_string(na_rep="", index_names=False))
