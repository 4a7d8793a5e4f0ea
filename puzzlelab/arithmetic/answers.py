"""What the solvers return, and how it reads."""

import html
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from puzzlelab.arithmetic.expressions import steps_of
from puzzlelab.lab.units import count_text

_SIGNS = str.maketrans("*-", "×−")


class Move(NamedTuple):
    """A card's cost, and the expression that makes it."""

    cost: int
    expression: str


@dataclass(frozen=True)
class Play:
    """The `moves` of a turn, dearest card first, and the numbers that are `left_over`."""

    moves: tuple[Move, ...]
    left_over: tuple[int, ...]

    @property
    def uses_all(self) -> bool:
        """Whether the play earns the bonus."""
        return not self.left_over

    @property
    def score(self) -> tuple[bool, int, int]:
        """The bonus, the number of cards and their total cost. Equally good plays have equal scores."""
        return self.uses_all, len(self.moves), sum(move.cost for move in self.moves)

    @property
    def steps(self) -> tuple[str, ...]:
        """What to tap, in order: "3 + 4 = 7", "7 * 6 = 42", "play 42", and so on."""
        return tuple(
            step
            for cost, expression in self.moves
            for step in (*steps_of(expression), f"play {cost}")
        )

    def _summary(self) -> str:
        if not self.moves:
            return "No card can be played."
        cards = count_text(len(self.moves), "card")
        if self.uses_all:
            return f"{cards}, with the bonus for using every number."
        return f"{cards}, no bonus. Left over: {', '.join(map(str, self.left_over))}."

    def __str__(self) -> str:
        return "\n".join(
            [self._summary(), *(f"{cost} = {expression}" for cost, expression in self.moves)]
        )

    def _repr_html_(self) -> str:
        return _table(
            self._summary(), "Card", [(str(cost), expression) for cost, expression in self.moves]
        )


@dataclass(frozen=True)
class Reach:
    """The `value` closest to the `target`, the `expression` that makes it, and the numbers `used`."""

    target: int
    value: int | Fraction
    expression: str
    used: tuple[int, ...]

    @property
    def steps(self) -> tuple[str, ...]:
        """The working, a line for each operation."""
        return steps_of(self.expression)

    def _summary(self) -> str:
        miss = abs(self.value - self.target)
        numbers = count_text(len(self.used), "number")
        return f"{f'{miss} away from' if miss else 'Exactly'} {self.target}, with {numbers}."

    def __str__(self) -> str:
        return f"{self._summary()}\n{self.value} = {self.expression}"

    def _repr_html_(self) -> str:
        return _table(self._summary(), "Value", [(str(self.value), self.expression)])


def _table(summary: str, heading: str, made: list[tuple[str, str]]) -> str:
    def row(tag: str, *cells: str) -> str:
        look = "text-align:left;padding:0.2em 1.5em 0.2em 0.5em"
        texts = (html.escape(cell.translate(_SIGNS).replace(" / ", " ÷ ")) for cell in cells)
        return "<tr>" + "".join(f'<{tag} style="{look}">{text}</{tag}>' for text in texts) + "</tr>"

    rows = "".join(
        row("td", value, text, ",\u2003".join(steps_of(text)) or "none needed")
        for value, text in made
    )
    head = row("th", heading, "Expression", "Steps")
    table = (
        f'<table style="margin-left:0"><thead>{head}</thead><tbody>{rows}</tbody></table>'
        if made
        else ""
    )
    return f'<div class="pl-play"><b>{html.escape(summary)}</b>{table}</div>'
