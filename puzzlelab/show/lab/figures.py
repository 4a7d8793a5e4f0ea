"""Figures of races and benchmarks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.timing.summary import CONTEXT, STATISTICS, key_column, parameters, summarise
from puzzlelab.lab.units import bytes_text, seconds_text
from puzzlelab.show import style
from puzzlelab.show.axes import colours, number_text, plain_ticks, size_in_points, write
from puzzlelab.show.lettering import lettering

WIDE_RANGE = 20  # an axis whose values span this factor is logarithmic, unless told otherwise
LABEL_POINTS = 11
LONGEST_LABEL = 32
_LABELS = {
    "seconds": "time for one call",
    "peak_bytes": "peak memory",
    "compile_seconds": "time to compile or load",
}
_LEADER = {"arrowstyle": "-", "color": "#bbbbbb", "ls": ":", "lw": 0.7, "relpos": (0, 0.5)}


class _Line(NamedTuple):
    name: Any
    shade: str
    points: pd.DataFrame  # place, value, low and high, from left to right


def plot_race(
    table: pd.DataFrame,
    y: str = "seconds",
    *,
    x: str = "size",
    by: str | None = "variant",
    baseline: str | None = None,
    log_x: bool | None = None,
    log_y: bool | None = None,
    intervals: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a labelled line for each variant: the median of `y` against `x`, with its 95% interval.

    Args:
        table: Any tidy table, such as `lab.race` or `lab.sweep` returns, for one puzzle and task.
            Rows that differ in a third parameter are refused: choose one of its values.
        y: The column of numbers that goes up.
        x: The column that goes across, of numbers or names.
        by: The column whose values each get a line. With None there is one line.
        baseline: A value of `by`. If given, `y` is shown as a multiple of that line's.
        log_x: Whether the axis across is logarithmic. By default it is if its values span a factor
            of 20. A logarithmic axis leaves out what is not above zero.
        log_y: The same for the axis up.
        intervals: Whether to draw the intervals.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> import pandas as pd
        >>> from puzzlelab import show
        >>> table = pd.DataFrame({"variant": "mine", "size": [1, 100], "seconds": [0.1, 9.0]})
        >>> show.lab.plot_race(table).get_yscale()
        'log'
    """
    table = with_none_named(checks.instance("the table", table, pd.DataFrame))
    summary = summarise(table, y, x=x, by=by, baseline=baseline)
    if summary.empty:
        raise InputError("the table has no rows to plot")
    for name in set(CONTEXT) & set(summary) - {x, by}:
        if summary[name].nunique() > 1:
            raise InputError(
                f"the table holds several {name}s: choose one, as in table[table.{name} == ...]"
            )
    across = summary[key_column(x)]
    names = pd.Series(y, summary.index) if by is None else summary[key_column(by)]
    numeric = pd.api.types.is_numeric_dtype(across) and not pd.api.types.is_bool_dtype(across)
    places = across.astype(float) if numeric else pd.factorize(across)[0]
    points = summary[list(STATISTICS)].assign(place=places, name=names).sort_values("place")

    ax = style.axes(ax)
    log_x = numeric and _is_logarithmic("log_x", log_x, across)
    log_y = _is_logarithmic("log_y", log_y, summary["value"])
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    if log_x:
        points = points[points["place"] > 0]
    if log_y:
        points = points[points["value"] > 0]
    lines = [
        _Line(name, shade, points[points["name"] == name])
        for name, shade in colours(names.unique()).items()
    ]
    lines = [line for line in lines if not line.points.empty]
    for name, shade, own in lines:
        ax.plot(own["place"], own["value"], "o-", color=shade, ms=3.5, label=style.literal(name))
    if intervals:
        _draw_intervals(ax, lines)

    counts_units = x == "size" and "unit" in table and table["unit"].nunique() == 1
    write(ax.xaxis.label, table["unit"].iloc[0] if counts_units else x.replace("_", " "))
    if numeric:
        _tick_numbers(ax, x, across, points["place"].unique().tolist())
    else:
        _tick_names(ax, list(across.unique()))
    _label_heights(ax, y, baseline)
    if by is not None:
        _label_lines(ax, lines)
    return ax


def with_none_named(table: pd.DataFrame) -> pd.DataFrame:
    """The table with "None" where a parameter is None, which would otherwise go undrawn."""
    table = table.copy()
    for name in parameters(table):
        if table[name].hasnans:
            table[name] = table[name].astype(object).where(table[name].notna(), "None")
    return table


def _draw_intervals(ax: Axes, lines: list[_Line]) -> None:
    """An interval with no end, such as a lower bound's, runs off the figure."""
    for line in lines:
        for end in ("low", "high"):
            ax.update_datalim(line.points[["place", end]].to_numpy(float))
    ax.autoscale_view()
    bottom, top = ax.get_ylim()
    for _, shade, points in lines:
        low = points["low"].clip(lower=bottom)
        high = points["high"].clip(upper=top)
        ax.fill_between(points["place"], low, high, color=shade, alpha=0.15, linewidth=0)
        ax.vlines(points["place"], low, high, color=shade, alpha=0.5, linewidth=1)
    ax.set_ylim(bottom, top, auto=None)


def _tick_numbers(ax: Axes, column: str, values: "pd.Series[Any]", drawn: list[float]) -> None:
    plain_ticks(ax.xaxis, _unit(column))
    if len(drawn) <= 2:
        ax.xaxis.set_major_locator(ticker.FixedLocator(drawn))
    elif ax.get_xscale() == "linear" and pd.api.types.is_integer_dtype(values):
        bins = 10 if values.abs().max() < 10_000 else 5  # long labels need room
        ax.xaxis.set_major_locator(ticker.MaxNLocator(bins, integer=True, steps=[1, 2, 5, 10]))


def _tick_names(ax: Axes, names: list[Any]) -> None:
    texts = [lettering(str(name))[0] for name in names]
    _, families = lettering("".join(map(str, names)))
    ax.set_xticks(range(len(names)), texts, family=families)


def _label_heights(ax: Axes, column: str, baseline: str | None) -> None:
    label = _LABELS.get(column, column.replace("_", " "))
    if baseline is None:
        write(ax.yaxis.label, label)
        plain_ticks(ax.yaxis, _unit(column))
    else:
        write(ax.yaxis.label, f"{label}, relative to {baseline}")
        plain_ticks(ax.yaxis, lambda value: f"{number_text(value)}×")


def _unit(column: str) -> Callable[[float], str]:
    if column.endswith("seconds"):
        return lambda value: seconds_text(value) if 0 < value < 60 else f"{number_text(value)} s"
    if column.endswith("bytes"):
        return lambda value: bytes_text(value) if value > 0 else number_text(value)
    return number_text


def _is_logarithmic(name: str, wish: bool | None, values: "pd.Series[Any]") -> bool:
    positive = values[values > 0]
    if wish is not None:
        return checks.flag(name, wish) and len(positive) > 0
    if values.min() < 0 or len(positive) <= len(values) / 2:
        return False
    return bool(positive.max() >= WIDE_RANGE * positive.min())


def _label_lines(ax: Axes, lines: list[_Line]) -> None:
    """Name the lines in the right margin, spread apart, each led to from the end of its line."""
    ax.autoscale_view()
    to_axes = ax.transScale + ax.transLimits
    lines = sorted(lines, key=lambda line: line.points["value"].iloc[-1])
    ends = [(line.points["place"].iloc[-1], line.points["value"].iloc[-1]) for line in lines]
    _, room = size_in_points(ax)
    gap = min(1.15 * LABEL_POINTS / room, 1 / max(len(lines), 1))
    heights = _spread([to_axes.transform(end)[1] for end in ends], gap)
    for (name, shade, _), end, height in zip(lines, ends, heights, strict=True):
        label = ax.annotate("", end, (1.01, height), textcoords="axes fraction", arrowprops=_LEADER)
        label.set(color=shade, va="center")
        text = str(name)
        write(label, text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…")


def _spread(heights: list[float], gap: float) -> list[float]:
    """Rising heights, pushed up until they are `gap` apart, and then down until all are below 1."""
    gaps_below = gap * np.arange(len(heights))
    floors = np.maximum.accumulate(np.array(heights) - gaps_below)
    highest_floor = 1 - gap * (len(heights) - 0.5)
    return list(np.minimum(floors, highest_floor) + gaps_below)
