"""Medians, means and ratios of repeated measurements, and what changed between two runs."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.estimate import Estimate

CONTEXT = ("puzzle", "task")  # columns that keep races apart, in a table that holds several
STATISTICS = ("value", "low", "high", "n")
ORDERINGS = 200  # two samples must have this many, or they fall apart by chance over 1% of the time


def summarise(
    table: pd.DataFrame,
    y: str = "seconds",
    *,
    x: str = "size",
    by: str | None = "variant",
    baseline: str | None = None,
    centre: str = "median",
) -> pd.DataFrame:
    """The median of repeated measurements, with an interval that assumes nothing about the noise.

    Rows that differ in another parameter are no repeats, and are refused. The columns puzzle and
    task, if there are any, also part the rows.

    Args:
        table: From `race`, `sweep` or `load_results`, or any with a row for each measurement.
        y: The column to sum up. If it has `_low` and `_high` columns, as an estimate does, the
            interval also spans their medians.
        x: The column that a figure would have across.
        by: The column that names the variants, or None if there is none.
        baseline: A value of `by`. Each `y` is first divided by the baseline's in the same repeat,
            and where the baseline did not run there is no row.
        centre: "mean" averages `y`, such as hits, with the interval of `Estimate.of`.

    Returns:
        A row for each `x` and `by`, with value, low and high (its 95% interval, or for a median
        of under six repeats the range) and n. An `x` or `by` with one of those names gains a "_".

    Example:
        >>> import pandas as pd
        >>> from puzzlelab import lab
        >>> times = pd.DataFrame({"variant": "mine", "size": 10, "seconds": [2.0, 3.0, 7.0]})
        >>> lab.summarise(times)
           size variant  value  low  high  n
        0    10    mine    3.0  2.0   7.0  3
    """
    is_mean = checks.choice("centre", centre, ("median", "mean")) == "mean"
    if is_mean and baseline is not None:
        raise InputError("a mean of ratios misleads: with a baseline, leave centre as 'median'")
    chosen = [x] if by is None else [x, by]
    require_columns(table, [y, *chosen])
    _require_numbers(table, y)
    keys = list(dict.fromkeys([*(name for name in CONTEXT if name in table), *chosen]))
    for key in keys:
        if not all(map(pd.api.types.is_hashable, table[key])):
            fault = "holds lists or the like, which can't be grouped"
            raise InputError(f"the column {key!r} {fault}: use tuples or text")
    for name in pooled_parameters(table, keys):
        raise InputError(
            f"rows that differ in {name!r} are not repeats: choose one value, as in "
            f"table[table[{name!r}] == ...], or drop that column to pool them"
        )
    table = table.reset_index(drop=True)
    ends = [f"{y}_low", f"{y}_high"] if is_estimate(table, y) else [y, y]
    found = table[[y, *ends]].astype(float).set_axis(["value", "low", "high"], axis=1)
    if baseline is not None:
        if by is None:
            raise InputError("a baseline is one of the values of `by`, so `by` can't be None")
        found = _ratios(table, found, [key for key in keys if key != by], by, baseline)
    found = found[np.isfinite(found["value"])]
    groups = found.groupby([table[key] for key in keys], sort=False, observed=True, dropna=False)
    rows = [(*key, *_centre(group, is_mean)) for key, group in groups]
    return pd.DataFrame(rows, columns=[*map(key_column, keys), *STATISTICS])


def parameters(table: pd.DataFrame) -> list[str]:
    """The columns that say what was run: those in `attrs`, and those to the left of `repeat`."""
    named = table.attrs.get("parameters")
    columns = list(table.columns)
    leading = columns[: columns.index("repeat")] if "repeat" in table else []
    known = {*leading, *named} if isinstance(named, dict) else leading
    return [name for name in columns if name in known]


def pooled_parameters(table: pd.DataFrame, keys: list[str]) -> list[str]:
    """The parameters that differ among rows with the same `keys`."""

    def kinds(names: list[str]) -> int:
        return len(table[names].map(repr).drop_duplicates())  # a value may be a list

    groups = kinds(keys)
    others = [name for name in parameters(table) if name not in keys]
    return [name for name in others if kinds([*keys, name]) > groups]


def is_estimate(table: pd.DataFrame, name: str) -> bool:
    """Whether a column has the ends of its interval beside it, as a sweep gives an Estimate's."""
    ends = (table.get(f"{name}_{end}") for end in ("low", "high"))
    return all(end is not None and pd.api.types.is_numeric_dtype(end) for end in ends)


def key_column(name: str) -> str:
    """What a summary calls one of the table's columns."""
    return f"{name}_" if name in STATISTICS else name


def compare_runs(
    before: pd.DataFrame,
    after: pd.DataFrame,
    *,
    baseline: str | None = None,
    threshold: float = 0.2,
) -> pd.DataFrame:
    """Whether each variant got faster or slower between two runs, perhaps on different machines.

    It compares speeds over a baseline in the same run, which cancels most of what a machine does.

    Args:
        before: The earlier table, from `race` or `bench.run`.
        after: The later one.
        baseline: The variant to measure against. By default it is the first of each race, unless
            that one changed against most of the others.
        threshold: The least change that counts, as a share.

    Returns:
        A row for each size and variant, with baseline, before and after (the speeds), change
        (after over before) and verdict. That is "faster" or "slower" if the intervals don't
        overlap and the change exceeds `threshold`, and otherwise "noise" or "too few repeats".

    Example:
        >>> import pandas as pd
        >>> from puzzlelab import lab
        >>> runs = pd.DataFrame({"variant": ["plain", "mine"] * 5, "size": 10})
        >>> lab.compare_runs(runs.assign(seconds=[8, 4] * 5), runs.assign(seconds=[6, 1] * 5))
           size variant baseline  before  after  change verdict
        0    10    mine    plain     2.0    6.0     3.0  faster
    """
    threshold = checks.number("threshold", threshold, 0)
    for table in (before, after):
        require_columns(table, ["variant", "size", "seconds"])
        _require_numbers(table, "seconds")
    keys = [name for name in (*CONTEXT, "size") if name in before and name in after]
    old, new = (
        table.groupby([*keys, "variant"], as_index=False, sort=False)[["seconds"]].median()
        for table in (before, after)
    )
    shared = old.merge(new, on=[*keys, "variant"])
    if shared.empty:
        raise InputError("the two runs have no variant and size in common")
    baselines = shared.drop_duplicates(keys)[[*keys, "variant"]]
    if baseline is not None:
        baselines = baselines.assign(variant=checks.instance("baseline", baseline, str))
    else:
        middles = shared.loc[[_middle(rows) for _, rows in shared.groupby(keys)], list(baselines)]
        moved = _verdicts(before, after, baselines, threshold).merge(middles)
        moved = moved[moved["verdict"].isin(["faster", "slower"])]
        baselines = pd.concat([moved[list(baselines)], baselines]).drop_duplicates(keys)
    return _verdicts(before, after, baselines, threshold)


def _verdicts(
    before: pd.DataFrame, after: pd.DataFrame, baselines: pd.DataFrame, threshold: float
) -> pd.DataFrame:
    old, new = (speedups(table, baselines) for table in (before, after))
    both = old.merge(new, on=[*baselines, "baseline"], suffixes=("_before", "_after"))
    both = both[both["variant"] != both["baseline"]].reset_index(drop=True)
    change = both["value_after"] / both["value_before"]
    n_before = both["n_before"].astype(int)  # with no rows they are objects
    n_after = both["n_after"].astype(int)
    verdicts: dict[str, Any] = {
        "too few repeats": special.comb(n_before + n_after, n_after) < ORDERINGS,
        "faster": (both["low_after"] > both["high_before"]) & (change > 1 + threshold),
        "slower": (both["high_after"] < both["low_before"]) & (change < 1 / (1 + threshold)),
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), "noise")
    both = both.rename(columns={"value_before": "before", "value_after": "after"})
    shown = both[[*baselines, "baseline", "before", "after"]]
    return shown.assign(change=change, verdict=verdict)


def _middle(rows: pd.DataFrame) -> Any:
    """The row whose change of time is the median. Of two, the one that changed less."""
    changes = (rows["seconds_y"] / rows["seconds_x"]).sort_values()
    middles = changes.iloc[[(len(rows) - 1) // 2, len(rows) // 2]]
    return middles.index[int(np.maximum(middles, 1 / middles).argmin())]


def speedups(table: pd.DataFrame, baselines: pd.DataFrame) -> pd.DataFrame:
    """`summarise` of each variant's speed over the one that `baselines` names for its race."""
    named = table.merge(baselines.rename(columns={"variant": "baseline"}))
    rated = named.assign(speed=1 / named["seconds"])
    parts = [
        summarise(part, "speed", baseline=str(name)).assign(baseline=name)
        for name, part in rated.groupby("baseline")
    ]
    found = pd.concat(parts)
    return named[list(baselines)].drop_duplicates().merge(found)  # back in the table's order


def require_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse a table that lacks one of the columns."""
    checks.instance("the table", table, pd.DataFrame)
    for name in names:
        if not isinstance(name, str) or name not in table:
            listed = ", ".join(map(str, table))
            raise InputError(f"the table has no column {checks.brief(name)}, only {listed}")


def _require_numbers(table: pd.DataFrame, name: str) -> None:
    if not pd.api.types.is_numeric_dtype(table[name]) and len(table):
        raise InputError(f"the column {name!r} must hold numbers")


def _ratios(
    table: pd.DataFrame, found: pd.DataFrame, keys: list[str], by: str, baseline: str
) -> pd.DataFrame:
    """Each row over the baseline's in the same repeat, or failing that over its median."""
    is_baseline = table[by].isin([baseline])
    own = found[is_baseline].reindex(found.index)
    if own["value"].isna().all():
        known = checks.brief(table[by].unique().tolist())
        raise InputError(f"the baseline {checks.brief(baseline)} is not among {known}")

    def medians(names: list[str]) -> pd.DataFrame:
        places: list[Any] = [np.zeros(len(table)), *(table[name] for name in names)]
        return own.groupby(places, observed=True, dropna=False).transform("median")

    base = medians([*keys, "repeat"]).fillna(medians(keys)) if "repeat" in table else medians(keys)
    value = found["value"] / base["value"]
    ends = ["low", "high"]
    corners = pd.concat([found[ends].div(base[end], axis=0) for end in ends], axis=1)
    unbounded = (base["low"] < 0) & (base["high"] > 0)
    low = corners.min(axis=1).mask(unbounded, -math.inf).mask(is_baseline, value)
    high = corners.max(axis=1).mask(unbounded, math.inf).mask(is_baseline, value)
    return pd.DataFrame({"value": value, "low": low, "high": high})


def median_interval(values: ArrayLike) -> tuple[float, float]:
    """The two of these repeats that hold their true median with 95% certainty, or their range."""
    ordered = np.sort(values)
    count = ordered.size
    outside = max(math.floor(special.bdtrik(0.025, count, 0.5)), 0) if count > 5 else 0
    return ordered[outside], ordered[-1 - outside]


def _centre(group: pd.DataFrame, is_mean: bool) -> tuple[float, float, float, int]:
    rows = group.to_numpy()
    value, low, high = (np.mean if is_mean else np.median)(rows, axis=0)
    least, most = median_interval(rows[:, 0])
    if is_mean and (len(rows) > 1 or low == high):  # a lone estimate keeps its own interval
        mean = Estimate.of(rows[:, 0])
        least, most = mean.low, mean.high
    return value, min(least, low), max(most, high), len(rows)
