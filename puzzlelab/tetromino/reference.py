"""The game in plain Python, cell by cell. The kernels are tested against it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.tetromino.players import (
    FEATURES,
    NINE,
    After,
    Evaluator,
    Player,
    Weighted,
    with_next_piece,
)
from puzzlelab.tetromino.programs.pattern import FILLED, PIECE, Pattern, piece_cells
from puzzlelab.tetromino.programs.program import Program, numbers_in_use
from puzzlelab.tetromino.rules import (
    FALLBACK_X,
    SHAPES,
    Cell,
    Cells,
    Rules,
    corner,
    field_array,
    field_of,
    moved,
)

MOVE_FEATURES = ("landing_height", "eroded_cells", "lines")  # the others are the board's


class Outcome(NamedTuple):
    filled: Cells
    lines: int
    lost: bool


def fits(pattern: Pattern, filled: Cells, place: Cell, rules: Rules) -> bool:
    """With the piece's corner at `place`, is every "#" filled, and every "." and "o" empty?"""
    for (right, up), kind in pattern.cells.items():
        x, y = place[0] + right, place[1] + up
        in_wall = x in (-1, rules.width)
        if not -1 <= x <= rules.width or y < -1 or (in_wall and pattern.nowalls):
            return False
        if y == -1 and pattern.nofloor:
            return False
        if y >= rules.height and kind != PIECE:
            return False
        if (in_wall or y == -1 or (x, y) in filled) != (kind == FILLED):
            return False
    return True


def obscured(cells: Cells, filled: Cells, rules: Rules) -> bool:
    return any((x, above) in filled for x, y in cells for above in range(y + 1, rules.height))


def sticks_out(cells: Cells, rules: Rules) -> bool:
    return any(y >= rules.height for _, y in cells)


def regions(pattern: Pattern, filled: Cells, rules: Rules) -> Iterator[Cells]:
    """The piece's cells wherever the picture fits, lowest first and then from the left."""
    for y in range(rules.height):
        for x in range(rules.width):
            if fits(pattern, filled, (x, y), rules):
                yield moved(piece_cells(pattern), x, y)


def lowest_matches(pattern: Pattern, filled: Cells, rules: Rules) -> list[Cells]:
    matches: list[Cells] = []
    for cells in regions(pattern, filled, rules):
        if matches and corner(cells)[1] > corner(matches[0])[1]:
            break
        if not obscured(cells, filled, rules) and not sticks_out(cells, rules):
            matches.append(cells)
    return matches


def drop(cells: Cells, filled: Cells, rules: Rules) -> Cells:
    """Where the cells come to rest when they fall from above the field."""
    cells = moved(cells, 0, rules.height - corner(cells)[1])
    while corner(cells)[1] > 0 and not moved(cells, 0, -1) & filled:
        cells = moved(cells, 0, -1)
    return cells


def options(piece: str, filled: Cells, rules: Rules) -> list[Cells]:
    """Every resting place: by rotation, and then from the left."""
    shapes = [shape for shape in SHAPES if shape.piece == piece]
    return [
        drop(moved(s.cells, x, 0), filled, rules)
        for s in shapes
        for x in range(rules.width - s.width + 1)
    ]


def full_rows(filled: Cells, rules: Rules) -> list[int]:
    return [y for y in range(rules.height) if all((x, y) in filled for x in range(rules.width))]


def settle(cells: Cells, filled: Cells, rules: Rules) -> Outcome:
    """The field once a piece has landed and the full rows have gone."""
    if sticks_out(cells, rules):
        return Outcome(filled | cells, 0, True)
    full = full_rows(filled | cells, rules)
    after = frozenset(
        (x, y - sum(row < y for row in full)) for x, y in filled | cells if y not in full
    )
    reaches_top_row = any(y == rules.height - 1 for _, y in after)
    return Outcome(after, len(full), lost=reaches_top_row and rules.ending == "top-row")


def makes_hole(cells: Cells, filled: Cells) -> bool:
    return any(y > 0 and (x, y - 1) not in filled | cells for x, y in cells)


def decide(
    program: Program, filled: Cells, piece: str, rules: Rules
) -> tuple[int | None, list[Cells]]:
    """The number of the pattern that is used, if any, and the equally likely resting places."""
    for number in numbers_in_use(program, piece):
        if matches := lowest_matches(program.patterns[number], filled, rules):
            return number, [drop(cells, filled, rules) for cells in matches]
    return None, [options(piece, filled, rules)[FALLBACK_X[piece]]]


def column_heights(filled: Cells, rules: Rules) -> list[int]:
    return [max((y + 1 for at, y in filled if at == x), default=0) for x in range(rules.width)]


def features(cells: Cells, filled: Cells, rules: Rules) -> tuple[float, ...]:
    """What a heuristic sees of a placement, in the order of `players.FEATURES`."""
    after, lines, _ = settle(cells, filled, rules)
    after = frozenset((x, y) for x, y in after if y < rules.height)
    xs, ys = range(rules.width), range(rules.height)

    def solid(x: int, y: int) -> bool:
        return x not in xs or y < 0 or (x, y) in after

    def depth(x: int, y: int) -> int:
        return 0 if solid(x, y) else 1 + depth(x, y - 1)

    def shaft(x: int, y: int) -> set[Cell]:
        return {(x, y - down) for down in range(depth(x, y))}

    wells = [
        (x, y) for x in xs for y in ys if not solid(x, y) and solid(x - 1, y) and solid(x + 1, y)
    ]
    heights = column_heights(after, rules)
    holes = {(x, y) for x in xs for y in range(heights[x]) if not solid(x, y)}
    full = full_rows(filled | cells, rules)
    return (
        (min(y for _, y in cells) + max(y for _, y in cells)) / 2,
        lines * sum(y in full for _, y in cells),
        sum(solid(x - 1, y) != solid(x, y) for x in range(rules.width + 1) for y in ys),
        sum(solid(x, y - 1) != solid(x, y) for x in xs for y in range(rules.height + 1)),
        len(holes),
        sum(depth(*cell) for cell in wells),
        sum(any((x, below) in holes for below in range(y)) for x, y in after),
        len({y for _, y in holes}),
        len({right - left for left, right in pairwise(heights)} & {-2, -1, 0, 1, 2}),
        sum(depth(*cell) for cell in {cell for well in wells for cell in shaft(*well)}),
        sum(heights),
        lines,
        sum(abs(right - left) for left, right in pairwise(heights)),
        max(heights),
    )


def score(player: Weighted, moves: list[Cells], filled: Cells, rules: Rules) -> float:
    """The score of the board that these placements, one after another, leave."""
    seen = dict.fromkeys(FEATURES, 0.0)
    for cells in moves:
        for name, value in zip(FEATURES, features(cells, filled, rules), strict=True):
            seen[name] = seen[name] + value if name in MOVE_FEATURES else value
        filled = settle(cells, filled, rules).filled
    if isinstance(player, Evaluator):
        after = After(
            heights=np.array(column_heights(filled, rules)),
            lines=int(seen["lines"]),
            features=np.array(list(seen.values())[:NINE], np.float64),
            field=field_array(field_of(filled, rules), rules),
            cells=np.array(sorted(moves[0])),
        )
        return float(player.function(after, np.array(player.weights)))
    total = 0.0
    for weight, feature in zip(player.weights, seen.values(), strict=True):
        total += weight * feature  # not sum(), whose rounding differs between Pythons
    return total


def merit(
    player: Weighted, cells: Cells, filled: Cells, rules: Rules, next_piece: str | None
) -> tuple[int, float]:
    """How many of the known pieces survive after this placement, and the best score then."""
    after = settle(cells, filled, rules)
    if after.lost:
        return 0, 0.0
    seconds = options(next_piece, after.filled, rules) if next_piece else []
    safe = [second for second in seconds if not settle(second, after.filled, rules).lost]
    if safe:
        return 2, max(score(player, [cells, second], filled, rules) for second in safe)
    return 1, score(player, [cells], filled, rules)


def placements(
    player: Player, filled: Cells, piece: str, rules: Rules, next_piece: str | None = None
) -> list[Cells]:
    """The equally likely resting places of `piece`."""
    if isinstance(player, Program):
        return decide(player, filled, piece, rules)[1]
    places = options(piece, filled, rules)
    if isinstance(player, Weighted):
        return [max(places, key=lambda cells: merit(player, cells, filled, rules, next_piece))]
    assert callable(player), "write a strategy's twin as a function"
    return [with_next_piece(player)(field_of(filled, rules), piece, places, next_piece)]


def deal(rules: Rules, random: Stream) -> Iterator[tuple[str, int]]:
    """Each piece, by the high half of a draw, and the low half, which breaks its ties."""
    bag: list[str] = []
    while True:
        if not bag or rules.dealer == "independent":
            bag = list(rules.pieces)
        high, low = divmod(random.draw(), 2**32)
        yield bag.pop(high * len(bag) >> 32), low


def play(
    player: Player, rules: Rules, seed: int, game: int
) -> Iterator[tuple[str, Cells, Outcome]]:
    """The moves of one game."""
    outcome = Outcome(frozenset(), 0, False)
    for (piece, tie), (coming, _) in pairwise(deal(rules, Stream(seed, game))):
        places = placements(player, outcome.filled, piece, rules, coming if rules.preview else None)
        cells = places[tie * len(places) >> 32]
        outcome = settle(cells, outcome.filled, rules)
        yield piece, cells, outcome
        if outcome.lost:
            return
