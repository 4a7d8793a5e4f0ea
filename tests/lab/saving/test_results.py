import csv
import io
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from puzzlelab import InputError, lab
from puzzlelab.lab.saving import csv_reader, csv_writer
from tests.effort import cases

TRICKY = [
    "007",
    "null",
    "",
    None,
    "NA",
    "TRUE",
    "=1+1",
    "a;=cmd()",
    "'x",
    " pad ",
    "a\r\nb",
    "балда",
    "Mar 5",
    "a\\n",
]


@pytest.fixture
def table():
    count = len(TRICKY)
    table = pd.DataFrame(
        {
            "text": TRICKY,
            "count": [-5, 123456789012345, 2**63 - 1, *range(count - 3)],
            "seconds": [1.25, 2.5e-7, np.nan, np.inf, -np.inf, 1.234, *[3.0] * (count - 6)],
            "won": np.arange(count) % 2 == 0,
            "=header": np.arange(count, dtype=np.uint8),
            947: pd.array([None, *range(count - 1)], dtype="Int64"),
            "tiles": [(1, 2), [3, "a"], 10**30, "text", np.inf, *[None] * (count - 5)],
            "level": pd.Categorical(
                ["low", "high"] * (count // 2), ["low", "mid", "high"], ordered=True
            ),
            "when": pd.date_range("2020-01-01", periods=count, tz="UTC"),
        }
    )
    table.attrs["seed"] = 999_999_999_999_999
    return table


@pytest.fixture
def saved(table, tmp_path):
    lab.save_results(
        table, path := tmp_path / "results.csv", parameters={"note": "a;=b", "width": np.int64(3)}
    )
    return path


def resaved(path, *, separator=";", decimal=",", encoding="utf-8-sig", reorder=lambda rows: rows):
    """The file as a spreadsheet saves it: numbers to 11 digits, its own truths, and few quotes."""

    def shown(cell):
        if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell) and cell != ".":
            return f"{float(cell):.11G}".replace(".", decimal)
        return {"true": "ИСТИНА", "false": "FALSE"}.get(cell.lower(), cell)

    header, *rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [map(shown, row) for row in [header, *reorder(rows), [""] * 9]]
        )
    return path


def test_a_table_comes_back_whole(table, saved):
    loaded = lab.load_results(saved)
    assert_frame_equal(loaded, table, check_exact=True)
    assert loaded.attrs["seed"] == table.attrs["seed"]
    assert loaded.attrs["parameters"] == {"note": "a;=b", "width": 3}
    assert loaded.attrs["versions"]["numpy"] == np.__version__
    assert loaded.attrs["processor"]


def test_pandas_reads_it_with_no_options(table, saved):
    plain = pd.read_csv(saved)
    assert list(plain)[:4] == ["text", "count", "seconds", "won"]
    assert plain.won.tolist() == table.won.tolist()


@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"encoding": "cp1251"},
        {"separator": "\t", "encoding": "utf-16"},
        {"separator": ",", "decimal": "."},
    ],
)
def test_it_survives_a_spreadsheet(table, saved, dialect):
    named = "cp1251" if "cp1251" in dialect.values() else None  # two words are too few to detect
    loaded = lab.load_results(resaved(saved, **dialect), encoding=named)
    assert_frame_equal(loaded, table, check_exact=True)


def test_it_survives_sorting_a_title_and_a_column_of_notes(table, saved):
    header, *rows = (
        resaved(saved, reorder=lambda rows: rows[::-1]).read_text("utf-8-sig").splitlines()
    )
    saved.write_text(
        "\n".join(["sep=;", "My results", f"{header};notes", f"{rows[0]};odd", *rows[1:]]), "utf-8"
    )
    loaded = lab.load_results(saved)
    assert loaded.pop("notes")[0] == "odd"
    assert_frame_equal(loaded, table[::-1].reset_index(drop=True))


@given(
    st.lists(
        st.text(st.sampled_from("=+-@;,\"' \t\r\n\\u0a\x00\ufeff\ud800") | st.characters()),
        min_size=1,
    )
)
def test_any_text_comes_back_and_none_becomes_a_formula(texts):
    content = csv_writer.table_text(
        {texts[0] + "!": "str"}, [[text] for text in texts], attrs={"note": texts[0]}
    )
    try:
        loaded = csv_reader.parse(content.encode(), "file").table
    except InputError:  # pandas may keep text in Arrow, which has no lone surrogates
        assert re.search("[\ud800-\udfff]", "".join(texts))
        return
    assert loaded[texts[0] + "!"].tolist() == texts
    assert content.count("\n") == len(texts) + 1
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(content.removeprefix("\ufeff")), delimiter=separator):
            assert not [cell for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"a": pd.Series([], dtype="int64")}),
        pd.DataFrame({"a": [np.nan, np.nan]}),
        pd.DataFrame({"a": [1.5, 2.5]}, index=pd.Index(["x", "y"], name="a")),
        pd.DataFrame({"a": [1, 2]}, index=[7, 3]),
        pd.DataFrame(
            {"a": [1, 2]}, index=pd.MultiIndex.from_tuples([("x", 1), ("y", 2)], names=["p", None])
        ),
        pd.DataFrame({"a": pd.array([True, None]), "b": np.array([0.1, 3], dtype=np.float32)}),
        pd.DataFrame(
            {
                "a": pd.Categorical([1, None]),
                "x;puzzlelab;": np.array([2**64 - 1, 0], dtype=np.uint64),
            }
        ),
    ],
)
def test_other_shapes_come_back(table, tmp_path):
    lab.save_results(table, tmp_path / "t.csv")
    assert_frame_equal(lab.load_results(tmp_path / "t.csv"), table, check_exact=True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('""format"": 1', '""format"": 3'), "format 3.*upgrade"),
        (lambda text: text[:-30], "line 15: damaged"),
        (lambda text: text[: text.rindex("\n", 0, -1) + 1], "13 rows, and was saved with 14"),
        (lambda text: text.replace('""format""', "format"), "description"),
        (
            lambda text: text.replace("'123456789012345", "1.23457E+14"),
            "line 3: count should be a whole number",
        ),
        (lambda text: text.replace("1.234", '"1,234"'), "line 7: '1,234' is ambiguous"),
        (lambda text: text.replace("seconds", "time", 1), "'seconds' is missing"),
        (lambda text: text.replace(", UTC]", ", America]"), "do not fit its description"),
        (
            lambda text: text.replace("float64", "float16").replace("1.25", "1e9"),
            "do not fit its description",
        ),
        (lambda text: "a,b\n1,2\n", "not a results file"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_untouched(table, saved, spoil, message):
    saved.write_bytes(content := spoil(saved.read_text("utf-8")).encode())
    for use in (lab.load_results, lambda p: lab.sweep(lambda: 1, {}, p)):
        with pytest.raises(InputError, match=message):
            use(saved)
    with pytest.raises(InputError, match="left as it is"):
        lab.save_results(table, saved)
    assert saved.read_bytes() == content
    lab.save_results(table, saved, overwrite=True)
    assert len(lab.load_results(saved)) == len(table)


def test_only_input_errors_escape_from_spoilt_files(saved):
    content = saved.read_bytes()
    junk = st.binary(max_size=3) | st.sampled_from(
        [b'"', b",", b"\n", b"[", b"null", b"9" * 5000, b"-1", b"int8"]
    )
    words = [found.span() for found in re.finditer(rb"\w+|\W", content)]

    @settings(max_examples=cases(300))
    @given(st.lists(st.tuples(st.sampled_from(words), junk), min_size=1, max_size=3))
    def spoil(edits):
        spoilt = bytearray(content)
        for (start, end), replacement in sorted(edits, reverse=True):
            spoilt[start:end] = replacement
        try:
            loaded = csv_reader.parse(bytes(spoilt), "file").table
        except InputError as error:
            assert "file" in str(error)
        else:
            assert len(loaded) in (0, len(TRICKY))

    spoil()


def test_a_file_in_the_first_format_will_always_open(tmp_path):
    (tmp_path / "old.csv").write_text(
        'name,n,puzzlelab\n\'007,1,"{""format"": 1, ""columns"": '
        '[[""name"", ""str""], [""n"", ""int64""]], '
        '""rows"": 2, ""attrs"": {""seed"": 5}}"\n\'a\\u000ab,2,.\n'
    )
    loaded = lab.load_results(tmp_path / "old.csv")
    assert (loaded.to_dict("list"), loaded.attrs) == (
        {"name": ["007", "a\nb"], "n": [1, 2]},
        {"seed": 5},
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1], "must be a DataFrame"),
        (pd.DataFrame({"a": [Fraction(1, 3)]}), "column 'a': a Fraction"),
        (pd.DataFrame({"a": [1j]}), "complex128"),
        (pd.DataFrame({"a": ["x" * 32_768]}), "32,767 characters"),
        (pd.DataFrame({"puzzlelab": [1]}), "none may be called"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "different names"),
    ],
)
def test_what_could_not_come_back_is_not_saved(table, message, tmp_path):
    with pytest.raises(InputError, match=message):
        lab.save_results(table, tmp_path / "t.csv")
    assert list(tmp_path.iterdir()) == []


def test_a_long_run_of_digits_does_not_hang_the_reader():
    content = csv_writer.table_text({"x": "float64"}, [[0.5], *[[0.25]] * 50], attrs={})
    with pytest.raises(InputError, match="should be a plain number"):
        csv_reader.parse(content.replace("0.25", "1" * 130_000 + "x").encode(), "file")


def test_a_table_too_large_to_load_is_not_saved(table, saved, monkeypatch):
    content = saved.read_bytes()
    monkeypatch.setattr(csv_writer.text, "MAX_BYTES", len(content))
    lab.save_results(lab.load_results(saved), saved)
    with pytest.raises(InputError, match="over a file's limit"):
        lab.save_results(pd.concat([table, table]), saved)
    assert saved.read_bytes() == content


@pytest.mark.parametrize(
    "edit",
    [
        lambda header, first: [f"{header},notes", f"{first},mine"],
        lambda header, first: [f"{header},", f"{first},under no heading"],
        lambda header, first: ["My thesis, table 3", header, first],
    ],
)
def test_a_file_that_someone_added_to_is_theirs(table, saved, edit):
    header, first, *rest = saved.read_text("utf-8-sig").splitlines()
    saved.write_bytes(content := "\n".join([*edit(header, first), *rest]).encode())
    with pytest.raises(InputError, match="left as it is; overwrite=True"):
        lab.save_results(table, saved)
    assert saved.read_bytes() == content
    lab.save_results(table, saved, overwrite=True)
    lab.save_results(table, resaved(saved))  # a spreadsheet's dialect alone adds nothing


def test_a_read_only_file_is_kept(table, saved):
    saved.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        lab.save_results(table.head(1), saved)
    assert len(lab.load_results(saved)) == len(table)


def test_5000_columns_come_back_also_through_a_spreadsheet(tmp_path):
    wide = pd.DataFrame({f'a "{n}";': [n, 1] if n % 2 else [0.5, n] for n in range(5000)})
    lab.save_results(wide, path := tmp_path / "wide.csv")
    rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
    assert max(len(cell) for row in rows for cell in row) <= 32_767
    assert lab.load_results(resaved(path, reorder=lambda rows: rows[::-1])).equals(
        wide[::-1].reset_index(drop=True)
    )


def test_a_description_in_pieces_will_always_open():
    loaded = lab.load_results(Path(__file__).parents[1] / "cases" / "results-format-2.csv")
    assert (loaded.to_dict("list"), loaded.attrs) == (
        {"name": ["007", "b"], "n": [1, 2]},
        {"seed": 5},
    )


def test_the_encoding_can_be_named(tmp_path):
    lab.save_results(pd.DataFrame({"word": ["ёж"]}), path := tmp_path / "t.csv")
    assert lab.load_results(resaved(path, encoding="koi8-r"), encoding="koi8-r").word[0] == "ёж"
    with pytest.raises(InputError, match="utf-8"):
        lab.load_results(path, encoding="utf-8")


def test_headings_may_change_case(table, saved):
    header, _, rest = saved.read_text("utf-8-sig").partition("\n")
    saved.write_text(f"{header.upper()}\n{rest}", "utf-8")
    assert_frame_equal(lab.load_results(saved), table)
