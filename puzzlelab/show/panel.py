"""The parts that every widget is made of: a status line, a picture, and work in the background."""

import html
import io
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any

import ipywidgets
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from puzzlelab.errors import InputError
from puzzlelab.lab.running.progress import Interrupted, WidgetStop

PIXELS_PER_INCH = 100
SHARPNESS = 1.5  # pictures are drawn this much larger than they are shown
_DRAWING = threading.RLock()  # matplotlib is not thread-safe


class Status:
    """A line of plain text in a panel. Jupyter hides a callback's exception, so it is shown here.

    It has the CSS class `pl-status`, and its text has `pl-error` while it shows a failure.
    """

    def __init__(self) -> None:
        self.widget = ipywidgets.HTML().add_class("pl-status")
        self.text, self.failed = "", False

    def say(self, text: str, *, failed: bool = False) -> None:
        self.text, self.failed = text, failed
        kind, tint = (
            ("pl-error", "var(--jp-error-color1, #c31)") if failed else ("pl-note", "inherit")
        )
        look = f"color:{tint};white-space:pre-wrap;line-height:1.4;overflow-wrap:anywhere"
        self.widget.value = (
            f'<div class="{kind}" role="status" style="{look}">{html.escape(text)}</div>'
        )

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show bad input as its message, and anything else with its traceback."""
        if self.failed:
            self.say("")
        try:
            yield
        except InputError as error:
            self.say(str(error), failed=True)
        except Exception:
            self.say(traceback.format_exc(limit=-3), failed=True)

    def guard(self, action: Callable[[], object]) -> Callable[..., None]:
        """`action` as a callback for `observe` or `on_click`, with its failures shown."""

        @wraps(action)
        def callback(*_event: object) -> None:
            with self.catching():
                action()

        return callback


def on_enter(field: ipywidgets.Text, callback: Callable[[], object]) -> None:
    """Call back when Enter is pressed in a text field, whether or not its text has changed."""
    field.on_msg(lambda _field, message, _buffers: message.get("event") == "submit" and callback())


class Picture:
    """A figure in a panel, which any thread may redraw."""

    def __init__(self, width: float = 7.2, height: float = 3.6) -> None:
        self.size = (width, height)
        self.figure = Figure()
        layout = {
            "width": f"{width * PIXELS_PER_INCH:.0f}px",
            "max_width": "100%",
            "object_fit": "contain",
        }
        self.widget = ipywidgets.Image(format="png", layout=layout | {"display": "none"}).add_class(
            "pl-picture"
        )

    @contextmanager
    def drawing(self) -> Iterator[Axes]:
        """Fresh axes. What was drawn on them is shown when the block ends."""
        with _DRAWING:
            figure = Figure(figsize=self.size, layout="constrained")
            yield figure.subplots()
            image = io.BytesIO()
            figure.savefig(image, format="png", dpi=PIXELS_PER_INCH * SHARPNESS)
        self.figure, self.widget.value, self.widget.layout.display = figure, image.getvalue(), None


class Background:
    """Runs jobs off the kernel's main thread, so that Stop works. A newer job stops the older one."""

    def __init__(self, status: Status) -> None:
        self._status = status
        self._stop = WidgetStop()
        self._thread: threading.Thread | None = None

    def start(self, job: Callable[[threading.Event], Any]) -> None:
        """Run `job(stop)` once the job before it has ended, unless a newer one comes first."""
        self._stop.set()
        self._stop = stop = WidgetStop()
        earlier = [self._thread] if self._thread else []

        def run() -> None:
            if earlier:
                earlier.pop().join()  # popped, so that finished threads are not kept in a chain
            if stop is self._stop:
                with self._status.catching(), suppress(Interrupted):
                    job(stop)

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        """Block until no job is left."""
        while (thread := self._thread) and thread.is_alive():
            thread.join()
