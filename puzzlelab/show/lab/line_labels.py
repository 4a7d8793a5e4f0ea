"""Names in the right margin that follow their lines, whatever is drawn on the axes later."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from puzzlelab.show.axes import size_in_points, write

LINE_SPACING = 1.25  # in font sizes
LONGEST_NAME = 32
_LEADER = {"arrowstyle": "-", "color": "#bbbbbb", "ls": ":", "lw": 0.7, "relpos": (0, 0.5)}


class LineLabel(Annotation):
    """Placed anew at each drawing: level with its line's end, or as near as the others allow."""

    def __init__(self, ax: Axes, line: Line2D, *texts: str, size: float | None = None) -> None:
        super().__init__(
            "",
            (0, 0),
            (1.01, 0.5),
            textcoords="axes fraction",
            arrowprops=_LEADER,
            annotation_clip=False,
            clip_on=False,
            color=line.get_color(),
            size=size,
            va="center",
        )
        self._ax = ax
        self._line = line
        write(self, *texts)
        ax.add_artist(self)

    def get_visible(self) -> bool:
        is_drawn = self._line.axes is not None and self._line.get_visible()
        return super().get_visible() and is_drawn and len(self._points_in_view()) > 0

    def update_positions(self, renderer: Any) -> None:
        labels = [text for text in self._ax.texts if isinstance(text, LineLabel)]
        ends = {label: label._points_in_view()[-1] for label in labels if label.get_visible()}
        if self in ends:
            order = sorted(ends, key=lambda label: ends[label][1])
            _, room = size_in_points(self._ax)
            heights = _spread(
                np.array([ends[label][1] for label in order]),
                np.array([label._height_in_points() / room for label in order]),
            )
            self.xy = tuple((self._ax.transAxes - self._ax.transData).transform(ends[self]))
            self.set_y(heights[order.index(self)])
        super().update_positions(renderer)

    def _points_in_view(self) -> NDArray[np.float64]:
        """As shares of the axes' width and height."""
        self._ax.get_xlim()  # which applies any autoscaling that is due
        points = (self._ax.transScale + self._ax.transLimits).transform(self._line.get_xydata())
        return np.asarray(points[(np.abs(points - 0.5) <= 0.5 + 1e-9).all(axis=1)])

    def _height_in_points(self) -> float:
        return LINE_SPACING * float(self.get_fontsize()) * (self.get_text().count("\n") + 1)


def shortened(name: object) -> str:
    """A name that leaves room for the figure."""
    text = str(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"


def _spread(wishes: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The middles nearest to these rising ones at which labels of these sizes fit from 0 to 1."""
    sizes = sizes / max(sizes.sum(), 1)
    stacked = sizes.cumsum() - sizes / 2
    lifts = isotonic_regression(wishes - stacked).x
    return np.asarray(stacked + lifts.clip(0, 1 - sizes.sum()))
