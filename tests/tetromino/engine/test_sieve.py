"""The sieve must pass every pattern that matches, and should pass few others."""

import random

import pytest

from puzzlelab import tetromino
from puzzlelab.lab.jit.simd import LANES, bit_lengths, splat
from puzzlelab.tetromino import Pattern, Program, Rules, reference
from puzzlelab.tetromino.engine.bitboard import columns_of
from puzzlelab.tetromino.engine.sieve import SIEVE_BITS, note_slopes, sieves_of, sift
from puzzlelab.tetromino.programs.pattern import picture_of
from puzzlelab.tetromino.rules import PIECES, cells_of, corner, field_of
from tests.tetromino import samples


def traced(rng, piece, filled, rules):
    """A pattern copied from around a resting place, walls and all, at times with a wrong cell."""
    place = rng.choice(reference.options(piece, filled, rules))
    left, bottom = corner(place)
    cells = {}
    for _ in range(rng.choice([3, 8, 20])):
        x, y = left + rng.randint(-2, 4), bottom + rng.randint(-4, 4)
        if -1 <= x <= rules.width and y >= -1:
            is_filled = (x, y) in filled or x in (-1, rules.width) or y == -1
            cells[x, y] = "#" if is_filled != (rng.random() < 0.05) else "."
    picture = picture_of(cells | dict.fromkeys(place, "o"))
    return Pattern(piece, picture, nowalls=rng.random() < 0.2)


@pytest.mark.parametrize("width", range(4, LANES + 1))
def test_close_fitting_patterns_equal_the_reference_on_every_field_size(width):
    rng = random.Random(width)
    for height in range(4, 25):
        rules, piece = Rules(width=width, height=height), rng.choice(PIECES)
        filled = samples.random_cells(rng, rules)
        program = Program(traced(rng, piece, filled, rules) for _ in range(3))
        found = tetromino.placements(program, field_of(filled, rules), piece, rules=rules)
        assert found == reference.placements(program, filled, piece, rules)


@pytest.mark.parametrize("miss", ["O #oo#/#oo#", "O ..../..../#oo#/#oo#"], ids=["short", "long"])
def test_a_pattern_is_found_at_any_place_in_a_long_program(miss):
    for before in range(2 * SIEVE_BITS + 2):
        lines = ["I oooo", *[miss] * before, "O oo/oo/##/.#", "O oo/oo"]
        found = tetromino.placements(
            Program.parse("\n".join(lines)), ["....##....", ".....#...."], "O"
        )
        assert found == [{(4, 2), (5, 2), (4, 3), (5, 3)}]


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("O oo/oo/##", True),
        ("O oo/oo/#.", True),  # a "." may be a hole, so it says nothing of the surface
        ("S ?oo/oo#/##?", False),  # no step up follows a flat
        ("Z oo?/#oo/?##", True),
        ("I #o#/?o?/?o?/?o?", False),  # no well
        ("I o#/o?/o?/o?", True),  # the wall
        ("I o#/o?/o?/o? nowalls", False),
        ("I .oooo.", False),  # wider than the field
    ],
)
def test_the_surface_rules_patterns_out(line, passes):
    room = splat(0)
    note_slopes(bit_lengths(columns_of(cells_of(["##..."], "#"))), room)
    sieves = sieves_of({5: Program.parse(line).patterns[0]}, 1)
    assert sift(sieves, 0, 5, room) == passes << 5
