import re
import threading
from pathlib import Path

import numpy as np
import pypdf
import pytest

from puzzlelab import bingo, show
from puzzlelab.lab.running import progress


@pytest.fixture
def panel(tmp_path, monkeypatch, no_pixels):
    monkeypatch.chdir(tmp_path)
    panel = show.bingo.dealer(seed=1)
    panel.count.value = "1"
    yield panel
    panel.background.wait()


@pytest.fixture
def gate(monkeypatch):
    """PDFs are written only once it is set."""
    gate, write = threading.Event(), bingo.write_pdf

    def held(*arguments, **options):
        assert gate.wait(60)
        write(*arguments, **options)

    monkeypatch.setattr(bingo, "write_pdf", held)
    return gate


def printed(name):
    """The numbers in a PDF, ticket by ticket."""
    text = " ".join(page.extract_text().split("\n", 1)[1] for page in pypdf.PdfReader(name).pages)
    return np.array(re.sub(r"Strip \d+, ticket \d|Ticket \d+", " ", text).split(), int).reshape(
        -1, 15
    )


def numbers(cards):
    return cards[cards > 0].reshape(-1, 15)


def reports(panel):
    panel.background.wait()
    lines = [re.sub("<.*?>", "", line.value) for line in reversed(panel.reports.children)]
    return [re.sub(r" from seed \d+", "", line) for line in lines]


def test_the_pdf_and_the_csv_hold_the_cards_that_are_shown(panel):
    panel.kind.value, panel.numbering.value, panel.large.value = "tickets", "tambola", True
    panel.save_pdf.click()
    panel.save_csv.click()
    assert reports(panel) == [
        "Saved bingo.pdf: 1 ticket.",
        "Saved bingo.csv: 1 ticket.",
    ]
    assert "Showing 1 of 1 ticket from seed 1." in panel.status.text
    assert np.array_equal(panel.cards, bingo.tickets(1, numbering="tambola", seed=1))
    assert np.array_equal(bingo.read_cards("bingo.csv"), panel.cards)
    assert np.array_equal(printed("bingo.pdf"), numbers(panel.cards))


CHANGES = [("title", "Two"), ("paper", "Letter"), ("large", True), ("name", "two")]


@pytest.mark.parametrize(("control", "value"), [("count", "2"), *CHANGES])
def test_printed_cards_are_not_dealt_again(panel, control, value):
    panel.save_pdf.click()
    getattr(panel, control).value = value
    panel.save_pdf.click()
    panel.background.wait()
    first, second = map(printed, Path().iterdir())
    assert not set(map(bytes, first)) & set(map(bytes, second))


@pytest.mark.parametrize(("control", "value"), CHANGES)
@pytest.mark.parametrize("earlier", [None, "save_csv", "save_pdf"])
def test_a_pdf_and_the_csv_saved_next_hold_the_same_cards(panel, earlier, control, value):
    if earlier:
        getattr(panel, earlier).click()
    panel.save_pdf.click()
    getattr(panel, control).value = value
    panel.save_csv.click()
    pdf, csv = (re.match("Saved (.*):", line)[1] for line in reports(panel)[-2:])
    assert np.array_equal(printed(pdf), numbers(bingo.read_cards(csv)))


def test_another_count_after_saving_shows_new_cards_and_goes_on_saying_so(panel):
    panel.save_pdf.click()
    panel.count.value = "2"
    shown = panel.cards
    panel.title.value = "Round two"
    panel.save_csv.click()
    panel.background.wait()
    assert "They are new: saved cards are not dealt again." in panel.status.text
    assert np.array_equal(bingo.read_cards("bingo-2.csv"), shown)


def test_a_title_that_cannot_be_printed_is_refused_as_it_is_typed(panel):
    panel.save_pdf.click()
    shown = panel.cards
    panel.title.value = "宾果"
    assert panel.title_fault.text == "the title has '宾', which the font DejaVu Sans cannot print"
    panel.save_pdf.click()
    assert (len(reports(panel)), panel.status.failed) == (1, True)
    assert np.array_equal(panel.cards, shown)
    panel.title.value = "Лото"
    assert panel.title_fault.text == ""


def test_the_log_keeps_the_latest_five_files(panel):
    for name in "abcdefg":
        panel.name.value = name
        panel.save_csv.click()
    assert reports(panel) == [f"Saved {name}.csv: 6 tickets." for name in "cdefg"]


def test_a_pdf_asked_for_during_another_waits_its_turn_as_it_was_ordered(panel, gate):
    other = show.bingo.dealer(seed=2)
    first = panel.cards
    panel.save_pdf.click()
    panel.count.value, panel.large.value = "2", True
    second = panel.cards
    panel.save_pdf.click()
    panel.count.value, panel.title.value = "3", "Later"
    gate.set()
    panel.background.wait()
    other.save_pdf.click()
    assert reports(panel) == [
        "Saved bingo.pdf: 6 tickets.",
        "Saved bingo-2.pdf: 12 tickets.",
    ]
    assert reports(other) == ["Saved bingo-3.pdf: 24 tickets."]
    assert np.array_equal(printed("bingo.pdf"), numbers(first))
    assert np.array_equal(printed("bingo-2.pdf"), numbers(second))
    assert pypdf.PdfReader("bingo-2.pdf").metadata.title == "Bingo"
    assert len(pypdf.PdfReader("bingo-2.pdf").pages) == 6


def test_two_panels_that_save_at_once_take_different_names(panel, gate):
    other = show.bingo.dealer(seed=2)
    panel.save_pdf.click()
    other.save_pdf.click()
    gate.set()
    for each in (panel, other):
        name = re.search(r"\S+pdf", reports(each)[0])[0]
        assert np.array_equal(printed(name), numbers(each.cards))


def test_stopping_or_failing_gives_the_name_and_the_cards_back(panel, gate):
    panel.save_pdf.click()
    panel.stop.click()
    gate.set()
    assert reports(panel) == ["Stopped. No file was written."]
    panel.name.value = "missing/cards"
    panel.save_pdf.click()
    assert "folder does not exist" in reports(panel)[-1]
    panel.name.value = "bingo"
    panel.save_pdf.click()
    panel.background.wait()
    assert np.array_equal(printed("bingo.pdf"), numbers(bingo.strips(1, seed=1)))


def test_a_typed_suffix_is_dropped_and_namesakes_hold_the_same_cards(panel):
    Path("party.pdf").write_text("an invitation")
    panel.name.value = " party.PDF "
    panel.save_csv.click()
    panel.save_pdf.click()
    panel.background.wait()
    assert {path.name for path in Path().iterdir()} == {"party.pdf", "party-2.csv", "party-2.pdf"}
    assert Path("party.pdf").read_text() == "an invitation"
    panel.name.value = ".csv"
    panel.save_csv.click()
    assert panel.status.text == "Type a file name first."


def test_too_many_are_refused_and_never_cut_down(panel):
    panel.count.value = "5000"
    panel.save_csv.click()
    assert panel.status.text == "The number of strips must be from 1 to 1,000, not 5000"
    assert (panel.count.value, list(Path().iterdir())) == ("5000", [])
    panel.kind.value = "tickets"
    panel.save_csv.click()
    panel.background.wait()
    assert len(bingo.read_cards("bingo.csv")) == 5000


@pytest.mark.parametrize("typed", ["", "2.5", "1e3"])
def test_a_count_that_is_no_whole_number_saves_nothing_and_hides_the_old_cards(panel, typed):
    panel.count.value = typed
    panel.save_csv.click()
    assert panel.status.text == f"The number of strips must be a whole number, not {typed!r}"
    assert panel.picture.widget.layout.display == "none"
    assert list(Path().iterdir()) == []


def test_stopping_a_pdf_leaves_the_users_own_partial_result(panel, gate, monkeypatch):
    monkeypatch.setattr(progress, "_last_partial", ["mine"])
    panel.save_pdf.click()
    panel.stop.click()
    gate.set()
    assert "Stopped" in reports(panel)[0]
    assert progress.last_partial() == "mine"
