import json
from pathlib import Path

import pandas as pd
import pytest

from puzzlelab import InputError, lab, show
from puzzlelab.show.lab.table_files import open_table
from tests.show.lab.test_explorer_widget import control, drawn

CASES = Path(__file__).parents[2] / "lab" / "cases"
COMMANDS = CASES / "command_timings.csv"


@pytest.fixture
def file_of(tmp_path):
    def written(content):
        (tmp_path / "mine.csv").write_text(content, encoding="utf-8")
        return tmp_path / "mine.csv"

    return written


def test_another_programs_timings_open_as_one_line(no_pixels):
    ax = drawn(show.lab.explorer(COMMANDS))
    expected = pd.read_csv(COMMANDS)[["parameter_n", "mean"]].to_numpy().tolist()
    assert [line.get_xydata().tolist() for line in ax.lines] == [expected]


def test_parameters_are_told_from_results_and_from_repeats(file_of, no_pixels):
    rows = [
        f"{trial},{sort},{length},{threads},{length / threads + trial / 8}"
        for trial in range(3)
        for sort in ("heap", "merge")
        for length in (10, 20, 40)
        for threads in (1, 2)
    ]
    explorer = show.lab.explorer(file_of("\n".join(["trial,sort,length,threads,ms", *rows])))
    chosen = [control(explorer, name).value for name in ("Across", "Up", "Lines", "threads")]
    assert chosen == ["length", "ms", "sort", "1"]
    assert list(drawn(explorer).lines[0].get_ydata()) == [10.125, 20.125, 40.125]
    assert "up to 3 rows" in explorer.status.text


@pytest.mark.parametrize(
    "content",
    [
        "n,time\n1,0.5\n2,\n3,1.125\nTotal,1.625\n",
        "My timings;\n\nn;time\n1;0,5\n;\n2;NA\n3;1,125\n",
        'sep=,\n"n", "time",\n1,"0,5",\n2\n3,"1,125",',
        "# a comment, with, commas\nn  time\n1  0.5\n2  -\nn  time\n3  1.125\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content, file_of):
    expected = pd.DataFrame({"n": [1, 2, 3], "time": [0.5, None, 1.125]})
    assert open_table(file_of(content)).equals(expected)


@pytest.mark.parametrize("cell", ["timeout", '"1,5"'])
def test_a_cell_that_is_no_plain_number_is_named(cell, file_of, no_pixels):
    explorer = show.lab.explorer(file_of(f"n,time\n1,0.5\n2,0.7\n3,{cell}\n"))
    assert "time is text, as line 4 has" in explorer.status.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header"),
        ("1,2\n3,4\n", "needs a header"),
        ("n,n\n3,4\n", "different names"),
        ("n,time\n1,2\n2,3\n3,4,5\n", "line 4: 3 cells under a header of 2"),
    ],
)
def test_what_is_no_table_is_refused(content, message, file_of):
    with pytest.raises(InputError, match=message):
        open_table(file_of(content))


def test_a_row_without_a_size_leaves_the_others_on_their_scale(file_of, no_pixels):
    ax = drawn(show.lab.explorer(file_of("n,time\n1,0.5\n,0.6\n5,0.7\n")))
    assert ax.lines[0].get_xydata().tolist() == [[1, 0.5], [5, 0.7]]


def test_damaged_results_are_not_taken_for_a_plain_table(tmp_path, file_of):
    lab.save_results(pd.DataFrame({"n": [1, 2, 3]}), tmp_path / "whole.csv")
    lines = (tmp_path / "whole.csv").read_text("utf-8").splitlines()
    with pytest.raises(InputError, match="was saved with 3"):
        open_table(file_of("\n".join(lines[:-1])))


def lines_of(explorer):
    return {line.get_label(): line.get_xydata().tolist() for line in drawn(explorer).lines}


@pytest.mark.parametrize(
    ("name", "up", "across", "firsts"),
    [
        (
            "throughput.csv",
            "Score",
            "Param: n",
            {"demo.Product.plain": [20, 250_000], "demo.Product.blocked": [20, 750_000]},
        ),
        (
            "sizes_in_names.csv",
            "real_time",
            "size",
            {"BM_scan/*": [64, 130.5], "BM_pairs/*": [64, 4120.3]},
        ),
        ("timings_export.json", "mean", "parameters.n", {"mean": [10, 0.02]}),
    ],
)
def test_exports_open_as_their_cost_against_their_size(name, up, across, firsts, no_pixels):
    explorer = show.lab.explorer(CASES / name)
    assert (control(explorer, "Up").value, control(explorer, "Across").value) == (up, across)
    assert {name: points[0] for name, points in lines_of(explorer).items()} == firsts
    assert across in explorer.status.text.partition("Guessed parameters")[2]


def test_times_with_units_are_named_and_no_constant_stands_in(no_pixels):
    explorer = show.lab.explorer(CASES / "times_with_units.csv")
    assert explorer.status.failed
    assert "Mean is text, as line 2 has '85.2 ns'" in explorer.status.text


def test_names_that_differ_only_in_their_size_make_one_line(file_of, no_pixels):
    records = [
        {"name": f"{test}[{n}]", "params": {"length": n}, "stats": {"min": n, "mean": cost * n}}
        for test, cost in [("md5", 2), ("sha256", 3)]
        for n in (5, 256)
    ]
    export = {"machine": {"flags": ["sse"] * 9}, "benchmarks": records}
    assert lines_of(show.lab.explorer(file_of(json.dumps(export)))) == {
        "md5[*]": [[5, 10], [256, 512]],
        "sha256[*]": [[5, 15], [256, 768]],
    }


def test_with_no_size_the_names_go_across(file_of, no_pixels):
    explorer = show.lab.explorer(file_of("command,mean,runs\nls,0.5,10\ndu,0.75,7\n"))
    assert [label.get_text() for label in drawn(explorer).get_xticklabels()] == ["ls", "du"]
    assert lines_of(explorer) == {"mean": [[0, 0.5], [1, 0.75]]}


def test_a_row_of_units_does_not_pool_the_lines(file_of, no_pixels):
    rows = "sort,n,time\n,-,-\nheap,1,2\nheap,2,3\nmerge,1,4\nmerge,2,5\n"
    assert list(lines_of(show.lab.explorer(file_of(rows)))) == ["heap", "merge"]


def test_rows_in_different_units_are_pointed_out(file_of, no_pixels):
    explorer = show.lab.explorer(file_of("name,time,unit\na/1,5,ns\na/2,7,ms\n"))
    assert "the rows differ in unit" in explorer.status.text


def test_json_without_records_says_so(file_of):
    with pytest.raises(InputError, match="no list of records"):
        open_table(file_of('{"n": [1, 2], "time": [3, 4]}'))


def test_the_explorer_takes_an_encoding(tmp_path, no_pixels):
    (path := tmp_path / "mine.csv").write_bytes("n,durée\n1,2\n2,3\n".encode("cp1252"))
    with pytest.raises(InputError, match="'durée' with encoding='cp1252'"):
        show.lab.explorer(path)
    assert drawn(show.lab.explorer(path, encoding="cp1252")).get_ylabel() == "durée"
