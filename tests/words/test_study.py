import threading
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, lab, words
from puzzlelab.words import monkey_test, reference
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.rules import RANDOM_LENGTHS
from puzzlelab.words.timing import lookup_timer

FEW = [word for word in words.load("en") if len(word) <= 5][::20]


def compare(*arguments, **options):
    return words.compare(FEW, *arguments, **{"count": 200, "seed": 1, "progress": False} | options)


def test_each_workload_is_what_it_says():
    drawn = {name: words.workload(FEW, name, 20_000, seed=1) for name in words.WORKLOADS}
    assert set(map(len, drawn["random"])) == set(range(4, 25))
    assert set("".join(drawn["random"])) == set("".join(FEW))
    assert set(drawn["words"]) == set(FEW) >= set(drawn["zipf"])
    assert set(drawn["prefixes"]) == {word[:3] for word in FEW}
    counts = np.array([count for _, count in Counter(drawn["zipf"]).most_common(4)])
    assert counts == pytest.approx(
        20_000 / sum(1 / np.arange(1, len(FEW) + 1)) / np.arange(1, 5), rel=0.1
    )
    for word, miss in zip(drawn["words"], drawn["near-misses"], strict=True):
        assert sum(a != b for a, b in zip(word, miss, strict=True)) == 1


@pytest.mark.parametrize("name", words.WORKLOADS)
def test_a_workload_follows_its_seed_and_length(name):
    first, again, other = (words.workload(FEW, name, 50, length=4, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert set(map(len, first)) == {4}
    assert words.workload(FEW, name, 0) == []


class Utf8(set):
    def __contains__(self, query):
        return super().__contains__(query.encode().decode())


def test_resized_lists():
    smaller, larger = words.resized(FEW, 10, seed=1), words.resized(FEW, 3000, seed=1)
    assert (len(smaller), len(larger)) == (10, 3000)
    assert set(smaller) < set(FEW) < set(larger)
    with pytest.raises(InputError, match="can be stretched to about"):
        words.resized(["ab", "cd"], 5)
    with pytest.raises(InputError, match="would need"):
        words.resized(FEW, 10**13)


def test_all_nine_kinds_and_the_peers_answer_the_same_queries():
    table = compare()
    rivals = table.groupby("input").kind.agg(set)
    assert (
        rivals["encoded"]
        == set(words.KINDS)
        <= rivals["str"] - {"set", "bisect", "pandas"}
        < rivals["str"]
    )
    assert set(table.workload) == set(words.WORKLOADS)
    assert (table.groupby("workload").hits.nunique() == 1).all()
    assert (table.queries == 200).all()
    assert (table[["ns", "bytes"]] > 0).all().all()
    assert table.bits_per_word.notna().tolist() == table.kind.isin(words.KINDS).tolist()
    assert table.attrs == {"seed": 1, "refused": {}}


def test_installed_libraries_take_part():
    pytest.importorskip("marisa_trie"), pytest.importorskip("dawg")
    kinds = (
        compare([], ["words", "prefixes"])
        .groupby("workload")
        .kind.agg(lambda names: set(names[3:]))
    )
    assert kinds.to_dict() == {
        "words": {"marisa-trie", "DAWG2"},
        "prefixes": {"marisa-trie", "DAWG2 completion"},
    }


def test_sizes_lengths_and_refusals():
    table = compare(
        ["trie"],
        ["words"],
        inputs=["str"],
        sizes=[100, 1000],
        lengths=[3, 4],
        peers=False,
        count=None,
    )
    assert table[["size", "length"]].to_numpy().tolist() == [
        [100, 3],
        [100, 4],
        [1000, 3],
        [1000, 4],
    ]
    table = words.compare(["abcdefghijklm"], ["direct", "trie"], ["words"], peers=False, count=5)
    assert set(table.kind) == {"trie"}
    assert "would need" in table.attrs["refused"]["direct"]


def test_users_own_queries_and_objects(tmp_path):
    (path := tmp_path / "log.txt").write_bytes(f"{FEW[0]}\r\n\r\nнет такого\r\n".encode("cp1251"))
    table = compare(
        [], [path], peers=False, others={"made": frozenset, "given": dict.fromkeys(FEW)}
    )
    assert table[["kind", "workload", "hits"]].to_numpy().tolist() == [
        ["made", "log.txt", 0.5],
        ["given", "log.txt", 0.5],
    ]
    assert table.build_seconds.isna().tolist() == [False, True]
    assert (table.bytes_per_word > 40).all()  # the strings count too
    assert compare(["trie"], {"mine": FEW[:3]}, peers=False).hits.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"others": {"lazy": set()}}, "lazy is wrong about"),
        ({"others": {"set": set}}, "is taken"),
        ({"others": {"odd": 7}}, "must support `in`"),
        ({"workloads": {"mine": ["\ud800"]}, "others": {"utf8": Utf8}}, "cannot take one of"),
        ({"kinds": "trie"}, "must be a list"),
        ({"workloads": ["typos"]}, "a file or one of random"),
        ({"workloads": {"mine": [1]}}, "must be a str"),
        ({"lengths": [9]}, "at least one word of 9 letters"),
        ({"count": 10**14}, "would take .* and the limit is an hour"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        compare(**{"kinds": ["trie"], "workloads": ["words"]} | options)


def test_a_long_run_needs_no_more_memory_than_a_short_one(monkeypatch):
    monkeypatch.setattr(lookup_timer, "CHUNK", 2**12)

    def peak(count):
        tracemalloc.start()
        try:
            assert compare(["sparse"], ["random"], peers=False, count=count).queries.tolist() == [
                count,
                count,
            ]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    compare(["sparse"], ["random"], peers=False)
    assert peak(80_001) < 1.3 * peak(10_000)


def test_stopping_keeps_the_finished_rows():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        compare(["trie"], ["words", "zipf"], peers=False, stop=stop, progress=lambda _: stop.set())
    assert caught.value.partial.workload.tolist() == ["words", "words"]


@given(
    st.lists(
        st.tuples(st.sampled_from(["str", "encoded"]), st.integers(1, 6), st.integers(1, 6)),
        min_size=1,
    )
)
def test_the_frontier_and_the_recommendation_by_brute_force(rows):
    table = pd.DataFrame(rows, columns=["input", "bytes", "ns"]).assign(kind="k")
    unbeaten = {
        a
        for a in rows
        if not any(a != b and a[0] == b[0] and b[1] <= a[1] and b[2] <= a[2] for b in rows)
    }
    assert list(words.frontier(table).iloc[:, :3].itertuples(index=False, name=None)) == sorted(
        unbeaten
    )
    fastest = table[table.bytes <= 3].groupby("input").ns.min()
    if len(fastest) == table.input.nunique():
        assert words.recommend(table, 3).ns.tolist() == fastest.tolist()
    else:
        with pytest.raises(InputError, match="nothing fits in 3 bytes"):
            words.recommend(table, 3)


@given(st.integers(1, 40), st.integers(0, 2**63 - 1), st.integers(0, 99), st.booleans())
def test_the_typing_kernel_matches_its_twin(letters, seed, chunk, poor):
    alphabet = Alphabet(map(chr, range(65, 65 + letters)))
    typed = alphabet.decode(
        monkey_test.random_strings(letters, RANDOM_LENGTHS, 20, seed, chunk, poor=poor)
    )
    assert typed == reference.random_strings(
        alphabet.letters, RANDOM_LENGTHS, 20, seed, chunk, poor
    )


def test_monkeys_count_what_was_typed():
    held = ["abab", "bbbb", "aabba", "ab"]
    table = words.monkeys(held, 3000, seed=5).set_index("length")
    typed = reference.random_strings("ab", RANDOM_LENGTHS, 3000, 5, 0, False)
    assert table.typed.to_dict() == Counter(map(len, typed))
    assert Counter(table.found.to_dict()) == Counter(len(text) for text in typed if text in held)
    assert table.expected[4] == pytest.approx(table.typed[4] * 2 / 16)


def test_the_monkeys_scores_are_standard_for_a_good_generator():
    held = {text[:4] for text in reference.random_strings("abcdef", range(4, 5), 900, 0, 0, False)}
    scores = pd.DataFrame(
        [words.monkeys(held, 30_000, seed=seed, workers=1).iloc[0] for seed in range(150)]
    )
    for column in (scores.found_z, scores.distinct_z):
        assert abs(column.mean()) < 0.25
        assert 0.85 < column.std() < 1.15


def test_monkeys_give_one_result_however_they_are_run():
    with ThreadPoolExecutor(2) as pool:
        ways = [{"workers": 1}, {"workers": 3}, {"executor": pool}]
        tables = [words.monkeys(FEW, 600_000, seed=1, **way) for way in ways]
    assert tables[0].typed.sum() == 600_000
    assert all(table.equals(tables[0]) for table in tables)


def test_monkeys_stop_and_refuse():
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        words.monkeys(FEW, 10**12, stop=stop, progress=lambda _: stop.set())
    assert (
        caught.value.partial.typed.sum() % monkey_test.CHUNK == 0 < caught.value.partial.typed.sum()
    )
    with pytest.raises(InputError, match="would take about"):
        words.monkeys(FEW, 10**12 + 1)
