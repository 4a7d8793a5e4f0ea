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
    return [report.text for report in reversed(panel.reports)]


def test_the_pdf_and_the_csv_hold_the_cards_that_are_shown(panel):
    panel.kind.value, panel.numbering.value, panel.large.value = "tickets", "tambola", True
    panel.save_pdf.click()
    panel.save_csv.click()
    assert reports(panel) == [
        "Saved 1 ticket as bingo.pdf, on 1 page.",
        "Saved 1 ticket as bingo.csv.",
    ]
    assert "Showing 1 of 1 ticket," in panel.status.text
    assert np.array_equal(panel.cards, bingo.tickets(1, numbering="tambola", seed=1))
    assert np.array_equal(bingo.read_cards("bingo.csv"), panel.cards)
    assert np.array_equal(printed("bingo.pdf"), numbers(panel.cards))


@pytest.mark.parametrize(
    ("control", "value"), [("count", "2"), ("title", "Two"), ("name", "two"), ("paper", "A4")]
)
def test_saved_cards_are_not_dealt_again(panel, control, value):
    panel.save_csv.click()
    getattr(panel, control).value = value
    panel.save_csv.click()
    first, second = (numbers(bingo.read_cards(path)) for path in Path().iterdir())
    assert not set(map(bytes, first)) & set(map(bytes, second))


def test_a_change_after_saving_shows_the_new_cards_before_they_are_saved(panel):
    panel.save_csv.click()
    panel.title.value = "Round two"
    assert "not dealt again" in panel.status.text
    shown = panel.cards
    panel.save_csv.click()
    assert np.array_equal(bingo.read_cards("bingo-2.csv"), shown)


def test_a_pdf_asked_for_during_another_waits_its_turn_as_it_was_ordered(panel, gate):
    other = show.bingo.dealer(seed=2)
    first = panel.cards
    panel.save_pdf.click()
    panel.count.value, panel.large.value = "2", True
    second = panel.cards
    panel.save_pdf.click()
    panel.count.value, panel.title.value = "3", "Later"
    other.save_pdf.click()
    gate.set()
    assert reports(panel) == [
        "Saved 6 tickets as bingo.pdf, on 1 page.",
        "Saved 12 tickets as bingo-2.pdf, on 6 pages.",
    ]
    assert reports(other) == ["Saved 24 tickets as bingo-3.pdf, on 4 pages."]
    assert np.array_equal(printed("bingo.pdf"), numbers(first))
    assert np.array_equal(printed("bingo-2.pdf"), numbers(second))
    assert pypdf.PdfReader("bingo-2.pdf").metadata.title == "Bingo"


def test_stopping_or_failing_gives_the_name_and_the_cards_back(panel, gate):
    panel.save_pdf.click()
    panel.stop.click()
    gate.set()
    assert reports(panel) == ["Stopped bingo.pdf. No file was written."]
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
    assert len(bingo.read_cards("bingo.csv")) == 5000


@pytest.mark.parametrize("typed", ["", "2.5", "9" * 30])
def test_a_count_that_is_no_whole_number_saves_nothing_and_hides_the_old_cards(panel, typed):
    panel.count.value = typed
    panel.save_csv.click()
    assert panel.status.text == "The number of strips must be a whole number"
    assert panel.picture.widget.layout.display == "none"
    assert list(Path().iterdir()) == []


def test_stopping_a_pdf_leaves_the_users_own_partial_result(panel, gate, monkeypatch):
    monkeypatch.setattr(progress, "_last_partial", ["mine"])
    panel.save_pdf.click()
    panel.stop.click()
    gate.set()
    assert "Stopped" in reports(panel)[0]
    assert progress.last_partial() == "mine"
