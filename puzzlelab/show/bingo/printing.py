"""Tickets as they are printed: on screen, and on the pages of a PDF. Lengths are in points."""

import io
import re
import threading
import unicodedata
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path

from puzzlelab.bingo.rules import COLUMNS, ROWS, STRIP, Cards, as_cards, flat
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.files import PathLike, replacing
from puzzlelab.lab.io.text import read_bytes
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.show import style

PAPERS = {"A4": (595.276, 841.89), "Letter": (612.0, 792.0)}
MARGIN = 36.0
HEADING = 30.0
GAP = 18.0
TITLE_SIZE = 20.0
MAX_TITLE = 100
MAX_SHOWN = 24
MATPLOTLIB_HEADER = b"%PDF-1.4\n%\xac\xdc \xab\xba\n"
MAX_PDF_BYTES = 50_000_000  # several times the largest that we write
BLANK = "#e3edf4"  # pale, to spare ink
FONT = "DejaVu Sans"  # it comes with matplotlib, so a page is the same everywhere
_BOLD = font_manager.FontProperties(family=[FONT], weight="bold", style="normal")


def _boxes(corners: Any, width: float, height: float) -> Path:
    outline = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    return Path.make_compound_path_from_polys(np.reshape(corners, (-1, 1, 2)) + outline)


def _draw_grid(
    ax: Axes, ticket: Cards, left: float, top: float, width: float, height: float
) -> dict[Any, str]:
    """Draw the cells, each `width` by `height`. Returns each number by the centre of its cell."""
    rows, columns = np.indices(ticket.shape)
    corners = np.dstack([left + columns * width, top - (rows + 1) * height])
    blanks = _boxes(corners[ticket == 0], width, height)
    cells = _boxes(corners, width, height)
    frame = _boxes(corners[-1, 0], COLUMNS * width, ROWS * height)
    ax.add_artist(PathPatch(blanks, facecolor=BLANK, linewidth=0))
    ax.add_artist(PathPatch(cells, fill=False, edgecolor=style.GREY, linewidth=0.6))
    ax.add_artist(PathPatch(frame, fill=False, edgecolor=style.INK, linewidth=1.5))
    centres = corners[ticket > 0] + (width / 2, height / 2)
    return dict(zip(map(tuple, centres), map(str, ticket[ticket > 0]), strict=True))


@cache
def _outline(number: str) -> Path:
    """Digits around the origin. As outlines, they fit their cell however large the axes are."""
    digits = TextPath((0, 0), number, size=0.52, prop=_BOLD)
    centre = (np.min(digits.vertices, axis=0) + np.max(digits.vertices, axis=0)) / 2
    return Path(digits.vertices - centre, digits.codes)


def cards(cards: Any, *, ax: Axes | None = None) -> Axes:
    """Draw tickets as they are printed, two abreast.

    Args:
        cards: Up to 24 tickets or 4 strips, such as `bingo.tickets` and `bingo.strips` give.
        ax: Where to draw. By default, in a new figure.

    Returns:
        The axes.

    Example:
        >>> from puzzlelab import bingo, show
        >>> ax = show.bingo.cards(bingo.strips(1, seed=1))
    """
    tickets = flat(as_cards(cards))
    count = checks.integer("the number of tickets to draw", len(tickets), 1, MAX_SHOWN)
    slot_width = COLUMNS + 0.6
    slot_height = ROWS + 0.6
    width = min(count, 2) * slot_width
    height = (count + 1) // 2 * slot_height
    ax = style.axes(ax, (0.375 * width, 0.375 * height))
    outlines = []
    for index, ticket in enumerate(tickets):
        left = index % 2 * slot_width + 0.3
        top = height - index // 2 * slot_height - 0.3
        for centre, number in _draw_grid(ax, ticket, left, top, 1, 1).items():
            outline = _outline(number)
            outlines.append(Path(outline.vertices + centre, outline.codes))
    ax.add_artist(PathPatch(Path.make_compound_path(*outlines), color=style.INK, linewidth=0))
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    ax.set_axis_off()
    return ax


def check_title(title: str) -> str:
    """The title as it will be printed, if it can be."""
    title = unicodedata.normalize("NFC", checks.instance("title", title, str))
    checks.integer("the title's length", len(title), 0, MAX_TITLE)
    glyphs = font_manager.get_font(font_manager.findfont(_BOLD)).get_charmap()
    for letter in title:
        if ord(letter) not in glyphs:
            raise InputError(f"the title has {letter!r}, which the font {FONT} cannot print")
    return title


def _page(
    tickets: Cards, labels: list[str], title: str, size: tuple[float, float], slots: int
) -> Figure:
    page_width, page_height = size
    figure = Figure(figsize=(page_width / 72, page_height / 72), facecolor="white")
    figure.set_layout_engine("none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, page_width), ylim=(0, page_height))
    ax.set_axis_off()

    def write(x: float, y: float, text: str, points: float, align: str = "center") -> None:
        ax.text(x, y, text, font=_BOLD, size=points, ha=align, color=style.INK, parse_math=False)

    usable = page_width - 2 * MARGIN
    top = page_height - MARGIN
    if title:
        length, _, _ = text_to_path.get_text_width_height_descent(title, _BOLD, ismath=False)
        ems = length / _BOLD.get_size_in_points()
        write(page_width / 2, top - TITLE_SIZE * 0.8, title, min(TITLE_SIZE, usable / max(ems, 1)))
        top -= HEADING
    pitch = (top - MARGIN) / slots
    height = (pitch - GAP) / ROWS
    width = min(usable / COLUMNS, 1.5 * height)
    left = (page_width - COLUMNS * width) / 2
    points = min(0.6 * height, 0.52 * width)
    for slot, (ticket, label) in enumerate(zip(tickets, labels, strict=True)):
        ticket_top = top - slot * pitch
        for (x, y), number in _draw_grid(ax, ticket, left, ticket_top, width, height).items():
            write(x, y - 0.365 * points, number, points)  # a digit is 0.73 of the font's size
        write(page_width - left, ticket_top - ROWS * height - 8, label, 6, "right")
    return figure


def is_our_pdf(path: PathLike) -> bool:
    """Whether `print_pages` wrote it, and no other program has saved or annotated it since.

    Other PDFs from matplotlib have a date, no title, or another font.
    """
    content = read_bytes(path, limit=MAX_PDF_BYTES)
    fonts = set(re.findall(rb"/BaseFont\s/(?:\w+\+)?([\w-]+)", content))
    return (
        content.startswith(MATPLOTLIB_HEADER)
        and b"/Title" in content
        and b"/CreationDate" not in content
        and content.count(b"%%EOF") == 1
        and fonts == {b"DejaVuSans-Bold"}
    )


def print_pages(
    dealt: Cards,
    path: PathLike,
    title: str,
    paper: str,
    large: bool,
    progress: Progress,
    stop: threading.Event | None,
) -> None:
    """Write the PDF for `bingo.write_pdf`. Large tickets lie along the long side of the paper."""
    title = check_title(title)
    width, height = PAPERS[checks.choice("paper", paper, PAPERS)]
    slots = 2 if checks.flag("large", large) else STRIP
    size = (height, width) if large else (width, height)
    tickets = flat(dealt)
    naming = "Strip {}, ticket {}" if dealt.ndim == 4 else "Ticket {}"
    labels = [naming.format(*np.add(index, 1)) for index in np.ndindex(dealt.shape[:-2])]
    settings: dict[Any, Any] = {
        "pdf.fonttype": 42,
        "pdf.use14corefonts": False,
        "text.usetex": False,
        "savefig.bbox": None,
    }
    metadata = {"Title": title or "Bingo", "CreationDate": None}
    content = io.BytesIO()  # matplotlib hides a disk's error behind errors of its own
    with Watch("pages", progress=progress, stop=stop) as watch, replacing(path) as temporary:
        with mpl.rc_context(settings), PdfPages(content, metadata=metadata) as pdf:
            for start in range(0, len(tickets), slots):
                page = slice(start, start + slots)
                pdf.savefig(_page(tickets[page], labels[page], title, size, slots))
                watch.step(start / len(tickets))
        temporary.write_bytes(content.getvalue())
