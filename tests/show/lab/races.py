"""A small race, and a way to plot it."""

import pandas as pd
from matplotlib.figure import Figure

from puzzlelab import show

RACE = pd.DataFrame(
    [
        (name, n, lap, cost * n * (1 + lap / 10))
        for name, cost in [("$x^$", 1), ("b", 4)]
        for n in (1, 100)
        for lap in range(3)
    ],
    columns=["variant", "size", "repeat", "seconds"],
)


def plotted(table, *y, **options):
    return show.lab.plot_race(table, *y, ax=Figure().subplots(), **options)
