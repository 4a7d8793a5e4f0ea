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
    """A turn of Calculords, as `solve` gives it.

    Args:
        moves: The (cost, expression) of each card played, dearest first.
        left_over: The numbers that were not used, sorted.

    Example:
        >>> from puzzlelab import arithmetic
        >>> play = arithmetic.solve([3, 4, 6, 50], cards=[42, 99])
        >>> play.moves[0].expression, play.left_over, play.score
        ('(4 + 3) * 6', (50,), (False, 1, 42))
        >>> play.steps
        ('4 + 3 = 7', '7 * 6 = 42', 'play 42')
    """

    moves: tuple[Move, ...]
    left_over: tuple[int, ...]

    @property
    def uses_all(self) -> bool:
        """Whether the play earns the bonus."""
        return not self.left_over

    @property
    def score(self) -> tuple[bool, int, int]:
        """The bonus, the number of cards and their total cost. Equally good plays score alike."""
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
        moves = (f"{cost} = {expression}" for cost, expression in self.moves)
        return "\n".join([self._summary(), *moves])

    def _repr_html_(self) -> str:
        made = [(str(cost), expression) for cost, expression in self.moves]
        return _table(self._summary(), "Card", made)


@dataclass(frozen=True)
class Reach:
    """The nearest that a hand comes to a target, as `reach` gives it.

    Args:
        target: What was asked for.
        value: What was made: an int, or a Fraction if it is not whole.
        expression: How, in Python's signs.
        used: The numbers in the expression, sorted.

    Example:
        >>> from puzzlelab import arithmetic
        >>> found = arithmetic.reach([2, 5, 100], 207)
        >>> found.value, found.used, found.steps
        (205, (2, 5, 100), ('100 * 2 = 200', '200 + 5 = 205'))
    """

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
        how_near = f"{miss} away from" if miss else "Exactly"
        return f"{how_near} {self.target}, with {count_text(len(self.used), 'number')}."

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
    table = f'<table style="margin-left:0"><thead>{head}</thead><tbody>{rows}</tbody></table>'
    return f'<div class="pl-play"><b>{html.escape(summary)}</b>{table if made else ""}</div>'
