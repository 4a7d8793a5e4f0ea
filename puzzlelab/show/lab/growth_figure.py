"""Measured costs, the laws that fit them, and where those laws lead."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.growth.laws import LAWS
from puzzlelab.lab.growth.verdict import LARGEST_SIZE, Growth, fit_growth
from puzzlelab.show import style
from puzzlelab.show.axes import colours
from puzzlelab.show.lab.figures import is_logarithmic, label_axes, medians
from puzzlelab.show.lab.line_labels import LineLabel, shortened

STEPS = 60  # along a curve
LABEL_POINTS = 9
LABEL_INCHES = 0.36
HIGHEST_COST = 1e100  # where a curve leaves the figure
HEADROOM = 100  # how far rival laws and bands may stretch a logarithmic axis


class _Fit(NamedTuple):
    """One line's medians (`place` and `value`), and their law if they have two sizes or more."""

    name: str
    shade: str
    points: pd.DataFrame
    growth: Growth | None


def plot_growth(
    table: pd.DataFrame,
    y: str | None = None,
    *,
    to: float | None = None,
    x: str | None = None,
    by: str | None = "variant",
    log_x: bool | None = None,
    log_y: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each variant's measurements, and the law that `lab.fit_growth` finds, with its formula.

    Where the verdict is undecided, each law that is still open is drawn, with its chance.

    Args:
        table: Any tidy table, as for `plot_race`. Sizes and costs not above zero are left out.
        y: The column of costs. By default "seconds", or else the first column of results.
        to: A size to extrapolate to, with a dashed line in its 95% band.
        x: The column of sizes. By default "size", or else the likeliest parameter.
        by: The column whose values each get a fit. With None there is one.
        log_x: Whether the axis across is logarithmic. By default it is if it spans a factor of 20.
        log_y: The same for the axis up.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> import pandas as pd
        >>> from puzzlelab import show
        >>> table = pd.DataFrame({"n": range(2, 10), "calls": [5 * 3**n for n in range(2, 10)]})
        >>> print(show.lab.plot_growth(table, to=20).texts[0].get_text())
        calls: exponential
        5·3ⁿ
    """
    found = medians(table, y, x, by)
    if not found.is_numeric:
        raise InputError(f"the column {found.x!r} must hold sizes, which are numbers")
    points = found.points[(found.points["place"] > 0) & (found.points["value"] > 0)]
    if points.empty:
        raise InputError(f"no row has both {found.x!r} and {found.y!r} above zero")
    to = 0 if to is None else checks.number("to", to, points["place"].min(), LARGEST_SIZE)
    fits = []
    for name, shade in colours(found.names).items():
        own = points[points["name"] == name]
        rows = found.table if found.by is None else found.table[found.table[found.by] == name]
        rows = rows[[found.x, found.y]].astype(float)
        rows = rows[(np.isfinite(rows) & (rows > 0)).all(axis=1)]
        growth = fit_growth(rows[found.x], rows[found.y]) if len(own) > 1 else None
        if len(own):
            fits.append(_Fit(str(name), shade, own, growth))

    ends = [fit.growth.predict(to) for fit in fits if fit.growth and to > fit.points["place"].max()]
    costs = pd.Series([*points["value"], *ends]).clip(upper=HIGHEST_COST)
    log_x = is_logarithmic("log_x", log_x, pd.Series([*points["place"], *[to] * bool(to)]))
    log_y = is_logarithmic("log_y", log_y, costs)
    view = costs.min() / 3, costs.max() * (HEADROOM if log_y else 2)
    labels = sum(len(_laws(fit.growth)) if fit.growth else 1 for fit in fits)
    ax = style.axes(ax, (8.4, max(4, 1 + LABEL_INCHES * labels)))
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    for fit in fits:
        _draw(ax, fit, to, view)
    label_axes(ax, found)
    return ax


def _laws(growth: Growth) -> dict[str, str]:
    """The laws to draw, likeliest first, each with what its label says of it."""
    if growth.model != "undecided":
        return {growth.model: growth.model}
    if len(growth.candidates) == len(LAWS):
        return {growth.candidates[0]: "no law is ruled out"}
    chances = growth.ranking.set_index("model")["chance"]
    return {law: f"{law}? ({chances[law]:.0%})" for law in growth.candidates}


def _draw(ax: Axes, fit: _Fit, to: float, view: tuple[float, float]) -> None:
    name, shade, points, growth = fit
    (dots,) = ax.plot(points["place"], points["value"], "o", color=shade, ms=4, zorder=3)
    dots.set_label(style.literal(name))
    if growth is None:
        LineLabel(ax, dots, f"{shortened(name)}: one size, so no fit", size=LABEL_POINTS)
        return
    first, last = points["place"].min(), points["place"].max()
    spaced = np.geomspace if ax.get_xscale() == "log" else np.linspace
    measured = spaced(first, last, STEPS)
    beyond = spaced(last, to, STEPS) if to > last else measured[:0]

    def curve(law: str, sizes: NDArray[np.float64]) -> NDArray[np.float64]:
        costs = growth.predict(sizes, law=law)
        return np.array([sizes, costs])[:, (view[0] <= costs) & (costs <= view[1])]

    formulas = growth.ranking.set_index("model")["formula"]
    for law, verdict in _laws(growth).items():
        if law == growth.candidates[0]:
            lines = ax.plot(*curve(law, measured), color=shade, lw=1.3)
            if to > last:
                lines += ax.plot(*curve(law, beyond), "--", color=shade, lw=1.3)
        else:
            lines = ax.plot(*curve(law, np.append(measured, beyond)), ":", color=shade, lw=1)
        end = next((line for line in reversed(lines) if np.size(line.get_xdata())), dots)
        LineLabel(ax, end, f"{shortened(name)}: {verdict}", formulas[law], size=LABEL_POINTS)
    if to > last:
        band = growth.predict(beyond, interval=True)[["low", "high"]].clip(*view)
        ax.fill_between(beyond, band["low"], band["high"], color=shade, alpha=0.15, linewidth=0)
