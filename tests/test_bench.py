import importlib
import re
import sys
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from puzzlelab import InputError, bench, cli, lab
from puzzlelab.bench import report
from puzzlelab.bench.contest import Contest, sampling
from puzzlelab.bench.running import PUZZLES, SUITES
from puzzlelab.lab.saving.results import SHIPPED
from tools import refresh_benchmarks


def contests_of(puzzle):
    return importlib.import_module(f"puzzlelab.bench.{puzzle}").contests(1)


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """Puts made-up contests in bingo's place, on a clock that only their variants move."""
    now = [0.0]
    monkeypatch.setattr("puzzlelab.lab.timing.stopwatch.perf_counter", lambda: now[0])
    monkeypatch.chdir(tmp_path)

    def counting(seconds_each):
        def count(size):
            now[0] += seconds_each * size
            return list(range(size))

        return count

    variants = {"reference": sampling(10, counting(0.05)), "absent": None, "quick": counting(0.001)}
    contests = [
        Contest("counting", "beans", (100, 1000), variants, note=lambda beans: f"up to {beans[-1]}")
    ]
    monkeypatch.setattr(
        "puzzlelab.bench.bingo.contests", lambda seed: (contest for contest in contests)
    )
    return contests


def test_a_samples_time_is_scaled_to_the_whole(toy):
    found = bench.ratios(bench.run(["bingo"]))
    assert found.variant.tolist() == ["reference", "quick"] * 2
    assert found.seconds.tolist() == pytest.approx([5, 0.1, 50, 1])
    assert found.ratio.tolist() == pytest.approx([50, 1, 50, 1])
    assert found.share.tolist() == [0.1, 1, 0.1, 1]


def test_the_command_prints_ratios_names_a_missing_peer_and_saves_the_run(toy, capsys):
    assert cli.main(["bench", "bingo", "--repeats", "3"]) == 0
    printed = capsys.readouterr().out
    assert re.search(
        r"counting +100 beans +reference +5 s\* +50× +up to 9\n +quick +100 ms +up to 99\n",
        printed,
    )
    assert "Skipped absent: not installed." in printed
    (path,) = Path("results").iterdir()
    saved = lab.load_results(path)
    assert str(path) in printed
    assert len(saved) == 12
    assert (saved.attrs["seed"], saved.attrs["parameters"]) == (
        1,
        {"puzzles": ["bingo"], "repeats": 3},
    )


def test_variants_that_disagree_are_not_timed(toy):
    toy[0] = replace(
        toy[0], variants=toy[0].variants | {"quick": lambda size: list(range(1, size))}
    )
    with pytest.raises(InputError, match="disagree"):
        bench.run(["bingo"])


def test_an_interrupt_saves_the_tasks_that_finished(toy, capsys):
    def interrupt(size):
        raise KeyboardInterrupt

    toy.append(Contest("endless", "beans", (1,), {"quick": interrupt}))
    assert cli.main(["bench", "bingo", "-o", "run.csv"]) == 130
    assert set(lab.load_results("run.csv").task) == {"counting"}
    del toy[0]
    assert cli.main(["bench", "bingo", "-o", "run.csv"]) == 130
    assert set(lab.load_results("run.csv").task) == {"counting"}


def test_a_run_can_be_stopped(toy):
    toy.append(replace(toy[0], task="more"))
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        bench.run(["bingo"], stop=stop, progress=lambda table: stop.set())
    assert set(caught.value.partial.task) == {"counting"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chess"], "one of 'tetromino'"),
        (["--repeats", "0"], "--repeats must be from 1"),
        (["--seed", "-1"], "--seed must be at least 0"),
        (["-o", "notes.csv"], "left as it is; choose another --output"),
        (["-o", "nowhere/run.csv"], "cannot write"),
        (["-o", "."], "it is a folder"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(toy, arguments, message, capsys):
    toy[0] = SimpleNamespace(run=pytest.fail)
    Path("notes.csv").write_text("mine")
    assert cli.main(["bench", "bingo", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"notes.csv": "mine"}


@pytest.mark.slow
@pytest.mark.parametrize("puzzle", PUZZLES)
def test_real_variants_agree_at_the_usual_size_and_are_those_of_the_shipped_run(puzzle):
    shipped = lab.load_results("bench").query("puzzle == @puzzle")
    tasks = []
    for contest in contests_of(puzzle):
        usual, large = contest.sizes
        # A row brings ten times the boards, and two numbers nine times the ways to split a hand.
        step = {"rows": 1, "numbers": 2}.get(contest.unit)
        assert large - usual == step if step else 9 < large / usual < 12
        given = contest.setup(usual)
        found = [variant(given) for variant in contest.variants.values() if variant]
        first, *others = [getattr(each, "answer", each) for each in found]
        assert all(contest.agree(first, other) for other in others), contest.task
        assert isinstance(contest.note(first), str)
        tasks.append(contest.task)
        if contest.task != "threads":  # named after the number of cores
            assert set(shipped[shipped.task == contest.task].variant) == set(contest.variants)
    assert tasks == shipped.task.unique().tolist()


@pytest.mark.parametrize(
    ("puzzle", "modules", "missing"),
    [
        ("bingo", ["housie"], {"housie"}),
        ("words", ["dawg", "marisa_trie"], {"DAWG2", "DAWG2 completion", "marisa-trie"}),
    ],
)
def test_real_peers_are_left_out_when_not_installed(puzzle, modules, missing, monkeypatch):
    for module in modules:
        monkeypatch.setitem(sys.modules, module, None)
    assert {
        name for contest in contests_of(puzzle) for name, f in contest.variants.items() if f is None
    } == missing


@pytest.mark.slow
def test_the_cluster_suite_runs(monkeypatch):
    monkeypatch.setattr("puzzlelab.bench.cluster.SIMULATION_SECONDS", 1)
    assert bench.ratios(bench.run(["cluster"], repeats=1)).variant.tolist() == [
        *["Dask", "processes", "threads"],
        *["Dask", "threads"],
    ]


def test_the_docs_show_the_shipped_run():
    assert refresh_benchmarks.PAGE.read_text("utf-8") == refresh_benchmarks.page_for(
        lab.load_results("bench")
    )


def test_the_shipped_run_is_whole_and_names_no_machine():
    shipped, text = lab.load_results("bench"), SHIPPED["bench"].read_text("utf-8")
    assert (tuple(shipped.puzzle.unique()), shipped.attrs["skipped"]) == (SUITES, {})
    assert not re.search(r"/\w+/|:\\", text)
    # A library's version can have four parts too, as an address does.
    dotted = set(re.findall(r"\d+\.\d+\.\d+\.\d+", text))
    assert dotted <= set(shipped.attrs["versions"].values())


@pytest.mark.parametrize(
    ("ratio", "text"), [(97_123, "97,000"), (12.4, "12"), (1.084, "1.08"), (0.0432, "0.043")]
)
def test_ratios_are_rounded(ratio, text):
    assert report.rounded(ratio) == text
