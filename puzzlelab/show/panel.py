"""What every panel is made of: rows of controls, a status line, and work in the background."""

import html
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count

import ipywidgets

from puzzlelab.errors import InputError
from puzzlelab.lab.running.progress import Interrupted, WidgetStop
from puzzlelab.show.keys import Keys

Job = Callable[[threading.Event], object]


class Status:
    """A line of plain text in a panel. Jupyter hides a callback's exception, so it is shown here.

    It has the CSS class `pl-status`, and its text has `pl-error` while it shows a failure.
    """

    def __init__(self) -> None:
        self.widget = ipywidgets.HTML().add_class("pl-status")
        self.text = ""
        self.failed = False

    def say(self, text: str, *, failed: bool = False) -> None:
        """Replace the text."""
        self.text = text
        self.failed = failed
        kind = "pl-error" if failed else "pl-note"
        tint = "var(--jp-error-color1, #c31)" if failed else "inherit"
        look = f"color:{tint};white-space:pre-wrap;line-height:1.4;overflow-wrap:anywhere"
        escaped = html.escape(text)
        self.widget.value = f'<div class="{kind}" role="status" style="{look}">{escaped}</div>'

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

        def callback(*_event: object) -> None:
            with self.catching():
                action()

        return callback


class Background:
    """Runs jobs in turn, off the kernel's main thread, so that Stop works.

    A job is given the event that asks it to stop.
    """

    def __init__(self, status: Status) -> None:
        self._status = status
        self._stop = WidgetStop()  # of all the jobs since the last `stop`
        self._newest: threading.Thread | None = None
        self._wanted: Job | None = None
        self._lock = threading.Lock()

    def start(self, job: Job) -> None:
        """Stop the older jobs, and then run this one, unless a newer one has come by then."""

        def run_if_newest(stop: threading.Event) -> None:
            if run_if_newest is self._wanted:
                with self._status.catching(), suppress(Interrupted):
                    job(stop)

        self._wanted = run_if_newest
        self.stop()
        self.enqueue(run_if_newest)

    def enqueue(self, job: Job) -> None:
        """Run a job after the older ones, and leave them be. It must show its own failures."""

        def run(older: threading.Thread | None, stop: threading.Event) -> None:
            if older:
                older.join()
            job(stop)

        with self._lock:
            thread = threading.Thread(target=run, args=[self._newest, self._stop], daemon=True)
            thread.start()
            self._newest = thread

    def stop(self) -> None:
        """Ask every job to stop."""
        with self._lock:
            self._stop.set()
            self._stop = WidgetStop()

    def wait(self) -> None:
        """Block until no job is left."""
        while self._newest and self._newest.is_alive():
            self._newest.join()


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """A column of controls whose keys are its own, and not commands on the notebook's cell.

    A subclass makes its controls, and places them with `arrange`, together with `status.widget`
    and, if its `background` jobs are long, the button `stop`.
    """

    def __init__(self, css_class: str) -> None:
        super().__init__()
        self.add_class(css_class)
        self.status = Status()
        self.background = Background(self.status)
        # Always enabled: while a cell runs, the browser can't know that there is a job to stop.
        self.stop = button("Stop", lambda _: self.background.stop())

    def arrange(self, *lines: ipywidgets.Widget | list[ipywidgets.Widget]) -> None:
        """Fill the panel, from the top down.

        Args:
            lines: Each is a widget, or a list of them for a row that wraps in a narrow window.
        """
        boxes = [row(*line) if isinstance(line, list) else line for line in lines]
        self.children = [*boxes, Keys()]

    def follow(self, controls: Iterable[ipywidgets.Widget], draw: Callable[[], object]) -> None:
        """Draw now, and in the background at each change, which skips values already passed.

        Args:
            controls: Those whose values the drawing depends on.
            draw: Reads them, and updates the panel.
        """
        on_change(controls, lambda _: self.background.start(lambda _stop: draw()))
        with self.status.catching():
            draw()


def row(*controls: ipywidgets.Widget) -> ipywidgets.HBox:
    """Controls side by side, which wrap in a narrow window."""
    return ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})


def button(
    label: str, callback: Callable[..., None], width: str | None = None
) -> ipywidgets.Button:
    """A button, wired to its callback."""
    made = ipywidgets.Button(description=label, layout={"width": width})
    made.on_click(callback)
    return made


def on_change(controls: Iterable[ipywidgets.Widget], callback: Callable[..., None]) -> None:
    """Call back whenever the value of one of these changes."""
    for control in controls:
        control.observe(callback, "value")


def set_visible(control: ipywidgets.Widget, visible: bool) -> None:
    """Show a control, or hide it and close the gap."""
    control.layout.display = None if visible else "none"


def free_name(stem: str, is_taken: Callable[[str], bool]) -> str:
    """The first of "stem", "stem-2", "stem-3" and so on that is not taken."""
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(name for name in chain([stem], numbered) if not is_taken(name))
