"""Colours, ticks and labels for the figures of every puzzle."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from matplotlib import rcParams, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text

from puzzlelab.show import style
from puzzlelab.show.lettering import lettering

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def free_colour(usual: str, taken: Collection[Any]) -> str:
    """`usual`, or if that is taken, the first colour of the palette that is not."""
    free = (shade for shade in (usual, *style.PALETTE) if shade not in taken)
    return next(free, usual)


def colours(names: Iterable[Any]) -> dict[Any, str]:
    """Each variant's usual colour, or a free one where two would be alike."""
    chosen: dict[Any, str] = {}
    for name in names:
        chosen[name] = free_colour(style.colour(str(name)), chosen.values())
    return chosen


def number_text(value: float) -> str:
    """A tick's number, with no mathtext, which is unsafe off the main thread."""
    if value == 0 or 1e-4 <= abs(value) < 1e7:
        return f"{value:,.8g}"
    digits, _, power = f"{value:.2e}".partition("e")
    exponent = str(int(power)).translate(_SUPERSCRIPTS)
    return f"{float(digits):g}×10{exponent}".removeprefix("1×")


def plain_ticks(axis: Axis, text: Callable[[float], str]) -> None:
    """Label an axis with `text`, and a short logarithmic one between the powers of ten too."""
    if axis.get_scale() == "log":
        low, high = sorted(axis.get_view_interval())
        if high / low <= 5:
            axis.set_major_locator(ticker.AutoLocator())
        elif high / low < 100:
            axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axis.set_minor_formatter(ticker.NullFormatter())
    axis.set_major_formatter(lambda value, _: text(value))


def write(label: Text, *lines: object) -> None:
    """Put users' text in a label, as typed and in a font that has its script."""
    shown = "\n".join(lettering(str(line))[0] for line in lines)
    _, families = lettering("".join(map(str, lines)))
    label.set(text=shown, fontfamily=families)


def entitle(ax: Axes, text: str) -> None:
    """Give a figure a title that holds users' text."""
    title = ax.set_title("", loc="left")
    write(title, text)
    if title.get_fontfamily() != rcParams["font.family"]:
        title.set_fontweight("normal")  # a borrowed font may have no bold


def size_in_points(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes, in the unit of font sizes."""
    points_per_pixel = 72 / ax.figure.dpi
    return ax.bbox.width * points_per_pixel, ax.bbox.height * points_per_pixel
