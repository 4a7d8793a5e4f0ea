"""A class's entries, some of which go wrong."""

import ctypes
import decimal
import importlib.util
import os
import re
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path

import numba
import psutil
import pytest

from puzzlelab import InputError, lab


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


@pytest.mark.parametrize("options", [{}, {"reference": sorted, "timeout": 60, "steps": True}])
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

    def refuses(items):
        raise InputError(f"{missing} is too long")

    entries = {
        "reads": lambda items: missing.read_text(),
        "refuses": at_four(refuses),
        "path": lambda items: [missing],
        "text": lambda items: str(missing),
        "home": lambda items: Path.home(),
        "home as text": lambda items: (str(Path.home()),),
    }
    table = race(entries, reference=sorted)
    lab.save_results(table, tmp_path / "marks.csv")
    loaded = lab.load_results(tmp_path / "marks.csv").attrs
    assert loaded["failed"] == table.attrs["failed"]
    assert "data.txt" in loaded["failed"]["reads"]["reason"]
    assert "data.txt" in loaded["dropped"]["refuses"]
    told = str([loaded["failed"], loaded["dropped"]])
    assert not [name for name in ("private", *missing.parts[1:3], Path.home().name) if name in told]


class Unprintable(Exception):
    def __str__(self):
        raise ValueError


class Endless(Exception):
    def __repr__(self):
        while True:
            pass

    __str__ = __repr__


def throw(error):
    raise error


def swallows(items):
    while True:
        try:
            time.sleep(100)
        except BaseException:
            continue


def lost_with(fatal, **options):
    entries = {"before": sorted} | {name: at_four(fault) for name, fault in fatal.items()}
    table = race(entries | {"after": list.sort}, timeout=2, **options)
    sizes = table.groupby("variant")["size"].agg(list).to_dict()
    assert sizes.pop("before") == sizes.pop("after") == [2, 2, 4, 4, 8, 8]
    assert sizes == {name: [2, 2] for name in fatal}
    return {name: failure["reason"] for name, failure in table.attrs["failed"].items()}


TIMED_OUT = "timed out: no answer within the timeout of 2 s"


def test_an_entry_that_ends_or_holds_its_process_is_one_line():
    fatal = {
        "exits": lambda items: os._exit(3),
        "regex": lambda items: re.match("(a+)+$", "a" * 60 + "b"),
        "str": lambda items: throw(Unprintable()),
        "repr": lambda items: Endless(),
        "asks": lambda items: input("Your name?"),
    }
    reasons = lost_with(fatal)
    assert reasons["exits"] == "its process ended, with the exit code 3"
    assert reasons["regex"] == TIMED_OUT
    assert reasons["str"].startswith("Unprintable")
    assert reasons["repr"].endswith("'repr' gives <Endless>")
    assert reasons["asks"].startswith("EOFError")


@pytest.mark.slow
def test_crashes_and_hangs_leave_no_process_behind():
    def hoards(items):
        hoard = b"x" * 200_000_000
        subprocess.run([sys.executable, "-c", "import time; time.sleep(100)", "left behind"])
        return hoard

    fatal = {
        "crashes": lambda items: ctypes.cast(8, ctypes.POINTER(ctypes.c_int))[0],
        "swallows": swallows,
        "hoards": hoards,
        "endless error": lambda items: throw(Endless()),
    }
    before = set(psutil.Process().children())
    reasons = lost_with(fatal, reference=sorted)
    assert "process ended" in reasons.pop("crashes")
    assert set(reasons.values()) == {TIMED_OUT}
    assert set(psutil.Process().children()) <= before
    commands = [each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"])]
    assert not any("left behind" in command for command in commands)


def test_without_recording_a_timeout_or_the_entrys_own_error_is_raised():
    with pytest.raises(TimeoutError, match="in the variant 'waits', at size 2"):
        race({"waits": swallows}, timeout=0.05, errors="raise")
    with pytest.raises(Unprintable):
        race({"a": lambda items: throw(Unprintable())}, timeout=60, errors="raise")


def test_stop_ends_an_entry_that_has_no_timeout():
    threading.Timer(1, (stop := threading.Event()).set).start()
    with pytest.raises(lab.Interrupted):
        race({"waits": swallows}, stop=stop)


def test_entries_mean_there_what_they_mean_here(tmp_path, monkeypatch):
    (tmp_path / "ann.py").write_text("RATE = 1\ndef solve(n): return RATE * n")
    spec = importlib.util.spec_from_file_location("anns_entry", tmp_path / "ann.py")
    monkeypatch.setitem(sys.modules, spec.name, module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    module.RATE = 50

    @cache
    def recursive(n):
        return recursive(n - 1) + 50 if n else 0

    entries = {
        "by path": module.solve,
        "cached": recursive,
        "compiled": numba.njit(lambda n: 50 * n),
        "prints": lambda n: print("noise") or decimal.getcontext().prec * n,
    }
    with decimal.localcontext(prec=50):
        table = lab.race(entries, [3], reference=lambda n: 150, timeout=60, repeats=1)
    assert table.variant.tolist() == list(entries)


def test_what_cannot_be_sent_is_refused():
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"another process.*lock"):
        race({"a": lambda items: lock.locked()})


def test_a_script_needs_no_main_guard(tmp_path):
    script = "from puzzlelab import lab\nprint(len(lab.race({'a': lambda n: n}, [1], timeout=9)))"
    (tmp_path / "marks.py").write_text(script)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, tmp_path / "marks.py"], env=env).split() == [
        b"7"
    ]
