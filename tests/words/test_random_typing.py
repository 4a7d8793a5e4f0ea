import threading
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, lab, words
from puzzlelab.words import random_typing, reference
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.rules import RANDOM_LENGTHS

FEW = [word for word in words.load("en") if len(word) <= 5][::20]


@given(
    st.integers(1, 40) | st.integers(249, 4000),
    st.integers(0, 2**63 - 1),
    st.integers(0, 99),
    st.booleans(),
)
def test_the_typing_kernel_matches_its_twin(letters, seed, chunk, poor):
    alphabet = Alphabet(map(chr, range(65, 65 + letters)))
    drawn = (20, seed, chunk, poor)
    typed = random_typing.random_strings(alphabet, *drawn)
    twin = alphabet.encode(reference.random_strings(alphabet.letters, RANDOM_LENGTHS, *drawn))
    assert (typed.codes.tolist(), typed.starts.tolist()) == tuple(part.tolist() for part in twin)


def test_monkeys_count_what_was_typed():
    held = ["abab", "bbbb", "aabba", "ab"]
    table = words.monkeys(held, 3000, seed=5).set_index("length")
    typed = reference.random_strings("ab", RANDOM_LENGTHS, 3000, 5, 0, False)
    assert table.typed.to_dict() == Counter(map(len, typed))
    assert Counter(table.found.to_dict()) == Counter(len(text) for text in typed if text in held)
    assert table.expected[4] == pytest.approx(table.typed[4] * 2 / 16)


def test_monkeys_type_a_large_alphabet():
    letters = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))
    typed = reference.random_strings(letters, RANDOM_LENGTHS, 100, 5, 0, False)
    table = words.monkeys([letters, *typed[:30]], 100, seed=5).set_index("length")
    assert Counter(table.typed.to_dict()) == Counter(map(len, typed))
    assert Counter(table.found.to_dict()) == Counter(map(len, typed[:30]))


def test_the_monkeys_scores_are_standard_for_a_good_generator():
    held = {text[:4] for text in reference.random_strings("abcdef", range(4, 5), 900, 0, 0, False)}
    scores = pd.DataFrame(
        [words.monkeys(held, 30_000, seed=seed, workers=1).iloc[0] for seed in range(150)]
    )
    for column in (scores.found_z, scores.distinct_z):
        assert abs(column.mean()) < 0.25
        assert 0.85 < column.std() < 1.15


def test_monkeys_give_one_result_however_they_are_run(process_pool):
    ways = [{"workers": 1}, {"workers": 3}, {"executor": process_pool}]
    tables = [words.monkeys(FEW, 600_000, seed=1, **way) for way in ways]
    assert tables[0].typed.sum() == 600_000
    assert all(table.equals(tables[0]) for table in tables)


def test_monkeys_stop_and_refuse():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        words.monkeys(FEW, 10**12, stop=stop, progress=lambda _: stop.set())
    typed = caught.value.partial.typed.sum()
    assert typed > 0
    assert typed % random_typing.CHUNK == 0
    with pytest.raises(InputError, match="would take about"):
        words.monkeys(FEW, 10**12 + 1)
