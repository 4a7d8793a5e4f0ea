"""A class's entries, some of which go wrong."""

import sys
import threading
import time
from pathlib import Path

import pytest

from puzzlelab import InputError, lab
from puzzlelab.lab.timing import entrant


@pytest.fixture(autouse=True)
def brief_samples(monkeypatch):
    monkeypatch.setattr(entrant, "SAMPLE_SECONDS", 1e-4)


def race(entries, **options):
    options = {"errors": "record", "repeats": 2, "budget": 100} | options
    return lab.race(entries, [2, 4, 8], lambda n: list(range(n, 0, -1)), **options)


def at_four(fault):
    return lambda items: fault(items) if len(items) == 4 else sorted(items)


def recurses(items):
    return recurses(items)


def spoils(items):
    items.clear()
    raise ValueError


FAULTS = {
    "IndexError: list index": lambda items: items[9],
    "SystemExit: 3": lambda items: sys.exit(3),
    "RecursionError": recurses,
    "ValueError": spoils,
    "disagrees with the": lambda items: items * 2,
    "gives None": lambda items: None,
}


@pytest.mark.parametrize("options", [{}, {"reference": sorted}, {"timeout": 60, "steps": True}])
def test_failures_keep_their_earlier_rows_and_the_rest_go_on(options):
    entries = {reason: at_four(fault) for reason, fault in FAULTS.items()}
    table = race(entries | {"copy": sorted, "in place": list.sort}, **options)
    assert set(table.attrs["failed"]) == set(FAULTS)
    for name, failure in table.attrs["failed"].items():
        assert failure["size"] == 4
        assert name in failure["reason"]
    sizes = table.groupby("variant")["size"].agg(list).to_dict()
    assert sizes.pop("copy") == sizes.pop("in place") == [2, 2, 4, 4, 8, 8]
    assert sizes == {name: [2, 2] for name in FAULTS}


def test_the_reference_outweighs_a_majority_and_a_tie_has_no_winner():
    entries = {"wrong": list, "copied": list, "right": sorted}
    assert list(race(entries).attrs["failed"]) == ["right"]
    assert list(race(entries, reference=sorted).attrs["failed"]) == ["wrong", "copied"]
    tie = race({"wrong": list, "right": sorted})
    assert tie.empty
    assert "no majority" in tie.attrs["failed"]["right"]["reason"]
    with pytest.raises(InputError, match="'reference' gives 1, and 'wrong' gives 2"):
        race(entries, reference=sorted, errors="raise")


def test_a_fault_in_the_reference_or_an_interrupt_is_no_entrys():
    with pytest.raises(IndexError, match="in the reference, at size 2"):
        race({"a": sorted}, reference=lambda items: items[9])

    def interrupted(items):
        raise KeyboardInterrupt

    with pytest.raises(lab.Interrupted) as caught:
        race({"a": at_four(interrupted)}, timeout=60)
    assert caught.value.partial["size"].tolist() == [2]


def test_an_answer_that_breaks_the_users_comparison_fails_alone():
    entries = {"junk": lambda items: 0, "a": sorted, "b": list}
    assert list(race(entries, agree=lambda a, b: set(a) == set(b)).attrs["failed"]) == ["junk"]


def test_a_failure_in_a_later_repeat_takes_that_size_and_the_larger_ones():
    seen = set()

    def flaky(items):
        seen.add(len(items))
        assert len(items) != 4 or 8 not in seen

    table = race({"flaky": flaky})
    assert table.attrs["failed"]["flaky"]["size"] == 4
    assert table["size"].tolist() == [2, 2]


def test_failures_are_saved_and_name_no_folder(tmp_path):
    missing = tmp_path / "private folder" / "data.txt"
    table = race({"a": sorted, "reads": lambda items: Path(missing).read_text()})
    lab.save_results(table, tmp_path / "marks.csv")
    failed = lab.load_results(tmp_path / "marks.csv").attrs["failed"]
    assert failed == table.attrs["failed"]
    assert "data.txt" in failed["reads"]["reason"]
    assert "folder" not in failed["reads"]["reason"]


def spin(tick):
    while True:
        tick()


def catching(kind, keep=lambda error: None):
    def entry(tick):
        while True:
            try:
                spin(tick)
            except kind as error:
                keep(error)

    return entry


@pytest.mark.parametrize(
    "hang", [spin, catching(Exception), catching(BaseException), catching(BaseException, [].append)]
)
def test_an_endless_loop_is_given_up_and_runs_no_more(hang):
    ticked = threading.Event()
    table = race(
        {"hangs": lambda items: hang(lambda: ticked.is_set() or ticked.set())}, timeout=0.1
    )
    reason = "timed out: no answer within the timeout of 0.1 s"
    assert table.attrs["failed"] == {"hangs": {"size": 2, "reason": reason}}
    ticked.clear()
    time.sleep(0.05)
    assert not ticked.is_set()


def test_a_call_that_waits_is_left_behind():
    woken = threading.Event()
    try:
        with pytest.raises(TimeoutError, match="in the variant 'waits', at size 2"):
            race({"waits": lambda items: woken.wait()}, timeout=0.05, errors="raise")
    finally:
        woken.set()
