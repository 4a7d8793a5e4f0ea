import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab import InputError, bingo
from puzzlelab.bingo import export
from puzzlelab.bingo.auditing import card_files
from tests.bingo.known import CASES, TICKET


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cards") / "cards.txt"

    def from_content(content, reader=bingo.read_cards):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(path)

    return from_content


def table(cards, width=9, mark=",", blank="", between=""):
    lines = [mark.join(str(n or blank) for n in line) + "\n" for line in cards.reshape(-1, width)]
    return "".join(line + (between if i % 3 == 2 else "") for i, line in enumerate(lines))


def nulls(cards):
    return np.where(cards > 0, cards.astype(object), None)


def compact(cards):
    return cards[cards > 0].reshape(-1, 3, 5)


def labelled(text, form):
    return "\n".join(form.format(*line) for line in enumerate(text.splitlines(), 1))


def noted(cards):
    """Records as a game's app keeps them."""
    notes = {"marked": [44, 57, 63, 73, 82], "at": [[0, 4], [2, 8]], "hit": [[0, 1] * 4 + [0]] * 3}
    return [
        {"all": sorted(card[card > 0].tolist()), "grid": card.tolist(), **notes} for card in cards
    ]


def beside(cards, across, gap=",", between=""):
    bands = [cards[start : start + across] for start in range(0, len(cards), across)]
    rows = [[table(band[:, row]).splitlines() for row in range(3)] for band in bands]
    return between.join("".join(gap.join(row) + "\n" for row in band) for band in rows)


FORMS = {
    "zeros": lambda c: table(c, blank="0"),
    "nulls": lambda c: table(c, blank="null", mark=", "),
    "semicolons and a title": lambda c: (
        "Лото, 2 мая 2024;;;;;;;;\n" + table(c, mark=";", between=";;;;;;;;\n")
    ),
    "tabs in UTF-16": lambda c: table(c, mark="\t").replace("\n", "\r\n").encode("utf-16"),
    "spaces and dashes": lambda c: table(c, mark="  ", blank="-", between="\nTicket 7\n"),
    "spaces alone": lambda c: table(c, mark=" ", blank="  "),
    "trimmed lines": lambda c: "\n".join(line.rstrip(",") for line in table(c).split("\n")),
    "ranges as a header": lambda c: (
        "1-9,10-19,20-29,30-39,40-49,50-59,60-69,70-79,80-90\n" + table(c)
    ),
    "a ticket a line": lambda c: table(c, 27),
    "fifteen numbers a line": lambda c: table(compact(c), 15),
    "pandas": lambda c: pd.DataFrame(np.where(c > 0, c, np.nan).reshape(-1, 9)).to_csv(),
    "decimal commas": lambda c: pd.DataFrame(c.reshape(-1, 27) * 1.0).to_csv(sep=";", decimal=","),
    "labels": lambda c: "".join(
        f"A{i // 3},{i % 3 + 1},{line}\n" for i, line in enumerate(table(c).splitlines())
    ),
    "numpy's savetxt": lambda c: "\n".join(
        " ".join(f"{n:.18e}" for n in row) for row in c.reshape(-1, 9)
    ),
    "minus ones": lambda c: table(c, blank="-1"),
    "numbers in the title": lambda c: "Bingo night,25,12,2024\n" + table(c) + "Total,12,36,180",
    "a label and fifteen numbers": lambda c: labelled(table(compact(c), 15), "{0},{1}"),
    "a name and fifteen numbers": lambda c: labelled(table(compact(c), 15), "Ann,{1},{0}"),
    "a label and five numbers": lambda c: labelled(table(compact(c), 5), "{0},{1}"),
    "five numbers and a label": lambda c: labelled(table(compact(c), 5), "{1},{0}"),
    "json in a fence": lambda c: f"```json\n// cards\n{c.tolist()}\n```",
    "json": lambda c: json.dumps(nulls(c).tolist(), indent=1),
    "json objects": lambda c: json.dumps(
        {"v": 2, "all": [{"id": 7, "grid": t} for t in c.tolist()]}
    ),
    "json lines": lambda c: "\n".join(map(json.dumps, c.reshape(-1, 27).tolist())),
    "json records": lambda c: pd.DataFrame(nulls(c).reshape(-1, 9)).to_json(orient="records"),
    "json with notes": lambda c: json.dumps({"called": list(range(90, 0, -1)), "cards": noted(c)}),
    "json, flat, with notes": lambda c: json.dumps(noted(c.reshape(-1, 27))),
    "json, compact, with notes": lambda c: json.dumps(noted(compact(c))),
    "json with a key for each row": lambda c: json.dumps(
        [dict(zip("abc", t, strict=True)) for t in c.tolist()]
    ),
    "printed by numpy": lambda c: np.array2string(c, threshold=c.size),
    "printed floats": lambda c: np.array2string(np.where(c > 0, c, np.nan), threshold=c.size),
    "a repr, wrapped": lambda c: (
        f"array({np.array2string(c.reshape(-1, 27), separator=', ', threshold=c.size)})"
    ),
    "printed by Python": lambda c: str(nulls(c).tolist()),
    "printed strings": lambda c: str(np.where(c > 0, c.astype(str), "").tolist()),
    "printed row by row": lambda c: "\n".join(map(str, nulls(c).reshape(-1, 9).tolist())),
    "printed with captions": lambda c: "\n".join(f"Ticket {i}:\n{t}" for i, t in enumerate(c)),
    "a title in brackets": lambda c: "[2024 Christmas bingo at the hall]\n" + table(c),
    "double boxes": lambda c: labelled(table(c, mark=" │ "), "╟───┼───╢\n║ {1} ║"),
    "quoted lines": lambda c: labelled(table(c), '"{1}"'),
    "json by player": lambda c: json.dumps(
        {"red": compact(c)[:2].tolist(), "blue": compact(c)[2:].tolist()}
    ),
}


@pytest.mark.parametrize("numbering", ["uk", "tambola"])
@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(read, form, numbering):
    tickets = bingo.tickets(40, numbering=numbering, seed=1)
    strips = bingo.strips(3, numbering=numbering, seed=1)
    assert np.array_equal(read(FORMS[form](tickets)), tickets)
    assert np.array_equal(read(FORMS[form](strips.reshape(-1, 3, 9))), strips)


@pytest.mark.parametrize("across", [2, 3, 4, 6])
@pytest.mark.parametrize(
    ("gap", "between"), [(",", ""), (",,", "\n"), (",,No.,7,", "Ticket 1,,,,,,,,,,Ticket 2\n")]
)
def test_tickets_side_by_side(read, across, gap, between):
    for n, numbering in [(across, "uk"), (across + 1, "tambola"), (41, "uk")]:
        tickets = bingo.tickets(n, numbering=numbering, seed=n)
        assert np.array_equal(read(beside(tickets, across, gap, between)), tickets)
    strips = bingo.strips(across, seed=1)
    for order in (strips, strips.swapaxes(0, 1)):  # a strip runs across the page, or down it
        assert np.array_equal(read(beside(order.reshape(-1, 3, 9), across, gap, between)), strips)


def test_three_side_by_side_are_told_from_a_ticket_on_each_line_even_if_faulty(read):
    upside_down = bingo.tickets(30, seed=1)[:, ::-1]
    assert np.array_equal(read(beside(upside_down, 3)), upside_down)
    assert np.array_equal(read(table(upside_down, 27)), upside_down)


def test_a_header_over_each_ticket_hides_none(read):
    tickets = bingo.tickets(4, seed=1)
    assert np.array_equal(
        read(",".join(card_files.GRID_NAMES * 2) + "\n" + beside(tickets, 2)), tickets
    )


def test_a_strip_on_each_line_and_faulty_strips(read):
    strips, unrelated = bingo.strips(3, seed=1), bingo.tickets(12, seed=1).reshape(2, 6, 3, 9)
    assert np.array_equal(read(table(strips, 162)), strips)
    assert read(json.dumps(unrelated.tolist()), bingo.audit).invalid == 2


FIRST = [44, 57, 63, 73, 82, 7, 12, 65, 77, 83, 19, 24, 31, 79, 85]


@pytest.mark.parametrize(
    ("name", "n", "first"),
    [
        ("six_loose_tickets.json", 6, FIRST),
        ("ticket_with_marks.json", 3, FIRST),
        ("ticket_with_number_list.json", 1, FIRST),
        ("box_ticket.txt", 1, FIRST),
        ("numpy_printed_ticket.txt", 1, FIRST),
        ("quoted_rows_ticket.txt", 1, [1, 43, 67, 70, 85, 11, 20, 36, 48, 79, 8, 17, 26, 53, 69]),
    ],
)
def test_files_in_the_shapes_of_other_programs(name, n, first):
    report, ticket = bingo.audit(CASES / name), bingo.read_cards(CASES / name)[0]
    assert (report.kind, report.n, report.invalid) == ("tickets", n, 0)
    assert ticket[ticket > 0].tolist() == first


def test_a_faulty_ticket_is_not_taken_for_a_note_nor_a_faulty_strip_for_tickets(read):
    tickets = bingo.tickets(6, seed=1)
    report = read(
        json.dumps({"Ann": tickets[:2].tolist(), "Bob": TICKET[::-1].tolist()}), bingo.audit
    )
    assert (report.n, report.invalid) == (3, 1)
    report = read(json.dumps({"strip": tickets.tolist()}), bingo.audit)
    assert (report.kind, report.invalid) == ("strips", 1)


def test_an_encoding_can_be_given(tmp_path):
    (path := tmp_path / "cards.txt").write_bytes(table(TICKET, mark="│").encode("cp437"))
    assert np.array_equal(bingo.read_cards(path, encoding="cp437"), [TICKET])
    with pytest.raises(InputError, match="utf-8"):
        bingo.audit(path, encoding="utf-8")


def test_broken_rules_survive_reading(read):
    report = read(table(np.array([TICKET] * 3)).replace("90", "900", 1), bingo.audit)
    assert (report.n, report.invalid, report.duplicates) == (3, 1, 1)
    assert read(table(compact(TICKET), 5).replace("22", "2"), bingo.audit).invalid == 1
    assert read(table(np.array([TICKET * (TICKET != 44)] * 2), 27), bingo.audit).invalid == 2
    for row in range(3):
        shifted = TICKET.copy()
        shifted[row] = np.roll(TICKET[row], 1)
        tickets = np.array([TICKET, shifted, TICKET])
        assert np.array_equal(read(table(tickets, 27)), tickets)
    for form in ("zeros", "nulls", "json"):
        report = read(FORMS[form](np.array([TICKET, 0 * TICKET])), bingo.audit)
        assert (report.n, report.invalid) == (2, 1)


@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from(list(FORMS)))
def test_the_smallest_files_read_as_well(read, seed, n, form):
    tickets = bingo.tickets(n, seed=seed)
    assert np.array_equal(read(FORMS[form](tickets)), tickets)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "found no cards"),
        ("\n\n" + table(TICKET).replace("44", "4O"), "line 4: '4O' is neither"),
        (table(TICKET).replace("44", "44.5"), "line 2: '44.5'"),
        (table(TICKET) + "\n" + table(TICKET[:2]), "line 5: a ticket has 3 rows"),
        (table(np.array([TICKET] * 2)).replace("90", "90,7", 1), "line 2: a number lies outside"),
        (table(np.hstack([compact(TICKET)[0]] * 4), 20), "a row, a ticket or a strip"),
        (beside(np.array([TICKET] * 24), 24), "line 1: it has 2.. cells, and the limit is 200"),
        (beside(np.array([TICKET] * 3), 3).replace("44", "4O", 1), "line 2: '4O' is neither"),
        (beside(np.array([TICKET] * 4), 2).rsplit("\n", 2)[0], "a ticket has 3 rows"),
        (
            beside(np.array([TICKET] * 4), 2).replace("90\n", "90,5,5,5,5,5\n", 1),
            "line 2: a number lies outside",
        ),
        (table(TICKET[:, ::-1]), "wrong columns"),
        (json.dumps([TICKET.T.tolist()] * 3), "list rows, not columns"),
        (table(np.sort(TICKET[TICKET > 0]), 15), "the rows are lost"),
        (
            table(compact(np.array([TICKET] * 2)), 5).replace("80", "80,88", 1),
            "line 1: a number lies outside",
        ),
        ('"title\n' + table(TICKET), "line 1: a quotation mark"),
        (json.dumps([TICKET.tolist()]).replace("44", "true"), r"\$\[0\]\[1\]: 'True'"),
        (json.dumps([TICKET.tolist()])[:-1], "not valid JSON"),
        (str(np.array([TICKET] * 100)), "nor an array printed in full"),
        (str(TICKET).replace("44", "4O"), "list 2: '4O' is neither"),
        (str(np.tile(TICKET.ravel(), 12).tolist()), "A flat list needs rows"),
        ("[" * 100_000 + "1,2]", "nested too deeply"),
        ((CASES / "format-1.csv").read_text().replace(",80", ",80,7"), "line 3: it has more cells"),
        ("# puzzlelab bingo format 2\n" + table(TICKET), "upgrade"),
        (
            (CASES / "format-1.csv").read_text().replace("\n1,2,2", "\n1,2,3"),
            "line 7: a row is missing or out of order",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_messages_name_the_place_and_the_cause(read, content, reason):
    with pytest.raises(InputError, match=reason):
        read(content)


PIECES = st.sampled_from(
    [*',;\t\n"[]{}: -', "null", "0", "7", "44", "9" * 5000, "1e9", "x", "c1", "row", "\ud7ff"]
)


@given(
    st.sampled_from(list(FORMS)),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 30), PIECES), max_size=5),
)
def test_damaged_files_raise_only_input_errors(read, form, edits):
    text = FORMS[form](np.array([TICKET] * 3))
    for content in (
        text.decode("utf-16") if isinstance(text, bytes) else text,
        (CASES / "format-1.csv").read_text(),
    ):
        for at, length, piece in edits:
            content = content[:at] + piece + content[at + length :]
        with suppress(InputError):
            assert read(content).shape[-2:] == (3, 9)


@given(st.binary() | st.lists(PIECES).map("".join))
def test_anything_raises_only_input_errors(read, content):
    with suppress(InputError):
        assert read(content, bingo.audit).n > 0


@pytest.mark.parametrize("numbering", ["uk", "tambola"])
@pytest.mark.parametrize(
    ("make", "n"),
    [(bingo.tickets, 1), (bingo.tickets, 300), (bingo.strips, 1), (bingo.strips, 100)],
)
def test_exports_read_back(tmp_path, make, n, numbering):
    cards = make(n, numbering=numbering, seed=2)
    bingo.write_csv(cards, tmp_path / "cards.csv")
    assert np.array_equal(bingo.read_cards(tmp_path / "cards.csv"), cards)
    assert bingo.audit(str(tmp_path / "cards.csv")).invalid == 0


def test_format_1_reads_for_ever():
    strips = bingo.read_cards(CASES / "format-1.csv")
    assert strips.shape == (1, 6, 3, 9)
    assert strips[0, 0].tolist() == [
        [0, 0, 21, 0, 0, 50, 64, 74, 80],
        [7, 18, 0, 0, 0, 53, 65, 0, 82],
        [8, 0, 0, 37, 41, 54, 0, 0, 85],
    ]
    assert bingo.audit(strips).invalid == 0


@pytest.mark.slow
def test_the_largest_export_reads_back(tmp_path):
    strips = bingo.strips(export.MAX_CSV_TICKETS // 6, seed=1)
    bingo.write_csv(strips, tmp_path / "cards.csv")
    assert np.array_equal(bingo.read_cards(tmp_path / "cards.csv"), strips)
