"""A panel that solves a hand as it is typed."""

import re
import threading
from collections.abc import Iterable
from functools import partial

import ipywidgets

from puzzlelab import arithmetic
from puzzlelab.arithmetic.rules import MAX_CARDS, MAX_NUMBERS, MAX_VALUE, whole_numbers
from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.show.keys import Keys
from puzzlelab.show.panel import Background, Status

PATIENCE_SECONDS = 0.2  # a quicker answer replaces the old one with no flicker between them
_GOALS = (("The bonus first", "bonus"), ("The most cards first", "cards"))


def typed_numbers(name: str, text: str) -> list[int]:
    """The whole numbers in `text`, between commas, semicolons or spaces. A pasted list may keep its brackets."""
    runs = re.findall(r"[^\s;，、\[\]()]+", text)
    words = [word for run in runs for word in _between_commas(name, run.strip(","))]
    for word in words:
        if re.fullmatch(r"0\d\d", word):
            raise InputError(
                f"{name}: is {word!r} the end of a larger number? Write it in one piece"
            )
        if not word.isdecimal() or len(word) > len(str(MAX_VALUE)):
            raise InputError(
                f"{name}: {checks.brief(word)} is not a whole number from 0 to {MAX_VALUE:,}"
            )
    return [int(word) for word in words]


def _between_commas(name: str, run: str) -> list[str]:
    """A comma may also mark thousands: surely in 1,000, and perhaps in 25,100."""
    parts = [part for part in run.split(",") if part]
    if re.fullmatch(r"[1-9]\d{0,2}(,0\d\d)+", run):
        return ["".join(parts)]
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", run):
        choices = " or ".join(checks.brief(gap.join(parts)) for gap in ("", " "))
        raise InputError(f"{name}: is {checks.brief(run)} one number? Write {choices}")
    return parts


class _Solver(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, numbers: str, cards: str) -> None:
        # Each game keeps what was typed for it.
        self.typed = {
            "Calculords": (numbers, cards),
            "Countdown": ("25 100 9 6 2 5", "602"),
            "24": ("3 3 8 8", "24"),
        }
        self.game = ipywidgets.Dropdown(options=list(self.typed), description="Game")
        self.goal = ipywidgets.Dropdown(options=_GOALS, description="Goal")
        wide = {"width": "604px", "max_width": "98%"}
        self.numbers = ipywidgets.Text(
            numbers, description="Numbers", placeholder="such as 3 4 6", layout=wide
        )
        self.wanted = ipywidgets.Text(
            cards, description="Cards", placeholder="such as 42", layout=wide
        )
        self.status, self.answer = Status(), ipywidgets.HTML()
        self.background = Background(self.status)
        choices = ipywidgets.HBox([self.game, self.goal], layout={"flex_flow": "row wrap"})
        super().__init__(
            [choices, self.numbers, self.wanted, self.status.widget, self.answer, Keys()]
        )
        self.add_class("pl-arithmetic")
        self.game.observe(lambda change: self._change_game(change.old), "value")
        for control in (self.goal, self.numbers, self.wanted):
            control.observe(lambda _: self._update(), "value")
        self._update()

    def _change_game(self, old: str) -> None:
        self.typed[old] = self.numbers.value, self.wanted.value
        self.numbers.value, self.wanted.value = self.typed[self.game.value]
        calculords = self.game.value == "Calculords"
        self.wanted.description, self.goal.layout.display = (
            ("Cards", None) if calculords else ("Target", "none")
        )
        self._update()

    def _update(self) -> None:
        question = self.game.value, self.goal.value, self.numbers.value, self.wanted.value
        self.background.start(partial(self._answer, *question))

    def _answer(
        self, game: str, goal: str, numbers: str, wanted: str, stop: threading.Event
    ) -> None:
        shown, waiting = (
            "",
            threading.Timer(
                PATIENCE_SECONDS, self._show, ("", "Searching… Type on to start afresh.")
            ),
        )
        waiting.start()
        try:
            hand, costs = (
                typed_numbers("Numbers", numbers),
                typed_numbers(self.wanted.description, wanted),
            )
            if not hand or not costs:
                shown = "Type the numbers and what they should make, with commas or spaces between."
            elif game == "Calculords":
                shown = arithmetic.solve(hand, costs, goal=goal, stop=stop)._repr_html_()
            elif len(costs) > 1:
                raise InputError(f"{game} has one target, not {len(costs)}")
            else:
                shown = arithmetic.reach(
                    hand, costs[0], rules=game.lower(), stop=stop
                )._repr_html_()
        finally:
            waiting.cancel()
            waiting.join()
            self._show(shown, "")

    def _show(self, answer: str, note: str) -> None:
        self.answer.value = answer
        self.status.say(note)


def solver(
    numbers: Iterable[int] = (3, 4, 6, 7, 5, 7, 3), cards: Iterable[int] = (12, 42, 20)
) -> ipywidgets.VBox:
    """Type a hand of Calculords, Countdown or 24, and see the best play as you type."""
    hand, costs = (
        whole_numbers("numbers", numbers, MAX_NUMBERS),
        whole_numbers("cards", cards, MAX_CARDS),
    )
    return _Solver(" ".join(map(str, hand)), " ".join(map(str, costs)))
