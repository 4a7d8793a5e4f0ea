"""What the editor and the viewer share: the JavaScript in `front/`, and the way to talk to it."""

import threading
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from puzzlelab.show.panel import Status
from puzzlelab.tetromino.programs.svg import PIECE_COLOURS
from puzzlelab.tetromino.rules import PIECES, ROTATIONS

FRONT = Path(__file__).with_name("front")
SCRIPTS = sorted(FRONT.glob("*.js"))
PIECE_LOOKS = {
    piece: {"colour": PIECE_COLOURS[piece], "picture": ROTATIONS[piece][0]} for piece in PIECES
}


class FrontEnd(anywidget.AnyWidget):
    """A widget that is sent actions, and publishes its state. `front/app.js` is the other side."""

    _css = (FRONT / "style.css").read_text("utf-8")
    _acted = traitlets.Int().tag(sync=True)  # how many actions have been answered
    _constants = traitlets.Dict().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)
    _message = traitlets.Dict().tag(sync=True)

    def __init__(self, constants: dict[str, Any]) -> None:
        super().__init__(_constants=constants | {"pieces": PIECE_LOOKS})
        self._lock = threading.RLock()
        self._status = Status()
        self._status.widget.observe(self._publish_message, "value")
        self.on_msg(self._answer)

    def close(self) -> None:
        """Remove the widget."""
        line = self._status.widget
        for part in (line, line.layout, line.style, self.layout):  # ipywidgets keeps what is open
            part.close()
        super().close()

    def _act(self, action: list[Any]) -> None:
        raise NotImplementedError

    def _answer(self, _widget: object, action: list[Any], buffers: list[Any]) -> None:
        with self._lock, self.hold_sync():
            self._acted += 1
            self._act(action + buffers)

    def _publish_message(self, _change: object) -> None:
        with self._lock:
            self._message = {"text": self._status.text, "failed": self._status.failed}
