"""Which key presses in a panel are its own, and which are JupyterLab's."""

from pathlib import Path

import anywidget

KEYS_SCRIPT = Path(__file__).with_name("keys.js").read_text("utf-8")


class Keys(anywidget.AnyWidget):
    """An invisible child for a box, whose keys are then no longer commands on the notebook's cell.

    Without it, X on a button cuts the cell, and 2 in a dropdown turns it into a heading.
    """

    _esm = KEYS_SCRIPT + "export default { render: ({ el }) => guardKeys(() => el.parentElement) };"

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})
