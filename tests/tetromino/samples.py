"""Random rules, fields and programs, and the stored cases."""

import json
import random
from pathlib import Path

from puzzlelab import tetromino
from puzzlelab.tetromino import Pattern, Program, Rules, reference
from puzzlelab.tetromino.engine.bounds import ONLY_COSTS
from puzzlelab.tetromino.players import FEATURES
from puzzlelab.tetromino.programs.pattern import picture_of
from puzzlelab.tetromino.rules import ENDINGS, PIECES, SHAPES, field_of
from tests.effort import cases

CASES = Path(__file__).parent / "cases"
POSITIONS = json.loads((CASES / "tetromino-positions.json").read_text())
LOWEST = tetromino.load(CASES / "program-lowest.txt")
STARTER, MEDIUM, STRONG = map(tetromino.load, ("starter", "medium", "strong"))
ONLY_O = Rules(width=4, pieces="O")
IMMORTAL = Program.parse("O #oo/#oo")


def generators(count):
    return map(random.Random, range(cases(count)))


def random_rules(rng):
    return Rules(
        width=rng.choice([4, 5, 10, 15, 16, rng.randint(4, 16)]),
        height=rng.choice([4, 20, 24, rng.randint(4, 24)]),
        pieces=rng.choice([PIECES, rng.sample(PIECES, rng.randint(1, 7))]),
        ending=rng.choice(ENDINGS),
    )


def random_cells(rng, rules):
    """A rough surface with holes under it, and no full row."""
    level = rng.randint(0, rules.height)
    roughness = rng.choice([0, 1, 2, 9])
    density = rng.choice([0.6, 0.9, 1])
    tops = [
        min(level + rng.randint(-roughness, roughness), rules.height) for _ in range(rules.width)
    ]
    cells = frozenset(
        (x, y) for x, top in enumerate(tops) for y in range(top) if rng.random() < density
    )
    gap = rng.randrange(rules.width)
    return cells - {(gap, y) for y in reference.full_rows(cells, rules)}


def random_field(rng, rules):
    return field_of(random_cells(rng, rules), rules)


def random_pattern(rng):
    shape, reach = rng.choice(SHAPES), rng.choice([1, 1, 2, 3])
    left, bottom = rng.choice([(-reach, -reach), (-reach, -reach), (-6, -6), (0, 0)])
    span = 4 + 2 * reach if left == -reach else 10
    cells = {
        (left + rng.randrange(span), bottom + rng.randrange(span)): rng.choice("#.")
        for _ in range(rng.choice([0, 1, 2, 3, 6]))
    }
    picture = picture_of(cells | dict.fromkeys(shape.cells, "o"))
    chances = {"nowalls": 0.3, "nofloor": 0.3, "off": 0.1}
    return Pattern(shape.piece, picture, **{flag: rng.random() < chances[flag] for flag in chances})


def random_program(rng):
    return Program(random_pattern(rng) for _ in range(rng.choice([0, 10, 40, 40])))


def random_heuristic(rng):
    own = [rng.randint(-3, 3) for _ in range(rng.choice([9, 10, 14]))]
    # The search leaves placements out only where these four are costs.
    bounded = {
        name: rng.choice([0, 1, 4, rng.random()])
        * (-1 if name in ONLY_COSTS else rng.choice([-1, 1]))
        for name in FEATURES
    }
    return tetromino.heuristic(rng.choice(["dellacherie", "dt20", own, bounded, bounded]))
