from dataclasses import replace

import pytest

from puzzlelab import InputError
from puzzlelab.tetromino import Pattern, Program, diff
from tests.tetromino.samples import MEDIUM, STARTER, generators, random_pattern, random_program


def test_a_program_is_a_sequence():
    assert (STARTER[3], STARTER[-1]) == (STARTER.patterns[3], STARTER.patterns[-1])
    assert STARTER[:5] + STARTER[5:] == STARTER == list(STARTER[:5]) + STARTER[5:]
    assert (STARTER[::2] + STARTER.patterns[1:2]).patterns == (*STARTER.patterns[::2], STARTER[1])
    assert STARTER.index(STARTER[7]) == 7
    assert STARTER[:1][0].comment == "down into a well"
    with pytest.raises(IndexError):
        STARTER[24]
    for other in ("T ooo/#o#", STARTER[0], [3], [STARTER[0]] * 2000):
        with pytest.raises(InputError):
            STARTER + other


def test_each_kind_of_change_is_named():
    edited = list(STARTER)
    edited[11] = replace(edited[11], off=False)
    edited[13] = replace(edited[13], picture="?o/oo/o#/#?")
    edited.insert(9, edited.pop(5))
    edited[1] = replace(edited[1], comment="no change")
    changes = diff(STARTER, Program([*edited[1:], Pattern("L", "ooo/o??")]))
    assert [(change.kind, change.old, change.new, change.text) for change in changes] == [
        ("removed", 0, None, "removed I 1"),
        ("moved", 5, 8, "moved T 1 to 5"),
        ("changed", 11, 10, "changed S 2, no longer off"),
        ("changed", 13, 12, "changed Z 2"),
        ("added", None, 23, "added L 6"),
    ]
    assert changes.summary == "1 added, 1 removed, 2 changed, 1 moved"
    assert changes._repr_html_().count("<svg") == 7


def test_the_order_between_pieces_is_no_change():
    shuffled = Program(sorted(MEDIUM, key=lambda pattern: pattern.piece))
    assert repr(diff(MEDIUM, shuffled)) == "no pattern differs"


def test_the_changes_account_for_the_whole_difference():
    for rng in generators(100):
        a = random_program(rng)
        kept = [pattern for pattern in a if rng.random() < 0.9]
        for extra in [random_pattern(rng), *rng.sample(kept, min(len(kept), 3))]:
            kept.insert(rng.randint(0, len(kept)), replace(extra, off=rng.random() < 0.3))
        b = Program(kept)
        changes = diff(a, b)
        rests = []
        for program, named in (
            (a, [(change.old, change.before) for change in changes if change.before]),
            (b, [(change.new, change.after) for change in changes if change.after]),
        ):
            assert all(program[at] == pattern for at, pattern in named)
            assert len(dict(named)) == len(named)
            rests.append(Program(p for at, p in enumerate(program) if at not in dict(named)))
        assert rests[0] == rests[1]


def test_a_pattern_that_keeps_its_number_is_not_said_to_move_to_it():
    three = STARTER.for_piece("T")[:3]
    texts = [change.text for change in diff(Program(three), Program(three[::-1]))]
    assert texts == ["moved T 3 to 1", "moved T 2 past its neighbours"]
