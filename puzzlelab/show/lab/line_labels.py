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
from scipy.optimize import isotonic_regression

from puzzlelab.lab.arrays import Floats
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
        return super().get_visible() and is_drawn and self._end().size > 0

    def update_positions(self, renderer: Any) -> None:
        if self.get_visible():
            self.xy = tuple((self._ax.transAxes - self._ax.transData).transform(self._end()))
            x, y = self._places(renderer)[self]
            self.set_position((x, y))
            cast(Artist, self.arrow_patch).set_visible(x == MARGIN)
        super().update_positions(renderer)

    def _places(self, renderer: Any) -> dict["LineLabel", tuple[float, float]]:
        """The middle of the left edge of each label on the axes."""
        ax = self._ax
        labels = [text for text in ax.texts if isinstance(text, LineLabel) and text.get_visible()]
        lines = [Path(_points(ax, line)) for line in ax.lines if line.get_visible()]
        places, in_margin = {}, {}
        taken: list[Bbox] = []
        for label in sorted(labels, key=lambda label: label._end()[1])[::-1]:
            x, y = label._end()
            rows, font = label.get_text().split("\n"), label.get_fontproperties()
            widths = (renderer.get_text_width_height_descent(row, font, False)[0] for row in rows)
            width = max(widths) / ax.bbox.width
            height = LINE_SPACING * font.get_size() * len(rows) / size_in_points(ax)[1]
            for lift, left in product(LIFTS, (x + GAP, x - GAP - width)):
                box = Bbox.from_bounds(left, y + (lift - 0.5) * height, width, height)
                has_room = x < NEAR_MARGIN and min(box.min) >= 0 and max(box.max) <= 1
                crossed = (line.intersects_bbox(box, filled=False) for line in lines)
                if has_room and not box.count_overlaps(taken) and not any(crossed):
                    places[label] = left, y + lift * height
                    taken.append(box)
                    break
            else:
                in_margin[label] = y, height
        if in_margin:
            # The nearest middles to the lines' ends at which these all fit, from the top down.
            wishes, heights = np.array([*in_margin.values()]).T
            heights /= max(heights.sum(), 1)
            stacked = heights.cumsum() - heights / 2
            drops = isotonic_regression(1 - wishes - stacked).x.clip(0, 1 - heights.sum())
            places |= {
                label: (MARGIN, y) for label, y in zip(in_margin, 1 - stacked - drops, strict=True)
            }
        return places

    def _end(self) -> Floats:
        """The line's last point that is in view. It is empty if there is none."""
        points = _points(self._ax, self._line)
        return np.ravel(points[(np.abs(points - 0.5) <= 0.5 + 1e-9).all(axis=1)][-1:])


def shortened(name: object) -> str:
    """A name that leaves room for the figure."""
    text = str(name)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 1]}…"


def _points(ax: Axes, line: Line2D) -> Floats:
    ax.get_xlim()  # which applies any autoscaling that is due
    return (ax.transScale + ax.transLimits).transform(line.get_xydata())
