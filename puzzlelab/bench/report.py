"""A run of the benchmarks as ratios, and as text."""

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab.timing.summary import require_columns, speedups, summarise
from puzzlelab.lab.units import seconds_text

RACE = ["puzzle", "task", "size"]
LEGEND = "A ratio is a time over the last variant's in the same repeat. * marks a time scaled up from a sample."


def ratios(table: pd.DataFrame) -> pd.DataFrame:
    """For each task, size and variant of a run: its median `seconds`, and its time's `ratio` to the `baseline`'s.

    The baseline is the task's fast path, and `low` and `high` bound the ratio as in `lab.summarise`.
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
    return f"{float(f'{ratio:.{3 if 1 <= ratio < 2 else 2}g}'):,.10g}"


def lines(table: pd.DataFrame) -> list[list[str]]:
    """The cells of a table of ratios, under their headings. A task and a size are named once."""
    found = [["task", "size", "variant", "time", "ratio", "range", "result"]]
    rows = ratios(table)
    new_task, new_size = (~rows.duplicated(keys) for keys in (RACE[:2], RACE))
    for row, names_task, names_size in zip(
        rows.to_dict("records"), new_task, new_size, strict=True
    ):
        size = f"{row['size']:,} {row['unit']}".replace(" %", "%")
        time = seconds_text(row["seconds"]) + "*" * (row["share"] < 1)
        compared = [f"{rounded(row['ratio'])}×", f"{rounded(row['low'])}–{rounded(row['high'])}"]
        compared = ["", ""] if row["variant"] == row["baseline"] else compared
        note = "" if pd.isna(row["note"]) else row["note"]
        found.append(
            [row["task"] * names_task, size * names_size, row["variant"], time, *compared, note]
        )
    return found


def text(table: pd.DataFrame) -> str:
    """The table of ratios, for a terminal."""
    cells = lines(table)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(map("{:{}{}}".format, row, "<<<>>><", widths)).rstrip() for row in cells
    )
