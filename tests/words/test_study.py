import threading
import tracemalloc

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, lab, words
from puzzlelab.words.timing import lookup_timer

FEW = [word for word in words.load("en") if len(word) <= 5][::20]


def compare(*arguments, **options):
    return words.compare(FEW, *arguments, **{"count": 200, "seed": 1, "progress": False} | options)


def test_all_nine_kinds_and_the_peers_answer_the_same_queries():
    table = compare()
    rivals = table.groupby("input").kind.agg(set)
    assert rivals["encoded"] == set(words.KINDS)
    assert rivals["str"] >= {*words.KINDS, "set", "bisect", "pandas"}
    assert set(table.workload) == set(words.WORKLOADS)
    assert (table.groupby("workload").hits.nunique() == 1).all()
    assert (table.queries == 200).all()
    assert (table[["ns", "bytes"]] > 0).all().all()
    assert table.bits_per_word.notna().tolist() == table.kind.isin(words.KINDS).tolist()
    assert table.attrs == {"seed": 1, "refused": {}}


def test_installed_libraries_take_part():
    pytest.importorskip("marisa_trie")
    pytest.importorskip("dawg")
    table = compare([], ["words", "prefixes"])
    kinds = table.groupby("workload").kind.agg(lambda names: set(names[3:]))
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
    settings = table[["size", "length"]].to_numpy().tolist()
    assert settings == [[100, 3], [100, 4], [1000, 3], [1000, 4]]
    table = words.compare(["abcdefghijklm"], ["direct", "trie"], ["words"], peers=False, count=5)
    assert set(table.kind) == {"trie"}
    assert "would need" in table.attrs["refused"]["direct"]


def test_users_own_queries_and_objects(tmp_path):
    path = tmp_path / "log.txt"
    path.write_bytes(f"{FEW[0]}\r\n\r\nнет такого\r\n".encode("cp1251"))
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
            table = compare(["sparse"], ["random"], peers=False, count=count)
            assert table.queries.tolist() == [count, count]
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

    def beats(a, b):
        return a != b and a[0] == b[0] and a[1] <= b[1] and a[2] <= b[2]

    unbeaten = {row for row in rows if not any(beats(other, row) for other in rows)}
    found = words.frontier(table)[["input", "bytes", "ns"]]
    assert list(found.itertuples(index=False, name=None)) == sorted(unbeaten)
    fastest = table[table.bytes <= 3].groupby("input").ns.min()
    if len(fastest) == table.input.nunique():
        assert words.recommend(table, 3).ns.tolist() == fastest.tolist()
    else:
        with pytest.raises(InputError, match="nothing fits in 3 bytes"):
            words.recommend(table, 3)
