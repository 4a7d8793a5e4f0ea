"""Names beside the points of a scatter plot, kept off each other however the axes are resized.

Everything is a box, in points: a marker, a stroke of a line, a label, and each spot along the
leader that joins a label to its point. A label goes where its boxes cover least of the others.
A box is a row of left, bottom, right and top.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Text

from puzzlelab.lab.arrays import Floats
from puzzlelab.show.axes import write
from puzzlelab.show.lab.line_labels import shortened

MARKER = 14  # the side of the square round a point, in which another's label would mislead
GAPS = np.array([5.5, 14, 24, 36, 50])  # to its own label. Past the first, a leader joins them
PASSES = 4
COVERED_AREA = 3  # the extra gap that is worth taking to uncover a square point

_ANGLES = np.radians([0, 180, 90, 270, *(angle for angle in range(0, 360, 30) if angle % 90)])
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(GAPS), 1))
_GAPS = GAPS.repeat(len(_ANGLES))  # with _DIRECTIONS, the places that a label may take
_LEADER = {"arrowstyle": "-", "lw": 0.7, "ls": ":", "shrinkA": 0, "shrinkB": 4}


class PointLabels(Artist):
    """The labels of one axes, which it places before each drawing. The first get the best places.

    They keep off the axes' lines, whose parts should be level or upright.
    """

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._labels: list[Any] = []
        ax.add_artist(self)

    def add(self, name: str, point: tuple[float, float], colour: str, *, bold: bool) -> None:
        leader = _LEADER | {"color": colour}
        label = self._ax.annotate("", point, (0, 0), textcoords="offset points", arrowprops=leader)
        label.set(color=colour, ha="center", va="center", in_layout=False)
        label.set(size=9, weight="bold" if bold else "normal")
        write(label, shortened(name))
        self._labels.append(label)

    def draw(self, renderer: Any) -> None:
        """Move each label in turn to where it is least in the way, until they settle."""
        ax = self._ax
        scale = 1 / renderer.points_to_pixels(1)
        points = scale * ax.transData.transform([label.xy for label in self._labels])
        paths = [scale * ax.transData.transform(line.get_xydata()) for line in ax.lines]
        strokes = np.array([np.sort(ends, axis=0) for path in paths for ends in pairwise(path)])
        lines = _boxes(strokes.mean(axis=1), np.ptp(strokes, axis=1) + 1)
        markers = _boxes(points, MARKER)
        frame = scale * np.array([ax.bbox.extents])
        taken: dict[int, Floats] = {}
        for index, label in [*enumerate(self._labels)] * PASSES:
            size = scale * Text.get_window_extent(label, renderer).size + 2
            offsets = _GAPS[:, None] * _DIRECTIONS + np.sign(_DIRECTIONS.round(3)) * size / 2
            spots = _boxes(points[index] + np.linspace(0.15 * offsets, offsets, 8, axis=1), 2)
            options = np.hstack([spots, _boxes(points[index] + offsets[:, None], size)])
            taken.pop(index, None)
            others = np.vstack([lines, np.delete(markers, index, axis=0), *taken.values()])
            covered = _overlaps(options, others) - _overlaps(options, frame)
            best = (_GAPS + COVERED_AREA * covered).round(3).argmin()
            taken[index] = options[best]
            label.set_position(offsets[best])
            label.arrow_patch.set_visible(_GAPS[best] > GAPS[0])


def _boxes(middles: Floats, size: Floats | float) -> Floats:
    return np.concatenate([middles - size / 2, middles + size / 2], axis=-1)


def _overlaps(options: Floats, others: Floats) -> Floats:
    """The area that each option's boxes share with all the others."""
    left, bottom, right, top = options.T[..., None]
    widths = np.minimum(right, others[:, 2]) - np.maximum(left, others[:, 0])
    heights = np.minimum(top, others[:, 3]) - np.maximum(bottom, others[:, 1])
    return np.asarray(np.nansum(widths.clip(0) * heights.clip(0), axis=(0, 2)))
