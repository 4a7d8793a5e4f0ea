"""What the editor and the viewer share: the JavaScript in `front/`, and the way to talk to it."""

import re
import threading
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from puzzlelab.show.panel import Status
from puzzlelab.tetromino.programs.svg import PIECE_COLOURS
from puzzlelab.tetromino.rules import MIRRORED, PIECES, ROTATIONS

FRONT = Path(__file__).with_name("front")
IMPORT = re.compile(r'(?m)^import .* from "(\..*)";$')
PIECE_LOOKS = {
    piece: {
        "colour": PIECE_COLOURS[piece],
        "picture": ROTATIONS[piece][0],
        "mirror": MIRRORED[piece],
    }
    for piece in PIECES
}


def bundle(entry: str) -> str:
    """A script after all that it imports: anywidget loads from memory, and can import no files."""
    scripts: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in scripts:
            script = path.read_text("utf-8")
            for name in IMPORT.findall(script):
                add((path.parent / name).resolve())
            scripts[path] = IMPORT.sub("", script)

    add(FRONT / entry)
    return "\n".join(scripts.values())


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
        self._status.widget.observe(lambda _change: self._publish_message(), "value")
        self.on_msg(lambda _widget, action, buffers: self._answer(*action, *buffers))

    def _act(self, action: str, *arguments: Any) -> None:
        raise NotImplementedError

    def _answer(self, *action: Any) -> None:
        with self._lock, self.hold_sync():
            self._acted += 1
            self._act(*action)

    def _publish_message(self) -> None:
        with self._lock:
            self._message = {"text": self._status.text, "failed": self._status.failed}
