"""Sliders for the exact law."""

import ipywidgets

from puzzlelab import bingo
from puzzlelab.lab.units import count_text
from puzzlelab.show.lab.attempts_figure import attempts
from puzzlelab.show.panel import Panel, on_change, with_readout
from puzzlelab.show.picture import Picture

RETRY_LIMITS = {str(limit): limit for limit in (*range(1, 11), 15, 20, 50, 100)} | {"no limit": 0}


class _LawExplorer(Panel):
    def __init__(self) -> None:
        super().__init__("pl-bingo-explorer")
        self.rows = ipywidgets.IntSlider(3, 1, 8, description="Rows")
        self.columns = ipywidgets.IntSlider(9, 2, 20, description="Columns")
        self.per_row = ipywidgets.IntSlider(5, 1, 10, description="Per row")
        self.retries = ipywidgets.SelectionSlider(
            options=RETRY_LIMITS, value=5, description="Retries"
        )
        self.picture = Picture()
        self.arrange(
            [with_readout(self.rows), with_readout(self.columns)],
            [with_readout(self.per_row), with_readout(self.retries, "label")],
            self.status.widget,
            self.picture.widget,
        )
        on_change([self.rows, self.columns, self.per_row, self.retries], self._redraw)
        with self.status.catching():
            self._draw()

    def _redraw(self, _event: object) -> None:
        """In the background, so that a drag skips the values that it has already passed."""
        self.background.start(lambda _stop: self._draw())

    def _draw(self) -> None:
        with self.picture.hidden_on_failure():
            shape = bingo.Shape(self.rows.value, self.columns.value, self.per_row.value)
            law = bingo.retry_law(self.retries.value or None, shape)
        with self.picture.drawing() as ax:
            attempts(law, ax=ax)
        worst = round(law.expected_worst(1000))
        self.status.say(
            f"{law}, and {round(float(law.mean_draws), 2):,.7g} rows drawn.\n"
            f"Expected worst of 1,000 cards: {count_text(worst, 'attempt')}. "
            f"Bias from uniform layouts: {law.bias:.3f}."
        )


def law_explorer() -> ipywidgets.VBox:
    """Sliders for the shape and the retry limit, over the exact distribution of attempts.

    Returns:
        The panel. End a notebook's cell with it to show it.

    Example:
        >>> from puzzlelab import show
        >>> panel = show.bingo.law_explorer()
    """
    return _LawExplorer()
