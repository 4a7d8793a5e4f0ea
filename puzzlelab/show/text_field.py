"""A text field whose text reaches the kernel before whatever the user does next."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

WIDE = {"width": "604px", "max_width": "calc(100% - 4px)"}  # the layout of two fields in one


class Field(anywidget.AnyWidget):
    """A labelled line of text, in place of `ipywidgets.Text`.

    The browser holds back a widget's changes while the kernel is busy with an earlier one, but not
    Enter or a click, which then act on old text. This field sends its text as messages, which keep
    their order. A `live` field sends every key, and any other sends on Enter and when it is left.
    """

    _esm = Path(__file__).with_name("text_field.js")
    value: Any = traitlets.Unicode().tag(sync=True, echo_update=False)  # an echo undoes later keys
    description: Any = traitlets.Unicode().tag(sync=True)
    description_width: Any = traitlets.Unicode().tag(sync=True)
    placeholder: Any = traitlets.Unicode().tag(sync=True)
    input_type: Any = traitlets.Unicode("text").tag(sync=True)
    live: Any = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        description: str,
        value: str = "",
        *,
        on_enter: Callable[[], object] | None = None,
        **traits: Any,
    ) -> None:
        super().__init__(description=description, value=value, **traits)
        self._on_enter = on_enter
        self.on_msg(self._receive)

    def _receive(self, _field: object, message: dict[str, Any], _buffers: object) -> None:
        self.set_state({"value": message["text"]})
        if message["enter"] and self._on_enter:
            self._on_enter()
