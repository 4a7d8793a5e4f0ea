"""Which key presses in a panel are its own, and which are JupyterLab's."""

import re
from pathlib import Path

import anywidget


def bundle(render: str, *scripts: Path) -> str:
    """`keys.js` and the scripts as one module, since anywidget can import no files."""
    texts = (path.read_text("utf-8") for path in (Path(__file__).with_name("keys.js"), *scripts))
    joined = re.sub(r"(?m)^import .*", "", "\n".join(texts))
    return f"{joined}export default {{ render: {render} }};"


class Keys(anywidget.AnyWidget):
    """An invisible child for a box, whose keys are then no longer commands on the notebook's cell.

    Without it, X on a button cuts the cell, and 2 in a dropdown turns it into a heading.
    """

    _esm = bundle("({ el }) => guardKeys(() => el.parentElement)")

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})
