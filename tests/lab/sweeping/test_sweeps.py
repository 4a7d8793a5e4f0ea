import os
import random
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from puzzlelab import InputError, lab
from tests.lab.saving.test_results import resaved

GRID = {"sides": [2, 6, 1 / 3], "name": ["007", "кубик"]}
CALLS, FAILING = [], set()


def roll(sides, name, seed):
    CALLS.append((sides, name))
    if sides in FAILING:
        raise RuntimeError("lost the die")
    return {"throw": random.Random(seed).randrange(10**6) / 8, "label": f"{name}я"}


@pytest.fixture
def path(tmp_path):
    CALLS.clear()
    FAILING.clear()
    return tmp_path / "sweep.csv"


def test_a_points_seed_depends_on_nothing_but_the_seed_and_the_point():
    table = lab.sweep(roll, GRID, seed=1, repeats=2, workers=1)
    assert list(table) == ["sides", "name", "repeat", "seed", "throw", "label"]
    assert table.seed.nunique() == len(table) == 12
    assert_frame_equal(lab.sweep(roll, GRID, seed=1, repeats=2, workers=5), table)
    other = lab.sweep(roll, {"name": ["кубик", "x"], "sides": np.array([9.0, 6.0])}, seed=1)
    assert len(other.merge(table)) == 1
    assert set(lab.sweep(roll, GRID, seed=2).seed).isdisjoint(table.seed)


def test_the_file_grows_as_points_finish_even_behind_a_slow_one(path):
    saved = threading.Event()

    def point(n):
        return n > 0 or saved.wait(60)

    def watch(table):
        if len(table) and len(lab.load_results(path)) == len(table):
            saved.set()

    assert lab.sweep(point, {"n": range(9)}, path, workers=2, progress=watch).value.all()


def test_a_cut_at_any_byte_loses_only_the_torn_line(path):
    whole = lab.sweep(roll, GRID, path, workers=1)
    content = path.read_bytes()
    first_row_end = (
        content.index(b"\n", content.index(b"\n") + 1) + 1
    )  # the first row is written atomically
    for cut in range(first_row_end, len(content) + 1):
        path.write_bytes(content[:cut])
        kept = content[: cut + 1].count(b"\n") - 1
        assert len(lab.load_results(path)) == kept
        if cut % 9 == 0:
            CALLS.clear()
            assert_frame_equal(lab.sweep(roll, GRID, path, workers=1), whole, check_exact=True)
            assert len(CALLS) == 6 - kept
            assert_frame_equal(lab.load_results(path), whole, check_exact=True)


def test_a_second_writer_is_refused_and_a_killed_one_is_resumed(path):
    script = f"""if True:
        import sys
        from tests.lab.sweeping import test_sweeps as t
        def pause(frame, event, argument):
            if event == "call" and frame.f_code is t.roll.__code__ and len(t.CALLS) == 4:
                print(flush=True)
                sys.stdin.read()
        sys.setprofile(pause)
        t.lab.sweep(t.roll, t.GRID, {str(path)!r}, workers=1, progress=False)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[3], **pipes
    ) as writer:
        try:
            assert writer.stdout.readline()
            so_far = lab.load_results(path)
            for second in (
                lambda: lab.sweep(roll, GRID, path),
                lambda: lab.save_results(so_far, path, overwrite=True),
            ):
                with pytest.raises(InputError, match="another sweep is writing"):
                    second()
        finally:
            writer.kill()
    resumed = lab.sweep(roll, GRID, path)
    assert (len(so_far), len(CALLS)) == (4, 2)
    assert_frame_equal(resumed, lab.sweep(roll, GRID, seed=so_far.attrs["seed"]), check_exact=True)


def test_it_resumes_after_a_spreadsheet_and_with_a_larger_grid(path):
    lab.sweep(roll, GRID | {"sides": [2, 6, 0.25]}, path, seed=3)
    resaved(path, encoding="koi8-r")
    CALLS.clear()
    larger = GRID | {"sides": [20, 2, 6, 0.25]}
    resumed = lab.sweep(roll, larger, path, encoding="koi8-r")
    assert sorted(CALLS) == [(20, "007"), (20, "кубик")]
    assert_frame_equal(resumed, lab.sweep(roll, larger, seed=3), check_exact=True)
    assert len(lab.sweep(roll, GRID | {"sides": [7]}, path)) == 2
    assert len(lab.load_results(path)) == 10


def test_a_failing_point_is_reported_and_retried(path):
    FAILING.add(6)
    with pytest.warns(
        UserWarning, match=r"2 of the points failed(?s:.*)'sides': 6.*RuntimeError: lost the die"
    ):
        table = lab.sweep(roll, GRID, path, seed=1)
    assert len(table) == len(lab.load_results(path)) == 4
    assert [failure["point"]["name"] for failure in table.attrs["failed"]] == GRID["name"]
    FAILING.clear()
    CALLS.clear()
    mended = lab.sweep(roll, GRID, path, seed=1, accept_edits=True)
    assert (len(CALLS), mended.attrs["failed"]) == (2, [])
    assert_frame_equal(mended, lab.sweep(roll, GRID, seed=1))


def scaled(n, factor):
    return n * factor


def closure(factor):
    return lambda n: n * factor


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda n: n + 1, lambda n: n + 2),
        (partial(scaled, factor=2), partial(scaled, factor=3)),
        (partial(scaled, factor=np.arange(2000)), partial(scaled, factor=np.arange(2000) ** 2)),
        (closure(2), closure(3)),
    ],
)
def test_an_edited_function_is_refused_unless_accepted(path, first, second):
    table = lab.sweep(first, {"n": [1]}, path)
    content = path.read_bytes()
    with pytest.raises(InputError, match="another version"):
        lab.sweep(second, {"n": [1, 2]}, path)
    assert path.read_bytes() == content
    assert lab.sweep(second, {"n": [1, 2]}, path, accept_edits=True).value[0] == table.value[0]
    assert len(lab.sweep(second, {"n": [1, 2]}, path)) == 2


def test_another_function_seed_or_kind_of_file_is_refused(path):
    table = lab.sweep(roll, GRID, path, seed=1)
    content = path.read_bytes()
    with pytest.raises(InputError, match="a sweep of roll, not <lambda>"):
        lab.sweep(lambda sides, name: 0, GRID, path, accept_edits=True)
    with pytest.raises(InputError, match="has the seed 1, not 2"):
        lab.sweep(roll, GRID, path, seed=2)
    with pytest.raises(InputError, match="left as it is"):
        lab.save_results(table, path)
    assert path.read_bytes() == content
    lab.save_results(table, path, overwrite=True)
    with pytest.raises(InputError, match="not a sweep's"):
        lab.sweep(roll, GRID, path)


def test_columns_widen_to_hold_whatever_comes(path):
    answers = [
        {"a": None, "b": 1},
        {"a": 2, "b": 0.5},
        {"a": 3, "c": True},
        {"b": "many", "e": lab.Estimate.of([1, 2])},
    ]
    table = lab.sweep(lambda n: answers[n], {"n": range(4)}, path, workers=1)
    assert table.dtypes[["a", "b", "c", "e_high"]].astype(str).tolist() == [
        "Int64",
        "object",
        "boolean",
        "float64",
    ]
    assert_frame_equal(lab.load_results(path), table)


@pytest.mark.parametrize(
    ("answer", "error"), [(object(), "cannot be saved"), ({"n": 7}, "cannot be called 'n'")]
)
def test_a_result_that_no_file_could_hold_is_a_failure(answer, error):
    with pytest.warns(UserWarning, match=error):
        assert lab.sweep(lambda n: answer, {"n": [1]}).empty


def test_a_stopped_sweep_keeps_its_rows_and_frees_the_file(path):
    stop = threading.Event()
    with pytest.raises(lab.Interrupted) as caught:
        lab.sweep(roll, GRID, path, workers=1, stop=stop, progress=lambda table: stop.set())
    assert len(caught.value.partial) == 1
    assert len(lab.sweep(roll, GRID, path)) == len(CALLS) == 6


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ([1], "must be a dict"),
        ({"n": "abc"}, "collection"),
        ({"n": []}, "has none"),
        ({"n": range(10**12)}, "1,000,000 points"),
        ({"n": [2, 2.0]}, "comes twice"),
        ({"n": [abs]}, "cannot be saved"),
        ({"seed": [1]}, "cannot be called 'seed'"),
        ({"m": [1]}, "does not fit the grid"),
    ],
)
def test_a_bad_grid_is_refused_before_any_file_is_made(path, grid, message):
    with pytest.raises(InputError, match=message):
        lab.sweep(lambda n: n, grid, path)
    assert list(path.parent.iterdir()) == []


def test_a_sweep_in_the_first_format_will_always_resume(path):
    path.write_bytes((Path(__file__).parents[1] / "cases" / "sweep-format-1.csv").read_bytes())
    resumed = lab.sweep(roll, GRID, path, accept_edits=True)
    assert len(CALLS) == 2
    assert_frame_equal(resumed, lab.sweep(roll, GRID, seed=5), check_exact=True)


def test_close_points_that_share_a_seed_are_both_kept(path):
    grid = {"sides": [1.00004376, 1.000055233], "name": ["x"]}
    lab.sweep(roll, grid | {"sides": grid["sides"][:1]}, path, seed=1)
    table = lab.sweep(roll, grid, path)
    assert table.seed.nunique() == 1
    assert table.sides.tolist() == [sides for sides, _ in CALLS] == grid["sides"]


def test_a_sets_order_does_not_change_its_points_seed():
    one, other = {0, 8}, {8, 0}
    assert list(one) != list(other)
    first, second = (
        lab.sweep(roll, {"sides": [sides], "name": ["x"]}, seed=1) for sides in (one, other)
    )
    assert first.seed.equals(second.seed)


def test_a_sweep_stops_before_its_file_is_too_large_to_resume(path, monkeypatch):
    monkeypatch.setattr("puzzlelab.lab.io.text.MAX_BYTES", 3000)
    with pytest.raises(InputError, match="over a file's limit"):
        lab.sweep(roll, {"sides": range(100), "name": ["x"]}, path, workers=1)
    assert len(lab.load_results(path)) == len(CALLS) - 1 > 1


def test_by_default_points_run_on_the_callers_thread_so_a_global_seed_repeats(monkeypatch):
    monkeypatch.setattr("puzzlelab.lab.running.runner.usable_cores", lambda: 8)

    def draw(n, seed):
        random.seed(seed)
        return {"draw": random.random(), "thread": threading.get_ident()}

    table = lab.sweep(draw, {"n": range(20)})
    assert set(table.thread) == {threading.get_ident()}
    assert table.draw.tolist() == [random.Random(seed).random() for seed in table.seed]


def test_a_read_only_sweep_is_read_but_not_extended(path):
    table = lab.sweep(roll, GRID, path)
    path.chmod(0o444)
    content = path.read_bytes()
    assert_frame_equal(lab.sweep(roll, GRID, path), table)
    with pytest.raises(InputError, match="read-only"):
        lab.sweep(roll, GRID | {"sides": [9]}, path)
    assert (path.read_bytes(), len(CALLS)) == (content, 6)


def test_a_title_and_notes_outlast_a_resume(path):
    lab.sweep(roll, GRID, path)
    header, first, *rest = path.read_text("utf-8-sig").splitlines()
    lines = ["sep=,", "My dice", f"{header},notes,", f"{first},odd,no heading", *rest]
    path.write_text("\n".join(lines), "utf-8")
    lab.sweep(roll, GRID | {"sides": [9]}, path)
    assert path.read_text("utf-8-sig").startswith("My dice\nsides,")
    assert lab.load_results(path).iloc[0, -2:].tolist() == ["odd", "no heading"]


def test_a_failures_path_is_shown_but_not_saved(path):
    def point(n):
        return (path.parent / "my data" / "absent.txt").read_text() if n else 1 / n

    with pytest.warns(UserWarning, match="absent.txt"):
        table = lab.sweep(point, {"n": [0, 1]})
    lab.save_results(table, path)
    errors = [failure["error"] for failure in lab.load_results(path).attrs["failed"]]
    assert errors == ["ZeroDivisionError: division by zero", "FileNotFoundError"]
    assert "absent.txt" in table.attrs["failed"][1]["error"]


@contextmanager
def open_in_a_spreadsheet(path):
    """Others may read the file, and not write or replace it."""
    if os.name == "nt":
        import _winapi

        share_reading = 1
        held = _winapi.CreateFile(
            str(path), _winapi.GENERIC_READ, share_reading, 0, _winapi.OPEN_EXISTING, 0, 0
        )
        yield
        _winapi.CloseHandle(held)
        return
    plain_open, plain_replace = Path.open, Path.replace

    def refuse():
        raise PermissionError(13, "Permission denied")

    def guarded_open(file, mode="r", *rest, **options):
        is_barred = file == path and "+" in mode
        return refuse() if is_barred else plain_open(file, mode, *rest, **options)

    def guarded_replace(file, target):
        return refuse() if target == path else plain_replace(file, target)

    with patch.multiple(Path, open=guarded_open, replace=guarded_replace):
        yield


@pytest.mark.parametrize("closed_at", [2, 5, None])
def test_a_sweep_outlasts_a_spreadsheet_that_has_its_file_open(path, closed_at):
    called = []

    def square(n):
        called.append(n)
        if n == 1:
            spreadsheet.enter_context(open_in_a_spreadsheet(path))
        if n == closed_at:
            spreadsheet.close()
        return n * n

    grid, squares = {"n": range(6)}, [0, 1, 4, 9, 16, 25]
    warned = nullcontext() if closed_at else pytest.warns(match="open in another program")
    with ExitStack() as spreadsheet, warned:
        assert lab.sweep(square, grid, path)["value"].tolist() == squares
    *copies, _ = sorted(path.parent.glob("*.csv"))
    assert len(copies) == (closed_at is None)
    assert len(lab.load_results(path)) == (6 if closed_at else 1)
    assert lab.sweep(square, grid, copies[0] if copies else path)["value"].tolist() == squares
    assert called == [*range(6)]
