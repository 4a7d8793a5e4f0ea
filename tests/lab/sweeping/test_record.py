"""A sweep resumes exactly when nothing that its function uses has changed."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from puzzlelab import InputError, lab, tetromino
from puzzlelab.lab.inspection import fingerprint

NOTEBOOK = """
import dataclasses, enum, functools, threading
from random import shuffle
import numba, numpy as np, pandas as pd
from puzzlelab import tetromino

FACTOR = 1
TABLE = np.zeros(5000)
FRAME = pd.DataFrame({"a": np.zeros(5000), "b": "text"})
PROGRAM = tetromino.load("starter")
STEPS = {"double": lambda n: 2 * n}
LOCK, MEMO, UNUSED = threading.Lock(), {}, 1
GROUPS = {frozenset("abc"), frozenset("xyz"), ("p", 1)}

class Side(enum.Enum):
    LEFT = 1

@dataclasses.dataclass
class Player:
    depth: int = 2
    def move(self):
        return self.depth + 10

PLAYER = Player()

@functools.cache
def helper(n, bonus=0):
    return deeper(n) + bonus

def deeper(n):
    return n + 20 if n < 9 else deeper(n - 1)

@numba.njit
def compiled(n):
    return n + 30

def make(weights):
    def point(n):
        "A docstring."
        MEMO[n] = [compiled, LOCK, Side.LEFT, shuffle, GROUPS, PROGRAM.patterns[0].cells]
        parts = [TABLE[2500], FRAME.a[2500], STEPS["double"](n), PLAYER.move(), helper(n)]
        return sum(part * FACTOR for part in parts) * np.sum(weights)
    return point

point = make([1, 2])
"""


def defined(source):
    exec(source, names := {"__name__": "__main__"})
    return names["point"]


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("FACTOR = 1", "FACTOR = 100", "FACTOR"),
        ("PLAYER = Player()", "PLAYER = Player(); TABLE[2500] = 1", "TABLE"),
        ("PLAYER = Player()", "PLAYER = Player(); FRAME.loc[2500, 'a'] = 1", "FRAME"),
        ('"starter"', '"medium"', "PROGRAM"),
        ("2 * n", "3 * n", "<lambda>"),
        ("Player()", "Player(3)", "PLAYER"),
        ("+ 10", "- 10", "move"),
        ("bonus=0", "bonus=1", "bonus"),
        ("+ 20", "+ 21", "deeper"),
        ("+ 30", "+ 31", "compiled"),
        ("[1, 2]", "[1, 3]", "weights"),
        ('"xyz"', '"xy"', "GROUPS"),
    ],
)
def test_a_change_is_refused_by_name(tmp_path, old, new, name):
    lab.sweep(defined(NOTEBOOK), {"n": [1, 2]}, path := tmp_path / "sweep.csv")
    content = path.read_bytes()
    with pytest.raises(InputError, match=f"another version of {name}:"):
        lab.sweep(defined(NOTEBOOK.replace(old, new)), {"n": [1, 2, 3]}, path)
    assert path.read_bytes() == content


def test_comments_caches_and_what_is_not_used_are_no_change(tmp_path):
    point, path = defined(NOTEBOOK), tmp_path / "sweep.csv"
    lab.sweep(point, {"n": [1]}, path)
    point(7)
    lab.sweep(point, {"n": [1, 2]}, path)
    edited = NOTEBOOK.replace("A docstring.", "Another.").replace("{}, 1", "{}, 2")
    edited = edited.replace("[TABLE[2500],", "[  # a comment\n\n TABLE[2500],\n")
    assert len(lab.sweep(defined(edited), {"n": [1, 2, 3]}, path)) == 3


def test_a_value_that_the_function_itself_changes_is_still_watched(tmp_path):
    def made(deck):
        return lambda n: deck.reverse() or sum(deck)

    path, point = tmp_path / "sweep.csv", made([1, 2])
    lab.sweep(point, {"n": [1]}, path)
    lab.sweep(point, {"n": [1, 2]}, path)
    lab.sweep(made([1, 2]), {"n": [1, 2, 3]}, path)
    with pytest.raises(InputError, match="version of deck"):
        lab.sweep(made([1, 5]), {"n": [4]}, path)


@pytest.mark.parametrize(
    "source",
    [
        "import mine.scoring\ndef point(n): return mine.scoring.weigh(n)",
        "def point(n):\n from mine.scoring import weigh\n return weigh(n)",
        "def point(n):\n import mine.scoring\n return mine.scoring.weigh(n)",
    ],
)
def test_helpers_are_followed_into_the_users_modules(tmp_path, monkeypatch, source):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "scoring.py").write_text("RATE = 2\ndef weigh(n): return RATE * n")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        lab.sweep(defined(source), {"n": [1]}, path := tmp_path / "sweep.csv")
        sys.modules["mine.scoring"].RATE = 3
        with pytest.raises(InputError, match="version of RATE:"):
            lab.sweep(defined(source), {"n": [2]}, path)
    finally:
        del sys.modules["mine"], sys.modules["mine.scoring"]


OURS = """
from puzzlelab import arithmetic, balda, bingo, words
from puzzlelab.lab.inspection import fingerprint
WORDS = words.WordList(["apple", "pear", "plum", "ёж"])
OURS = [WORDS, words.build(WORDS), balda.Solver(WORDS), balda.LookAhead(9), bingo.Shape()]
OURS += [tetromino.heuristic("bcts"), tetromino.Rules()]
def both(): return point, OURS
before = fingerprint.uses(both)
PROGRAM.patterns[0].cells, FRAME.a.sum(), WORDS[0] in OURS[1], repr(OURS)
assert fingerprint.uses(both) == before
print(before)
"""


def test_a_library_installed_beside_the_users_module_is_not_followed(tmp_path, monkeypatch):
    for name in ("bought", "home_made"):
        (tmp_path / f"{name}.py").write_text(f"def {name}_helper(): return 1")
    (tmp_path / "bought-1.dist-info").mkdir()
    (tmp_path / "bought-1.dist-info" / "RECORD").write_text("bought.py,,\n../../bin/bought,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    point = defined(
        "from bought import *; from home_made import *\n"
        "def point(n): return bought_helper() + home_made_helper()"
    )
    before = fingerprint.uses(point)
    for name in ("bought", "home_made"):
        vars(sys.modules.pop(name))[f"{name}_helper"].__code__ = (lambda: 2).__code__
    after = fingerprint.uses(point)
    assert [name for name in before if before[name] != after[name]] == ["home_made_helper"]


@pytest.mark.slow
def test_digests_are_the_same_in_every_process():
    def printed(hash_seed):
        settings = {
            "env": os.environ | {"PYTHONHASHSEED": hash_seed},
            "cwd": Path(__file__).parents[3],
        }
        return subprocess.check_output([sys.executable, "-c", NOTEBOOK + OURS], **settings)

    assert b"'OURS'" in (first := printed("1"))
    assert printed("2") == first


def test_moving_or_documenting_our_own_code_is_no_change(monkeypatch):
    ours = [tetromino.Program, tetromino.Pattern, tetromino.Rules, tetromino.simulate]
    program = tetromino.load("starter")
    functions = [lambda: (program, ours), partial(tetromino.simulate, program)]
    before = list(map(fingerprint.uses, functions))
    for each in ours:
        monkeypatch.setattr(each, "__module__", "puzzlelab.lab.units")
        monkeypatch.setattr(each, "__doc__", "Reworded.")
    assert list(map(fingerprint.uses, functions)) == before


def test_helpers_may_share_the_name_of_a_default(tmp_path):
    source = """
def a(k=1): return k
def b(k=1): return k
def c(k=4): return k
def point(n): return a() + b() + c()
"""
    lab.sweep(defined(source), {"n": [1]}, path := tmp_path / "sweep.csv")
    with pytest.raises(InputError, match="another version of k:"):
        lab.sweep(defined(source.replace("b(k=1)", "b(k=4)")), {"n": [1]}, path)


@pytest.mark.parametrize(
    "read",
    [
        lambda file: float(Path(file).read_text()),
        lambda file: float(np.loadtxt(file)),
        lambda file: pd.read_csv(file, header=None).iloc[0, 0],
        lambda file: float(ThreadPoolExecutor(1).submit(Path(file).read_text).result()),
    ],
)
def test_an_edited_file_is_refused_by_name_and_the_folder_may_move(tmp_path, monkeypatch, read):
    def point(n):
        return read("data/rate.txt") if n == 2 else 0.0

    (tmp_path / "first" / "data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "first")
    Path("data/rate.txt").write_text("13.4")
    lab.sweep(point, {"n": [1, 2]}, "sweep.csv")
    assert tmp_path.name not in Path("sweep.csv").read_text("utf-8")
    monkeypatch.chdir(shutil.copytree(tmp_path / "first", tmp_path / "moved"))
    assert lab.sweep(point, {"n": [1, 2, 3]}, "sweep.csv").value.tolist() == [0, 13.4, 0]
    Path("data/rate.txt").write_text("170")
    with pytest.raises(InputError, match=r"another version of the file data/rate\.txt:"):
        lab.sweep(point, {"n": [2]}, "sweep.csv")
    lab.sweep(point, {"n": [2]}, "sweep.csv", accept_edits=True)
    assert lab.sweep(point, {"n": [2]}, "sweep.csv").value.tolist() == [13.4]


def test_only_the_users_inputs_are_recorded_and_home_has_no_name(tmp_path, monkeypatch):
    (home := tmp_path / "ann").mkdir()
    (home / "rate.txt").write_text("2")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))

    def point(n):
        (tmp_path / "scratch.txt").write_text(str(n))
        lines = tetromino.simulate(tetromino.load("starter"), games=2, seed=1).games.size
        return [(tmp_path / "scratch.txt").read_text(), (home / "rate.txt").read_text(), lines]

    lab.sweep(point, {"n": [1]}, path := tmp_path / "sweep.csv")
    uses = lab.load_results(path).attrs["uses"]
    assert [name for name in uses if name.startswith("the file")] == ["the file ~/rate.txt"]
    assert len(lab.sweep(point, {"n": [1, 2]}, path)) == 2


def weigh(player, n):
    return n * player.weights[0]


def count_words(lists, n):
    return n * sum(map(len, lists))


def rated(n):
    return n * float(Path("rate.txt").read_text())


CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize(
    ("case", "function", "grid"),
    [
        ("format-1-of-ours", lab.Estimate.proportion, {"hits": [1, 2], "trials": [9]}),
        ("format-1-of-a-player", partial(weigh, tetromino.heuristic("bcts")), {"n": [1, 2]}),
        ("format-1-of-word-lists", partial(count_words, [["a"]]), {"n": [1, 2, 3]}),
        ("record-1", rated, {"n": [1, 2]}),
    ],
)
def test_earlier_releases_sweeps_open_and_need_accepting_once(tmp_path, case, function, grid):
    path = shutil.copy(CASES / f"sweep-{case}.csv", tmp_path)
    rows = lab.load_results(path)
    with pytest.raises(InputError, match=r"an earlier release.*accept_edits=True"):
        lab.sweep(function, grid, path)
    resumed = lab.sweep(function, grid, path, accept_edits=True)
    assert len(resumed.merge(rows)) == len(rows) > 0
    assert lab.sweep(function, grid, path).equals(resumed)


def test_the_second_record_keeps_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = shutil.copy(CASES / "sweep-record-2.csv", tmp_path)
    for rate, is_named in [("2", False), ("3", True)]:
        Path("rate.txt").write_text(rate)
        edited = defined("def rated(n): return n\npoint = rated")
        with pytest.raises(InputError, match="another version of rated") as caught:
            lab.sweep(edited, {"n": [1, 2]}, path)
        assert ("the file rate.txt" in str(caught.value)) is is_named
    assert lab.sweep(rated, {"n": [1, 2]}, path, accept_edits=True).value.tolist() == [2, 4]


def test_cycles_and_long_chains_have_digests():
    class Node:
        def __init__(self, name):
            self.name, self.near = name, set()

    def ring(names):
        nodes = [Node(name) for name in names]
        for at, node in enumerate(nodes):
            node.near |= {nodes[at - 1], nodes[at - 2]}
        return fingerprint.digest(nodes[0])

    assert ring(range(1200)) == ring(range(1200)) != ring([*range(600), -1, *range(601, 1200)])
