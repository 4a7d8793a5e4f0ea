"""Names beside the points of a scatter plot, kept off each other however the axes are resized."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Annotation
from numpy.typing import NDArray

from puzzlelab.show.axes import write
from puzzlelab.show.lab.line_labels import shortened

Array = NDArray[np.float64]  # in points. A box is a row of left, bottom, right and top

MARKER = 4.5  # points from a marker's middle that nothing should cover
GAPS = (5.5, 14, 24, 36, 50)  # from a point to its label. Past the first, a leader joins them
PASSES = 4
SPOTS = 12  # at which a leader is checked
# What is bad in a layout, in points of extra gap that are worth taking to avoid it.
COVERED_AREA = 3
CROSSED_BY_LEADER = 15
NEARER_TO_ANOTHER = 12

_ANGLES = np.radians([0, 180, 90, 270, *(angle for angle in range(0, 360, 30) if angle % 90)])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_LEADER = {"arrowstyle": "-", "lw": 0.7, "ls": ":", "shrinkA": 0, "shrinkB": 4}


class PointLabels:
    """The labels of one axes. Those added first get the best places."""

    def __init__(self, ax: Axes, avoided: list[Line2D]) -> None:
        """`avoided` are lines of level and upright parts, which no label should cover."""
        self._ax = ax
        self._avoided = avoided
        self._labels: list[_Label] = []
        self._arranged_for: object = None

    def add(self, name: str, point: tuple[float, float], colour: str, *, bold: bool) -> None:
        label = _Label(self, point, colour)
        label.set(size=9, weight="bold" if bold else "normal", in_layout=False)
        write(label, shortened(name))
        self._labels.append(label)
        self._ax.add_artist(label)

    def arrange(self, renderer: Any) -> None:
        """Move each label in turn to where it is least in the way, until they settle."""
        ax = self._ax
        view = (ax.bbox.bounds, ax.viewLim.bounds)
        if view == self._arranged_for:
            return
        self._arranged_for = view
        scale = 1 / renderer.points_to_pixels(1)
        points = scale * ax.transData.transform([label.xy for label in self._labels])
        sizes = scale * np.array([label.extent(renderer) for label in self._labels])
        paths = [scale * ax.transData.transform(it.get_path().vertices) for it in self._avoided]
        strokes = [np.sort(ends, axis=0).ravel() for path in paths for ends in pairwise(path)]
        lines = np.reshape(strokes, (-1, 4)) + np.array([-1, -1, 1, 1]) / 2
        places = _places(points, sizes, lines, scale * ax.bbox.extents)
        for label, point, box in zip(self._labels, points, places, strict=True):
            label.set_position(tuple((box[:2] + box[2:]) / 2 - point))
            label.arrow_patch.set_visible(_distances(box[None], point[None]).item() > GAPS[0] + 1)


class _Label(Annotation):
    arrow_patch: FancyArrowPatch

    def __init__(self, group: PointLabels, point: tuple[float, float], colour: str) -> None:
        leader = _LEADER | {"color": colour}
        super().__init__("", point, (0, 0), textcoords="offset points", arrowprops=leader)
        self.set(color=colour, ha="center", va="center")
        self._group = group

    def extent(self, renderer: Any) -> tuple[float, float]:
        font = self.get_fontproperties()
        width, _, _ = renderer.get_text_width_height_descent(self.get_text(), font, False)
        return width + renderer.points_to_pixels(2), renderer.points_to_pixels(font.get_size() + 2)

    def update_positions(self, renderer: Any) -> None:
        self._group.arrange(renderer)
        super().update_positions(renderer)


def _places(points: Array, sizes: Array, lines: Array, frame: Array) -> Array:
    """A box for each point's label, of its size."""
    markers = np.hstack([points - MARKER, points + MARKER])
    options = [_options(point, size) for point, size in zip(points, sizes, strict=True)]
    leaders = [_leaders(point, boxes) for point, boxes in zip(points, options, strict=True)]
    fixed_costs = []
    for index, boxes in enumerate(options):
        others = np.delete(markers, index, axis=0)
        outside = sizes[index].prod() - _overlaps(boxes, frame[None])
        covered = outside + _overlaps(boxes, np.vstack([others, lines]))
        distances = _distances(boxes, points)
        gaps = distances[:, index]
        misleads = (np.delete(distances, index, axis=1) < GAPS[0] + 2).sum(axis=1)
        fixed_costs.append(
            gaps
            + COVERED_AREA * covered
            + NEARER_TO_ANOTHER * misleads
            + CROSSED_BY_LEADER * _hits(leaders[index], others).sum(axis=1)
        )
    chosen: dict[int, int] = {}
    for index in [*range(len(points))] * PASSES:
        placed = [(other, option) for other, option in chosen.items() if other != index]
        boxes = np.reshape([options[other][option] for other, option in placed], (-1, 4))
        paths = np.reshape([leaders[other][option] for other, option in placed], (-1, SPOTS, 2))
        crossings = _hits(leaders[index], boxes).sum(axis=1) + _hits(paths, options[index]).sum(0)
        costs = COVERED_AREA * _overlaps(options[index], boxes) + CROSSED_BY_LEADER * crossings
        chosen[index] = int((fixed_costs[index] + costs).round(3).argmin())
    return np.array([options[index][option] for index, option in chosen.items()])


def _options(point: Array, size: Array) -> Array:
    """The boxes that lie at each gap and in each direction from a point."""
    sides = np.sign(_DIRECTIONS.round(3)) * size / 2
    middles = np.vstack([point + gap * _DIRECTIONS + sides for gap in GAPS])
    return np.hstack([middles - size / 2, middles + size / 2])


def _leaders(point: Array, boxes: Array) -> Array:
    """Spots along the line from a point to the middle of each box."""
    middles = (boxes[:, None, :2] + boxes[:, None, 2:]) / 2
    return point + np.linspace(0.15, 1, SPOTS)[:, None] * (middles - point)


def _overlaps(boxes: Array, others: Array) -> Array:
    """The area that each box shares with all the others."""
    lows = np.maximum(boxes[:, None, :2], others[:, :2])
    highs = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.asarray((highs - lows).clip(0).prod(axis=2).sum(axis=1))


def _distances(boxes: Array, points: Array) -> Array:
    """From each box to each point."""
    nearest = points.clip(boxes[:, None, :2], boxes[:, None, 2:])
    return np.asarray(np.linalg.norm(nearest - points, axis=2))


def _hits(leaders: Array, boxes: Array) -> NDArray[np.bool_]:
    """Whether each leader passes through each box."""
    spots = leaders[:, :, None]
    inside = np.all((spots > boxes[:, :2]) & (spots < boxes[:, 2:]), axis=3)
    return np.asarray(np.any(inside, axis=1))
