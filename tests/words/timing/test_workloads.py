from collections import Counter

import numpy as np
import pytest

from puzzlelab import InputError, words

FEW = [word for word in words.load("en") if len(word) <= 5][::20]


def test_each_workload_is_what_it_says():
    drawn = {name: words.workload(FEW, name, 20_000, seed=1) for name in words.WORKLOADS}
    assert set(map(len, drawn["random"])) == set(range(4, 25))
    assert set("".join(drawn["random"])) == set("".join(FEW))
    assert set(drawn["words"]) == set(FEW) >= set(drawn["zipf"])
    assert set(drawn["prefixes"]) == {word[:3] for word in FEW}
    counts = np.array([count for _, count in Counter(drawn["zipf"]).most_common(4)])
    commonest = 20_000 / sum(1 / np.arange(1, len(FEW) + 1))
    assert counts == pytest.approx(commonest / np.arange(1, 5), rel=0.1)
    for word, miss in zip(drawn["words"], drawn["near-misses"], strict=True):
        assert sum(a != b for a, b in zip(word, miss, strict=True)) == 1


@pytest.mark.parametrize("name", words.WORKLOADS)
def test_a_workload_follows_its_seed_and_length(name):
    first, again, other = (words.workload(FEW, name, 50, length=4, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert set(map(len, first)) == {4}
    assert words.workload(FEW, name, 0) == []


def test_resized_lists():
    smaller, larger = words.resized(FEW, 10, seed=1), words.resized(FEW, 3000, seed=1)
    assert (len(smaller), len(larger)) == (10, 3000)
    assert set(smaller) < set(FEW) < set(larger)
    with pytest.raises(InputError, match="can be stretched to about"):
        words.resized(["ab", "cd"], 5)
    with pytest.raises(InputError, match="would need"):
        words.resized(FEW, 10**13)
