import math

import numpy as np
import pytest

from puzzlelab import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, seconds_text


def test_numpy_values_come_back_as_pythons():
    found = (
        checks.integer("n", np.uint8(5), 5, 5),
        checks.number("x", np.float32(1), 1, 1),
        checks.flag("f", np.True_),
    )
    assert [(type(value), value) for value in found] == [(int, 5), (float, 1.0), (bool, True)]
    assert checks.collection("c", np.arange(2)) == [0, 1]
    assert checks.choice("kind", "a", ["a"]) == checks.instance("name", "a", str) == "a"


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda: checks.integer("n", 0, 1), "n must be at least 1, not 0"),
        (lambda: checks.integer("n", 1001, 1, 1000), "n must be from 1 to 1,000, not 1001"),
        (lambda: checks.integer("n", 10**5000), "about 5,000 digits"),
        (lambda: checks.integer("n", 2.0), "whole number, not 2.0"),
        (lambda: checks.integer("n", True), "whole number, not True"),
        (lambda: checks.number("x", math.nan), "finite"),
        (lambda: checks.number("x", 10**400), "finite"),
        (lambda: checks.number("x", 2, 0, 1), "from 0 to 1, not 2"),
        (lambda: checks.flag("f", "no"), "True or False"),
        (lambda: checks.choice("kind", ["a"], {"a": 1}), "one of 'a'"),
        (lambda: checks.instance("name", "x" * 10**6, int), "name must be an int"),
        (lambda: checks.collection("words", "word"), "collection"),
        (lambda: checks.collection("words", np.array(1)), "collection"),
        (lambda: checks.collection("sizes", range(10**30)), "sizes is a range of over 10,000,000"),
        (lambda: checks.require_memory("this", 1e18), "this would need 1,000 PB"),
    ],
)
def test_a_refusal_is_short_and_names_the_cause(check, message):
    with pytest.raises(InputError, match=message) as caught:
        check()
    assert len(str(caught.value)) < 120


def test_memory_is_refused_just_past_what_is_free(monkeypatch):
    assert checks.usable_memory() > 0
    monkeypatch.setattr(checks, "usable_memory", lambda: 10**9)
    checks.require_memory("this", 10**9)
    with pytest.raises(InputError, match="1 GB is free"):
        checks.require_memory("this", 10**9 + 1)


def test_amounts_are_written_for_people():
    assert list(map(bytes_text, [0, 999_999, 162e6])) == ["0 bytes", "1 MB", "162 MB"]
    times = [2e-6, 0.9999, 11_520, 10**400]
    assert list(map(seconds_text, times)) == ["2 µs", "1 s", "3.2 hours", "over a million years"]
