"""Names that follow the ends of their lines, whatever is drawn on the axes later."""

from itertools import product
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from puzzlelab.show.axes import size_in_points, write

LINE_SPACING = 1.25  # in font sizes
LONGEST_NAME = 32
MARGIN = 1.01  # places are shares of the axes' width and height
NEAR_MARGIN = 0.9
GAP = 0.02  # between a line's end and a name beside it
LIFTS = (0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2, -2)  # to try for such a name, in its own heights
_LEADER = {"arrowstyle": "-", "color": "#bbbbbb", "ls": ":", "lw": 0.7, "relpos": (0, 0.5)}


class LineLabel(Annotation):
    """Placed anew at each drawing, as near to its line's end as the others allow.

    It stands in the right margin, unless its line ends early and there is room beside that.
    """

    def __init__(self, ax: Axes, line: Line2D, *texts: str, size: float | None = None) -> None:
        super().__init__(
            "",
            (0, 0),
            (MARGIN, 0.5),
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
            sizes = {label: label._size(renderer) for label in ends}
            self.xy = tuple((self._ax.transAxes - self._ax.transData).transform(ends[self]))
            x, y = _places(ends, sizes, _all_lines(self._ax))[self]
            self.set_position((x, y))
            cast(Artist, self.arrow_patch).set_visible(x == MARGIN)
        super().update_positions(renderer)

    def _points_in_view(self) -> NDArray[np.float64]:
        points = _points(self._ax, self._line)
        return np.asarray(points[(np.abs(points - 0.5) <= 0.5 + 1e-9).all(axis=1)])

    def _size(self, renderer: Any) -> tuple[float, float]:
        rows, font = self.get_text().split("\n"), self.get_fontproperties()
        width = max(renderer.get_text_width_height_descent(row, font, False)[0] for row in rows)
        height = LINE_SPACING * float(self.get_fontsize()) * len(rows)
        return width / self._ax.bbox.width, height / size_in_points(self._ax)[1]


def shortened(name: object) -> str:
    """A name that leaves room for the figure."""
    text = str(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"


def _points(ax: Axes, line: Line2D) -> NDArray[np.float64]:
    ax.get_xlim()  # which applies any autoscaling that is due
    return (ax.transScale + ax.transLimits).transform(line.get_xydata())


def _all_lines(ax: Axes) -> list[Path]:
    return [Path(_points(ax, line)) for line in ax.lines if line.get_visible()]


def _places(
    ends: dict[LineLabel, NDArray[np.float64]],
    sizes: dict[LineLabel, tuple[float, float]],
    lines: list[Path],
) -> dict[LineLabel, tuple[float, float]]:
    """The middle of each label's left edge."""
    order = sorted(ends, key=lambda label: ends[label][1])
    beside: dict[LineLabel, Bbox] = {}
    for label in reversed(order):
        if box := _room_beside(ends[label], sizes[label], lines, list(beside.values())):
            beside[label] = box
    places = {label: (box.x0, box.y0 + box.height / 2) for label, box in beside.items()}
    if rest := [label for label in order if label not in beside]:
        wishes, heights = np.array([(ends[label][1], sizes[label][1]) for label in rest]).T
        middles = _spread(wishes, heights)
        places |= {label: (MARGIN, y) for label, y in zip(rest, middles, strict=True)}
    return places


def _room_beside(
    end: NDArray[np.float64], size: tuple[float, float], lines: list[Path], taken: list[Bbox]
) -> Bbox | None:
    """The nearest box that is clear of lines and names, if the line ends far from the margin."""
    (x, y), (width, height) = end, size
    if x > NEAR_MARGIN:
        return None
    for lift, left in product(LIFTS, (x + GAP, x - GAP - width)):
        box = Bbox.from_bounds(left, y + (lift - 0.5) * height, width, height)
        is_inside = min(box.min) >= 0 and max(box.max) <= 1
        crossed = (line.intersects_bbox(box, filled=False) for line in lines)
        if is_inside and not box.count_overlaps(taken) and not any(crossed):
            return box
    return None


def _spread(wishes: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The middles nearest to these rising ones at which labels of these sizes fit from 0 to 1."""
    sizes = sizes / max(sizes.sum(), 1)
    stacked = sizes.cumsum() - sizes / 2
    lifts = isotonic_regression(wishes - stacked).x
    return np.asarray(stacked + lifts.clip(0, 1 - sizes.sum()))
