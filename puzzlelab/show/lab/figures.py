"""Figures of races and benchmarks."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.timing.summary import CONTEXT, STATISTICS, key_column, parameters, summarise
from puzzlelab.lab.units import bytes_text, seconds_text
from puzzlelab.show import style

WIDE_RANGE = 20  # an axis whose values span this factor is logarithmic, unless told otherwise
LABEL_POINTS = 11
_LABELS = {
    "seconds": "time for one call",
    "peak_bytes": "peak memory",
    "compile_seconds": "time to compile or load",
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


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
    """A labelled line for each variant: the median of `y` against `x`, with its 95% interval.

    It takes any tidy table, such as `lab.race` or `lab.sweep` returns. With a `baseline`, `y` is shown
    as a multiple of that variant's. With `by=None` there is one line. An axis that spans a wide
    range is logarithmic by default.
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
    ax = style.axes(ax)
    across = summary[key_column(x)]
    names = pd.Series(y, summary.index) if by is None else summary[key_column(by)]
    numeric = pd.api.types.is_numeric_dtype(across) and not pd.api.types.is_bool_dtype(across)
    log_x = numeric and _is_logarithmic("log_x", log_x, across)
    log_y = _is_logarithmic("log_y", log_y, summary["value"])
    places = across.astype(float) if numeric else pd.factorize(across)[0]
    shown = summary[list(STATISTICS)].assign(place=places, name=names).sort_values("place")
    shown = shown[((shown["value"] > 0) | (not log_y)) & ((shown["place"] > 0) | (not log_x))]
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    lines = {name: line for name in names.unique() if len(line := shown[shown["name"] == name])}
    shades, ends = colours(names.unique()), []
    for name, line in lines.items():
        shade = shades[name]
        ax.plot(
            line["place"],
            line["value"],
            "o-",
            color=shade,
            markersize=3.5,
            label=style.literal(name),
        )
        ends.append((name, shade, line["place"].iloc[-1], line["value"].iloc[-1]))
    if intervals:
        _draw_intervals(ax, [(shades[name], line) for name, line in lines.items()])
    label = _LABELS.get(y, y.replace("_", " "))
    counts_units = x == "size" and "unit" in table and table["unit"].nunique() == 1
    write(ax.xaxis.label, table["unit"].iloc[0] if counts_units else x.replace("_", " "))
    write(ax.yaxis.label, label if baseline is None else f"{label}, relative to {baseline}")
    plain_ticks(ax.yaxis, _unit(y) if baseline is None else lambda value: f"{number_text(value)}×")
    if numeric:
        plain_ticks(ax.xaxis, _unit(x))
        if shown["place"].nunique() <= 2:
            ax.xaxis.set_major_locator(ticker.FixedLocator(shown["place"].unique().tolist()))
        elif not log_x and pd.api.types.is_integer_dtype(across):
            bins = 10 if across.abs().max() < 10_000 else 5  # long labels need room
            ax.xaxis.set_major_locator(ticker.MaxNLocator(bins, integer=True, steps=[1, 2, 5, 10]))
    else:
        ticks = [Text() for _ in across.unique()]
        for tick, value in zip(ticks, across.unique(), strict=True):
            write(tick, value)
        families = dict.fromkeys(family for tick in ticks for family in tick.get_fontfamily())
        ax.set_xticks(range(len(ticks)), [tick.get_text() for tick in ticks], family=list(families))
    if by is not None:
        _label_lines(ax, ends)
    return ax


def write(label: Text, text: object) -> None:
    """Put users' text in a label, as typed and in a font that has its script."""
    from puzzlelab.show.lettering import lettering

    shown, families = lettering(str(text))
    label.set(text=shown, fontfamily=families)


def with_none_named(table: pd.DataFrame) -> pd.DataFrame:
    """The table with "None" where a parameter is None, which would otherwise go undrawn."""
    table = table.copy()
    for name in parameters(table):
        if table[name].hasnans:
            table[name] = table[name].astype(object).where(table[name].notna(), "None")
    return table


def _draw_intervals(ax: Axes, lines: list[tuple[str, pd.DataFrame]]) -> None:
    """An interval with no end, such as a lower bound's, runs off the figure."""
    for _, line in lines:
        for end in ("low", "high"):
            ax.update_datalim(line[["place", end]].to_numpy(float))
    ax.autoscale_view()
    bottom, top = ax.get_ylim()
    for shade, line in lines:
        low, high = line["low"].clip(lower=bottom), line["high"].clip(upper=top)
        ax.fill_between(line["place"], low, high, color=shade, alpha=0.15, linewidth=0)
        ax.vlines(line["place"], low, high, color=shade, alpha=0.5, linewidth=1)
    ax.set_ylim(bottom, top, auto=None)


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """Each variant's usual colour, or a free one where two would be alike."""
    chosen: dict[Any, str] = {}
    for name in names:
        usual = style.colour(str(name))
        chosen[name] = next(
            (shade for shade in (usual, *style.PALETTE) if shade not in chosen.values()), usual
        )
    return chosen


def number_text(value: float) -> str:
    """A tick's number, with no mathtext, which is unsafe off the main thread."""
    if value == 0 or 1e-4 <= abs(value) < 1e7:
        return f"{value:,.8g}"
    digits, _, power = f"{value:.2e}".partition("e")
    return f"{float(digits):g}×10".removeprefix("1×") + str(int(power)).translate(_SUPERSCRIPTS)


def plain_ticks(axis: Axis, text: Callable[[float], str]) -> None:
    """Label an axis with `text`, and a short logarithmic one between the powers of ten too."""
    if axis.get_scale() == "log":
        low, high = sorted(axis.get_view_interval())
        if high / low < 100:
            axis.set_major_locator(
                ticker.LogLocator(subs=(1, 2, 5)) if high / low > 5 else ticker.AutoLocator()
            )
        axis.set_minor_formatter(ticker.NullFormatter())
    axis.set_major_formatter(lambda value, _: text(value))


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
    return bool(
        values.min() >= 0
        and len(positive) > len(values) / 2
        and positive.max() >= WIDE_RANGE * positive.min()
    )


def _label_lines(ax: Axes, ends: list[tuple[Any, str, float, float]]) -> None:
    """Name the lines in the right margin, spread apart, each led to from the end of its line."""
    ax.autoscale_view()
    to_axes = ax.transScale + ax.transLimits
    ends = sorted(ends, key=lambda end: end[3])
    gap = min(1.15 * LABEL_POINTS / (ax.bbox.height * 72 / ax.figure.dpi), 1 / max(len(ends), 1))
    steps = gap * np.arange(len(ends))
    heights = np.array([to_axes.transform(end[2:])[1] for end in ends]) - steps
    heights = np.minimum(np.maximum.accumulate(heights), 1 - gap * (len(ends) - 0.5)) + steps
    for (name, shade, x, y), height in zip(ends, heights, strict=True):
        leader = {
            "arrowstyle": "-",
            "color": "#bbbbbb",
            "linestyle": ":",
            "linewidth": 0.7,
            "relpos": (0, 0.5),
        }
        label = ax.annotate(
            "",
            (x, y),
            (1.01, height),
            textcoords="axes fraction",
            color=shade,
            va="center",
            arrowprops=leader,
        )
        write(label, name if len(str(name)) <= 32 else f"{str(name)[:31]}…")
