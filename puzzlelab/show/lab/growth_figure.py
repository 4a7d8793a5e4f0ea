"""Measured costs, the orders that fit them, and where those lead."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pandas.api.types import is_any_real_numeric_dtype

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.growth.fitting import fit_growth
from puzzlelab.lab.growth.verdict import LARGEST_SIZE
from puzzlelab.lab.timing.summary import parameters, require_columns
from puzzlelab.show import style
from puzzlelab.show.axes import colours
from puzzlelab.show.lab.figures import is_logarithmic, label_axes, medians
from puzzlelab.show.lab.line_labels import LineLabel, shortened

STEPS = 60  # along a curve
HIGHEST_COST = 1e100  # where a curve leaves the figure
HEADROOM = 100  # how far above its curve a band may stretch the axis, as a factor
BEYOND = 0.25  # how far a curve goes on by default, as a share of the measurements' span on an axis


def plot_growth(
    table: pd.DataFrame,
    y: str | None = None,
    *,
    to: float | None = None,
    x: str | list[str] | None = None,
    by: str | None = "variant",
    log_x: bool | None = None,
    log_y: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each variant's measurements, and the order that `lab.fit_growth` finds likeliest.

    Its label ends in "?" if other orders are still open.

    Args:
        table: Any tidy table, as for `plot_race`. Sizes and costs not above zero are left out.
        y: The column of costs. By default "seconds", or else the first column of results.
        to: A size to extrapolate to, with a dashed line in its 95% band. By default, a quarter
            further along the axes than the measurements.
        x: The column of sizes, or a list of two. The first then goes across, and each value of the
            second has a line. By default a race's sizes, or else the likeliest parameter.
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
        >>> show.lab.plot_growth(table).texts[0].get_text()
        'calls: O(3ⁿ)'
    """
    table = checks.instance("the table", table, pd.DataFrame).reset_index(drop=True)
    varied = [name for name in parameters(table) if name != by and table[name].nunique() > 1]
    if x is None and by in table and len(varied) == 2:
        x = varied
    held: list[str] = []
    if isinstance(x, list):
        checks.integer("the number of columns in x", len(x), 1, 2)
        x, *held = x
    require_columns(table, held)
    found = medians(table.drop(columns=held), y, x, by if by in table or not held else None)
    sizes = [found.x, *held]
    rows: pd.DataFrame = found.table.join(table[held]).loc[:, [*sizes, found.y]]
    if not all(map(is_any_real_numeric_dtype, rows.dtypes[:-1])):
        raise InputError(f"{' and '.join(map(repr, sizes))} must hold sizes, which are numbers")
    rows = rows.astype(float)
    rows = rows[(rows > 0) & (rows < np.inf)].dropna()
    if rows.empty:
        raise InputError(f"no row has both {found.x!r} and {found.y!r} above zero")

    (first, *_, least), (last, *_, most) = rows.min(), rows.max()
    highest = 2 * most * (most / least) ** BEYOND
    if to is not None:
        to, highest = checks.number("to", to, first, LARGEST_SIZE), HIGHEST_COST
    log_x = is_logarithmic("log_x", log_x, pd.Series([first, last, to or last]))
    to = to or (last * (last / first) ** BEYOND if log_x else last + (last - first) * BEYOND)
    ax = style.axes(ax, (8.4, 4))
    names = found.table[found.by][rows.index] if found.by else pd.Series(found.y, rows.index)
    for name, shade in colours(found.names).items():
        _draw(ax, name, shade, rows[names == name], to, highest)
    log_y = is_logarithmic("log_y", log_y, pd.Series([least, ax.dataLim.y1]))
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    if not log_y:  # or a constant's noise would fill the figure
        ax.update_datalim([(first, 0)])
        ax.autoscale_view()
    label_axes(ax, found)
    return ax


def _draw(ax: Axes, name: object, shade: str, rows: pd.DataFrame, to: float, top: float) -> None:
    """Draw one variant, from columns of its sizes and then its costs."""
    x, *held, y = rows
    try:
        growth = fit_growth(rows[[x, *held]], rows[y])
        orders, verdict = growth.orders, str(growth).removeprefix("undecided: ")
    except InputError:
        orders, verdict = (), "too few sizes"
    if orders:
        verdict = f"O({orders[0]}){'?' * (len(orders) > 1)}"
    bottom = rows[y].min() / 3
    title = [f"{shortened(name)}: {verdict}"]
    for key, line in reversed([*rows.groupby(held or np.zeros(len(rows)))]):
        points = line.groupby(x)[y].median()
        (end,) = ax.plot(points, "o", color=shade, ms=4, zorder=3, label=style.literal(name))
        first, last = points.index[[0, -1]]
        for start, stop, dashes in [(first, last, "-"), (last, to, "--")]:
            if not orders or start >= stop:
                break
            sizes = np.geomspace(start, stop, STEPS)
            costs = growth.predict([(size, *key) for size in sizes] if held else sizes)
            costs[(costs < bottom) | (costs > top)] = np.nan
            (end,) = ax.plot(sizes, costs, dashes, color=shade, lw=1.3)
            if start == last and not held:
                band = growth.predict(sizes, interval=True)
                band = band.clip(bottom, min(top, HEADROOM * band["value"].max()))
                ax.fill_between(sizes, "low", "high", data=band, color=shade, alpha=0.15, lw=0)
        LineLabel(ax, end, *title, *(f"{size} = {key[0]:,g}" for size in held), size=9)
        title = []
