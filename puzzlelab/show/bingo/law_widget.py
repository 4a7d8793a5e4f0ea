"""Sliders for the exact law."""

import ipywidgets

from puzzlelab import bingo
from puzzlelab.lab.units import count_text
from puzzlelab.show.controls import slider
from puzzlelab.show.lab.attempts_figure import attempts
from puzzlelab.show.panel import Panel
from puzzlelab.show.picture import Picture

NO_LIMIT = "no limit"


class _LawExplorer(Panel):
    def __init__(self) -> None:
        super().__init__("pl-bingo-explorer")
        self.sliders = sliders = [
            slider("Rows", range(1, 9), 3),
            slider("Columns", range(2, 21), 9),
            slider("Per row", range(1, 11), 5),
            slider("Retries", [*range(1, 11), 15, 20, 50, 100, NO_LIMIT], 5),
        ]
        self.picture = Picture()
        self.arrange(sliders[:2], sliders[2:], self.status.widget, self.picture.widget)
        self.follow(sliders, self._draw)

    def _draw(self) -> None:
        *sizes, retries = (each.value for each in self.sliders)
        with self.picture.drawing() as ax:
            shape = bingo.Shape(*map(int, sizes))
            law = bingo.retry_law(None if retries == NO_LIMIT else int(retries), shape)
            attempts(law, ax=ax)
        worst = round(law.expected_worst(1000))
        self.status.say(
            f"{law}. Rows drawn: {round(float(law.mean_draws), 2):,.7g}.\n"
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
