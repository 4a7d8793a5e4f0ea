"""Controls whose changes reach the kernel in the order in which the user made them.

While a cell runs, the browser holds back the changes of ipywidgets' own controls, but not a click,
which then acts on old settings. These send messages, which keep their order.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from puzzlelab.show.keys import bundle

WIDE = {"width": "604px", "max_width": "calc(100% - 4px)"}  # the layout of two fields in one


class Field(anywidget.AnyWidget):
    """A labelled line of text. A `live` one sends every key, and any other when it is left."""

    _esm = bundle("render", Path(__file__).with_name("controls.js"))
    _css = Path(__file__).with_name("controls.css")
    kind: Any = traitlets.Unicode("text").tag(sync=True)  # "menu", or an HTML input's type
    value: Any = traitlets.Any().tag(sync=True)
    options: Any = traitlets.List().tag(sync=True)
    description: Any = traitlets.Unicode().tag(sync=True)
    placeholder: Any = traitlets.Unicode().tag(sync=True)
    live: Any = traitlets.Bool().tag(sync=True)
    answered: Any = traitlets.Float().tag(sync=True)  # the ticket of the latest message

    def __init__(
        self,
        description: str,
        value: str | bool | None = "",
        *,
        on_enter: Callable[[], object] | None = None,
        **traits: Any,
    ) -> None:
        super().__init__(description=description, value=value, **traits)
        self._on_enter = on_enter
        self.on_msg(lambda _field, message, _buffers: self._receive(*message))

    def _receive(self, value: str | bool, enter: bool, ticket: float) -> None:
        if not self.options or value in self.options:  # which may have changed since
            self.value = value
        self.answered = ticket
        if enter and self._on_enter:
            self._on_enter()


def menu(
    description: str, options: Iterable[object], value: object = None, kind: str = "menu"
) -> Field:
    """A choice, by default of the first option. Its value is the chosen one as text."""
    names = list(map(str, options))
    return Field(description, str(value or names[0]), kind=kind, options=names, live=True)


slider = partial(menu, kind="range")


def checkbox(description: str, value: bool = False) -> Field:
    """A box to tick."""
    return Field(description, value, kind="checkbox")


class Upload(anywidget.AnyWidget):
    """A button that asks for files, and calls `take` with the name and the bytes of each."""

    _esm = Path(__file__).with_name("upload.js")
    description: Any = traitlets.Unicode().tag(sync=True)

    def __init__(self, description: str, take: Callable[[str, bytes], object]) -> None:
        super().__init__(description=description)
        self.on_msg(lambda _button, name, buffers: take(name, b"".join(buffers)))
