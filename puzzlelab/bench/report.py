"""A run of the benchmarks as ratios, and as text."""

from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.summary import require_columns, speedups, summarise
from puzzlelab.lab.units import seconds_text

RACE = ["puzzle", "task", "size"]
LEGEND = (
    "A ratio is a time over the last variant's in the same repeat. "
    "* marks a time scaled up from a sample."
)
_ALIGNMENTS = "<<<>>><"  # of the columns of `_lines`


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


def size_text(row: dict[Any, Any]) -> str:
    return f"{row['size']:,} {row['unit']}".replace(" %", "%")


def _lines(table: pd.DataFrame) -> list[list[str]]:
    """The cells of a table of ratios, under their headings. A task and a size are named once."""
    found = [["task", "size", "variant", "time", "ratio", "range", "result"]]
    rows = ratios(table)
    rows["same_task"] = rows.duplicated(["puzzle", "task"])
    rows["same_size"] = rows.duplicated(RACE)
    for row in rows.to_dict("records"):
        task = "" if row["same_task"] else row["task"]
        size = "" if row["same_size"] else size_text(row)
        time = seconds_text(row["seconds"])
        if row["share"] < 1:
            time += "*"
        ratio = span = ""
        if row["variant"] != row["baseline"]:
            ratio = f"{rounded(row['ratio'])}×"
            low, high = rounded(row["low"]), rounded(row["high"])
            span = "" if low == high else f"{low}–{high}"
        note = "" if pd.isna(row["note"]) else row["note"]
        found.append([task, size, row["variant"], time, ratio, span, note])
    return found


def text(table: pd.DataFrame) -> str:
    """The table of ratios, for a terminal."""
    rows = _lines(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    formats = [f"{side}{width}" for side, width in zip(_ALIGNMENTS, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, formats)).rstrip() for row in rows)
