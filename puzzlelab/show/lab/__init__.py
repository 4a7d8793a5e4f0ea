"""Figures and widgets for races, benchmarks, sweeps and samplers."""

from puzzlelab.show.lab.attempts_figure import attempts
from puzzlelab.show.lab.explorer_widget import explorer
from puzzlelab.show.lab.figures import plot_race
from puzzlelab.show.lab.growth_figure import plot_growth

__all__ = ["attempts", "explorer", "plot_growth", "plot_race"]
