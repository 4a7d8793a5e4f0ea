"""A figure in a panel."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import ipywidgets
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PIXELS_PER_INCH = 100
SHARPNESS = 1.5  # pictures are drawn this much larger than they are shown
_DRAWING = threading.RLock()  # matplotlib is not thread-safe


class Picture:
    """A figure that any thread may redraw, because pyplot has no part in it. Sizes are inches."""

    def __init__(self, width: float = 7.2, height: float = 3.6) -> None:
        self.size = (width, height)
        self.figure = Figure()
        layout = {
            "width": f"{width * PIXELS_PER_INCH:.0f}px",
            "max_width": "100%",
            "margin": "0",  # which would come on top of the 100%
            "object_fit": "contain",
        }
        self.widget = ipywidgets.Image(format="png", layout=layout).add_class("pl-picture")
        self.hide()

    def hide(self) -> None:
        """Take the picture away until the next one is drawn."""
        self.widget.layout.display = "none"

    @contextmanager
    def hidden_on_failure(self) -> Iterator[None]:
        """For work towards the next picture: if it fails, the old one no longer fits the panel."""
        try:
            yield
        except Exception:
            self.hide()
            raise

    @contextmanager
    def drawing(self) -> Iterator[Axes]:
        """Fresh axes. What was drawn on them is shown when the block ends."""
        image = io.BytesIO()
        with _DRAWING, self.hidden_on_failure():
            figure = Figure(figsize=self.size, layout="constrained")
            yield figure.subplots()
            figure.savefig(image, format="png", dpi=PIXELS_PER_INCH * SHARPNESS)
        self.figure = figure
        self.widget.value = image.getvalue()
        self.widget.layout.display = None
