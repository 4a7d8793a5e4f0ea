"""Sliders for the exact law."""

import ipywidgets

from puzzlelab import bingo
from puzzlelab.errors import InputError
from puzzlelab.lab.units import count_text
from puzzlelab.show.bingo import figures
from puzzlelab.show.panel import Background, Picture, Status

RETRY_LIMITS = [
    *((str(limit), limit) for limit in (*range(1, 11), 15, 20, 50, 100)),
    ("no limit", 0),
]


def _with_value(slider: ipywidgets.Widget, shown: str = "value") -> ipywidgets.HBox:
    """A slider's own readout can be typed in, and after Tab it shows a number that is not used."""
    slider.readout = False
    value = ipywidgets.Label(layout={"width": "4em"})
    ipywidgets.dlink((slider, shown), (value, "value"), str)
    return ipywidgets.HBox([slider, value])


class _Explorer(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self) -> None:
        self.rows = ipywidgets.IntSlider(3, 1, 8, description="Rows")
        self.columns = ipywidgets.IntSlider(9, 2, 20, description="Columns")
        self.per_row = ipywidgets.IntSlider(5, 1, 10, description="Per row")
        self.retries = ipywidgets.SelectionSlider(
            options=RETRY_LIMITS, value=5, description="Retries"
        )
        self.status, self.picture = Status(), Picture()
        self.background = Background(self.status)
        self.picture.widget.layout.margin = "0"  # or a narrow panel scrolls sideways
        pairs = [
            (_with_value(self.rows), _with_value(self.columns)),
            (_with_value(self.per_row), _with_value(self.retries, "label")),
        ]
        lines = [ipywidgets.HBox(pair, layout={"flex_flow": "row wrap"}) for pair in pairs]
        super().__init__([*lines, self.status.widget, self.picture.widget])
        for slider in (self.rows, self.columns, self.per_row, self.retries):
            # In the background, so that a drag skips the values that it has already passed.
            slider.observe(lambda _: self.background.start(lambda _: self._draw()), "value")
        self.status.guard(self._draw)()

    def _draw(self) -> None:
        try:
            shape = bingo.Shape(self.rows.value, self.columns.value, self.per_row.value)
            law = bingo.retry_law(self.retries.value or None, shape)
        except InputError:
            self.picture.widget.layout.display = "none"  # it shows some other shape
            raise
        with self.picture.drawing() as ax:
            figures.attempts(law, ax=ax)
        worst = round(law.expected_worst(1000))
        self.status.say(
            f"{law}, and {round(float(law.mean_draws), 2):,.7g} rows drawn.\n"
            f"Expected worst of 1,000 cards: {count_text(worst, 'attempt')}. "
            f"Bias from uniform layouts: {law.bias:.3f}."
        )


def law_explorer() -> ipywidgets.VBox:
    """Sliders for the shape and the retry limit, over the exact distribution of attempts."""
    return _Explorer().add_class("pl-bingo-explorer")
