from pathlib import Path

import pandas as pd
import pytest

from puzzlelab import InputError, lab, show
from puzzlelab.show.lab.plain_csv import open_table
from tests.show.lab.test_explorer_widget import control, drawn

COMMANDS = Path(__file__).parents[2] / "lab" / "cases" / "command_timings.csv"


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


@pytest.mark.parametrize("cell", ["timeout", '"1,234"'])
def test_a_cell_that_is_no_plain_number_is_named(cell, file_of, no_pixels):
    explorer = show.lab.explorer(file_of(f"n,time\n1,0.5\n2,0.7\n3,{cell}\n"))
    assert "time is text, as line 4 has" in explorer.status.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header"),
        ("1,2\n3,4\n", "line 1: a header must name"),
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
