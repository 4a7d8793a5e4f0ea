"""`outcomes`, against the cell-by-cell reference."""

import numpy as np
import pytest

from puzzlelab import InputError, tetromino
from puzzlelab.tetromino import Rules, reference
from puzzlelab.tetromino.rules import PIECES, field_of, filled_cells
from tests.tetromino import samples


def test_every_array_equals_the_reference():
    for rng in samples.generators(25):
        rules, piece = samples.random_rules(rng), rng.choice(PIECES)
        filled = samples.random_cells(rng, rules)
        found = tetromino.outcomes(field_of(filled, rules), piece, rules=rules)
        options = reference.options(piece, filled, rules)
        for cells, field, features, lines, lost, listed in zip(options, *found, strict=True):
            after = reference.settle(cells, filled, rules)
            assert set(map(tuple, listed.tolist())) == cells
            assert (lines, lost) == (after.lines, after.lost)
            assert filled_cells(field, rules) == {c for c in after.filled if c[1] < rules.height}
            assert tuple(features) == reference.features(cells, filled, rules)[:9]


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, np.ndarray.tolist, lambda a: a[-4:], lambda a: a.astype(np.float32)],
)
def test_a_field_is_taken_back_in_any_form(form):
    field = tetromino.outcomes(["##.#######"], "S").fields[3]
    text = field_of(filled_cells(field, Rules()), Rules())
    assert "#" in text[-1]
    given, expected = tetromino.outcomes(form(field), "T"), tetromino.outcomes(text, "T")
    assert all(map(np.array_equal, given, expected))
    assert tetromino.placements(samples.MEDIUM, form(field), "T") == tetromino.placements(
        samples.MEDIUM, text, "T"
    )


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (np.zeros((10, 20), bool), "row 1 must be 10"),
        (np.zeros((21, 10), bool), "21 rows"),
        (np.zeros((3, 20, 10), bool), "row 1 must be 10"),
        (np.zeros(10, bool), "row 1 must be 10"),
        (np.full((2, 10), 7), "True and False"),
    ],
)
def test_a_field_of_the_wrong_shape_is_refused(field, cause):
    with pytest.raises(InputError, match=cause):
        tetromino.outcomes(field, "T")
